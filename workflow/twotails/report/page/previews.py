"""Small copies of the inputs: a thumbnail, or the start of a text."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import Image

from twotails.modalities.pictures import ImageError, decode_image, image_source
from twotails.report.contents import read_contents

CARD_SIDE, NEIGHBOUR_SIDE = 192, 64
CARD_CHARACTERS, NEIGHBOUR_CHARACTERS = 2000, 160
LOSSLESS_UP_TO_SIDE = 16


def read_previews(inputs: Path, cards: Iterable[str], neighbours: Iterable[str]) -> dict[str, str]:
    """By id. Ready-made embeddings, and images that have since gone, have an empty one."""
    is_card = dict.fromkeys(neighbours, False) | dict.fromkeys(cards, True)
    return {
        row["example_id"]: _preview(row, is_card[row["example_id"]])
        for row in read_contents(inputs, is_card)
    }


def data_uri(image: Image.Image, side: int, *, quality: int) -> str:
    image.thumbnail((side, side))
    encoded = io.BytesIO()
    image.save(encoded, "WEBP", quality=quality, lossless=max(image.size) <= LOSSLESS_UP_TO_SIDE)
    return f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def _preview(row: dict[str, Any], is_card: bool) -> str:
    if text := row["text"]:
        most = CARD_CHARACTERS if is_card else NEIGHBOUR_CHARACTERS
        return text if len(text) <= most else f"{text[:most]}…"
    if not (row["path"] or row["image"]):
        return ""
    try:
        image = decode_image(image_source(row))
    except ImageError:
        return ""
    # A tiny image is shown enlarged, and its artefacts with it.
    quality = 92 if max(image.size) <= NEIGHBOUR_SIDE else 70
    return data_uri(image, CARD_SIDE if is_card else NEIGHBOUR_SIDE, quality=quality)
