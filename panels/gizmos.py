"""Handles on the active point, for its ranges, its limits and a seat's surface."""

import bpy
from bpy.types import Context
from mathutils import Matrix

from ..addon.editing.placing import tool_is_in_hand
from ..addon.overlay import handles
from ..addon.properties.objects import kind_of
from ..core.scenario.kinds import Kind

_KINDS = (Kind.SEAT, Kind.SOCKET, Kind.GRABBER)
_MOST_HANDLES = 5
_COLOURS = {
    handles.Slide: (0.35, 0.78, 1.0),
    handles.Corner: (1.0, 1.0, 1.0),
    handles.Turn: (1.0, 0.85, 0.2),
}


class HITCHPOINT_GGT_handles(bpy.types.GizmoGroup):
    bl_label = "Hitchpoint Handles"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        if not obj or context.mode != "OBJECT" or kind_of(obj) not in _KINDS:
            return False
        if tool_is_in_hand(context):  # A click is then meant to place the next point.
            return False
        return obj.select_get() and obj.is_editable and context.space_data.overlay.show_overlays

    def setup(self, context: Context) -> None:
        self._options = []
        for _ in range(_MOST_HANDLES):
            gizmo = self.gizmos.new("GIZMO_GT_move_3d")
            gizmo.draw_options = {"FILL", "ALIGN_VIEW"}  # type: ignore[attr-defined]
            gizmo.scale_basis = 0.07
            gizmo.alpha, gizmo.alpha_highlight, gizmo.color_highlight = 0.9, 1.0, (1.0, 0.6, 0.15)
            self._options.append(gizmo.target_set_operator("hitchpoint.drag_handle"))

    def draw_prepare(self, context: Context) -> None:
        matrix = handles.frame_of(context.object, context.scene)
        found = handles.handles_of(context.object, context.scene) if matrix else []
        for index, gizmo in enumerate(self.gizmos):
            gizmo.hide = index >= len(found)
            if matrix and not gizmo.hide:
                gizmo.matrix_basis = Matrix.Translation(matrix @ found[index].position)
                gizmo.color = _COLOURS[type(found[index])]
                self._options[index].handle = found[index].key
