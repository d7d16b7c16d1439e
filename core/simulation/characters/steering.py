"""Where a character is trying to go, and where it looks."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from ...math import transform as tf
from ...math.transform import ZERO, Quat, Vec, length, level, scaled, sub, unit
from ...physics.capsule import Hit
from ...physics.rigid_body import RigidBody
from ..entities.entity import Entity

_ARRIVED = 0.002
# Within this (m) of a seat or other point, bumping into its body is as near as it will get.
AT_HAND = 1.0


@dataclass
class MoveGoal:
    """A walk to a position, an entity or a `place`. The last two may move. Callables must pickle.

    Exactly one of the callbacks is called, once: `on_end` within the tick in which it arrives or is
    blocked, with whether it arrived, or `on_replaced` when the character is given something else to do.
    """

    speed: float
    position: Vec = ZERO
    target: Entity | None = None
    body: RigidBody | None = None  # The target's, or that of the body that it is on.
    is_body: bool = False
    clearance: float = 0.0
    place: Callable[[], Vec] | None = None  # Gives where the feet should be now, in the world.
    avoid: bool = False
    on_end: Callable[[bool], None] | None = None
    on_replaced: Callable[[], None] | None = None
    is_over: bool = field(default=False, init=False)  # Whether a callback has had its turn.
    is_reached: bool = field(default=False, init=False)
    on_over: Callable[[], None] | None = field(default=None, init=False)  # The walker's own.

    def where(self) -> Vec:
        """Returns where it leads now, in the world."""
        if self.place:
            return self.place()
        return self.target.position if self.target else self.position

    def _offset(self, feet: Vec) -> Vec:
        return level(sub(self.where(), feet))

    def velocity(self, feet: Vec, acceleration: float, dt: float) -> Vec:
        """Returns the velocity to walk at (m/s), slowing in time to stop there. Zero once it has arrived."""
        offset = self._offset(feet)
        distance = length(offset) - self.clearance
        if distance < _ARRIVED or (self.target and not self.target.is_valid):
            return ZERO
        speed = min(self.speed, math.sqrt(acceleration * distance), distance / (3 * dt))
        return scaled(unit(offset), speed)

    def ends_at(self, hit: Hit, feet: Vec) -> bool:
        """Returns whether bumping into this is as near as the walk can get."""
        if hit.body is None or hit.body is not self.body or (self.avoid and self.place):
            return False
        return self.is_body or length(self._offset(feet)) < AT_HAND

    def end(self, arrived: bool) -> None:
        """Tells whoever set it how it turned out."""
        self._close()
        if self.on_end:
            self.on_end(arrived)

    def abandon(self) -> None:
        """Tells whoever set it that it has been replaced, unless it was over."""
        if not self.is_over:
            self._close()
            if self.on_replaced:
                self.on_replaced()

    def _close(self) -> None:
        self.is_over = True
        if self.on_over:
            self.on_over()


def gaze_along(direction: Vec) -> Quat:
    """Returns the rotation, with no roll, from straight ahead to a direction in the character's axes."""
    across = length(level(direction))
    pitch = math.atan2(direction[2], across)
    yaw = tf.heading_along(direction) if across > 1e-9 * length(direction) else 0.0
    return tf.multiply(tf.about_z(yaw), tf.from_rotation_vector((-pitch, 0.0, 0.0)))
