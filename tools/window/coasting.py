"""Inside Blender: docs/guides/run-a-coaster.md, acted out."""

from __future__ import annotations

import importlib
from typing import Any

models: Any = importlib.import_module("models")
bpy = models.bpy


def steps(window: Any) -> Any:
    scene, space = bpy.context.scene, window.area().spaces.active
    overlay, space.shading.color_type = space.overlay, "MATERIAL"
    overlay.show_relationship_lines = overlay.show_cursor = overlay.show_extras = False
    track, cars = models.coaster()
    yield from window.open_sidebar("RIDE")
    models.select(track)
    yield from window.button("Rail", "Rail")
    models.select(*cars, track)
    yield from window.button("Rail", "Train")
    scene.frame_end = 700
    yield from window.button("Bake")
    window.events()
    scene.frame_set(420)
    yield from window.look((-40, -30, 34), (16, 8, 2))
    yield from window.screenshot("coaster-rail")

    yield from window.call(bpy.ops.object.editmode_toggle)
    for point in track.data.splines[0].points:
        point.select = tuple(point.co[:2]) == (35, 6)
    yield from window.call(bpy.ops.transform.translate, value=(0, 0, 18))
    yield from window.screenshot("coaster-stall")
    yield from window.call(bpy.ops.transform.translate, value=(0, 0, -18))
    yield from window.call(bpy.ops.object.editmode_toggle)
    yield from window.button("Bank Rail")

    yield from window.button("Preview", "Clear")
    scene.frame_set(1)
    yield from window.open_sidebar("PLACE")
    yield from window.look((21, -1, 4), (18, 2.6, 0.8))
    yield from window.button("Set Up", "Seat")
    yield from window.click(window.pixel((18, 1.8, 0.85)))
    yield from window.button("Set Up", "Seat")
    seat = bpy.context.object
    yield from window.open_sidebar("ANIMATE")
    yield from window.button("Mannequin")
    models.select(bpy.context.object, seat)
    yield from window.button("Sit Here Now")
    yield from window.open_sidebar("RIDE")
    yield from window.button("Bake")
    yield from window.button("Analyze")
    yield from window.until(lambda: scene.hitchpoint.ride.riders)
    assert "attach" in window.events() and len(scene.hitchpoint.ride.riders) == 1
    yield from window.button("Ride It")
    assert space.region_3d.view_perspective == "CAMERA"
