"""The buttons for setting up a kit, and for building with it."""

from bpy.types import Context, Menu, UILayout

from ..addon.overlay import building
from ..core.scenario.kinds import KINDS, Kind


def draw_kit_tools(layout: UILayout, context: Context) -> None:
    """Draws the kit's buttons, in the order of the job."""
    column = layout.column(align=True)
    column.label(text="Select the kit's models")
    row = column.row(align=True)
    row.operator("hitchpoint.add_side_sockets", icon="SNAP_FACE_CENTER")
    row.operator("hitchpoint.copy_sockets", text="", icon="COPYDOWN")
    column.operator("hitchpoint.make_pieces", icon="OUTLINER_COLLECTION")
    column = layout.column(align=True)
    row = column.row(align=True)
    row.scale_y = 1.3
    row.operator(
        "hitchpoint.use_build_tool", icon="MOD_BUILD", depress=building.is_in_hand(context)
    )
    row = column.row(align=True)
    row.operator("hitchpoint.attach_piece", text="Add", icon="ADD")
    row.operator("hitchpoint.repeat_piece", text="Repeat")
    row.operator("hitchpoint.swap_piece", text="Swap")
    row = layout.row(align=True)
    row.operator(
        "hitchpoint.use_tool", text="Socket", icon=KINDS[Kind.SOCKET].icon
    ).kind = Kind.SOCKET
    row.operator("hitchpoint.snap_together", text="Snap", icon="SNAP_ON")
    row.menu("HITCHPOINT_MT_points", text="", icon="DOWNARROW_HLT")


class HITCHPOINT_MT_kit(Menu):
    bl_label = "Kit"
    bl_description = "Make a kit's pieces, and build with them"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        layout.operator("hitchpoint.make_pieces", icon="OUTLINER_COLLECTION")
        layout.operator("hitchpoint.use_build_tool", text="Build Tool", icon="MOD_BUILD")
        layout.separator()
        layout.operator("hitchpoint.attach_piece", icon="ADD")
        layout.operator("hitchpoint.repeat_piece", icon="DUPLICATE")
        layout.operator("hitchpoint.swap_piece", icon="FILE_REFRESH")
