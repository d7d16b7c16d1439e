"""How a character on its feet is moving, and what poses it for that."""

from __future__ import annotations

from typing import NamedTuple

from ...math.transform import Vec, level, sub
from ...physics.rigid_body import RigidBody
from ...skeleton.blending import PoseSource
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

    @classmethod
    def of(cls, controller: CharacterController) -> Movement:
        """Returns how a capsule is moving now."""
        c = controller
        ground, velocity = c.stance.body if c.stance else None, c.velocity
        if ground:
            velocity = level(sub(velocity, ground.velocity_at(c.feet)))
        return cls(c.feet, c.heading, velocity, c.wanted, ground, c.crouching, c.scale)


class Locomotion:
    """Follows a free character from tick to tick. `source` poses it, or is None if nothing does."""

    def __init__(self, controller: CharacterController) -> None:
        self._controller = controller
        self.source: PoseSource | None = None

    def restart(self) -> None:
        """Starts again from standing, once it has been put on its feet."""
        self.source = self._gait_source(Movement.of(self._controller), 0.0)

    def advance(self, dt: float) -> None:
        """Follows the capsule through the tick that it has just moved in."""
        self.source = self._gait_source(Movement.of(self._controller), dt)

    def _gait_source(self, movement: Movement, dt: float) -> PoseSource | None:
        """Moves our own gait on. After ticks in which this wasn't called, it picks the movement up."""
        return None
