"""The one command that starts any stage, and what a rule tells it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

COMMAND = (
    "{params.python:q} -Pm twotails.pipeline.warm {params.script:q} {params.flags:q}"
    " --threads {threads} --log {log:q} --settings-json {params.settings:q}"
)
# Files that a stage finds by itself, or that only say when it may start.
NOT_FLAGS = ("packed_array", "weights", "ready", "evidence", "rendered")


class Commands:
    def __init__(self, python: Path, scripts: Path, plan: Any) -> None:
        """`plan` gives a stage's `settings`, and the file in which they are recorded."""
        self.python, self.scripts, self.plan = python, scripts, plan

    def __call__(
        self,
        script: str,
        *wildcard_flags: str,
        told_as: str | Callable[[Any], str] = "",
        **more: Any,
    ) -> dict[str, Any]:
        """A rule's `params`. Its inputs, its outputs, the named wildcards and `more` become flags.

        Snakemake runs a job again when `settings` changes. It overlooks paths, and whatever is a
        function of the job's files.
        """

        def stage(wildcards: Any) -> str:
            return _resolve(told_as, wildcards) or script

        def flags(wildcards: Any, input: Any, output: Any, resources: Any) -> list[str]:
            values = {key: wildcards.get(key) for key in wildcard_flags}
            values |= dict(input.items()) | dict(output.items())
            values |= {key: _resolve(value, wildcards) for key, value in more.items()}
            values |= {"when": resources.when} if "when" in dict(resources.items()) else {}
            values["record_settings"] = self.plan.settings_file(stage(wildcards), wildcards)
            return [
                word for key in values if key not in NOT_FLAGS for word in _words(key, values[key])
            ]

        return {
            "python": self.python,
            "script": self.scripts / f"{script}.py",
            "settings": lambda wildcards: self.plan.settings(stage(wildcards), wildcards),
            "flags": flags,
        }


def _resolve(value: Any, wildcards: Any) -> Any:
    return value(wildcards) if callable(value) else value


def _words(key: str, value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [f"--{key.replace('_', '-')}", *map(str, values)] if values else []
