"""A route that is being walked. Each of its points goes along with the ground that it is on."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

from ...math.transform import Vec, lerp
from ...physics.rigid_body import RigidBody
from .destination import level_distance
from .survey import RouteLeg

# How much of its acceleration it uses for turning and for slowing down.
_EFFORT = 0.5


class Route:
    """Points to walk through, and how far along them the walker is. Lengths are in m."""

    def __init__(self, legs: list[RouteLeg], acceleration: float) -> None:
        legs = legs if len(legs) > 1 else legs * 2
        points = [leg.end.feet for leg in legs]
        self._anchored: list[tuple[RigidBody | None, Vec]] = [
            (None, feet)
            if ground.settings.motion == "static"
            else (ground, ground.pose.inverse().point(feet))
            for feet, _, ground, _ in (leg.end for leg in legs)
        ]
        self._tolls = [leg.toll for leg in legs]
        lengths = list(map(level_distance, points, points[1:]))
        self._beyond = [*itertools.accumulate(lengths[::-1], initial=0.0)][::-1]
        self._speeds = _cornering_speeds(points, lengths, _EFFORT * acceleration)
        self._next = 1
        self.left = self._beyond[0]  # As of the last `follow`.

    @property
    def end(self) -> Vec:
        """Where its last point is now."""
        return self._point(-1)

    @property
    def top_speed(self) -> float:
        """How fast (m/s) it can go now, and still take the corners ahead."""
        return self._speeds[self._next]

    def _point(self, index: int) -> Vec:
        ground, point = self._anchored[index]
        return ground.pose.point(point) if ground else point

    def follow(self, feet: Vec, lead: float) -> Vec | None:
        """Notes how far the feet have come. Returns the point `lead` further on, or None past the end."""
        last = len(self._anchored) - 1
        a, b = self._point(self._next - 1), self._point(self._next)
        while True:
            dx, dy = b[0] - a[0], b[1] - a[1]
            length = math.hypot(dx, dy)
            along = ((feet[0] - a[0]) * dx + (feet[1] - a[1]) * dy) / length if length else 0.0
            if along < length or self._next == last:
                break
            self._next += 1
            a, b = b, self._point(self._next)
        self.left = self._beyond[self._next] + level_distance(feet, b)
        along, index = max(along, 0.0) + lead, self._next
        while along >= length:
            if index == last:
                return None
            along, index = along - length, index + 1
            a, b = b, self._point(index)
            length = level_distance(a, b)
        return lerp(a, b, along / length)

    def ahead(self, distance: float) -> Iterator[tuple[Vec, float]]:
        """Yields the coming points, for about that far, each with the toll that was expected around it."""
        for index in range(self._next, len(self._anchored)):
            yield self._point(index), sum(self._tolls[max(index - 2, 0) : index + 3])
            if self._beyond[self._next] - self._beyond[index] > distance:
                return


def _cornering_speeds(points: list[Vec], lengths: list[float], acceleration: float) -> list[float]:
    speeds = [math.inf] * len(points)
    for n in range(len(points) - 2, 0, -1):
        a, b, c = points[n - 1 : n + 2]
        turn = math.atan2(c[1] - b[1], c[0] - b[0]) - math.atan2(b[1] - a[1], b[0] - a[0])
        turn = abs(math.remainder(turn, math.tau))
        radius = (lengths[n - 1] + lengths[n]) / 2 / turn if turn > 1e-6 else math.inf
        braking = speeds[n + 1] ** 2 + 2 * acceleration * lengths[n]
        speeds[n] = math.sqrt(min(acceleration * radius, braking))
    return speeds
