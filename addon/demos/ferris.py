"""Two mannequins walk to a Ferris wheel with hinged gondolas, ride it round, and step off."""

from __future__ import annotations

import math

from bpy.types import Object

from ...core.scenario.kinds import Kind
from . import parts

RADIUS, HUB, DROP, GONDOLAS = 4.2, 6.25, 1.85, 6
START, STOP, FRAMES = 120, 480, 610
COLOURS = ("red", "yellow", "blue")
# A hinge turns about its Z, and the wheel about Y.
ALONG_AXLE = (math.pi / 2, 0, 0)


def _rim(factor: float, y: float) -> tuple[float, float, float]:
    return RADIUS * math.sin(factor * math.tau), y, -RADIUS * math.cos(factor * math.tau)


def _wheel() -> Object:
    wheel = parts.empty("Wheel", (0, 0, HUB))
    parts.tube("Rim", (_rim(step / 48, 0.75) for step in range(49)), 0.07, "white", wheel)
    parts.rod("Axle", ((0, 0.6, 0), (0, 1.6, 0)), 0.3, "red", wheel)
    for index in range(GONDOLAS * 2):
        parts.tube("Spoke", ((0, 0.75, 0), _rim(index / GONDOLAS / 2, 0.75)), 0.04, "white", wheel)
    for x in (-2.8, 2.8):
        parts.rod("Leg", ((x, 1.7, 0), (0, 1.4, HUB)), 0.14, "steel")
    parts.keys(wheel, "rotation_euler", {START: (0, 0, 0), STOP: (0, math.tau, 0)})
    parts.scene().frame_set(1)
    return parts.body(wheel, "KINEMATIC", "NONE")


def _gondola(wheel: Object, index: int) -> Object:
    x, _, z = _rim(index / GONDOLAS, 0)
    colour = COLOURS[index % 3]
    gondola = parts.empty(f"Gondola {index + 1}", (x, 0, HUB + z - DROP))
    parts.box("Floor", (1.7, 1.3, 0.1), (0, -0.15, -0.05), colour, gondola)
    parts.box("Bench", (1.5, 0.45, 0.45), (0, 0.22, 0.225), "white", gondola)
    parts.box("Back", (1.7, 0.08, 1), (0, 0.46, 0.5), colour, gondola)
    for side in (-0.82, 0.82):
        parts.box("Side", (0.06, 0.9, 0.65), (side, 0.03, 0.325), colour, gondola)
    parts.body(
        gondola, "DYNAMIC", "COMPOUND", mass=300, angular_damping=3, center_of_mass=(0, 0, 0.3)
    )
    hoop = (
        (-0.82, 0.3, 0.6),
        (-0.82, 0.3, DROP - 0.2),
        (0, 0.3, DROP),
        (0.82, 0.3, DROP - 0.2),
        (0.82, 0.3, 0.6),
    )
    parts.tube("Hoop", hoop, 0.035, "steel", gondola)
    parts.tube("Pin", ((x, 0.2, z), (x, 0.8, z)), 0.06, "steel", wheel)
    eye = parts.point(f"Eye {index + 1}", Kind.SOCKET, (x, 0, z), wheel, polarity="FEMALE")
    hook = parts.point(
        f"Hook {index + 1}", Kind.SOCKET, (0, 0, DROP), gondola, connection_type="HINGE"
    )
    eye.rotation_euler = hook.rotation_euler = ALONG_AXLE
    return gondola


def build() -> parts.Shot:
    parts.scene().frame_end = FRAMES
    parts.ground()
    wheel = _wheel()
    lowest, *_ = (_gondola(wheel, index) for index in range(GONDOLAS))
    for name, x, height, colour in (("Tall", -0.38, 1.85, "green"), ("Short", 0.38, 1.3, "wood")):
        seat = parts.point(f"{name} Seat", Kind.SEAT, (x, 0.28, 0.45), lowest)
        rider = parts.mannequin(name, (3 * x, -3.6, 0), height, colour)
        parts.cue("SIT", 1, rider, seat, approach=True)
        parts.cue("DETACH", STOP + 20, rider, step_out=True)
        parts.cue("WALK_TO", STOP + 32, rider, position=(5 * x, -3.5, 0))
    trails = dict.fromkeys(("Tall", "Short"), (FRAMES,))
    return parts.Shot((-9, -20, 4.5), (0, 0, 4.7), frame=START + 150, lens=31, trails=trails)
