"""Taking a prop and throwing it with one click each, and dragging the throw's target."""

import bpy
import models
from mathutils import Vector

ops = bpy.ops.hitchpoint


def data():
    return bpy.context.scene.hitchpoint


def is_at(place):
    return (Vector(data().cues[-1].position) - Vector(place)).length < 0.05


def steps(window):
    models.clear()
    scene, kit = bpy.context.scene, models.kit()
    scene.frame_end = 80
    kit.body(kit.box("Floor", (20, 20, 1), (0, 0, -0.5), "steel"), "STATIC")
    kit.body(kit.box("Stage", (2, 2, 0.3), (3, 3, 0.15), "wood"), "STATIC")
    kit.box("Parcel", (0.1, 0.1, 0.1), (-0.2, -0.4, 0.05), "red")
    yield from window.call(ops.add_mannequin)
    yield from window.look((0, -9, 9), (1, 1, 0))
    scene.frame_set(20)
    bpy.data.objects["Parcel"].select_set(True)
    yield from window.call(ops.grab_now, "INVOKE_DEFAULT")
    assert [cue.action for cue in data().cues] == ["MAKE_DYNAMIC", "GRAB"]

    scene.frame_set(45)
    scene.cursor.location = (3, -1, 0)
    yield from window.call(ops.throw_at, "INVOKE_DEFAULT")
    assert is_at((3, -1, 0))
    yield from window.wait(0.5)
    yield from window.drag(window.pixel((3, -1, 0)), window.pixel((3, 3, 0.3)))
    assert is_at((3, 3, 0.3))
    yield from window.press("Z", ctrl=True)
    assert is_at((3, -1, 0))
    yield from window.press("Z", ctrl=True, shift=True)

    data().cues[-1].flight_time = 1
    yield from window.call(ops.bake)
    bpy.context.scene.frame_set(68)
    # A frame before it lands, it is one frame's flight from the target.
    assert (bpy.data.objects["Parcel"].matrix_world.translation - Vector((3, 3, 0.3))).length < 0.35
