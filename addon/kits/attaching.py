"""Adding instances of a piece to a level, one after another."""

from __future__ import annotations

import math
from typing import NamedTuple

import bpy
from bpy.types import Collection, Context, Object, SpaceView3D
from mathutils import Matrix

from ...core.errors import InvalidValueError
from ...core.math import transform
from ...core.math.transform import Pose, about_z
from ..blender.objects import home_for
from ..blender.selection import select_only
from ..blender.state import until_close
from ..editing.authoring import POINT_SIZE
from ..properties.scene import adopt_scene
from ..reading.socket_pairs import SceneSocket, SocketPair
from . import libraries
from .fitting import moved, onward, seat, tidied, ways
from .pieces import Piece, holds_sockets, instanced_by, shown_in
from .sites import Site, targets

_MOST_IN_A_RUN = 5000
# The session_uid of the collection that was attached last.
_last: list[int] = until_close.keep([])


class AttachOptions(NamedTuple):
    """What to add: how many, each one's turn in radians, and the steps round each side's sockets."""

    count: int = 1  # type: ignore[assignment]
    turn: float = 0.0
    next_socket: int = 0
    next_target: int = 0


def attach(
    context: Context, site: Site, piece: Piece, run: AttachOptions
) -> tuple[list[Object], list[str]]:
    """Adds a run of a piece and makes the last one active. Returns the instances, and warnings."""
    poses, notes = plan(site, piece, run)
    collection = libraries.collection_of(piece)
    adopt_scene(context.scene)
    home = _home(context, site, collection)
    added = [_add_instance(context, site, collection, home, pose) for pose in poses]
    select_only(context, added[-1])
    _last[:] = [collection.session_uid]
    return added, notes


def last_piece(context: Context) -> Collection | None:
    """Returns the piece that was attached last or, failing that, the active one."""
    last = (each for each in bpy.data.collections if each.session_uid in _last)
    return next(last, instanced_by(context.active_object) if context.active_object else None)


def plan(site: Site, piece: Piece, run: AttachOptions) -> tuple[list[Pose], list[str]]:
    """Returns the pose of each piece in a run, and warnings. It stops where it can't go on."""
    if run.count > _MOST_IN_A_RUN:
        raise InvalidValueError(f"a run has at most {_MOST_IN_A_RUN:,} pieces; lower the count")
    level, ends, frame = site.level.copy(), site.sockets_of(piece), site.frame
    poses: list[Pose] = []
    notes: list[str] = []
    target: SceneSocket | None
    if site.part:
        target = site.target(piece, run.next_target)
    else:
        frame @= Pose(rotation=about_z(run.turn))
        poses.append(frame)
        level.add(placed := moved(ends, frame))
        ring = targets(level, placed, ends, frame)
        target = ring[run.next_target % len(ring)] if ring else None
    # At the cursor, the turn has gone to the whole run.
    turn, entry = run.turn if site.part else 0.0, None
    while len(poses) < run.count and target and target not in level.partners:
        options = ways(level, ends, target, frame)
        way = options[run.next_socket % len(options)]
        # A run keeps its way round, unless its last piece closes a gap by another.
        same = next((each for each in options if each.entry == entry), way)
        may_close = len(poses) == run.count - 1 and not run.next_socket
        if not (may_close and way.mates > same.mates):
            way = same
        entry = way.entry
        frame @= tidied(frame.inverse() @ seat(ends[entry], target, way.turn + turn))
        poses.append(frame)
        level.add(placed := moved(ends, frame))
        if not notes and not SocketPair(placed[entry], target).connects:
            notes.append(
                f"turned by {math.degrees(turn):.0f}°, the sockets don't mate; raise their "
                "Symmetry to allow that"
            )
        target = onward(placed, placed[entry])
    if len(poses) < run.count:
        cause = (
            "the run has met another piece" if target else f'"{piece.name}" can\'t follow itself'
        )
        notes.append(f"only {len(poses):,} of {run.count:,} were added, since {cause}")
    return poses, notes


def _home(context: Context, site: Site, piece: Collection) -> Collection:
    """Returns the collection for new instances: their neighbour's, or else the active one."""
    if site.part and instanced_by(site.part.obj):
        home = home_for(context, site.part.obj)
    else:
        home = context.collection
        hidden = not context.view_layer.active_layer_collection.is_visible
        # One with sockets of its own is probably a piece, which the level mustn't become part of.
        if hidden or not home.is_editable or home.override_library or holds_sockets(home):
            home = context.scene.collection
    return context.scene.collection if home in shown_in(piece) else home


def _add_instance(
    context: Context, site: Site, piece: Collection, home: Collection, pose: Pose
) -> Object:
    snapshot, pose = site.level.snapshot, tidied(pose)
    obj = bpy.data.objects.new(piece.name, None)
    obj.instance_type, obj.instance_collection = "COLLECTION", piece
    obj.empty_display_size = POINT_SIZE / snapshot.unit / site.scale
    obj.location = transform.scaled(pose.position, 1 / snapshot.unit)
    obj.rotation_euler = [math.radians(angle) for angle in transform.to_euler(pose.rotation)]
    obj.scale = (site.scale,) * 3
    beside = site.part.obj if site.part and instanced_by(site.part.obj) else None
    parent = (
        snapshot.items.find(beside.parent) if beside and beside.parent_type == "OBJECT" else None
    )
    # A level that hangs from one object stays under it. A path would carry the piece off.
    if parent and parent.obj.type != "CURVE":
        obj.parent = parent.obj
        obj.matrix_parent_inverse = Matrix(snapshot.authored(parent).tolist()).inverted()
    home.objects.link(obj)
    if isinstance(view := context.space_data, SpaceView3D) and view.local_view:
        context.view_layer.update()
        obj.local_view_set(view, True)
    return obj
