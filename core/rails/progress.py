"""One train's way along its rail: a distance and a speed, stepped by velocity Verlet.

A train is one degree of freedom, so it keeps its energy far better here than as bodies in the engine.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..scenario.rails import SLACK, Section
from .course import ActiveRange, Course

_STEP_RATE = 240
_AT_THE_STOP = 0.01  # Metres.
# A station's tyres bring a train in at least this fast (m/s), even if they send it off slower.
_CREEP = 0.5


class Stall(NamedTuple):
    """Where the front car stopped, and the `height` (m) that it lacked to get to the next `crest`."""

    distance: float
    height: float
    crest: float


class Progress:
    """A train's state. Whoever steps it takes what has happened from `stalls` and `end`."""

    def __init__(self, course: Course) -> None:
        self.course, train = course, course.train
        self.distance, self.speed = train.start_on(course.rail), train.speed
        self.is_halted = False  # For good.
        self.stalls: list[Stall] = []
        self.end: float | None = None  # The front car's distance, once it has run out of rail.
        self.overruns: dict[Section, float] = {}  # How hard (m/s²) a station had to brake.
        self.stranded_in: Section | None = None
        self._way = -1.0 if train.speed < 0 else 1.0
        self._beyond = -math.inf  # How far it must get, for a stall to be a new one.
        self._acting: list[ActiveRange] = []
        self._until = math.inf, -math.inf
        self._served = math.inf  # The end of the station that last sent it off.
        self._waited = 0.0
        self._sending: Section | None = None
        self._pull = course.pull(self.distance)
        for active in course.acting(self.distance):
            past = self.distance - active.end
            if active.section.type == "lift":
                self.speed = max(self.speed, active.section.speed)
            is_leaving = past > (-_AT_THE_STOP if self.speed > 0 else _AT_THE_STOP)
            if active.section.type == "station" and is_leaving:
                self._served = active.end

    @property
    def is_at_rest(self) -> bool:
        """Whether it will never move again."""
        drives = (each.section for each in self._acting if each.section.type != "brake")
        return self.is_halted or not (self.speed or any(s.speed for s in drives))

    def halt(self) -> None:
        """Stops it for good."""
        self.speed, self.is_halted = 0.0, True

    def run(self, seconds: float) -> None:
        """Advances by any time, in steps so short that the result doesn't depend on a tick rate."""
        steps = math.ceil(seconds * _STEP_RATE - 1e-6)
        for _ in range(steps):
            self.step(seconds / steps)

    def complaints(self) -> Iterator[tuple[Section, str]]:
        """Yields each section that hasn't been able to do its job, with the cause and the fix."""
        train, rail = self.course.train.name, self.course.rail.name
        for section, braking in self.overruns.items():
            yield (
                section,
                (
                    f'train "{train}" comes into {section.label} of "{rail}" too fast, and is stopped at '
                    f"{braking:.3g} m/s²; lengthen the station, or put a brake before it"
                ),
            )
        if brake := self.stranded_in:
            yield (
                brake,
                (
                    f'train "{train}" comes to rest in {brake.label} of "{rail}"; shorten the brake, '
                    "raise its speed, or slope the rail down there"
                ),
            )

    def step(self, dt: float) -> None:
        """Advances by so many seconds."""
        if self.is_halted:
            return
        course, start, before = self.course, self.distance, self.speed
        if not self._until[0] < start < self._until[1]:
            self._acting, self._until = course.acting(start), course.unchanged_between(start)
        speed = self._coast(dt)
        if self._acting or self._sending:
            self._drive(start, before, speed, dt)
        else:
            self.speed = speed
            if speed * self._way <= 0 and self.distance * self._way > self._beyond:
                self._stall(start)
        if not course.closed:
            low, high = course.train.length - SLACK, course.length + SLACK
            if not low <= self.distance <= high:
                self.end = self.distance = min(max(self.distance, low + SLACK), high - SLACK)
                self.halt()

    def _coast(self, dt: float) -> float:
        """Moves it on as if no section acted, and returns the speed that it would then have."""
        course, speed, pull = self.course, self.speed, self._pull
        if not speed and abs(pull) <= course.rolling + 1e-9:
            return 0.0
        way = math.copysign(1.0, speed or pull)
        half = speed + (pull - way * self._losses(speed, dt)) * dt / 2
        self.distance += half * dt if half * way > 0 else 0.0
        self._pull = course.pull(self.distance)
        end = half + (self._pull - way * self._losses(2 * half - speed, dt)) * dt / 2
        if end * way >= 0:
            return end
        # Friction stops it, but only a slope can turn it round.
        turned = abs(self._pull) - course.rolling
        return end * turned / (turned + 2 * course.rolling) if turned > 0 else 0.0

    def _losses(self, speed: float, dt: float) -> float:
        drag = min(self.course.train.drag * speed * speed, abs(speed) / dt)
        return self.course.rolling + drag

    def _drive(self, start: float, before: float, free: float, dt: float) -> None:
        """Has the sections change the step from `start`, in which it would coast to a `free` speed."""
        speed, stop = free, math.inf
        if sending := self._sending:  # Even once a short train is out of the station.
            speed = max(speed, min(sending.speed, before + sending.acceleration * dt))
            self._sending = sending if speed < sending.speed else None
        for active in self._acting:
            section = active.section
            change = section.acceleration * dt
            if section.type == "brake":
                most = max(section.speed, abs(before) - change)
                speed = min(max(speed, -most), most)
            elif section.type == "lift":
                speed = max(speed, section.speed)
            elif section.type == "launch" or abs(active.end - self._served) < SLACK:
                speed = max(speed, min(section.speed, before + change))
            elif before >= 0 and start <= active.end + _AT_THE_STOP + before * dt:
                speed, stop = self._bring_in(active, start, before, speed, dt), active.end
        if speed != free or stop < math.inf:
            self.distance = min(start + (before + speed) / 2 * dt, max(stop, start))
            self._pull = self.course.pull(self.distance)
            self._way, self._beyond = math.copysign(1.0, speed or self._way), -math.inf
        self.speed = speed
        brakes = [each.section for each in self._acting if each.section.type == "brake"]
        if not speed and brakes and len(brakes) == len(self._acting) and brakes[0].speed:
            self.stranded_in = brakes[0]

    def _bring_in(
        self, station: ActiveRange, start: float, before: float, free: float, dt: float
    ) -> float:
        """Returns the speed at which a train comes to a station's end, waits there, or sets off."""
        section, left = station.section, station.end - start
        if left <= (before * dt / 2 + 1e-9 if before else SLACK):
            self._waited += 0.0 if before else dt
            if not before and self._waited >= section.wait - 1e-9:
                self._served, self._waited, self._sending = station.end, 0.0, section
            return 0.0
        braking = max(section.acceleration, before * before / (2 * left))
        if braking > 1.05 * section.acceleration and before > 1:
            self.overruns[section] = max(braking, self.overruns.get(section, 0.0))
        # The speed at the end of this step, from which that just stops it.
        drop = braking * dt
        most = (math.sqrt(drop * drop + 4 * (2 * braking * left - drop * before)) - drop) / 2
        least = min(max(section.speed, _CREEP), before + section.acceleration * dt)
        return min(max(free, least), most)

    def _stall(self, start: float) -> None:
        furthest = max(start, self.distance) if self._way > 0 else min(start, self.distance)
        crest, height = self.course.next_crest(furthest, self._way)
        self.stalls.append(Stall(furthest, height, crest))
        self._beyond = furthest * self._way + 0.5
