"""Picking the smallest few of each row."""

import numpy as np
import pytest

from twotails.data.smallest import places_of_smallest


@pytest.mark.parametrize("columns", [30, 975, 976, 5003, 20_000])
@pytest.mark.parametrize("count", [1, 10, 30])
@pytest.mark.parametrize("levels", [3, 10**6])
def test_it_agrees_with_sorting_through_ties_and_infinities(columns, count, levels):
    values = np.random.default_rng(columns).integers(levels, size=(20, columns)).astype(np.float32)
    values[0, 5:], values[1, -1] = np.inf, -1
    places = places_of_smallest(values, count)
    found = np.sort(np.take_along_axis(values, places, axis=1), axis=1)
    np.testing.assert_array_equal(found, np.sort(values, axis=1)[:, :count])
    assert all(len(set(row)) == count for row in places)
