"""Dragging the goal of a Walk To cue over the scenery."""

from bpy.props import IntProperty
from bpy.types import Context, Event
from bpy_extras import view3d_utils
from mathutils import Vector

from ..addon.cues import goals
from ..core.errors import RefusedError
from .base import FRESH, Operator, Result, is_cancel, is_release


class HITCHPOINT_OT_drag_goal(Operator):
    """Drag the place that a character walks to"""

    bl_idname = "hitchpoint.drag_goal"
    bl_label = "Drag Goal"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    cue: IntProperty(name="Cue", description="Its place in the cue list, from 0", **FRESH)

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.region_data else "It works in the 3D Viewport"

    def run(self, context: Context) -> None:
        raise RefusedError("it needs the pointer; from a script, set the cue's position")

    def invoke(self, context: Context, event: Event) -> Result:
        goal = next(
            (each for each in goals.draggable_goals(context) if each.cue_index == self.cue), None
        )
        if goal is None:
            return {"CANCELLED"}
        data = context.scene.hitchpoint
        data.active_cue_index = self.cue
        self._start, self._level = data.cues[self.cue].position[:], goal.position.z
        self._pressed_at = _pointer(event)
        self._is_moved = False
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        if is_cancel(event) or is_release(event):
            if is_cancel(event) and self._is_moved:
                context.scene.hitchpoint.cues[self.cue].position = self._start
            context.area.tag_redraw()
            return {"FINISHED" if is_release(event) and self._is_moved else "CANCELLED"}
        slack = context.preferences.inputs.drag_threshold_mouse
        is_drag = self._is_moved or (_pointer(event) - self._pressed_at).length > slack
        if event.type == "MOUSEMOVE" and is_drag:
            view = context.region, context.region_data, _pointer(event)[:]
            origin = view3d_utils.region_2d_to_origin_3d(*view, clamp=context.space_data.clip_end)
            direction = view3d_utils.region_2d_to_vector_3d(*view)
            if place := goals.ground_along(context, origin, direction, self._level):
                goals.move_goal(context.scene, self.cue, place)
                self._is_moved = True
                context.area.tag_redraw()
        return {"RUNNING_MODAL"}


def _pointer(event: Event) -> Vector:
    return Vector((event.mouse_region_x, event.mouse_region_y))
