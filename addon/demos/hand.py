"""A hand plugs in a battery, then picks up a crate and throws it at a stack of cans."""

from __future__ import annotations

import math

from bpy.types import Object

from ...core.scenario.kinds import Kind
from . import parts

TOP = 0.8
ALONG_X = (0, math.pi / 2, 0)


def _hand() -> Object:
    hand = parts.empty("Hand")
    parts.rod("Sleeve", ((-0.45, 0, 0), (-0.08, 0, 0)), 0.05, "blue", hand)
    parts.box("Palm", (0.12, 0.16, 0.07), (-0.03, 0, 0), "white", hand)
    for y in (-0.055, 0, 0.055):
        parts.tube("Finger", ((0, y, 0.02), (0.07, y, 0.09), (0.15, y, 0.1)), 0.017, "white", hand)
    thumb = ((-0.02, -0.06, 0), (0.04, -0.11, -0.03), (0.12, -0.11, -0.03))
    parts.tube("Thumb", thumb, 0.019, "white", hand)
    path = {
        1: (-0.6, 0.5, 1.2), 20: (-0.2, 0.5, TOP + 0.07), 26: (-0.2, 0.5, TOP + 0.07),
        50: (0.1, 0.5, 1.3), 70: (0.52, 0.5, 1.3), 90: (0.52, 0.5, 1.3), 102: (-0.3, 0.3, 1.3),
        120: (-0.27, -0.4, TOP + 0.15), 126: (-0.27, -0.4, TOP + 0.15), 145: (-0.7, -0.4, 1.35),
        155: (-0.7, -0.4, 1.35), 163: (-0.2, -0.4, 1.5),
    }  # fmt: skip
    parts.keys(hand, "location", path)
    hand.hitchpoint.kind = Kind.GRABBER
    return parts.configure(
        hand, attach_to=parts.empty("Grip", (0.06, 0, 0), hand), spring_stiffness=6
    )


def build() -> parts.Shot:
    parts.scene().frame_end = 230
    parts.ground("sand")
    for name, size, x, y in (("Bench", (1.6, 1.8), 0.4, 0), ("Shelf", (0.5, 1), 2.8, -0.4)):
        parts.body(parts.box(name, (*size, TOP), (x, y, TOP / 2), "steel"), "STATIC")
    charger = parts.box("Charger", (0.3, 0.6, 0.8), (1.01, 0.5, TOP + 0.4), "white")
    parts.body(charger, "STATIC")
    parts.box("Port", (0.02, 0.2, 0.2), (-0.145, 0, 0.1), "dark", charger)
    port = parts.point(
        "Port Socket", Kind.SOCKET, (-0.15, 0, 0.1), charger, type="battery", polarity="FEMALE"
    )
    battery = parts.box("Battery", (0.28, 0.14, 0.14), (0, 0.5, TOP + 0.07), "green")
    parts.body(battery, "DYNAMIC")
    parts.box("Band", (0.06, 0.145, 0.145), (0.09, 0, 0), "yellow", battery)
    plug = parts.point("Battery Plug", Kind.SOCKET, (0.14, 0, 0), battery, type="battery")
    port.rotation_euler = plug.rotation_euler = ALONG_X
    parts.point("Battery Grip", Kind.GRAB, (-0.14, 0, 0), battery)
    crate = parts.box("Crate", (0.3, 0.3, 0.3), (0, -0.4, TOP + 0.15), "wood")
    parts.body(crate, "DYNAMIC", mass=3)
    parts.point("Crate Grip", Kind.GRAB, (-0.2, 0, 0), crate)
    for row in range(3):
        for column in range(3 - row):
            y, z = -0.4 + 0.17 * (column - (2 - row) / 2), TOP + 0.2 * row
            can = parts.rod("Can", ((2.8, y, z), (2.8, y, z + 0.2)), 0.075, "red")
            parts.body(can, "DYNAMIC", "CYLINDER", mass=0.2)
    hand = _hand()
    for frame, action in ((24, Kind.GRAB), (88, "DROP"), (124, Kind.GRAB)):
        parts.cue(action, frame, hand)
    parts.cue("THROW", 160, hand, velocity=(3.4, 0, 1.7))
    return parts.Shot((-1, -4.6, 2.5), (1.35, 0, 1.1), frame=176, trails={"Crate": (164, 168, 172)})
