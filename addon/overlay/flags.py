"""Cues as flags in a timeline that is too short to show markers, as Blender 5's is when it starts."""

from __future__ import annotations

import bpy
from bpy.types import Context

from ..blender.state import add_draw_handler
from ..properties.markers import title
from .draw_list import DrawList, arc
from .drawing import Drawing, write
from .glyphs import SEAT, WHITE

# In pixels, before the interface's scale.
_ROOM_FOR_MARKERS, _RULER, _RADIUS = 75, 23, 6


def flags_of(context: Context) -> list[tuple[int, float, float]]:
    """Returns each cue's index, and its x and y in the region; none where Blender shows the markers."""
    scene, region, scale = context.scene, context.region, context.preferences.system.ui_scale
    if not (scene.is_property_set("hitchpoint") and scene.hitchpoint.show_markers):
        return []
    if bpy.app.version < (5, 0, 0) or not region or region.height >= _ROOM_FOR_MARKERS * scale:
        return []
    y = region.height - (_RULER + _RADIUS + 2) * scale
    return [
        (index, region.view2d.view_to_region(cue.frame, 0, clip=False)[0], y)
        for index, cue in enumerate(scene.hitchpoint.cues)
    ]


def flag_at(context: Context, x: float, y: float) -> int | None:
    """Returns the index of the cue whose flag is at a position in the region's pixels, if any."""
    reach = (_RADIUS + 2) * context.preferences.system.ui_scale
    gaps = ((abs(u - x), abs(v - y), index) for index, u, v in flags_of(context))
    near = [(across, index) for across, up, index in gaps if max(across, up) <= reach]
    return min(near)[1] if near else None


def _draw() -> None:
    context = bpy.context
    flags = sorted(flags_of(context), key=lambda flag: flag[1])
    scale = context.preferences.system.ui_scale
    if not (flags and context.region):
        return
    data = context.scene.hitchpoint
    draw_list = DrawList()
    for number, (index, x, y) in enumerate(flags):
        colour = WHITE if index == data.active_cue_index else SEAT
        triangle = arc(_RADIUS * scale, centre=(x, y, 0), span=(1.57, 7.85), steps=3)
        draw_list.fan((x, y, 0), triangle, colour)
        room = flags[number + 1][1] - x if number + 1 < len(flags) else context.region.width
        letters = max(int((room / scale - 16) / 6), 0)
        write(title(data.cues[index])[:letters], x + 9 * scale, y - 4 * scale, colour, 11 * scale)
    Drawing(draw_list).draw(scale)


def register() -> None:
    add_draw_handler(bpy.types.SpaceDopeSheetEditor, _draw, "POST_PIXEL")
