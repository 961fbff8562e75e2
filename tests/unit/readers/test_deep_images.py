import numpy as np
import pandas as pd
from PIL import Image

from twotails.data.vectors import describe_sameness
from twotails.modalities.pictures import decode_image, image_source
from twotails.store.stored import hold
from twotails.store.tables.data import FEATURES
from unit.readers.samples import encoded, write


def ramp(path, low, high, dtype=np.uint16):
    pixels = np.linspace(low, high, 400).reshape(20, 20).astype(dtype)
    pixels[10, 10] = np.iinfo(dtype).max if dtype == np.uint16 else high  # A hot pixel.
    write(path, encoded(Image.fromarray(pixels), "TIFF"))


def decoded(inputs):
    rows = pd.DataFrame(inputs).to_dict("records")
    return [np.asarray(decode_image(image_source(row))) for row in rows]


def test_dim_images_share_the_range_of_their_data_set(tmp_path, read):
    for name, high in (
        ("train/a/1", 300),
        ("train/a/2", 300),
        ("train/b/1", 200),
        ("test/b/1", 150),
    ):
        ramp(tmp_path / f"{name}.tif", 100, high)
    result = read(tmp_path)
    middles = [np.median(image) for image in decoded(result.inputs) + decoded(result.test_inputs)]
    assert np.allclose(middles, [127, 127, 64, 32], atol=3)
    assert "blank" not in result.warnings


def test_blank_images_draw_a_warning(tmp_path, read):
    for name, high in (("a/1", 1), ("a/2", 2), ("b/1", 3), ("b/2", 200)):
        ramp(tmp_path / f"{name}.tif", 0, high, np.uint8)
    assert "3 of 4 images are all but blank" in read(tmp_path).warnings


def test_embeddings_that_are_all_alike_draw_a_warning():
    def warnings(spread):
        vectors = 1 + spread * np.random.default_rng(0).normal(size=(20, 8)).astype(np.float32)
        rows = {"example_id": list(map(str, range(20))), "features": list(vectors)}
        return describe_sameness(hold(FEATURES, rows))

    assert (len(warnings(1e-6)), len(warnings(0.05))) == (1, 0)


def test_heic_is_decoded():
    source = encoded(Image.new("RGB", (16, 16), (200, 30, 30)), "HEIF")
    assert np.allclose(decode_image(source).getpixel((8, 8)), (200, 30, 30), atol=6)
