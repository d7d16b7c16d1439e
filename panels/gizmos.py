"""Handles for the active point's ranges, limits and surface, the goals of walks, and rails' sections."""

from bpy.types import Context, GizmoGroup, OperatorProperties
from mathutils import Matrix

from ..addon.cues.goals import draggable_goals
from ..addon.editing.placing import tool_is_in_hand
from ..addon.overlay import handles
from ..addon.overlay.rails import SECTION_COLOURS
from ..addon.overlay.routes import ROUTE
from ..addon.overlay.section_ends import ends_of
from ..addon.properties.objects import kind_of
from ..core.scenario.kinds import Kind

_KINDS = (Kind.SEAT, Kind.SOCKET, Kind.GRABBER)
_MOST_HANDLES, _MOST_GOALS, _MOST_ENDS = 6, 40, 64
_COLOURS = {
    handles.Slide: (0.35, 0.78, 1.0),
    handles.Corner: (1.0, 1.0, 1.0),
    handles.Turn: (1.0, 0.85, 0.2),
}


class _Handles(GizmoGroup):
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    def add_handle(self, operator: str) -> OperatorProperties:
        """Adds a dot that starts an operator, and returns that operator's properties."""
        gizmo = self.gizmos.new("GIZMO_GT_move_3d")
        gizmo.draw_options = {"FILL", "ALIGN_VIEW"}  # type: ignore[attr-defined]
        gizmo.scale_basis = 0.07
        gizmo.alpha, gizmo.alpha_highlight, gizmo.color_highlight = 0.9, 1.0, (1.0, 0.6, 0.15)
        options: OperatorProperties = gizmo.target_set_operator(operator)
        return options


class HITCHPOINT_GGT_handles(_Handles):
    bl_label = "Hitchpoint Handles"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        if not obj or context.mode != "OBJECT" or kind_of(obj) not in _KINDS:
            return False
        if tool_is_in_hand(context):  # A click is then meant to place the next point.
            return False
        return obj.select_get() and obj.is_editable and context.space_data.overlay.show_overlays

    def setup(self, context: Context) -> None:
        self._options = [self.add_handle("hitchpoint.drag_handle") for _ in range(_MOST_HANDLES)]

    def draw_prepare(self, context: Context) -> None:
        matrix = handles.frame_of(context.object, context.scene)
        found = handles.handles_of(context.object, context.scene) if matrix else []
        for index, gizmo in enumerate(self.gizmos):
            gizmo.hide = index >= len(found)
            if matrix and not gizmo.hide:
                gizmo.matrix_basis = Matrix.Translation(matrix @ found[index].position)
                gizmo.color = _COLOURS[type(found[index])]
                self._options[index].handle = found[index].key


class HITCHPOINT_GGT_goals(_Handles):
    bl_label = "Hitchpoint Goals"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if context.mode != "OBJECT" or tool_is_in_hand(context) or not draggable_goals(context):
            return False
        show, status = context.scene.hitchpoint.overlay, context.window_manager.hitchpoint
        is_drawn = show.enabled and show.routes and context.space_data.overlay.show_overlays
        return bool(is_drawn and not (status.baking or status.playing))

    def setup(self, context: Context) -> None:
        self._options = [self.add_handle("hitchpoint.drag_goal") for _ in range(_MOST_GOALS)]

    def draw_prepare(self, context: Context) -> None:
        goals = draggable_goals(context)
        for index, gizmo in enumerate(self.gizmos):
            gizmo.hide = index >= len(goals)
            if not gizmo.hide:
                gizmo.matrix_basis = Matrix.Translation(goals[index].position)
                gizmo.color, gizmo.scale_basis = ROUTE[:3], 0.1
                self._options[index].cue = goals[index].cue_index


class HITCHPOINT_GGT_sections(_Handles):
    bl_label = "Hitchpoint Sections"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if context.mode != "OBJECT" or not context.object or kind_of(context.object) != Kind.RAIL:
            return False
        show, status = context.scene.hitchpoint.overlay, context.window_manager.hitchpoint
        is_drawn = show.enabled and show.rails and context.space_data.overlay.show_overlays
        return bool(is_drawn and not (status.baking or status.playing))

    def setup(self, context: Context) -> None:
        self._options = [self.add_handle("hitchpoint.drag_section") for _ in range(_MOST_ENDS)]

    def draw_prepare(self, context: Context) -> None:
        ends = ends_of(context)
        for index, gizmo in enumerate(self.gizmos):
            gizmo.hide = index >= len(ends)
            if not gizmo.hide:
                end, options = ends[index], self._options[index]
                gizmo.matrix_basis = Matrix.Translation(end.position)
                gizmo.color, gizmo.scale_basis = SECTION_COLOURS[end.type][:3], 0.1
                options.section, options.end = end.section, end.name
