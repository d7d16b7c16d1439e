"""Which samples need a key. Tables have a row for each time, and a column for each curve."""

from __future__ import annotations

import numpy as np

from .arrays import Array


def changing(values: Array) -> Array:
    """Returns a mask of the samples to key: all but those within a stretch that doesn't change."""
    changes = values[1:] != values[:-1]
    needed = np.zeros(values.shape, bool)
    needed[1:] = changes
    needed[:-1] |= changes
    needed[0] |= ~changes.any(axis=0)
    return needed


def bending(times: Array, values: Array, hold: Array, tolerance: Array) -> Array:
    """Returns a mask of as few samples as leave straight lines within each column's tolerance.

    Each line goes on for as long as some slope from its start passes near all the samples so far.
    Nothing is blended after a row that is set in `hold`.
    """
    needed = np.zeros(values.shape, bool)
    needed[0], needed[-1], needed[hold] = True, True, True
    needed[1:] |= hold[:-1]
    since, start = np.full(values.shape[1], times[0]), values[0].copy()
    low, high = np.full((2, values.shape[1]), [[-np.inf], [np.inf]])
    for row in range(1, len(values)):
        slope = (values[row] - start) / (times[row] - since)
        needed[row - 1] |= (slope < low) | (slope > high)
        anew = needed[row - 1]
        since[anew], start[anew] = times[row - 1], values[row - 1, anew]
        low[anew], high[anew] = -np.inf, np.inf
        rise, run = values[row] - start, times[row] - since
        np.maximum(low, (rise - tolerance) / run, out=low)
        np.minimum(high, (rise + tolerance) / run, out=high)
    return needed
