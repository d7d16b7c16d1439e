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
        """Returns whether the two are compatible, and on different bodies."""
        return are_compatible(self.settings, other.settings) and self.body is not other.body


class SocketPair(NamedTuple):
    """A male and a female socket, as they are placed in the scene."""

    male: SceneSocket
    female: SceneSocket

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance.between(self.male.settings, self.female.settings)

    @property
    def distance(self) -> float:
        """The distance between them, in metres."""
        return math.dist(self.male.pose.position, self.female.pose.position)

    @property
    def angle(self) -> float:
        """The angle between their rotations, roll included, in degrees."""
        rotation = transform.rotation_between(self.male.pose.rotation, self.female.pose.rotation)
        return math.degrees(transform.length(rotation))

    @property
    def lean(self) -> float:
        """The angle between their forward axes, whatever their roll, in degrees."""
        a, b = (transform.rotate(end.pose.rotation, UP) for end in self)
        sine = transform.length(transform.cross(a, b))
        return math.degrees(math.atan2(sine, transform.dot(a, b)))

    @property
    def touches(self) -> bool:
        """Whether they are near enough to connect, whatever their rotations."""
        return self.tolerance.allows(self.distance)

    @property
    def connects(self) -> bool:
        """Whether they are near enough and aligned well enough to connect."""
        return self.tolerance.allows(self.distance, self.angle)

    @property
    def is_seated(self) -> bool:
        """Whether they were built together, though perhaps rolled too far to connect in a bake."""
        return self.tolerance.allows(self.distance, self.lean)


def sockets_of(snapshot: SceneSnapshot) -> list[SceneSocket]:
    """Returns every socket that is sound and on a body."""
    return list(filter(None, (socket_of(snapshot, item) for item in snapshot.of_kind(Kind.SOCKET))))


def socket_of(snapshot: SceneSnapshot, item: ObjectInstance) -> SceneSocket | None:
    """Returns an object as a socket, or None if it has no body or has a fault."""
    if (body := item.nearest(Kind.BODY)) is None:
        return None
    try:
        return SceneSocket(item, body, local_settings(snapshot, item), snapshot.pose(item))
    except InvalidValueError:  # The list of problems has it.
        return None


def near_pairs(sockets: list[SceneSocket], reach: float) -> Iterator[SocketPair]:
    """Yields the pairs that suit each other within `reach` metres, or their own tolerance if more."""
    females = [socket for socket in sockets if not socket.is_male]
    if not females:
        return
    # The tree is in single precision, so positions are taken from a point nearby.
    origin = females[0].pose.position
    tree = KDTree(len(females))
    for index, female in enumerate(females):
        tree.insert(transform.sub(female.pose.position, origin), index)
    tree.balance()
    for male in (socket for socket in sockets if socket.is_male):
        radius = max(reach, male.settings.position_tolerance) + 1e-3
        near = tree.find_range(transform.sub(male.pose.position, origin), radius)
        for _, index, _ in sorted(near, key=lambda found: (found[2], found[1])):
            if male.suits(females[index]):
                yield SocketPair(male, females[index])
