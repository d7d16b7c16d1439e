"""The toolbar's Build tool."""

from pathlib import Path

import bpy
from bpy.types import Context, UILayout, WorkSpaceTool

from ..addon.overlay import building
from .tool import put_down

_CLICK = {"type": "LEFTMOUSE", "value": "CLICK"}
_AT_POINTER = {"properties": [("use_pointer", True)]}


class Build(bpy.types.WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = building.TOOL
    bl_label = "Build"
    bl_description = (
        "Click an open socket to add a piece, or Shift-click to repeat the last. Drag a piece to "
        "snap it, or double-click to swap it"
    )
    bl_icon = str(Path(__file__).with_name("build"))  # Blender adds ".dat".
    # Ours pass on what isn't on a socket or a piece, so selecting works as it does in other tools.
    bl_options = {"KEYMAP_FALLBACK"}
    bl_keymap = (
        ("hitchpoint.attach_piece", _CLICK, _AT_POINTER),
        ("hitchpoint.repeat_piece", {**_CLICK, "shift": True}, _AT_POINTER),
        ("hitchpoint.swap_piece", {"type": "LEFTMOUSE", "value": "DOUBLE_CLICK"}, None),
        ("hitchpoint.drag_piece", {"type": "LEFTMOUSE", "value": "CLICK_DRAG"}, None),
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, tool: WorkSpaceTool) -> None:
        layout.label(text="Click a + to add a piece, or Shift-click to repeat")

    @staticmethod
    def draw_cursor(context: Context, tool: WorkSpaceTool, pointer: tuple[int, int]) -> None:
        context = bpy.context
        if context.region_data and not context.window.modal_operators:
            building.draw_hovered(context, pointer)


def register() -> None:
    bpy.utils.register_tool(Build)


def unregister() -> None:
    put_down(building.TOOL)
    bpy.utils.unregister_tool(Build)
