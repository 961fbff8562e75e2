"""What makes a function a stage's command line: flags, a log, and errors without a traceback."""

import argparse
import inspect
import logging
import sys
from collections.abc import Callable
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

from twotails.config.experiment import StageSettings
from twotails.config.loading import load
from twotails.errors import ERROR_MARK, UserError, is_disk_full
from twotails.progress import log


def run_stage(main: Callable[..., None]) -> None:
    """Call `main(settings, **flags)`. Each of its keyword-only arguments is a flag."""
    flags = vars(_parser(main).parse_args())
    settings_file, log_file = flags.pop("settings"), flags.pop("log")
    _start_log(log_file)
    try:
        main(load(StageSettings, settings_file) if settings_file else StageSettings(), **flags)
    except (UserError, OSError) as error:
        if log_file is None:
            sys.exit(f"{ERROR_MARK}{error}")
        # The workflow shows it once, as its last line, however many jobs failed alike.
        log.debug("%s%s", ERROR_MARK, error)
        if is_disk_full(error):
            sys.exit(f"{ERROR_MARK}{error}")
        sys.exit(f"Stopped; the cause is in {log_file}")
    except Exception:
        log.exception("This is a fault in twotails:")
        sys.exit(1)


def _parser(main: Callable[..., None]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=sys.modules[main.__module__].__doc__)
    parser.add_argument("--settings", type=Path, help="JSON or YAML; the defaults if left out")
    parser.add_argument("--log", type=Path, help="where to write every line, and any error")
    for name, argument in inspect.signature(main).parameters.items():
        if argument.kind is argument.KEYWORD_ONLY:
            is_required = argument.default is argument.empty
            parser.add_argument(
                f"--{name.replace('_', '-')}",
                required=is_required,
                default=None if is_required else argument.default,
                **_flag_type(argument.annotation),
            )
    return parser


def _flag_type(annotation: Any) -> dict[str, Any]:
    origin, members = get_origin(annotation), get_args(annotation)
    if origin is UnionType and NoneType in members:
        return {"type": members[0], "nargs": "?"}
    if origin is list:
        return {"type": members[0], "nargs": "*"}
    if origin is Literal:
        return {"type": type(members[0]), "choices": members}
    return {"type": annotation}


def _start_log(log_file: Path | None) -> None:
    log.setLevel(logging.DEBUG)
    log.propagate = False
    logging.raiseExceptions = False  # A full disk would print a traceback for each line.
    terminal = logging.StreamHandler()
    log.addHandler(terminal)
    if log_file:
        log_file.parent.mkdir(parents=True, exist_ok=True)
        log.addHandler(logging.FileHandler(log_file, "w", "utf-8", errors="backslashreplace"))
        experiment, _, job = str(log_file.with_suffix("")).rpartition("/logs/")
        prefix = f"{Path(experiment).name} {job}".strip().replace("%", "%%")
        terminal.setFormatter(logging.Formatter(f"[{prefix}] %(message)s"))
        terminal.setLevel(logging.INFO)
