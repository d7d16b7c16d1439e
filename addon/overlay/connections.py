"""What the preview's sockets are doing at one frame. Each state has a shape of its own."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.recording.event_text import centimetres
from ..bake.results import load_at
from .draw_list import FINE, ORIGIN, Colour, DrawList, X, Y, across, arc, faded
from .glyphs import WHITE, WRONG

_LOADS = ((0.0, 0.6, 1.0), ((0.3, 0.9, 0.5), (1.0, 0.85, 0.2), (1.0, 0.25, 0.2)))
_PULL: Colour = (1.0, 0.85, 0.2, 1)
_BREAK_FRAMES = 12
_MOST_IN_FULL = 60


def tint(share: float) -> Colour:
    """From green, through yellow, to red at the limit."""
    red, green, blue = (
        float(np.interp(share, _LOADS[0], channel)) for channel in zip(*_LOADS[1], strict=True)
    )
    return red, green, blue, 1.0


def draw_connections(
    draw_list: DrawList, data: Any, frame: int, sockets: Mapping[str, Array], unit: float
) -> None:
    """`sockets` has a matrix for each, which is as large as its empty."""
    for span in data.spans:
        if (
            span.first_frame <= frame <= span.last_frame
            and span.subject in sockets
            and span.target in sockets
        ):
            _approach(
                draw_list,
                sockets[span.subject],
                sockets[span.target],
                span.state == "ATTRACTING",
                unit,
            )
    joints = [
        j
        for j in data.joints
        if j.male in sockets and j.first_frame <= frame <= j.last_frame + _BREAK_FRAMES
    ]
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
    for share, sign in ((0.4, 1), (0.6, -1)) if along.any() else ():
        tip = start + (end - start) * share
        draw_list.fan(
            tip,
            arc(float(np.linalg.norm(along)) / 2, *across(along), tip - along * sign, steps=8),
            _PULL,
        )
    draw_list.label((start + end) / 2, f"Attracting, {gap}", _PULL)


def _joint(joint: Any, frame: int, in_full: bool) -> DrawList:
    """A ring that fills as the load nears its limit; a burst once it has broken."""
    draw_list = DrawList()
    force, torque = (load_at(joint, key, frame) for key in ("force", "torque"))
    if force is None or torque is None:
        if joint.broke:
            draw_list.add(FINE, np.stack([arc(0.6, steps=12), arc(1.1, steps=12)], 1), WRONG)
            draw_list.label(ORIGIN, "Broke", WRONG)
        return draw_list
    shares = [
        load / limit
        for load, limit in ((force, joint.max_force), (torque, joint.max_torque))
        if limit
    ]
    share = max(shares, default=0.0)
    colour = tint(share)
    draw_list.path(arc(0.75, steps=32 if in_full else 8), colour)
    if in_full:
        draw_list.path(arc(1.0), faded(colour, 0.6), FINE)
        span = 0, math.tau * min(share, 1)
        draw_list.band(arc(0.75, Y, X, span=span), arc(1.0, Y, X, span=span), faded(colour, 0.85))
        draw_list.label(ORIGIN, f"{force:,.0f} N" + (f", {share:.0%}" if shares else ""), colour)
    return draw_list
