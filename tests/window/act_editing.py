"""Blender's own edits on a preview, by menu and keyboard, with undo and Adjust Last Operation."""

import bpy
import models

ops = bpy.ops.hitchpoint


def start_of(name):
    """Where it is authored."""
    obj = bpy.data.objects[name]
    matrix = obj.matrix_basis
    while obj.parent:
        matrix, obj = obj.parent.matrix_basis @ obj.matrix_parent_inverse @ matrix, obj.parent
    return tuple(round(value, 3) + 0.0 for value in matrix.translation)


def choose(window, *names):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj.name in names)
    bpy.context.view_layer.objects.active = bpy.data.objects[names[-1]]
    yield from window.call(bpy.ops.ed.undo_push, message="Select")


def steps(window):
    models.clear()
    kit = models.kit()
    kit.body(kit.box("Floor", (40, 40, 1), (0, 0, -0.5), "steel"), "STATIC")
    crate = kit.body(kit.box("Crate", (1, 1, 1), (2, 0, 3), "wood"), "DYNAMIC")
    crate.scale = (2, 2, 2)
    lid = kit.box("Lid", (0.5, 0.5, 0.1), (0, 0, 0.6), "steel")
    lid.parent = crate
    bpy.context.scene.frame_end = 60
    yield from window.call(ops.bake)
    bpy.context.scene.frame_set(60)
    yield from window.move((500, 500))
    home = start_of("Lid")
    assert home == (2, 0, 4.2) and lid.matrix_world.translation.z < 2.3

    yield from choose(window, "Lid")
    yield from window.press("P", alt=True)
    yield from window.press("TWO")  # Clear and Keep Transformation.
    assert bpy.data.objects["Lid"].parent is None and start_of("Lid") == home
    yield from window.call(bpy.ops.ed.undo_redo)
    assert bpy.data.objects["Lid"].parent is None and start_of("Lid") == home
    yield from window.press("Z", ctrl=True)
    assert bpy.data.objects["Lid"].parent and start_of("Lid") == home
    yield from window.press("Z", ctrl=True, shift=True)
    assert bpy.data.objects["Lid"].parent is None and start_of("Lid") == home
    yield from window.press("Z", ctrl=True)

    yield from choose(window, "Lid", "Crate")
    yield from window.call(bpy.ops.object.transform_apply, location=False, rotation=False)
    assert start_of("Lid") == home
    bpy.context.window_manager.operators[-1].rotation = True
    yield from window.call(bpy.ops.ed.undo_redo)
    assert start_of("Lid") == home and bpy.data.objects["Crate"].scale[:] == (1, 1, 1)
    yield from choose(window, "Floor")
    yield from window.press("Z", ctrl=True)
    assert start_of("Lid") == home

    # With Auto Update the preview comes back by itself, and is in no undo step.
    bpy.context.scene.hitchpoint.auto_update = True
    yield from choose(window, "Lid")
    yield from window.until(lambda: bpy.data.objects["Lid"].matrix_world.translation.z < 2.3, 30)
    yield from window.press("P", alt=True)
    yield from window.press("TWO")
    assert bpy.data.objects["Lid"].parent is None and start_of("Lid") == home
    yield from window.wait(1)
    yield from window.press("Z", ctrl=True)
    yield from window.call(ops.clear_bake)
    assert bpy.data.objects["Lid"].parent and start_of("Lid") == home
