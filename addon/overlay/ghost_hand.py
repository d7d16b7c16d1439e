"""The ghost of a hand that is closed on a grab point, life-size and in metres from that point."""

from __future__ import annotations

import functools
import itertools

import numpy as np

from ...core.math.arrays import Array
from .draw_list import SOLID, Colour, DrawList, across, arc

FIST = 0.1  # The largest that the point's own glyph can be without hiding the hand.
_SKIN: Colour = (0.62, 0.92, 0.58, 0.55)
# A right hand: its fingers curl toward +Y round the point's Z, with the thumb on top.
_FINGER = ((0.012, -0.03), (0.034, -0.006), (0.024, 0.022), (0.002, 0.028))
_KNUCKLES = (0.03, 0.01, -0.01, -0.03)
_THUMB = ((-0.055, -0.012, 0.028), (-0.035, 0.015, 0.048), (-0.008, 0.028, 0.05))
_WRIST, _FOREARM = (-0.08, -0.026, 0.0), (-0.17, -0.03, 0.0)


@functools.cache
def ghost_hand(side: str) -> DrawList:
    """Returns a left hand for "left", and otherwise a right one."""
    draw_list, mirror = DrawList(), np.array([1, -1 if side == "left" else 1, 1])
    for height in _KNUCKLES:
        joints = [(*_WRIST[:2], height / 2), *((x, y, height) for x, y in _FINGER)]
        _digit(draw_list, np.array(joints) * mirror, 0.0105)
    _digit(draw_list, np.array([_WRIST, *_THUMB]) * mirror, 0.012)
    _digit(draw_list, np.array([_FOREARM, _WRIST]) * mirror, 0.026)
    return draw_list


def _digit(draw_list: DrawList, joints: Array, radius: float) -> None:
    for start, end in itertools.pairwise(joints):
        along = (end - start) / np.linalg.norm(end - start)
        rings = [arc(radius, *across(along), centre, steps=8) for centre in (start, end)]
        draw_list.band(rings[0], rings[1], _SKIN, SOLID)
        draw_list.fan(start - along * radius, rings[0], _SKIN, SOLID)
        draw_list.fan(end + along * radius, rings[1], _SKIN, SOLID)
