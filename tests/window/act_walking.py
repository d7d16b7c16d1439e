"""Sending a character somewhere, and dragging its goal."""

import bpy
import models
from mathutils import Vector

ops = bpy.ops.hitchpoint


def data():
    return bpy.context.scene.hitchpoint


def is_at(place):
    return (Vector(data().cues[0].position) - Vector(place)).length < 0.05


def steps(window):
    models.clear()
    kit = models.kit()
    kit.body(kit.box("Floor", (20, 20, 1), (0, 0, -0.5), "steel"), "STATIC")
    kit.body(kit.box("Stage", (2, 2, 0.3), (3, 3, 0.15), "wood"), "STATIC")
    yield from window.call(ops.add_mannequin)
    yield from window.look((0, -9, 9), (1, 1, 0))
    bpy.context.scene.cursor.location = (3, -1, 0)
    yield from window.call(ops.add_cue, "INVOKE_DEFAULT", action="WALK_TO")
    assert is_at((3, -1, 0))

    start, end = window.pixel((3, -1, 0)), window.pixel((3, 3, 0.3))
    yield from window.wait(0.5)
    yield from window.drag(start, end, release=False)
    assert is_at((3, 3, 0.3))
    yield from window.press("ESC")
    yield from window.send("LEFTMOUSE", "RELEASE")
    assert is_at((3, -1, 0))

    yield from window.drag(start, end)
    assert is_at((3, 3, 0.3))
    yield from window.press("Z", ctrl=True)
    assert is_at((3, -1, 0))
    yield from window.press("Z", ctrl=True, shift=True)
    yield from window.call(ops.bake)
    assert [event.type for event in data().events] == ["arrive"]
    assert (Vector(data().walks[0]["points"][-3:]) - Vector((3, 3, 0.3))).length < 0.1
