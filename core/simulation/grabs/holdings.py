"""What all the grabbers of a world share: the grab points, who holds what, and what is in the air."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...math.transform import Quat
from ...physics.joint import Joint
from ...physics.joints import total_mass
from ...physics.rigid_body import RigidBody
from ...scenario.joints import ONE_AXIS_TYPES
from ..bodies.body import Body
from ..entities.context import SimulationContext
from ..sockets.matcher import Matcher
from ..sockets.socket import Connection
from ..sockets.wearing import Wearing
from .flight import Flight
from .grips import GrabPoint
from .holds import SETTLING, Hold, RigidHold

if TYPE_CHECKING:
    from .grabber import Grabber
    from .hand import Hand

# A free body stays put, like a cabinet, if it is this many times heavier than its door.
_CABINET = 3.0


class Holdings:
    def __init__(self, context: SimulationContext, matcher: Matcher, wearing: Wearing) -> None:
        self._context, self.matcher, self._wearing = context, matcher, wearing
        self.points: dict[Body, list[GrabPoint]] = {}
        self.holds: dict[Grabber, Hold] = {}  # The oldest first.
        self.hands: list[Hand] = []
        self.flights: list[Flight] = []
        self.rested: dict[Body, Quat] = {}  # How each was lying when it was picked up.

    def points_on(self, body: Body) -> list[GrabPoint]:
        """Returns a body's live grab points."""
        return [point for point in self.points.get(body, ()) if point.is_valid]

    def holders_of(self, body: Body) -> list[Grabber]:
        """Returns those who hold a body or anything welded to it, the first to take it first."""
        group = body.rigid_body.weld_group
        return [grabber for grabber, hold in self.holds.items() if hold.body.rigid_body in group]

    def leader_of(self, body: Body) -> Grabber | None:
        """Returns the first to have taken a body rigidly, if anyone holds it so."""
        rigid = (each for each in self.holders_of(body) if isinstance(self.holds[each], RigidHold))
        return next(rigid, None)

    def choose_leader(self, body: Body, ease: float = SETTLING) -> None:
        """Has that one take charge of the body, unless it is in charge already."""
        leader = self.leader_of(body)
        if leader and isinstance(hold := self.holds[leader], RigidHold) and not hold.leads:
            hold.lead(ease)

    def carried(self) -> Iterator[tuple[RigidBody, Grabber]]:
        """Yields each body that goes exactly with a grabber, with that grabber."""
        for grabber, hold in self.holds.items():
            if isinstance(hold, RigidHold) and hold.leads:
                yield from ((body, grabber) for body in hold.body.rigid_body.weld_group)

    def is_mechanism(self, body: Body) -> bool:
        """Returns whether a body can only turn or slide on something that stays, as a door or a drawer."""
        joints = self._context.physics.joints
        parts = joints.assembly(body.rigid_body, lambda joint: joint.type == "fixed")
        return any(
            self._is_holder(joint, part, _CABINET)
            for part in parts
            for joint in joints.on(part)
            if joint.type in ONE_AXIS_TYPES
        )

    def pull_out(self, body: Body, is_rigid: bool) -> None:
        """Parts a body from what it is socketed in. What is in it stays, as does a spring's hinge."""
        joints, own = self._context.physics.joints, body.rigid_body
        connections = self.matcher.connections.values()
        for connection in [each for each in connections if body in each.joint.bodies]:
            joint = connection.joint.constraint
            if (is_rigid or joint.type == "fixed") and self._is_holder(joint, own):
                self._part(connection)
        if is_rigid:  # Nothing may hold it back, however far along a chain.
            parts = joints.assembly(own)
            for connection in list(connections):
                ends = connection.joint.constraint.bodies
                if any(end in parts for end in ends) and not all(end.dynamic for end in ends):
                    self._part(connection)

    def _is_holder(self, joint: Joint, own: RigidBody, times: float = 1.0) -> bool:
        """Returns whether what is at a joint's other end is anchored, or so many `times` as heavy."""
        joints, other = self._context.physics.joints, joint.other(own)
        near, far = (joints.assembly(end, lambda each: each is not joint) for end in (own, other))
        if own in far:
            return False
        return (
            not other.dynamic
            or joints.is_anchored(far)
            or total_mass(far) >= times * total_mass(near)
        )

    def _part(self, connection: Connection) -> None:
        self.matcher.part(connection, "disconnect")
        self._wearing.take_stock()

    def advance(self) -> None:
        """Keeps what has been thrown on its course."""
        self.flights = [flight for flight in self.flights if flight.advance()]
