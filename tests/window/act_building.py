"""The Build tool: dragging with its keys, the chooser, an asset library, swapping and undo."""

from pathlib import Path

import bpy
import driver
import kit_tool
import models
from kit_tool import chooser, open_ends, pieces

ops = bpy.ops.hitchpoint


def undo(window):
    yield from window.press("Z", ctrl=True)
    yield from window.send("LEFT_CTRL", "RELEASE")  # Or the next drag is one with Ctrl held.


def set_up(window):
    """The T is only in an asset library, beside a damaged file."""
    *others, tee = kit_tool.demo_models()
    yield from window.call(ops.add_side_sockets)
    models.select(*others)
    yield from window.call(ops.make_pieces)
    models.select(tee)
    yield from window.call(ops.make_pieces, use_assets=True)
    yield from window.until(lambda: not bpy.app.is_job_running("RENDER_PREVIEW"))
    folder, tee = Path("library").resolve(), bpy.data.collections["Tee"]
    folder.mkdir()
    bpy.data.libraries.write(str(folder / "tee.blend"), {tee})
    (folder / "broken.blend").write_text("nothing")
    bpy.data.batch_remove([*tee.objects, tee])
    bpy.context.preferences.filepaths.asset_libraries.new(name="Kits", directory=str(folder))
    yield from window.call(ops.attach_piece, piece="Wall", count=2)
    yield from window.call(ops.use_build_tool)
    yield from window.look((3, -16, 16), (3, -1, 0))


def choose(window):
    yield from window.click(window.pixel((4.5, 0, 0)))
    yield from window.until(lambda: not chooser().is_reading)
    assert "broken.blend" in chooser().faults[0] and not bpy.data.libraries
    yield from window.move(kit_tool.card(window, "Tee"))
    assert chooser().hovered.look.preview is not None
    yield from window.press("ESC")
    assert chooser() is None and len(pieces()) == 2

    yield from kit_tool.add(window, (4.5, 0, 0), "Tee", "Left, Right")
    assert open_ends() == [(-1.5, 0, 0), (6, -1.5, 0), (6, 1.5, 0)]
    bpy.context.window_manager.operators[-1].next_socket = 0  # As in the redo panel.
    yield from window.call(bpy.ops.ed.undo_redo)
    assert open_ends() == [(-1.5, 0, 0), (6, -1.5, 0), (7.5, 0, 0)]
    yield from undo(window)
    assert len(pieces()) == 2 and "Tee" not in bpy.data.collections

    yield from window.click(window.pixel((4.5, 0, 0)))
    for letter in "cor":
        yield from window.send(letter.upper(), "PRESS", unicode=letter)
    yield from window.press("TAB")
    yield from window.press("RET")
    assert open_ends() == [(-1.5, 0, 0), (6, 1.5, 0)]


def drag(window):
    start, end = window.pixel((6, 0, 2.6)), window.pixel((-2.6, 0.3, 2.6))
    before = open_ends()
    yield from window.drag(start, end, release=False)
    assert driver.installed("addon.overlay.building").ghosts[0].is_mated
    yield from window.press("ESC")
    yield from window.send("LEFTMOUSE", "RELEASE")
    assert open_ends() == before

    sides = set()
    for key in (None, "TAB", "R"):
        yield from window.drag(start, end, release=False)
        if key:
            yield from window.press(key)
        yield from window.send("LEFTMOUSE", "RELEASE")
        [(x, side, _), far] = open_ends()
        assert (x, far) == (-3, (4.5, 0, 0)) and (side in sides) == (key == "R")
        sides.add(side)
        yield from undo(window)
        assert open_ends() == before

    yield from window.drag(start, window.pixel((6, -5, 2.6)))
    assert len(open_ends()) == 4
    yield from undo(window)


def select_and_swap(window):
    yield from window.drag(window.pixel((-4, -4, 0)), window.pixel((9, 4, 2)))
    assert len(bpy.context.view_layer.objects.selected) == 3
    yield from window.click(window.pixel((3, -0.15, 1.5)))
    [wall] = bpy.context.view_layer.objects.selected
    # Blender doesn't make double-clicks of simulated events.
    yield from window.call(ops.swap_piece, "INVOKE_DEFAULT")
    yield from window.click(kit_tool.card(window, "Doorway", "Keeps 2 of 2"))
    assert wall.instance_collection.name == "Doorway" and len(open_ends()) == 2


def steps(window):
    for part in (set_up, choose, drag, select_and_swap):
        yield from part(window)
    # With the tool in hand.
    bpy.ops.preferences.addon_disable(module=driver.MODULE)
    yield from window.move((700, 500))
