"""Inside Blender: docs/guides/ship-to-an-engine.md, acted out."""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from typing import Any

models: Any = importlib.import_module("models")
bpy = models.bpy


_PROJECT = """config_version=5

[rendering]

renderer/rendering_method="gl_compatibility"
"""


def _export(window: Any, label: str, path: str) -> Any:
    yield from window.button("Export", label, filepath=os.path.abspath(path))
    yield from window.wait(0.5)
    with window.context("FILE_BROWSER"):
        bpy.ops.file.execute()
    yield from window.wait(0.5)
    assert Path(path).exists()


def steps(window: Any) -> Any:
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    kart, space = models.kart(), window.area().spaces.active
    kart.animation_data_clear()
    bpy.data.objects.remove(bpy.data.objects["Ground"])
    space.overlay.show_relationship_lines, space.overlay.show_cursor, space.lens = False, False, 65
    yield from window.open_sidebar("PLACE")
    yield from window.look((3.8, -3, 2.6), (0, 0, 0.75))
    models.select(kart)
    yield from window.button("Set Up", "Body")
    yield from window.fill("Set Up", "Motion", value="STATIC")
    yield from window.fill("Set Up", "Shape", value="COMPOUND")
    yield from window.button("Set Up", "Seat")
    yield from window.click(window.pixel((0.3, 0.5, 0.68)))
    yield from window.button("Set Up", "Seat")
    seat = bpy.context.object

    status = bpy.context.window_manager.hitchpoint
    yield from window.call(bpy.ops.object.parent_clear, type="CLEAR_KEEP_TRANSFORM")
    yield from window.until(lambda: status.problems, 20)
    yield from window.move((200, 800))
    yield from window.screenshot("ship-problems")
    yield from window.button("Problems", status.problems[0].fix)
    yield from window.until(lambda: not status.problems, 20)

    models.select(seat)
    yield from window.fill("Set Up", "Export Name", value="Driver")
    Path("game").mkdir()
    Path("game/project.godot").write_text(_PROJECT)
    yield from _export(window, "Godot", "game/kart.glb")
    for engine in ("Unreal", "Unity"):
        yield from _export(window, engine, f"{engine}.fbx")
        assert '"Driver"' in Path(f"{engine}.json").read_text()
