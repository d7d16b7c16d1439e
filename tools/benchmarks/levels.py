"""The wait from a small edit to its preview, in a level of a million triangles."""

from __future__ import annotations

import itertools
from collections.abc import Callable

from installed import bpy, kit, ops, start

from . import Result, seconds
from .terrain import hills


def build(tiles: int) -> None:
    """For ten seconds, someone walks over hills to a cart and rides it, and two crates fall.

    The hills are `tiles` × `tiles` meshes.
    """
    start()
    kit.scene().frame_end = 241
    size = 200 / tiles
    for x, y in itertools.product(range(tiles), repeat=2):
        at = (x + 0.5) * size - 100, (y + 0.5) * size - 100
        kit.body(hills(710 // tiles, size, at), "STATIC", "MESH")
    cart = kit.box("Cart", (1.2, 2, 0.3), (0, 0, 1), "red")
    kit.keys(cart, "location", {60: (0, 0, 1), 241: (0, -20, 1)})
    kit.scene().frame_set(1)
    seat = kit.point("Seat", "SEAT", (0, 0, 0.6), kit.body(cart, "KINEMATIC"), ease=0.5)
    rider = kit.mannequin("Rider", (0, 4, 0), 1.8, "wood")
    kit.cue("WALK_TO", 1, rider, cart)
    kit.cue("SIT", 48, rider, seat)
    kit.cue("DETACH", 200, rider)
    for x in (3, 5):
        kit.body(kit.box("Crate", (0.6, 0.6, 0.6), (x, 0, 2), "wood"), "DYNAMIC")


def move_seat() -> None:
    bpy.data.objects["Seat"].location.x += 0.05


def move_cue() -> None:
    kit.scene().hitchpoint.cues[1].frame += 1


def _again(edit: Callable[[], None]) -> float:
    edit()
    return seconds(ops.bake)


def run() -> list[Result]:
    results = []
    for tiles, level in ((1, "one mesh"), (10, "100 meshes")):
        build(tiles)
        first = seconds(ops.bake)
        for what, edit in (("a seat", move_seat), ("a cue", move_cue)):
            again = min(_again(edit) for _ in range(3))
            title = f"Baking {level} after moving {what} ÷ the first bake"
            detail = f"{again:.2f} s against {first:.1f} s"
            results.append(Result(title, again / first, detail, at_most=0.1))
    return results
