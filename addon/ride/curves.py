"""A rider's speed and forces as F-curves, on an empty that Clear Bake takes away again."""

from __future__ import annotations

import math

import bpy
import numpy as np
from bpy.types import Context, Object

from ..bake.results import CURVES_MARK, remove_curves
from ..blender.animation import channel_bag, write_curves
from ..blender.selection import select_only
from ..blender.units import Timeline
from .analysing import FIGURES, figures_of

# The others would dwarf these, so they start hidden.
_COLOURS = {"g_forward": (0.55, 0.86, 0.2), "g_side": (1.0, 0.3, 0.35), "g_up": (0.25, 0.6, 1.0)}


def add_curves(context: Context, name: str) -> Object:
    """Returns a new, selected empty with the named rider's curves, in place of any earlier one."""
    scene = context.scene
    remove_curves(scene, name)
    rides = [rider for rider in scene.hitchpoint.ride.riders if rider.name == name]
    frames = np.concatenate([np.arange(rider.first_frame, rider.last_frame + 1) for rider in rides])
    frames, rows = np.unique(frames, return_index=True)
    table = np.concatenate([figures_of(rider) for rider in rides])[rows]
    empty = bpy.data.objects.new(f"{name} Forces", None)
    action = bpy.data.actions.new(empty.name)
    empty[CURVES_MARK] = action[CURVES_MARK] = name
    empty.empty_display_size, empty.hide_render = 0.01, True
    scene.collection.objects.link(empty)
    bag = channel_bag(empty, action)
    before_gap = np.append(np.diff(frames) > 1, False)
    keyed = frames * Timeline.of(scene).remap
    for column, figure in enumerate(FIGURES[:-3]):
        empty[figure] = 0.0
        [curve] = write_curves(bag, f'["{figure}"]', keyed, table[:, [column]], before_gap)
        curve.hide, curve.select = figure not in _COLOURS, figure in _COLOURS
        if figure in _COLOURS:
            curve.color_mode, curve.color = "CUSTOM", _COLOURS[figure]
        curve.update()
        # A dot for each key would hide the line and its colour.
        curve.convert_to_samples(math.floor(keyed[0]), math.ceil(keyed[-1]) + 1)
    for slot in action.slots:
        slot.show_expanded = True
    select_only(context, empty)
    return empty
