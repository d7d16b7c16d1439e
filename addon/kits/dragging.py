"""Dragging pieces, which snap to the nearest open socket that suits one of theirs."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from bpy.types import Object, SpaceView3D

from ...core.errors import RefusedError
from ...core.math import transform
from ...core.math.arrays import Array
from ...core.math.transform import ZERO, Pose, Vec, about_z
from ...core.scenario.kinds import Kind
from ..blender.animation import moves_itself
from ..blender.preview_parts import is_ours, preview_constraint
from ..editing import moving
from ..editing.authoring import check_editable
from ..reading.socket_pairs import SceneSocket, SocketPair
from ..scene.instances import ObjectInstance
from .fitting import MatingChoice, moved, seat, tidied, way_at
from .level import Level, part_of, positions_of
from .sites import check_open, socket_named

# Of a large selection's sockets, only so many are tried on each target.
_MOST_WAYS = 12
# Each press of the key turns a socket that allows any angle by this, in radians.
_FINE_TURN = math.radians(15)


class Snap(NamedTuple):
    """A dragged socket on a target, at a turn in radians, and how many sockets then mate."""

    own: SceneSocket
    target: SceneSocket
    turn: float
    mates: int


class Drag:
    """The pieces in hand, and where they would go if they were let go. It changes nothing until then."""

    def __init__(self, level: Level, obj: Object, viewport: SpaceView3D | None = None) -> None:
        """Takes hold of an object's piece and, if that is selected, of the other selected ones."""
        items = level.snapshot.items
        held = _part_for(level, items.find(obj))
        if held is None:
            raise RefusedError(f'"{obj.name}" has no socket; select it and use Add Side Sockets')
        layer = level.snapshot.view_layer
        selected = [_part_for(level, items.find(each)) for each in layer.objects.selected]
        self.parts = list(
            dict.fromkeys([held, *filter(None, selected if held in selected else ())])
        )
        check_movable(self.parts)
        carried = set(self.parts)
        sockets = [each for each in level.sockets if not carried.isdisjoint(each.item.ancestors())]
        inner = set(sockets)
        self.ends = [each for each in sockets if level.partners.get(each) not in inner]
        self.level = level.copy()
        self.level.remove(sockets)
        self._targets = self.level.open_ends(viewport)
        self._positions = positions_of(self._targets)
        self._suits = _suits(self.ends, self._targets)
        self._pivot = level.snapshot.pose(held, Kind.BODY).position
        self.offset: Vec = ZERO  # In metres.
        self.heading = 0.0  # In radians, about the world's Z.
        self.snap: Snap | None = None
        self._ways: list[MatingChoice] = []

    @property
    def move(self) -> Pose:
        """What letting go would do to the pieces, in the world and in metres."""
        if self.snap is None:
            return self._loose()
        move = seat(self.snap.own, self.snap.target, self.snap.turn)
        pose = self.level.snapshot.pose(self.parts[0], Kind.BODY)
        return tidied(move @ pose) @ pose.inverse()

    def follow(self, offset: Vec, to_pixels: Array, reach: float) -> None:
        """Moves the pieces by `offset`, and snaps the pair of sockets that look nearest.

        `to_pixels` projects metres in the world, and a pair must be within `reach` pixels.
        """
        self.offset = offset
        nearest, gaps = None, np.zeros(0)
        if self._suits.any():
            loose = self._loose()
            own = np.array([loose.point(end.pose.position) for end in self.ends])
            gaps = np.linalg.norm(
                projected(own, to_pixels)[:, None] - projected(self._positions, to_pixels), axis=2
            )
            rows, columns = np.nonzero(self._suits & (gaps <= reach))
            if len(rows):
                # Seen from above, storeys coincide. Of those, the piece's own is meant.
                apart = np.linalg.norm(own[rows] - self._positions[columns], axis=1)
                best = np.lexsort((apart, gaps[rows, columns].round()))[0]
                nearest = int(rows[best]), int(columns[best])
        if nearest is None:
            self.snap = None
        elif self.snap is None or self.snap.target is not self._targets[nearest[1]]:
            self._snap_to(nearest[1], gaps[:, nearest[1]])

    def next_socket(self, steps: int = 1) -> None:
        """Mates another of the pieces' sockets to the same target."""
        if self.snap:
            steps %= len(self._ways)
            self._ways = self._ways[steps:] + self._ways[:steps]
            self._use(self._ways[0], self.snap.target)

    def turn(self, steps: int = 1) -> None:
        """Turns the pieces: by a quarter while loose, and else to the next turn that mates.

        Sockets that mate at only one turn have the piece go round to its next socket instead.
        """
        if self.snap is None:
            self.heading = math.remainder(self.heading + steps * math.pi / 2, math.tau)
            return
        own, target, now, _ = self.snap
        mating = SocketPair(own, target).mating
        turns = mating.turns()
        if mating.allows_any_turn:
            turn = now + steps * _FINE_TURN
        elif len(turns) > 1:
            nearest = min(turns, key=lambda turn: abs(math.remainder(turn - now, math.tau)))
            turn = turns[(turns.index(nearest) + steps) % len(turns)]
        else:
            self.next_socket(steps)
            return
        self._use(way_at(self.level, self.ends, self.ends.index(own), target, turn), target)

    def snap_named(self, socket: str, target: str, turn: float) -> None:
        """Snaps one of the pieces' sockets to a target, as a script or a redo names them."""
        own, other = socket_named(self.level, socket), socket_named(self.level, target)
        if own not in self.ends or part_of(other) in self.parts or not own.suits(other):
            raise RefusedError(
                f'"{socket}" can\'t go on "{target}"; name a socket of "{self.parts[0].name}", and '
                "one of another piece that suits it"
            )
        check_open(self.level, other)
        self._ways = [way_at(self.level, self.ends, self.ends.index(own), other, turn)]
        self._use(self._ways[0], other)

    def let_go(self) -> list[str]:
        """Moves the pieces, and returns warnings."""
        moving.carry(self.level.snapshot, self.parts, self.move)
        self.level.snapshot.view_layer.update()
        return reverting(self.parts)

    def marks(self) -> list[Vec]:
        """Returns the position of each socket that would mate, in metres."""
        ends = moved(self.ends, self.move) if self.snap else []
        return [end.pose.position for end in ends if self.level.mates([end]) > 0]

    def _loose(self) -> Pose:
        there = Pose(transform.add(self._pivot, self.offset), about_z(self.heading))
        return there @ Pose(self._pivot).inverse()

    def _snap_to(self, column: int, gaps: Array) -> None:
        """Snaps to a target by the way that mates most, or else by the socket that looks nearest."""
        target, loose = self._targets[column], self._loose()
        suited = np.flatnonzero(self._suits[:, column])
        found = []
        for entry in suited[np.argsort(gaps[suited], kind="stable")][:_MOST_WAYS].tolist():
            own = self.ends[entry]
            mating = SocketPair(own, target).mating
            held = mating.nearest_turn(
                mating.turn(target.pose.rotation, (loose @ own.pose).rotation)
            )
            turns = dict.fromkeys([held, *mating.turns()])
            tried = (way_at(self.level, self.ends, entry, target, turn) for turn in turns)
            found.append(max(tried, key=lambda way: way.mates))
        self._ways = sorted(found, key=lambda way: -way.mates)
        self._use(self._ways[0], target)

    def _use(self, way: MatingChoice, target: SceneSocket) -> None:
        self.snap = Snap(self.ends[way.entry], target, way.turn, way.mates)


def projected(positions: Array, to_pixels: Array) -> Array:
    """Returns positions as pixels. What is behind the eye is not a number, and so near nothing."""
    points = positions @ to_pixels[:, :3].T + to_pixels[:, 3]
    return np.asarray(points[:, :2] / np.where(points[:, 3:] > 1e-9, points[:, 3:], np.nan))


def check_movable(parts: list[ObjectInstance]) -> None:
    """Refuses pieces that are linked, or whose place isn't theirs to set."""
    check_editable(part.obj for part in parts)
    for part in parts:
        if any(not (is_ours(each) or each.mute) for each in part.obj.constraints):
            raise RefusedError(f'"{part.name}" is placed by a constraint; turn that off first')


def reverting(parts: list[ObjectInstance]) -> list[str]:
    """Returns a warning for each moved piece that its animation will move back."""
    animated = (part for part in parts if moves_itself(part.obj, preview_constraint(part.obj)))
    return [f'"{part.name}" is animated; key it here, or it will go back' for part in animated]


def _part_for(level: Level, item: ObjectInstance | None) -> ObjectInstance | None:
    return level.part_for(item) if item else None


def _suits(ends: list[SceneSocket], targets: list[SceneSocket]) -> Array:
    """Returns whether each end is compatible with each target, asking once for each sort of target."""
    sorts: dict[tuple[str, str], list[int]] = {}
    for column, target in enumerate(targets):
        sorts.setdefault((target.settings.type, target.settings.polarity), []).append(column)
    table = np.zeros((len(ends), len(targets)), bool)
    for row, end in enumerate(ends):
        for columns in sorts.values():
            table[row, columns] = end.suits(targets[columns[0]])
    return table
