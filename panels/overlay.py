"""The overlay's toggles, in the Viewport Overlays popover and in the sidebar."""

from typing import Any

import bpy

from .widgets import SidebarPanel

_TOGGLES = (
    "seats",
    "sitters",
    "sockets",
    "grabs",
    "ranges",
    "limits",
    "links",
    "labels",
    "path",
    "readout",
    "shapes",
    "only_selected",
)


class _Toggles(bpy.types.Panel):
    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(context.scene.hitchpoint.overlay, "enabled", text="")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        show = context.scene.hitchpoint.overlay
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.active = (
            show.enabled and context.space_data.overlay.show_overlays
            if context.space_data
            else True
        )
        for name in _TOGGLES:
            grid.prop(show, name, **({"text": "Shapes"} if name == "shapes" else {}))


class HITCHPOINT_PT_overlay(_Toggles, SidebarPanel):
    bl_label = "Overlay"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 8


class HITCHPOINT_PT_overlay_popover(_Toggles):
    bl_label = "Hitchpoint"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_parent_id = "VIEW3D_PT_overlay"


CLASSES = (HITCHPOINT_PT_overlay, HITCHPOINT_PT_overlay_popover)
