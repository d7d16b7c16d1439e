"""Small pieces of layout that several panels use."""

from __future__ import annotations

import textwrap

import bpy
from bpy.types import Context, PropertyGroup, UILayout

from ..addon.blender.units import metres_per_unit
from ..addon.properties.cues import HitchpointCue, HitchpointTake
from ..addon.properties.generate import SHOWN


class SidebarPanel(bpy.types.Panel):
    """A panel in our tab of the 3D Viewport's sidebar."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Hitchpoint"
    jobs: tuple[str, ...] = ()  # Those that it is shown for; none means all.

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not cls.jobs or context.window_manager.hitchpoint.job in cls.jobs


def button_grid(layout: UILayout, columns: int) -> UILayout:
    """Returns a grid of even columns, which is filled row by row."""
    return layout.grid_flow(row_major=True, columns=columns, even_columns=True, align=True)


def mute_toggle(layout: UILayout, item: HitchpointCue | HitchpointTake) -> None:
    """Draws a checkbox that is ticked unless the cue or take is muted."""
    icon = "CHECKBOX_DEHLT" if item.mute else "CHECKBOX_HLT"
    layout.prop(item, "mute", text="", icon=icon, emboss=False)


def form(layout: UILayout) -> UILayout:
    """Returns the layout, set to draw labels on the left and no keyframe dots."""
    layout.use_property_split = True
    layout.use_property_decorate = False
    return layout


def fields(
    layout: UILayout,
    group: PropertyGroup,
    *names: str,
    active: bool = True,
    text: str | None = None,
) -> None:
    """Draws settings in one column, each showing its true value whatever the unit scale."""
    column = layout.column()
    column.active = active
    rescaled = metres_per_unit(bpy.context.scene) != 1
    for name in names:
        twin = rescaled and name + SHOWN in group.bl_rna.properties
        shown = name + SHOWN if twin else name
        if text is None:
            column.prop(group, shown)
        else:
            column.prop(group, shown, text=text)


def paragraph(layout: UILayout, context: Context, text: str, icon: str = "NONE") -> None:
    """Draws text wrapped to the region's width, which Blender's labels don't do."""
    width = context.region.width if context.region else 280
    scale = context.preferences.system.ui_scale or 1.0
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(int((width / scale - 85) / 6), 12)):
        column.label(text=line, icon=icon, translate=False)
        if icon != "NONE":
            icon = "BLANK1"  # The other lines are indented to match.
