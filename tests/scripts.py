"""Run a stage's script by its own flags, without a process for it."""

import runpy
from functools import cache

from projects import ROOT
from twotails.pipeline.flags import arguments_for, parser_for


@cache
def _main(name):
    return runpy.run_path(f"{ROOT}/workflow/scripts/{name}.py")["main"]


def run_script(name, settings, **flags):
    words = []
    for key, value in flags.items():
        words += [f"--{key.replace('_', '-')}", *(value if isinstance(value, list) else [value])]
    main = _main(name)
    main(settings, **arguments_for(main, parser_for(main).parse_args(list(map(str, words)))))
