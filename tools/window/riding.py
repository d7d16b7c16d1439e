"""Inside Blender: the manual's pictures of the ride analysis and of Play."""

from __future__ import annotations

import importlib
from typing import Any

models: Any = importlib.import_module("models")
bpy, ops = models.bpy, models.bpy.ops.hitchpoint


def steps(window: Any) -> Any:
    overlay = window.area().spaces.active.overlay
    overlay.show_relationship_lines = overlay.show_cursor = False
    models.playground()
    yield from window.open_sidebar("ANIMATE")
    yield from window.move((600, 500))
    yield from window.call(ops.play, "INVOKE_DEFAULT")
    yield from window.move((570, 430))
    yield from window.send("W", "PRESS")
    yield from window.until(lambda: bpy.data.objects["Mannequin"].matrix_world.translation.y < 2.3)
    yield from window.send("W", "RELEASE")
    yield from window.screenshot("play")
    yield from window.press("ESC")

    yield from window.call(ops.add_demo, demo="COASTER")
    yield from window.open_sidebar("RIDE")
    yield from window.call(ops.analyze_ride)
    window.window.scene.frame_set(405)
    yield from window.look((-44, -30, 17), (-4, -6, 3))
    yield from window.screenshot("ride")
    yield from window.call(ops.show_ride_curves, "INVOKE_DEFAULT")
    timeline = window.area("GRAPH_EDITOR")
    yield from window.drag((700, timeline.y + timeline.height + 1), (700, 380))
    with window.context("GRAPH_EDITOR"):
        bpy.ops.graph.view_all()
    window.window.scene.frame_set(474)
    yield from window.call(ops.add_ride_camera)
    yield from window.screenshot("ride-curves")
