"""Black and white for images of more than 8 bits, which seldom fill their range."""

from typing import NamedTuple

import numpy as np
from PIL import Image

OUTLYING_PIXELS, OUTLYING_IMAGES = 0.0001, 0.01


class Levels(NamedTuple):
    black: float
    white: float


def is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def own_levels(image: Image.Image) -> Levels:
    """Without the most extreme pixels, which may be a sensor's faults."""
    values = np.asarray(image).ravel()
    values = values[np.isfinite(values)]
    if not values.size:
        return Levels(0, 0)
    spared = min(int(values.size * OUTLYING_PIXELS) + 1, (values.size - 1) // 2)
    places = [spared, values.size - 1 - spared]
    return Levels(*map(float, np.partition(values, places)[places]))


def shared_levels(levels: list[Levels]) -> Levels:
    """One scale for all, so that a brighter image stays brighter."""
    blacks, whites = np.transpose(levels)
    return Levels(
        float(np.quantile(blacks, OUTLYING_IMAGES, method="higher")),
        float(np.quantile(whites, 1 - OUTLYING_IMAGES, method="lower")),
    )


def to_eight_bits(image: Image.Image, levels: Levels | None) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit picture white."""
    values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
    if not levels or levels.white <= levels.black:
        brightest = float(values.max())
        usual_whites = (1, 255, 65_535) if image.mode == "F" else (65_535,)
        levels = Levels(0, next((level for level in usual_whites if brightest <= level), brightest))
    scaled = (values - levels.black) * (255 / (levels.white - levels.black))
    return Image.fromarray(np.rint(scaled.clip(0, 255)).astype(np.uint8))
