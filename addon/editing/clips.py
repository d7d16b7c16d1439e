"""Giving a character the actions that are named like its clips."""

from __future__ import annotations

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...core.errors import RefusedError
from ...core.scenario.clips import CLIPS
from ..blender.animation import strips_of
from ..blender.preview_parts import is_proxy
from ..blender.units import Timeline
from ..reading.clips import actions_of, misfit, read_clips
from ..reading.sitter import AsAuthored
from ..rigs.actions import RigAction
from ..rigs.clip_names import best_name
from ..scene.character_metrics import character_settings, measure
from ..scene.geometry import Geometry
from ..scene.snapshot import SceneSnapshot


def find_clips(scene: Scene, view_layer: ViewLayer, obj: Object) -> tuple[list[str], list[str]]:
    """Fills a character's empty clips, and measures them all. Returns those filled, and warnings."""
    snapshot = SceneSnapshot(scene, view_layer)
    item, state = snapshot.items.find(obj), AsAuthored(snapshot)
    if item is None:
        raise RefusedError(f'"{obj.name}" isn\'t in this view layer; include its collection')
    metrics = measure(item, state, Geometry(state), snapshot.unit)
    if (rig := metrics.rig) is None:
        raise RefusedError(f"{item.label} has no armature to play clips on; give it one")
    armature, stored = rig.item.obj, item.settings.clips
    data = armature.animation_data
    # Two characters from one pack have actions of the same names, so its own come first.
    own = {data.action, *(strip.action for strip in strips_of(data.nla_tracks))} if data else set()
    fitting = {
        action.name_full: action
        for action in bpy.data.actions
        if not is_proxy(action) and not misfit(RigAction.of(action, armature), rig)
    }
    choices = [name for name, action in fitting.items() if action in own], fitting
    filled = []
    for clip in CLIPS:
        name = next(filter(None, (best_name(clip, names) for names in choices)), None)
        if name and not getattr(stored, clip):
            setattr(stored, clip, fitting[name])
            filled.append(clip)
    character = character_settings(item, metrics)
    _, warnings = read_clips(actions_of(stored), character, rig, Timeline.of(scene))
    return filled, [f"{item.label} {warning}" for warning in warnings]
