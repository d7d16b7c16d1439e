"""The cue list."""

from __future__ import annotations

import bpy
from bpy.types import Context, UILayout

from ..addon.cues.cue_list import is_broken
from ..addon.properties.cues import AIMABLE, CHECKED, HitchpointCue, fields_in_use, target_of
from ..core.scenario.cues import ACTIONS, cue_label
from ..core.scenario.kinds import Kind
from .lists import ListRows, list_view
from .widgets import SidebarPanel, button_grid, fields, form, mute_toggle

_HANDS = "grab_now", "put_down", "give", "throw_at"


class HITCHPOINT_UL_cues(ListRows):
    shows = "cues"
    reserved = 30

    @staticmethod
    def row_text(item: HitchpointCue) -> str:
        do = item.action.lower()
        words = f"{cue_label(do)}: {item.subject.name if item.subject else '?'}"
        if target := target_of(item):
            words += f", {target.name}"
        return f"{item.frame}  {words}"

    @staticmethod
    def draw_row(layout: UILayout, item: HitchpointCue, text: str) -> None:
        row = layout.row(align=True)
        row.active = not item.mute
        row.alert = is_broken(bpy.context, item)
        icon = "ERROR" if row.alert else "NONE"
        row.label(text=text, icon=icon, translate=False)
        mute_toggle(row, item)


class HITCHPOINT_PT_cues(SidebarPanel):
    bl_label = "Cues"
    bl_order = 2
    jobs = ("ANIMATE",)

    def draw(self, context: Context) -> None:
        layout, data = form(self.layout), context.scene.hitchpoint
        grid = button_grid(layout, 2)
        for name in (
            "walk_and_sit",
            "get_out",
            "sit_now",
            "leave_now",
            *_HANDS,
            "go_limp",
            "get_up",
        ):
            grid.operator("hitchpoint." + name)
        row = layout.row()
        list_view(row, HITCHPOINT_UL_cues, data, "active_cue_index", rows=3, most=5)
        column = row.column(align=True)
        column.operator_menu_enum("hitchpoint.add_cue", "action", text="", icon="ADD")
        column.operator("hitchpoint.remove_cue", text="", icon="REMOVE")
        column.menu("HITCHPOINT_MT_cues", text="", icon="DOWNARROW_HLT")


class HITCHPOINT_MT_cues(bpy.types.Menu):
    bl_label = "Cues"
    bl_description = "Reorder the cues, throw straight ahead, add hands, or hide the markers"

    def draw(self, context: Context) -> None:
        layout = self.layout
        for way in ("UP", "DOWN"):
            text = f"Move {way.title()}"
            layout.operator("hitchpoint.move_cue", text=text, icon=f"TRIA_{way}").direction = way
        layout.separator()
        layout.operator("hitchpoint.throw_now")
        layout.operator("hitchpoint.add_hands")
        layout.separator()
        layout.prop(context.scene.hitchpoint, "show_markers")


class HITCHPOINT_PT_cue(SidebarPanel):
    bl_label = "Selected Cue"
    bl_parent_id = "HITCHPOINT_PT_cues"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        data = context.scene.hitchpoint
        return bool(0 <= data.active_cue_index < len(data.cues))

    def draw(self, context: Context) -> None:
        data = context.scene.hitchpoint
        _draw_cue(form(self.layout).column(), data.cues[data.active_cue_index])


def _draw_cue(layout: UILayout, cue: HitchpointCue) -> None:
    action = ACTIONS[cue.action.lower()]
    fields(layout, cue, "action", "frame")
    if cue.action in AIMABLE:
        fields(layout, cue, "aimed")
    is_aimed = action.targets and (cue.aimed or cue.action not in AIMABLE)
    for role in ("subject", "target") if is_aimed else ("subject",):
        fields(layout, cue, role)
        if getattr(cue, role) and getattr(cue, role).instance_type == "COLLECTION":
            fields(layout, cue, role + "_part")
    if cue.action == "ATTACH":
        if cue.target and cue.target.hitchpoint.kind == Kind.BODY:
            fields(layout, cue, "keep_pose")
            if not cue.keep_pose:
                fields(layout, cue, "position", "rotation_euler")
    else:
        if cue.action == "THROW" and not cue.aimed:
            fields(layout, cue, "use_impulse")
        fields(layout, cue, *(name for name in fields_in_use(cue) if name not in CHECKED))
    for name in (each for each in CHECKED if each in action.takes):
        row = layout.row(heading=cue.bl_rna.properties["use_" + name].name)
        row.prop(cue, "use_" + name, text="")
        fields(row, cue, name, active=getattr(cue, "use_" + name), text="")
