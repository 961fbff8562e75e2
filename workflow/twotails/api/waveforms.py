"""Samples with their rate, as a sound file's bytes."""

import io
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import soundfile

from twotails.errors import UserError


def as_waveform(cell: Any) -> tuple[Any, int] | None:
    """From `(samples, rate)`, as loaders return them, or from a mapping as Hugging Face's."""
    if isinstance(cell, Mapping) and {"array", "sampling_rate"} <= cell.keys():
        return cell["array"], int(cell["sampling_rate"])
    is_two = isinstance(cell, tuple) and len(cell) == 2
    has_samples = is_two and getattr(cell[0], "ndim", 0) > 0
    return cell if has_samples and isinstance(cell[1], Integral) else None


def to_wav(samples: np.ndarray, rate: int) -> bytes:
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "if" or rate < 1000:
        raise UserError(
            "give each sound as (samples, rate): signed numbers for one or more channels, and "
            "1,000 or more samples a second. Labels go in `labels`."
        )
    if not np.isfinite(samples).all():
        raise UserError("the sounds hold samples that are not finite. Replace or remove them.")
    if samples.dtype.kind == "i":
        bits = 32 if samples.dtype == np.int32 else 16
        samples = samples / 2 ** (bits - 1)
    if samples.ndim == 2 and len(samples) < samples.shape[1]:
        samples = samples.T  # Channels first, as torchaudio and librosa keep them.
    encoded = io.BytesIO()
    # Not as floats: that header holds the time of writing, and so one sound would have many hashes.
    samples = samples / np.abs(samples).max(initial=1)
    soundfile.write(encoded, samples.astype(np.float32), rate, "PCM_24", format="WAV")
    return encoded.getvalue()
