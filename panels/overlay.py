"""The overlay's toggles, in the Viewport Overlays popover and in the sidebar."""

import bpy
from bpy.types import Context

from .widgets import SidebarPanel, button_grid

_TOGGLES = (
    "seats", "sitters", "sockets", "grabs", "ranges", "limits", "links", "labels", "path", "readout",
    "routes", "rails",
)  # fmt: skip


class _Toggles(bpy.types.Panel):
    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.scene.hitchpoint.overlay, "enabled", text="")

    def draw(self, context: Context) -> None:
        show = context.scene.hitchpoint.overlay
        grid = button_grid(self.layout, 2)
        if context.space_data:
            grid.active = show.enabled and context.space_data.overlay.show_overlays
        for name in _TOGGLES:
            grid.prop(show, name)
        grid.prop(show, "shapes", text="Shapes")
        grid.prop(show, "only_selected")
        self.layout.prop(show, "sitter")


class HITCHPOINT_PT_overlay(_Toggles, SidebarPanel):
    bl_label = "Overlay"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 8


class HITCHPOINT_PT_overlay_popover(_Toggles):
    bl_label = "Hitchpoint"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_parent_id = "VIEW3D_PT_overlay"
