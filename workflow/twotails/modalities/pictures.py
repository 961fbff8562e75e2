"""Any ordinary picture as upright 8-bit grey or RGB pixels."""

import base64
import io
import warnings
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from twotails.errors import UserError

MAX_PIXELS = 80_000_000
MAX_BYTES = 250_000_000

# Named one by one, since Pillow would hand some other formats to an outside program.
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "JPEG2000", "AVIF")
IMAGE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff"),
    *(".ppm", ".pgm", ".pbm", ".pnm", ".jp2", ".avif"),
    # Not decoded, but known as pictures so that each is listed as skipped.
    *(".heic", ".heif", ".jxl", ".svg", ".dcm", ".dng", ".cr2", ".nef", ".psd"),
}
GREY_MODES = ("1", "L", "LA")
LOSSLESS_UP_TO_SIDE = 16

# Broken EXIF is ignored and the size limit is our own. A local filter would not be thread-safe.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class ImageError(UserError):
    def __init__(self, source: bytes | Path, reason: str) -> None:
        super().__init__(f"{source if isinstance(source, Path) else 'An image'}: {reason}.")
        self.reason = reason


class ImageTooLargeError(ImageError):
    """Stops a run, whereas a damaged image is only skipped."""


def image_source(row: dict[str, Any]) -> bytes | Path:
    """What `decode_image` takes, from a row of the inputs table."""
    return row["image"] if isinstance(row.get("image"), bytes) else Path(row["path"])


def decode_image(source: bytes | Path, least_side: int | None = None) -> Image.Image:
    """The first frame, upright, in mode "L" if it is stored as grey and "RGB" otherwise.

    With `least_side`, a JPEG is shrunk towards that as it is decoded, which is much quicker.
    """
    try:
        with _open(source) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if least_side:
                image.draft(None, (least_side, least_side))
            image.load()
            with suppress(Exception):  # Broken EXIF raises errors of many types.
                ImageOps.exif_transpose(image, in_place=True)
            return _to_grey_or_rgb(image)
    except (ImageError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise ImageTooLargeError(source, f"more than the limit of {MAX_PIXELS:,} pixels") from error
    except FileNotFoundError as error:
        raise ImageError(source, "missing image file") from error
    except UnidentifiedImageError as error:
        raise ImageError(source, "not an image in a supported format") from error
    except Exception as error:  # So do the decoders, on damaged files.
        raise ImageError(source, f"truncated or unreadable image ({error})") from error


def describe_file(source: bytes | Path) -> tuple[int, int, str | None]:
    """The width, the height and the format of an image that can be decoded."""
    with _open(source) as image:
        return image.width, image.height, image.format


def _open(source: bytes | Path) -> Image.Image:
    size = source.stat().st_size if isinstance(source, Path) else len(source)
    if size > MAX_BYTES:
        raise ImageTooLargeError(source, f"more than the limit of {MAX_BYTES:,} bytes")
    if size == 0:
        raise ImageError(source, "empty image file")
    return Image.open(source if isinstance(source, Path) else io.BytesIO(source), formats=FORMATS)


def _to_grey_or_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        return _to_eight_bits(image)
    mode = "L" if image.mode in GREY_MODES else "RGB"
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image.convert(mode)


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit picture white."""
    values = np.nan_to_num(np.asarray(image, dtype=np.float32))
    brightest = float(values.max())
    usual_whites = (1, 255, 65_535) if image.mode == "F" else (65_535,)
    white = next((level for level in usual_whites if brightest <= level), brightest)
    return Image.fromarray(np.rint(values.clip(0) * (255 / white)).astype(np.uint8))


def data_uri(image: Image.Image, side: int, *, quality: int) -> str:
    image.thumbnail((side, side))
    encoded = io.BytesIO()
    image.save(encoded, "WEBP", quality=quality, lossless=max(image.size) <= LOSSLESS_UP_TO_SIDE)
    return f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def is_image_name(name: str) -> bool:
    return PurePath(name).suffix.lower() in IMAGE_SUFFIXES
