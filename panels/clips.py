"""A character's own clips."""

from __future__ import annotations

from bpy.types import UILayout

from ..addon.properties.generate import SettingsGroup
from ..addon.reading.clips import measured_speed
from ..core.scenario.clips import CLIPS, GAITS
from ..core.scenario.kinds import Kind
from .objects import Subpanel
from .widgets import fields


class HITCHPOINT_PT_clips(Subpanel):
    bl_label = "Clips"
    bl_options = {"DEFAULT_CLOSED"}
    kinds = (Kind.CHARACTER,)

    def draw_settings(self, layout: UILayout, settings: SettingsGroup) -> None:
        layout.operator("hitchpoint.find_clips", icon="VIEWZOOM")
        column = layout.column()
        for name in CLIPS:
            fields(column, settings.clips, name)
            if name in GAITS and (action := getattr(settings.clips, name)):
                row = column.row()
                row.alignment, row.active = "RIGHT", False
                row.label(text=_speed_text(measured_speed(settings.id_data.name, action)))


def _speed_text(speed: float | None) -> str:
    if speed is None:
        return "Bake to measure its speed"
    return f"Its own speed is {speed:.2f} m/s" if speed else "It takes no steps"
