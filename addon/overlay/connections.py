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
from .draw_list import FINE, ORIGIN, Colour, Sketch, X, Y, across, arc, faded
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


def draw_links(
    sketch: Sketch, data: Any, frame: int, sockets: Mapping[str, Array], unit: float
) -> None:
    """`sockets` has a matrix for each, which is as large as its empty."""
    for span in data.spans:
        if (
            span.first_frame <= frame <= span.last_frame
            and span.subject in sockets
            and span.target in sockets
        ):
            _approach(
                sketch,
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
        sketch.include(ring, sockets[joint.male][None])


def _approach(sketch: Sketch, male: Array, female: Array, attracting: bool, unit: float) -> None:
    start, end, size = male[:3, 3], female[:3, 3], float(np.linalg.norm(male[:3, 0]))
    gap = centimetres(round(math.dist(start, end) * unit, 3))
    if not attracting:
        sketch.dashes(start, end, WHITE, size / 8)
        sketch.label((start + end) / 2, f"Candidate, {gap}", WHITE)
        return
    sketch.path([start, end], _PULL)
    along = arrays.normalised(end - start) * min(size * 0.3, math.dist(start, end) / 5)
    for share, sign in ((0.4, 1), (0.6, -1)) if along.any() else ():
        tip = start + (end - start) * share
        sketch.fan(
            tip,
            arc(float(np.linalg.norm(along)) / 2, *across(along), tip - along * sign, steps=8),
            _PULL,
        )
    sketch.label((start + end) / 2, f"Attracting, {gap}", _PULL)


def _joint(joint: Any, frame: int, in_full: bool) -> Sketch:
    """A ring that fills as the load nears its limit; a burst once it has broken."""
    sketch = Sketch()
    force, torque = (load_at(joint, key, frame) for key in ("force", "torque"))
    if force is None or torque is None:
        if joint.broke:
            sketch.add(FINE, np.stack([arc(0.6, steps=12), arc(1.1, steps=12)], 1), WRONG)
            sketch.label(ORIGIN, "Broke", WRONG)
        return sketch
    shares = [
        load / limit
        for load, limit in ((force, joint.max_force), (torque, joint.max_torque))
        if limit
    ]
    share = max(shares, default=0.0)
    colour = tint(share)
    sketch.path(arc(0.75, steps=32 if in_full else 8), colour)
    if in_full:
        sketch.path(arc(1.0), faded(colour, 0.6), FINE)
        span = 0, math.tau * min(share, 1)
        sketch.band(arc(0.75, Y, X, span=span), arc(1.0, Y, X, span=span), faded(colour, 0.85))
        sketch.label(ORIGIN, f"{force:,.0f} N" + (f", {share:.0%}" if shares else ""), colour)
    return sketch
