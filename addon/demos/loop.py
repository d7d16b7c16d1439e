"""A cart loops with two riders. One holds on; the other lets go on the way up, and tumbles."""

from __future__ import annotations

import math

import bpy
from bpy.types import Object
from mathutils import Vector

from ...core.scenario.kinds import Kind
from ..editing import pins
from . import parts

RADIUS, SPEED, RUN_UP, FRAMES = 4.5, 12.0, 16.0, 120
HEIGHT, SIDESTEP = 0.5, 2.6
ROWS = {"Front": -0.45, "Back": 0.95}


def rail(distance: float) -> tuple[Vector, float]:
    """Returns a point on the track's middle line, which runs along -Y, and its pitch in radians."""
    angle = min(max((distance - RUN_UP) / RADIUS, 0), math.tau)
    factor = angle / math.tau
    along = distance - RUN_UP - angle * RADIUS + RADIUS * math.sin(angle)
    across = -SIDESTEP * factor * factor * (3 - 2 * factor)
    return Vector((across, -along, HEIGHT + RADIUS * (1 - math.cos(angle)))), angle


def _track() -> None:
    length = SPEED * FRAMES / 24 + 4
    for side in (-0.55, 0.55):
        points = (rail(step / 5 - 3)[0] + Vector((side, 0, 0)) for step in range(int(length * 5)))
        parts.tube("Rail", (point[:] for point in points), 0.08, "red")
    for step in range(int(length / 0.8)):
        at, angle = rail(step * 0.8 - 3)
        parts.box("Sleeper", (1.3, 0.16, 0.07), at[:], "white").rotation_euler.x = -angle
        if step % 4 == 0 and angle % math.tau == 0:
            parts.rod("Post", ((at.x, at.y, 0), at[:]), 0.09, "steel")
    for factor in (0.25, 0.75):
        at = rail(RUN_UP + factor * math.tau * RADIUS)[0]
        for spread in (-1.3, 1.3):
            parts.rod("Strut", ((at.x + spread, at.y * 1.35, 0), at[:]), 0.09, "steel")


def _cart() -> dict[str, Object]:
    """Builds and animates the cart, and returns its seats by row."""
    cart = parts.empty("Cart")
    parts.box("Chassis", (1.1, 3, 0.25), (0, -0.1, 0.3), "blue", cart)
    parts.box("Nose", (1.1, 0.3, 0.45), (0, -1.45, 0.6), "blue", cart)
    for y in ROWS.values():
        parts.box("Cushion", (0.8, 0.45, 0.4), (0, y - 0.1, 0.63), "dark", cart)
        parts.box("Backrest", (0.8, 0.12, 0.95), (0, y + 0.19, 0.9), "dark", cart)
        bar = (
            (-0.4, y - 0.45, 0.4),
            (-0.4, y - 0.45, 1.18),
            (0.4, y - 0.45, 1.18),
            (0.4, y - 0.45, 0.4),
        )
        parts.tube("Bar", bar, 0.025, "white", cart)
        for x in (-1, 1):
            along = y * 1.4 - 0.4
            parts.rod(
                "Wheel", ((0.5 * x, along, 0.28), (0.66 * x, along, 0.28)), 0.22, "dark", cart
            )
    for frame in range(1, FRAMES + 1):
        at, angle = rail(SPEED * (frame - 1) / 24)
        parts.keys(cart, "location", {frame: at})
        parts.keys(cart, "rotation_euler", {frame: (-angle, 0, 0)})
    parts.scene().frame_set(1)
    parts.body(cart, "KINEMATIC", "COMPOUND")
    seats = {}
    for name, y in ROWS.items():
        seat = seats[name] = parts.point(
            f"{name} Seat", Kind.SEAT, (0, y, 0.83), cart, foot=(0, -0.33, -0.4)
        )
        _hands(seat, *((0.35, -0.15, 1.08) if name == "Front" else (0.2, -0.39, 0.38)))
    return seats


def _hands(seat: Object, x: float, y: float, z: float) -> None:
    pins.add_pins(bpy.context, seat)
    for entry in seat.hitchpoint.seat.filters:
        if entry.node.endswith("HAND"):
            entry.place.location = (x if entry.node == "LEFT_HAND" else -x, y, z)


def build() -> parts.Shot:
    parts.scene().frame_end = FRAMES
    parts.ground()
    _track()
    seats = _cart()
    steady = parts.mannequin("Steady", (2, RUN_UP + 1, 0), 1.8, "green")
    daring = parts.mannequin("Daring", (2, RUN_UP - 1, 0), 1.8, "yellow")
    parts.cue("SIT", 1, steady, seats["Back"])
    parts.cue("SIT", 1, daring, seats["Front"])
    parts.cue("DETACH", 57, daring)
    parts.cue("RAGDOLL", 57, daring)
    trails = {"Cart": (22, 43), "Steady": (22, 43), "Daring": (22, 43, 67, 74, 81, 88, 95, 110)}
    return parts.Shot((23.5, -6, 6), (0, 4.5, 4.9), frame=56, lens=37, trails=trails)
