"""Which way is up on a model, and which way a seat on it faces."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from .cushion import Cushion, bump, has_pillow, pillow_end, run_of
from .model import ModelMesh
from .probe import LEVEL, SeatProbe
from .symmetry import mirror_of

_X, _Y, _Z = np.eye(3)
_AXES = _Z, _Y, _X, -_Y, -_X, -_Z
_QUARTER = math.pi / 2
# As fractions of the model's size.
_LOWEST_BACKREST, _NARROWEST = 0.09, 0.3
BENCH = 1.5  # A cushion that is this many times longer than it is deep is a bench's.
_LONG_BENCH = 2.0  # One with no backrest must be longer, or it is a stool that has been stretched.


class Facing(NamedTuple):
    """A cushion whose probe faces as a rider would."""

    cushion: Cushion
    backrest: float  # Its height in m, or 0 for none.


def upright(shape: ModelMesh, point: Array, sky: Array, normal: Array | None) -> SeatProbe:
    """Returns a probe at a point, with the model's own up and front. All are in the shape's space.

    Up is the model's Z, unless that is on its side and it was modelled with another axis up.
    """
    standing = max(_AXES, key=lambda axis: float(axis @ sky))
    if standing is not _Z:
        for axis in (_Z, standing, *_AXES[1:]):
            probe = _with_up(shape, point, axis)
            if (normal is None or axis @ normal > 0.2) and _is_level(probe):
                return probe
    return _with_up(shape, point, standing)


def ways_up(shape: ModelMesh, sky: Array) -> list[SeatProbe]:
    """Returns a probe in the middle of a model for each axis that may be its up, the likeliest first."""
    standing = max(_AXES, key=lambda axis: float(axis @ sky))
    axes = [_Z] if standing is _Z else [standing, _Z]
    return [_with_up(shape, (shape.low + shape.high) / 2, axis) for axis in axes]


def _with_up(shape: ModelMesh, point: Array, up: Array) -> SeatProbe:
    back = _Y if up[1] == 0 else -_Z * up[1]  # A model with Y up faces its +Z.
    return SeatProbe(shape, point, np.column_stack([arrays.cross(back, up), back, up]))


def _is_level(probe: SeatProbe) -> bool:
    radius, step = 0.08 * probe.size, bump(probe)
    ring = ((radius * math.cos(turn), radius * math.sin(turn)) for turn in range(9))
    touches = (probe.below(x, y, step, 2 * step) for x, y in ring)
    return sum(bool(each and each.flatness > LEVEL) for each in touches) >= 4


def facing(probe: SeatProbe) -> Facing:
    """Returns how one sits at an upright probe: away from the backrest, or else toward a front edge."""
    angle, is_square = _grain(probe)
    if found := _from_symmetry(probe, angle if is_square else None):
        return found
    cushion = Cushion.around(probe.turned(angle))
    found = _from_backrest(cushion)
    if min(cushion.span(0), cushion.span(1)) < _NARROWEST * probe.size:
        found = _beside_armrest(cushion.probe) or found
    if found:
        return found if is_square else _from_curve(found)
    if (head := pillow_end(cushion)) is not None:
        return Facing(_seen_from(cushion, head), 0.0)
    long_side = 1 if cushion.span(1) > cushion.span(0) else 0
    is_bounded = not any(run.is_endless for run in cushion.runs[1 - long_side :: 2])
    if is_bounded and cushion.span(long_side) > _LONG_BENCH * cushion.span(long_side + 1):
        return Facing(_seen_from(cushion, _far_edge(cushion, 1 - long_side, probe)), 0.0)
    return Facing(Cushion.around(probe) if angle else cushion, 0.0)


def facing_ahead(probe: SeatProbe) -> Facing:
    """Returns how one sits at a probe that has been turned already."""
    cushion = Cushion.around(probe)
    rise, _ = cushion.rise(0)
    return Facing(cushion, rise if rise > _LOWEST_BACKREST * probe.size else 0.0)


def along_bed(cushion: Cushion, like: SeatProbe | None = None) -> Facing:
    """Returns how one lies on a mattress: from its pillow, or else as `like` does, or else lengthwise."""
    is_broad = cushion.span(0) < cushion.span(1) < 2 * cushion.span(0)
    head = 0 if is_broad and has_pillow(cushion, 0) else pillow_end(cushion)
    if head is None and like:
        head = max(range(4), key=lambda side: cushion.probes[side].axes[:, 1] @ like.axes[:, 1])
    if head is None and cushion.span(1) > BENCH * cushion.span(0):
        head = max((1, 3), key=lambda side: round(cushion.rise(side)[0] / cushion.probe.size, 1))
    return facing_ahead(cushion.probes[head or 0])


def _from_symmetry(probe: SeatProbe, grain: float | None) -> Facing | None:
    """Faces along the plane that a model is mirrored in, if that halves a cushion with a backrest."""
    if (mirror := mirror_of(probe)) is None:
        return None
    if grain is not None and abs((mirror.angle - grain) % _QUARTER - _QUARTER / 2) < _QUARTER / 6:
        return None  # The diagonal of a corner sofa.
    cushion = Cushion.around(probe.turned(mirror.angle))
    aside = float((mirror.point - cushion.probe.origin) @ cushion.probe.axes[:, 0])
    middle = (cushion.runs[3].length - cushion.runs[1].length) / 2
    is_narrow = min(cushion.span(0), cushion.span(1)) < _NARROWEST * probe.size
    if is_narrow or abs(aside - middle) > 0.2 * cushion.span(1):
        return None
    found = _from_backrest(cushion)
    if found and abs(found.cushion.probe.axes[:, 1] @ cushion.probe.axes[:, 1]) > 0.9:
        return found
    # Arms that curve round into the back stand as high as it does.
    rise, _ = cushion.rise(0)
    is_chair = rise > _LOWEST_BACKREST * probe.size and cushion.runs[2].wall is None
    return Facing(cushion, rise) if is_chair and not _is_enclosed(cushion) else None


def _seen_from(cushion: Cushion, side: int) -> Cushion:
    return Cushion(cushion.probes[side]) if side else cushion


def _grain(probe: SeatProbe) -> tuple[float, bool]:
    """Returns the turn (radians) that squares a probe with the model's sides, and whether it has any.

    A model's own axes say nothing once its rotation has been applied.
    """
    corners = probe.shape.corners[probe.shape.near(probe.origin, 0.8 * probe.size)]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) @ probe.axes
    weights = np.hypot(normals[:, 0], normals[:, 1])
    weights *= weights > 0.5 * np.abs(normals[:, 2])
    if not weights.any():
        return 0.0, True
    degrees = np.degrees(np.arctan2(normals[:, 1], normals[:, 0]))
    bins = np.bincount(np.round(degrees).astype(int) % 90, weights, 90) / weights.sum()
    shares = bins + np.roll(bins, 1) + np.roll(bins, -1)
    best = int(shares.argmax())
    if shares[best] < 0.3 or shares[0] > 0.5 * shares[best]:
        return 0.0, bool(shares[best] >= 0.3)
    offsets = (degrees - best + 45) % 90 - 45
    mean = best + np.average(offsets, weights=weights * (np.abs(offsets) <= 1.5))
    return math.radians((mean + 45) % 90 - 45), True


def _from_backrest(cushion: Cushion) -> Facing | None:
    """Finds the side that stands highest above the opposite one, so that armrests cancel out."""
    size, runs = cushion.probe.size, cushion.runs
    rises, covers = zip(*(cushion.rise(side) for side in range(4)), strict=True)
    walled = [side for side in range(4) if rises[side] > _LOWEST_BACKREST * size]
    leads = {side: rises[side] - rises[(side + 2) % 4] for side in walled}
    for side in walled:
        # A writing tablet or a handle in front doesn't cancel a whole backrest.
        if leads[side] > 0.05 * size and covers[side] > 0.9 and covers[(side + 2) % 4] < 0.5:
            leads[side] = rises[side]
    if walled and _is_enclosed(cushion):
        # In a cockpit the doors are higher than the backrest, and the wheel is opposite it.
        head = pillow_end(cushion)  # Or it is a bunk, with rails all round.
        side = max(
            walled,
            key=lambda side: (side == head, _has_legroom(cushion, side), side == 0, leads[side]),
        )
    elif max(leads.values(), default=0.0) > _LOWEST_BACKREST * size:
        rivals = [side for side in walled if leads[side] > 0.8 * max(leads.values())]
        # Of two, a short one is the arm of a chaise. Otherwise it is a corner, and the nearer counts.
        longest = (
            max(_wall_length(cushion, side, rises[side]) for side in rivals) if rivals[1:] else 0.0
        )
        rivals = [
            s for s in rivals if not longest or _wall_length(cushion, s, rises[s]) > 0.6 * longest
        ]
        side = min(rivals, key=lambda side: runs[side].length)
    elif 0 in walled and cushion.span(0) > cushion.span(1):
        side = 0  # A bed with two ends alike.
    else:
        return None
    return Facing(_seen_from(cushion, side), rises[side])


def _is_enclosed(cushion: Cushion) -> bool:
    size = cushion.probe.size
    heights = 0.12 * size, 0.25 * size
    return all(any(each.behind(0, 0, z, 1.5 * size) for z in heights) for each in cushion.probes)


def _has_legroom(cushion: Cushion, side: int) -> bool:
    probe, front = cushion.probes[(side + 2) % 4], cushion.runs[(side + 2) % 4]
    start, z = front.length + 0.08 * probe.size, front.height - bump(probe) / 2
    return front.wall is None and not probe.behind(0, start, z, 0.12 * probe.size)


def _wall_length(cushion: Cushion, side: int, height: float) -> float:
    """Returns how far what stands at a side runs along the cushion, in m."""
    run, size = cushion.runs[side], cushion.probe.size
    foot = cushion.probes[side].moved(0, max(run.length - 0.1 * size, 0), run.height)
    right, left = (run_of(foot.turned(turn)).length for turn in (_QUARTER, -_QUARTER))
    lanes, reach = np.linspace(-right, left, 12).tolist(), 0.4 * size + height / 2
    met = (any(foot.behind(x, 0, part * height, reach) for part in (0.5, 0.9)) for x in lanes)
    return (left + right) * sum(met) / len(lanes)


def _beside_armrest(probe: SeatProbe) -> Facing | None:
    """Finds the cushion below an armrest or a backrest that was clicked."""
    size, bottom = probe.size, float(probe.bounds()[0][2])
    for distance in (0.25, 0.5, 0.75):
        for turn in (0, 2, 4, 6, 1, 3, 5, 7):
            x, y = (distance * size * part(turn * _QUARTER / 2) for part in (math.sin, math.cos))
            touch = probe.below(x, y, bump(probe), -0.7 * bottom + bump(probe))
            if touch and touch.flatness > LEVEL and touch.at < -bump(probe):
                cushion = Cushion.around(probe.moved(x, y, touch.at))
                found = _from_backrest(cushion)
                is_wide = min(cushion.span(0), cushion.span(1)) > _NARROWEST * size
                if found and is_wide and not _has_floor(found.cushion):
                    return found
    return None


def _has_floor(cushion: Cushion) -> bool:
    """Returns whether it is really a vehicle's floor, with no drop at its front to hang the legs in."""
    return cushion.runs[2].wall is not None or cushion.runs[2].is_endless


def _from_curve(found: Facing) -> Facing:
    """Turns a seat on a rounded model to the middle of its backrest, if that is well off its axes."""
    cushion = found.cushion
    back, right, front, left = (run.length for run in cushion.runs)
    is_long = left + right > BENCH * (back + front)
    middle = cushion.probe.moved(0 if is_long else (left - right) / 2, (back - front) / 2, 0)
    reach = (back + front) / 2 + 0.2 * middle.size + found.backrest / 2
    turns = np.radians(np.arange(-177.5, 180, 5))
    touches = [middle.turned(turn).behind(0, 0, 0.6 * found.backrest, reach) for turn in turns]
    weights = np.array([1 / max(each.at, 1e-3) if each else 0.0 for each in touches])
    turn = math.atan2(weights @ np.sin(turns), weights @ np.cos(turns))
    if abs(turn) < math.radians(8):
        return found
    return Facing(Cushion(cushion.probe.turned(turn)), found.backrest)


def _far_edge(cushion: Cushion, side: int, click: SeatProbe) -> int:
    """Returns which of a side and its opposite is further from the click. In the middle, the first."""
    probe = cushion.probes[side]
    y = float((click.origin - probe.origin) @ probe.axes[:, 1])
    lead = (cushion.runs[side].length - y) - (cushion.runs[side + 2].length + y)
    return side if lead > -0.06 * probe.size else side + 2
