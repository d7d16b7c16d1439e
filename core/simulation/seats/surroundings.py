"""What is around a seat, as someone who gets in or out of it meets it."""

from __future__ import annotations

import math

from ...math import transform as tf
from ...math.transform import Vec
from ...physics.capsule import CharacterProxy
from ...physics.distances import DistanceField
from ..bodies.body import Body


class Surroundings:
    """What is in the way just now. The seat's body is taken as drawn, and the rest as they collide."""

    def __init__(self, body: Body, capsule: CharacterProxy, seated: Vec) -> None:
        """`seated` is where the rider's pelvis will be."""
        settings, self._capsule = body.settings, capsule
        self._back = body.transform.inverse()
        shape = settings.drawn_shape or settings.shape
        self._own = DistanceField(body.name, shape) if any(shape.pieces()) else None
        self.own_body = body.rigid_body
        # A seat inside a solid, such as a plain box, has no way in to look for.
        if self._own and self._own.distance(self._back.point(seated)) == 0:
            self._own = None

    def gap(self, point: Vec, within: float) -> float:
        """Returns how far a point is from the nearest surface, or `within` if that is less."""
        gap = self._capsule.gap_at(point, within, self.own_body)
        return min(gap, self._own.distance(self._back.point(point))) if self._own else gap

    def ray(self, start: Vec, end: Vec) -> float:
        """Returns how far along a line the first surface is, or infinity if there is none."""
        way, reach = tf.unit(tf.sub(end, start)), math.dist(start, end)
        if way == tf.ZERO:
            return math.inf
        hits = self._capsule.rays(start, way, reach, self.own_body)
        found = hits[0].distance if hits else math.inf
        if self._own:
            inside = self._back.point(start), tf.rotate(self._back.rotation, way)
            found = min(found, self._own.ray(*inside, reach))
        return found
