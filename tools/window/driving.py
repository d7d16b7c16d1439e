"""Inside Blender: the manual's pictures of walking, getting in and swaying."""

from __future__ import annotations

import importlib
from typing import Any

models: Any = importlib.import_module("models")
bpy, ops = models.bpy, models.bpy.ops.hitchpoint


def steps(window: Any) -> Any:
    overlay = window.area().spaces.active.overlay
    overlay.show_relationship_lines = overlay.show_cursor = overlay.show_bones = False
    overlay.show_extras = False
    yield from window.call(ops.add_demo, demo="DRIVE")
    yield from window.open_sidebar("ANIMATE")
    scene = window.window.scene
    show = scene.hitchpoint.overlay
    show.seats = show.shapes = show.sitters = show.ranges = False
    later = scene.hitchpoint.cues[-1]
    later.frame, later.position = 1, (-1.5, -1.5, 0)
    bpy.data.objects["Passenger"].select_set(True)
    yield from window.call(ops.bake)
    scene.frame_set(30)
    yield from window.look((-1.5, -5.5, 6.5), (0.3, 1.5, 0.3))
    yield from window.screenshot("walk-routes")

    later.mute = True
    bpy.data.objects["Passenger"].select_set(False)
    yield from window.call(ops.bake)
    scene.frame_set(125)
    yield from window.look((3.6, -3.8, 2.6), (0.2, 0.2, 0.8))
    yield from window.screenshot("walk-boarding")

    def lean(frame: int) -> float:
        scene.frame_set(frame)
        return float(abs(bpy.data.objects["Passenger"].pose.bones["head"].tail.x))

    scene.frame_set(max(range(220, 340, 2), key=lean))
    x, y, _ = bpy.data.objects["Car"].matrix_world.translation
    yield from window.look((x + 0.5, y - 3.6, 2), (x, y, 0.9))
    yield from window.screenshot("walk-swaying")
