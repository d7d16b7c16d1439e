"""How the overlay draws each kind of point."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

from ...core.scenario.kinds import Kind
from ...core.scenario.seats import SeatSettings
from . import glyphs, seat_glyphs
from .draw_list import Colour, DrawList
from .glyphs import Detail


class Glyph(NamedTuple):
    """A row of `GLYPHS`."""

    switch: str  # The overlay's option that shows it.
    draw: Callable[[Any, Colour, Detail], DrawList]  # Takes the kind's settings.
    mark: str  # Its outline where there are too many to draw in full.
    colour: Colour


def nameless(seat: SeatSettings) -> SeatSettings:
    """Returns a seat without its name, so that seats that are alike share a cached drawing."""
    return dataclasses.replace(seat, name="seat")


# A socket's mark and colour give way to those of its polarity and type.
GLYPHS = {
    Kind.SEAT: Glyph(
        "seats",
        lambda seat, _, detail: seat_glyphs.surface(nameless(seat), detail),
        "SEAT",
        glyphs.SEAT,
    ),
    Kind.SOCKET: Glyph("sockets", glyphs.socket, "MALE", glyphs.WHITE),
    Kind.GRAB: Glyph("grabs", lambda _, __, detail: glyphs.grip(detail.size), "GRAB", glyphs.GRAB),
    Kind.GRABBER: Glyph(
        "grabs", lambda grabber, _, detail: glyphs.grabber(grabber, detail), "GRAB", glyphs.GRAB
    ),
}
