"""Our options in the glTF exporter's file browser."""

from __future__ import annotations

import sys
from collections.abc import Callable

from bpy.types import Context, UILayout


def draw_export(context: Context, layout: UILayout) -> None:
    options = context.scene.hitchpoint.gltf
    header, body = layout.panel("HITCHPOINT_gltf", default_closed=False)
    header.use_property_split = False
    header.prop(options, "enabled", text="Hitchpoint")
    if body:
        body.active = options.enabled
        for name in ("seats", "physics", "extras", "motion"):
            body.prop(options, name)


def _exporter_panels() -> dict[str, Callable[[Context, UILayout], None]]:
    """Returns the glTF exporter's table of extra panels, or an empty one while that add-on is off.

    Importing the add-on here would have Blender reload it later.
    """
    return getattr(sys.modules.get("io_scene_gltf2"), "exporter_extension_layout_draw", {})


def register() -> None:
    _exporter_panels()["Hitchpoint"] = draw_export


def unregister() -> None:
    _exporter_panels().pop("Hitchpoint", None)
