"""A train's first lap with its speed and g, kept up to date as its rail is edited. It needs no bake."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.analysis.trains import felt_on
from ...core.math.arrays import Array
from ...core.rails.course import Course
from ...core.rails.lap import RATE, Lap, first_lap
from ...core.scenario.kinds import Kind
from ..blender.changes import Memo
from ..blender.units import gravity
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from . import rails


class LiveLap(NamedTuple):
    """A lap, with the g along forward, left and up at the seats of its `front` car and of its `back` one."""

    lap: Lap
    seat_height: float
    front: Array
    back: Array

    @property
    def up(self) -> tuple[float, float]:
        """The least and the most g into the seat."""
        both = np.append(self.front[:, 2], self.back[:, 2])
        return float(both.min()), float(both.max())

    @property
    def side(self) -> float:
        """The most g sideways."""
        return float(np.abs([self.front[:, 1], self.back[:, 1]]).max())

    @property
    def side_at(self) -> float:
        """How far along the rail that is, in m."""
        sides, course = np.abs([self.front[:, 1], self.back[:, 1]]), self.lap.course
        car, row = divmod(int(sides.argmax()), len(self.front))
        return course.on_rail(self.lap.distance[row] - car * course.train.length)

    @property
    def starts_overturned(self) -> bool:
        """Whether its front car starts on its side or upside down, where the rail isn't steep."""
        _, (forward,), (up,) = self.lap.course.rail.curve.samples(self.lap.distance[:1])
        return bool(up[2] < 0.2 and abs(forward[2]) < 0.7 and self.front[0, 2] < 0.2)

    def stall_text(self) -> str:
        """Returns where it stalls and by how much, or "" if it doesn't."""
        if not (stall := self.lap.stall):
            return ""
        at = self.lap.course.on_rail(stall.distance)
        return f"stalls at {at:.1f} m, {stall.height:.2f} m of height short"


OVERTURNED = "starts on its side or upside down, as the curve is tilted; press Bank Rail"

_laps: Memo[LiveLap] = Memo()


def live_lap(snapshot: SceneSnapshot, item: ObjectInstance) -> LiveLap:
    """Returns a train's lap, or raises what is wrong with it or its rail. It is safe while drawing."""
    train, on = rails.train_of(snapshot.items, item), rails.rail_of(snapshot.items, item)
    rail = rails.rail_at(snapshot, on, snapshot.authored(on))
    pull, height = gravity(snapshot.scene), seat_height(snapshot, item)

    def make() -> LiveLap:
        train.check_rail(rail)
        lap = first_lap(Course(rail, train, pull))
        ends = (lap.distance, lap.distance - train.length)
        front, back = (felt_on(rail, train.wheelbase, at, RATE, height, pull) for at in ends)
        return LiveLap(lap, height, front, back)

    return _laps.get(item.key, (rail.curve, rail.sections, train, pull, height), make)


def seat_height(snapshot: SceneSnapshot, train: ObjectInstance) -> float:
    """Returns how far (m) a train's seats are above its rail, on average; 0 if it has none."""
    heights = [
        snapshot.pose(car).inverse().point(snapshot.pose(part).position)[2]
        for car in snapshot.items.cars_of(train)
        for part in car.parts()
        if part.kind == Kind.SEAT
    ]
    return round(float(np.mean(heights)), 4) if heights else 0.0
