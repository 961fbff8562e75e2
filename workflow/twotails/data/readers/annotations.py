"""What labelling tools add to their exports: nested choices, and answers that were turned down."""

from collections import defaultdict
from typing import Any

from twotails.data.readers import names
from twotails.data.readers.sheet import Sheet

ACCEPTED = {"accept", "accepted", "approved", "submitted"}
TURNED_DOWN = {"reject", "rejected", "ignore", "ignored", "skip", "skipped", "discarded"}
STATUS_NAMES = {"answer", "review_status", "annotation_status", "label_status"}
FLAG_NAMES = {"was_cancelled", "rejected", "is_rejected"}


def flatten_task(record: dict[str, Any], fields: set[str]) -> dict[str, Any]:
    """A task of Label Studio's full export, as a row with the commonest choice in each field.

    The names of those fields are added to `fields`.
    """
    if "annotations" not in record or not isinstance(record.get("data"), dict):
        return record
    choices = defaultdict(list)
    for annotation in _objects(record["annotations"]):
        for result in [] if annotation.get("was_cancelled") else _objects(annotation.get("result")):
            if isinstance(value := result.get("value"), dict) and "choices" in value:
                choices[str(result.get("from_name", "label"))].append(value["choices"])
    row = {"id": record["id"]} if "id" in record else {}
    row |= {f"data_{key}" if key in row else key: cell for key, cell in record["data"].items()}
    fields.update(choices)
    return row | {name: _commonest(votes) for name, votes in choices.items()}


def _objects(found: Any) -> list[dict[str, Any]]:
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def _commonest(votes: list[Any]) -> Any:
    """The first of them where there is a tie."""
    vote = max(votes, key=votes.count)
    return vote[0] if isinstance(vote, list) and len(vote) == 1 else vote


def find_status_column(sheet: Sheet, free: list[str]) -> str | None:
    """The column that says whether a row's annotation stands."""
    for name in free:
        if (plain := names.plain(name)) in FLAG_NAMES | STATUS_NAMES:
            values = {str(cell).strip().casefold() for cell in sheet.sample[name]}
            known = {"true", "false", "0", "1"} if plain in FLAG_NAMES else ACCEPTED | TURNED_DOWN
            if values & known and values <= known | {"pending", "draft"}:
                return name
    return None


def why_turned_down(column: str, cell: Any) -> str | None:
    is_down = str(cell).strip().casefold() in TURNED_DOWN | {"true", "1"}
    return f"the annotation does not stand: {column!r} is {str(cell)!r}" if is_down else None
