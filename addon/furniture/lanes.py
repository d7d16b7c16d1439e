"""Where across a cushion a rider goes, and along which line its seat is measured."""

from __future__ import annotations

import math

from .cushion import Cushion, has_pillow, kept_within, run_of
from .heading import Facing
from .profile import HALF_WIDTH, TORSO, Profile, profile_along

_TWO_RIDERS = 1.25  # The width (m) that they need.
_ALIKE = 0.02  # Two surfaces that are this near (m) suit the same rider.


def profile_of(facing: Facing, x: float, lying: bool, ground: float) -> Profile:
    """Measures the surface for a rider as near to `x` as there is room for.

    `ground` is the Z of the world's floor, for a model that has no legs.
    """
    cushion = facing.cushion
    right, left = cushion.runs[1].length, cushion.runs[3].length
    shift = x + kept_within(-right - x, left - x, HALF_WIDTH)
    is_broad, is_for_one = _is_broad(cushion, lying), _is_for_one(facing)
    # Measured in one place, a bed or a chair is the same from any click.
    middle = _usual_place(cushion, shift, is_broad) if is_broad or is_for_one else None
    is_bed = middle and is_broad and ((lying and facing.backrest) or has_pillow(middle, 0))
    if not (middle and (is_bed or is_for_one)):
        return _in_lane(facing, shift, lying, ground)
    usual = profile_along(Facing(middle, facing.backrest), lying, ground)
    aside = shift + float((cushion.probe.origin - middle.probe.origin) @ middle.probe.axes[:, 0])
    if (
        is_bed
        or abs(aside) < _ALIKE
        or _gap(_in_lane(facing, shift, lying, ground), usual) < _ALIKE
    ):
        return usual._replace(probe=usual.probe.moved(aside, 0, 0))
    return usual  # Its sides curve in, or hold a pillow, so the rider takes the middle.


def _usual_place(cushion: Cushion, x: float, is_broad: bool) -> Cushion | None:
    """Returns a cushion as seen from its middle, or from that of the half of a double bed that `x` is in."""
    start = _well_in_front(cushion)
    right, left = start.runs[1].length, start.runs[3].length
    width = left + right
    is_double = is_broad and width > max(
        0.8 * start.span(0), _TWO_RIDERS * start.probe.shape.growth
    )
    berths = (width / 4 - right, left - width / 4) if is_double else ((left - right) / 2,)
    lane = min(berths, key=lambda each: abs(each - x))
    if not _ends_alike(start, lane):
        return None
    return _well_in_front(Cushion(start.probe.moved(lane, 0, 0))) if abs(lane) > 1e-4 else start


def _well_in_front(cushion: Cushion) -> Cushion:
    """Returns a cushion as seen from a set way behind its front edge."""
    rear, front = cushion.runs[0].points, cushion.runs[2].points
    points = [*((-y, z) for y, z in front[:0:-1]), *rear[1:]]
    if not points:
        return cushion
    y, z = points[min(len(points) // 2, 14)]
    return Cushion(cushion.probe.moved(0, y, z))


def _is_broad(cushion: Cushion, lying: bool) -> bool:
    """Returns whether a cushion has the shape of a mattress."""
    if any(run.is_endless for run in cushion.runs) or cushion.span(1) > 2 * cushion.span(0):
        return False
    return lying or cushion.span(0) > TORSO


def _is_for_one(facing: Facing) -> bool:
    cushion = facing.cushion
    widest = min(_TWO_RIDERS * cushion.probe.shape.growth, 2 * cushion.span(0))
    has_edge = cushion.runs[2].wall is None and not cushion.runs[2].is_endless
    return bool(facing.backrest) and has_edge and cushion.span(1) < widest


def _ends_alike(cushion: Cushion, x: float) -> bool:
    """Returns whether the cushion's front is as far off at `x`, as it isn't beside a chaise."""
    ahead = run_of(cushion.probes[2].moved(-x, 0, 0))
    is_near = abs(ahead.length - cushion.runs[2].length) < 0.25 * cushion.probe.size
    return bool(ahead.points) and is_near


def _gap(a: Profile, b: Profile) -> float:
    """Returns how far apart (m) two profiles' backs or knees are, seen from the side."""
    offset = ((b.probe.origin - a.probe.origin) @ a.probe.axes)[1:]
    return max(math.dist(p, offset + q) for p, q in ((a.back, b.back), (a.knee, b.knee)))


def _in_lane(facing: Facing, shift: float, lying: bool, ground: float) -> Profile:
    """Measures the surface along the line at X = `shift`."""
    cushion = facing.cushion
    # From well in front of the backrest, where no pillow is beside the probe.
    ahead = cushion.runs[2].points[: len(cushion.runs[2].points) // 2][:14]
    forward, height = ahead[-1] if ahead and facing.backrest else (0.0, 0.0)
    if abs(shift) > 1e-4 or forward:
        cushion = Cushion(cushion.probe.moved(shift, -forward, height))
    return profile_along(Facing(cushion, facing.backrest), lying, ground)
