"""Thinning samples into lines and cubics."""

from itertools import pairwise

import numpy as np
import pytest

from hitchpoint.core.math import splines


def played(spline, values, hold, column):
    """The samples again, from the keys alone, by Hermite's formula."""
    keys = np.flatnonzero(spline.keyed[:, column])
    found = np.full(len(values), values[keys[-1], column])
    for first, last in pairwise(keys):
        t, length = np.linspace(0, 1, last - first + 1), last - first
        start, end = values[[first, last], column]
        piece = start + (end - start) * t * (not hold[first, column])
        if spline.curved[first, column]:
            bend = spline.leaving[first, column] * (1 - t) - spline.arriving[last, column] * t
            piece = start + (end - start) * t * t * (3 - 2 * t) + bend * length * t * (1 - t)
        found[first:last] = piece[:-1]
    return found


@pytest.mark.parametrize("count", [1, 2, 3, 7, 400])
def test_every_sample_is_within_its_columns_tolerance(count):
    random, time = np.random.default_rng(count), np.arange(count)
    waves = [np.sin(time / 9), np.abs(np.sin(time / 30)), time // 50, time * 0 + 3]
    values = np.column_stack([*waves, random.normal(size=count).cumsum()])
    hold, tolerance = random.random(values.shape) < 0.01, np.array([1e-4, 1e-3, 0, 0, 0.5])
    spline = splines.fit(values, hold, tolerance)
    for column, allowed in enumerate(tolerance):
        errors = played(spline, values, hold, column) - values[:, column]
        assert np.abs(errors).max() <= allowed + 1e-12


def test_smooth_motion_takes_few_keys():
    time = np.arange(1000.0)
    values = np.column_stack([time * 0, time, time**2 / 100, np.sin(time / 30)])
    spline = splines.fit(values, np.zeros(values.shape, bool), np.full(4, 1e-4))
    still, line, fall, wave = spline.keyed.sum(axis=0)
    assert (still, line, fall) == (1, 2, 2) and wave < 100
