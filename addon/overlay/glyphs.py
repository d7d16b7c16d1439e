"""Sockets, grab points and grabbers, each in metres from its own pose. Shape says all that colour does."""

from __future__ import annotations

import functools
import math
import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...core.scenario.grabs import GrabberSettings
from ...core.scenario.sockets import SocketSettings
from .draw_list import BOLD, FINE, ORIGIN, Colour, DrawList, X, Y, Z, arc, faded
from .joint_glyphs import draw_joint, drive_words

# Far apart for most colour-blind eyes too, and none is the orange of Blender's selection.
_TYPE_COLOURS: tuple[Colour, ...] = (
    (0.25, 0.72, 1.0, 1), (1.0, 0.45, 0.78, 1), (0.2, 0.9, 0.62, 1), (0.98, 0.9, 0.25, 1),
    (0.68, 0.55, 1.0, 1), (0.55, 0.95, 0.95, 1), (0.7, 0.9, 0.3, 1), (1.0, 0.42, 0.38, 1),
)  # fmt: skip
SEAT: Colour = (0.35, 0.78, 1.0, 1)
GRAB: Colour = (0.55, 0.95, 0.45, 1)
OFF: Colour = (0.6, 0.6, 0.6, 0.8)
WRONG: Colour = (1.0, 0.3, 0.25, 1)
WHITE: Colour = (1.0, 1.0, 1.0, 1)
_RADII = {"male": 0.28, "female": 0.42, "neutral": 0.5}
_MATED_SCALE = 0.55


class Detail(NamedTuple):
    """How large a point is drawn, in metres, and what is shown with it."""

    size: float
    selected: bool
    ranges: bool
    limits: bool
    mated: bool = False


def type_colours(types: Iterable[str]) -> dict[str, Colour]:
    """Returns a colour for each socket type.

    A type keeps its colour from file to file, unless another type there has it first.
    """
    colours, taken = {}, set[int]()
    for name in sorted(set(types)):
        start = zlib.crc32(name.encode(errors="replace"))
        choices = [(start + step) % len(_TYPE_COLOURS) for step in range(len(_TYPE_COLOURS))]
        index = next((choice for choice in choices if choice not in taken), choices[0])
        taken.add(index)
        colours[name] = _TYPE_COLOURS[index]
    return colours


def reach(draw_list: DrawList, radius: float, colour: Colour, selected: bool) -> None:
    """Draws a range of `radius` metres: a dashed circle, or three for what is selected."""
    planes = ((X, Y), (Y, Z), (Z, X)) if selected else ((X, Y),)
    colour = faded(colour, 0.7 if selected else 0.3)
    for u, v in planes:
        draw_list.path(arc(radius, u, v, steps=64), colour, FINE, dashed=True)


@functools.lru_cache(maxsize=1024)
def socket(settings: SocketSettings, colour: Colour, detail: Detail) -> DrawList:
    """Returns a socket's glyph.

    An open end is bold, with an arrow: a male is a solid pin, a female an open funnel, and a
    neutral a flat diamond. A mated one is a small, thin outline. Each has a tooth on its +Y, and a
    smaller one at each other turn that its symmetry allows.
    """
    draw_list = DrawList()
    size, polarity = detail.size, settings.polarity
    colour = colour if settings.enabled else OFF
    scale = size * (_MATED_SCALE if detail.mated else 1.0)
    radius = scale * _RADII[polarity]
    rim = arc(radius, steps=4 if polarity == "neutral" else 32)
    if detail.mated:
        draw_list.path(rim, faded(colour, 0.7), FINE)
    else:
        dashed = not settings.enabled
        draw_list.path(rim, colour, dashed=dashed)
        if polarity == "female":
            mouth = arc(radius * 1.35, centre=-Z * size * 0.22)
            draw_list.band(rim, mouth, faded(colour, 0.3))
            draw_list.path(mouth, colour, FINE)
        elif polarity == "male":
            draw_list.fan(Z * size * 0.62, arc(radius, steps=24), faded(colour, 0.6))
        else:
            draw_list.fan(ORIGIN, rim, faded(colour, 0.45))
        draw_list.arrow(ORIGIN, Z * size * 1.15, colour, size * 0.22)
    _teeth(draw_list, settings.symmetry, radius, scale, colour)
    if detail.ranges and (detail.selected or not detail.mated):
        reach(draw_list, settings.search_distance, colour, detail.selected)
    if detail.limits and polarity != "female":
        draw_joint(draw_list, settings, colour, size)
    if detail.selected:
        symmetry = {0: ["any turn"], 1: []}.get(settings.symmetry, [f"{settings.symmetry} turns"])
        words = [settings.type, polarity, *symmetry, *drive_words(settings)]
        words += ["mated"] * detail.mated
        draw_list.label(Z * size * 1.2, ", ".join(words), colour)
    return draw_list


def _teeth(draw_list: DrawList, symmetry: int, radius: float, size: float, colour: Colour) -> None:
    """Draws a tooth at each turn that mates, or a ring if any does."""
    if symmetry == 0:
        draw_list.path(arc(radius + 0.13 * size), colour, FINE)
    for step in range(max(symmetry, 1)):
        turn, tooth = math.tau * step / max(symmetry, 1), size * (0.6 if step else 1.0)
        out, side = Y * math.cos(turn) - X * math.sin(turn), X * math.cos(turn) + Y * math.sin(turn)
        tip, foot = out * (radius + 0.26 * tooth), side * 0.1 * tooth
        draw_list.fan(out * radius + foot, np.array([tip, out * radius - foot]), colour)


@functools.lru_cache(maxsize=64)
def halo(size: float, text: str) -> DrawList:
    """Returns the ring round a socket that the selected one could mate with."""
    draw_list = DrawList()
    for quarter in range(4):
        span = quarter * math.pi / 2 + 0.35, quarter * math.pi / 2 + 1.22
        draw_list.band(arc(size * 0.8, span=span), arc(size * 0.95, span=span), WHITE)
        draw_list.path(arc(size * 0.95, span=span), WHITE)
    draw_list.label(Z * size * 1.2, text, WHITE)
    return draw_list


@functools.lru_cache(maxsize=64)
def grip(size: float) -> DrawList:
    """Returns a grab point's glyph: a bar along Z, with fingers that close on it from -X."""
    draw_list, bar = DrawList(), Z * size * 0.42
    ends = [arc(size * 0.1, centre=end, steps=12) for end in (bar, -bar)]
    draw_list.band(ends[0], ends[1], faded(GRAB, 0.5))
    for end in ends:
        draw_list.path(end, GRAB, FINE)
    for height in (-0.6, 0, 0.6):
        finger = arc(size * 0.24, centre=bar * height, span=(0.9, math.tau - 0.9), steps=20)
        draw_list.path(finger, GRAB)
    draw_list.path([-X * size * 0.24 + bar * 0.6, -X * size * 0.24 - bar * 0.6], GRAB)
    draw_list.arrow(-X * size * 1.1, -X * size * 0.3, GRAB, size * 0.22)
    draw_list.fan(bar * 1.5, ends[0], GRAB)
    return draw_list


def grabber(settings: GrabberSettings, detail: Detail) -> DrawList:
    """Returns a grabber's glyph: its aim, as long as its reach, and its hold point."""
    draw_list = DrawList()
    size = detail.size
    if settings.is_hand:  # It has no aim, and holds where it is.
        draw_list.path(arc(size * 0.25, X, Y, steps=16), GRAB, FINE)
        draw_list.arrow(-Z * size * 0.5, Z * size * 0.8, GRAB, size * 0.25, FINE)
        return draw_list
    far = settings.max_grab_point_distance
    draw_list.path(arc(size * 0.25, Y, Z, steps=16), GRAB)
    draw_list.arrow(ORIGIN, X * max(far, size), GRAB, size * 0.4, FINE)
    if detail.ranges:
        for side in (Y, Z):
            limit = arc(far, X, side, span=(-0.3, 0.3), steps=128)
            draw_list.path(limit, faded(GRAB, 0.7), FINE, dashed=True)
    hold = np.array(settings.attach_to.position)
    for u, v in ((X, Y), (Y, Z), (Z, X)):
        draw_list.path(arc(size * 0.22, u, v, hold, steps=4), GRAB)
    if detail.selected:
        draw_list.label(hold + Z * size * 0.3, "Hold", GRAB)
        draw_list.label(X * far, "Reach", GRAB)
    return draw_list


@functools.lru_cache(maxsize=256)
def mark(outline: str, colour: Colour) -> DrawList:
    """Returns a few lines, one unit across, for scenes with too many points to draw in full."""
    outlines: dict[str, list[tuple[float, float, float]]] = {
        "SEAT": [(0, 0.5, 1.6), (0, 0.5, 0), (0, -1.3, 0), (0, -1.3, -1.2)],
        "MALE": [(0.3, 0, 0), (0, 0, 0.8), (-0.3, 0, 0), (0.3, 0, 0)],
        "FEMALE": [(0.55, 0, -0.3), (0.3, 0, 0), (-0.3, 0, 0), (-0.55, 0, -0.3)],
        "NEUTRAL": [
            (0, 0, 1.1),
            (0, 0, 0),
            (0, 0.5, 0),
            (0.5, 0, 0),
            (0, -0.5, 0),
            (-0.5, 0, 0),
            (0, 0.5, 0),
        ],
        "MATED": [(0, -0.2, 0), (0, 0.2, 0)],
        "GRAB": [(0.2, 0, 0.4), (-0.2, 0, 0.4), (-0.2, 0, -0.4), (0.2, 0, -0.4)],
        "WRONG": [(-0.5, 0, -0.5), (0.5, 0, 0.5), (-0.5, 0, 0.5), (0.5, 0, -0.5)],
    }
    draw_list = DrawList()
    if outline == "MATED":
        colour = faded(colour, 0.6)
    layer = BOLD if outline.lower() in _RADII else FINE
    draw_list.path(outlines[outline], colour, layer, dashed=outline == "WRONG")
    return draw_list
