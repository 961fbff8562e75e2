"""Sound, as files or as their bytes."""

import hashlib
from pathlib import Path
from typing import Any

from PIL import Image

from twotails.modalities.base import Modality, Row, TooLargeError, UnusableError
from twotails.modalities.image import URL
from twotails.modalities.sounds import (
    SoundError,
    data_uri,
    decode_sound,
    is_sound_name,
    sound_source,
    spectrogram,
    starts_like_sound,
)
from twotails.store.files import hash_file

MAX_BYTES = 250_000_000
CARD_SECONDS, NEIGHBOUR_SECONDS = 10, 3
SPECTROGRAM_SIDE = 128


class Sounds(Modality):
    name, plural, form, shown_as = "audio", "sounds", None, "sound"
    rows_at_once, decodes_in_threads = 256, True
    backbone, encoder = "openai/whisper-base", "twotails.models.sound:SoundEncoder"
    embed_seconds = 0.15  # For a clip of a few seconds.

    def recognises(self, cell: Any) -> bool:
        if isinstance(cell, dict):
            cell = cell.get("bytes") or cell.get("path")
        if isinstance(cell, bytes):
            return starts_like_sound(cell)
        return isinstance(cell, str) and is_sound_name(cell.strip())

    def check(self, content: Any, vector_length: int) -> Row:
        if isinstance(content, str) and URL.match(content):
            raise UnusableError("the sound is a URL; download it and give its path")
        if not isinstance(content, bytes | Path):
            raise UnusableError("missing sound: the cell holds no sound or path")
        try:
            decode_sound(content)
        except SoundError as error:
            where = f": {content}" if isinstance(content, Path) else ""
            raise UnusableError(error.reason + where) from error
        if isinstance(content, Path):
            return {"content_hash": hash_file(content), "path": str(content)}
        if len(content) > MAX_BYTES:
            raise TooLargeError(f"more than the limit of {MAX_BYTES:,} bytes")
        return {"content_hash": hashlib.sha256(content).hexdigest(), "audio": content}

    def preview(self, row: Row, *, is_card: bool) -> str:
        try:
            return data_uri(sound_source(row), CARD_SECONDS if is_card else NEIGHBOUR_SECONDS)
        except SoundError:  # The file has gone since.
            return ""

    def picture(self, row: Row) -> Image.Image:
        return spectrogram(sound_source(row), SPECTROGRAM_SIDE)
