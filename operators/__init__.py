"""Thin: check, call one thing, report."""

from typing import Any

import bpy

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
_shortcuts: list[tuple[Any, Any]] = []


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    context: Any = bpy.context
    if keys := context.window_manager.keyconfigs.addon:
        # The Dope Sheet's own keymap comes after its scroll bar, which lies under the flags.
        keymap = keys.keymaps.new(name="View2D")
        _shortcuts.append(
            (keymap, keymap.keymap_items.new("hitchpoint.drag_cue", "LEFTMOUSE", "PRESS"))
        )


def unregister() -> None:
    jobs.interrupt()
    while _shortcuts:
        keymap, item = _shortcuts.pop()
        keymap.keymap_items.remove(item)
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
