"""Thin: check, call one thing, report."""

from typing import Any

import bpy

from ..addon.blender.state import register_classes, teardown
from . import (
    authoring,
    bake,
    checks,
    cues,
    editors,
    files,
    handles,
    jobs,
    placing,
    play,
    points,
    ride,
    seats,
)

_MODULES = (
    authoring,
    placing,
    points,
    handles,
    editors,
    seats,
    cues,
    checks,
    bake,
    ride,
    play,
    files,
)
CLASSES = tuple(cls for module in _MODULES for cls in module.CLASSES)


def register() -> None:
    register_classes(CLASSES)
    context: Any = bpy.context
    if keys := context.window_manager.keyconfigs.addon:
        # The Dope Sheet's own keymap comes after its scroll bar, which lies under the flags.
        keymap = keys.keymaps.new(name="View2D")
        shortcut = keymap.keymap_items.new("hitchpoint.drag_cue", "LEFTMOUSE", "PRESS")
        teardown.callback(keymap.keymap_items.remove, shortcut)
    teardown.callback(jobs.interrupt)
