"""Operators that only lead somewhere in Blender's own interface."""

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, OperatorProperties, SpaceProperties

from ..addon.editing.placing import TOOL
from ..addon.properties.objects import POINT_ITEMS
from ..core.scenario.kinds import Kind
from .base import FRESH, Operator

_PLACE = "hitchpoint.place_point"


class HITCHPOINT_OT_use_tool(Operator):
    """Pick up the Place Point tool, or put it down again"""

    bl_idname = "hitchpoint.use_tool"
    bl_label = "Place Points"
    bl_options = {"INTERNAL"}

    kind: EnumProperty(name="Kind", description="What it places", items=POINT_ITEMS, **FRESH)

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        usable = context.mode == "OBJECT" and context.area and context.area.type == "VIEW_3D"
        return None if usable else "It works in the 3D Viewport, in Object Mode"

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return f"Place a {Kind(properties.kind).noun} wherever you click on a model. Press again to stop"

    def run(self, context: Context) -> None:
        tools = context.workspace.tools
        tool = tools.from_space_view3d_mode("OBJECT", create=True)
        context.area.tag_redraw()
        if tool.idname == TOOL and tool.operator_properties(_PLACE).kind == self.kind:
            bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
            return
        bpy.ops.wm.tool_set_by_id(name=TOOL)
        options = tools.from_space_view3d_mode("OBJECT").operator_properties(_PLACE)
        if options.kind != self.kind:
            options.kind, options.preset, options.name = self.kind, "", ""


class HITCHPOINT_OT_show_settings(Operator):
    """Show all of the active object's settings, in the Physics tab of the Properties editor"""

    bl_idname = "hitchpoint.show_settings"
    bl_label = "All Settings"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        if context.object is None:
            return "Select an object"
        return None if _editors(context) else "Open a Properties editor, or unpin one"

    def run(self, context: Context) -> None:
        if not any(map(_show_physics, _editors(context))):
            fix = "turn it on under Visible Tabs, in the menu at the editor's top right"
            name = context.object.name
            self.warn([f'the Properties editor has no Physics tab for "{name}"; {fix}'])


def _show_physics(editor: SpaceProperties) -> bool:
    if not editor.show_properties_physics:
        return False
    try:
        editor.context = "PHYSICS"
    except TypeError:  # Blender has no other way to ask which tabs an editor has now.
        return False
    return True


def _editors(context: Context) -> list[SpaceProperties]:
    """Returns the screen's Properties editors that aren't pinned."""
    if bpy.app.background or not context.screen:
        return []
    spaces = (area.spaces.active for area in context.screen.areas)
    return [each for each in spaces if isinstance(each, SpaceProperties) and not each.use_pin_id]
