"""Builds a closed room of 30 pieces from a real kit's files, and counts the clicks and keys."""

from pathlib import Path

import bpy
import driver
import kit_tool
import models

ops = bpy.ops.hitchpoint
# Each piece, and the caption of its card. With none, it is a repeat of the last.
WALL, AGAIN = ("wall", "Ahead"), ("wall", None)
RIGHT, LEFT, TEE = (
    ("wall_corner", "Right"),
    ("wall_corner", "Left"),
    ("wall_Tsplit", "Ahead, Right"),
)
OUTSIDE = [
    ("wall_doorway", "Ahead"), WALL, AGAIN, TEE, WALL, RIGHT, WALL, AGAIN, RIGHT, WALL, TEE, LEFT,
    WALL, AGAIN, AGAIN, RIGHT, WALL, AGAIN, AGAIN, RIGHT, WALL, *[AGAIN] * 5,
    ("wall_corner", "Joins 2 ends"),
]  # fmt: skip


def ahead():
    """The open end that is straight on from the active piece."""
    level, sites = kit_tool.level(), driver.installed("addon.kits.sites")
    wall = driver.installed("addon.kits.libraries").find_piece(bpy.context, "wall")
    return sites.on_object(level, bpy.context.view_layer.objects.active).target(wall).pose.position


def count_presses(window):
    presses, send = [], window.send

    def counted(sort, value="NOTHING", **keys):
        if value == "RELEASE":
            presses.append(sort)
        return send(sort, value, **keys)

    window.send = counted
    return presses


def steps(window):
    # Without a GPU, these are most of a redraw.
    bpy.context.preferences.system.viewport_aa = "OFF"
    window.area().spaces.active.overlay.show_floor = False
    models.clear()
    with window.context():
        for path in sorted(Path("dungeon").glob("wall*.glb")):
            bpy.ops.import_scene.gltf(filepath=str(path.resolve()))
    models.select(*bpy.data.objects)
    for operator in (ops.add_side_sockets, ops.make_pieces, ops.use_build_tool):
        yield from window.call(operator)
    yield from window.look((10, -40, 42), (10, -15, 0))

    presses = count_presses(window)
    yield from kit_tool.add(window, (0, 0, 0), "wall")
    for name, caption in OUTSIDE:
        before = len(presses)
        if caption:
            yield from kit_tool.add(window, ahead(), name, caption)
        else:
            yield from kit_tool.click(window, window.pixel(ahead()), shift=True)
        assert bpy.context.view_layer.objects.active.instance_collection.name == name
        assert len(presses) - before <= 2
    assert kit_tool.open_ends() == [(16, -10, 0), (16, -2, 0)]
    yield from kit_tool.add(window, (16, -2, 0), "wall", "Ahead")
    yield from kit_tool.add(window, (16, -6, 0), "wall_doorway", "Joins 2 ends")

    partners = kit_tool.level().partners
    pair = driver.installed("addon.reading.socket_pairs").SocketPair
    gap = max(pair(*ends).distance for ends in partners.items())
    print(f"DUNGEON {len(presses)} clicks and keys; the widest joint is {gap * 1000:.4f} mm")
    assert len(kit_tool.pieces()) == 30 and len(presses) <= 60
    assert kit_tool.open_ends() == [] and len(partners) == 62 and gap < 0.001
    yield from window.call(ops.check)
    assert [each.text for each in bpy.context.window_manager.hitchpoint.problems] == []
    yield from window.screenshot("dungeon")
