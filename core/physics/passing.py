"""Pairs that pass through each other for a while, and then until they are clear of each other."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .rigid_body import RigidBody

if TYPE_CHECKING:
    from .capsule import CharacterProxy
    from .world import PhysicsWorld


class Passing:
    """Turning contacts on between two that overlap would fling them apart."""

    def __init__(self, physics: PhysicsWorld) -> None:
        self._physics = physics
        self._left: dict[tuple[RigidBody, RigidBody | CharacterProxy], float] = {}

    def allow(
        self,
        bodies: Iterable[RigidBody],
        others: Iterable[RigidBody | CharacterProxy],
        seconds: float = 0.0,
    ) -> None:
        """Lets dynamic bodies pass through others: in the coming tick, and for at least `seconds`."""
        others = list(others)
        for pair in ((body, other) for body in bodies for other in others if body is not other):
            if pair not in self._left:
                self._physics.contacts.ignore(*pair)
            self._left[pair] = max(self._left.get(pair, 0.0), seconds)

    def advance(self, dt: float) -> None:
        """Lets those collide again whose time is up, once they are apart. Call it before each step."""
        contacts = self._physics.contacts
        for (body, other), left in list(self._left.items()):
            if left < 0 and not (body.alive and contacts.intersects(body, other)):
                contacts.restore(body, other)
                del self._left[body, other]
            else:
                self._left[body, other] = left - dt
