"""The top and the bottom of the 3D Viewport's sidebar: the job with its tools, and export."""

from bpy.types import Context, Object, UILayout

from ..addon.properties.objects import kind_of
from ..core.scenario.kinds import KINDS, POINT_KINDS, Kind
from .kits import draw_kit_tools
from .objects import paused_note
from .tool import kind_in_hand
from .widgets import SidebarPanel, fields, form


class HITCHPOINT_PT_set_up(SidebarPanel):
    bl_label = "Set Up"
    bl_order = 0

    def draw(self, context: Context) -> None:
        layout, status = self.layout, context.window_manager.hitchpoint
        layout.row().prop(status, "job", expand=True)
        _TOOLS[status.job](layout, context)
        if context.active_object and kind_of(context.active_object) != Kind.NONE:
            _draw_active(layout.box(), context, context.active_object)


def _draw_placing(layout: UILayout, context: Context) -> None:
    placing = context.mode == "OBJECT"
    column = layout.column(align=True)
    hint = "Pick a point, then click the model" if placing else "On the selected faces or bones"
    column.label(text=hint)
    row = column.row(align=True)
    row.scale_y = 1.3
    for kind in POINT_KINDS:
        operator = "hitchpoint.use_tool" if placing else "hitchpoint.points_from_selection"
        pressed = placing and kind == kind_in_hand(context)
        icon = KINDS[kind].icon
        row.operator(operator, text=kind.title(), icon=icon, depress=pressed).kind = kind
    row = layout.row(align=True)
    row.operator("hitchpoint.make_body", text="Body")
    row.operator("hitchpoint.snap_together", text="Snap")
    row.operator_menu_enum("hitchpoint.make_joint", "type", text="Joint")
    row.menu("HITCHPOINT_MT_points", text="", icon="DOWNARROW_HLT")
    column = layout.column(align=True)
    row = column.row(align=True)
    row.operator("hitchpoint.find_seats", icon="VIEWZOOM")
    row.operator("hitchpoint.fit_seats", icon="SNAP_FACE")
    column.operator("hitchpoint.adopt_empties", icon="IMPORT")


def _draw_cast(layout: UILayout, context: Context) -> None:
    column = layout.column(align=True)
    column.label(text="Make the selection a")
    row = column.row(align=True)
    for kind in (Kind.BODY, Kind.CHARACTER, Kind.GRABBER):
        row.operator(f"hitchpoint.make_{kind.lower()}", text=kind.title())
    layout.operator("hitchpoint.add_mannequin", text="Mannequin", icon="ADD")


_TOOLS = {"PLACE": _draw_placing, "KIT": draw_kit_tools, "ANIMATE": _draw_cast, "RIDE": _draw_cast}


def _draw_active(box: UILayout, context: Context, obj: Object) -> None:
    kind = kind_of(obj)
    row = box.row()
    row.label(text=obj.name, icon=KINDS[kind].icon, translate=False)
    if kind in (Kind.SEAT, Kind.SOCKET):
        row.popover("HITCHPOINT_PT_presets", text="Presets")
    row.operator("hitchpoint.show_settings", text="", icon="PROPERTIES")
    if kind == Kind.BODY:
        fields(form(box), obj.hitchpoint.body, "motion", "shape")
    elif kind == Kind.SOCKET:
        fields(form(box), obj.hitchpoint.socket, "polarity", "type")
    if kind in POINT_KINDS:
        fields(form(box), obj.hitchpoint, "export_name")
    if kind == Kind.SEAT:
        form(box).prop(context.scene.hitchpoint.overlay, "sitter")
    paused_note(box, context, obj)


class HITCHPOINT_PT_export(SidebarPanel):
    bl_label = "Export"
    bl_order = 7

    def draw(self, context: Context) -> None:
        layout = self.layout
        column = layout.column(align=True)
        row = column.row(align=True)
        row.operator("hitchpoint.export_godot", text="Godot")
        for target in ("UNREAL", "UNITY"):
            row.operator("hitchpoint.export_fbx", text=target.title()).target = target
        column.operator("hitchpoint.export_kit", text="Whole Kit", icon="ASSET_MANAGER")
        row = layout.row(align=True)
        row.operator("hitchpoint.export_attachments", text="Attachments", icon="EXPORT")
        row.operator("hitchpoint.export_scenario", text="Scenario", icon="FILE")
