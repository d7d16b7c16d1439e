"""A seat's settings, and a character's bones."""

from __future__ import annotations

import bpy
from bpy.types import UILayout

from ..addon.properties.generate import SettingsGroup, label
from ..addon.properties.objects import HitchpointFilter, is_moved_pin
from ..core.scenario.kinds import Kind
from ..core.skeleton.limbs import ROLES
from .lists import ListRows, list_view
from .objects import Subpanel
from .widgets import fields, paragraph

_FILTER_FIELDS = {
    "PIN": ("place", "use_rotation", "adapt"),
    "BOX": ("place", "size"),
    "ROTATION": ("place", "swing_limit", "twist_limits"),
    "OFFSET": ("position", "rotation_euler"),
    "SMOOTH": ("time",),
    "SPEED": ("max_speed",),
}


class _SeatSection(Subpanel):
    bl_options = {"DEFAULT_CLOSED"}
    kinds = (Kind.SEAT,)


class HITCHPOINT_PT_entering(_SeatSection):
    bl_label = "Entering"

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        fields(layout, settings, "enter_distance", text="Distance")
        fields(layout, settings, "entry")
        fields(
            layout, settings, "auto_enter", "allowed_tags", "update_order", "min_scale", "max_scale"
        )


class HITCHPOINT_PT_placing(_SeatSection):
    bl_label = "Placing"

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        positioned = settings.position_node != "NONE"
        fields(layout, settings, "position_node")
        fields(layout, settings, "position_reference", active=positioned, text="Reference")
        fields(layout, settings, "rotation_node")
        fields(layout, settings, "rotation_reference", text="Reference")
        unrotated = settings.rotation_node == "NONE"
        fields(layout, settings, "preserve_up_on_enter", active=unrotated, text="Keep Own Up")
        fields(layout, settings, "parent_space")


class HITCHPOINT_PT_leaving(_SeatSection):
    bl_label = "Leaving"

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        mode = settings.restore_mode
        fields(layout, settings, "restore_mode", text="Restore")
        fields(layout, settings, "restore_node", active=mode != "NONE", text="Node")
        referenced = mode in ("REFERENCE", "EXIT_POINT")
        fields(layout, settings, "restore_reference", active=referenced, text="Reference")
        fields(layout, settings, "preserve_up_on_exit", active=mode == "NONE", text="Right Slowly")
        fields(layout, settings, "stand_clear", active=mode == "NONE")
        fields(layout, settings, "jump_to_exit")
        fields(layout, settings, "max_g", text="Eject Above (g)")
        fields(layout, settings, "release_on_destroy", text="Rider Survives")


class HITCHPOINT_PT_seat_surface(_SeatSection):
    bl_label = "Surface"

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        layout.operator("hitchpoint.fit_seats", text="Fit to Furniture", icon="SNAP_FACE")
        fields(layout, settings, "back_angle", "back", "knee", "foot", "side_offset", "sit_back")
        layout.prop(bpy.context.scene.hitchpoint.overlay, "sitter")


class HITCHPOINT_UL_filters(ListRows):
    shows = "filters"

    @staticmethod
    def row_text(item: HitchpointFilter) -> str:
        return f"{label(item.node.lower())}: {label(item.type.lower())}"

    @staticmethod
    def draw_row(layout: UILayout, item: HitchpointFilter, text: str) -> None:
        layout.alert = item.type in ("PIN", "BOX") and item.place is None
        icon = "PINNED" if item.type == "PIN" else "FILTER"
        layout.label(text=text, icon="ERROR" if layout.alert else icon)


class HITCHPOINT_PT_filters(Subpanel):
    bl_label = "Pose Filters"
    kinds = (Kind.SEAT,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        layout.operator("hitchpoint.add_pins", icon="PINNED")
        row = layout.row()
        list_view(row, HITCHPOINT_UL_filters, settings, "active_filter_index", rows=4, most=5)
        column = row.column(align=True)
        column.operator_menu_enum("hitchpoint.add_filter", "type", text="", icon="ADD")
        column.operator("hitchpoint.remove_filter", text="", icon="REMOVE")
        if settings.active_filter_index < len(settings.filters):
            entry = settings.filters[settings.active_filter_index]
            fields(
                layout, entry, "node", "type", *_FILTER_FIELDS[entry.type], "priority", "required"
            )
            if entry.adapt and entry.place and is_moved_pin(settings.id_data, entry.place):
                note = "You have moved this pin, so it stays there for every rider."
                paragraph(layout, bpy.context, note, "INFO")


class HITCHPOINT_PT_bones(Subpanel):
    bl_label = "Bones"
    kinds = (Kind.CHARACTER,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        obj = settings.id_data
        family = (obj,) if obj.type == "ARMATURE" else obj.children_recursive
        rigs = [each for each in family if each.type == "ARMATURE"]
        rig = max(rigs, key=lambda each: len(each.data.bones), default=None)
        if rig is None:
            note = "It has no armature, so it rides without bending."
            paragraph(layout, bpy.context, note, "INFO")
            return
        for problem in bpy.context.window_manager.hitchpoint.problems:
            if problem.subject == obj.name and problem.code in ("RIG_BONES", "NOT_HUMANOID"):
                paragraph(layout, bpy.context, problem.text, "ERROR")
        layout.operator("hitchpoint.find_bones", icon="VIEWZOOM")
        column = layout.column(align=True)
        for role in ROLES:
            if role.endswith(("thigh", "upper_arm")):
                column.separator()
            text = label(role).replace("Upper Arm", "Arm")
            column.prop_search(settings.bones, role, rig.data, "bones", text=text)


class HITCHPOINT_PT_riding(Subpanel):
    bl_label = "Riding"
    kinds = (Kind.CHARACTER,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        fields(layout, settings, "sway", "grip")


class HITCHPOINT_PT_tracked(Subpanel):
    bl_label = "Animated by Hand"
    bl_options = {"DEFAULT_CLOSED"}
    kinds = (Kind.CHARACTER,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        fields(layout, settings, "tracked")
