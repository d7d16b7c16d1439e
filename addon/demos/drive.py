"""Two mannequins walk round some crates to a car, get in, sway through a slalom, and get out."""

from __future__ import annotations

import math

import bpy
from bpy.types import Object

from ...core.math.transform import smoothstep
from ...core.scenario.kinds import Kind
from ...core.scenario.presets import BUILT_IN
from ..editing import presets
from . import parts

START, STOP, FRAMES = 200, 368, 520
LENGTH, SWERVE, BENDS = 48.0, 1.1, 4
FLOOR, CUSHION, RIM = 0.3, 0.55, 0.8
_AROUND = [step * math.tau / 24 for step in range(25)]


def _place(frame: float) -> tuple[float, float]:
    """Returns where the car is. It starts and ends straight."""
    along = smoothstep((frame - START) / (STOP - START))
    swerve = SWERVE * math.sin(math.pi * along) ** 2 * math.sin(BENDS * math.pi * along)
    return swerve, -LENGTH * along


def _car() -> Object:
    car = parts.empty("Car")
    height = RIM - FLOOR
    middle = FLOOR + height / 2
    parts.box("Floor", (1.6, 3.6, 0.1), (0, -0.3, FLOOR - 0.05), "dark", car)
    parts.box("Bonnet", (1.6, 1.05, height), (0, -1.6, middle), "red", car)
    parts.box("Boot", (1.6, 0.95, height), (0, 1.03, middle), "red", car)
    parts.box("Side", (0.08, 1.7, height), (-0.76, -0.26, middle), "red", car)
    parts.box("Wing", (0.08, 0.4, height), (0.76, -0.9, middle), "red", car)
    for x in (-0.38, 0.38):
        parts.box("Cushion", (0.52, 0.5, CUSHION - FLOOR), (x, 0.08, 0.425), "white", car)
        parts.box(
            "Backrest", (0.52, 0.1, 0.6), (x, 0.43, 0.83), "white", car
        ).rotation_euler.x = -0.25
    for x in (-0.72, 0.72):
        for y in (-1.5, 1.0):
            parts.rod("Wheel", ((x - 0.12, y, 0.32), (x + 0.12, y, 0.32)), 0.32, "dark", car)
    rim = ((0.17 * math.cos(turn), 0.17 * math.sin(turn)) for turn in _AROUND)
    parts.tube(
        "Steering Wheel", ((0.38 + x, -0.2 - 0.4 * z, 0.99 + z) for x, z in rim), 0.015, "dark", car
    )
    parts.rod("Column", ((0.38, -0.2, 0.99), (0.38, -1.1, 0.7)), 0.02, "dark", car)
    door = parts.empty("Door", (0.76, -0.7, middle), car)
    parts.box("Door Panel", (0.08, 1.25, height), (0, 0.63, 0), "red", door)
    shut, wide = (0, 0, 0), (0, 0, -1.2)
    swings = {20: shut, 45: wide, START - 22: wide, START - 4: shut, STOP: shut, STOP + 16: wide}
    parts.keys(door, "rotation_euler", swings)
    for frame in range(START, STOP + 1):
        (x, y), (next_x, next_y) = _place(frame), _place(frame + 0.01)
        parts.keys(car, "location", {frame: (x, y, 0)})
        heading = math.atan2(next_x - x, y - next_y) if next_y < y else 0.0
        parts.keys(car, "rotation_euler", {frame: (0, 0, heading)})
    parts.scene().frame_set(1)
    parts.body(door, "KINEMATIC", "BOX")
    return parts.body(car, "KINEMATIC", "BOX")


def build() -> parts.Shot:
    parts.scene().frame_end = FRAMES
    parts.ground("sand")
    car = _car()
    for at in ((2.4, 1.7, 0.5), (-1.6, 3, 0.5)):
        parts.body(parts.box("Crate", (1, 1, 1), at, "wood"), "STATIC")
    for name, side, height, colour in (
        ("Driver", 1, 1.8, "blue"),
        ("Passenger", -1, 1.6, "yellow"),
    ):
        seat = parts.point(f"{name} Seat", Kind.SEAT, (0.38 * side, 0.2, CUSHION), car)
        bpy.context.view_layer.update()
        presets.apply_preset(bpy.context, [seat], BUILT_IN["DRIVER"])
        if side < 0:  # The same posture, with nothing to hold.
            pins = [entry.place for entry in seat.hitchpoint.seat.filters]
            seat.hitchpoint.seat.filters.clear()
            bpy.data.batch_remove(pins)
        rider = parts.mannequin(name, (0.5 + 3 * side, 4.5, 0), height, colour)
        parts.cue("SIT", 1, rider, seat, approach=True)
        parts.cue("DETACH", STOP + 17, rider, step_out=True)
        parts.cue("WALK_TO", STOP + 18, rider, position=(3 * side, -LENGTH - 2, 0))
    return parts.Shot(
        (6.5, -6, 3.2), (0.4, 1, 0.7), frame=125, trails={"Driver": (20, 60), "Passenger": (20, 70)}
    )
