"""Inside Blender: docs/guides/furnish-a-room.md, acted out."""

from __future__ import annotations

import importlib
from typing import Any

models: Any = importlib.import_module("models")
bpy = models.bpy
Part = tuple[tuple[float, float, float], tuple[float, float, float], str]


def _legs(x: float, y: float, height: float) -> list[Part]:
    corners = ((a * x, b * y) for a in (-1, 1) for b in (-1, 1))
    return [((0.05, 0.05, height), (*corner, height / 2), "wood") for corner in corners]


def _piece(name: str, x: float, y: float, turn: float, parts: list[Part]) -> Any:
    root = models.kit().empty(name, (x, y, 0))
    root.rotation_euler.z, root.empty_display_size = turn, 0.01
    for size, at, colour in parts:
        models.kit().box(f"{name} Part", size, at, colour, root)
    return root


def _room() -> list[Any]:
    models.clear()
    make = models.kit()
    make.body(make.box("Floor", (40, 40, 0.2), (0, 0, -0.1), "steel"), "STATIC")
    sofa: list[Part] = [
        ((1.9, 0.85, 0.42), (0, 0, 0.21), "green"),
        ((2.3, 0.22, 0.85), (0, 0.33, 0.425), "green"),
        *(((0.2, 0.85, 0.62), (x, 0, 0.31), "green") for x in (-1.05, 1.05)),
    ]
    bed: list[Part] = [
        ((1, 2.1, 0.45), (0, 0, 0.225), "blue"),
        ((1.05, 0.07, 0.95), (0, 1.08, 0.475), "wood"),
        ((0.65, 0.4, 0.14), (0, 0.82, 0.51), "white"),
    ]
    stool: list[Part] = [((0.46, 0.46, 0.05), (0, 0, 0.435), "red"), *_legs(0.19, 0.19, 0.41)]
    chair: list[Part] = [*stool, ((0.46, 0.05, 0.5), (0, 0.21, 0.71), "red")]
    table: list[Part] = [((0.9, 0.9, 0.05), (0, 0, 0.73), "wood"), *_legs(0.38, 0.38, 0.71)]
    return [
        _piece("Sofa", -0.9, 1.3, 0, sofa),
        _piece("Bed", 1.7, 0.7, 0, bed),
        _piece("Table", -1.6, -1.2, 0, table),
        _piece("Chair", -2.5, -1.1, 1.45, chair),
        _piece("Stool", -0.2, -1.5, 0.5, stool),
        _piece("Chest", 1.7, -1.1, 0, [((1, 0.5, 0.46), (0, 0, 0.23), "sand")]),
    ]


def _seats() -> list[Any]:
    return [obj for obj in bpy.data.objects if obj.hitchpoint.kind == "SEAT"]


def steps(window: Any) -> Any:
    pieces, space = _room(), window.area().spaces.active
    scene, status = bpy.context.scene, bpy.context.window_manager.hitchpoint
    space.overlay.show_relationship_lines, space.overlay.show_cursor, space.lens = False, False, 70
    yield from window.open_sidebar("PLACE")
    yield from window.look((1.6, -6.4, 4.2), (-0.1, -0.2, 0.4))
    models.select(*pieces)
    yield from window.button("Find Seats")
    assert [sum(seat.parent == each for seat in _seats()) for each in pieces] == [3, 1, 0, 1, 1, 0]
    yield from window.screenshot("furniture-found")

    on_chest = window.pixel((1.6, -1.2, 0.46))
    yield from window.button("Set Up", "Seat")
    yield from window.move(on_chest)
    yield from window.screenshot("furniture-click")
    yield from window.click(on_chest)
    yield from window.button("Set Up", "Seat")
    assert len(_seats()) == 7

    scene.cursor.location = 0.55, -2.1, 0
    yield from window.open_sidebar("ANIMATE")
    yield from window.button("Mannequin", height=1.1)
    child = bpy.context.view_layer.objects.active
    child.name = "Child"
    yield from window.open_sidebar("PLACE")
    models.select(_seats()[0])
    yield from window.fill("Set Up", "Sitter", value=child)
    yield from window.move((200, 800))
    yield from window.screenshot("furniture-sitter")

    sofa = pieces[0]
    scene.hitchpoint.overlay.sitter, sofa.scale.y = None, 1.5
    models.select(sofa)
    yield from window.look((1, -2.6, 3), (-0.8, 1, 0.5))
    yield from window.until(
        lambda: [each.code for each in status.problems] == ["SEAT_CLIPS"] * 3, 20
    )
    yield from window.screenshot("furniture-clips")
    yield from window.button("Fit Seats")
    yield from window.until(lambda: not status.problems, 20)
