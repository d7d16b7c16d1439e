"""A chair swing: a motor turns the hub, and the chairs fly out with their riders' weight."""

from __future__ import annotations

import math

from bpy.types import Object

from ...core.scenario.kinds import Kind
from . import parts

RADIUS, TOP, CHAIN, CHAIRS = 3.0, 5.2, 4.3, 6
SPEED = 80  # Degrees a second.
START, FULL, SLOWING, STOP, FRAMES = 12, 200, 300, 470, 500
COLOURS = ("red", "yellow", "blue")


def _around(radius: float, factor: float, z: float) -> tuple[float, float, float]:
    return radius * math.cos(factor * math.tau), radius * math.sin(factor * math.tau), z


def _hub() -> Object:
    mast = parts.empty("Mast")
    parts.rod("Pole", ((0, 0, 0), (0, 0, TOP)), 0.3, "steel", mast)
    parts.body(mast, "STATIC", "CYLINDER")
    hub = parts.empty("Hub", (0, 0, TOP))
    parts.rod("Cap", ((0, 0, 0), (0, 0, 0.4)), 0.8, "red", hub)
    parts.tube("Rim", (_around(RADIUS, step / 48, 0.1) for step in range(49)), 0.1, "white", hub)
    for index in range(CHAIRS * 2):
        parts.tube(
            "Spoke", ((0, 0, 0.35), _around(RADIUS, index / CHAIRS / 2, 0.1)), 0.05, "white", hub
        )
    parts.body(hub, "DYNAMIC", "CYLINDER", mass=600)
    parts.point("Bearing", Kind.SOCKET, (0, 0, TOP), mast, polarity="FEMALE", type="axle")
    drive = {"connection_type": "HINGE", "motor": "VELOCITY", "motor_max": 9000, "collision": False}
    axle = parts.point("Axle", Kind.SOCKET, (0, 0, 0), hub, type="axle", **drive)
    parts.keys(
        axle.hitchpoint.socket, "motor_target", {START: 0, FULL: SPEED, SLOWING: SPEED, STOP: 0}
    )
    parts.scene().frame_set(1)
    return hub


def _chair(hub: Object, index: int) -> Object:
    """Returns the seat of a chair, which faces the way that it goes and swings outward."""
    turn, colour = index / CHAIRS * math.tau + math.pi, COLOURS[index % 3]
    chair = parts.empty(f"Chair {index + 1}", _around(RADIUS, index / CHAIRS, TOP - CHAIN))
    chair.rotation_euler.z = turn
    parts.box("Cushion", (0.56, 0.45, 0.06), (0, -0.1, -0.03), colour, chair)
    parts.box("Back", (0.56, 0.05, 0.45), (0, 0.15, 0.22), colour, chair)
    parts.body(chair, "DYNAMIC", "COMPOUND", mass=15, linear_damping=0.3, angular_damping=2)
    for x in (-0.3, 0.3):
        parts.tube("Chain", ((x, 0, 0), (x, 0, 1.3), (0, 0, CHAIN)), 0.012, "steel", chair)
    eye = parts.point(
        f"Eye {index + 1}", Kind.SOCKET, _around(RADIUS, index / CHAIRS, 0), hub, polarity="FEMALE"
    )
    hook = parts.point(
        f"Hook {index + 1}", Kind.SOCKET, (0, 0, CHAIN), chair, connection_type="HINGE"
    )
    parts.configure(hook, collision=False, joint_friction=15)
    hook.rotation_euler, eye.rotation_euler = (math.pi / 2, 0, 0), (math.pi / 2, 0, turn)
    return parts.point(f"Seat {index + 1}", Kind.SEAT, (0, 0, 0), chair, weighted=True)


def build() -> parts.Shot:
    parts.scene().frame_end = FRAMES
    parts.ground()
    hub = _hub()
    seats = [_chair(hub, index) for index in range(CHAIRS)]
    riders = (
        ("Tall", 1.85, 85, "green"),
        ("Short", 1.35, 32, "wood"),
        ("Middling", 1.65, 60, "white"),
    )
    for seat, (name, height, mass, colour) in zip(seats[::2], riders, strict=True):
        rider = parts.mannequin(name, (8 + 2 * height, 0, 0), height, colour)
        parts.cue("SIT", 1, parts.configure(rider, mass=mass), seat)
    return parts.Shot((4, -18, 3.5), (0, 0, 2.9), frame=FULL + 50, lens=38)
