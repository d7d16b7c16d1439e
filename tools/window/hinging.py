"""Inside Blender: docs/guides/hinge-a-door.md, acted out."""

from __future__ import annotations

import importlib
import math
from typing import Any

models: Any = importlib.import_module("models")
bpy = models.bpy


def _set() -> tuple[Any, Any]:
    models.clear()
    make = models.kit()
    make.body(make.box("Floor", (30, 30, 0.2), (0, 0, -0.1), "steel"), "STATIC")
    frame = make.box("Frame", (1.4, 0.15, 2.4), (-1.16, 0, 1.2), "white")
    make.box("Lintel", (0.92, 0.15, 0.38), (1.16, 0, 1.01), "white", frame)
    make.box("Post", (0.6, 0.15, 2.4), (1.92, 0, 0), "white", frame)
    door = make.box("Door", (0.9, 0.05, 2), (0, 0, 1), "wood")
    make.box("Handle", (0.12, 0.06, 0.04), (0.34, -0.055, 0), "dark", door)
    bpy.context.scene.frame_end = 120
    return door, frame


def _swing(door: Any, frame: int) -> float:
    bpy.context.scene.frame_set(frame)
    return abs(float(door.matrix_world.to_euler().z))


def steps(window: Any) -> Any:
    (door, frame), scene, space = _set(), bpy.context.scene, window.area().spaces.active
    space.overlay.show_relationship_lines = space.overlay.show_cursor = False
    scene.hitchpoint.overlay.ranges, space.lens = False, 60
    yield from window.open_sidebar("PLACE")
    yield from window.look((2.2, -3.6, 2.9), (-0.1, -0.2, 1.05))
    models.select(door, frame)
    yield from window.button("Joint", "Self-Closing Door")
    hinge = bpy.context.object
    yield from window.button("All Settings")
    yield from window.screenshot("door-joint")

    yield from window.open_sidebar("ANIMATE")
    models.select(door)
    scene.frame_set(10)
    yield from window.button("Cues", "+", "Push")
    push = 6 * window.find("Dynamics", "Mass").group.mass
    yield from window.fill("Selected Cue", "Impulse (N·s)", value=(0, -push, 0))
    yield from window.button("Bake")
    window.events()
    assert _swing(door, 20) > 1.2 and _swing(door, 120) < 0.05
    scene.frame_set(20)
    yield from window.screenshot("door-swing")

    slow = _swing(door, 34)
    models.select(hinge)
    yield from window.fill("Motor and Spring", "Spring (Hz)", value=1)
    yield from window.wait(1)
    yield from window.button("Bake Again")
    assert _swing(door, 34) < slow

    yield from window.fill("Joint", "Hinge Limits", value=(math.radians(-110), 0))
    yield from window.fill("Motor and Spring", "Rest (°)", value=5)
    yield from window.fill("Selected Cue", "Impulse (N·s)", value=(0, push, 0))
    yield from window.wait(1)
    yield from window.button("Bake Again")
    assert _swing(door, 15) > 0.3 and _swing(door, 120) < 0.05
    yield from window.fill("Joint", "Hinge Limits", value=(0, math.radians(110)))
    yield from window.fill("Motor and Spring", "Rest (°)", value=-5)

    scene.frame_set(1)
    yield from window.button("Remove Cue")
    yield from window.open_sidebar("PLACE")
    yield from window.button("Set Up", "Grab")
    yield from window.click(window.pixel((0.34, -0.085, 1)))
    yield from window.button("Set Up", "Grab")
    yield from window.open_sidebar("ANIMATE")
    scene.cursor.location = 0.55, -0.55, 0
    yield from window.button("Mannequin")
    character = bpy.context.object
    character.rotation_euler.z = math.pi
    scene.frame_set(20)
    models.select(character, door)
    yield from window.button("Grab Now")
    scene.frame_set(30)
    scene.cursor.location = 0.1, -1.3, 0
    models.select(character)
    yield from window.button("Cues", "+", "Walk To")
    yield from window.wait(1)
    yield from window.button("Bake Again")
    assert "grab" in window.events()
    assert max(_swing(door, each) for each in range(30, 90, 5)) > 0.5
