"""Inside Blender: docs/guides/handle-a-prop.md, acted out."""

from __future__ import annotations

import importlib
from typing import Any

models: Any = importlib.import_module("models")
bpy = models.bpy


def _set() -> tuple[list[Any], Any, Any]:
    """Returns the scenery, a ball on its table, and an empty in a basket."""
    models.clear()
    make = models.kit()
    bpy.context.scene.frame_end = 230
    floor = make.box("Floor", (40, 40, 0.2), (0, 0, -0.1), "steel")
    table = make.box("Table", (0.7, 1.1, 0.8), (-2.1, 0, 0.4), "white")
    rim = make.empty("Rim", (0, 0, 0.55), models.demo("basket")._basket())
    return [floor, table], make.ball("Ball", 0.07, (-1.9, 0.15, 0.87), "red"), rim


def _walk(window: Any, character: Any, frame: int, x: float) -> Any:
    bpy.context.scene.frame_set(frame)
    bpy.context.scene.cursor.location = x, 0, 0
    models.select(character)
    yield from window.button("Cues", "+", "Walk To")


def _grip(window: Any) -> Any:
    models.clear()
    crate = models.kit().box("Crate", (0.4, 0.3, 0.3), (0, 0, 0.15), "wood")
    yield from window.open_sidebar("PLACE")
    yield from window.look((-0.9, -0.6, 0.6), (0, 0, 0.15))
    yield from window.button("Set Up", "Grab")
    yield from window.click(window.pixel((-0.2, 0, 0.18)))
    yield from window.button("Set Up", "Grab")
    yield from window.button("All Settings")
    yield from window.fill("Grip", "Hand", value="RIGHT")
    yield from window.button("Mirror Points", "X")
    assert {each.hitchpoint.grab.hand for each in crate.children} == {"LEFT", "RIGHT"}
    models.select(*crate.children)
    yield from window.look((-0.2, -0.9, 0.8), (0, 0, 0.15))
    yield from window.screenshot("hands-points")


def steps(window: Any) -> Any:
    scene, overlay = bpy.context.scene, window.area().spaces.active.overlay
    overlay.show_relationship_lines = overlay.show_cursor = overlay.show_bones = False
    overlay.show_extras = scene.hitchpoint.overlay.shapes = scene.hitchpoint.overlay.ranges = False
    yield from _grip(window)

    scenery, ball, rim = _set()
    yield from window.open_sidebar("ANIMATE")
    models.select(*scenery)
    yield from window.button("Set Up", "Body")
    models.select(scenery[1])
    yield from window.fill("Set Up", "Motion", value="STATIC")
    for name, x in (("Giver", -0.2), ("Thrower", 1.2)):
        scene.cursor.location = x, 0, 0
        yield from window.button("Mannequin")
        bpy.context.object.name, bpy.context.object.rotation_euler.z = name, -1.57
    giver, thrower = bpy.data.objects["Giver"], bpy.data.objects["Thrower"]
    yield from _walk(window, giver, 1, -1.38)
    scene.frame_set(44)
    models.select(giver, ball)
    yield from window.button("Grab Now")
    yield from window.button("Bake")
    assert "grab" in window.events()

    yield from _walk(window, giver, 56, 0.2)
    scene.frame_set(116)
    models.select(thrower)
    yield from window.button("Cues", "Give")
    scene.frame_set(176)
    models.select(rim)
    yield from window.button("Throw At")
    yield from window.wait(1)
    yield from window.button("Bake Again")
    assert {"give", "throw"} <= set(window.events())
    scene.frame_set(116)
    yield from window.look((0.7, -3, 1.7), (0.7, 0, 1))
    yield from window.screenshot("hands-give")

    scene.frame_set(230)
    assert (ball.matrix_world.translation - rim.matrix_world.translation).length < 0.6
    models.select(thrower)
    scene.frame_set(184)
    yield from window.look((2.8, -5, 2), (3, 0, 1))
    yield from window.screenshot("hands-throw")
