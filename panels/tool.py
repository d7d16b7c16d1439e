"""The toolbar's Place Point tool."""

import contextlib
from pathlib import Path

import bpy
from bpy.types import Context, UILayout, WorkSpaceTool

from ..addon.editing import placing
from ..addon.editing.aiming import PlacementOptions
from ..addon.editing.presets import presets_for
from ..addon.editing.surface_snaps import snapped
from ..addon.overlay import cursor
from ..addon.scene.matrices import are_sound, as_array
from ..core.errors import HitchpointError
from ..core.scenario.kinds import Kind

ID = placing.TOOL


def kind_in_hand(context: Context) -> str:
    """Returns the kind that the tool would place, or "" if another tool is active."""
    if not placing.tool_is_in_hand(context):
        return ""
    tool = context.workspace.tools.from_space_view3d_mode("OBJECT")
    return str(tool.operator_properties("hitchpoint.place_point").kind)


class PlacePoint(bpy.types.WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = ID
    bl_label = "Place Point"
    bl_description = "Click a surface to place a seat, socket or grab point there. Drag to turn it"
    bl_icon = str(Path(__file__).with_name("place_point"))  # Blender adds ".dat".
    bl_cursor = "CROSSHAIR"
    bl_keymap = (("hitchpoint.place_point", {"type": "LEFTMOUSE", "value": "PRESS"}, None),)

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, tool: WorkSpaceTool) -> None:
        options = tool.operator_properties("hitchpoint.place_point")
        layout.prop(options, "kind", expand=context.region.type == "TOOL_HEADER")
        layout.prop(options, "name", placeholder=Kind(options.kind).noun.title())
        if options.kind == Kind.SOCKET:
            layout.prop(options, "type", placeholder="Default")
            layout.prop(options, "polarity")
        if options.kind != Kind.GRAB:
            layout.prop(options, "preset", placeholder="Default")
        layout.prop(options, "snap")
        if options.snap == "GRID":
            layout.prop(options, "grid_size")
        if options.kind == Kind.SEAT:
            layout.prop(options, "fit")

    @staticmethod
    def draw_cursor(context: Context, tool: WorkSpaceTool, pointer: tuple[int, int]) -> None:
        """Draws the point that a click would place. `pointer` is in the window's pixels."""
        context = bpy.context
        options = tool.operator_properties("hitchpoint.place_point")
        if placing.turning:
            cursor.draw_at(context, *placing.turning[0])
            return
        if context.region_data is None or context.window.modal_operators:
            return
        within = pointer[0] - context.region.x, pointer[1] - context.region.y
        hit = cursor.hit_under(context, within)
        if hit is None or not are_sound(as_array(hit.obj.matrix_world)):
            return
        kind = Kind(options.kind)
        known = presets_for(kind).values() if options.preset else ()
        preset = next((each for each in known if each.name == options.preset), None)
        snap = "FACE" if options.use_face_center else options.snap
        # The click says why it can't be placed; a cursor has nowhere to.
        with contextlib.suppress(HitchpointError):
            hit = snapped(context, hit, snap, options.grid_size)
            placement = PlacementOptions(kind, options.polarity, preset, fit=options.fit)
            cursor.draw_at(context, hit, placement)


def register() -> None:
    bpy.utils.register_tool(PlacePoint, separator=True)


def unregister() -> None:
    put_down(ID)
    bpy.utils.unregister_tool(PlacePoint)


def put_down(name: str) -> None:
    """Leaves a tool in every window, before it is removed. Its cursor would go on being drawn."""
    context = bpy.context
    for window in context.window_manager.windows:
        tool = window.workspace.tools.from_space_view3d_mode("OBJECT")
        if not tool or tool.idname != name:
            continue
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                with context.temp_override(window=window, area=area):
                    bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
