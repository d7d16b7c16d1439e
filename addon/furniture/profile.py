"""A seat's surface from the side: its backrest, its cushion's edge and the floor."""

from __future__ import annotations

import itertools
import math
import statistics
from typing import NamedTuple

import numpy as np

from .cushion import Cushion, CushionSpan, bump, has_pillow
from .heading import Facing
from .probe import LEVEL, SeatProbe

Point = tuple[float, float]  # Y and Z, in m.

# Of an adult, in m.
HALF_WIDTH, _SHIN, _THIGH, TORSO, _FOOT = 0.25, 0.45, 0.45, 1.0, 0.25
_SHOULDERS, _CROWN = 0.6, 0.95
_LEANS = math.radians(-5), math.radians(60)
_UNAIDED_LEAN = math.radians(12)  # Against a lip that is too low to hold a back.
_STEEPEST_PILLOW = math.radians(29)


class Profile(NamedTuple):
    """A seat's surface, in the axes of `probe`, which is in the middle of the rider."""

    probe: SeatProbe
    back: Point
    knee: Point
    foot: Point
    back_angle: float  # Degrees.


def profile_along(facing: Facing, lying: bool, ground: float) -> Profile:
    """Measures the surface along the line through the cushion's probe."""
    cushion = facing.cushion
    probe, rear, front = cushion.probe, cushion.runs[0], cushion.runs[2]
    level, slope = _slope([*((-y, z) for y, z in front.points[:0:-1]), *rear.points])
    backrest = _backrest(cushion, facing.backrest, level, slope) if facing.backrest else None
    y, lean = backrest or (_edge(cushion.probes[0], rear), -math.atan(slope))
    edge = -_edge(cushion.probes[2], front)
    if lying:
        y, lean = _pillow(cushion, y, level + slope * y, bool(backrest))
    y = max(y, edge + 0.05 * probe.size)
    back, knee = (y, level + slope * y), (edge, level + slope * edge)
    if front.is_endless or (front.wall is not None and y - edge < _THIGH + 2 * _SHIN):
        # There is no edge to bend the knees over, so the legs lie along the floor.
        heel = max(edge + min(_FOOT, (y - edge) / 3), min(y, 0) - _THIGH - 2 * _SHIN)
        knee, foot = (
            ((y + heel) / 2, level + slope * (y + heel) / 2),
            (heel, level + slope * heel),
        )
    elif front.wall is not None:  # A footboard, which no shin gets as far as.
        foot = edge, min(float(probe.bounds()[0][2]), knee[1] - 0.01)
    else:
        foot = _leg_rest(probe, knee) or _floor(cushion, knee, ground)
    angle = min(90 + math.degrees(lean + math.atan(slope)), 180.0)
    return Profile(probe, back, knee, foot, angle)


def _slope(points: list[Point]) -> tuple[float, float]:
    """Returns the cushion's Z at Y = 0, and its slope. Medians keep a seam or a rim from tilting it."""
    if len(points) < 6:
        return statistics.median([z for _, z in points] or [0.0]), 0.0
    pairs = zip(points, points[3:], strict=False)
    slope = statistics.median((z2 - z1) / (y2 - y1) for (y1, z1), (y2, z2) in pairs)
    return statistics.median(z - slope * y for y, z in points), slope


def _edge(probe: SeatProbe, run: CushionSpan) -> float:
    """Returns the Y where a run ends: at its wall, or at the outside of its rounded rim."""
    if run.wall is not None:
        return run.wall
    size, inside = probe.size, run.length
    outside = inside + 0.05 * size
    for _ in range(5):
        middle = (inside + outside) / 2
        touch = probe.below(0, middle, run.height + bump(probe), 2 * bump(probe))
        inside, outside = (
            (middle, outside) if touch and touch.flatness > LEVEL else (inside, middle)
        )
    start = inside + 0.15 * size
    depths = (0.015, 0.03, 0.05, 0.08, 0.11)
    aside = min(0.12 * size, 0.15)  # One lane alone might be in a chip.
    touches = (
        probe.ahead(x, start, run.height - depth * size, start - inside)
        for depth in depths
        for x in (-aside, 0, aside)
    )
    return max((each.at for each in touches if each and each.flatness < 0.45), default=inside)


def _backrest(cushion: Cushion, height: float, level: float, slope: float) -> Point | None:
    """Returns the Y where a board laid against the backrest meets the cushion, and its lean in radians."""
    probe, rear, size = cushion.probe, cushion.runs[0], cushion.probe.size
    # On a chair that has been scaled up, the board still lies across both posts.
    lanes = cushion.lanes(0, 0.7 * HALF_WIDTH * probe.shape.growth, 9)
    start = -min(cushion.runs[2].length, 0.2 * size)
    points: list[Point] = []
    shoulders = max(_SHOULDERS, 1.3 * cushion.span(0))  # A giant's chair has a giant's back.
    base = max((z for _, z in rear.points), default=0.0)  # Over the fold of a blanket.
    for rise in np.linspace(0.035 * size, min(height, shoulders), 20).tolist():
        z, reach = base + rise, rear.length - start + 0.25 * size + 1.8 * rise
        touches = (probe.behind(x, start, z, reach) for x in lanes)
        y = min((each.at for each in touches if each and each.at > 0), default=None)
        if y is not None and (not points or _carries_on(points, (y, z), size)):
            points.append((y, z))
    if not points:
        return None
    lean, (low, high) = 0.0, (points[0][1], points[-1][1])
    if high - low > 0.2 * (high - rear.height):
        middle = low + 0.5 * (high - low)
        (y1, z1), (y2, z2) = next(
            pair for pair in itertools.pairwise(_front_hull(points)) if pair[1][1] >= middle
        )
        lean = min(max(math.atan2(y2 - y1, z2 - z1), _LEANS[0]), _LEANS[1])
    if high - rear.height < 0.6 * min(cushion.span(0), cushion.span(1), 2 * HALF_WIDTH):
        lean = min(lean, _UNAIDED_LEAN)
    tangent = math.tan(lean)
    at_level = min(y - tangent * (z - level) for y, z in points)
    return at_level / (1 - tangent * slope), lean


def _carries_on(points: list[Point], point: Point, size: float) -> bool:
    """Returns whether a point is more of the same backrest, as a headboard behind a pillow isn't."""
    (first_y, first_z), (last_y, last_z), (y, z) = points[0], points[-1], point
    is_long = last_z - first_z > 0.15 * size
    lean = min((last_y - first_y) / (last_z - first_z), 1.5) if is_long else 0.35
    return y - last_y < 0.15 * size + max(lean, 0.0) * (z - last_z)


def _front_hull(points: list[Point]) -> list[Point]:
    """Returns the corners of the convex hull on its -Y side, for points in order of Z."""
    hull: list[Point] = []
    for y, z in points:
        while len(hull) > 1:
            (y1, z1), (y2, z2) = hull[-2:]
            if (y2 - y1) * (z - z1) < (y - y1) * (z2 - z1):
                break
            hull.pop()
        hull.append((y, z))
    return hull


def _pillow(cushion: Cushion, end: float, level: float, is_raised: bool) -> Point:
    """Returns the Y of a lying rider's hips, and its lean in radians, with its head on any pillow."""
    probe, lanes = cushion.probe, cushion.lanes(0, 0.7 * HALF_WIDTH, 3)
    low, high = (float(corner[1]) for corner in probe.bounds())
    outline = []
    for rise in np.linspace(0.04, 0.6, 24).tolist():
        touches = (probe.behind(x, 0, level + rise, end + TORSO) for x in lanes)
        outline += [(each.at, rise) for each in touches if each]
    # The head stays on the bed, rather than over a low headboard.
    furthest = high - min(TORSO + 0.05, 0.53 * (high - low))
    start = min(end - 0.45, furthest) if is_raised else end - TORSO
    if not (is_raised or has_pillow(cushion, 0)):
        start = min(start, 0.0)  # Nothing draws it from where it was put.
    for y in (start - np.arange(0, 0.85, 0.05)).tolist():
        tilts = (math.atan2(rise + 0.02, at - y) for at, rise in outline if 0.4 < at - y < _CROWN)
        if (tilt := max(tilts, default=0.0)) <= _STEEPEST_PILLOW:
            break
    return y, math.pi / 2 - min(tilt, _STEEPEST_PILLOW)


def _leg_rest(probe: SeatProbe, knee: Point) -> Point | None:
    """Returns the end of a board that slopes down from the cushion's edge, as a recliner's does."""
    stride, end = 0.005 * probe.size, None
    for step in range(10, 200):
        run = step * stride
        touch = probe.below(0, knee[0] - run, knee[1], 2.2 * run)
        if not (touch and 0.4 < touch.flatness <= LEVEL):
            break
        end = (knee[0] - run, touch.at) if step >= 35 else None
    return end


def _floor(cushion: Cushion, knee: Point, ground: float) -> Point:
    """Returns where the heels rest: on the model's own floor, or on what the model stands on."""
    probe, size, (y, top) = cushion.probe, cushion.probe.size, knee
    bottom = float(probe.bounds()[0][2])
    lanes = cushion.lanes(0, 0.5 * HALF_WIDTH, 2)
    step = min(0.2 * size, 0.15)
    # A floor is under both feet, as the arm of a swivel chair's base isn't.
    left, right = (probe.below(x, y - step, top, top - bottom + 0.01) for x in lanes)
    own = max(left.at, right.at) if left and right else None
    floor = bottom if own is None else own
    if own is None and top - bottom < min(0.25 * size, 0.2):  # A plank in the air, as a swing's is.
        floor = min(bottom, max(ground, top - _SHIN) if ground < top else top - _SHIN)
    drop = max(top - floor, 0.01)
    heights = (top - part * drop for part in (0.3, 0.55, 0.8))
    touches = (probe.behind(x, y - step, z, step) for z in heights for x in lanes)
    y = min((each.at for each in touches if each), default=y)
    if own is not None and drop < 0.75 * _SHIN:  # In a cockpit the legs reach forward.
        stretch = math.sqrt(_SHIN**2 - drop**2)
        walls = (probe.ahead(x, y - step, floor + 0.1, stretch + _FOOT) for x in lanes)
        y = min(y, max([y - stretch, *(each.at + _FOOT for each in walls if each)]))
        if under := probe.below(0, y - 0.05, floor + 0.1, 0.2):
            drop = max(top - under.at, 0.01)
    return y, top - drop
