"""The command line. Each command is imported only when it is run, so that `--help` is quick."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from twotails.cli.options import add_data_options, add_model_options, in_flags
from twotails.errors import ERROR_MARK, UserError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="twotails", description="Why are these examples hard: mislabeled, rare or complex?"
    )
    commands = parser.add_subparsers(dest="command", required=True)

    check = commands.add_parser("check", help="read the data and say what was found; train nothing")
    check.add_argument("--json", action="store_true", help="print JSON instead of text")
    add_data_options(check)

    audit = commands.add_parser(
        "audit", help="give every example a verdict", epilog="Flags after -- go to Snakemake."
    )
    audit.add_argument("--out", type=Path, required=True, metavar="DIR", help="the output folder")
    audit.add_argument(
        "--cores", type=int, metavar="N", help="the most cores to use (default: all)"
    )
    add_data_options(audit)
    add_model_options(audit)

    _add_export_options(commands.add_parser("export", help="write the cleaned labels"))

    init = commands.add_parser("init", help="write a commented config to edit")
    init.add_argument("folder", type=Path, metavar="DIR")
    return parser


def _add_export_options(export: argparse.ArgumentParser) -> None:
    add = export.add_argument
    add("folder", type=Path, metavar="DIR", help="an audit's --out folder, or an experiment's")
    add("--to", type=Path, required=True, metavar="FILE", help="a new .csv or .parquet file")
    add("--decisions", type=Path, metavar="FILE", help="apply these, and change nothing else")
    add("--cut", type=float, metavar="P", help="the p_mislabeled above which a label is suspect")
    add("--links", type=Path, metavar="DIR", help="an image folder's copy (default: FILE.images)")
    add("--verbatim", action="store_true", help="do not escape CSV cells that look like formulas")
    add("--overwrite", action="store_true", help="replace an earlier export")
    rest = export.add_argument_group("suspects without a decision").add_mutually_exclusive_group()
    rest.add_argument(
        "--accept-rest", action="store_true", help="relabel them (the default without --decisions)"
    )
    rest.add_argument("--drop", action="store_true", help="leave them out, unless they are rare")


def main() -> None:
    words = sys.argv[1:]
    cut = words.index("--") if "--" in words else len(words)
    arguments = build_parser().parse_args(words[:cut])
    arguments.snakemake_flags = words[cut + 1 :]
    try:
        import_module(f"twotails.cli.{arguments.command}").run(arguments)
    except (UserError, OSError) as error:
        sys.exit(f"{ERROR_MARK}{in_flags(str(error))}")
    except KeyboardInterrupt:
        print("\ntwotails: stopped. The same command goes on from here.", file=sys.stderr)
        sys.exit(130)
