"""Which column of a table plays which role."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from twotails.config.data import Data
from twotails.data.readers import names
from twotails.data.readers.sheet import Sheet
from twotails.data.readers.wording import name_some
from twotails.errors import UserError, suggest
from twotails.modalities.registry import MODALITIES

KINDS = tuple(kind for kind in MODALITIES if f"{kind}_column" in Data.model_fields)
ROLES = ("label", "id", "truth", "group", "cscore", "subgroup", *KINDS)


@dataclass(frozen=True)
class Columns:
    kind: str
    of: dict[str, str]
    """The column for each role that has one. The inputs' role is named as their kind."""

    def describe(self) -> str:
        roles = [role for role in (self.kind, *ROLES[:5]) if role in self.of]
        return "Columns: " + ", ".join(f"{role} = {self.of[role]!r}" for role in roles)


def choose_columns(sheet: Sheet, settings: Data) -> Columns:
    chosen = {}
    for role in ROLES:
        if wanted := getattr(settings, f"{role}_column"):
            if not (name := _find(sheet, wanted)):
                raise UserError(
                    f"{sheet.origin} has no column {wanted!r}, which `{role}_column` names. "
                    + suggest(wanted, sheet.columns)
                )
            chosen[role] = name
    return _detect_the_rest(sheet, chosen)


def choose_test_columns(sheet: Sheet, data: Columns) -> Columns:
    """The data's columns where the test set has them; for labels, else the truth column."""
    chosen = {role: name for role, wanted in data.of.items() if (name := _find(sheet, wanted))}
    if "label" not in chosen and "truth" in chosen:
        chosen["label"] = chosen["truth"]
    return _detect_the_rest(sheet, chosen)


def _find(sheet: Sheet, wanted: str) -> str | None:
    alike = [name for name in sheet.columns if names.plain(name) == names.plain(wanted)]
    return wanted if wanted in sheet.columns else alike[0] if len(alike) == 1 else None


def _detect_the_rest(sheet: Sheet, chosen: dict[str, str]) -> Columns:
    def free() -> list[str]:
        return [name for name in sheet.columns if name not in chosen.values()]

    if "label" not in chosen and (labels := _label_candidates(sheet, free())):
        chosen["label"] = _only(sheet, labels, "the labels", "`label_column`")
    if "id" not in chosen:
        ids = [name for known in names.ID_NAMES for name in free() if names.plain(name) == known]
        chosen.update({"id": ids[0]} if ids else {})
    kind = next((kind for kind in KINDS if kind in chosen), None)
    if kind is None:
        usable = free()
        # Ids may be the paths of the images, unless those have a column of their own.
        if "id" in chosen and not any(_has_paths(sheet, name) for name in usable):
            usable += [chosen["id"]] if _has_paths(sheet, chosen["id"]) else []
        kinds = _input_candidates(sheet, usable)
        if len(kinds) > 1 and "label" not in chosen:  # One of them may be the labels.
            raise _not_found(sheet, "the labels", "`label_column`")
        setting = "one of `image_column`, `text_column` and `features_column`"
        name = _only(sheet, list(kinds), "the images, text or embeddings", setting)
        kind = kinds[name]
        chosen[kind] = name
    if "label" not in chosen:
        # One column left over holds the labels, if its values repeat and its name is not one.
        rest = free() if len(free()) == 1 and _could_be_labels(sheet, free()[0]) else []
        chosen["label"] = _only(sheet, rest, "the labels", "`label_column`")
    return Columns(kind, chosen)


def _only(sheet: Sheet, candidates: list[str], what: str, setting: str) -> str:
    if len(candidates) > 1:
        raise UserError(
            f"{sheet.origin} is ambiguous: the columns {name_some(candidates)} could each hold "
            f"{what}. Choose with {setting}."
        )
    if not candidates:
        raise _not_found(sheet, what, setting)
    return candidates[0]


def _not_found(sheet: Sheet, what: str, setting: str) -> UserError:
    return UserError(
        f"{sheet.origin}: no column seems to hold {what}, among {name_some(sheet.columns)}. "
        f"Name it with {setting}, or add a header row if there is none."
    )


def _label_candidates(sheet: Sheet, free: list[str]) -> list[str]:
    exact = [name for name in free if names.plain(name) == "label"]
    return exact or [
        name for name in free if name in sheet.class_names or names.is_label_name(name)
    ]


def _could_be_labels(sheet: Sheet, name: str) -> bool:
    values = [str(cell) for cell in sheet.sample.get(name, [])]
    return name not in values and len(set(values)) < len(values)


def _input_candidates(sheet: Sheet, free: list[str]) -> dict[str, str]:
    """The columns with the strongest sign of holding the inputs."""
    sure = {name: sheet.declared_kinds[name] for name in free if name in sheet.declared_kinds}
    has_embedded_images = "image" in sure.values()
    texts = []
    for name in free:
        if name in sure:
            continue
        if _has_paths(sheet, name):
            if not has_embedded_images:
                sure[name] = "image"
        elif _mostly(sheet, name, MODALITIES["features"].recognises):
            sure[name] = "features"
        elif names.plain(name) in names.TEXT_NAMES:
            sure[name] = "text"
        elif _mostly(sheet, name, MODALITIES["text"].recognises) and not names.is_label_name(name):
            texts.append(name)
    likely = [name for name in texts if names.LIKELY_TEXT_WORDS & set(names.words_of(name))]
    return sure or dict.fromkeys(likely or texts, "text")


def _mostly(sheet: Sheet, name: str, test: Callable[[Any], bool]) -> bool:
    cells = sheet.sample.get(name, [])
    return sum(map(test, cells)) > len(cells) / 2


def _has_paths(sheet: Sheet, name: str) -> bool:
    return _mostly(sheet, name, MODALITIES["image"].recognises)
