"""The operators. Each is thin: it checks, calls into `addon`, and reports."""

import bpy

from ..addon import classes_in
from ..addon.blender.state import register_classes, teardown
from ..addon.exchange.fbx import stock
from . import (
    authoring,
    bake,
    checks,
    cues,
    editors,
    engines,
    fbx,
    files,
    furniture,
    goals,
    handles,
    hands,
    jobs,
    joints,
    kit_dragging,
    kit_sockets,
    kits,
    placing,
    play,
    points,
    rails,
    ride,
    seats,
)

CLASSES = classes_in(
    authoring,
    placing,
    points,
    joints,
    kit_sockets,
    kits,
    kit_dragging,
    handles,
    editors,
    seats,
    furniture,
    cues,
    hands,
    goals,
    checks,
    bake,
    rails,
    ride,
    play,
    engines,
    fbx,
    files,
)


def register() -> None:
    register_classes(CLASSES)
    if keys := bpy.context.window_manager.keyconfigs.addon:
        # The Dope Sheet's own keymap comes after its scroll bar, which lies under the flags.
        keymap = keys.keymaps.new(name="View2D")
        shortcut = keymap.keymap_items.new("hitchpoint.drag_cue", "LEFTMOUSE", "PRESS")
        teardown.callback(keymap.keymap_items.remove, shortcut)
    teardown.callback(jobs.interrupt)
    stock.register()
