"""What an action does to a rig, worked out without touching either."""

from __future__ import annotations

import re
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, ActionSlot, FCurve, Object, PoseBone
from mathutils import Euler, Quaternion

from ...core.math import arrays
from ...core.math.arrays import Array
from ..blender.animation import action_curves, resolve_path
from ..blender.preview_parts import is_ours, is_preview_driver, with_bones

_NAME = ".Hitchpoint Clip"
_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.?(.*)')
_AT_REST = {
    "location": (0, 0, 0),
    "scale": (1, 1, 1),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
}
_ROTATIONS = ("rotation_quaternion", "rotation_euler", "rotation_axis_angle")


@dataclass(frozen=True, eq=False)
class RigAction:
    """The curves that an action has for a rig's bones."""

    action: Action
    transforms: dict[str, list[FCurve]]  # By the bone's name.
    others: list[FCurve]  # Such as a switch between FK and IK.
    strangers: set[str]  # The bones that it keys and the rig lacks.

    @classmethod
    def of(cls, action: Action, armature: Object) -> RigAction:
        """Takes the slot that is named after the rig, or else the one that keys most of its bones."""
        data = armature.animation_data
        names = {armature.name, data.last_slot_identifier[2:] if data else ""}

        def fit(slot: ActionSlot) -> tuple[bool, int]:
            count = len(found[slot].transforms)
            return count > 0 and slot.name_display in names, count

        found = {slot: cls._in_slot(action, slot, armature) for slot in action.slots}
        return found[max(found, key=fit)] if found else cls(action, {}, [], set())

    @classmethod
    def _in_slot(cls, action: Action, slot: ActionSlot, armature: Object) -> RigAction:
        found, bones = cls(action, {}, [], set()), armature.data.bones
        for curve in action_curves(action, slot):
            path = _BONE_PATH.fullmatch(curve.data_path)
            muted = curve.mute or (curve.group and curve.group.mute)
            if not path or muted or curve.is_empty:
                continue
            if (bone := bpy.utils.unescape_identifier(path[1])) not in bones:
                found.strangers.add(bone)
            elif curve.array_index < len(_AT_REST.get(path[2], ())):
                found.transforms.setdefault(bone, []).append(curve)
            else:
                found.others.append(curve)
        return found

    def frame_range(self) -> tuple[float, float]:
        """Returns the action's manual range, or else that of the keys for this rig."""
        if self.action.use_frame_range:
            return self.action.frame_start, self.action.frame_end
        ends = np.array([c.range()[:] for curves in self.transforms.values() for c in curves])
        return float(ends.min()), float(ends.max())


class Sampled(NamedTuple):
    """Each bone's matrix at some frames, by its name."""

    own: dict[str, Array]  # In its own space, as it is keyed.
    posed: dict[str, Array]  # In the armature's space, after any constraints.


def sample(
    armature: Object, action: RigAction, frames: Array, resting: dict[str, Array]
) -> Sampled:
    """Returns the rig as the action alone poses it. What that doesn't key is at rest.

    `resting` has the own matrix of any bone that is posed to give the rig its size, or to stand it up.
    """
    own = {}
    for bone in _bones(armature):
        curves, usual = action.transforms.get(bone.name, []), resting.get(bone.name, np.eye(4))
        own[bone.name] = _own_matrices(bone, curves, frames.tolist(), usual)
    if not _is_plain(armature):
        return Sampled(own, _evaluated(armature, action, own, frames))
    posed: dict[str, Array] = {}
    for bone in armature.data.bones:  # Parents come first.
        rest = np.array(bone.matrix_local)
        if parent := bone.parent:
            rest = posed[parent.name] @ (np.linalg.inv(np.array(parent.matrix_local)) @ rest)
        posed[bone.name] = rest @ own[bone.name]
    return Sampled(own, posed)


def _bones(armature: Object) -> Any:
    assert armature.pose  # An armature that has bones has one.
    return armature.pose.bones


def _own_matrices(bone: PoseBone, curves: list[FCurve], frames: list[float], usual: Array) -> Array:
    values: dict[str, Array] = {}
    for curve in curves:
        name = curve.data_path.rpartition(".")[2]
        if name not in values:
            values[name] = np.tile(np.array(_AT_REST[name], float), (len(frames), 1))
        values[name][:, curve.array_index] = list(map(curve.evaluate, frames))
    matrices, size = np.tile(usual, (len(frames), 1, 1)), np.linalg.norm(usual[:3, :3], axis=0)
    matrices[:, :3, :3] /= size
    mode = bone.rotation_mode
    is_euler = len(mode) == 3
    wanted = "rotation_euler" if is_euler else f"rotation_{mode.lower()}"
    # A bone's mode may have been changed for another action, which is no reason to lose this one.
    if keyed := next((name for name in (wanted, *_ROTATIONS) if name in values), None):
        rows = values[keyed]
        if keyed == "rotation_euler":
            order: Any = mode if is_euler else "XYZ"
            rows = np.array([Euler(row, order).to_quaternion()[:] for row in rows])
        elif keyed == "rotation_axis_angle":
            rows = np.array([Quaternion(row[1:], row[0])[:] for row in rows])
        matrices[:, :3, :3] = arrays.to_matrix(arrays.normalised(rows[:, [1, 2, 3, 0]]))
    matrices[:, :3, :3] *= values["scale"][:, None, :] if "scale" in values else size
    if "location" in values and not bone.bone.use_connect:
        matrices[:, :3, 3] = values["location"]
    return matrices


def _is_plain(armature: Object) -> bool:
    """Returns whether each bone does nothing but follow its keys and its parent."""
    drivers = armature.animation_data.drivers if armature.animation_data else ()
    return (
        all(is_preview_driver(each) or not _BONE_PATH.match(each.data_path) for each in drivers)
        and all(is_ours(each) for bone in _bones(armature) for each in bone.constraints)
        and all(
            bone.use_inherit_rotation and bone.use_local_location and bone.inherit_scale == "FULL"
            for bone in armature.data.bones
        )
    )


def _evaluated(
    armature: Object, action: RigAction, own: dict[str, Array], frames: Array
) -> dict[str, Array]:
    """Has Blender pose a copy of the rig, in a scene of its own."""
    names = _bones(armature).keys()
    bases = np.stack([own[name] for name in names], 1).transpose(0, 1, 3, 2).astype(np.float32)
    raw = np.empty((len(frames), len(names) * 16), np.float32)
    with ExitStack() as undo:
        copy = _bare_copy(armature, undo)
        scene = bpy.data.scenes.new(_NAME)
        undo.callback(bpy.data.scenes.remove, scene)
        scene.collection.objects.link(copy)
        switches = [(curve, resolve_path(copy, curve.data_path)) for curve in action.others]
        for row, frame in enumerate(frames.tolist()):
            _bones(copy).foreach_set("matrix_basis", bases[row].ravel())
            for curve, found in switches:
                if found:
                    _set(*found, curve.evaluate(frame))
            copy.update_tag(refresh={"DATA"})
            scene.frame_set(bpy.context.scene.frame_current)
            shown = copy.evaluated_get(scene.view_layers[0].depsgraph)
            _bones(shown).foreach_get("matrix", raw[row])
    matrices = raw.reshape(len(frames), -1, 4, 4).transpose(1, 0, 3, 2).astype(float)
    return dict(zip(names, matrices, strict=True))


def _bare_copy(armature: Object, undo: ExitStack) -> Object:
    """Returns a copy with the rig's constraints and drivers, but none of its keys or our preview."""
    copy, data = armature.copy(), armature.data.copy()
    undo.callback(bpy.data.batch_remove, [copy, data])
    copy.name = data.name = _NAME
    copy.data, data.pose_position, copy.hide_viewport = data, "POSE", False
    if animation := copy.animation_data:
        animation.use_tweak_mode = animation.use_nla = False
        animation.action = None
        for curve in list(animation.drivers):
            if is_preview_driver(curve) or curve.data_path == "hide_viewport":
                animation.drivers.remove(curve)
    for owner in with_bones(copy):
        for constraint in list(filter(is_ours, owner.constraints)):
            owner.constraints.remove(constraint)
    return copy


def _set(struct: Any, step: str, value: float) -> None:
    """Sets a number or a switch, given what `resolve_path` returned for it."""
    is_custom = step.startswith("[")
    name = bpy.utils.unescape_identifier(step[2:-2]) if is_custom else step
    old = struct.get(name) if is_custom else getattr(struct, name, None)
    if isinstance(old, int | float):
        if is_custom:
            struct[name] = type(old)(value)
        else:
            setattr(struct, name, type(old)(value))
