"""The settings of grabbers and grab points."""

from __future__ import annotations

from bpy.types import UILayout

from ..addon.properties.generate import SettingsGroup
from ..core.scenario.kinds import Kind
from .objects import Subpanel
from .widgets import fields


class HITCHPOINT_PT_grip(Subpanel):
    bl_label = "Grip"
    kinds = (Kind.GRAB,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        fields(layout, settings, "hand")


class HITCHPOINT_PT_reach(Subpanel):
    bl_label = "Reach"
    kinds = (Kind.GRABBER,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        fields(
            layout,
            settings,
            "max_grab_point_distance",
            active=settings.hand == "NONE",
            text="Distance",
        )
        fields(layout, settings, "grab_any_object_with_size", text="Max Size")


class HITCHPOINT_PT_hold(Subpanel):
    bl_label = "Hold"
    kinds = (Kind.GRABBER,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        fields(layout, settings, "attach_to", active=settings.hand == "NONE", text="Hold Point")
        spring = layout.column()
        spring.active = settings.hold == "SPRING"
        fields(spring, settings, "spring_stiffness", text="Stiffness (Hz)")
        fields(spring, settings, "spring_damping", text="Damping")
        fields(spring, settings, "max_force")
        fields(layout, settings, "break_distance")
        fields(layout, settings, "break_delay", active=settings.break_distance > 0)
