"""The drag behind every gizmo: one undo step, and Esc puts the value back."""

import math
from typing import Any

from bpy.props import StringProperty
from bpy_extras import view3d_utils

from ..addon.overlay import handles
from ..addon.properties.objects import kind_of
from ..core.errors import RefusedError
from ..core.scenario.kinds import Kind
from .base import FRESH, Operator


def _group(context: Any) -> Any:
    return getattr(context.object.hitchpoint, kind_of(context.object).lower())


class HITCHPOINT_OT_drag_handle(Operator):
    """Drag a setting of the active point"""

    bl_idname = "hitchpoint.drag_handle"
    bl_label = "Drag Setting"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    handle: StringProperty(name="Handle", description="The setting that is dragged", **FRESH)

    @classmethod
    def poll_reason(cls, context: Any) -> str | None:
        usable = context.region_data and context.object and context.object.is_editable
        return (
            None
            if usable and kind_of(context.object) != Kind.NONE
            else "Select a point in the 3D Viewport"
        )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        group = context.object and getattr(
            context.object.hitchpoint, kind_of(context.object).lower(), None
        )
        prop = group and group.bl_rna.properties.get(properties.handle.partition("[")[0])
        return f"{prop.name}: {prop.description}" if prop else cls.__doc__ or ""

    def run(self, context: Any) -> None:
        raise RefusedError("it needs the pointer; from a script, set the value itself")

    def invoke(self, context: Any, event: Any) -> set[Any]:
        found = [
            each
            for each in handles.handles_of(context.object, context.scene)
            if each.key == self.handle
        ]
        frame = handles.frame_of(context.object, context.scene)
        if not found or frame is None:
            return {"CANCELLED"}
        self._handle, self._back = found[0], frame.inverted()
        self._value = self._handle.read(_group(context))
        self._start = self._handle.stored(_group(context))
        self._last = self._under(context, event)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        handle, group = self._handle, _group(context)
        if event.type in ("ESC", "RIGHTMOUSE") or (event.type, event.value) == (
            "LEFTMOUSE",
            "RELEASE",
        ):
            context.area.header_text_set(None)
            if event.type != "LEFTMOUSE":
                for name, value in self._start.items():
                    setattr(group, name, value)
            context.area.tag_redraw()
            return {"FINISHED" if handle.stored(group) != self._start else "CANCELLED"}
        if event.type == "MOUSEMOVE" and (now := self._under(context, event)) is not None:
            change = now - (now if self._last is None else self._last)
            if isinstance(handle, handles.Turn):
                change = math.remainder(change, math.tau)
            self._value, self._last = self._value + change * (0.1 if event.shift else 1), now
            handle.write(group, handle.snapped(self._value) if event.ctrl else self._value)
            title = group.bl_rna.properties[handle.setting].name
            context.area.header_text_set(
                f"{title}: {handle.words(handle.read(group))}    Ctrl: snap    Shift: fine"
            )
            context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def _under(self, context: Any, event: Any) -> Any:
        view = context.region, context.region_data, (event.mouse_region_x, event.mouse_region_y)
        direction = self._back.to_3x3() @ view3d_utils.region_2d_to_vector_3d(*view)
        origin = self._back @ view3d_utils.region_2d_to_origin_3d(*view, clamp=100)
        return self._handle.value_at((origin, direction.normalized()))


CLASSES = (HITCHPOINT_OT_drag_handle,)
