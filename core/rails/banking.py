"""The roll along a rail that leaves a train's riders the least sideways force.

A rider sits above the rail, so rolling throws them sideways too. Solving for that is what makes the
result smooth, and start before a bend does.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..math import arrays, curves
from ..math.arrays import Array
from .lap import RATE, Lap

_G = 9.81
# Under this (g), a force says nothing of which way is up. Under the other, riders may hang in their seats.
_FAINT, _BEARABLE = 0.5, 1.5
# How much a change in the rate of roll counts, as if a rider were this much further (m) from the rail.
_SMOOTHING = 0.15
_SLOWEST = 2.0  # m/s. A roll must be smooth along the rail where the train stands, too.
_PASSES, _LARGEST_STEP = 8, 0.5


class Banking(NamedTuple):
    """A tilt (radians) for each control point, and the whole turns that a closed rail had to give back."""

    tilts: Array
    lost_turns: int


class _Rider:
    """One who is `height` (m) above the rail, in a car that goes as the train's do on average."""

    def __init__(self, lap: Lap, distances: Array, height: float) -> None:
        self._distances, self._height = distances, height
        self._gravity = np.array(lap.course.gravity)
        self._squares, self._rates = _speeds_along(lap, distances)
        self.positions, self.tangents, self.ups = lap.course.rail.curve.samples(distances)

    def change_of_rate(self, values: Array, least_speed: float = 0.0) -> Array:
        """Returns the second derivative in time of what has a row for each distance."""
        slopes = np.gradient(values, self._distances, axis=0, edge_order=2)
        bends = np.gradient(slopes, self._distances, axis=0, edge_order=2)
        squares = np.maximum(self._squares, least_speed**2)
        return np.asarray(squares[:, None] * bends + self._rates[:, None] * slopes)

    def force(self, ups: Array | None = None) -> Array:
        """Returns the force felt (g) square to the rail, with the cars' ups, or else on the rail itself."""
        places = self.positions if ups is None else self.positions + self._height * ups
        return curves.square_to(self.change_of_rate(places) - self._gravity, self.tangents) / _G


def bank(lap: Lap, distances: Array, weights: Array, height: float) -> Banking:
    """Returns the best tilts for a lap on a rail that has none yet.

    `weights` has a row for each of the rising `distances`: each control point's share in the tilt there.
    """
    rider = _Rider(lap, distances, height)
    first, lost = _first_guess(rider, distances, lap.course.closed)
    rolling = rider.change_of_rate(weights) / _G
    rough = _SMOOTHING * rider.change_of_rate(weights, _SLOWEST) / _G
    tilts = _least_squares(weights, first)
    for _ in range(_PASSES):
        ups = curves.rolled(rider.ups, rider.tangents, weights @ tilts)
        force = rider.force(ups)
        side = (force * arrays.cross(rider.tangents, ups)).sum(1)
        slopes = height * rolling - (force * ups).sum(1)[:, None] * weights
        # The worst places count the most, since it is the peak that riders notice.
        counts = 1 + np.abs(side) / (np.abs(side).mean() + 0.02) / 2
        system = np.vstack([slopes * np.sqrt(counts)[:, None], rough])
        step = _least_squares(system, -np.append(side * np.sqrt(counts), rough @ tilts))
        tilts += step * min(1.0, _LARGEST_STEP / (np.abs(step).max() + 1e-12))
    return Banking(tilts - math.tau * round(float(tilts[0]) / math.tau), lost)


def _first_guess(rider: _Rider, distances: Array, closed: bool) -> tuple[Array, int]:
    """Returns the tilt that points each up along the force, and the turns taken out to make it join up."""
    force, count = rider.force(), len(distances)
    # A closed rail is followed from its lowest point, where a rider is surely pressed into the seat.
    start = int(rider.positions[:, 2].argmin()) if closed else 0
    rows = (np.arange(count + closed) + start) % count
    angles = curves.roll_to(rider.ups, rider.tangents, force)[rows]
    strength = np.linalg.norm(force, axis=1)[rows]
    places = np.arange(len(rows), dtype=float)
    roll = curves.bridged_roll(
        places, angles, strength > _FAINT, lambda run: float(strength[run].max()) < _BEARABLE
    )
    turns = round((roll[-1] - roll[0]) / math.tau) if closed else 0
    if turns:  # A control point has one tilt, so a lap must end as it began.
        haste = np.append(0.0, np.cumsum(np.maximum(np.diff(roll) * turns, 0) ** 2))
        roll -= math.tau * turns * haste / haste[-1]
    return roll[(np.arange(count) - start) % count], turns


def _speeds_along(lap: Lap, distances: Array) -> tuple[Array, Array]:
    """Returns the cars' mean squared speed and their mean acceleration, as each passes some distances."""
    course, train = lap.course, lap.course.train
    order = np.argsort(lap.distance, kind="stable")
    figures = lap.speed**2, np.gradient(np.append(lap.speed, lap.speed[-1]))[:-1] * RATE
    fronts = distances + np.arange(len(train.cars))[:, None] * train.spacing
    if course.closed:
        fronts = (fronts - lap.distance.min()) % course.length + lap.distance.min()
    squares, rates = (
        np.interp(fronts, lap.distance[order], each[order]).mean(0) for each in figures
    )
    return squares, np.clip(rates, -_G, _G)


def _least_squares(system: Array, wanted: Array) -> Array:
    square = system.T @ system
    # A point that nothing depends on stays as it is.
    square[np.diag_indices_from(square)] += 1e-7 * np.trace(square) / len(square) + 1e-12
    return np.asarray(np.linalg.solve(square, system.T @ wanted))
