"""Where a route may end."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass

from ...math.transform import Vec, lerp
from ...physics.probe import Obstacle
from .survey import Foothold, RouteLeg, WalkTester

_SLIDES = 4
# In radii. A point that is this near is under the character, with no room for a wall between.
UNDERFOOT = 0.9


def level_distance(a: Vec, b: Vec) -> float:
    """Returns how far apart (m) two points are, seen from above."""
    return math.hypot(a[0] - b[0], a[1] - b[1])


@dataclass(frozen=True)
class Destination:
    """Within `reach` (m) of a point, on a floor from `low` to `high`.

    Or else against any of `touching`, within `touch_reach` of the point.
    """

    point: Vec
    low: float = -math.inf
    high: float = math.inf
    reach: float = 0.0
    touching: Collection[Obstacle] = ()
    touch_reach: float = math.inf

    def distance(self, feet: Vec) -> float:
        """Returns roughly the least that is left to walk, in m."""
        climb = max(self.low - feet[2], feet[2] - self.high, 0.0)
        return level_distance(feet, self.point) + 2 * climb

    def is_met_by(self, leg: RouteLeg, radius: float) -> bool:
        """Returns whether a walk ends there, or as near as there is room to stand."""
        near = level_distance(leg.end.feet, self.point) <= self.reach + UNDERFOOT * radius
        return (near and self._is_level_with(leg.end)) or self.is_touched_by(leg)

    def is_touched_by(self, leg: RouteLeg) -> bool:
        """Returns whether a walk was stopped by what it was meant to come up to."""
        if leg.stop is None or leg.stop.obstacle not in self.touching:
            return False
        near = level_distance(leg.end.feet, self.point) < self.touch_reach
        return near and self._is_level_with(leg.end)

    def _is_level_with(self, spot: Foothold) -> bool:
        return self.low <= spot.floor <= self.high

    def aim_from(self, feet: Vec) -> Vec:
        """Returns the nearest point that is within reach."""
        distance = level_distance(feet, self.point)
        return lerp(self.point, feet, self.reach / distance) if distance > self.reach else feet

    def approach(self, survey: WalkTester, start: Foothold) -> list[RouteLeg]:
        """Returns the legs that get as near as sliding along obstacles does."""
        aim = self.aim_from(start.feet)
        legs = [survey.walk(start, aim)]
        for _ in range(_SLIDES):
            slid = None if self.is_touched_by(legs[-1]) else survey.slide(legs[-1], aim)
            gap = level_distance(legs[-1].end.feet, aim) - survey.radius / 100
            if slid is None or level_distance(slid.end.feet, aim) > gap:
                break
            legs += [slid, survey.walk(slid.end, aim)]
        return legs
