"""A rail's sections, and its train's speed and g along it, in world space."""

from __future__ import annotations

import functools

import numpy as np

from ...core.errors import InvalidValueError
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.rail_curve import RailCurve
from ...core.scenario.kinds import Kind
from ...core.scenario.rails import Section
from ..blender.changes import Memo
from ..reading import rails
from ..reading.laps import LiveLap, live_lap
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .draw_list import BOLD, FINE, PATH, Colour, DrawList, Z, faded
from .glyphs import WHITE, WRONG
from .ride import tints

SECTION_COLOURS: dict[str, Colour] = {
    "lift": (1.0, 0.85, 0.2, 1),
    "launch": (0.2, 0.9, 0.62, 1),
    "brake": (1.0, 0.45, 0.78, 1),
    "station": (0.25, 0.72, 1.0, 1),
}
_MOST_POINTS, _MOST_FIGURES = 1200, 8
_TURNING_POINT = 0.08  # A speed is written where it has changed by this much of the top speed.

_laps: Memo[DrawList] = Memo()


def draw_rail(
    draw_list: DrawList, snapshot: SceneSnapshot, item: ObjectInstance, is_near: bool
) -> None:
    """Draws a rail with its trains. Only one that `is_near` the selection has its figures written."""
    in_units = np.diag([1 / snapshot.unit] * 3 + [1.0])[None]
    trains = [
        each
        for each in snapshot.of_kind(Kind.TRAIN)
        if snapshot.items.find(each.settings.rail, each) is item
    ]
    place = snapshot.matrix(item)[:3, 3]
    try:
        controls = rails.controls_of(snapshot, item)
        curve = rails.drawn_rail(
            item, controls, snapshot.authored(item), snapshot.unit
        ).settings.curve
        place = curve.samples(np.zeros(1))[0][0] / snapshot.unit
        # Sections that no longer fit are drawn too, or they couldn't be dragged back.
        draw_list.include(_sections(curve, tuple(rails.sections_of(item))), in_units, is_near)
        for number, train in enumerate(trains):
            live = live_lap(snapshot, train)
            stamp = live.lap, is_near, number
            make = functools.partial(_train, live, not number, is_near)
            draw_list.include(_laps.get(train.key, stamp, make), in_units)
    except InvalidValueError:
        draw_list.label(place, "See Problems", WRONG)


def width_of(curve: RailCurve) -> float:
    """Returns how wide (m) a rail's marks are: a marble run's are narrower than a coaster's."""
    return min(curve.length / 150, 1.6)


@functools.lru_cache(maxsize=16)
def _sections(curve: RailCurve, sections: tuple[Section, ...]) -> DrawList:
    draw_list, width = DrawList(), width_of(curve)
    for section in sections:
        colour = SECTION_COLOURS[section.type]
        end = section.end + curve.length * (curve.closed and section.end < section.start)
        steps = int(min(max(abs(end - section.start) / width, 2), 200))
        places, tangents, ups = curve.samples(np.linspace(section.start, end, steps + 1))
        sides = arrays.cross(tangents, ups) * width / 2
        draw_list.band(places - sides, places + sides, faded(colour, 0.45))
        for row in (0, -1):
            draw_list.path([places[row] - 1.5 * sides[row], places[row] + 1.5 * sides[row]], colour)
        words = f"{section.type.title()}, {section.speed:.3g} m/s"
        draw_list.label(places[steps // 2], words, colour)
    (start,), (way,), _ = curve.samples(np.zeros(1))
    draw_list.arrow(start, start + 2 * width * way, WHITE, width)
    draw_list.label(start, "0 m", WHITE)
    return draw_list


def _train(live: LiveLap, with_forces: bool, with_figures: bool) -> DrawList:
    lap, draw_list = live.lap, DrawList()
    train, curve = lap.course.train, lap.course.rail.curve
    width = width_of(curve)
    starts = lap.distance[0] - np.arange(len(train.cars)) * train.spacing
    for place, way, up in zip(*curve.samples(starts), strict=True):
        nose, side = way * min(train.spacing * 0.4, width), arrays.cross(way, up) * width * 0.4
        draw_list.path([place - nose + side, place + nose, place - nose - side], WHITE, BOLD)
    if with_forces and len(lap.distance) > 2:
        _forces(draw_list, live, max(live.seat_height, width / 2, key=abs), with_figures)
    if stall := lap.stall:
        place, crest = curve.samples(np.array([stall.distance, stall.crest]))[0]
        top = place + Z * stall.height
        draw_list.arrow(place, top, WRONG, min(width / 2, stall.height / 2))
        draw_list.dashes(top, crest, WRONG, width / 2, FINE)
        draw_list.label(place, f"Stalls: {stall.height:.2f} m of height short", WRONG)
    return draw_list


def _forces(draw_list: DrawList, live: LiveLap, height: float, with_figures: bool) -> None:
    """Draws the line that the front car's seats take, coloured by g, with a comb for the side force."""
    lap = live.lap
    wanted = np.linspace(0, np.ptp(lap.distance), _MOST_POINTS)
    gone = np.maximum.accumulate(np.abs(lap.distance - lap.distance[0]))
    rows = np.unique(np.minimum(np.searchsorted(gone, wanted), len(gone) - 1))
    places, tangents, ups = lap.course.rail.curve.samples(lap.distance[rows])
    line, g, speed = places + height * ups, live.front[rows], np.abs(lap.speed[rows])
    ends = np.repeat(np.arange(len(line)), 2)[1:-1]
    colours = tints(np.linalg.norm(g, axis=1))
    draw_list.add(PATH, line[ends], colours[ends])
    if not with_figures:
        return
    thrown = arrays.cross(tangents, ups) * g[:, 1:2] * width_of(lap.course.rail.curve)
    draw_list.add(FINE, np.stack([line, line + thrown], 1)[::4], faded(WHITE, 0.6))
    for row in _turning_points(speed)[:_MOST_FIGURES]:
        words = f"{speed[row] * 3.6:.0f} km/h, {g[row, 2]:.1f} g"
        draw_list.label(line[row], words, tuple(colours[row]))
    if abs(g[worst := np.abs(g[:, 1]).argmax(), 1]) >= 0.1:
        draw_list.label(line[worst] + thrown[worst], f"{abs(g[worst, 1]):.1f} g sideways", WHITE)


def _turning_points(speeds: Array) -> list[int]:
    """Returns the rows of the top speed, and then of each other valley and crest."""
    found, least, way, best = [int(speeds.argmax())], _TURNING_POINT * speeds.max(), 1, 0
    for row, speed in enumerate(values := speeds.tolist()):
        if (speed - values[best]) * way > 0:
            best = row
        elif (values[best] - speed) * way > least:
            found.append(best)
            way, best = -way, row
    return list(dict.fromkeys(found))
