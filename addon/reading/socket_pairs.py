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


def starting_joints(sockets: list[SceneSocket]) -> list[list[SocketPair]]:
    """Returns the pairs that a bake starts with connected, in one list for each joint that they make."""
    enabled = [socket for socket in sockets if socket.settings.enabled]
    ready = [pair for pair in near_pairs(enabled, 0) if pair.connects and _can_give(pair)]
    ready.sort(key=lambda pair: (round(pair.distance, 5), round(pair.angle, 2)))
    groups: dict[tuple[ObjectInstance, str | None], list[SceneSocket]] = {}
    for socket in enabled:
        if socket.settings.group:
            groups.setdefault((socket.body, socket.settings.group), []).append(socket)
    between: dict[frozenset[ObjectInstance], list[SocketPair]] = {}
    for pair in ready:
        between.setdefault(frozenset(end.body for end in pair), []).append(pair)
    joints, taken = [], set[SceneSocket]()
    for pair in ready:
        bodies = frozenset(end.body for end in pair)
        free = [each for each in between.get(bodies, ()) if taken.isdisjoint(each)]
        if pair in free and (pairs := _with_groups(pair, free, groups)):
            joints.append(pairs)
            taken.update(end for each in pairs for end in each)
            del between[bodies]
    return joints


def _can_give(pair: SocketPair) -> bool:
    bodies = (end.body for end in pair if end.body.kind == Kind.BODY)
    return any(body.settings.motion == "DYNAMIC" for body in bodies)


def _with_groups(
    pair: SocketPair,
    free: list[SocketPair],
    groups: dict[tuple[ObjectInstance, str | None], list[SceneSocket]],
) -> list[SocketPair]:
    """Returns a pair and those that its groups need, the first by name leading; or none, if one lacks."""
    pair_of = {end: each for each in reversed(free) for end in each}
    found = [pair]
    for each in found:
        for member in (m for end in each for m in groups.get((end.body, end.settings.group), ())):
            if member not in pair_of:
                return []
            if pair_of[member] not in found:
                found.append(pair_of[member])
    return sorted(
        found, key=lambda each: min((e.item.name for e in each if e.settings.group), default="")
    )
