"""Speed, height and g against distance, for the cars of trains."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from ..math.transform import Vec
from ..recording.model import Recording
from ..scenario.model import Scenario
from ..scenario.rails import RailSettings, TrainSettings
from . import signals
from .forces import G


@dataclass(frozen=True, eq=False)
class CarRun:
    """One car's figures at its seats' height, a row for each tick. `g` is along forward, left and up."""

    train: str
    car: str
    distance: Array  # Along the rail, counting on from lap to lap.
    speed: Array
    position: Array  # Of its origin.
    g: Array

    @property
    def height(self) -> Array:
        """Its origin's Z, in m."""
        return self.position[:, 2]


def felt_on(
    rail: RailSettings, wheelbase: float, distances: Array, rate: float, height: float, gravity: Vec
) -> Array:
    """Returns the g along forward, left and up, `height` (m) above a car at these distances, at `rate`."""
    positions, forwards, ups = rail.curve.frames(distances, wheelbase)
    pull = np.zeros_like(positions)
    if len(positions) > 2:
        pull = np.pad(np.diff(positions + height * ups, 2, axis=0), ((1, 1), (0, 0)), "edge")
    axes = np.stack([forwards, arrays.cross(ups, forwards), ups], axis=1)
    return signals.low_pass(np.einsum("nij,nj->ni", axes, pull * rate**2 - gravity) / G, rate)


def seat_height(scenario: Scenario, train: TrainSettings) -> float:
    """Returns how far (m) a train's seats are above its rail, on average; 0 if it has none."""
    heights = [seat.position[2] for seat in scenario.seats if seat.body in train.cars]
    return float(np.mean(heights)) if heights else 0.0


def car_runs(scenario: Scenario, recording: Recording) -> Iterator[CarRun]:
    """Yields each car's figures, for as long as it is in its train."""
    left = {
        event.subject: round(event.time * recording.rate) + 1
        for event in reversed(recording.events)
        if event.type in ("destroy", "make_dynamic")
    }
    for train in scenario.trains:
        if (run := recording.trains.get(train.name)) is None:
            continue
        rail, height = scenario.rail_of(train), seat_height(scenario, train)
        for number, car in enumerate(train.cars):
            rows = slice(left.get(car))
            distance = run.distance[rows] - number * train.spacing
            g = felt_on(
                rail, train.wheelbase, distance, recording.rate, height, scenario.world.gravity
            )
            position = recording.tracks[car].position[rows]
            yield CarRun(train.name, car, distance, run.speed[rows], position, g)
