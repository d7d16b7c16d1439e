"""A bake of 20 rigged walkers who cross a cluttered yard and each other's paths, against the clock."""

from __future__ import annotations

import math

from installed import bpy, kit, ops, start

from . import Result, seconds

_FRAMES, _WALKERS = 480, 20


def build() -> None:
    """They start on a ring 24 m across, and each makes for the far side, past 36 crates and a wall."""
    start()
    bpy.context.scene.frame_end = _FRAMES
    kit.body(kit.box("Yard", (40, 40, 1), (0, 0, -0.5), "steel"), "STATIC")
    kit.body(kit.box("Wall", (5, 0.2, 2.5), (0, 0, 1.25), "steel"), "STATIC")
    for index in range(36):
        x, y = (index % 6 - 2.5) * 2.8, (index // 6 - 2.5) * 2.8
        crate = kit.box("Crate", (1, 1, 1), (x + 0.5 * math.sin(index), y, 0.5), "wood")
        crate.rotation_euler.z = index
        kit.body(crate, "STATIC")
    for index in range(_WALKERS):
        angle = index * math.tau / _WALKERS
        x, y = 12 * math.cos(angle), 12 * math.sin(angle)
        walker = kit.mannequin(f"Walker {index}", (x, y, 0), 1.8, "wood")
        goal = (-0.9 * x, -0.9 * y, 0)
        ops.add_cue(action="WALK_TO", frame=1, subject=walker.name, position=goal, speed=1.5)


def _bake() -> float:
    build()
    return seconds(ops.bake)


def run() -> list[Result]:
    taken = min(_bake() for _ in range(3))
    scene = bpy.context.scene
    length = _FRAMES / scene.render.fps
    arrived = sum(event.type == "arrive" for event in scene.hitchpoint.events)
    detail = f"{taken:.1f} s for {length:.0f} s; {arrived} arrived"
    return [Result("Real time ÷ baking 20 walkers", length / taken, detail, at_least=2)]
