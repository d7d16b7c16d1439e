"""One mannequin takes a ball from a table and hands it to another, who throws it into a basket."""

from __future__ import annotations

import math

import bpy
from bpy.types import Object

from ...core.scenario.kinds import Kind
from ..editing.hands import add_hands
from . import parts

TOP, BALL = 0.8, 0.07
BASKET = (4.6, 0.6, 0.0)


def _basket() -> Object:
    basket = parts.empty("Basket", BASKET)
    parts.rod("Base", ((0, 0, 0), (0, 0, 0.04)), 0.3, "wood", basket)
    for step in range(12):
        angle = step * math.tau / 12
        at = 0.3 * math.cos(angle), 0.3 * math.sin(angle), 0.27
        parts.box("Slat", (0.02, 0.14, 0.5), at, "wood", basket).rotation_euler.z = angle
    return parts.body(basket, "STATIC", "COMPOUND")


def build() -> parts.Shot:
    parts.scene().frame_end = 230
    parts.ground("sand")
    parts.body(parts.box("Table", (0.7, 1.1, TOP), (-2.1, 0, TOP / 2), "steel"), "STATIC")
    ball = parts.ball("Ball", BALL, (-1.9, 0.15, TOP + BALL), "red")
    parts.body(ball, "DYNAMIC", "SPHERE", mass=0.3, angular_damping=2)
    rim = parts.empty("Rim", (0, 0, 0.55), _basket())
    giver = parts.mannequin("Giver", (-0.2, 0, 0), 1.75, "green")
    thrower = parts.mannequin("Thrower", (1.2, 0, 0), 1.8, "yellow")
    giver.rotation_euler.z = thrower.rotation_euler.z = -math.pi / 2
    _, giving, taking, _ = add_hands(bpy.context, [giver, thrower])
    parts.cue("WALK_TO", 1, giver, position=(-1.38, 0, 0))
    parts.cue(Kind.GRAB, 44, giving, ball)
    parts.cue("WALK_TO", 56, giver, position=(0.2, 0, 0))
    parts.cue("GIVE", 116, giving, taking, ease=0.7)
    parts.cue("WALK_TO", 128, thrower, position=(1.9, 0.15, 0))
    parts.cue("THROW", 176, taking, rim)
    trails = {"Ball": (176, 179, 182, 185, 188, 191, 194, 197), "Thrower": (176,)}
    return parts.Shot((1.6, -7.2, 2.3), (1.3, 0, 1.05), frame=116, lens=34, trails=trails)
