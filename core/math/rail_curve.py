"""A rail's curve: where a car is, and how it is turned, at any distance along it."""

from __future__ import annotations

import bisect
import math
from functools import cached_property

import numpy as np

from ..errors import InvalidValueError
from . import arrays, curves
from . import transform as tf
from .arrays import Array
from .transform import Pose, Vec

_SAME_POINT = 1e-6  # Metres.
# A piece that turns further (radians) is split, so that a distance along it is true.
_LARGEST_TURN = math.radians(2)
# A rail is too steep to say which way is level, where less than this of the vertical is square to it.
_STEEP = 0.5
_FLIP = math.radians(120)
_GAUSS = (0.5 - math.sqrt(0.15), 5 / 18), (0.5, 8 / 18), (0.5 + math.sqrt(0.15), 5 / 18)


class RailCurve:
    """The cubic spline through a rail's points and ups. Distances are metres from the first point.

    A closed one goes round again beyond its `length`, and an open one goes straight on.
    """

    def __init__(self, points: Array, ups: Array | None, closed: bool) -> None:
        self.closed = closed
        rows = _distinct_rows(points, closed)
        chords = np.linalg.norm(np.diff(points[rows], axis=0), axis=1)
        coarse = np.append(0.0, np.cumsum(chords))
        slopes = curves.spline_slopes(coarse, points[rows], closed)
        pieces = curves.cubics(coarse, points[rows], slopes)
        fine = _subdivided(coarse, arrays.normalised(slopes))
        places, slopes = curves.evaluate(coarse, pieces, fine)
        tangents = arrays.normalised(slopes)
        self._knots = _arc_lengths(coarse, pieces, fine)
        self.length = float(self._knots[-1])
        # How far along it each of the given points is.
        numbers = np.append(rows[:-1], rows[-1] or len(points))
        kept = np.interp(coarse, fine, self._knots)
        self.point_distances = np.interp(np.arange(len(points)), numbers, kept)
        if (back := np.flatnonzero((tangents[:-1] * tangents[1:]).sum(1) <= 0)).size:
            raise InvalidValueError(
                f"it doubles back on itself at {self._knots[back[0]]:.1f} m; smooth it there"
            )
        if ups is None:
            fine_ups = _level_ups(self._knots, tangents, closed)
        else:
            fine_ups = self._given_ups(ups[rows], np.searchsorted(fine, coarse), tangents)
        up_slopes = curves.spline_slopes(self._knots, fine_ups, closed)
        self._pieces = curves.cubics(
            self._knots, np.hstack([places, fine_ups]), np.hstack([tangents, up_slopes])
        )

    def _given_ups(self, ups: Array, rows: Array, tangents: Array) -> Array:
        """Returns an up for every tangent, from those at some rows."""
        base, at = curves.untwisted_ups(tangents), self._knots[rows]
        square = curves.square_to(arrays.normalised(ups), tangents[rows])
        if (along := np.flatnonzero(np.linalg.norm(square, axis=1) < 1e-3)).size:
            raise InvalidValueError(
                f"its up at {at[along[0]]:.1f} m is zero or points along it; give it another"
            )
        roll = np.unwrap(curves.roll_to(base[rows], tangents[rows], square))
        if (flips := np.flatnonzero(np.abs(np.diff(roll)) > _FLIP)).size:
            raise InvalidValueError(
                f"its up flips over at {at[flips[0]]:.1f} m; turn it gradually (in Blender, set the "
                "curve's Twist Method to Minimum)"
            )
        # What a lap adds is taken out, so that a closed one's spline can join up.
        drift = (roll[-1] - roll[0]) / self.length
        even = (roll - drift * at)[:, None]
        pieces = curves.cubics(at, even, curves.spline_slopes(at, even, self.closed))
        fine = curves.evaluate(at, pieces, self._knots)[0][:, 0] + drift * self._knots
        return curves.rolled(base, tangents, fine)

    def samples(self, distances: Array) -> tuple[Array, Array, Array]:
        """Returns the positions, unit tangents and unit ups at some distances."""
        within = distances % self.length if self.closed else np.clip(distances, 0, self.length)
        values, slopes = curves.evaluate(self._knots, self._pieces, within)
        positions, tangents = values[..., :3], arrays.normalised(slopes[..., :3])
        if not self.closed:
            positions = positions + tangents * (distances - within)[..., None]
        return positions, tangents, arrays.normalised(curves.square_to(values[..., 3:], tangents))

    def frames(self, distances: Array, wheelbase: float = 0.0) -> tuple[Array, Array, Array]:
        """Returns the positions, forwards and ups of cars that rest on two points `wheelbase` apart."""
        positions, forwards, ups = self.samples(distances)
        if wheelbase:
            front, _, front_up = self.samples(distances + wheelbase / 2)
            back, _, back_up = self.samples(distances - wheelbase / 2)
            forwards = arrays.normalised(front - back)
            ups = arrays.normalised(curves.square_to(front_up + back_up, forwards))
        return positions, forwards, ups

    def pose(self, distance: float, wheelbase: float = 0.0) -> Pose:
        """Returns one car's pose, as `frames` has it, with -Y forward. It is much the faster for one."""
        position, forward, up = self._sample(distance)
        if wheelbase:
            front, _, front_up = self._sample(distance + wheelbase / 2)
            back, _, back_up = self._sample(distance - wheelbase / 2)
            forward, up = tf.sub(front, back), tf.add(front_up, back_up)
        backward = tf.scaled(tf.unit(forward), -1.0)
        left = tf.unit(tf.cross(backward, up))
        return Pose(position, tf.from_axes(left, backward, tf.cross(left, backward)))

    def _sample(self, distance: float) -> tuple[Vec, Vec, Vec]:
        knots = self._knot_list
        within = distance % self.length if self.closed else min(max(distance, 0.0), self.length)
        index = min(bisect.bisect_right(knots, within), len(knots) - 1) - 1
        way, columns = within - knots[index], self._pieces[index].T.tolist()
        x, y, z, u, v, w = (a + way * (b + way * (c + way * d)) for a, b, c, d in columns)
        tangent = tf.vec(b + way * (2 * c + 3 * way * d) for _, b, c, d in columns[:3])
        beyond = 0.0 if self.closed else distance - within
        return tf.add((x, y, z), tangent, beyond), tangent, (u, v, w)

    @cached_property
    def _knot_list(self) -> list[float]:
        return list(self._knots.tolist())

    @property
    def knots(self) -> Array:
        """Rising distances from 0 to its length, between which it is nearly straight."""
        return self._knots

    def nearest(self, point: Vec) -> float:
        """Returns the distance along it that is nearest to a point."""
        places = self._pieces[:, 0, :3]
        chords = np.diff(places, axis=0, append=self.samples(self._knots[-1:])[0])
        ways = np.clip(((point - places) * chords).sum(1) / (chords**2).sum(1), 0, 1)
        best = np.linalg.norm(places + chords * ways[:, None] - point, axis=1).argmin()
        return float(self._knots[best] + ways[best] * (self._knots[best + 1] - self._knots[best]))


def _distinct_rows(points: Array, closed: bool) -> Array:
    """Returns the rows that aren't where the one before is. A closed rail's end with its first again."""
    rows = np.flatnonzero(
        np.append(True, np.linalg.norm(np.diff(points, axis=0), axis=1) > _SAME_POINT)
    )
    if closed and len(rows) > 1 and math.dist(points[rows[-1]], points[0]) <= 100 * _SAME_POINT:
        rows = rows[:-1]
    if len(rows) < (least := 3 if closed else 2):
        raise InvalidValueError(
            f"{'a closed' if closed else 'an open'} rail needs at least {least} points that are "
            f"apart, and it has {len(rows)}; add more points"
        )
    return np.append(rows, 0) if closed else rows


def _subdivided(knots: Array, tangents: Array) -> Array:
    turns = np.arccos(np.clip((tangents[:-1] * tangents[1:]).sum(1), -1, 1))
    # A piece that bends one way and then the other has like tangents, so a few points get at least eight.
    parts = np.maximum(np.ceil(turns / _LARGEST_TURN), 8 if len(knots) < 200 else 1).astype(int)
    piece = np.repeat(np.arange(len(parts)), parts)
    way = (np.arange(len(piece)) - (np.cumsum(parts) - parts)[piece]) / parts[piece]
    return np.append(knots[piece] + way * np.diff(knots)[piece], knots[-1])


def _arc_lengths(knots: Array, pieces: Array, at: Array) -> Array:
    steps, lengths = np.diff(at), np.zeros(len(at) - 1)
    for way, weight in _GAUSS:
        slopes = curves.evaluate(knots, pieces, at[:-1] + way * steps)[1]
        lengths += weight * steps * np.linalg.norm(slopes, axis=1)
    return np.append(0.0, np.cumsum(lengths))


def _level_ups(knots: Array, tangents: Array, closed: bool) -> Array:
    """Returns ups that don't lean sideways. They hang upside down through the top of a loop."""
    count, first = len(knots) - 1, 0
    if closed:  # Start on the level at its lowest, which no loop has upside down.
        heights = np.cumsum(tangents[:-1, 2] * np.diff(knots))
        first = int(heights.argmin())
        rows = (np.arange(count + 1) + first) % count
        knots = np.append(0.0, np.cumsum(np.diff(knots)[rows[:-1]]))
        tangents = tangents[rows]
    base, steps = curves.untwisted_ups(tangents), np.gradient(knots)

    def is_a_top(run: slice) -> bool:
        is_flat = np.abs(tangents[run, 2]) < 0.2
        return bool(steps[run][is_flat].sum() < steps[run].sum() / 2)

    level = curves.roll_to(base, tangents, np.array(tf.UP))
    is_clear = np.hypot(tangents[:, 0], tangents[:, 1]) > _STEEP
    ups = curves.rolled(base, tangents, curves.bridged_roll(knots, level, is_clear, is_a_top))
    return np.asarray(ups[(np.arange(count + 1) - first) % count]) if closed else ups
