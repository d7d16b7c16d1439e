"""Exporting a kit and a level through the file browser, and undoing afterwards."""

import os
from pathlib import Path

import bpy
import kit_tool

ops = bpy.ops.hitchpoint


def through_the_browser(window, operator, **options):
    yield from window.call(operator, "INVOKE_DEFAULT", **options)
    yield from window.screenshot(operator.idname_py())
    with window.context("FILE_BROWSER"):
        bpy.ops.file.execute()
    yield from window.wait(0.5)


def steps(window):
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    Path("game").mkdir()
    Path("game/project.godot").write_text("config_version=5\n")
    kit_tool.demo_models()
    yield from window.open_sidebar("KIT")
    yield from window.call(ops.add_side_sockets)
    yield from window.call(ops.make_pieces)
    with window.context():
        assert ops.make_pieces.poll(), "Blender shows its redo panel only if it can run"
    yield from window.call(ops.attach_piece, piece="Wall", use_cursor=True)
    name, count = bpy.context.scene.name, len(bpy.context.scene.objects)
    folder = os.path.abspath("game")
    yield from through_the_browser(window, ops.export_kit, directory=folder, target="GODOT")
    yield from through_the_browser(window, ops.export_godot, filepath=f"{folder}/level.glb")
    assert {"Wall", "Corner", "level"} <= {path.stem for path in Path("game").glob("*.glb")}
    assert window.window.scene.name == name and bpy.data.scenes.keys() == [name]
    yield from window.screenshot("after")
    yield from window.move(window.pixel((0, 0, 0)))
    yield from window.press("Z", ctrl=True)
    assert len(bpy.context.scene.objects) == count - 1
