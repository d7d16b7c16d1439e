"""Turns the preview into ordinary keyframes on the objects themselves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...core.errors import InvalidValueError, RefusedError
from ...core.math import arrays
from ...core.math.arrays import Array
from ..blender.animation import TRANSFORM_PATHS, channel_bag, write_curves
from ..blender.objects import mount_of
from ..blender.preview_parts import source_of
from ..blender.units import Timeline
from ..scene.instances import ObjectInstance, ObjectInstances
from ..scene.matrices import check_matrices, decompose
from ..scene.sampler import Sampler
from ..scene.snapshot import SceneSnapshot
from . import links
from .following import is_paused
from .proxies import curves_of


@dataclass(frozen=True, eq=False)
class _Keys:
    owner: Any  # An object or a pose bone.
    channels: dict[str, Array]
    hold: Array
    replaces_motion: bool


def apply_preview(scene: Any, view_layer: Any) -> tuple[int, list[str]]:
    """How many objects got keys, and what else had to change for the keys to show."""
    items = SceneSnapshot(scene, view_layer).items
    found = [
        (owner, constraint)
        for owner, constraint in links.links_of(scene)
        if constraint.target and source_of(constraint) and owner.id_data.name in scene.objects
    ]
    if not found:
        raise RefusedError("there is no preview to apply; bake first")
    if paused := next((obj for obj in scene.objects if is_paused(obj)), None):
        raise RefusedError(f'"{paused.name}" has been moved since the bake; bake again first')
    found = [(owner, constraint) for owner, constraint in found if not constraint.mute]
    owners = {
        obj: _item_for(items, obj) for obj in dict.fromkeys(owner.id_data for owner, _ in found)
    }
    shown = {owners[owner]: constraint for owner, constraint in found if owner == owner.id_data}
    bones = {owner: constraint.target for owner, constraint in found if owner != owner.id_data}
    timeline = Timeline.of(scene)
    frames = timeline.frames()
    world, local = (
        np.empty((len(shown), 2, len(frames), 4, 4)),
        np.empty((len(bones), len(frames), 4, 4)),
    )
    with Sampler(scene, view_layer, owners.values(), preview=True) as sampler:
        for column, frame in enumerate(frames):
            sampler.go(frame)
            for row, item in enumerate(shown):
                world[row, :, column] = (
                    sampler.matrix(item),
                    _parent_matrix(sampler.evaluated(item)),
                )
            for row, bone in enumerate(bones):
                rig = sampler.evaluated(owners[bone.id_data])
                posed = rig.pose.bones[bone.name]
                local[row, column] = rig.convert_space(
                    pose_bone=posed, matrix=posed.matrix, from_space="POSE", to_space="LOCAL"
                )
    frames = frames * timeline.remap
    # Everything that can be refused is worked out before anything is changed.
    planned = [
        _plan(item, constraint, frames, *world[row])
        for row, (item, constraint) in enumerate(shown.items())
    ]
    planned += [
        _plan_bone(bone, _holds(proxy, frames), local[row])
        for row, (bone, proxy) in enumerate(bones.items())
    ]
    links.unlink(links.links_of(scene))
    links.remove_unused_proxies()
    by_object: dict[Any, list[_Keys]] = {}
    for keys in planned:
        by_object.setdefault(keys.owner.id_data, []).append(keys)
    return len(by_object), [
        note for obj, keys in by_object.items() for note in _write(obj, keys, frames)
    ]


def _plan_bone(bone: Any, hold: Array, local: Array) -> _Keys:
    """On every frame, so that its own animation is in the keys as well."""
    sound = np.abs(np.linalg.det(local)) > 1e-12
    rotation = decompose(np.where(sound[:, None, None], local, np.eye(4)), np.ones(3))[0]
    return _Keys(bone, {"location": local[:, :3, 3], **_rotation(bone, rotation)}, hold, False)


def _item_for(items: ObjectInstances, obj: Any) -> ObjectInstance:
    item, data = items.find(obj), obj.animation_data
    if item is None:
        problem = "it is in an excluded collection. Include that, or bake again"
    elif data and data.use_tweak_mode:
        problem = "one of its NLA strips is being tweaked. Leave tweak mode"
    elif data and (data.action_blend_type != "REPLACE" or data.action_influence < 1):
        problem = "its action is blended. Push the action down in the NLA editor"
    elif obj.parent and (obj.parent_type not in ("OBJECT", "BONE") or _follows_path(obj.parent)):
        problem = "it is parented to vertices or a path. Clear its parent"
    else:
        return item
    raise InvalidValueError(f'"{obj.name}" can\'t be given keys: {problem} first')


def _follows_path(parent: Any) -> bool:
    return bool(parent.type == "CURVE" and parent.data.use_path)


def _parent_matrix(obj: Any) -> Any:
    """What an evaluated object's own transform is relative to."""
    if obj.parent is None:
        return np.eye(4)
    return np.array(
        obj.parent.matrix_world @ (mount_of(obj) or Matrix()) @ obj.matrix_parent_inverse
    )


def _plan(
    item: ObjectInstance, constraint: Any, frames: Array, world: Array, parent: Array
) -> _Keys:
    obj, hold = item.obj, _holds(source_of(constraint), frames)
    exists = np.abs(world[:, :3, :3]).max(axis=(1, 2)) > 0
    if constraint.type == "COPY_SCALE" or not exists.any():
        return _Keys(obj, {"delta_scale": exists[:, None] * np.array(obj.delta_scale)}, hold, False)
    # Once destroyed it has no pose to read, so it keeps its last.
    rows = np.maximum.accumulate(np.where(exists, np.arange(len(exists)), exists.argmax()))
    check_matrices(item, parent[rows])
    local = np.linalg.inv(parent[rows]) @ world[rows]
    signs = np.sign(np.multiply(obj.scale[:], obj.delta_scale[:]))
    rotation, scale = decompose(local, signs)
    rebuilt = arrays.to_matrix(rotation) * scale[:, None, :]
    if np.abs(rebuilt - local[:, :3, :3]).max() > 1e-3 * np.abs(scale).max():
        raise InvalidValueError(
            f"{item.label} turns under a parent that is stretched unevenly, which keys can't "
            "hold. Apply the parent's scale, or clear the parent, and bake again"
        )
    channels = {"location": local[:, :3, 3] - obj.delta_location[:], **_rotation(obj, rotation)}
    scale = scale / obj.delta_scale[:] * exists[:, None]
    same = np.allclose(scale, obj.scale[:], rtol=1e-5, atol=0)
    channels["scale"] = np.tile(obj.scale[:], (len(scale), 1)) if same else scale
    return _Keys(obj, channels, hold, True)


def _holds(source: Any, frames: Array) -> Array:
    """The frames after which the preview jumps."""
    hold = np.zeros(len(frames), bool)
    for curve in curves_of(source):
        keys = curve.keyframe_points
        modes, points = np.empty(len(keys), np.int32), np.empty(len(keys) * 2, np.float32)
        keys.foreach_get("interpolation", modes)
        keys.foreach_get("co", points)
        hold[np.maximum(np.searchsorted(frames, points[::2][modes == 0] + 1e-3) - 1, 0)] = True
    return hold


def _rotation(obj: Any, rotations: Array) -> dict[str, Array]:
    """In the object's or bone's own rotation mode, less its delta rotation."""
    mode = obj.rotation_mode
    turns = [Quaternion(row) for row in arrays.continuous(rotations)[:, [3, 0, 1, 2]]]
    if mode == "AXIS_ANGLE":
        return {"rotation_axis_angle": np.array([(turn.angle, *turn.axis[:]) for turn in turns])}
    if mode == "QUATERNION":
        back = getattr(obj, "delta_rotation_quaternion", Quaternion()).normalized().inverted()
        return {"rotation_quaternion": np.array([back @ turn for turn in turns])}
    back = Euler(getattr(obj, "delta_rotation_euler", (0, 0, 0)), mode).to_quaternion().inverted()
    eulers = [obj.rotation_euler]
    for turn in turns:
        eulers.append((back @ turn).to_euler(mode, eulers[-1]))
    return {"rotation_euler": np.array(eulers[1:])}


def _write(obj: Any, planned: list[_Keys], frames: Array) -> list[str]:
    """On a copy of the object's action, so that the artist's own stays as it was."""
    notes = []
    own = obj.animation_data.action if obj.animation_data else None
    action = own.copy() if own else bpy.data.actions.new("Baked")
    action.name, action.use_fake_user = f"{own.name if own else obj.name} Baked", False
    if own:
        own.use_fake_user = True
        notes.append(
            f'"{obj.name}" now plays "{action.name}", a copy; "{own.name}" is kept as it was'
        )
    bag, rivals = channel_bag(obj, action), []
    for keys in planned:
        start, title = (
            ("", "Object Transforms")
            if keys.owner == obj
            else (keys.owner.path_from_id() + ".", keys.owner.name)
        )
        replaced = (
            TRANSFORM_PATHS
            if keys.replaces_motion
            else tuple(start + path for path in keys.channels)
        )
        for curve in [curve for curve in bag.fcurves if curve.data_path.startswith(replaced)]:
            bag.fcurves.remove(curve)
        group = bag.groups.get(title) or bag.groups.new(title)
        for path, values in keys.channels.items():
            for curve in write_curves(bag, start + path, frames, values, keys.hold):
                curve.group = group
                curve.update()
        rivals += [
            driver for driver in obj.animation_data.drivers if driver.data_path.startswith(replaced)
        ]
        rivals += list(obj.constraints) if keys.replaces_motion else []
    if any(not rival.mute for rival in rivals):
        notes.append(
            f'"{obj.name}" had constraints or drivers that would fight the keys; they are muted'
        )
    for rival in rivals:
        rival.mute = True
    return notes
