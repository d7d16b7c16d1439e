"""How often the engine must look for contacts, so that nothing passes through anything.

Its own sweeps (CCD) are off. They miss small bodies, and they hold a body back at things that it
doesn't collide with, which pulls joints open.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..math.transform import length, rotation_between
from .engine import SCALE
from .rigid_body import RigidBody

if TYPE_CHECKING:
    from .world import PhysicsWorld

# However low the tick rate, the engine looks at least this often (Hz), and if need be this often.
_FEWEST_LOOKS, _MOST_LOOKS = 60, 480
# Metres between looks. The engine sees 2 cm ahead in any case.
_SHORTEST_STRIDE, _LONGEST_STRIDE = 0.018, 0.25
_STRIDES_ACROSS = 4
_PASSES_AT_SPEED = 8
_FURTHEST_AHEAD = 100.0


def _safe_stride(thickness: float) -> float:
    """Returns how far a body may go unseen, and still be pushed back out on the side that it came from."""
    return max(thickness / _STRIDES_ACROSS, _SHORTEST_STRIDE)


class Pace:
    def __init__(self, physics: PhysicsWorld) -> None:
        self._physics = physics
        self._thinnest = math.inf  # Of all dynamic bodies so far.
        self._looking_ahead: list[RigidBody] = []

    def add(self, body: RigidBody) -> None:
        if body.dynamic and body.thickness < self._thinnest:
            self._thinnest = body.thickness
            if _safe_stride(body.thickness) == _SHORTEST_STRIDE:
                # The engine skips its look at a pair that has moved little, which would be a second stride.
                parameters = self._physics.engine.integration_parameters
                parameters.normalized_contact_recycle_distance = body.thickness / 10

    def looks(self, dynamic_speed: float) -> int:
        """Returns how many looks the coming tick needs. Has bodies that outrun even those look further
        ahead.
        """
        physics, rate = self._physics, self._physics.rate
        if self._thinnest == math.inf:
            return 1
        driven = {body: self._speed(body) for body in physics.driven_from if body.pieces}
        # What is struck may be far thinner than what strikes it, and leaves as fast.
        fastest = max([dynamic_speed + length(physics.gravity) / rate, *driven.values()])
        stride = min(_safe_stride(self._thinnest), _LONGEST_STRIDE)
        wanted = max(_FEWEST_LOOKS / rate, fastest / rate / stride, 1)
        looks = min(2 ** math.ceil(math.log2(wanted) - 1e-9), math.ceil(_MOST_LOOKS / rate - 1e-9))
        longest = fastest / (rate * looks)
        outrunning = []
        if longest > _safe_stride(self._thinnest):
            outrunning = physics.states.thinner_than(_STRIDES_ACROSS * longest)
            outrunning += physics.states.faster_than(_SHORTEST_STRIDE * rate * looks)
            outrunning += driven
        self._look_ahead(outrunning)
        return int(looks)

    def _speed(self, body: RigidBody) -> float:
        """Returns the speed (m/s) of a kinematic body's fastest part, over the coming tick."""
        start, end = self._physics.driven_from[body], body.pose
        # Between two quaternions that are near, this is the angle.
        angle = 2 * math.dist(start.rotation, end.rotation)
        if angle > 1:
            angle = length(rotation_between(start.rotation, end.rotation))
        return (math.dist(start.position, end.position) + angle * body.reach) * self._physics.rate

    def _look_ahead(self, bodies: list[RigidBody]) -> None:
        """Has only these look ahead, since such a body loses its contacts when it is a hair's breadth
        clear.
        """
        for group, distance in ((self._looking_ahead, 0.0), (bodies, _FURTHEST_AHEAD * SCALE)):
            for body in group:
                if body.alive:
                    body.engine_body.soft_ccd_prediction = distance
        if bool(bodies) != bool(self._looking_ahead):
            # One pass leaves a body that lands on a corner spinning on through the surface.
            parameters = self._physics.engine.integration_parameters
            parameters.num_internal_pgs_iterations = _PASSES_AT_SPEED if bodies else 1
        self._looking_ahead = bodies
