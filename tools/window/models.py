"""Inside Blender: bare models for the window's scripts to work on."""

from __future__ import annotations

import importlib
from typing import Any

bpy: Any = importlib.import_module("bpy")


def kit() -> Any:
    return importlib.import_module("bl_ext.user_default.hitchpoint.addon.demos.parts")


def clear() -> None:
    bpy.data.batch_remove(list(bpy.data.objects))


def kart() -> Any:
    """It drives off along -Y from frame 30. Nothing in it is Hitchpoint's yet."""
    clear()
    make = kit()
    make.box("Ground", (60, 60, 0.2), (0, 0, -0.1), "steel")
    root = make.box("Kart", (1.5, 2.4, 0.16), (0, 0, 0.24), "red")
    make.box("Bench", (1.3, 0.55, 0.36), (0, 0.45, 0.26), "white", root)
    make.box("Backrest", (1.3, 0.12, 0.95), (0, 0.78, 0.55), "white", root)
    make.box("Nose", (1.5, 0.35, 0.45), (0, -1.02, 0.3), "red", root)
    for x in (-1, 1):
        for y in (-0.8, 0.8):
            make.rod("Wheel", ((0.76 * x, y, 0.03), (0.96 * x, y, 0.03)), 0.27, "dark", root)
    make.keys(root, "location", {30: (0, 0, 0.24), 130: (0, -14, 0.24)})
    bpy.context.scene.frame_end = 130
    bpy.context.scene.frame_set(1)
    return root


def select(*objects: Any) -> None:
    kit().authoring.select_only(bpy.context, *objects)


def bare(*objects: Any) -> None:
    """Takes a demo's models back to how an artist would bring them."""
    for obj in objects:
        obj.property_unset("hitchpoint")


def demo(name: str) -> Any:
    return importlib.import_module(f"bl_ext.user_default.hitchpoint.addon.demos.{name}")


def playground() -> None:
    """A mannequin, a seat on a slow turntable, and a crate on a table."""
    clear()
    make, scene = kit(), bpy.context.scene
    scene.frame_end = 2400
    make.body(make.box("Ground", (60, 60, 1), (0, 0, -0.5), "grass"), "STATIC")
    table = make.rod("Turntable", ((0, 0, 0), (0, 0, 0.12)), 1.3, "steel")
    make.box("Stool", (0.5, 0.5, 0.45), (0.7, 0, 0.28), "red", table)
    table.driver_add("rotation_euler", 2).driver.expression = "frame / 60"
    make.point(
        "Seat",
        "SEAT",
        (0.7, 0, 0.51),
        make.body(table, "KINEMATIC", "COMPOUND"),
        ease=0.4,
        enter_distance=2,
    )
    make.body(make.box("Table", (1.6, 1.6, 1), (0, -5, 0.5), "white"), "STATIC")
    make.body(make.box("Crate", (0.5, 0.5, 0.5), (0, -4.6, 1.25), "wood"), "DYNAMIC", mass=4)
    select(make.mannequin("Mannequin", (0, 4.5, 0), 1.8, "yellow"))


def coaster() -> tuple[Any, list[Any]]:
    """A bare curve with two hills, and four cars beside it."""
    clear()
    make, curve = kit(), bpy.data.curves.new("Track", "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", 0.15
    spline = curve.splines.new("NURBS")
    places = (
        (0, -14, 1), (0, 0, 1), (0, 12, 1), (0, 26, 6), (0, 40, 14), (2, 52, 20), (14, 62, 19),
        (28, 58, 11), (36, 46, 3), (37, 32, 1), (35, 19, 8), (35, 6, 12), (37, -8, 4), (36, -22, 2),
        (27, -34, 2), (13, -36, 2), (2, -28, 1),
    )  # fmt: skip
    spline.points.add(len(places) - 1)
    for point, place in zip(spline.points, places, strict=True):
        point.co = (*place, 1)
    spline.use_cyclic_u, spline.order_u = True, 4
    cars = [make.empty(f"Car {number}", (18, 2.6 * number, 0)) for number in range(1, 5)]
    for car in cars:
        make.box("Tub", (1.4, 2.2, 0.7), (0, 0, 0.5), "blue", car)
    return make.empty("Track", data=curve), cars
