"""What the preview's sockets are doing at one frame. Each state has a shape of its own."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.recording.event_text import centimetres
from ..bake.results import load_at
from ..properties.results import HitchpointJoint
from ..properties.scene import HitchpointScene
from .draw_list import FINE, ORIGIN, Colour, DrawList, X, Y, across, arc, faded
from .glyphs import WHITE, WRONG

_LOADS = 0.0, 0.6, 1.0
_LOAD_COLOURS = np.array([(0.3, 0.9, 0.5), (1.0, 0.85, 0.2), (1.0, 0.25, 0.2)])
_PULL: Colour = (1.0, 0.85, 0.2, 1)
_BREAK_FRAMES = 12
_MOST_IN_FULL = 60


def tint(factor: float) -> Colour:
    """Returns the colour for a load, as a fraction of its limit: from green, through yellow, to red."""
    red, green, blue = (float(np.interp(factor, _LOADS, channel)) for channel in _LOAD_COLOURS.T)
    return red, green, blue, 1.0


def draw_connections(
    draw_list: DrawList,
    data: HitchpointScene,
    frame: int,
    sockets: Mapping[str, Array],
    unit: float,
) -> None:
    """Draws the joints, and the sockets that are about to connect, on one frame.

    `sockets` has a matrix for each socket, which is as large as its empty.
    """
    for span in data.spans:
        male, female = sockets.get(span.subject), sockets.get(span.target)
        if span.first_frame <= frame <= span.last_frame and male is not None and female is not None:
            _approach(draw_list, male, female, span.state == "ATTRACTING", unit)
    begun = (joint for joint in data.joints if joint.male in sockets and joint.first_frame <= frame)
    joints = [joint for joint in begun if frame <= joint.last_frame + _BREAK_FRAMES]
    for joint in joints:
        ring = _joint(joint, frame, in_full=len(joints) <= _MOST_IN_FULL)
        draw_list.include(ring, sockets[joint.male][None])


def _approach(
    draw_list: DrawList, male: Array, female: Array, attracting: bool, unit: float
) -> None:
    start, end, size = male[:3, 3], female[:3, 3], float(np.linalg.norm(male[:3, 0]))
    gap = centimetres(round(math.dist(start, end) * unit, 3))
    if not attracting:
        draw_list.dashes(start, end, WHITE, size / 8)
        draw_list.label((start + end) / 2, f"Candidate, {gap}", WHITE)
        return
    draw_list.path([start, end], _PULL)
    along = arrays.normalised(end - start) * min(size * 0.3, math.dist(start, end) / 5)
    if along.any():
        radius = float(np.linalg.norm(along)) / 2
        for factor, sign in ((0.4, 1), (0.6, -1)):
            tip = start + (end - start) * factor
            draw_list.fan(tip, arc(radius, *across(along), tip - along * sign, steps=8), _PULL)
    draw_list.label((start + end) / 2, f"Attracting, {gap}", _PULL)


def _joint(joint: HitchpointJoint, frame: int, in_full: bool) -> DrawList:
    """Returns a ring that fills as a joint's load nears its limit, or a burst once it has broken."""
    draw_list = DrawList()
    force, torque = (load_at(joint, key, frame) for key in ("force", "torque"))
    if force is None or torque is None:
        if joint.broke:
            draw_list.add(FINE, np.stack([arc(0.6, steps=12), arc(1.1, steps=12)], 1), WRONG)
            draw_list.label(ORIGIN, "Broke", WRONG)
        return draw_list
    loads = (force, joint.max_force), (torque, joint.max_torque)
    factors = [load / limit for load, limit in loads if limit]
    factor = max(factors, default=0.0)
    colour = tint(factor)
    draw_list.path(arc(0.75, steps=32 if in_full else 8), colour)
    if in_full:
        draw_list.path(arc(1.0), faded(colour, 0.6), FINE)
        span = 0, math.tau * min(factor, 1)
        draw_list.band(arc(0.75, Y, X, span=span), arc(1.0, Y, X, span=span), faded(colour, 0.85))
        draw_list.label(ORIGIN, f"{force:,.0f} N" + (f", {factor:.0%}" if factors else ""), colour)
    return draw_list
