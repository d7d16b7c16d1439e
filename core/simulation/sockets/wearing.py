"""What is connected to a socket on a character: it goes along, and never bumps into its wearer."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ...physics.rigid_body import RigidBody
from ..bodies.following import Follower, take_along
from ..characters.parts import Part
from ..entities.context import SimulationContext
from .matcher import Matcher
from .socket import Connection, Socket

_SEATING = 0.15  # Seconds for an item to come the last of the way.


class _Worn:
    """One item. On a fixed joint that can't break it is put in place, since a joint would lag."""

    def __init__(self, context: SimulationContext, connection: Connection, end: int) -> None:
        self._context, joint = context, connection.joint.constraint
        self.socket, self._frame = (connection.female, connection.male)[end], joint.frames[end]
        self.item = joint.bodies[1 - end]
        self._seen = self.socket.body.transform
        self.follower: Follower | None = None
        if joint.type == "fixed" and joint.max_force == joint.max_torque == math.inf:
            start, ease = self._seen @ self._frame, _SEATING if context.tick else 0.0
            self.follower = Follower(context, self.item, joint.frames[1 - end], start, ease)

    def follow(self) -> None:
        part, physics = self.socket.body, self._context.physics
        physics.passing.allow(physics.joints.assembly(self.item), part.spared())
        if self.follower:
            frame = self.follower.wanted(part.transform @ self._frame)
            self.follower.put(frame, part, part.is_teleporting())
        elif part.is_teleporting():
            take_along(
                self._context, self.item, part.transform @ self._seen.inverse(), part.velocity
            )
        self._seen = part.transform


class Wearing:
    """All that a world's characters wear."""

    def __init__(self, context: SimulationContext, matcher: Matcher) -> None:
        self._context, self._matcher = context, matcher
        self._worn: dict[Connection, _Worn] = {}
        self._revision = -1

    def carried(self) -> Iterator[tuple[RigidBody, Socket]]:
        """Yields each body that goes exactly with a socket on a character, with that socket."""
        for worn in self._worn.values():
            if worn.follower and worn.item.alive:
                yield from ((body, worn.socket) for body in worn.item.weld_group)

    def follow(self) -> None:
        """Brings everything that is worn to where its wearer's pose has it."""
        self.take_stock()
        for worn in self._worn.values():
            worn.follow()
        for pair in self._matcher.taken_pairs():
            for end, other in ((pair.male, pair.female), (pair.female, pair.male)):
                if isinstance(end.body, Part):
                    self._context.physics.passing.allow([other.body.rigid_body], end.body.spared())

    def take_stock(self) -> None:
        """Notes what has been put on, and lets go of what has come off."""
        if self._revision == self._context.physics.joints.revision:
            return
        self._revision = self._context.physics.joints.revision
        for connection in [each for each in self._worn if not each.is_valid]:
            if (worn := self._worn.pop(connection)).follower:
                worn.item.stop_steering()
        for connection in self._matcher.connections.values():
            for end, body in enumerate(connection.joint.bodies):
                if isinstance(body, Part) and connection not in self._worn:
                    self._worn[connection] = _Worn(self._context, connection, end)
