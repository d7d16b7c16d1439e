"""A bake of 12 riders who sway at every tick, against the clock."""

from __future__ import annotations

import math

from installed import bpy, kit, ops, start

from . import Result, seconds

_FRAMES, _RIDERS = 720, 12


def build(riders: int = _RIDERS, frames: int = _FRAMES) -> None:
    """A ship swings and yaws. Every other rider has its hands and feet pinned, and the rest sit freely."""
    start()
    scene = bpy.context.scene
    scene.frame_end = frames
    ship = kit.box("Ship", (4, 6, 0.2), (0, 0, 0), "steel")
    kit.body(ship, "KINEMATIC")
    for index in range(riders):
        x, y = index % 3 - 1, index // 3 * 1.2 - 1.8
        seat = kit.point(f"Seat {index}", "SEAT", (x, y, 0.55), ship, ease=0.5)
        rider = kit.mannequin(f"Rider {index}", (x, y - 0.6, 0.1), 1.8, "wood")
        if index % 2:
            with bpy.context.temp_override(object=seat, selected_objects=[seat]):
                ops.apply_preset(name="DRIVER")
            assert seat.hitchpoint.seat.filters
        ops.add_cue(action="SIT", frame=1, subject=rider.name, target=seat.name)
    angles = {frame: math.sin((frame - 1) / 16) for frame in range(1, frames + 5, 4)}
    kit.keys(ship, "rotation_euler", {f: (a, 0, a / 2) for f, a in angles.items()})
    places = {f: (0, 8 * math.sin(a), 8 - 8 * math.cos(a)) for f, a in angles.items()}
    kit.keys(ship, "location", places)
    scene.frame_set(1)


def _bake() -> float:
    build()
    return seconds(ops.bake)


def run() -> list[Result]:
    taken = min(_bake() for _ in range(3))
    length = _FRAMES / bpy.context.scene.render.fps
    detail = f"{taken:.1f} s for {length:.0f} s"
    return [Result("Real time ÷ baking 12 swaying riders", length / taken, detail, at_least=10)]
