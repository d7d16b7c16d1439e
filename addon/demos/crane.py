"""A crane's magnet carries a light load across, then drops a heavy one when it is hoisted too fast."""

from __future__ import annotations

import math
from typing import cast

from bpy.types import Object, StretchToConstraint

from ...core.scenario.kinds import Kind
from . import parts

REACH, HIGH, LOW = 5.0, 4.2, 1.45
ANY_WAY_UP = {"type": "magnet", "rotation_tolerance": math.pi, "cooldown": 2}


def _load(name: str, angle: float, width: float, mass: float, colour: str) -> None:
    at = (REACH * math.cos(angle), REACH * math.sin(angle), 0.45)
    load = parts.body(parts.box(name, (width, width, 0.9), at, colour), "DYNAMIC", mass=mass)
    parts.point(f"{name} Top", Kind.SOCKET, (0, 0, 0.45), load, polarity="FEMALE", **ANY_WAY_UP)


def _crane() -> tuple[Object, Object]:
    """Returns the jib and the magnet."""
    parts.box("Base", (2, 2, 0.4), (0, 0, 0.2), "steel")
    corners = [(0.4, 0.4), (-0.4, 0.4), (-0.4, -0.4), (0.4, -0.4)]
    for index, (x, y) in enumerate(corners):
        parts.rod("Leg", ((x, y, 0), (x, y, 6.5)), 0.06, "yellow")
        ends = (corners[index], corners[index - 1])
        parts.tube(
            "Brace", ((*ends[step % 2], 0.4 + step * 0.76) for step in range(9)), 0.03, "yellow"
        )
    jib = parts.empty("Jib")
    parts.box("Beam", (8.4, 0.4, 0.4), (1.6, 0, 6.7), "yellow", jib)
    parts.box("Counterweight", (1.2, 0.9, 0.9), (-2, 0, 6.1), "steel", jib)
    parts.box("Cab", (1, 0.8, 0.9), (0.5, -0.7, 6), "white", jib)
    parts.tube("Stay", ((-2.4, 0, 6.9), (0, 0, 8), (REACH, 0, 6.9)), 0.025, "dark", jib)
    parts.rod("Mast", ((0, 0, 6.7), (0, 0, 8)), 0.07, "yellow", jib)
    magnet = parts.rod(
        "Magnet", ((REACH, 0, HIGH - 0.15), (REACH, 0, HIGH + 0.15)), 0.5, "red", jib
    )
    cable = parts.tube("Cable", ((0, 0, 0), (0, 1, 0)), 0.03, "dark", jib)
    cable.location = (REACH, 0, 6.6)
    stretch = cast(StretchToConstraint, cable.constraints.new("STRETCH_TO"))
    stretch.target, stretch.rest_length, stretch.volume = magnet, 1, "NO_VOLUME"
    return jib, magnet


def build() -> parts.Shot:
    parts.scene().frame_end = 330
    parts.ground("sand")
    jib, magnet = _crane()
    _load("Crate", -1.3, 0.9, 60, "wood")
    _load("Ingot", 0.45, 1.3, 330, "blue")
    angles = {1: -1.3, 75: -1.3, 125: -0.4, 165: -0.4, 200: 0.45}
    parts.keys(jib, "rotation_euler", {frame: (0, 0, angle) for frame, angle in angles.items()})
    # The crate is lifted and set down, and then the ingot is snatched.
    heights = {1: HIGH, 25: LOW, 45: LOW, 80: HIGH, 115: HIGH, 145: 1.1, 152: 1.1, 175: HIGH}
    heights |= {200: HIGH, 220: LOW, 250: LOW, 285: 3.2, 295: 3.2, 305: 5.8}
    parts.keys(magnet, "location", {frame: (REACH, 0, z) for frame, z in heights.items()})
    parts.scene().frame_set(1)
    parts.body(magnet, "KINEMATIC", "CYLINDER")
    pull = {"attraction": True, "attraction_max_force": 4500, "max_force": 5500}
    face = parts.point("Magnet Face", Kind.SOCKET, (0, 0, -0.15), magnet, **pull, **ANY_WAY_UP)
    parts.cue("DISCONNECT", 148, face)
    return parts.Shot((12, -16, 5.5), (2.2, 0, 3.7), frame=303, lens=36)
