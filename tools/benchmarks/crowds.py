"""A bake as the seated riders grow tenfold, and 20 walkers against the clock."""

from __future__ import annotations

from installed import bpy, kit, ops, start

from hitchpoint.core import World

from . import Result, seconds


def _bake_riders(count: int) -> float:
    start()
    deck = kit.box("Deck", (30, 30, 0.2), (0, 0, 0), "steel")
    kit.keys(deck, "rotation_euler", {1: (0, 0, 0), 250: (0.3, 0, 6)})
    bpy.context.scene.frame_set(1)
    kit.body(deck, "KINEMATIC")
    for index in range(count):
        x, y = index % 10 * 2 - 9, index // 10 * 2 - 9
        seat = kit.point(f"Seat {index}", "SEAT", (x, y, 0.55), deck, ease=0.5)
        rider = kit.mannequin(f"Rider {index}", (x, y - 0.6, 0.1), 1.8, "wood")
        ops.add_cue(action="SIT", frame=1, subject=rider.name, target=seat.name)
    return seconds(ops.bake)


def _walkers() -> World:
    """They cross a field of steps and each other's paths."""
    world = World()
    world.add_body(
        motion="static", shape={"type": "box", "size": (80, 80, 1)}, position=(0, 0, -0.5)
    )
    for step in range(-4, 5):
        world.add_body(
            motion="static", shape={"type": "box", "size": (1, 40, 0.4)}, position=(3 * step, 0, 0)
        )
    for index in range(20):
        side = 1 - index % 2 * 2
        walker = world.add_character(position=(-7.5 * side, index * 0.5 - 5, 0))
        walker.walk((1.4 * side, 0, 0))
    return world


def run() -> list[Result]:
    few, many = _bake_riders(10), _bake_riders(100)
    world = _walkers()
    walking = seconds(lambda: world.step(600))
    return [
        Result(
            "100 seated mannequins ÷ 10",
            many / few,
            f"{many:.1f} s against {few:.1f} s",
            at_most=12,
        ),
        Result("Real time ÷ 20 walkers", 10 / walking, f"{walking:.1f} s for 10 s", at_least=1),
    ]
