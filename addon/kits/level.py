"""The sockets of the level that is being built: which are open, and what a new one would meet."""

from __future__ import annotations

import copy
from collections.abc import Iterable

import numpy as np
from bpy.types import Context, SpaceView3D

from ...core.math.arrays import Array
from ..blender.changes import Memo, clock
from ..reading.socket_pairs import SceneSocket, SocketPair, partners, sockets_of
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot


class Level:
    """Sockets and their mates. Pieces can be added and removed on paper, to plan an edit."""

    def __init__(self, snapshot: SceneSnapshot) -> None:
        self.snapshot = snapshot
        self.sockets = sockets_of(snapshot)
        self.partners = partners(self.sockets)
        self._positions = positions_of(self.sockets)
        self._removed: set[SceneSocket] = set()
        self._by_part: dict[ObjectInstance, list[SceneSocket]] = {}
        for socket in self.sockets:
            self._by_part.setdefault(part_of(socket), []).append(socket)

    def copy(self) -> Level:
        """Returns a level that can be changed without changing this one."""
        other = copy.copy(self)
        other.partners, other._removed = dict(self.partners), set(self._removed)
        return other

    def sockets_on(self, part: ObjectInstance) -> list[SceneSocket]:
        """Returns the sockets that a body or an instance has in the scene."""
        return self._by_part.get(part, [])

    def part_for(self, item: ObjectInstance) -> ObjectInstance | None:
        """Returns the body or instance with sockets that an object is, or is a part of."""
        return next((each for each in (item, *item.ancestors()) if each in self._by_part), None)

    def named(self, name: str) -> SceneSocket | None:
        """Returns a socket by its name, which inside an instance is like "Wall.001/Socket"."""
        return next((socket for socket in self.sockets if socket.item.name == name), None)

    def open_ends(self, viewport: SpaceView3D | None = None) -> list[SceneSocket]:
        """Returns the scene's sockets that have no mate and can be seen."""
        layer = self.snapshot.view_layer
        return [
            socket
            for socket in self.sockets
            if socket not in self.partners and socket not in self._removed
            if part_of(socket).obj.visible_get(view_layer=layer, viewport=viewport)
        ]

    def meeting(self, socket: SceneSocket) -> list[SceneSocket]:
        """Returns the sockets, open or taken, that one would be seated on."""
        offsets = self._positions - socket.pose.position
        reach = socket.settings.position_tolerance + 1e-3
        rows = np.flatnonzero(np.einsum("ij,ij->i", offsets, offsets) <= reach * reach)
        near = (self.sockets[row] for row in rows)
        suited = (other for other in near if other not in self._removed and socket.suits(other))
        return [other for other in suited if SocketPair(socket, other).is_seated]

    def mates(self, sockets: Iterable[SceneSocket]) -> int:
        """Returns how many of these would mate, less those that would land on a taken socket."""
        total = 0
        for socket in sockets:
            met = self.meeting(socket)
            if free := [other for other in met if other not in self.partners]:
                total += any(SocketPair(socket, other).connects for other in free)
            elif met:
                total -= 1
        return total

    def add(self, sockets: list[SceneSocket]) -> None:
        """Adds a planned piece's sockets, and mates those that meet an open one."""
        for socket in sockets:
            for other in self.meeting(socket):
                self.partners.setdefault(socket, other)
                self.partners.setdefault(other, socket)
        self.sockets = [*self.sockets, *sockets]
        self._positions = np.concatenate([self._positions, positions_of(sockets)])

    def remove(self, sockets: Iterable[SceneSocket]) -> None:
        """Takes sockets away, which opens their mates."""
        for socket in sockets:
            self._removed.add(socket)
            other = self.partners.pop(socket, None)
            if other and self.partners.get(other) is socket:
                del self.partners[other]


_levels: Memo[Level] = Memo()


def current_level(context: Context) -> Level:
    """Returns the level as last read, if nothing has been edited since. It must not be changed."""
    scene, layer = context.scene, context.view_layer
    stamp = scene.session_uid, layer.name, scene.unit_settings.scale_length, scene.frame_current
    return _levels.get(
        None, (stamp, clock.edits), lambda: Level(SceneSnapshot(scene, layer, fresh=False))
    )


def part_of(socket: SceneSocket) -> ObjectInstance:
    """Returns the body or instance that has to be moved to move a socket."""
    return socket.body.outermost


def positions_of(sockets: list[SceneSocket]) -> Array:
    """Returns the sockets' positions as rows, in metres."""
    return np.array([socket.pose.position for socket in sockets], float).reshape(-1, 3)
