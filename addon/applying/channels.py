"""The values that give an object or a bone, with no constraints, the place that it is shown in."""

from __future__ import annotations

import functools

import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Euler, Matrix, Quaternion

from ...core.errors import InvalidValueError
from ...core.math import arrays
from ...core.math.arrays import Array
from ..preview.links import Owner
from ..scene.matrices import as_array, decompose
from .holds import KeyedOwner
from .watching import Shown

# How far (m) a location's keys may stray. Three such errors together stay under 0.1 mm.
_SLACK = 5e-5
# The same for a part of a rotation or a scale, at 1 m from the origin. Four may add up, each doubled.
_TURN_SLACK = 2e-5
_BONE_SLACK = 5e-5
_DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")

Channels = dict[str, tuple[Array, float]]


def object_channels(
    hold: KeyedOwner, shown: Shown, animated: set[str], reach: float, unit: float
) -> Channels:
    """Returns an object's channels. `reach` is how far (m) from its origin it carries anything."""
    obj: Object = hold.owner.id_data
    world = shown.world.astype(float)
    exists = np.abs(world[:, :3, :3]).max(axis=(1, 2)) > 0
    if not (hold.is_placed and exists.any()):
        there = exists if hold.gone is None else ~hold.gone
        return {"delta_scale": (there[:, None] * np.array(obj.delta_scale), 0.0)}
    # Once destroyed it has no pose to read, so it keeps its last.
    rows = np.maximum.accumulate(np.where(exists, np.arange(len(exists)), exists.argmax()))
    local, stretch = world[rows], 1.0
    if obj.parent and shown.parent is not None:
        parent = shown.parent[rows].astype(float)
        if not arrays.volumes(parent).all():
            raise InvalidValueError(
                f'"{obj.name}" outlasts its parent "{obj.parent.name}", which is destroyed or has no '
                "size, and keys can't hold that. Clear its parent, and bake again"
            )
        local, stretch = arrays.inverted(parent) @ local, _largest_scale(parent)
    rotation, scale = decompose(local, np.sign(np.multiply(obj.scale[:], obj.delta_scale[:])))
    rebuilt = arrays.to_matrix(rotation) * scale[:, None, :]
    if np.abs(rebuilt - local[:, :3, :3])[hold.held].max() > 1e-3 * np.abs(scale).max():
        raise InvalidValueError(
            f'"{obj.name}" turns under a parent that is stretched unevenly, which keys can\'t '
            "hold. Apply the parent's scale, or clear the parent, and bake again"
        )
    slack = _TURN_SLACK / max(reach, 1.0)
    path, turns = _rotation(obj, rotation)
    channels = {
        "location": (local[:, :3, 3] - obj.delta_location[:], _SLACK / unit / stretch),
        path: (turns, slack),
    }
    scale = scale / obj.delta_scale[:] * exists[:, None]
    if "scale" in animated or not np.allclose(scale, obj.scale[:], rtol=1e-5, atol=0):
        channels["scale"] = scale, slack * float(np.abs(scale[exists]).min())
    for path in animated.intersection(_DELTAS):  # The rest was worked out for these values.
        channels[path] = np.tile(getattr(obj, path)[:], (len(world), 1)), 0.0
    return channels


class BoneChannels:
    """Works out a rig's channels. Ask for parents before their children.

    Under an unevenly scaled parent, a constraint can skew a bone, and keys can't. Such a bone keeps
    its head and its tail, and its children make up for the rest.
    """

    def __init__(self, rig: Object, shown: Shown, unit: float) -> None:
        assert rig.pose is not None and shown.pose is not None
        self._bones, self._pose = rig.pose.bones, shown.pose
        self._slack = _SLACK / unit / (_largest_scale(shown.world) or 1.0)
        # For each bone that was skewed: from where it is shown to where its keys put it.
        self._shifts: dict[str, Array] = {}

    def of(self, hold: KeyedOwner) -> Channels:
        """Returns a bone's rotation and, if they aren't what it has anyway, its location and scale."""
        index = self._bones.find(hold.owner.name)
        bone, pose = self._bones[index], self._pose
        own = pose.matrix[:, index].astype(float)
        local = _in_own_space(bone, own, self._above(bone))
        sound = np.abs(arrays.volumes(local)) > 1e-12
        location, own_scale = pose.location[:, index], pose.scale[:, index]
        whole = np.where(sound[:, None, None], local, np.eye(4))
        rotation, scale = decompose(whole, np.where(own_scale < 0, -1.0, 1.0), _BONE_SLACK / 10)
        axes = whole[:, :3, :3] / scale[:, None, :]
        skew = np.abs(axes - arrays.to_matrix(rotation)).max(axis=(1, 2))
        if skew.max() > _BONE_SLACK:
            hold.skew, rotation = skew, _aimed(rotation, axes[:, :, 1])
            rebuilt = whole.copy()
            rebuilt[:, :3, :3] = arrays.to_matrix(rotation) * scale[:, None, :]
            self._shifts[bone.name] = own @ arrays.inverted(whole) @ rebuilt @ np.linalg.pinv(own)
        elif self._shifts:
            self._shifts[bone.name] = np.eye(4)
        scale = np.where(sound[:, None], scale, np.linalg.norm(local[:, :3, :3], axis=1))
        path, turns = _rotation(bone, rotation)
        channels = {path: (turns, _BONE_SLACK)}
        if not bone.bone.use_connect and np.abs(local[:, :3, 3] - location).max() > self._slack:
            channels["location"] = local[:, :3, 3], self._slack
        if np.abs(scale - own_scale).max() > _BONE_SLACK:
            channels["scale"] = scale, _BONE_SLACK
        return {hold.prefix + path: channel for path, channel in channels.items()}

    def _above(self, bone: PoseBone) -> Array:
        """Returns where the keys put a bone's parent."""
        if bone.parent is None:
            return np.tile(np.eye(4), (len(self._pose.matrix), 1, 1))
        shifts = (self._shifts.get(each.name) for each in bone.parent_recursive)
        shift = next((each for each in shifts if each is not None), None)
        shown = self._pose.matrix[:, self._bones.find(bone.parent.name)].astype(float)
        return shown if shift is None else np.asarray(shift @ shown)


def _aimed(rotations: Array, directions: Array) -> Array:
    """Returns the rotations, turned as little as brings their Y axes to these directions."""
    axes = arrays.rotate(rotations, np.array([0.0, 1.0, 0.0]))
    swings = np.column_stack([arrays.cross(axes, directions), 1 + (axes * directions).sum(axis=1)])
    return arrays.multiply(arrays.normalised(swings), rotations)


def _largest_scale(matrices: Array) -> float:
    return float(np.linalg.norm(matrices[:, :3, :3], axis=1).max())


def _in_own_space(posed: PoseBone, own: Array, above: Array) -> Array:
    bone = posed.bone
    rest = as_array(bone.matrix_local)
    above_rest = as_array(bone.parent.matrix_local) if bone.parent else np.eye(4)
    inherits = bone.use_inherit_rotation and (
        bone.inherit_scale == "FULL"
        or np.allclose(np.linalg.norm(above[:, :3, :3], axis=1), 1, atol=1e-5)
    )
    if inherits and bone.use_local_location and arrays.volumes(above).all():
        return np.asarray(arrays.inverted(rest) @ above_rest @ arrays.inverted(above) @ own)
    convert = functools.partial(
        bone.convert_local_to_pose, parent_matrix_local=Matrix(above_rest.tolist()), invert=True
    )
    return np.array(
        [
            convert(Matrix(matrix), bone.matrix_local, parent_matrix=Matrix(parent))
            for matrix, parent in zip(own.tolist(), above.tolist(), strict=True)
        ]
    )


def _rotation(owner: Owner, rotations: Array) -> tuple[str, Array]:
    """Returns the channel for rotations in the owner's own mode, less its delta rotation."""
    mode = owner.rotation_mode
    if mode == "AXIS_ANGLE":
        rotations = arrays.continuous(rotations)
        sine = np.linalg.norm(rotations[:, :3], axis=1, keepdims=True)
        axis = np.where(sine > 1e-6, rotations[:, :3] / np.maximum(sine, 1e-6), (0, 1, 0))
        return "rotation_axis_angle", np.hstack([2 * np.arctan2(sine, rotations[:, 3:]), axis])
    if mode == "QUATERNION":
        delta = getattr(owner, "delta_rotation_quaternion", Quaternion()).normalized()
    else:
        delta = Euler(getattr(owner, "delta_rotation_euler", (0, 0, 0)), mode).to_quaternion()
    if delta != Quaternion():
        rotations = arrays.multiply(np.array([-delta.x, -delta.y, -delta.z, delta.w]), rotations)
    if mode == "QUATERNION":
        return "rotation_quaternion", arrays.continuous(rotations)[:, [3, 0, 1, 2]]
    return "rotation_euler", arrays.continuous_eulers(rotations, mode)
