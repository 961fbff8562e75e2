"""`twotails init`: a commented config to edit."""

import argparse
import shlex

from twotails.errors import UserError
from twotails.store.files import write_text
from twotails.store.paths import project_root


def run(arguments: argparse.Namespace) -> None:
    config = arguments.folder / "config.yaml"
    if config.exists():
        raise UserError(f"{config} exists already. Edit it, or choose another folder.")
    write_text(config, (project_root() / "workflow/presets/audit.yaml").read_text(encoding="utf-8"))
    snakefile = shlex.quote(str(project_root() / "Snakefile"))
    print(f"Edit {config}, then run this in {arguments.folder}:")
    print(f"  snakemake all --cores all --snakefile {snakefile} --configfile config.yaml")
