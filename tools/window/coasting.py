"""Inside Blender: the manual's pictures of a rail, a stall, and a door and a drawer."""

from __future__ import annotations

import importlib
from typing import Any

models: Any = importlib.import_module("models")
bpy, ops = models.bpy, models.bpy.ops.hitchpoint


def steps(window: Any) -> Any:
    space = window.area().spaces.active
    overlay, space.shading.color_type = space.overlay, "MATERIAL"
    overlay.show_relationship_lines = overlay.show_cursor = overlay.show_extras = False
    track, cars = models.coaster()
    models.select(track)
    yield from window.call(ops.make_rail)
    models.select(*cars, track)
    yield from window.call(ops.make_train)
    yield from window.call(ops.bank_rail)
    yield from window.open_sidebar("RIDE")
    window.window.scene.frame_end = 500
    yield from window.call(ops.bake)
    window.window.scene.frame_set(420)
    yield from window.look((-40, -30, 34), (16, 8, 2))
    yield from window.screenshot("coaster-rail")

    yield from window.call(bpy.ops.object.editmode_toggle)
    for point in track.data.splines[0].points:
        point.select = tuple(point.co[:2]) == (35, 6)
    yield from window.call(bpy.ops.transform.translate, value=(0, 0, 18))
    yield from window.screenshot("coaster-stall")
    yield from window.call(bpy.ops.object.editmode_toggle)

    models.clear()
    yield from window.call(ops.clear_bake)
    kit = models.kit()
    wall = kit.box("Wall", (1.6, 0.15, 2.4), (-1.25, 0, 1.2), "white")
    door = kit.box("Door", (0.9, 0.05, 2), (0, 0, 1), "wood")
    cabinet = kit.box("Cabinet", (0.8, 0.5, 0.9), (1.2, 0, 0.45), "steel")
    drawer = kit.box("Drawer", (0.7, 0.48, 0.2), (1.2, -0.03, 0.7), "yellow")
    joints = []
    for kind, pair in (("DRAWER", (drawer, cabinet)), ("SELF_CLOSING_DOOR", (door, wall))):
        models.select(*pair)
        yield from window.call(ops.make_joint, type=kind)
        joints.append(bpy.context.object)
    kit.cue("PUSH", 1, door, impulse=(0, -3, 0))
    kit.cue("PUSH", 1, drawer, impulse=(0, -1.5, 0))
    window.window.scene.frame_end = 60
    yield from window.call(ops.bake)
    window.window.scene.frame_set(10)
    models.select(*joints)
    window.window.scene.hitchpoint.overlay.ranges = False
    window.area("PROPERTIES").spaces.active.context = "PHYSICS"
    yield from window.open_sidebar("PLACE")
    yield from window.look((1.9, -3, 2.6), (0.3, -0.2, 0.9))
    yield from window.screenshot("mechanisms")
