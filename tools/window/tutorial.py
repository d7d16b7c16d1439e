"""Inside Blender: docs/tutorial.md, acted out."""

from __future__ import annotations

import importlib
from typing import Any

models: Any = importlib.import_module("models")
bpy, ops = models.bpy, models.bpy.ops.hitchpoint


def steps(window: Any) -> Any:
    models.kart()
    scene, space = bpy.context.scene, window.area().spaces.active
    space.overlay.show_relationship_lines, space.overlay.show_cursor, space.lens = False, False, 65
    yield from window.open_sidebar()
    yield from window.look((3.8, -3, 2.6), (0, 0, 0.75))

    yield from window.call(ops.use_tool, kind="SEAT")
    yield from window.click(window.pixel((0.33, 0.58, 0.68)))
    yield from window.call(ops.use_tool, kind="SEAT")
    yield from window.call(ops.show_settings)
    yield from window.move((200, 800))
    yield from window.screenshot("tutorial-seat")

    seat = bpy.data.objects["Seat"]
    yield from window.call(ops.mirror_points, axis="X")
    models.select(bpy.data.objects["Ground"])
    yield from window.call(ops.make_body)
    scene.cursor.location = 1.6, 0.8, 0
    yield from window.open_sidebar("ANIMATE")
    yield from window.call(ops.add_mannequin)
    models.select(seat)
    for frame, operator in ((20, ops.sit_now), (85, ops.leave_now)):
        scene.frame_set(frame)
        yield from window.call(operator)
    scene.frame_set(20)
    yield from window.screenshot("tutorial-cues")

    yield from window.call(ops.bake)
    scene.hitchpoint.active_event_index = 0
    scene.frame_set(40)
    yield from window.look((4.2, -4, 2.6), (0, -0.4, 0.8))
    yield from window.screenshot("tutorial-baked")

    scene.frame_set(1)
    loose = models.kit().point("Tow Bar", "SOCKET", (0, 1.35, 0.3), None, type="tow")
    models.select(loose)
    yield from window.look((3.8, 3.6, 2.2), (0, 0.3, 0.7))
    yield from window.until(lambda: bpy.context.window_manager.hitchpoint.problems)
    yield from window.screenshot("tutorial-problems")
