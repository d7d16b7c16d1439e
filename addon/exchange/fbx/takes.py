"""The artist's own animation, sampled over the scene's frames as one take."""

from __future__ import annotations

import numpy as np

from ...blender.animation import TRANSFORM_PATHS, all_curves, strips_of, tracks_of
from ...blender.preview_parts import is_ours, is_preview_driver
from ...blender.units import Timeline
from ...scene.instances import ObjectInstance
from ...scene.sampler import Followed
from .model import FbxNode, Take, in_centimetres
from .source import Source


def _is_posed(rig: ObjectInstance) -> bool:
    """Returns whether keys, drivers or constraints of the artist's may move an armature or its bones."""
    constraints = (each for bone in rig.obj.pose.bones for each in bone.constraints)
    is_keyed = not all(map(is_preview_driver, all_curves(rig.obj)))
    return is_keyed or rig.may_move() or not all(map(is_ours, constraints))


def _following(nodes: list[FbxNode]) -> dict[FbxNode, Followed]:
    """Returns the nodes that may move, each with the object or the bone that it follows."""
    followed = {node: node.follows for node in nodes if node.follows}
    rigs = {each[0] for each in followed.values() if isinstance(each, tuple)}
    posed = set(filter(_is_posed, rigs))

    def may_move(each: Followed) -> bool:
        if isinstance(each, tuple):
            return each[0] in posed
        # Hanging from a bone counts as moving, whether or not the bone does.
        if (hung := each.bone()) and hung[0] in rigs and hung[0] not in posed:
            return any(_has_keys(up) or up.obj.constraints for up in (each, *each.ancestors()))
        return each.may_move()

    return {node: each for node, each in followed.items() if may_move(each)}


def sampled_take(source: Source, nodes: list[FbxNode]) -> Take | None:
    """Returns the motion of the nodes that follow something, or None if nothing can move."""
    sampler, timeline = source.sampler, Timeline.of(source.snapshot.scene)
    following = _following(nodes)
    if not following:
        return None
    frames, rows = timeline.frames(), []
    for frame in frames:
        sampler.go(frame)
        rows.append(sampler.matrices(list(following.values())))
    worlds = {}
    for node, path in zip(following, in_centimetres(np.stack(rows, 1), source.unit), strict=True):
        offset = np.linalg.inv(path[0]) @ node.world if node.offset is None else node.offset
        worlds[node] = np.nan_to_num(path, posinf=0, neginf=0) @ offset
    return Take(source.snapshot.scene.name, timeline.time_of(frames), worlds)


def report_left_out(source: Source, nodes: list[FbxNode]) -> None:
    """Warns of the animation that the take doesn't have."""
    written = {node.follows for node in nodes}
    keyed = (item for item in source.items if item not in written and _has_keys(item))
    source.warn(
        [item for item in keyed if item.children or item.obj.type not in ("CAMERA", "LIGHT")],
        "the FBX has {} still, as on the first frame; animate it in the engine, or with a rig",
    )
    source.warn(
        [item for item in source.items if item.obj.type == "ARMATURE" and _has_clips(item)],
        "the FBX has what plays on the timeline, and not the other clips of {}; export those with "
        "Blender's own FBX exporter, whose skeleton is the same",
    )


def _has_keys(item: ObjectInstance) -> bool:
    curves = (curve for curve in all_curves(item.obj) if not is_preview_driver(curve))
    return any(curve.data_path.startswith(TRANSFORM_PATHS) for curve in curves)


def _has_clips(rig: ObjectInstance) -> bool:
    data = rig.obj.animation_data
    muted = (track for track in tracks_of(data) if track.mute) if data else ()
    return any(strip.action != data.action for strip in strips_of(muted))
