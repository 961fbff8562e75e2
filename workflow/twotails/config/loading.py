"""Validate settings, and turn pydantic's report into one message."""

import json
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from twotails.config.base import Settings
from twotails.errors import UserError

Kind = TypeVar("Kind", bound=Settings)


def validate(kind: type[Kind], given: Any, source: str) -> Kind:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        problems = "; ".join(_describe(problem) for problem in error.errors())
        raise UserError(f"{source}: {problems}") from None


def load(kind: type[Kind], path: Path) -> Kind:
    """Read a YAML or JSON file."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        given = json.loads(text) if path.suffix == ".json" else yaml.safe_load(text)
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise UserError(f"cannot read the settings in {path}: {error}") from None
    return validate(kind, given or {}, str(path))


def _describe(problem: ErrorDetails) -> str:
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in problem["loc"])
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] not in ("value_error", "missing"):
        cause += f" (got {problem['input']!r})"
    return f"in {place.lstrip('.')}: {cause}" if place else cause
