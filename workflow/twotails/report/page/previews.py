"""Small copies of the inputs: a thumbnail, or the start of a text."""

from collections.abc import Iterable

from twotails.modalities.registry import modality_of
from twotails.report.contents import read_contents
from twotails.store.stored import Stored


def read_previews(
    inputs: Stored, cards: Iterable[str], neighbours: Iterable[str]
) -> dict[str, str]:
    """By id. Ready-made embeddings, and images that have since gone, have an empty one."""
    is_card = dict.fromkeys(neighbours, False) | dict.fromkeys(cards, True)
    modality = modality_of(inputs.notes)
    return {
        row["example_id"]: modality.preview(row, is_card=is_card[row["example_id"]])
        for row in read_contents(inputs, is_card)
    }
