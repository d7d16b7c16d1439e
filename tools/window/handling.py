"""Inside Blender: the manual's pictures of grab points, a hand-off and an aimed throw."""

from __future__ import annotations

import importlib
from typing import Any

models: Any = importlib.import_module("models")
bpy, ops = models.bpy, models.bpy.ops.hitchpoint


def steps(window: Any) -> Any:
    overlay = window.area().spaces.active.overlay
    overlay.show_relationship_lines = overlay.show_cursor = overlay.show_bones = False
    overlay.show_extras = False
    models.clear()
    kit = models.kit()
    crate = kit.box("Crate", (0.4, 0.3, 0.3), (0, 0, 0.15), "wood")
    bpy.context.view_layer.update()
    place = {"location": (-0.2, 0, 0.18), "normal": (-1, 0, 0)}
    yield from window.call(ops.place_point, object=crate.name, kind="GRAB", **place)
    bpy.context.object.hitchpoint.grab.hand = "RIGHT"
    yield from window.call(ops.mirror_points, axis="X")
    models.select(*crate.children)
    yield from window.open_sidebar("PLACE")
    yield from window.look((-0.35, -0.9, 0.8), (0.05, 0, 0.15))
    yield from window.screenshot("hands-points")

    yield from window.call(ops.add_demo, demo="BASKET")
    yield from window.open_sidebar("ANIMATE")
    scene = window.window.scene
    show = scene.hitchpoint.overlay
    show.shapes = show.ranges = False
    yield from window.call(ops.bake)
    scene.frame_set(116)
    yield from window.look((0.9, -3, 1.7), (0.9, 0, 1))
    yield from window.screenshot("hands-give")

    bpy.data.objects["Thrower"].select_set(True)
    scene.frame_set(184)
    yield from window.look((3.2, -5, 2), (3.4, 0, 1))
    yield from window.screenshot("hands-throw")
