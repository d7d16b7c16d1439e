"""Whether a character that leaves its seat has animation of its own to go back to."""

from __future__ import annotations

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...core.jobs import finish
from ..blender.animation import action_curves
from ..reading.characters import read_character
from ..reading.own_motion import read_own_motions
from ..reading.reader import SceneReader
from ..scene import applied
from ..scene.snapshot import SceneSnapshot

_STILL = 1e-4  # In metres, and in a quaternion's parts.


def has_keys_after(scene: Scene, view_layer: ViewLayer, name: str, frame: int) -> bool:
    """Returns whether a character is animated, and has keys or still travels after a frame."""
    with applied.aside(scene, view_layer):
        return _has_keys_after(scene, view_layer, name, frame)


def _has_keys_after(scene: Scene, view_layer: ViewLayer, name: str, frame: int) -> bool:
    reader = SceneReader(SceneSnapshot(scene, view_layer))
    item = reader.snapshot.by_name[name]
    if item.settings.control == "SIMULATED":
        return False
    with reader.sampler:
        reader.rewind()
        motions = finish(read_own_motions(reader, {item: read_character(reader, item)}))
    motion = motions.get(item)
    if motion is None or not motion.is_followed:
        return False
    later = np.hstack(motion.feet)[motion.frames >= frame]
    if len(later) and np.ptp(later, axis=0).max() > _STILL:
        return True
    rig = reader.rigs[item]
    keyed = (item, *item.ancestors(), *([rig.item] if rig else []))
    return any(_last_key(each.obj) > frame * reader.timeline.remap for each in keyed)


def _last_key(obj: Object) -> float:
    """Returns the frame of an object's last key that plays, or of the end of its last strip."""
    data, ends = obj.animation_data, [-np.inf]
    if data:
        curves = action_curves(data.action, data.action_slot)
        ends += [curve.range()[1] for curve in curves if curve.keyframe_points and not curve.mute]
        tracks = (track for track in data.nla_tracks if not track.mute)
        ends += [strip.frame_end for track in tracks for strip in track.strips if not strip.mute]
    return max(ends)
