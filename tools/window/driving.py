"""Inside Blender: docs/guides/board-a-vehicle.md, acted out."""

from __future__ import annotations

import importlib
from typing import Any

models: Any = importlib.import_module("models")
bpy = models.bpy


def _set() -> list[Any]:
    """The Drive demo's keyed car, with none of our settings. Returns the scenery."""
    models.clear()
    make, drive = models.kit(), models.demo("drive")
    bpy.context.scene.frame_end = drive.FRAMES
    drive._car()
    models.bare(*bpy.data.objects)
    ground = make.box("Ground", (160, 160, 0.2), (0, 0, -0.1), "steel")
    return [ground, make.box("Crate", (1, 1, 1), (2.4, 1.7, 0.5), "wood")]


def steps(window: Any) -> Any:
    (ground, crate), scene, space = _set(), bpy.context.scene, window.area().spaces.active
    space.overlay.show_relationship_lines = space.overlay.show_cursor = False
    space.overlay.show_bones = space.overlay.show_extras = False
    show = scene.hitchpoint.overlay
    show.ranges = show.shapes = False
    yield from window.open_sidebar("PLACE")
    yield from window.look((2.3, -1.7, 2.7), (0.2, -0.1, 0.8))
    yield from window.button("Set Up", "Seat")
    yield from window.click(window.pixel((0.38, 0.12, 0.55)))
    yield from window.button("Set Up", "Seat")
    seat = bpy.context.object
    yield from window.button("Presets", "Driver")
    yield from window.button("All Settings")
    yield from window.move((200, 800))
    yield from window.screenshot("vehicle-seat")

    yield from window.open_sidebar("ANIMATE")
    models.select(ground, bpy.data.objects["Door"], crate)
    yield from window.button("Set Up", "Body")
    models.select(crate)
    yield from window.fill("Set Up", "Motion", value="STATIC")
    scene.cursor.location = 3.5, 4.5, 0
    yield from window.button("Mannequin")
    driver = bpy.context.object
    models.select(driver, seat)
    yield from window.button("Walk and Sit")
    yield from window.button("Bake")
    boards = window.events()["attach"]
    show.sitters = False
    scene.frame_set(boards + 11)
    yield from window.look((4.9, -1.6, 3), (1.3, 1, 0.6))
    yield from window.screenshot("vehicle-boarding")

    scene.frame_set(385)
    yield from window.button("Get Out")
    scene.frame_set(386)
    scene.cursor.location = 3, -50, 0
    models.select(driver)
    yield from window.button("Cues", "+", "Walk To")
    yield from window.wait(1)
    yield from window.button("Bake Again")
    events = window.events()
    assert events["detach"] < events["arrive"]
    scene.frame_set(events["arrive"] - 22)
    yield from window.look((5.2, -53, 3), (1.2, -48.6, 0.7))
    yield from window.screenshot("vehicle-leaving")

    yield from window.button("Preview", "Apply")
    assert "Hitchpoint Bake" in driver.animation_data.nla_tracks
