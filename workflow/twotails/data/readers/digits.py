"""The handwritten digits that scikit-learn ships."""

import numpy as np

from twotails.data.readers.arrays import encode_pixels
from twotails.data.readers.listing import Listing, make_rows

WHITE = 16


def list_digits() -> Listing:
    from sklearn.datasets import load_digits  # Slow to import, and needed only here.

    digits = load_digits()
    pixels = np.rint(digits.images * 255 / WHITE).astype(np.uint8)
    return Listing(
        origin="The digits",
        kind="image",
        rows=make_rows(
            example_id=[str(number) for number in range(len(pixels))],
            label=[str(target) for target in digits.target],
        ),
        load=lambda positions: map(encode_pixels, pixels[positions]),
        layout=["scikit-learn's handwritten digits, 8x8 grey images"],
    )
