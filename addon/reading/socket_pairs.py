"""Which sockets could mate, and which are in place already, in the scene as it is built."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mathutils.kdtree import KDTree

from ...core.errors import InvalidValueError
from ...core.math import transform
from ...core.math.transform import Pose
from ...core.scenario.kinds import Kind
from ...core.scenario.mating import Mating, Tolerance, are_compatible
from ...core.scenario.sockets import SocketSettings
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .local import local_settings


@dataclass(frozen=True, eq=False)
class SceneSocket:
    """A sound socket that is on a body or a character."""

    item: ObjectInstance
    body: ObjectInstance
    settings: SocketSettings
    pose: Pose

    def suits(self, other: SceneSocket) -> bool:
        """Returns whether the two are compatible, and on different bodies."""
        return are_compatible(self.settings, other.settings) and self.body is not other.body


class SocketPair(NamedTuple):
    """Two sockets that suit each other, as they are placed in the scene.

    Of two neutrals, `male` is the one that makes the joint. No measure depends on their order.
    """

    male: SceneSocket
    female: SceneSocket

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance.between(self.male.settings, self.female.settings)

    @property
    def mating(self) -> Mating:
        return Mating.between(self.male.settings, self.female.settings)

    @property
    def distance(self) -> float:
        """The distance between them, in metres."""
        return math.dist(self.male.pose.position, self.female.pose.position)

    @property
    def angle(self) -> float:
        """The angle by which they are out from the nearest way to mate, in degrees."""
        return self.mating.angle(self.male.pose.rotation, self.female.pose.rotation)

    @property
    def lean(self) -> float:
        """The angle by which their forward axes are out, whatever their roll, in degrees."""
        return self.mating.lean(self.male.pose.rotation, self.female.pose.rotation)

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
    if (body := item.actor()) is None:
        return None
    try:
        return SceneSocket(item, body, local_settings(snapshot, item), snapshot.pose(item))
    except InvalidValueError:  # The list of problems has it.
        return None


def near_pairs(sockets: list[SceneSocket], reach: float) -> Iterator[SocketPair]:
    """Yields the pairs that suit each other within `reach` metres, or their own tolerance if more.

    Of two neutrals, the earlier in the list comes first, as the older does in a bake.
    """
    if not sockets:
        return
    # The tree is in single precision, so positions are taken from a point nearby.
    origin = sockets[0].pose.position
    places = [transform.sub(socket.pose.position, origin) for socket in sockets]
    tree = KDTree(len(sockets))
    for index, socket in enumerate(sockets):
        if socket.settings.polarity != "male":
            tree.insert(places[index], index)
    tree.balance()
    for own, socket in enumerate(sockets):
        polarity = socket.settings.polarity
        if polarity == "female":
            continue
        near = tree.find_range(places[own], max(reach, socket.settings.position_tolerance) + 1e-3)
        for _, index, _ in sorted(near, key=lambda found: (found[2], found[1])):
            if (polarity == "male" or own < index) and socket.suits(sockets[index]):
                yield SocketPair(socket, sockets[index])


def seated_pairs(sockets: list[SceneSocket]) -> list[SocketPair]:
    """Returns the pairs that were built together."""
    return [pair for pair in near_pairs(sockets, 0) if pair.is_seated]


def partners(sockets: list[SceneSocket]) -> dict[SceneSocket, SceneSocket]:
    """Returns what each taken socket is mated to. A socket that isn't a key is an open end."""
    found: dict[SceneSocket, SceneSocket] = {}
    for male, female in seated_pairs(sockets):
        found.setdefault(male, female)
        found.setdefault(female, male)
    return found
