"""Drawing only. Operators are named by their ids."""

import bpy

from . import (
    cues,
    gizmos,
    gltf,
    grabbers,
    menus,
    objects,
    overlay,
    presets,
    preview,
    problems,
    ride,
    seats,
    sidebar,
    sockets,
    tool,
)

# A panel comes after its parent.
_MODULES = (
    presets,
    objects,
    sidebar,
    cues,
    preview,
    problems,
    ride,
    overlay,
    seats,
    sockets,
    grabbers,
    menus,
    gizmos,
)
CLASSES = tuple(cls for module in _MODULES for cls in module.CLASSES)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    for menu, draw in menus.ENTRIES:
        menu.append(draw)
    gltf.register()
    tool.register()


def unregister() -> None:
    tool.unregister()
    gltf.unregister()
    for menu, draw in menus.ENTRIES:
        menu.remove(draw)
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
