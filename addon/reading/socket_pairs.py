"""Which sockets could mate, and which are in place already, in the scene as it is built."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mathutils.kdtree import KDTree

from ...core.errors import InvalidValueError
from ...core.math import transform
from ...core.math.transform import UP, Pose
from ...core.scenario.kinds import Kind
from ...core.scenario.mating import Tolerance, are_compatible
from ...core.scenario.sockets import SocketSettings
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .local import local_settings


@dataclass(frozen=True, eq=False)
class SceneSocket:
    """A sound socket that is on a body."""

    item: ObjectInstance
    body: ObjectInstance
    settings: SocketSettings
    pose: Pose

    @property
    def is_male(self) -> bool:
        return self.settings.polarity == "male"

    def suits(self, other: SceneSocket) -> bool:
        return are_compatible(self.settings, other.settings) and self.body is not other.body


class SocketPair(NamedTuple):
    male: SceneSocket
    female: SceneSocket

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance.between(self.male.settings, self.female.settings)

    @property
    def distance(self) -> float:
        return math.dist(self.male.pose.position, self.female.pose.position)

    @property
    def angle(self) -> float:
        turn = transform.rotation_between(self.male.pose.rotation, self.female.pose.rotation)
        return math.degrees(transform.length(turn))

    @property
    def lean(self) -> float:
        """The angle between their forward axes, whatever their roll."""
        a, b = (transform.rotate(end.pose.rotation, UP) for end in self)
        return math.degrees(
            math.atan2(transform.length(transform.cross(a, b)), transform.dot(a, b))
        )

    @property
    def touches(self) -> bool:
        return self.tolerance.allows(self.distance)

    @property
    def connects(self) -> bool:
        return self.tolerance.allows(self.distance, self.angle)

    @property
    def is_seated(self) -> bool:
        """Built together, though perhaps turned too far to connect in a bake."""
        return self.tolerance.allows(self.distance, self.lean)


def sockets_of(snapshot: SceneSnapshot) -> list[SceneSocket]:
    return [
        socket for item in snapshot.of_kind(Kind.SOCKET) if (socket := socket_of(snapshot, item))
    ]


def socket_of(snapshot: SceneSnapshot, item: ObjectInstance) -> SceneSocket | None:
    body = item.nearest(Kind.BODY)
    try:
        return (
            SceneSocket(item, body, local_settings(snapshot, item), snapshot.pose(item))
            if body
            else None
        )
    except InvalidValueError:  # The list of problems has it.
        return None


def near_pairs(sockets: list[SceneSocket], reach: float) -> Iterator[SocketPair]:
    """The pairs that suit each other within `reach`, or within their own tolerance if that is more."""
    females = [socket for socket in sockets if not socket.is_male]
    if not females:
        return
    # The tree is in single precision.
    origin, tree = females[0].pose.position, KDTree(len(females))
    for index, female in enumerate(females):
        tree.insert(transform.sub(female.pose.position, origin), index)
    tree.balance()
    for male in (socket for socket in sockets if socket.is_male):
        radius = max(reach, male.settings.position_tolerance) + 1e-3
        near = tree.find_range(transform.sub(male.pose.position, origin), radius)
        for _, index, _ in sorted(near, key=lambda found: (found[2], found[1])):
            if male.suits(females[index]):
                yield SocketPair(male, females[index])
