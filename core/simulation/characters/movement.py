"""How a character on its feet is moving."""

from __future__ import annotations

from typing import NamedTuple

from ...math.transform import Vec, level, sub
from ...physics.rigid_body import RigidBody
from .controller import CharacterController


class Movement(NamedTuple):
    """A free character's capsule at one tick, in the world. Lengths are in m and times in s."""

    feet: Vec
    heading: float  # In radians.
    velocity: Vec  # Level and over the ground; in the air, its whole velocity in the world.
    wanted: Vec  # The velocity over the ground that it is trying to reach.
    ground: RigidBody | None  # None in the air.
    crouching: bool
    scale: float
    room: float  # How far it is from its goal, if it has one.

    @classmethod
    def of(cls, controller: CharacterController) -> Movement:
        """Returns how a capsule is moving now."""
        c = controller
        ground, velocity = c.stance.body if c.stance else None, c.velocity
        if ground:
            velocity = level(sub(velocity, ground.velocity_at(c.feet)))
        return cls(c.feet, c.heading, velocity, c.wanted, ground, c.crouching, c.scale, c.room)
