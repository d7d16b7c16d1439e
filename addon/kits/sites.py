"""Where the next piece goes: on a socket, on a piece with open sockets, or at the 3D cursor."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.errors import InvalidValueError, RefusedError
from ...core.math import transform
from ...core.math.arrays import Array
from ...core.math.transform import Pose, vec
from ...core.scenario.kinds import Kind
from ..reading.local import local_settings
from ..reading.socket_pairs import SceneSocket
from ..scene.instances import ObjectInstance
from ..scene.matrices import to_matrix
from .fitting import straightness, tidied, ways
from .level import Level, part_of
from .pieces import Piece, instanced_by


class Site(NamedTuple):
    """What is built on. At the 3D cursor there is no `part`."""

    level: Level
    frame: Pose
    scale: float = 1.0
    part: ObjectInstance | None = None
    socket: SceneSocket | None = None

    def matrix(self, pose: Pose) -> Array:
        """Returns the world matrix of a new piece at a pose."""
        matrix = to_matrix(pose, self.level.snapshot.unit)
        return np.asarray(matrix * (self.scale, self.scale, self.scale, 1))

    def sockets_of(self, piece: Piece) -> list[SceneSocket]:
        """Returns the sockets of a new piece that is at the world's origin."""
        return piece.sockets_at(self.matrix(Pose()), self.level.snapshot.unit)

    def check_open(self) -> None:
        """Refuses a socket that is taken, or a piece with none that is open."""
        if self.socket:
            check_open(self.level, self.socket)
        elif self.part:
            _check_any_open(self.level, self.part)

    def target(self, piece: Piece, steps: int = 0) -> SceneSocket:
        """Returns the open socket that a piece goes on, or the one that many further round."""
        assert self.part
        own, chosen = self.level.sockets_on(self.part), self.socket
        if not piece.sockets:
            raise RefusedError(
                f'"{piece.name}" has no open socket that is under a body; select its model and use '
                "Add Side Sockets"
            )
        ends = self.sockets_of(piece)
        ring = targets(self.level, own, ends, self.frame)
        if chosen and not steps:
            check_open(self.level, chosen)
        _check_any_open(self.level, self.part)
        if not ring or (chosen and not steps and chosen not in ring):
            free = [chosen] if chosen else [each for each in own if each not in self.level.partners]
            raise RefusedError(
                f'"{piece.name}" doesn\'t fit "{(chosen.item if chosen else self.part).name}": it '
                f"has {_described(ends)}, against {_described(free)}; pick another piece"
            )
        if chosen and chosen not in ring:
            return ring[(steps - (steps > 0)) % len(ring)]
        return ring[((ring.index(chosen) if chosen else 0) + steps) % len(ring)]


def at_cursor(level: Level) -> Site:
    """Returns the site of a first piece."""
    snapshot = level.snapshot
    return Site(
        level, Pose(transform.scaled(vec(snapshot.scene.cursor.location[:]), snapshot.unit))
    )


def on_socket(level: Level, name: str) -> Site:
    """Returns the site on the socket of that name."""
    socket = socket_named(level, name)
    return _on_part(level, part_of(socket), socket)


def on_object(level: Level, obj: Object | None) -> Site:
    """Returns the site on a socket or on a piece. For anything else it is at the 3D cursor."""
    item = level.snapshot.items.find(obj)
    if item and item.kind == Kind.SOCKET:
        local_settings(level.snapshot, item)  # Raises what is wrong with it.
        return on_socket(level, item.name)
    part = level.part_for(item) if item else None
    return _on_part(level, part, None) if part else at_cursor(level)


def socket_named(level: Level, name: str) -> SceneSocket:
    """Returns a socket of the level, or refuses the name."""
    socket = level.named(name)
    if socket is None:
        raise InvalidValueError(
            f'there is no socket "{name}" that is under a body and has a scale; see Problems'
        )
    return socket


def check_open(level: Level, socket: SceneSocket) -> None:
    """Refuses a socket that has a mate."""
    if other := level.partners.get(socket):
        raise RefusedError(
            f'"{socket.item.name}" is taken by "{other.item.name}"; pick an open end, or swap '
            "that piece"
        )


def targets(
    level: Level, own: list[SceneSocket], ends: list[SceneSocket], frame: Pose
) -> list[SceneSocket]:
    """Returns those of a piece's `own` sockets that are open and suit one of another's `ends`.

    The first is straight on from a taken one. `frame` is the pose of the piece that has them.
    """
    taken = [socket for socket in own if socket in level.partners]

    def rank(socket: SceneSocket) -> tuple[float, ...]:
        x, y, _ = (round(part, 3) for part in frame.inverse().point(socket.pose.position))
        ahead = max((straightness(other, socket) for other in taken), default=0)
        mates = ways(level, ends, socket, frame)[0].mates
        # With nothing else to go by, along the piece's length, and toward its +X.
        is_through = max(straightness(other, socket) for other in own) > 0.99
        is_female = socket.settings.polarity == "female"
        return -ahead, -mates, is_female, not is_through, -math.hypot(x, y), -x, -y

    free = (socket for socket in own if socket not in level.partners)
    return sorted((each for each in free if any(end.suits(each) for end in ends)), key=rank)


def _check_any_open(level: Level, part: ObjectInstance) -> None:
    if all(socket in level.partners for socket in level.sockets_on(part)):
        raise RefusedError(f'every socket of "{part.name}" is taken; pick an open end')


def _on_part(level: Level, part: ObjectInstance, socket: SceneSocket | None) -> Site:
    pose = level.snapshot.pose(part, Kind.BODY)
    if not instanced_by(part.obj):  # A model's own axes needn't be those of its piece.
        return Site(level, Pose(pose.position), 1.0, part, socket)
    # A kit that was resized goes on at that size. One piece that was stretched to fit doesn't count.
    sizes = np.linalg.norm(level.snapshot.authored(part)[:3, :3], axis=0)
    scale = float(f"{sizes.mean():.6g}") if np.ptp(sizes) < 1e-4 * sizes.max() else 1.0
    return Site(level, tidied(pose), scale, part, socket)


def _described(sockets: list[SceneSocket]) -> str:
    sorts = {f'{each.settings.polarity} "{each.settings.type}"' for each in sockets}
    return " and ".join(sorted(sorts)[:4])
