"""Handles on the active point, for its ranges, its limits and a seat's surface."""

from typing import Any

import bpy
from mathutils import Matrix

from ..addon.overlay import handles
from ..addon.properties.objects import kind_of
from ..core.scenario.kinds import Kind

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
    def poll(cls, context: Any) -> bool:
        obj = context.object
        if not (
            obj
            and context.mode == "OBJECT"
            and kind_of(obj) in (Kind.SEAT, Kind.SOCKET, Kind.GRABBER)
        ):
            return False
        return bool(
            obj.select_get() and obj.is_editable and context.space_data.overlay.show_overlays
        )

    def setup(self, context: Any) -> None:
        self._options = []
        for _ in range(_MOST_HANDLES):
            gizmo: Any = self.gizmos.new("GIZMO_GT_move_3d")
            gizmo.draw_options, gizmo.scale_basis = {"FILL", "ALIGN_VIEW"}, 0.07
            gizmo.alpha, gizmo.alpha_highlight, gizmo.color_highlight = 0.9, 1.0, (1.0, 0.6, 0.15)
            self._options.append(gizmo.target_set_operator("hitchpoint.drag_handle"))

    def draw_prepare(self, context: Any) -> None:
        frame = handles.frame_of(context.object, context.scene)
        found = handles.handles_of(context.object, context.scene) if frame else []
        for index, gizmo in enumerate(self.gizmos):
            gizmo.hide = index >= len(found)
            if frame and not gizmo.hide:
                gizmo.matrix_basis = Matrix.Translation(frame @ found[index].position)
                gizmo.color = _COLOURS[type(found[index])]
                self._options[index].handle = found[index].key


CLASSES = (HITCHPOINT_GGT_handles,)
