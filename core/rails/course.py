"""A rail as one train meets it: the slope under its cars, and when each section has hold of it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..math.arrays import Array
from ..math.transform import Vec, length
from ..scenario.rails import RailSettings, Section, TrainSettings

# The slope is kept in a table, with rows this far (m) apart if that makes neither too few nor too many.
_ROW, _FEWEST_ROWS, _MOST_ROWS = 0.1, 2000, 100_000


class ActiveRange(NamedTuple):
    """The front car's distances between which a section acts."""

    section: Section
    first: float
    end: float  # Where the front car leaves it.
    last: float


class Course:
    """Distances are the front car's. On a closed rail they count on from lap to lap."""

    def __init__(self, rail: RailSettings, train: TrainSettings, gravity: Vec) -> None:
        self.rail, self.train, self.gravity = rail, train, gravity
        self.length, self.closed = rail.curve.length, rail.closed
        self.rolling = train.friction * length(gravity)  # m/s².
        rows = min(max(math.ceil(self.length / _ROW), _FEWEST_ROWS), _MOST_ROWS)
        self.distances = np.linspace(0, self.length, rows + 1)
        positions, tangents, _ = rail.curve.samples(self.distances)
        pulls = self._mean_under_cars(tangents @ gravity)
        if self.closed:  # A lap must give back exactly what it takes.
            pulls -= pulls[:-1].mean()
        # Of the cars' mean, in m above the world's origin.
        self.heights = self._mean_under_cars(positions @ gravity / -(length(gravity) or 1.0))
        self._pulls, self._rows_a_metre = list(pulls.tolist()), rows / self.length
        spans = ((section, *rail.span(section)) for section in rail.sections)
        self.ranges = [
            ActiveRange(each, start, end, end + train.length) for each, start, end in spans
        ]
        # The last has its way: a drive over a brake, and a station over both.
        order = "brake", "launch", "lift", "station"
        self.ranges.sort(key=lambda active: order.index(active.section.type))
        ends = [end for active in self.ranges for end in (active.first, active.last)]
        self._edges = np.array(ends)

    def _mean_under_cars(self, values: Array) -> Array:
        total = np.zeros(len(values))
        for number in range(len(self.train.cars)):
            at = self.distances - number * self.train.spacing
            total += np.interp(at % self.length if self.closed else at, self.distances, values)
        return total / len(self.train.cars)

    def on_rail(self, distance: float) -> float:
        """Returns a distance without the whole laps in it."""
        return float(distance % self.length if self.closed else distance)

    def pull(self, distance: float) -> float:
        """Returns gravity's acceleration along the rail, in m/s²."""
        pulls = self._pulls
        row = (distance % self.length if self.closed else distance) * self._rows_a_metre
        index = min(max(int(row), 0), len(pulls) - 2)
        return float(pulls[index] + (pulls[index + 1] - pulls[index]) * (row - index))

    def height(self, distances: Array) -> Array:
        """Returns the cars' mean height (m) at some distances."""
        within = distances % self.length if self.closed else distances
        return np.asarray(np.interp(within, self.distances, self.heights))

    def acting(self, distance: float) -> list[ActiveRange]:
        """Returns the sections that have hold of the train, with their distances in this lap."""
        found = []
        for section, first, end, last in self.ranges:
            lap = self.length * math.floor((distance - first) / self.length) if self.closed else 0.0
            if first <= distance - lap <= last:
                found.append(ActiveRange(section, first + lap, end + lap, last + lap))
        return found

    def unchanged_between(self, distance: float) -> tuple[float, float]:
        """Returns the distances on either side of one, between which the same sections act."""
        ahead, behind = self._edges - distance, distance - self._edges
        if self.closed:
            ahead, behind = ahead % self.length, behind % self.length
        low, high = (each[each >= 0].min(initial=math.inf) for each in (behind, ahead))
        return distance - float(low), distance + float(high)

    def next_crest(self, distance: float, way: float = 1.0) -> tuple[float, float]:
        """Returns where a train that stops here would next run on by itself, and the height that it lacks."""
        ahead = self.distances
        if not self.closed:
            room = self.length - distance if way > 0 else distance - self.train.length
            ahead = np.append(ahead[ahead < room], room)
        if way > 0:
            drives = (each.first for each in self.ranges if each.section.type != "brake")
            gaps = [
                (first - distance) % self.length if self.closed else first - distance
                for first in drives
            ]
            room = min((gap for gap in gaps if gap > 0), default=math.inf)
            ahead = np.minimum(ahead, room)
        needed = self.height(distance + way * ahead) + self.train.friction * ahead
        falling = np.flatnonzero(needed < np.maximum.accumulate(needed) - 0.01)
        crest = int(needed[: falling[0] if len(falling) else None].argmax())
        return distance + way * float(ahead[crest]), float(needed[crest] - needed[0])
