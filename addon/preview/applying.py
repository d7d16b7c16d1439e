"""Turns the preview into ordinary keyframes on the objects themselves."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Action, Constraint, FCurve, Object, Scene, ViewLayer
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
    """The keys that are planned for one object or bone."""

    owner: links.Owner
    channels: dict[str, Array]
    stepped: Array
    replaces_motion: bool


def apply_preview(scene: Scene, view_layer: ViewLayer) -> tuple[int, list[str]]:
    """Replaces the preview with keys.

    Returns how many objects got some, and what else had to change for the keys to show.
    """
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
    objects = dict.fromkeys(owner.id_data for owner, _ in found)
    owners = {obj: _item_for(items, obj) for obj in objects}
    shown = {owners[owner]: constraint for owner, constraint in found if owner == owner.id_data}
    bones = {owner: constraint.target for owner, constraint in found if owner != owner.id_data}
    timeline = Timeline.of(scene)
    frames = timeline.frames()
    world, parents = np.empty((2, len(shown), len(frames), 4, 4))
    local = np.empty((len(bones), len(frames), 4, 4))
    with Sampler(scene, view_layer, owners.values(), preview=True) as sampler:
        for column, frame in enumerate(frames):
            sampler.go(frame)
            for row, item in enumerate(shown):
                world[row, column] = sampler.matrix(item)
                parents[row, column] = _parent_matrix(sampler.evaluated(item))
            for row, bone in enumerate(bones):
                rig = sampler.evaluated(owners[bone.id_data])
                posed = rig.pose.bones[bone.name]
                local[row, column] = rig.convert_space(
                    pose_bone=posed, matrix=posed.matrix, from_space="POSE", to_space="LOCAL"
                )
    frames = frames * timeline.remap
    # Everything that can be refused is worked out before anything is changed.
    planned = []
    for row, (item, constraint) in enumerate(shown.items()):
        planned.append(_plan(item, constraint, frames, world[row], parents[row]))
    for row, (bone, proxy) in enumerate(bones.items()):
        planned.append(_plan_bone(bone, _stepped_frames(proxy, frames), local[row]))
    links.unlink(links.links_of(scene))
    links.remove_unused_proxies()
    by_object: dict[Object, list[_Keys]] = {}
    for keys in planned:
        by_object.setdefault(keys.owner.id_data, []).append(keys)
    notes = [note for obj, keys in by_object.items() for note in _write(obj, keys, frames)]
    return len(by_object), notes


def _plan_bone(bone: links.Owner, stepped: Array, local: Array) -> _Keys:
    """Plans a bone's keys on every frame, so that its own animation is in them as well."""
    sound = np.abs(np.linalg.det(local)) > 1e-12
    rotation = decompose(np.where(sound[:, None, None], local, np.eye(4)), np.ones(3))[0]
    channels = {"location": local[:, :3, 3], **_rotation(bone, rotation)}
    return _Keys(bone, channels, stepped, replaces_motion=False)


def _item_for(items: ObjectInstances, obj: Object) -> ObjectInstance:
    """Returns an object's instance, or refuses an object that can't be given keys."""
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


def _follows_path(parent: Object) -> bool:
    return bool(parent.type == "CURVE" and parent.data.use_path)


def _parent_matrix(obj: Object) -> Array:
    """Returns what an evaluated object's own transform is relative to."""
    if obj.parent is None:
        return np.eye(4)
    mount = mount_of(obj) or Matrix()
    return np.array(obj.parent.matrix_world @ mount @ obj.matrix_parent_inverse)


def _plan(
    item: ObjectInstance, constraint: Constraint, frames: Array, world: Array, parent: Array
) -> _Keys:
    """Plans an object's keys, from its world matrix and its parent's on each frame."""
    obj = item.obj
    stepped = _stepped_frames(source_of(constraint), frames)
    exists = np.abs(world[:, :3, :3]).max(axis=(1, 2)) > 0
    if constraint.type == "COPY_SCALE" or not exists.any():
        scale = exists[:, None] * np.array(obj.delta_scale)
        return _Keys(obj, {"delta_scale": scale}, stepped, replaces_motion=False)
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
    return _Keys(obj, channels, stepped, replaces_motion=True)


def _stepped_frames(source: Object | Action, frames: Array) -> Array:
    """Returns, for each frame, whether the preview teleports after it."""
    stepped = np.zeros(len(frames), bool)
    for curve in curves_of(source):
        keys = curve.keyframe_points
        modes, points = np.empty(len(keys), np.int32), np.empty(len(keys) * 2, np.float32)
        keys.foreach_get("interpolation", modes)
        keys.foreach_get("co", points)
        stepped[np.maximum(np.searchsorted(frames, points[::2][modes == 0] + 1e-3) - 1, 0)] = True
    return stepped


def _rotation(obj: links.Owner, rotations: Array) -> dict[str, Array]:
    """Returns the channel for rotations in an object's or bone's own mode, less its delta rotation."""
    mode = obj.rotation_mode
    quaternions = [Quaternion(row) for row in arrays.continuous(rotations)[:, [3, 0, 1, 2]]]
    if mode == "AXIS_ANGLE":
        values = [(each.angle, *each.axis[:]) for each in quaternions]
        return {"rotation_axis_angle": np.array(values)}
    if mode == "QUATERNION":
        back = getattr(obj, "delta_rotation_quaternion", Quaternion()).normalized().inverted()
        return {"rotation_quaternion": np.array([back @ each for each in quaternions])}
    back = Euler(getattr(obj, "delta_rotation_euler", (0, 0, 0)), mode).to_quaternion().inverted()
    eulers = [obj.rotation_euler]
    for each in quaternions:
        eulers.append((back @ each).to_euler(mode, eulers[-1]))
    return {"rotation_euler": np.array(eulers[1:])}


def _write(obj: Object, planned: list[_Keys], frames: Array) -> list[str]:
    """Writes keys on a copy of the object's action, so that the artist's own stays as it was.

    Returns notes for the artist.
    """
    notes = []
    own = obj.animation_data.action if obj.animation_data else None
    action = own.copy() if own else bpy.data.actions.new("Baked")
    action.name, action.use_fake_user = f"{own.name if own else obj.name} Baked", False
    if own:
        own.use_fake_user = True
        notes.append(
            f'"{obj.name}" now plays "{action.name}", a copy; "{own.name}" is kept as it was'
        )
    bag = channel_bag(obj, action)
    rivals: list[FCurve | Constraint] = []
    for keys in planned:
        start, title = "", "Object Transforms"
        if keys.owner != obj:
            start, title = keys.owner.path_from_id() + ".", keys.owner.name
        own_paths = tuple(start + path for path in keys.channels)
        replaced = TRANSFORM_PATHS if keys.replaces_motion else own_paths
        for curve in [curve for curve in bag.fcurves if curve.data_path.startswith(replaced)]:
            bag.fcurves.remove(curve)
        group = bag.groups.get(title) or bag.groups.new(title)
        for path, values in keys.channels.items():
            for curve in write_curves(bag, start + path, frames, values, keys.stepped):
                curve.group = group
                curve.update()
        drivers = obj.animation_data.drivers if obj.animation_data else ()
        rivals += [driver for driver in drivers if driver.data_path.startswith(replaced)]
        if keys.replaces_motion:
            rivals += obj.constraints
    if any(not rival.mute for rival in rivals):
        notes.append(
            f'"{obj.name}" had constraints or drivers that would fight the keys; they are muted'
        )
    for rival in rivals:
        rival.mute = True
    return notes
