"""Mirrored copies and rows of copies of points, with the empties that they use as places."""

from __future__ import annotations

import re
from typing import cast

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ...core.errors import RefusedError
from ...core.math.arrays import Array
from ...core.math.transform import Pose, Vec, scaled
from ...core.scenario.kinds import POINT_KINDS, Kind
from ...core.scenario.mating import ABOUT_FACE, PARTNER
from ..blender.animation import action_curves, all_curves, channel_bag
from ..blender.objects import bone_mount, home_for
from ..blender.selection import select_only
from ..properties.generate import SettingsGroup
from ..properties.objects import MOTOR_TARGET, PLACES, places_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, check_matrices, to_matrix
from ..scene.snapshot import SceneSnapshot
from . import authoring, moving
from .bones import Bone, hung_from

_SIDES = {"Left": "Right", "Right": "Left", "LEFT": "RIGHT", "RIGHT": "LEFT"}


def _selected_points(
    context: Context, snapshot: SceneSnapshot
) -> dict[ObjectInstance, ObjectInstance]:
    """Returns each selected point's body. Refuses a point that has none, or is scaled to zero."""
    bodies = {}
    for item in map(snapshot.items.find, context.selected_objects):
        if item and item.kind in POINT_KINDS:
            body = item.actor()
            if body is None:
                raise RefusedError(f"{item.label} isn't under a body; parent it to one first")
            for each in (body, *_family(snapshot, item)):
                check_matrices(each, snapshot.authored(each))
            bodies[item] = body
    return bodies


def mirror_points(context: Context, axis: int) -> list[Object]:
    """Copies the selected points across an axis of their bodies. Selects and returns the copies."""
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    copies = []
    for point, body in _selected_points(context, snapshot).items():
        space = to_matrix(snapshot.pose(body), snapshot.unit)
        across = space @ _mirror(axis) @ np.linalg.inv(space)
        bone = hung_from(point.obj) if body.kind == Kind.CHARACTER else None
        if bone:
            # At rest, so that it comes out the same whatever each side is doing.
            other = _opposite(bone) if axis == 0 else bone
            across = _from_rest(other) @ across @ np.linalg.inv(_from_rest(bone))
        made = _copy_family(context, snapshot, point, mirrored=True)
        for item, copy in made.items():
            _place(snapshot, item, made, across @ snapshot.authored(item) @ _own_mirror(item))
            _mirror_settings(copy)
            if bone and (copy.parent, copy.parent_bone) == bone:
                _rehang(copy, bone, other)
        copies.append(made[point])
    select_only(context, *copies)
    return copies


def _opposite(bone: Bone) -> Bone:
    name = bpy.utils.flip_name(bone.name)
    name = name if name != bone.name else re.sub("Left|Right", lambda side: _SIDES[side[0]], name)
    return Bone(bone.rig, name) if name in bone.rig.data.bones else bone


def _from_rest(bone: Bone) -> Array:
    """Returns how a bone is moved from rest, in the world."""
    rest = bone.rig.matrix_world @ bone.rig.data.bones[bone.name].matrix_local
    return as_array(bone.matrix @ rest.inverted_safe())


def _rehang(obj: Object, old: Bone, new: Bone) -> None:
    """Hangs an object from another bone, where it is."""
    before, after = (cast(Matrix, bone_mount(*bone)) for bone in (old, new))
    inverse = after.inverted_safe() @ before @ obj.matrix_parent_inverse
    obj.parent_bone = new.name
    obj.matrix_parent_inverse = inverse


def _mirror(axis: int) -> Array:
    return np.diag([-1.0 if index == axis else 1.0 for index in range(4)])


def _own_mirror(item: ObjectInstance) -> Array:
    """Returns the mirror in the one axis that a point doesn't keep, which leaves it right-handed."""
    return _mirror(1 if item.kind == Kind.GRAB else 0)


def array_points(context: Context, count: int, offset: Vec) -> list[Object]:
    """Makes a row of copies of each selected point. Selects and returns the copies.

    `offset` is in scene units, along the axes of each point's body.
    """
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    copies = []
    for point, body in _selected_points(context, snapshot).items():
        step = Pose(rotation=snapshot.pose(body).rotation).point(offset)
        for number in range(1, count + 1):
            move = to_matrix(Pose(scaled(step, number)), 1)
            made = _copy_family(context, snapshot, point, mirrored=False)
            for item, copy in made.items():
                if item.parent not in made:
                    moving.shift(copy, snapshot.authored(item), move)
            copies.append(made[point])
    select_only(context, *copies)
    return copies


def _family(snapshot: SceneSnapshot, point: ObjectInstance) -> list[ObjectInstance]:
    """Returns the point, the plain empties under it, and its places on the same body.

    Other places are shared with a copy.
    """
    family, body = [point], point.actor()
    places = (snapshot.items.find(obj, point) for obj in places_of(point.obj))
    family += dict.fromkeys(p for p in places if p and _is_plain(p) and p.actor() is body)
    for item in family:
        family += [child for child in item.children if _is_plain(child) and child not in family]
    return family


def _is_plain(item: ObjectInstance) -> bool:
    obj = item.obj
    return item.kind == Kind.NONE and obj.type == "EMPTY" and obj.instance_type == "NONE"


def _copy_family(
    context: Context, snapshot: SceneSnapshot, point: ObjectInstance, mirrored: bool
) -> dict[ObjectInstance, Object]:
    made = {item: item.obj.copy() for item in _family(snapshot, point)}
    by_object = {item.obj: copy for item, copy in made.items()}
    for item, copy in made.items():
        if copy.override_library:
            copy.make_local()
        if mirrored and (name := _other_side(item.obj.name)) != item.obj.name:
            copy.name = name
        _keep_only_motor_keys(copy)
        if item.obj.parent in by_object:
            inverse = copy.matrix_parent_inverse.copy()
            copy.parent = by_object[item.obj.parent]
            copy.matrix_parent_inverse = inverse
        home_for(context, item.obj).objects.link(copy)
    if point.kind == Kind.SEAT:
        seat = made[point].hitchpoint.seat
        pointers = [(seat, name) for name in PLACES] + [(entry, "place") for entry in seat.filters]
        for owner, name in pointers:
            if getattr(owner, name) in by_object:
                setattr(owner, name, by_object[getattr(owner, name)])
    return made


def _other_side(name: str) -> str:
    swap = str.maketrans("LRlr", "RLrl")
    flipped = re.sub(r"(?<=[._-])[LRlr](?= )", lambda side: side[0].translate(swap), name)
    flipped = re.sub(r"\b(Left|Right)\b", lambda side: _SIDES[side[0]], flipped)
    return flipped if flipped != name else str(bpy.utils.flip_name(name))


def _place(
    snapshot: SceneSnapshot, item: ObjectInstance, made: dict[ObjectInstance, Object], world: Array
) -> None:
    """Moves a mirrored copy to a world matrix.

    Under a parent that is a copy too, it is mirrored as that parent is: across the parent's own
    axis.
    """
    copy = made[item]
    if item.parent and item.parent in made:
        flip = _own_mirror(item.parent)
        inverse = flip @ as_array(copy.matrix_parent_inverse) @ flip
        copy.matrix_parent_inverse = Matrix(inverse.tolist())
        copy.matrix_basis = Matrix((flip @ as_array(copy.matrix_basis) @ _mirror(0)).tolist())
    else:
        moving.shift(copy, snapshot.authored(item), world @ np.linalg.inv(snapshot.authored(item)))


def _mirror_settings(obj: Object) -> None:
    data = obj.hitchpoint if obj.is_property_set("hitchpoint") else None
    if data and data.kind == Kind.SOCKET:
        for name in ("hinge_limits", "twist_limits"):
            _reverse(data.socket, name)
        if data.socket.connection_type == "HINGE":  # A slider's axis is mirrored with it.
            _reverse_drive(obj)
    elif data and data.kind == Kind.GRAB:
        data.grab.hand = _SIDES.get(data.grab.hand, data.grab.hand)
    elif data and data.kind == Kind.SEAT:
        for name in ("back", "knee", "foot"):
            getattr(data.seat, name).x = 0.0 - getattr(data.seat, name).x
        data.seat.side_offset = 0.0 - data.seat.side_offset
        for entry in data.seat.filters:
            side, bar, part = entry.node.partition("_")
            entry.node = _SIDES.get(side, side) + bar + part
            entry.position.x = 0.0 - entry.position.x
            x, y, z = entry.rotation_euler
            entry.rotation_euler = x, 0.0 - y, 0.0 - z
            _reverse(entry, "twist_limits")


def _reverse_drive(obj: Object) -> None:
    """Has a copied hinge's motor and spring turn the other way, keys and all."""
    socket = obj.hitchpoint.socket
    socket.motor_target, socket.spring_rest = 0.0 - socket.motor_target, 0.0 - socket.spring_rest
    for key in (key for curve in all_curves(obj) for key in curve.keyframe_points):
        for point in (key.co, key.handle_left, key.handle_right):
            point.y = 0.0 - point.y


def _keep_only_motor_keys(copy: Object) -> None:
    """Clears a copy's animation, which would put it back on the original. A motor's keys become its own."""
    data = copy.animation_data
    action = data.action if data else None
    if not (
        data
        and action
        and any(each.data_path == MOTOR_TARGET for each in action_curves(action, data.action_slot))
    ):
        copy.animation_data_clear()
        return
    curves = channel_bag(copy, action.copy()).fcurves
    for curve in [each for each in curves if each.data_path != MOTOR_TARGET]:
        curves.remove(curve)
    for driver in list(data.drivers):
        data.drivers.remove(driver)
    for track in list(data.nla_tracks):
        data.nla_tracks.remove(track)


def _reverse(group: SettingsGroup, name: str) -> None:
    low, high = getattr(group, name)
    setattr(group, name, (0.0 - high, 0.0 - low))


def flip_sockets(context: Context, direction: bool, polarity: bool) -> int:
    """Flips the selected sockets, and returns how many there were.

    Each turns half way round its own up axis, or changes its polarity, or both. A neutral
    has no opposite, and stays one.
    """
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    in_scene = (item for item in snapshot.of_kind(Kind.SOCKET) if not item.instancer)
    sockets = [item for item in in_scene if item.obj.select_get()]
    authoring.check_editable(item.obj for item in sockets)
    if polarity and not direction and {item.settings.polarity for item in sockets} == {"NEUTRAL"}:
        raise RefusedError(
            f"{sockets[0].label} is neutral, which has no opposite; set its Polarity instead"
        )
    poses = [snapshot.pose(item) for item in sockets]
    for item, pose in zip(sockets, poses, strict=True):
        if direction:
            half_turn = Pose(rotation=ABOUT_FACE)
            moving.carry(snapshot, [item], pose @ half_turn @ pose.inverse())
        if polarity:
            item.settings.polarity = PARTNER[item.settings.polarity.lower()].upper()
    context.view_layer.update()
    return len(sockets)
