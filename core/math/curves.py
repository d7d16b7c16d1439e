"""Smooth curves through samples, and their frames. A row is one sample."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable

import numpy as np

from . import arrays
from .arrays import Array

# Each pass at least halves what is left wrong.
_PASSES = 36


def spline_slopes(knots: Array, values: Array, closed: bool) -> Array:
    """Returns the slopes of the cubic spline through some values. A closed one's last is its first."""
    steps = np.diff(knots)[:, None]
    chords = np.diff(values, axis=0) / steps
    if len(chords) == 1:
        return np.repeat(chords, 2, axis=0)
    before, after = (np.roll(steps, 1, 0), steps) if closed else (steps[:-1], steps[1:])
    arriving, leaving = (np.roll(chords, 1, 0), chords) if closed else (chords[:-1], chords[1:])
    share = after / (before + after)
    parabolas = share * arriving + (1 - share) * leaving
    inner = parabolas

    def with_ends(slopes: Array) -> Array:
        if closed:
            return np.vstack([slopes[-1:], slopes, slopes[:1]])
        return np.vstack([2 * chords[:1] - slopes[:1], slopes, 2 * chords[-1:] - slopes[-1:]])

    for _ in range(_PASSES):
        around = with_ends(inner)
        inner = (3 * parabolas - share * around[:-2] - (1 - share) * around[2:]) / 2
    return with_ends(inner)[1:] if closed else with_ends(inner)


def cubics(knots: Array, values: Array, slopes: Array) -> Array:
    """Returns each piece's four coefficients, for powers of the distance from its first knot."""
    steps = np.diff(knots)[:, None]
    chords = np.diff(values, axis=0) / steps
    first, last = slopes[:-1], slopes[1:]
    bends = (3 * chords - 2 * first - last) / steps, (first + last - 2 * chords) / steps**2
    return np.stack([values[:-1], first, *bends], axis=1)


def evaluate(knots: Array, pieces: Array, at: Array) -> tuple[Array, Array]:
    """Returns the values and the slopes of `cubics` at some places."""
    index = np.clip(np.searchsorted(knots, at, "right") - 1, 0, len(pieces) - 1)
    way = (at - knots[index])[..., None]
    a, b, c, d = np.moveaxis(pieces[index], -2, 0)
    return a + way * (b + way * (c + way * d)), b + way * (2 * c + 3 * way * d)


def square_to(vectors: Array, tangents: Array) -> Array:
    """Returns the part of each vector that is at right angles to its unit tangent."""
    return np.asarray(vectors - tangents * (vectors * tangents).sum(-1, keepdims=True))


def rolled(ups: Array, tangents: Array, angles: Array) -> Array:
    """Returns each up, turned right-handed about its tangent."""
    sides = arrays.cross(tangents, ups)
    return np.asarray(ups * np.cos(angles)[:, None] + sides * np.sin(angles)[:, None])


def roll_to(ups: Array, tangents: Array, wanted: Array) -> Array:
    """Returns the angle by which `rolled` brings each up nearest to what is wanted."""
    sides = arrays.cross(tangents, ups)
    return np.asarray(np.arctan2((wanted * sides).sum(-1), (wanted * ups).sum(-1)))


def twist_of(ups: Array, tangents: Array) -> Array:
    """Returns how far the ups have rolled since the first, against ups that never do."""
    # Two reflections carry an up to the next tangent without rolling it.
    middles = arrays.normalised(tangents[:-1] + tangents[1:])
    carried = ups[:-1] - 2 * middles * (ups[:-1] * middles).sum(-1, keepdims=True)
    return np.append(0.0, np.cumsum(roll_to(carried, tangents[1:], ups[1:])))


def untwisted_ups(tangents: Array) -> Array:
    """Returns an up for each tangent, which never rolls."""
    furthest = np.eye(3)[np.abs(tangents).argmin(1)]
    ups = arrays.normalised(square_to(furthest, tangents))
    return rolled(ups, tangents, -twist_of(ups, tangents))


def bridged_roll(
    places: Array, angles: Array, is_clear: Array, may_invert: Callable[[slice], bool]
) -> Array:
    """Returns a continuous roll that is `angles` wherever they are clear, and blends across the rest.

    A clear stretch between two others is half a turn off, if that takes less rolling and `may_invert`.
    """
    edges = np.flatnonzero(np.diff(is_clear.astype(int), prepend=0, append=0)).reshape(-1, 2)
    if not len(edges):
        return np.zeros(len(angles))
    roll, last = np.zeros(len(angles)), None
    for start, end in edges:
        run = slice(start, end)
        roll[run] = np.unwrap(angles[run])
        if last is not None:
            jump = math.remainder(roll[start] - last, math.tau)
            if abs(jump) > math.pi / 2 and end < len(angles) and may_invert(run):
                jump = math.remainder(jump, math.pi)
            roll[run] += last + jump - roll[start]
        last = roll[end - 1]
    for (_, end), (start, _) in itertools.pairwise(edges):
        way = (places[end:start] - places[end - 1]) / (places[start] - places[end - 1])
        roll[end:start] = roll[end - 1] + (roll[start] - roll[end - 1]) * way**2 * (3 - 2 * way)
    first, last_row = edges[0, 0], edges[-1, 1] - 1
    roll[:first], roll[last_row:] = roll[first], roll[last_row]
    return roll
