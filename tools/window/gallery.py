"""Inside Blender: the manual's pictures of the overlay."""

from __future__ import annotations

import importlib
import math
from typing import Any

models: Any = importlib.import_module("models")
bpy, ops = models.bpy, models.bpy.ops.hitchpoint


def _seats(window: Any) -> Any:
    models.clear()
    kit = models.kit()
    floor = kit.body(kit.box("Floor", (40, 40, 0.2), (0, 0, -0.1), "steel"), "STATIC", "MESH")
    heights = {"Chair": 0.45, "Driver": 0.25, "Saddle": 0.85, "Standing": 0.1, "Lying": 0.4}
    for index, (name, height) in enumerate(heights.items()):
        x, size = (
            1.25 * index - 2.5,
            {"Saddle": (0.4, 1.1), "Lying": (0.8, 2)}.get(name, (0.55, 0.6)),
        )
        kit.box(name, (*size, height), (x, 0, height / 2 + 0.1), "wood", floor)
        yield from window.call(ops.place_point, object=name, location=(x, 0.1, height), preset=name)
    first = bpy.data.objects["Seat"]
    door = kit.empty("Exit", (-3.2, -1.2, 0.1), floor)
    kit.configure(first, restore_mode="EXIT_POINT", restore_reference=door)
    models.select(bpy.data.objects["Seat.001"])
    yield from window.look((-2.6, -5.6, 2.2), (-0.4, 0, 0.6))
    yield from window.screenshot("overlay-seats")


def _sockets(window: Any) -> Any:
    models.clear()
    kit = models.kit()
    kit.box("Floor", (40, 40, 0.2), (0, 0, -0.1), "steel")
    for index, name in enumerate(("Plug", "Magnet", "Door Hinge", "Tow Ball")):
        x = 1.1 * index - 1.9
        for y, polarity in ((-0.4, "MALE"), (0.9, "FEMALE")):
            block = kit.box(f"{name} Block", (0.5, 0.5, 0.3), (x, y, 0.15), "dark")
            if polarity == "MALE":
                kit.body(block, "DYNAMIC")
            place = {"location": (x, y, 0.3), "normal": (0, 0, 1 if polarity == "MALE" else -1)}
            yield from window.call(
                ops.place_point,
                object=block.name,
                kind="SOCKET",
                polarity=polarity,
                **place,
            )
            # Placed with their presets, a hinge and a tow ball would each get a mate.
            yield from window.call(ops.apply_preset, name=name)
            bpy.context.view_layer.objects.active.name = f"{name} {polarity.title()}"
    crate = kit.body(kit.box("Crate", (0.4, 0.4, 0.4), (2.5, 0.6, 0.2), "wood"), "DYNAMIC")
    yield from window.call(
        ops.place_point,
        object=crate.name,
        kind="GRAB",
        location=(2.5, 0.35, 0.25),
        normal=(0, -1, 0),
    )
    hand = kit.empty("Hand", (2.5, -1.3, 0.3))
    hand.rotation_euler.z, hand.hitchpoint.kind = math.pi / 2, "GRABBER"
    models.select(bpy.data.objects["Tow Ball Male"])
    yield from window.look((1.3, -4.6, 2.9), (0.65, -0.1, 0.2))
    yield from window.screenshot("overlay-sockets")


def _links(window: Any) -> Any:
    yield from window.call(ops.add_demo, demo="CRANE")
    yield from window.open_sidebar("ANIMATE")
    window.window.scene.frame_set(294)
    yield from window.look((6.6, -0.6, 4), (4.5, 2.2, 3))
    yield from window.screenshot("overlay-links")


def steps(window: Any) -> Any:
    window.area().spaces.active.overlay.show_relationship_lines = False
    window.area().spaces.active.overlay.show_cursor = False
    window.area().spaces.active.lens = 60
    yield from window.open_sidebar()
    for part in (_seats, _sockets, _links):
        yield from part(window)
