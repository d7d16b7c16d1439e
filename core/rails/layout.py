"""The station and the lifts that get a train round a rail which has none."""

from __future__ import annotations

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from ..math.transform import Vec
from ..scenario.rails import RailSettings, Section, TrainSettings
from .course import Course
from .lap import Lap, first_lap

# A lift takes about this long (s), at a speed (m/s) between these.
_CLIMB_TIME, _SLOWEST, _FASTEST = 10.0, 2.0, 5.0
_WAIT = 1.0  # Seconds.
_USUAL_BRAKING, _HARDEST_BRAKING = 5.0, 10.0  # m/s².
# The foot of a climb is in the lowest part of the rail's height, and where it has risen by this part.
_LOWLAND, _FOOT = 0.25, 0.01
_MOST_TRIES = 30
_SHORTEST = 0.01  # Metres.


class SectionPlan(NamedTuple):
    """Sections for a rail, and where its train's front car starts: at the station's end."""

    sections: tuple[Section, ...]
    start: float


def lay_out(rail: RailSettings, train: TrainSettings, gravity: Vec) -> SectionPlan:
    """Returns a station, a lift from there to the highest point, and another wherever it would stall."""
    bare = rail.with_sections(())
    train = dataclasses.replace(train, start=None, speed=0.0)
    train.check_rail(bare)
    course = Course(bare, train, gravity)
    stop, top = _foot_and_top(course)
    plan = _Plan(course, stop, min(max((top - stop) / _CLIMB_TIME, _SLOWEST), _FASTEST))
    plan.add_lift(stop, top)
    for _ in range(_MOST_TRIES):
        lap = plan.lap()
        if lap.stall is None or not plan.boost(lap, lap.stall.crest):
            break
    plan.make_room_to_stop()
    return SectionPlan(plan.sections(), plan.on_rail(stop))


def _foot_and_top(course: Course) -> tuple[float, float]:
    """Returns the front car's distances at the foot of the climb to the highest point, and at its top."""
    distances, heights, train = course.distances, course.heights, course.train
    if not course.closed:
        stop = min(train.length + train.spacing / 2, (train.length + course.length) / 2)
        ahead = distances >= stop
        return stop, float(distances[ahead][heights[ahead].argmax()])
    span = float(np.ptp(heights))
    top = float(distances[heights.argmax()]) if span > _SHORTEST else 0.0
    behind = course.height(top - distances)
    is_low = behind <= heights.min() + _LOWLAND * span
    is_past = is_low & (behind > np.minimum.accumulate(behind) + _FOOT * span)
    valley = behind[: is_past.argmax() if is_past.any() else None]
    climb = float(distances[(valley <= valley.min() + _FOOT * span + 1e-6).argmax()])
    stop = (top - climb) % course.length
    return stop, stop + climb


class _Plan:
    """Sections as they are worked out. Distances count on from the station's end, without wrapping."""

    def __init__(self, course: Course, stop: float, speed: float) -> None:
        self._course, self._stop, self.speed = course, stop, round(speed, 1)
        train = course.train
        self._platform = min(
            train.length + train.spacing, course.length / 2 if course.closed else stop
        )
        self._braking = _USUAL_BRAKING
        self._lifts: list[tuple[float, float]] = []

    def on_rail(self, distance: float) -> float:
        """Returns a distance as a setting has it."""
        rounded = math.floor(distance * 1000) / 1000
        return round(rounded % self._course.length, 3) if self._course.closed else rounded

    def add_lift(self, start: float, crest: float) -> bool:
        """Adds a lift that lets go of the last car just after `crest`. Returns whether there was room."""
        course = self._course
        limit = self._stop + course.length - self._platform if course.closed else course.length
        # A lift catches at once, so the station is left room to bring the train up to its speed.
        run_up = self._stop + self.speed**2 / (2 * _USUAL_BRAKING)
        start = max([start, run_up, *(end for _, end in self._lifts)])
        end = min(max(crest - course.train.length / 2, start + course.train.spacing), limit)
        if has_room := end - start > _SHORTEST and crest > start:
            self._lifts.append((start, end))
        return has_room

    def boost(self, lap: Lap, crest: float) -> bool:
        """Adds a lift from where a lap's train became too slow. Returns whether there was room."""
        start = lap.distance[np.flatnonzero(lap.speed >= self.speed - 1e-6).max(initial=0)]
        shift = self._stop - lap.distance[0]
        train = self._course.train
        return self.add_lift(
            start + shift - train.length, crest + shift + train.length / 2 + _SHORTEST
        )

    def make_room_to_stop(self) -> None:
        """Lengthens the station back along a closed rail, until the train can stop in it."""
        course = self._course
        last = max([self._stop + course.train.length, *(end for _, end in self._lifts)])
        room = self._stop + course.length - last
        for _ in range(_MOST_TRIES if course.closed else 0):
            if not (overruns := self.lap().overruns):
                break
            braking = max(overruns.values())
            needed = 1.02 * self._platform * braking / self._braking
            if self._braking < _HARDEST_BRAKING and needed > min(room, course.length / 8):
                self._braking = _HARDEST_BRAKING
            elif self._platform < room:
                self._platform = min(needed, room)
            else:
                self._braking = math.ceil(braking)

    def sections(self) -> tuple[Section, ...]:
        start, end = self.on_rail(self._stop - self._platform), self.on_rail(self._stop)
        station = Section(
            type="station",
            start=max(start, 0.0),
            end=end,
            speed=self.speed,
            acceleration=self._braking,
            wait=_WAIT,
        )
        lifts = (map(self.on_rail, ends) for ends in self._lifts)
        return station, *(Section(type="lift", start=a, end=b, speed=self.speed) for a, b in lifts)

    def lap(self) -> Lap:
        course = self._course
        rail = course.rail.with_sections(self.sections())
        train = dataclasses.replace(course.train, start=self.on_rail(self._stop))
        return first_lap(Course(rail, train, course.gravity))
