"""A Blender spline at a high resolution, with the up that Follow Path gives it.

It is worked out here, since Blender can only be asked by making data, which mustn't be done while drawing.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from bpy.types import Spline

from ...core.math import arrays, curves
from ...core.math.arrays import Array

# Samples for each segment, and for the whole spline.
_FEWEST, _MOST, _MOST_IN_ALL = 24, 256, 100_000
_SPACING = 0.25  # Metres.
_CARDINAL_TENSION = 0.71


class ControlPoints(NamedTuple):
    """All that gives a spline its shape. Two that are equal give the same samples."""

    type: str
    cyclic: bool
    twist_mode: str  # Or "FLAT", for a 2D curve, which has no tilt.
    tilt_interpolation: str
    knots: tuple[
        int, bool, bool
    ]  # A NURBS's order, and whether it has end points and Bézier knots.
    points: (
        bytes  # Rows of a Bézier's left handle, point and right handle, or else of x, y, z, weight.
    )
    tilts: bytes
    straight: (
        bytes  # Whether each of a Bézier's points has a vector handle, on its left and its right.
    )

    @property
    def size(self) -> int:
        """How many control points there are."""
        return len(self.tilts) // 4

    @property
    def least(self) -> int:
        """How many it needs."""
        return 3 if self.cyclic and self.type != "BEZIER" else 2


class SplineSamples(NamedTuple):
    """Points along a spline, in its object's space. A row's tilt is `weights` of the tilts at `columns`."""

    points: Array
    tangents: Array
    untilted: Array  # The ups with no tilt.
    columns: Array
    weights: Array

    def ups(self, tilts: Array) -> Array:
        """Returns the ups, given each control point's tilt in radians."""
        return curves.rolled(
            self.untilted, self.tangents, (tilts[self.columns] * self.weights).sum(1)
        )


def controls_of(spline: Spline) -> ControlPoints:
    """Reads a spline. It is safe while drawing."""
    curve, is_bezier = spline.id_data, spline.type == "BEZIER"
    points = spline.bezier_points if is_bezier else spline.points

    def column(name: str, width: int) -> Array:
        values = np.empty(len(points) * width, np.float32)
        points.foreach_get(name, values)
        return values.reshape(-1, width)

    rows = (
        [column(name, 3) for name in ("handle_left", "co", "handle_right")]
        if is_bezier
        else [column("co", 4)]
    )
    handles = ((each.handle_left_type, each.handle_right_type) for each in spline.bezier_points)
    return ControlPoints(
        spline.type,
        spline.use_cyclic_u,
        "FLAT" if curve.dimensions == "2D" else curve.twist_mode,
        spline.tilt_interpolation,
        (spline.order_u, spline.use_endpoint_u, spline.use_bezier_u),
        np.hstack(rows).tobytes(),
        column("tilt", 1).tobytes(),
        bytes(kind == "VECTOR" for pair in handles for kind in pair),
    )


def tilts_of(controls: ControlPoints) -> Array:
    """Returns each control point's tilt, in radians."""
    tilts = np.frombuffer(controls.tilts, np.float32).astype(float)
    return np.zeros(len(tilts)) if controls.twist_mode == "FLAT" else tilts


def sample(controls: ControlPoints, metres: float) -> SplineSamples:
    """Returns a spline's samples, given how many metres one of its units is.

    A cyclic Bézier starts at its last control point, as it does for Follow Path.
    """
    rows = np.frombuffer(controls.points, np.float32).astype(float).reshape(controls.size, -1)
    corners = rows[:, 3:6] if controls.type == "BEZIER" else rows[:, :3]
    longest = np.linalg.norm(corners - np.roll(corners, 1, 0), axis=1)[1 - controls.cyclic :].max()
    steps = min(max(math.ceil(longest * metres / _SPACING), _FEWEST), _MOST)
    steps = max(min(steps, _MOST_IN_ALL // controls.size), 1)
    sampler = {"BEZIER": _bezier, "NURBS": _nurbs}.get(controls.type, _poly)
    points, tangents, columns, weights, shares = sampler(controls, rows, steps)
    if controls.twist_mode == "FLAT":
        points[:, 2] = 0.0
    # A handle that lies on its point says nothing of the direction there.
    ends = np.pad(points, ((1, 1), (0, 0)), "wrap" if controls.cyclic else "edge")
    is_blunt = np.linalg.norm(tangents, axis=1, keepdims=True) < 1e-9
    tangents = arrays.normalised(np.where(is_blunt, ends[2:] - ends[:-2], tangents))
    if controls.type == "NURBS" and not controls.cyclic and (lead := corners[1] - corners[0]).any():
        # Blender levels its up along the first two control points, even if it starts elsewhere.
        ups = _untilted(controls, np.vstack([arrays.normalised(lead), tangents]), shares)[1:]
    else:
        ups = _untilted(controls, tangents, shares)
    return SplineSamples(points, tangents, ups, columns, weights)


# Points, tangents, the columns and weights of their tilts, and each step's share of a lap's twist.
_Raw = tuple[Array, Array, Array, Array, Array]


def _bezier(controls: ControlPoints, rows: Array, steps: int) -> _Raw:
    count, cyclic = controls.size, controls.cyclic
    at = np.arange(-steps, (count - 1) * steps) if cyclic else np.arange((count - 1) * steps + 1)
    first = np.minimum(at // steps, count - 2)
    way = (at / steps - first)[:, None]
    columns = first[:, None] + np.arange(-1, 3)
    columns = columns % count if cyclic else np.clip(columns, 0, count - 1)
    start, end = rows[columns[:, 1]], rows[columns[:, 2]]
    a, b, c, d = start[:, 3:6], start[:, 6:], end[:, :3], end[:, 3:6]
    back = 1 - way
    points = back**3 * a + 3 * back * way * (back * b + way * c) + way**3 * d
    tangents = back**2 * (b - a) + 2 * back * way * (c - b) + way**2 * (d - c)
    # Blender takes a segment between two vector handles in one step.
    vector = np.frombuffer(controls.straight, bool).reshape(-1, 2)
    is_straight = vector[columns[:, 1], 1] & vector[columns[:, 2], 0]
    weights = _tilt_weights(controls.tilt_interpolation, way)
    weights = np.where(is_straight[:, None], _tilt_weights("LINEAR", way), weights)
    return points, tangents, columns, weights, np.where(is_straight, 1 / _MOST, 1.0)


def _tilt_weights(interpolation: str, way: Array) -> Array:
    """Returns the shares of the point before a segment, its two ends, and the point after."""
    k = _CARDINAL_TENSION
    # A row for each power of the way along, from the 0th.
    powers = {
        "LINEAR": [(0, 1, 0, 0), (0, -1, 1, 0), (0, 0, 0, 0), (0, 0, 0, 0)],
        "EASE": [(0, 1, 0, 0), (0, 0, 0, 0), (0, -3, 3, 0), (0, 2, -2, 0)],
        "CARDINAL": [
            (0, 1, 0, 0),
            (-k, 0, k, 0),
            (2 * k, k - 3, 3 - 2 * k, -k),
            (-k, 2 - k, k - 2, k),
        ],
        "BSPLINE": np.array([(1, 4, 1, 0), (-3, 0, 3, 0), (3, -6, 3, 0), (-1, 3, -3, 1)]) / 6,
    }
    return np.asarray(way ** np.arange(4) @ np.array(powers[interpolation]))


def _nurbs(controls: ControlPoints, rows: Array, steps: int) -> _Raw:
    order = min(controls.knots[0], controls.size)
    knots = _knots(controls, order)
    low, high = knots[order - 1], knots[len(knots) - order]
    count = steps * controls.size
    at = np.linspace(low, high, count + 1)[: count if controls.cyclic else None]
    nudge = 1e-5
    columns, weights = _basis(knots, order, at, rows[:, 3])
    before, after = (
        _basis(knots, order, np.clip(at + way, low, high), rows[:, 3]) for way in (-nudge, nudge)
    )

    def blended(columns: Array, weights: Array) -> Array:
        return np.asarray((rows[columns, :3] * weights[..., None]).sum(1))

    tangents = (blended(*after) - blended(*before)) / nudge
    return blended(columns, weights), tangents, columns, weights, np.ones(len(at))


def _knots(controls: ControlPoints, order: int) -> Array:
    """Returns Blender's knots: evenly spaced, but repeated at end points and at Bézier joins."""
    _, has_ends, is_bezier = controls.knots
    cyclic, inner = controls.cyclic, order - 1 if is_bezier else 1
    head = order - cyclic if has_ends else min(2, inner)
    tail = 2 * order - 1 if cyclic else order * has_ends
    lead = int(has_ends and cyclic)
    count = controls.size + order + (order - 1) * cyclic - tail

    def knot(index: Array) -> Array:
        steps = np.maximum((index - lead - head) // inner + 1, 0)
        return np.asarray(np.where(index < lead, 0, lead + steps))

    knots = knot(np.arange(count + tail))
    for index in range(tail):
        knots[count + index] = knot(np.array(count)) + knots[index] - knots[0]
    return knots.astype(float)


def _basis(knots: Array, order: int, at: Array, pulls: Array) -> tuple[Array, Array]:
    """Returns the control points that count at each parameter, and their weights, by Cox and de Boor."""
    last = np.searchsorted(knots, knots[len(knots) - order], "left") - 1
    span = np.minimum(np.searchsorted(knots, at, "right") - 1, last)
    weights = np.zeros((len(at), order))
    weights[:, 0] = 1.0
    for degree in range(1, order):
        carried = np.zeros(len(at))
        for column in range(degree):
            low, high = knots[span + column + 1 - degree], knots[span + column + 1]
            share = weights[:, column] / (high - low)
            weights[:, column], carried = carried + (high - at) * share, (at - low) * share
        weights[:, degree] = carried
    columns = (span[:, None] + np.arange(1 - order, 1)) % len(pulls)
    weights *= pulls[columns]
    return columns, weights / np.maximum(weights.sum(1, keepdims=True), 1e-12)


def _poly(controls: ControlPoints, rows: Array, steps: int) -> _Raw:
    """Takes its points as samples of a smooth curve, as a track from a coaster program is."""
    points, count = rows[:, :3].copy(), controls.size
    ends = np.pad(points, ((1, 1), (0, 0)), "wrap" if controls.cyclic else "edge")
    ways = arrays.normalised(np.diff(ends, axis=0))
    return (
        points,
        ways[:-1] + ways[1:],
        np.arange(count)[:, None],
        np.ones((count, 1)),
        np.ones(count),
    )


def _untilted(controls: ControlPoints, tangents: Array, shares: Array) -> Array:
    level = curves.square_to(np.array([0.0, 0.0, 1.0]), tangents)
    is_vertical = np.linalg.norm(level, axis=1, keepdims=True) < 1e-6
    level = arrays.normalised(np.where(is_vertical, tangents[:, 2:] * (0, -1, 0), level))
    if controls.twist_mode != "MINIMUM":
        return level
    lap = np.vstack([tangents, tangents[:1]]) if controls.cyclic else tangents
    ups = curves.untwisted_ups(lap)
    roll = curves.roll_to(ups[:1], lap[:1], level[:1]) * np.ones(len(lap))
    if controls.cyclic:  # What a lap twists is given back, a little at each step.
        shares = np.append(0.0, np.cumsum(shares))
        roll += curves.roll_to(ups[-1:], lap[-1:], ups[:1]) * shares / shares[-1]
    return curves.rolled(ups, lap, roll)[: len(tangents)]
