"""The way that a pelvis or a foot takes between standing and sitting, over or round what is between."""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple, Protocol

import numpy as np

from ..math import transform as tf
from ..math.arrays import Array
from ..math.transform import UP, Vec

# As factors of the character's height: how far a path may swing aside, and its steps upward.
_SWINGS = (0.0, 0.03, -0.03, 0.06, -0.06, 0.1, -0.1, 0.15, -0.15, 0.22, -0.22)
_LEVEL_STEP, _HIGHEST = 0.03, 0.75
# How far along the way its two bends are.
_BENDS = ((0.25, 0.85), (0.05, 1.0))
# What a metre costs, against one of path: of climbing, and of room that is lacking.
_CLIMB, _SQUEEZE = 0.5, 25.0
_THROUGH = 20.0  # What going through a surface costs, in heights.
# Each end may be against something, so the room that is asked for grows from there by this much a metre.
_WIDENING = 0.6


class Obstacles(Protocol):
    """What there is to bump into. Lengths are in m."""

    def gap(self, point: Vec, within: float) -> float:
        """Returns how far a point is from the nearest surface, or `within` if that is less."""

    def ray(self, start: Vec, end: Vec) -> float:
        """Returns how far along a line the first surface is, or infinity if there is none."""


class Path(NamedTuple):
    """Points that are evenly spaced along a curve, and how hard it is to take."""

    points: Array
    length: float
    cost: float
    is_clear: bool

    @property
    def summit(self) -> float:
        """How far along it the middle of its highest stretch is, from 0 to 1."""
        heights = self.points[:, 2]
        return float(
            np.flatnonzero(heights > heights.max() - 0.02 * self.length).mean() / len(heights)
        )

    def at(self, factor: float) -> Vec:
        """Returns the point that far along it, from 0 to 1."""
        return sampled(self.points, factor)


def sampled(rows: Array, factor: float) -> Vec:
    """Returns the vector that far through some evenly spaced ones, from 0 to 1."""
    place = min(max(factor, 0.0), 1.0) * (len(rows) - 1)
    row = min(int(place), len(rows) - 2)
    first, second = rows[row : row + 2].tolist()
    return tf.lerp(first, second, place - row)


def _corner_cutting() -> Array:
    """Returns the weights that round four points off into a curve from the first to the last."""
    rows = np.eye(4)
    for _ in range(3):
        cuts = np.stack([0.75 * rows[:-1] + 0.25 * rows[1:], 0.25 * rows[:-1] + 0.75 * rows[1:]], 1)
        rows = np.vstack([rows[0], cuts.reshape(-1, 4), rows[-1]])
    return rows


_WEIGHTS = _corner_cutting()
# From the middle outward, since a path that fails mostly does so there.
_ORDER = sorted(range(1, len(_WEIGHTS)), key=lambda row: abs(row - len(_WEIGHTS) / 2))


def find_path(
    space: Obstacles, start: Vec, end: Vec, radius: float, height: float, bound: float = math.inf
) -> Path | None:
    """Returns the easiest path for a ball, or None if none costs less than `bound`.

    Where there is no room for it, it is the one that comes nearest to having room.
    """
    # With a bound it is only being compared with others, for which every third will do.
    curves = _WEIGHTS @ _candidates(start, end, height)[:: 1 if bound == math.inf else 3]
    lengths = np.linalg.norm(np.diff(curves, axis=1), axis=2).sum(axis=1)
    efforts = lengths + _CLIMB * (curves[:, :, 2].max(axis=1) - max(start[2], end[2]))
    ends = [(point, space.gap(point, radius)) for point in (start, end)]
    best = None
    for row in np.argsort(efforts, kind="stable"):
        if efforts[row] >= bound:
            break
        points, spare = curves[row].tolist(), bound - efforts[row]
        # A rough count first, since most paths fail on that, and it says how much room may be lacking.
        through = _THROUGH * height
        walls = through * _crossings(space, [*points[::6], points[-1]], spare / through)
        if walls >= spare:
            continue
        cost = _SQUEEZE * _lacking(space, points, ends, radius, (spare - walls) / _SQUEEZE)
        if cost + walls >= spare:
            continue
        crossings = _crossings(space, points, math.inf)
        cost += through * crossings
        if cost < spare:
            bound = float(efforts[row] + cost)
            best = Path(_evenly(curves[row]), float(lengths[row]), bound, not crossings)
    return best


def _candidates(start: Vec, end: Vec, height: float) -> Array:
    """Returns four points for each path to try: its ends, and two bends."""
    way = tf.sub(end, start)
    aside = tf.cross(UP, tf.unit(tf.level(way)))
    low, high = sorted((start[2], end[2]))
    levels = np.arange(low, high + _HIGHEST * height, _LEVEL_STEP * height).tolist()
    # The first keeps its height for a while, as in sitting down on a chair.
    heights = [
        (start[2] + 0.1 * way[2], start[2] + 0.55 * way[2]),
        *zip(levels, levels, strict=True),
    ]
    found = []
    for swing, bends, pair in itertools.product(_SWINGS, _BENDS, heights):
        base = tf.add(start, aside, swing * height)
        middle = [(*tf.add(base, way, bend)[:2], z) for bend, z in zip(bends, pair, strict=True)]
        found.append([start, *middle, end])
    return np.array(found)


def _crossings(space: Obstacles, points: list[Vec], enough: float) -> int:
    """Returns how many of a line's stretches meet a surface, counting no further than `enough`."""
    count = 0
    for start, end in itertools.pairwise(points):
        count += space.ray(start, end) < math.inf
        if count >= enough:
            break
    return count


def _lacking(
    space: Obstacles, points: list[Vec], ends: list[tuple[Vec, float]], radius: float, enough: float
) -> float:
    """Returns the most room (m) that is lacking along a path, or the first figure of `enough` or more."""
    worst = 0.0
    for row in _ORDER:
        point = points[row]
        needed = min(radius, *(gap + _WIDENING * math.dist(point, at) for at, gap in ends))
        worst = max(worst, needed - space.gap(point, radius))
        if worst >= enough:
            break
    return worst


def _evenly(points: Array) -> Array:
    along = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    steps = np.linspace(0, along[-1], 2 * len(points))
    return np.column_stack([np.interp(steps, along, axis) for axis in points.T])
