"""Whether a surface that was found on a model is one to sit on, to lie on, or neither."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .cushion import bump, pillow_end
from .heading import Facing
from .names import NameHints
from .probe import LEVEL, SeatProbe
from .profile import Profile


class Candidate(NamedTuple):
    """A surface, as seen from its middle."""

    facing: Facing
    profile: Profile

    @property
    def depth(self) -> float:
        """The distance from the backrest to the edge, in m."""
        return self.profile.back[0] - self.profile.knee[0]

    @property
    def drop(self) -> float:
        """The height of the edge above the floor, in m."""
        return self.profile.knee[1] - self.profile.foot[1]


def is_bed(candidate: Candidate, named: NameHints) -> bool:
    """Returns whether a surface is a mattress. Without a name, it must have a pillow or a headboard."""
    cushion, backrest = candidate.facing
    if (
        NameHints.SEAT in named and NameHints.BED not in named
    ):  # A sofa, unless it has been folded out.
        sides = max(cushion.rise(1)[0], cushion.rise(3)[0])
        if candidate.depth < max(1.5, 5 * backrest) or sides > backrest:
            return False
    probe = cushion.probe
    low, high = probe.bounds()
    width, length = sorted((cushion.span(0), cushion.span(1)))
    if any(run.is_endless for run in cushion.runs) or probe.above(0, 0, bump(probe), 0.3):
        return False
    if named == NameHints.BED:
        return bool(width > 0.28 * length and length > min(0.45 * (high - low)[:2].max(), 1.4))
    if backrest and not cushion.rise(0)[0]:
        return False  # The view along a sofa, from its rim.
    if not (1.25 < length < 4 and width > 0.6 and -low[2] > 0.1 and _is_even(candidate)):
        return False
    if pillow_end(cushion) is not None and (not backrest or cushion.span(0) > 1.25):
        return bool(candidate.depth > 1.8 * backrest or cushion.span(0) > cushion.span(1))
    is_deep = candidate.depth > max(1.25, 1.8 * backrest, -1.8 * low[2], 0.45 * cushion.span(1))
    has_head = backrest > 0 and cushion.rise(0)[1] > 0.4 and not is_a_step(candidate)
    return bool(is_deep and has_head and high[2] < 2.5 and _is_steady(probe))


def is_seat(candidate: Candidate, named: NameHints) -> bool:
    """Returns whether a surface can be sat on. What is named as a seat may be of any size."""
    (cushion, backrest), profile = candidate
    probe, span, depth, drop = cushion.probe, cushion.span(1), candidate.depth, candidate.drop
    is_named = bool(named) and NameHints.OTHER not in named
    low, high = probe.bounds()
    height, over = -float(low[2]), float(high[2])
    is_narrow = min(span, cushion.span(0)) < 0.25 * probe.size or span < 0.3 * depth
    if cushion.runs[2].is_endless or is_narrow:
        return False
    roof = probe.above(0, 0, bump(probe), max(over, 0))
    if roof and roof.at < min(0.7, max(1.2 * depth, 0.4)):
        return False
    # The heels reach past the model, as they don't from a pillow or an armrest.
    is_on_floor = profile.foot[1] + height < 0.5 * height
    if not backrest:
        if over > 0.5 * height or not is_on_floor or NameHints.OTHER in named:
            return False
        if is_named:
            return True
        if over > 0.1 * height or not (_is_even(candidate) and _is_steady(probe)):
            return False
        is_bar_stool = 0.62 < drop < 0.9 and max(span, depth) < 0.55
        is_low = 0.3 <= drop <= 0.62 and 0.22 < depth < 0.85 and span > 0.28
        return is_bar_stool or (is_low and (depth < 0.65 or span < 1.2 * depth))
    has_footrest = backrest > 0.6 * min(span, depth) and height < 1.5 * depth
    has_legroom = roof is not None or is_on_floor or has_footrest
    if is_named:
        return has_legroom and max(drop, height) > 0.08 * depth
    if not (has_legroom and (roof is not None or _is_steady(probe))):
        return False
    is_outside = roof is None and drop > 0.7 * height
    if is_outside and high[1] - cushion.runs[0].length > max(1.5 * depth, 1.0):
        return False  # A ledge on something larger, as a car's bonnet is.
    has_back = cushion.rise(0)[1] > 0.4 and backrest > 0.3 * drop and span > 0.28 and depth > 0.2
    is_in_scale = 0.12 < drop < 0.95 and height < 1.5 and 0.1 * depth < drop < 2.1 * depth
    is_low = over < max(3.2 * height, 1.3) and over < 2.5
    return has_back and is_in_scale and is_low and _is_even(candidate) and not is_a_step(candidate)


def is_a_step(candidate: Candidate) -> bool:
    """Returns whether what seems a backrest is the next stair, or the seat behind a footrest."""
    probe, (y, z), depth = candidate.profile.probe, candidate.profile.back, candidate.depth
    top, rise = float(probe.bounds()[1][2]) + 0.01, candidate.facing.backrest
    touches = [probe.below(0, y + part * max(depth, 0.5), top, top - z) for part in (0.5, 1, 1.5)]
    is_roof = probe.above(0, y - depth / 2, z + 0.1, top) is not None
    return not is_roof and all(
        each and each.at - z > min(rise / 2, bump(probe)) for each in touches
    )


def _is_even(candidate: Candidate) -> bool:
    """Returns whether most of a cushion is level and bare, as a laid table or a heap isn't."""
    cushion, profile = candidate.facing.cushion, candidate.profile
    probe, step = cushion.probe, bump(cushion.probe)
    back, right, front, left = (0.8 * run.length for run in cushion.runs)
    # It may run on under the backrest, or between two pillows.
    backrest = profile.back[0] + (profile.probe.origin - probe.origin) @ probe.axes[:, 1]
    back = min(back, backrest - 0.1 * candidate.depth)
    xs, ys = np.linspace(-right, left, 6).tolist(), np.linspace(-front, back, 6).tolist()
    touches = [probe.below(x, y, 3 * step, 5 * step) for x in xs for y in ys]
    met = [each for each in touches if each]  # The rest fell between slats.
    level = sum(each.flatness > LEVEL and abs(each.at) < step for each in met)
    return level > 0.7 * max(len(met), 18)


def _is_steady(probe: SeatProbe) -> bool:
    """Returns whether a model's feet are on all sides of a point, as a wall shelf's brackets aren't."""
    points = (probe.shape.corners.reshape(-1, 3) - probe.origin) @ probe.axes
    feet = points[points[:, 2] < 0.94 * points[:, 2].min(), :2]
    return bool(len(feet) and (feet.min(0) < 0).all() and (feet.max(0) > 0).all())
