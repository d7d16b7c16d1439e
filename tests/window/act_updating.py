"""Moves and duplicates previewed objects with the keyboard, with Auto Update off and on, and undoes."""

import bpy
import models

ops = bpy.ops.hitchpoint


def data():
    return bpy.context.scene.hitchpoint


def at(name, frame):
    bpy.context.scene.frame_set(frame)
    return tuple(round(value, 1) for value in bpy.data.objects[name].matrix_world.translation)


def proxies():
    return [obj for obj in bpy.data.objects if obj.name.startswith(".Hitchpoint")]


def type_keys(window, *keys):
    for key in keys:
        yield from window.press(key)


def settled(window):
    yield from window.until(lambda: not data().is_out_of_date, 30)
    yield from window.wait(0.5)


def steps(window):
    models.clear()
    kit = models.kit()
    kit.body(kit.box("Floor", (40, 40, 1), (0, 0, -0.5), "steel"), "STATIC")
    models.select(kit.body(kit.box("Crate", (1, 1, 1), (0, 0, 3), "wood"), "DYNAMIC"))
    bpy.context.scene.frame_end = 60
    yield from window.open_sidebar("ANIMATE")
    yield from window.call(ops.bake)
    yield from window.move((500, 500))

    yield from type_keys(window, "G", "X", "NUMPAD_2")
    assert bpy.data.objects["Crate"].matrix_world.translation.x == 2
    yield from window.press("ESC")
    assert at("Crate", 60) == (0, 0, 0.5) and not data().is_out_of_date

    bpy.context.scene.frame_set(1)
    yield from window.press("D", shift=True)
    yield from type_keys(window, "Y", "NUMPAD_3", "RET")
    yield from window.until(lambda: not bpy.data.objects["Crate.001"].constraints, 10)
    assert (at("Crate", 60), at("Crate.001", 60)) == ((0, 0, 0.5), (0, 3, 3))
    assert data().is_out_of_date

    data().auto_update = True
    yield from window.call(bpy.ops.ed.undo_push, message="Auto Update")
    yield from settled(window)
    assert at("Crate.001", 60) == (0, 3, 0.5)
    for _ in range(3):
        yield from type_keys(window, "G", "X", "NUMPAD_2", "RET")
        yield from settled(window)
    assert at("Crate.001", 60) == (6, 3, 0.5)
    assert bpy.context.window_manager.operators[-1].bl_idname == "TRANSFORM_OT_translate"
    for x, redo in ((4, False), (2, False), (0, False), (2, True), (4, True), (6, True)):
        yield from window.press("Z", ctrl=True, shift=redo)
        yield from settled(window)
        assert at("Crate.001", 60) == (x, 3, 0.5)
    assert len(proxies()) == 2 and len(bpy.data.actions) == 1

    yield from window.press("DEL")
    yield from settled(window)
    assert len(proxies()) == 1 and len(bpy.data.actions) == 1
    yield from window.press("Z", ctrl=True)
    yield from settled(window)
    assert at("Crate.001", 60) == (6, 3, 0.5)

    data().auto_update = False
    models.select(bpy.data.objects["Floor"])
    yield from window.call(bpy.ops.ed.undo_push, message="Select")
    yield from type_keys(window, "TAB", "THREE", "A")
    yield from window.call(ops.points_from_selection, kind="SOCKET")
    count = len(bpy.data.objects)
    yield from window.press("Z", ctrl=True)
    assert len(bpy.data.objects) == count - 6 and bpy.data.objects["Floor"].mode == "EDIT"
