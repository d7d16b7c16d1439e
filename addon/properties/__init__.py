"""What Hitchpoint stores in a .blend file: `Object.hitchpoint` and `Scene.hitchpoint`."""

from __future__ import annotations

from typing import Any

import bpy

from ...core.scenario.kinds import POINT_KINDS
from ..blender.state import register_classes, teardown
from . import cues, export_names, objects, results, ride, scene

CLASSES = (*objects.CLASSES, *results.CLASSES, *ride.CLASSES, *cues.CLASSES, *scene.CLASSES)
_ROOTS: dict[Any, Any] = {
    bpy.types.Object: objects.HitchpointObject,
    bpy.types.Scene: scene.HitchpointScene,
    bpy.types.WindowManager: scene.HitchpointStatus,
}

_ON_MARKERS = {
    "hitchpoint_cue": "The ID of the cue that it stands for; 0 on the artist's own markers",
    "hitchpoint_frame": "Its frame when it last agreed with its cue",
}


def register() -> None:
    """Adds our properties to Blender's types, until the extension is turned off."""
    register_classes(CLASSES)
    for named in (objects.HitchpointObject, *(objects.GROUPS[kind] for kind in POINT_KINDS)):
        named.export_name = export_names.as_property()  # type: ignore[attr-defined]
    for owner, group in _ROOTS.items():
        owner.hitchpoint = bpy.props.PointerProperty(
            name="Hitchpoint",
            description="What Hitchpoint keeps here",
            type=group,
            override={"LIBRARY_OVERRIDABLE"},
        )
        teardown.callback(delattr, owner, "hitchpoint")
    for name, description in _ON_MARKERS.items():
        prop = bpy.props.IntProperty(description=description, options={"HIDDEN"})
        setattr(bpy.types.TimelineMarker, name, prop)
        teardown.callback(delattr, bpy.types.TimelineMarker, name)
