"""The analysed ride: the rider's path coloured by g, its strikes, and the readout."""

from __future__ import annotations

import numpy as np
from bpy.types import Scene

from ...core.analysis.guides import LIMITS
from ...core.analysis.notes import pressing
from ...core.math.arrays import Array
from ..properties.ride import HitchpointRider
from ..ride.analysing import active_rider, figures_of, matches_preview
from .draw_list import BOLD, FINE, PATH, Colour, DrawList, X, Y, Z, arc
from .glyphs import WHITE, WRONG

_SCALE = np.array([0.0, 1.0, 2.0, 3.0, 4.0])
_COLOURS = (0.3, 0.5, 1), (0.25, 0.9, 0.6), (1, 0.92, 0.25), (1, 0.55, 0.1), (1, 0.15, 0.2)
_SOFT: Colour = (0.75, 0.78, 0.82, 1)
_MOST_MARKED = 30
WIDTH, HEIGHT = 250, 142


def tints(g: Array) -> Array:
    """Returns a colour for each acceleration, in g."""
    rgb = (np.interp(g, _SCALE, channel) for channel in zip(*_COLOURS, strict=True))
    return np.column_stack([*rgb, np.ones(len(g))])


def shown_rider(scene: Scene) -> HitchpointRider | None:
    """Returns the active rider, if the analysis is of the preview that is shown."""
    return active_rider(scene) if scene.hitchpoint.ride.riders and matches_preview(scene) else None


def draw_path(draw_list: DrawList, scene: Scene, unit: float) -> None:
    """Draws the shown rider's path, coloured by g, and marks what the analysis found along it."""
    if (rider := shown_rider(scene)) is None:
        return
    table = figures_of(rider)
    points, felt = table[:, -3:], np.linalg.norm(table[:, 1:4], axis=1)
    ends = np.column_stack([np.arange(len(points) - 1), np.arange(1, len(points))]).ravel()
    draw_list.add(PATH, points[ends], tints(felt)[ends])
    found = scene.hitchpoint.ride.notes
    notes = [note for note in found if note.subject == rider.name or note.kind == "pop"]
    for note in notes[:_MOST_MARKED]:
        first = max(note.first_frame, rider.first_frame)
        last = min(note.last_frame, rider.last_frame)
        rows = np.arange(first, last + 1) - rider.first_frame
        if note.kind == "strike":
            for u, v in ((X, Y), (Y, Z), (Z, X)):
                draw_list.path(arc(note.radius, u, v, np.array(note.position)), WRONG, BOLD)
            draw_list.label(note.position, f"Strikes {note.object}", WRONG)
        elif note.kind in ("limit", "pop") and len(rows):
            # A comb, so that it doesn't take colour to see.
            draw_list.add(FINE, np.stack([points[rows], points[rows] + Z * 0.6 / unit], 1), WHITE)
            if note.kind == "pop":
                draw_list.label(points[rows[0]], "Pop", WHITE)
            else:
                axis = table[:, 1 + LIMITS.get(note.object, (2, 1))[0]]
                worst = rows[pressing(table[rows, 1:4], note.object).argmax()]
                draw_list.label(points[worst], f"{axis[worst]:+.1f} g", WHITE)


def readout(scene: Scene) -> DrawList | None:
    """Returns the panel of the shown rider's speed and g, in pixels from its lower left corner."""
    if (rider := shown_rider(scene)) is None:
        return None
    draw_list = DrawList()
    ride = scene.hitchpoint.ride
    row = scene.frame_current - rider.first_frame
    riding = 0 <= row <= rider.last_frame - rider.first_frame
    speed, forward, side, up = figures_of(rider)[row, :4].tolist() if riding else (0, 0, 0, 0)
    draw_list.plate(0, 0, WIDTH, HEIGHT, (0.06, 0.06, 0.06, 0.82))
    draw_list.label((12, 120, 0), rider.name[:18], WHITE)
    text = f"{speed:.1f} m/s, {speed * 3.6:.0f} km/h" if riding else "Not riding"
    draw_list.label((140, 120, 0), text, WHITE)
    bars = (
        ("Up", up, ride.down, ride.up),
        ("Side", side, -ride.side, ride.side),
        ("Forward", forward, -ride.backward, ride.forward),
    )
    for number, (name, value, low, high) in enumerate(bars):
        y = 96 - 20 * number
        span = max(abs(low), high, 0.1) * 1.15
        beyond = riding and not low <= value <= high
        draw_list.label((12, y, 0), name, _SOFT)
        draw_list.plate(68, y, 110, 9, (1, 1, 1, 0.12))
        length = 55 * min(max(value / span, -1), 1)
        draw_list.plate(123, y, length, 9, WRONG if beyond else (0.35, 0.78, 1, 1))
        for limit in (low, high):
            draw_list.plate(122.5 + 55 * limit / span, y - 2, 1.5, 13, WHITE)
        text = f"{round(value, 2) + 0:+.2f} g" + (" !" if beyond else "")
        draw_list.label((186, y, 0), text, WRONG if beyond else WHITE)
    if riding and up < ride.airtime_below:
        draw_list.label((12, 32, 0), "Airtime", WHITE)
    for step, colour in enumerate(tints(np.linspace(0, 4, 40)).tolist()):
        draw_list.plate(68 + 4 * step, 28, 4, 6, tuple(colour))
    draw_list.label((12, 12, 0), "Path", _SOFT)
    for g in _SCALE:
        draw_list.label((64 + 39 * g, 12, 0), f"{g:g} g", _SOFT)
    return draw_list
