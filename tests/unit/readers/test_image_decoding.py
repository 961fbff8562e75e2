import io

import numpy as np
import pytest
from PIL import Image

from twotails.errors import UserError
from twotails.modalities import pictures
from twotails.modalities.pictures import decode_image, image_source
from unit.readers.samples import encoded, picture, write

ORIENTATION = 0x0112


@pytest.mark.parametrize("image_format", ["PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF"])
def test_an_ordinary_file_gives_pillows_pixels(tmp_path, image_format):
    path = write(tmp_path / "picture", encoded(picture(), image_format))
    with Image.open(path) as expected:
        assert np.array_equal(decode_image(path), expected.convert("RGB"))


@pytest.mark.parametrize(
    ("mode", "stored", "image_format", "expected"),
    [
        ("1", 1, "PNG", 255),
        ("L", 90, "PNG", 90),
        ("LA", (0, 0), "PNG", 255),
        ("I;16", 100 * 257, "PNG", 100),
        ("I;16B", 100 * 257, "TIFF", 100),
        ("F", 0.2, "TIFF", 51),
        ("P", (10, 20, 30), "PNG", (10, 20, 30)),
        ("RGBA", (10, 20, 30, 255), "PNG", (10, 20, 30)),
        ("RGBA", (255, 0, 0, 128), "PNG", (255, 127, 127)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
    ],
)
def test_every_mode_keeps_its_colour(mode, stored, image_format, expected):
    image = decode_image(encoded(Image.new(mode, (4, 4), stored), image_format))
    assert image.mode == ("RGB" if isinstance(expected, tuple) else "L")
    assert image.getpixel((1, 1)) == expected


def test_a_transparent_palette_entry_is_white():
    source = encoded(Image.new("P", (4, 4), (10, 20, 30)), transparency=0)
    assert decode_image(source).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("image_format", ["PNG", "TIFF"])
def test_exif_rotation_is_applied_once(image_format):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    sideways = picture().transpose(Image.Transpose.ROTATE_90)
    assert np.array_equal(decode_image(encoded(sideways, image_format, exif=exif)), picture())


@pytest.mark.parametrize("exif", [b"Exif\0\0nonsense", b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12"])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_broken_exif_is_ignored(exif):
    expected = Image.open(io.BytesIO(encoded(picture(), "JPEG")))
    assert np.array_equal(decode_image(encoded(picture(), "JPEG", exif=exif)), expected)


@pytest.mark.parametrize(("limit", "unit"), [("MAX_PIXELS", "pixels"), ("MAX_BYTES", "bytes")])
def test_the_size_limits_are_stated(monkeypatch, limit, unit):
    monkeypatch.setattr(pictures, limit, 40)
    with pytest.raises(UserError, match=f"limit of 40 {unit}"):
        decode_image(encoded(picture()))


def test_the_source_of_a_row_is_its_bytes_or_its_path(tmp_path):
    assert image_source({"image": b"abc", "path": None}) == b"abc"
    assert image_source({"image": None, "path": str(tmp_path)}) == tmp_path
