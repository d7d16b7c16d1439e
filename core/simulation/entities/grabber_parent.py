"""What a grabber needs to know of the body or character that it is on."""

from __future__ import annotations

from collections.abc import Callable

from ...math.transform import IDENTITY, Pose, Vec
from ...physics.capsule import CharacterProxy
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import Named
from .context import SimulationContext
from .entity import Entity


class GrabberParent(Entity):
    """A body or a character, as a grabber on it sees it."""

    noun = "body or character"

    def __init__(self, context: SimulationContext, settings: Named) -> None:
        super().__init__(context, settings)
        # Called when it is put somewhere at once, between two steps.
        self.on_teleport: list[Callable[[], None]] = []

    def is_teleporting(self) -> bool:
        """Returns whether a track takes it somewhere at once in the step under way."""
        return self._context.teleports.get(self.name, [])[-1:] == [self._context.tick]

    def collider(self) -> RigidBody | CharacterProxy:
        """Returns what collides on its behalf."""
        raise NotImplementedError

    def spared(self) -> list[RigidBody | CharacterProxy]:
        """Returns all that something which it carries rigidly must pass through, or would push away."""
        return [self.collider()]

    def next_transform(self) -> Pose:
        """Returns where it will be once the step under way is over."""
        raise NotImplementedError

    def point_velocity(self, point: Vec) -> Vec:
        """Returns the velocity, in m/s, of its part at a point in the world. The point isn't checked."""
        raise NotImplementedError

    def grabber_mount(self) -> Pose:
        """Returns where on it a grabber is, if the grabber doesn't say."""
        return IDENTITY

    def gaze(self) -> Pose:
        """Returns how what it carries is turned by where it looks."""
        return IDENTITY

    def support(self) -> RigidBody | None:
        """Returns the body that it stands or rides on, if any."""
        return None
