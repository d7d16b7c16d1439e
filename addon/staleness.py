"""Whether the preview still shows what a bake would give now."""

from __future__ import annotations

from typing import Any

import bpy

from ..core.errors import HitchpointError
from .preview import unrecorded
from .reading import inputs
from .reading.survey import Survey


def baked_now(survey: Survey) -> str:
    inputs.forget()
    return inputs.fingerprint(survey)


def is_out_of_date(scene: Any) -> bool:
    data = scene.hitchpoint
    if not data.bake_summary:
        return False
    if unrecorded.is_owed(scene):
        return True
    view_layer = bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]
    try:
        if bpy.app.background:  # A script's edits may not have been evaluated yet.
            return bool(baked_now(Survey(scene, view_layer)) != data.baked_from)
        return bool(inputs.fingerprint(Survey(scene, view_layer, fresh=False)) != data.baked_from)
    except HitchpointError:  # It was sound when it was baked. The list of problems has the cause.
        return True
