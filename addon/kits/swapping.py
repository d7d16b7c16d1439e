"""Replacing pieces of a level with another, and moving each so that it keeps the most mates."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object

from ...core.errors import RefusedError
from ...core.math.transform import IDENTITY, Pose
from ...core.scenario.kinds import Kind
from ..editing import moving
from ..editing.authoring import check_editable
from ..reading.socket_pairs import SceneSocket, SocketPair
from ..scene.instances import ObjectInstance
from ..scene.matrices import to_matrix
from . import libraries
from .dragging import check_movable, reverting
from .fitting import moved, rotation, seat, tidied, tilt
from .level import Level, part_of
from .pieces import Piece, shown_in


class SwapCandidate(NamedTuple):
    """A move for a swapped piece, and how many mates it then has."""

    move: Pose
    mates: int


def swap(
    context: Context, level: Level, objects: list[Object], piece: Piece, next_socket: int = 0
) -> list[str]:
    """Makes instances show another piece, and returns warnings.

    Each is still the same object, with its name, parent, scale and children.
    """
    check_editable(objects)
    snapshot = level.snapshot
    parts = [item for obj in objects if (item := snapshot.items.find(obj))]
    moves, lost = _plan(level, parts, piece, next_socket)
    shifted = [part for part in parts if moves[part] != IDENTITY]
    check_movable(shifted)
    collection = libraries.collection_of(piece)
    shown = shown_in(collection)
    for obj in objects:
        if not shown.isdisjoint(obj.users_collection):
            raise RefusedError(
                f'"{obj.name}" is a part of "{piece.name}", which can\'t contain itself; pick '
                "another piece"
            )
    matrices = {part: snapshot.authored(part) for part in parts}
    for part in sorted(parts, key=lambda part: len(list(part.ancestors()))):
        carried = next((moves[above] for above in part.ancestors() if above in moves), IDENTITY)
        if moves[part] != carried:
            now = to_matrix(carried, snapshot.unit) @ matrices[part]
            moving.shift(part.obj, now, to_matrix(moves[part] @ carried.inverse(), snapshot.unit))
        part.obj.instance_collection = collection
    context.view_layer.update()
    notes = reverting(shifted)
    if lost > 0:
        joints = "1 joint is" if lost == 1 else f"{lost:,} joints are"
        notes.append(f'{joints} open now, since "{piece.name}" has no socket to fit there')
    return notes


def own_sockets(level: Level, part: ObjectInstance) -> list[SceneSocket]:
    """Returns the sockets that an instance has from its collection, rather than as children."""
    return [socket for socket in level.sockets_on(part) if socket.item.instancer]


def mates_of(level: Level, part: ObjectInstance) -> list[SceneSocket]:
    """Returns the sockets of other pieces that an instance is mated to."""
    others = (level.partners.get(socket) for socket in own_sockets(level, part))
    return [other for other in others if other and part_of(other) is not part]


def fits(
    level: Level,
    part: ObjectInstance,
    piece: Piece,
    settled: list[SceneSocket],
    pending: list[SceneSocket],
) -> list[SwapCandidate]:
    """Returns the places that a piece could take instead of a part, the best first.

    The part's sockets must have been removed from the level. It may mate with the `settled`
    sockets and, less surely, with the `pending` ones of neighbours that are yet to be swapped.
    """
    snapshot = level.snapshot
    pose = snapshot.pose(part, Kind.BODY)
    ends = piece.sockets_at(snapshot.authored(part), snapshot.unit)
    steps = {_rounded(IDENTITY): IDENTITY}
    for target in (*settled, *pending):
        for own in (end for end in ends if end.suits(target)):
            for turn in SocketPair(own, target).mating.turns():
                step = tidied(pose.inverse() @ seat(own, target, turn) @ pose)
                steps.setdefault(_rounded(step), step)

    def ranked(step: Pose) -> tuple[tuple[float, ...], SwapCandidate]:
        move = IDENTITY if step is IDENTITY else pose @ step @ pose.inverse()
        placed = moved(ends, move)
        pairs = (SocketPair(end, other) for end in placed for other in pending if end.suits(other))
        mates, hoped = level.mates(placed), sum(pair.connects for pair in pairs)
        rank = -mates, -hoped, tilt(step), rotation(step), round(math.hypot(*step.position), 4)
        return rank, SwapCandidate(move, mates + hoped)

    found = [fit for _, fit in sorted(map(ranked, steps.values()), key=lambda pair: pair[0])]
    return [fit for fit in found if fit.mates > 0] or found[:1]


def _plan(
    level: Level, parts: list[ObjectInstance], piece: Piece, next_socket: int
) -> tuple[dict[ObjectInstance, Pose], int]:
    """Returns each part's move, and how many fewer joints the level has afterwards."""
    mates = {part: mates_of(level, part) for part in parts}
    before = sum(1 if part_of(other) in mates else 2 for each in mates.values() for other in each)
    plan = level.copy()
    plan.remove(socket for part in parts for socket in own_sockets(level, part))
    moves: dict[ObjectInstance, Pose] = {}
    placed: dict[ObjectInstance, list[SceneSocket]] = {}
    for part in _from_the_ends(mates):
        settled: list[SceneSocket] = []
        pending: list[SceneSocket] = []
        for other in mates[part]:
            if part_of(other) in placed:
                settled += [end for end in placed[part_of(other)] if end not in plan.partners]
            else:
                (pending if part_of(other) in mates else settled).append(other)
        options = fits(plan, part, piece, settled, pending)
        moves[part] = options[next_socket % len(options)].move
        ends = piece.sockets_at(level.snapshot.authored(part), level.snapshot.unit)
        placed[part] = moved(ends, moves[part])
        plan.add(placed[part])
    new = {end for ends in placed.values() for end in ends}
    after = sum(1 if plan.partners[end] in new else 2 for end in new if end in plan.partners)
    return moves, (before - after) // 2


def _from_the_ends(mates: dict[ObjectInstance, list[SceneSocket]]) -> list[ObjectInstance]:
    """Returns the parts so that each follows a neighbour, starting from those held by the level.

    A run of shorter pieces then closes up, and leaves one gap rather than one at every joint.
    """
    order: dict[ObjectInstance, None] = {}
    starts = sorted(
        mates, key=lambda part: (all(part_of(end) in mates for end in mates[part]), part.name)
    )
    for start in starts:
        waiting = deque([start])
        while waiting:
            if (part := waiting.popleft()) in mates and part not in order:
                order[part] = None
                waiting.extend(map(part_of, mates[part]))
    return list(order)


def _rounded(pose: Pose) -> bytes:
    """Returns a key that is the same for poses within about 0.1 mm."""
    return bytes((np.round(to_matrix(pose, 1.0), 4) + 0.0).tobytes())
