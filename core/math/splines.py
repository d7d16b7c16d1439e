"""Few keys for evenly spaced samples. Tables have a row for each time, and a column for each curve."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .arrays import Array

# A cubic passes through any four samples, and may swing wide between them. Five show that it fits.
_SHORTEST_CURVE = 4
# Longer pieces are split near their middle, or a long wave would be taken off one crest at a time.
_LONG = 32


class Spline(NamedTuple):
    """Which samples are keys, and the piece after each: a line, or a cubic if it is `curved`."""

    keyed: Array
    curved: Array
    # Slopes, for each row, on either side of a key.
    arriving: Array
    leaving: Array


def fit(values: Array, hold: Array, tolerance: Array) -> Spline:
    """Returns lines and cubics that pass within each column's tolerance of every sample.

    Keys fall on crests and corners. Nothing is blended after a row that is set in `hold`.
    """
    rows, columns = values.shape
    keyed = hold.copy()
    keyed[0] = keyed[-1] = True
    keyed[1:] |= hold[:-1]
    flat, allowed = values.T.ravel(), np.repeat(tolerance, rows)
    found = Spline(keyed.T.flatten(), np.zeros(flat.size, bool), *np.zeros((2, flat.size)))
    keys = np.flatnonzero(found.keyed)
    within = keys[:-1] // rows == keys[1:] // rows
    first, last = keys[:-1][within], keys[1:][within]
    while len(first):
        first, last = _fit_or_split(flat, allowed, first, last, found)
    spline = Spline(*(table.reshape(columns, rows).T for table in found))
    spline.keyed[1:, (np.abs(values - values[0]) <= tolerance).all(axis=0)] = False
    return spline


def _fit_or_split(
    values: Array, allowed: Array, first: Array, last: Array, found: Spline
) -> tuple[Array, Array]:
    """Puts the pieces that fit into `found`, and returns the ends of the others' halves."""
    length, rise = last - first, values[last] - values[first]
    starts = np.cumsum(length) - length
    piece = np.repeat(np.arange(len(first)), length)
    step = np.arange(len(piece)) - starts[piece]
    along = step / length[piece]
    off = values[first[piece] + step] - values[first][piece] - rise[piece] * along

    def total(parts: Array) -> Array:
        return np.add.reduceat(parts, starts)

    def worst(errors: Array) -> Array:
        return np.maximum.reduceat(np.abs(errors), starts)

    # Least squares, for the two ways in which a cubic can leave its chord.
    early, late = along * (1 - along) ** 2, along**2 * (1 - along)
    same, mixed = total(early * early), total(early * late)
    on_early, on_late = total(off * early), total(off * late)
    determinant = np.where(length < _SHORTEST_CURVE, np.inf, same**2 - mixed**2)
    lead = (same * on_early - mixed * on_late) / determinant
    trail = (same * on_late - mixed * on_early) / determinant
    straight = worst(off) <= allowed[first]
    curved = ~straight & (worst(off - lead[piece] * early - trail[piece] * late) <= allowed[first])
    done = straight | curved | (length == 1)
    found.curved[first[curved]] = True
    found.leaving[first[done]] = ((rise + lead * curved) / length)[done]
    found.arriving[last[done]] = ((rise - trail * curved) / length)[done]

    may_split = (step > 0) & ((length[piece] <= _LONG) | (np.abs(along - 0.5) < 0.4))
    distance = np.where(may_split, np.nan_to_num(np.abs(off)), -1.0)
    farthest = distance == np.maximum.reduceat(distance, starts)[piece]
    middle = (first + np.maximum.reduceat(step * farthest, starts))[~done]
    found.keyed[middle] = True
    return np.concatenate([first[~done], middle]), np.concatenate([middle, last[~done]])
