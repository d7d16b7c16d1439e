"""The drag behind every gizmo: one undo step, and Esc puts the value back."""

import math
from typing import Any

from bpy.props import StringProperty
from bpy.types import Context, Event, OperatorProperties
from bpy_extras import view3d_utils

from ..addon.overlay import handles
from ..addon.properties.generate import SettingsGroup
from ..addon.properties.objects import kind_of
from ..core.errors import RefusedError
from ..core.scenario.kinds import Kind
from .base import FRESH, Operator, Result, is_cancel, is_release


def _group(context: Context) -> SettingsGroup:
    """Returns the active point's settings."""
    group: SettingsGroup = getattr(context.object.hitchpoint, kind_of(context.object).lower())
    return group


class HITCHPOINT_OT_drag_handle(Operator):
    """Drag a setting of the active point"""

    bl_idname = "hitchpoint.drag_handle"
    bl_label = "Drag Setting"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    handle: StringProperty(name="Handle", description="The setting that is dragged", **FRESH)

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        obj = context.object
        usable = context.region_data and obj and obj.is_editable and kind_of(obj) != Kind.NONE
        return None if usable else "Select a point in the 3D Viewport"

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        obj = context.object
        group = getattr(obj.hitchpoint, kind_of(obj).lower(), None) if obj else None
        prop = group and group.bl_rna.properties.get(properties.handle.partition("[")[0])
        return f"{prop.name}: {prop.description}" if prop else cls.__doc__ or ""

    def run(self, context: Context) -> None:
        raise RefusedError("it needs the pointer; from a script, set the value itself")

    def invoke(self, context: Context, event: Event) -> Result:
        offered = handles.handles_of(context.object, context.scene)
        handle = next((each for each in offered if each.key == self.handle), None)
        matrix = handles.frame_of(context.object, context.scene)
        if handle is None or matrix is None:
            return {"CANCELLED"}
        self._handle = handle
        self._to_local = matrix.inverted()
        self._value = self._handle.read(_group(context))
        self._start = self._handle.stored(_group(context))
        self._last = self._value_under(context, event)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        handle, group = self._handle, _group(context)
        if is_cancel(event) or is_release(event):
            context.area.header_text_set(None)
            if is_cancel(event):
                for name, value in self._start.items():
                    setattr(group, name, value)
            context.area.tag_redraw()
            return {"FINISHED" if handle.stored(group) != self._start else "CANCELLED"}
        if event.type == "MOUSEMOVE" and (now := self._value_under(context, event)) is not None:
            change = now - (now if self._last is None else self._last)
            if isinstance(handle, handles.Turn):
                change = math.remainder(change, math.tau)
            self._value = self._value + change * (0.1 if event.shift else 1)
            self._last = now
            handle.write(group, handle.snapped(self._value) if event.ctrl else self._value)
            title = group.bl_rna.properties[handle.setting].name
            context.area.header_text_set(
                f"{title}: {handle.words(handle.read(group))}    Ctrl: snap    Shift: fine"
            )
            context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def _value_under(self, context: Context, event: Event) -> Any:
        """Returns the handle's value at the pointer: a number, a vector, or None if it has none."""
        view = context.region, context.region_data, (event.mouse_region_x, event.mouse_region_y)
        direction = self._to_local.to_3x3() @ view3d_utils.region_2d_to_vector_3d(*view)
        origin = self._to_local @ view3d_utils.region_2d_to_origin_3d(*view, clamp=100)
        return self._handle.value_at((origin, direction.normalized()))
