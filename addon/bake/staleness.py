"""Whether the preview still shows what a bake would give now."""

from __future__ import annotations

import bpy
from bpy.types import Scene, ViewLayer

from ...core.errors import HitchpointError
from ..blender import changes
from ..blender.changes import Memo
from ..blender.state import teardown
from ..fingerprint import inputs
from ..fingerprint.first_fingerprint import first_fingerprint
from ..preview import unrecorded
from ..properties import markers
from ..properties.scene import HitchpointScene
from ..scene.snapshot import SceneSnapshot

# What a stored fingerprint starts with. Those of version 0.1 have nothing before their digits.
_SCHEME = "2:"

_first: Memo[str] = Memo()


def baked_now(snapshot: SceneSnapshot) -> str:
    """Returns the fingerprint to store with a bake that starts now, from a fresh read."""
    inputs.forget()
    return _SCHEME + inputs.fingerprint(snapshot)


def is_out_of_date(scene: Scene) -> bool:
    """Returns whether the preview is out of date. It reads everything again, so isn't for drawing."""
    if scene.hitchpoint.bake_summary:
        inputs.forget()
        _first.clear()
    return _differs(scene, fresh=True)


def seems_out_of_date(scene: Scene) -> bool:
    """Returns whether the preview is out of date, going by what Blender or `watch` has reported."""
    try:
        return _differs(scene, fresh=False)
    except ReferenceError:  # A block has been removed, and Blender didn't say what had used it.
        inputs.forget()
        changes.restructured()
        return _differs(scene, fresh=False)


def view_layer_of(scene: Scene) -> ViewLayer:
    """Returns the current view layer if it is this scene's, and otherwise the scene's first."""
    return bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]


def upgrade(scene: Scene) -> None:
    """Gives a preview from version 0.1 a full fingerprint, if nothing has changed since its bake."""
    data = scene.hitchpoint if scene.is_property_set("hitchpoint") else None
    if not (data and scene.is_editable and data.baked_from.isalnum()) or is_out_of_date(scene):
        return
    old = data.baked_from
    data.baked_from = baked_now(SceneSnapshot(scene, view_layer_of(scene)))
    if data.is_property_set("ride"):
        data.ride.analysed_from = data.ride.analysed_from.replace(old, data.baked_from)


def _differs(scene: Scene, fresh: bool) -> bool:
    data = scene.hitchpoint
    if not data.bake_summary:
        return False
    if unrecorded.is_owed(scene) or (scene.is_editable and markers.were_dragged(scene)):
        return True
    try:
        snapshot = SceneSnapshot(scene, view_layer_of(scene), fresh)
        now = _SCHEME + inputs.fingerprint(snapshot)
        if not data.baked_from.startswith(_SCHEME):
            now = _first.get(scene.session_uid, now, lambda: first_fingerprint(snapshot))
    except HitchpointError:  # It was sound when it was baked. The list of problems has the cause.
        return True
    return bool(now != data.baked_from)


def register() -> None:
    """Adds `Scene.hitchpoint.is_out_of_date`, which `properties` is too low a layer to work out."""
    HitchpointScene.is_out_of_date = bpy.props.BoolProperty(  # type: ignore[attr-defined, func-returns-value]
        name="Out of Date",
        description="Whether there is a preview, and the scene has changed since it was baked",
        get=lambda data: is_out_of_date(data.id_data),
    )
    teardown.callback(delattr, HitchpointScene, "is_out_of_date")
