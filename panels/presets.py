"""The presets of a seat or a socket."""

import bpy
from bpy.types import Context

from ..addon.editing.presets import own_presets
from ..addon.properties.objects import kind_of
from ..core.scenario.presets import BUILT_IN
from .widgets import paragraph


class HITCHPOINT_PT_presets(bpy.types.Panel):
    """Ready-made settings, and your own"""

    bl_label = "Presets"
    bl_space_type = "PROPERTIES"
    bl_region_type = "HEADER"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None

    def draw(self, context: Context) -> None:
        layout = self.layout
        own, faults = own_presets()
        column = layout.column(align=True)
        column.emboss = "PULLDOWN_MENU"
        for preset in (*BUILT_IN.values(), *own.values()):
            if preset.settings.noun == kind_of(context.object).noun:
                row = column.row(align=True)
                name = preset.name
                row.operator("hitchpoint.apply_preset", text=name, translate=False).name = name
                if preset in own.values():
                    row.operator("hitchpoint.remove_preset", text="", icon="REMOVE").name = name
        for fault in faults:
            paragraph(layout, context, fault, "ERROR")
        layout.operator("hitchpoint.save_preset", text="Save as Preset...", icon="ADD")
