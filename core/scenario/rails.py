"""Settings of rails, their sections, and the trains that run on them."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InvalidValueError
from ..math import arrays
from ..math.arrays import Array
from ..math.rail_curve import RailCurve
from ..math.transform import IDENTITY
from ..settings.declaration import REQUIRED, HasTables, Nested, Settings, setting
from ..settings.value_types import Choice, Flag, ListOf, Name, Number, Table
from .bodies import BODY, DISTANCE, SECONDS, BodySettings, EntitySettings, Named

MOST_POINTS, MOST_SECTIONS, MOST_CARS = 200_000, 1000, 1000
SECTION_TYPE = Choice(
    lift="Never lets the train be slower than its speed",
    launch="Speeds the train up to its speed",
    brake="Slows the train to its speed",
    station="Stops the front car at its end, waits, and sends the train off at its speed",
)
# By which (m) sections may overlap, and a distance may be beyond a rail's end, from rounding.
SLACK = 0.001


@dataclass(frozen=True, kw_only=True)
class Section(Settings):
    """A stretch of rail that drives or brakes a train, while any of its cars is there."""

    type: str = setting(REQUIRED, SECTION_TYPE, "What it does")
    start: float = setting(REQUIRED, DISTANCE, "Where it begins, along the rail")
    end: float = setting(REQUIRED, DISTANCE, "Where it ends; on a closed rail, this may be less")
    speed: float = setting(2.0, Number(0, 1000, "m/s"), "The speed that it brings the train to")
    acceleration: float = setting(
        5.0, Number(0, 1e4, "m/s²", above=True), "How hard a launch, a brake or a station acts"
    )
    wait: float = setting(0.0, SECONDS, "How long a station holds the train")

    @property
    def label(self) -> str:
        """What messages call it."""
        return f"the {self.type} from {self.start:.5g} to {self.end:.5g} m"


@dataclass(frozen=True, kw_only=True, eq=False)
class RailSettings(HasTables, Named):
    """A smooth curve for trains to run on. Its points are from its own pose, by default the world's."""

    noun = "rail"
    points: Array = setting(REQUIRED, Table(3), "Samples of a smooth curve, in order")
    ups: Array | None = setting(None, Table(3), "One for each point; none is as level as can be")
    closed: bool = setting(False, Flag(), "Whether its last point leads on to its first")
    sections: tuple[Section, ...] = setting(
        (), ListOf(Nested(Section)), "Its lifts, launches, brakes and stations"
    )

    @cached_property
    def curve(self) -> RailCurve:
        """Its curve in the world."""
        points, ups = self.points, self.ups
        if self.pose != IDENTITY:
            turn = arrays.to_matrix(np.array(self.rotation)).T
            points, ups = points @ turn + self.position, None if ups is None else ups @ turn
        return RailCurve(points, ups, self.closed)

    def with_sections(self, sections: Iterable[Section]) -> RailSettings:
        """Returns the same rail with other sections. Its curve isn't worked out again."""
        rail = copy.copy(self)
        object.__setattr__(rail, "sections", tuple(sections))
        rail.__post_init__()
        return rail

    def span(self, section: Section) -> tuple[float, float]:
        """Returns a section's start and end. That is beyond the length if it runs through the start."""
        length = self.curve.length
        if not self.closed:
            return section.start, min(section.end, length)
        end = section.end + length * (section.end < section.start)
        return section.start, min(end, section.start + length)

    def _check(self) -> None:
        for name, most in (("points", MOST_POINTS), ("sections", MOST_SECTIONS)):
            if (count := len(getattr(self, name))) > most:
                raise InvalidValueError(
                    f"it has {count:,} {name}, and the limit is {most:,}; use fewer"
                )
        if self.ups is not None and len(self.ups) != len(self.points):
            raise InvalidValueError(
                f"ups must have one item for each of the {len(self.points)} points, not "
                f"{len(self.ups)}; or leave it out"
            )
        length = self.curve.length
        for section in self.sections:
            self._check_section(section, length)
        ordered = sorted(self.sections, key=lambda section: section.start)
        pairs = [(a, b, 0.0) for a, b in itertools.pairwise(ordered)]
        if self.closed and len(ordered) > 1:
            pairs.append((ordered[-1], ordered[0], length))
        for first, second, lap in pairs:
            if self.span(first)[1] > second.start + lap + SLACK:
                raise InvalidValueError(
                    f"{first.label} overlaps {second.label}; move the ends of one, or remove it"
                )

    def _check_section(self, section: Section, length: float) -> None:
        if section.start >= length:
            raise InvalidValueError(
                f"{section.label} is beyond the rail's {length:.5g} m; move it back, or remove it"
            )
        start, end = self.span(section)
        if end <= start:
            raise InvalidValueError(f"{section.label} has no length; put its end after its start")


@dataclass(frozen=True, kw_only=True)
class TrainSettings(EntitySettings):
    """Kinematic bodies that run along a rail as one, under gravity and the rail's sections."""

    noun = "train"
    rail: str = setting(REQUIRED, Name(("rail",)), "The rail that it runs on")
    cars: tuple[str, ...] = setting(
        REQUIRED, ListOf(BODY), "Kinematic bodies, from front to back; -Y is forward"
    )
    spacing: float = setting(
        2.0, Number(0, 1e4, "m", above=True), "From one car's origin to the next, along the rail"
    )
    start: float | None = setting(
        None,
        Number(-1e6, 1e6, "m"),
        "How far along the front car starts; by default at 0 or, if open, with its last car there",
    )
    speed: float = setting(0.0, Number(-1000, 1000, "m/s"), "Its speed at the start")
    friction: float = setting(0.021, Number(0, 10), "It is slowed by this much of gravity")
    drag: float = setting(
        0.00002, Number(0, 10), "It is slowed by this, per metre, times its speed squared"
    )
    wheelbase: float = setting(
        0.0, Number(0, 100, "m"), "A car turns as two points on the rail do that are this far apart"
    )

    @property
    def length(self) -> float:
        """The distance from its front car's origin to its last's, in m."""
        return (len(self.cars) - 1) * self.spacing

    def start_on(self, rail: RailSettings) -> float:
        """Returns its front car's distance at the start."""
        if self.start is None:
            return 0.0 if rail.closed else self.length
        return self.start % rail.curve.length if rail.closed else self.start

    def _check(self) -> None:
        if not 1 <= len(self.cars) <= MOST_CARS:
            raise InvalidValueError(
                f"cars must list from 1 to {MOST_CARS:,} bodies, not {len(self.cars):,}"
            )
        if twice := [car for car in self.cars if self.cars.count(car) > 1]:
            raise InvalidValueError(f'cars lists "{twice[0]}" twice; remove one')

    def references(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        """Yields (field, name, nouns allowed) for its rail and each car."""
        yield from super().references()
        yield from (("cars", car, BODY.of) for car in self.cars)

    def check_rail(self, rail: RailSettings) -> None:
        """Checks that it fits on its rail, where it starts."""
        title, length = f'train "{self.name}"', rail.curve.length
        needed = self.length + (self.spacing if rail.closed and self.length else 0.0)
        if needed > length + SLACK:
            raise InvalidValueError(
                f'{title} is {needed:.5g} m long, which is longer than rail "{rail.name}" at '
                f"{length:.5g} m; use fewer cars or less spacing, or lengthen the rail"
            )
        if not (rail.closed or self.length - SLACK <= self.start_on(rail) <= length + SLACK):
            raise InvalidValueError(
                f'{title}: at a start of {self.start:.5g} m it hangs off rail "{rail.name}"; set '
                f"start from {self.length:.5g} to {length:.5g} m"
            )

    def check_car(self, car: BodySettings, other_train: str | None) -> None:
        """Checks that nothing else moves a car."""
        if other_train:
            fault = f'is in train "{other_train}" too; take it out of one'
        elif car.motion != "kinematic":
            fault = f"is {car.motion}; make it kinematic"
        elif car.track:
            fault = "is also keyed; remove its track, or take it out of the train"
        elif car.parent:
            fault = f'is carried by "{car.parent}"; remove its parent, or take it out of the train'
        else:
            return
        raise InvalidValueError(f'train "{self.name}": car "{car.name}" {fault}')
