"""Inside Blender: docs/guides/build-with-a-kit.md, acted out."""

from __future__ import annotations

import importlib
from typing import Any

kit_tool: Any = importlib.import_module("kit_tool")
bpy, ops = kit_tool.bpy, kit_tool.bpy.ops.hitchpoint


def steps(window: Any) -> Any:
    overlay = window.area().spaces.active.overlay
    overlay.show_relationship_lines, overlay.show_cursor = False, False
    window.area().spaces.active.lens, bpy.context.scene.hitchpoint.overlay.shapes = 80, False
    bpy.context.window_manager.hitchpoint.job = "KIT"
    kit_tool.demo_models()
    yield from window.open_sidebar()
    yield from window.button("Set Up", "Add Side Sockets")
    yield from window.look((8, -9, 13), (0.5, 12, 0.5))
    yield from window.screenshot("kits-sockets")

    yield from window.button("Set Up", "Make Pieces")
    yield from window.button("Build")
    yield from window.look((-1, -14, 9), (2.8, -1, 0))
    yield from kit_tool.add(window, (0, 0, 0), "Window")
    yield from window.click(window.pixel((1.5, 0, 0)), shift=True)
    yield from window.click(window.pixel((4.5, 0, 0)))
    corner = kit_tool.card(window, "Corner", "Right")
    yield from window.move(corner)
    yield from window.screenshot("kits-chooser")

    yield from window.click(corner)
    for name in ("Wall", "Corner"):
        yield from window.call(ops.attach_piece, piece=name)
    yield from window.call(ops.attach_piece, piece="Wall", count=2)
    for name in ("Corner", "Doorway"):
        yield from window.call(ops.attach_piece, piece=name)
    bpy.context.scene.cursor.location = 1.5, -3, 0
    yield from window.call(ops.attach_piece, piece="Corner", use_cursor=True, turn=1.2)
    yield from window.look((-3, -14, 18), (1.2, -3, 0.5))
    yield from window.drag(
        window.pixel((1.5, -3, 2.6)), window.pixel((-2.7, -0.3, 2.6)), release=False
    )
    yield from window.screenshot("kits-drag")
    yield from window.send("LEFTMOUSE", "RELEASE")
    assert kit_tool.open_ends() == []

    yield from window.click(window.pixel((3, 0, 2.6)))
    yield from window.button("Swap")
    yield from window.click(kit_tool.card(window, "Doorway"))
    names = [each.instance_collection.name for each in kit_tool.pieces()]
    assert names.count("Doorway") == 2 and kit_tool.open_ends() == []
