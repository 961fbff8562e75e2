"""Which column of a table plays which role."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from twotails.config.data import Data
from twotails.data.readers import names
from twotails.data.readers.files import Files
from twotails.data.readers.inputs import Inputs, detect_inputs
from twotails.data.readers.label_column import label_by_name, left_over_label, no_label
from twotails.data.readers.sheet import Sheet
from twotails.data.readers.wording import name_some
from twotails.errors import UserError, suggest

ROLES = ("label", "id", "truth", "group", "cscore", "subgroup")
SINGLE_KINDS = ("image", "audio", "text", "features")
COLUMN_SETTINGS = (
    *(f"{role}_column" for role in (*ROLES, *SINGLE_KINDS, "second_text")),
    "feature_columns",
)


@dataclass(frozen=True)
class Columns:
    kind: str
    of: dict[str, str]
    """The column for each role that has one."""
    inputs: list[str]

    def describe(self) -> str:
        roles = [f"{role} = {self.of[role]!r}" for role in ROLES[:5] if role in self.of]
        return "Columns: " + ", ".join([f"{self.kind} = {name_some(self.inputs)}", *roles])

    def unused(self, sheet: Sheet) -> list[str]:
        used = {*self.of.values(), *self.inputs}
        return [name for name in sheet.columns if name not in used]


def choose_columns(sheet: Sheet, settings: Data) -> Columns:
    chosen = {
        role: require_column(sheet, wanted, f"{role}_column")
        for role in ROLES
        if (wanted := getattr(settings, f"{role}_column"))
    }
    return _detect_the_rest(sheet, chosen, _named_inputs(sheet, settings), settings)


def choose_test_columns(sheet: Sheet, data: Columns, spare: list[str], settings: Data) -> Columns:
    """The data's columns where the test set has them. The data left the `spare` ones unused."""
    chosen = {role: name for role, wanted in data.of.items() if (name := _find(sheet, wanted))}
    if "label" in data.of and "label" not in chosen:
        # Test sets often come without labels, and what is left in them is then something else.
        others = [name for name in sheet.columns if name not in (*spare, *chosen.values())]
        label = chosen.get("truth") or _find(sheet, "label") or label_by_name(sheet, others)
        if not label:
            raise UserError(
                f"{sheet.origin} has no column {data.of['label']!r}, so it seems to be unlabelled. "
                "Name its labels as they are named in the data."
            )
        chosen["label"] = label
    found = [name for wanted in data.inputs if (name := _find(sheet, wanted))]
    inputs = Inputs(data.kind, found) if found and len(found) == len(data.inputs) else None
    if not inputs and len(data.inputs) > 1:
        lacking = name_some(name for name in data.inputs if not _find(sheet, name))
        raise UserError(f"{sheet.origin} lacks the columns {lacking}. Give it those of the data.")
    return _detect_the_rest(sheet, chosen, inputs, settings)


def require_column(sheet: Sheet, wanted: str, setting: str) -> str:
    if name := _find(sheet, wanted):
        return name
    raise UserError(
        f"{sheet.origin} has no column {wanted!r}, which `{setting}` names. "
        + suggest(wanted, sheet.columns[:100])
    )


def _find(sheet: Sheet, wanted: str) -> str | None:
    if wanted in sheet.place_of:
        return wanted
    alike = [name for name in sheet.columns if names.plain(name) == names.plain(wanted)]
    return alike[0] if len(alike) == 1 else None


def _named_inputs(sheet: Sheet, settings: Data) -> Inputs | None:
    def named(setting: str, wanted: str) -> list[str]:
        is_pattern = "*" in wanted and wanted not in sheet.place_of
        matches = (
            [name for name in sheet.columns if fnmatchcase(name, wanted)] if is_pattern else []
        )
        return matches or [require_column(sheet, wanted, setting)]

    if patterns := settings.feature_columns:
        found = {name: None for wanted in patterns for name in named("feature_columns", wanted)}
        return Inputs("table", list(found))
    if settings.features_column:
        return Inputs("features", named("features_column", settings.features_column))
    for kind in SINGLE_KINDS:
        if wanted := getattr(settings, f"{kind}_column"):
            first = require_column(sheet, wanted, f"{kind}_column")
            if second := settings.second_text_column:
                return Inputs("pair", [first, require_column(sheet, second, "second_text_column")])
            return Inputs(kind, [first])
    return None


def _detect_the_rest(
    sheet: Sheet, chosen: dict[str, str], inputs: Inputs | None, settings: Data
) -> Columns:
    def free() -> list[str]:
        taken = {*chosen.values(), *(inputs.columns if inputs else ())}
        return [name for name in sheet.columns if name not in taken]

    if "label" not in chosen and (label := label_by_name(sheet, free())):
        chosen["label"] = label
    if "id" not in chosen:
        plain = {names.plain(name): name for name in reversed(free())}
        if ids := [plain[name] for name in names.ID_NAMES if name in plain]:
            chosen["id"] = ids[0]
    if "label" not in chosen:
        if not (label := left_over_label(sheet, free())):
            raise no_label(sheet)
        chosen["label"] = label
    if inputs and len(inputs.columns) > 1:  # A pattern may match the labels, too.
        kept = [name for name in inputs.columns if name != chosen["label"]]
        inputs = inputs._replace(columns=kept) if inputs.kind != "pair" else inputs
    inputs = inputs or detect_inputs(
        sheet, free(), chosen.get("id"), Files(sheet, settings.file_root)
    )
    return Columns(inputs.kind, chosen, inputs.columns)
