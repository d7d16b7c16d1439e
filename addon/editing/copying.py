"""Mirrored copies and rows of copies of points, with the empties that they use as places."""

from __future__ import annotations

import re
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.errors import RefusedError
from ...core.math.arrays import Array
from ...core.math.transform import Pose, Vec, scaled
from ...core.scenario.kinds import POINT_KINDS, Kind
from ..blender.objects import home_for
from ..blender.selection import select_only
from ..properties.objects import PLACES, places_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, check_matrices, to_matrix
from ..scene.snapshot import SceneSnapshot
from . import authoring, moving

_SIDES = {"Left": "Right", "Right": "Left", "LEFT": "RIGHT", "RIGHT": "LEFT"}


def selected_points(context: Any, snapshot: SceneSnapshot) -> list[ObjectInstance]:
    items = [snapshot.items.find(obj) for obj in context.selected_objects]
    points = [item for item in items if item and item.kind in POINT_KINDS]
    for item in points:
        body = item.nearest(Kind.BODY)
        if body is None:
            raise RefusedError(f"{item.label} isn't under a body; parent it to one first")
        for each in (body, *_family(snapshot, item)):
            check_matrices(each, snapshot.authored(each))
    return points


def mirror_points(context: Any, axis: int) -> list[Any]:
    snapshot, copies = SceneSnapshot(context.scene, context.view_layer), []
    for point in selected_points(context, snapshot):
        body = point.nearest(Kind.BODY)
        assert body is not None
        frame = to_matrix(snapshot.pose(body), snapshot.unit)
        across = (
            frame
            @ np.diag([-1 if index == axis else 1 for index in range(4)])
            @ np.linalg.inv(frame)
        )
        made = _copy_family(context, snapshot, point, mirrored=True)
        for item, copy in made.items():
            # Reversing the one axis that a point doesn't keep leaves it right-handed.
            own = np.diag([1, -1, 1, 1] if item.kind == Kind.GRAB else [-1, 1, 1, 1])
            _place(snapshot, item, made, across @ snapshot.authored(item) @ own)
            _mirror_settings(copy)
        copies.append(made[point])
    return _select(context, copies)


def array_points(context: Any, count: int, offset: Vec) -> list[Any]:
    """`offset` is in scene units, along the axes of each point's body."""
    snapshot, copies = SceneSnapshot(context.scene, context.view_layer), []
    for point in selected_points(context, snapshot):
        body = point.nearest(Kind.BODY)
        assert body is not None
        step = Pose(rotation=snapshot.pose(body).rotation).point(offset)
        for number in range(1, count + 1):
            move = to_matrix(Pose(scaled(step, number)), 1)
            made = _copy_family(context, snapshot, point, mirrored=False)
            for item, copy in made.items():
                if item.parent not in made:
                    moving.shift(copy, snapshot.authored(item), move)
            copies.append(made[point])
    return _select(context, copies)


def _family(snapshot: SceneSnapshot, point: ObjectInstance) -> list[ObjectInstance]:
    """The point, the plain empties under it, and its places on the same body. Others are shared."""
    family, body = [point], point.nearest(Kind.BODY)
    places = (snapshot.items.find(obj, point) for obj in places_of(point.obj))
    family += dict.fromkeys(p for p in places if p and _is_plain(p) and p.owner(Kind.BODY) is body)
    for item in family:
        family += [child for child in item.children if _is_plain(child) and child not in family]
    return family


def _is_plain(item: ObjectInstance) -> bool:
    return bool(
        item.kind == Kind.NONE and item.obj.type == "EMPTY" and item.obj.instance_type == "NONE"
    )


def _copy_family(
    context: Any, snapshot: SceneSnapshot, point: ObjectInstance, mirrored: bool
) -> dict[ObjectInstance, Any]:
    made = {item: item.obj.copy() for item in _family(snapshot, point)}
    by_object = {item.obj: copy for item, copy in made.items()}
    for item, copy in made.items():
        if copy.override_library:
            copy.make_local()
        if mirrored and (name := _other_side(item.obj.name)) != item.obj.name:
            copy.name = name
        copy.animation_data_clear()  # Its keys would put it back on the original.
        if item.obj.parent in by_object:
            inverse = copy.matrix_parent_inverse.copy()
            copy.parent = by_object[item.obj.parent]
            copy.matrix_parent_inverse = inverse
        home_for(context, item.obj).objects.link(copy)
    if point.kind == Kind.SEAT:
        seat = made[point].hitchpoint.seat
        for owner, name in (
            *((seat, name) for name in PLACES),
            *((f, "place") for f in seat.filters),
        ):
            if getattr(owner, name) in by_object:
                setattr(owner, name, by_object[getattr(owner, name)])
    return made


def _other_side(name: str) -> str:
    flipped = re.sub(
        r"(?<=[._-])[LRlr](?= )",
        lambda side: side[0].translate(str.maketrans("LRlr", "RLrl")),
        name,
    )
    flipped = re.sub(r"\b(Left|Right)\b", lambda side: _SIDES[side[0]], flipped)
    return flipped if flipped != name else str(bpy.utils.flip_name(name))


def _place(
    snapshot: SceneSnapshot, item: ObjectInstance, made: dict[ObjectInstance, Any], world: Array
) -> None:
    """Under a parent that is a copy, a place is mirrored as that parent is: across its own X."""
    copy = made[item]
    if item.parent in made:
        flip = np.eye(4)
        flip[1 if item.parent and item.parent.kind == Kind.GRAB else 0] *= -1
        own = np.diag([-1, 1, 1, 1])
        copy.matrix_parent_inverse = Matrix(
            (flip @ as_array(copy.matrix_parent_inverse) @ flip).tolist()
        )
        copy.matrix_basis = Matrix((flip @ as_array(copy.matrix_basis) @ own).tolist())
    else:
        moving.shift(copy, snapshot.authored(item), world @ np.linalg.inv(snapshot.authored(item)))


def _mirror_settings(obj: Any) -> None:
    data = obj.hitchpoint if obj.is_property_set("hitchpoint") else None
    if data and data.kind == Kind.SOCKET:
        for name in ("hinge_limits", "twist_limits"):
            _reverse(data.socket, name)
    elif data and data.kind == Kind.SEAT:
        for name in ("back", "knee", "foot"):
            getattr(data.seat, name).x = 0.0 - getattr(data.seat, name).x
        for entry in data.seat.filters:
            side, bar, part = entry.node.partition("_")
            entry.node = _SIDES.get(side, side) + bar + part
            entry.position.x = 0.0 - entry.position.x
            x, y, z = entry.rotation_euler
            entry.rotation_euler = x, 0.0 - y, 0.0 - z
            _reverse(entry, "twist_limits")


def _reverse(group: Any, name: str) -> None:
    low, high = getattr(group, name)
    setattr(group, name, (0.0 - high, 0.0 - low))


def flip_sockets(context: Any, direction: bool, polarity: bool) -> int:
    """Each turns half way round its own up axis, or changes its polarity, or both."""
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    sockets = [
        item
        for item in snapshot.of_kind(Kind.SOCKET)
        if not item.instancer and item.obj.select_get()
    ]
    authoring.check_editable(item.obj for item in sockets)
    poses = [snapshot.pose(item) for item in sockets]
    for item, pose in zip(sockets, poses, strict=True):
        if direction:
            moving.carry(
                snapshot, [item], pose @ Pose(rotation=(0.0, 1.0, 0.0, 0.0)) @ pose.inverse()
            )
        if polarity:
            item.settings.polarity = "MALE" if item.settings.polarity == "FEMALE" else "FEMALE"
    context.view_layer.update()
    return len(sockets)


def _select(context: Any, copies: list[Any]) -> list[Any]:
    select_only(context, *copies)
    return copies
