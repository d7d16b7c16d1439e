"""Which parts of a rig the artist has posed or animated, and a seat must therefore leave alone."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from bpy.types import FCurve, Object, PoseBone

from ...core.scenario.characters import BODY_PART
from ...core.skeleton.hands import SIDES
from ..blender.animation import TRANSFORM_PATHS, action_curves, resolve_path, strips_of
from ..blender.preview_parts import is_proxy
from ..scene.character_metrics import Rig

# A bone that is within this of rest, in radians or in lengths of itself, hasn't been posed.
_AT_REST = 0.01


def posed_parts(rig: Rig) -> tuple[str, ...]:
    """Returns a character's `posed` setting."""
    armature = rig.item.obj
    if armature.pose is None:
        return tuple(BODY_PART.options)
    bones = armature.pose.bones
    segments_of: dict[str, tuple[str, ...]] = {"trunk": ("torso",), "head": ("head",)}
    segments_of |= {f"{side}_arm": arm.segments for arm, side in SIDES.items()}
    animated, parts = _animated_bones(armature), []
    for part, names in segments_of.items():
        own = [bones[each.bone] for name in names for each in rig.bindings.get(name, ())]
        if part == "trunk" and own:
            own += own[0].parent_recursive
        if not own or any(_is_posed(bone, animated) for bone in own):
            parts.append(part)
    return tuple(parts)


def _is_posed(bone: PoseBone, animated: set[str], seen: frozenset[str] = frozenset()) -> bool:
    """Returns whether a bone is off its rest, or may be moved off it: by keys, or by what it follows."""
    shift, turn, _ = bone.matrix_basis.decompose()
    is_turned = 2 * np.linalg.norm(turn[1:]) > _AT_REST
    if bone.name in animated or is_turned or shift.length > _AT_REST * bone.bone.length:
        return True
    armature, seen = bone.id_data, seen | {bone.name}
    for constraint in bone.constraints:
        target, name = getattr(constraint, "target", None), getattr(constraint, "subtarget", "")
        if target is None or not constraint.enabled or is_proxy(target):
            continue
        followed = target.pose.bones.get(name) if target == armature else None
        if followed is None or (name not in seen and _is_posed(followed, animated, seen)):
            return True
    return False


def _animated_bones(armature: Object) -> set[str]:
    """Returns the bones that are driven, or have keys that play and aren't all alike."""
    data = armature.animation_data
    if data is None:
        return set()
    names = set()
    for curve in (*data.drivers, *filter(_changes, _playing_curves(armature))):
        found = None if curve.mute else resolve_path(armature, curve.data_path)
        if found and isinstance(found[0], PoseBone) and found[1].startswith(TRANSFORM_PATHS):
            names.add(found[0].name)
    return names


def _playing_curves(armature: Object) -> Iterator[FCurve]:
    data = armature.animation_data
    assert data
    yield from action_curves(data.action, data.action_slot)
    tracks = [track for track in data.nla_tracks if data.use_nla]
    soloed = [track for track in tracks if track.is_solo]
    for strip in strips_of(soloed or [track for track in tracks if not track.mute]):
        if not strip.mute:
            yield from action_curves(strip.action, strip.action_slot)


def _changes(curve: FCurve) -> bool:
    points = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", points)
    is_made_up = bool(curve.sampled_points) or any(m.type != "CYCLES" for m in curve.modifiers)
    return is_made_up or (len(points) > 0 and bool(np.ptp(points[1::2]) > _AT_REST / 10))
