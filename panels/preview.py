"""Baking, and what happened in the bake."""

from bpy.types import Context, UILayout

from ..addon.bake.staleness import seems_out_of_date
from ..addon.properties.results import HitchpointEvent
from .lists import ListRows, list_view
from .widgets import SidebarPanel, paragraph

_MESSAGES_SHOWN = 4
_ICONS = {
    "attach": "CON_FLOOR", "detach": "LOOP_BACK", "connect": "LINKED", "disconnect": "UNLINKED",
    "break": "MOD_EXPLODE", "grab": "VIEW_PAN", "drop": "SORT_ASC", "throw": "CURVE_PATH",
    "grab_break": "MOD_EXPLODE", "destroy": "TRASH", "crush": "ERROR",
    "arrive": "CHECKMARK", "blocked": "ERROR", "give": "ARROW_LEFTRIGHT", "ragdoll": "PHYSICS",
    "get_up": "SORT_DESC", "eject": "MOD_EXPLODE", "make_dynamic": "RIGID_BODY",
    "end_of_rail": "NEXT_KEYFRAME", "train_collision": "MOD_EXPLODE",
}  # fmt: skip


class HITCHPOINT_PT_preview(SidebarPanel):
    bl_label = "Preview"
    bl_order = 3
    jobs = "ANIMATE", "RIDE"

    def draw(self, context: Context) -> None:
        layout = self.layout
        data, status = context.scene.hitchpoint, context.window_manager.hitchpoint
        stale = not (status.baking or status.playing) and seems_out_of_date(context.scene)
        column = layout.column(align=True)
        row = column.row(align=True)
        row.scale_y = 1.4
        if status.baking:
            row.progress(factor=status.progress, text=f"{status.progress:.0%}, Esc cancels")
        else:
            row.operator("hitchpoint.bake", text="Bake Again" if stale else "Bake", icon="PHYSICS")
        row = column.row(align=True)
        row.operator("hitchpoint.clear_bake", text="Clear", icon="X")
        row.operator("hitchpoint.apply_bake", text="Apply", icon="KEYINGSET")
        row.operator("hitchpoint.remove_applied", text="", icon="KEY_DEHLT")
        row = layout.row()
        row.prop(data, "auto_update")
        row.prop(data, "rate", text="Hz")
        if data.auto_update and status.update_error:
            paragraph(layout.box(), context, status.update_error, "CANCEL")
        if status.playing:
            layout.label(text="Off while you play", icon="PLAY")
        elif stale:
            row = layout.row()
            row.alert = not data.auto_update or bool(status.update_error)
            row.label(text="Out of date: the scene has changed", icon="TIME")
        elif data.bake_summary:
            layout.label(text=f"Up to date: {data.bake_summary.lower()}", icon="CHECKMARK")
        for message in data.messages[:_MESSAGES_SHOWN]:
            paragraph(layout.box(), context, message.text, "ERROR")
        if len(data.messages) > _MESSAGES_SHOWN:
            layout.label(text=f"{len(data.messages) - _MESSAGES_SHOWN} more in the Info editor")


class HITCHPOINT_UL_events(ListRows):
    shows = "events"

    @staticmethod
    def row_text(item: HitchpointEvent) -> str:
        return f"{item.frame}  {item.text}"

    @staticmethod
    def draw_row(layout: UILayout, item: HitchpointEvent, text: str) -> None:
        icon = _ICONS.get(item.type, "ERROR")
        layout.label(text=text, icon=icon, translate=False)


class HITCHPOINT_PT_events(SidebarPanel):
    bl_label = "Events"
    bl_parent_id = "HITCHPOINT_PT_preview"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.scene.hitchpoint.events)

    def draw(self, context: Context) -> None:
        layout = self.layout
        data = context.scene.hitchpoint
        list_view(layout, HITCHPOINT_UL_events, data, "active_event_index", rows=2, most=5)
        event = data.events[min(data.active_event_index, len(data.events) - 1)]
        if len(event.text) > 24:  # The list cuts it short.
            paragraph(layout, context, event.text)
