"""Small pieces of layout that several panels use."""

from __future__ import annotations

import textwrap
from typing import Any

import bpy

from ..addon.blender.units import metres_per_unit
from ..addon.properties.generate import SHOWN


class SidebarPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Hitchpoint"


class ListRows(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        name: Any,
    ) -> None:
        self.draw_row(layout, item)

    @staticmethod
    def draw_row(layout: Any, item: Any) -> None:
        raise NotImplementedError


def form(layout: Any) -> Any:
    layout.use_property_split = True
    layout.use_property_decorate = False
    return layout


def fields(layout: Any, group: Any, *names: str, active: bool = True, **options: Any) -> None:
    """Settings in one column, each showing its true value whatever the unit scale."""
    column = layout.column()
    column.active = active
    rescaled = metres_per_unit(bpy.context.scene) != 1
    for name in names:
        twin = rescaled and name + SHOWN in group.bl_rna.properties
        column.prop(group, name + SHOWN if twin else name, **options)


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """Blender's labels don't wrap."""
    width = context.region.width if context.region else 280
    scale = context.preferences.system.ui_scale or 1.0
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int((width / scale - 85) / 6), 12))):
        column.label(
            text=line, icon=icon if number == 0 or icon == "NONE" else "BLANK1", translate=False
        )
