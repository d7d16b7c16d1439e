"""The panels, menus, gizmos and tool. They only draw, and name operators by their ids."""

from ..addon import classes_in
from ..addon.blender.state import register_classes, teardown
from . import (
    build_tool,
    clips,
    cues,
    gizmos,
    gltf,
    grabbers,
    kits,
    menus,
    objects,
    overlay,
    presets,
    preview,
    problems,
    rails,
    ride,
    seats,
    sidebar,
    sockets,
    tool,
)

# A panel comes after its parent.
CLASSES = classes_in(
    presets, objects, sidebar, cues, preview, problems, ride, overlay, seats, sockets, grabbers,
    clips, kits, rails, menus, gizmos,
)  # fmt: skip


def register() -> None:
    register_classes(CLASSES)
    for menu, draw in menus.ENTRIES:
        menu.append(draw)
        teardown.callback(menu.remove, draw)
    for part in (gltf, tool, build_tool):
        part.register()
        teardown.callback(part.unregister)
