"""How far the surface under a point runs each way, and what stands at its ends."""

from __future__ import annotations

import math
import statistics
from typing import NamedTuple

import numpy as np

from .probe import LEVEL, SeatProbe

# As fractions of the model's size.
_STRIDE, _BUMP, _GAP, _GROOVE, _FURTHEST = 0.025, 0.07, 0.11, 0.04, 6.0
_LANES, _HEIGHTS = 7, 12


class CushionSpan(NamedTuple):
    """The cushion from a probe toward its +Y."""

    points: list[tuple[float, float]]  # Y and Z, on the cushion.
    wall: float | None  # The Y of what stops it. None if it ends in a drop, or goes on and on.
    is_endless: bool

    @property
    def length(self) -> float:
        """How far it runs, in m."""
        return self.points[-1][0] if self.points else 0.0

    @property
    def height(self) -> float:
        """The Z of its end, in m."""
        return self.points[-1][1] if self.points else 0.0


def bump(probe: SeatProbe) -> float:
    """Returns the highest step (m) that is still the same cushion, as the fold of a blanket is."""
    return max(_BUMP * probe.size, probe.shape.bedding)


def top_at(probe: SeatProbe, y: float, near: float) -> float | None:
    """Returns the Z of the level surface that is within a bump of `near`, bridging any groove."""
    step, aside = bump(probe), _GROOVE * probe.size
    touches = (probe.below(x, y, near + step, 2 * step) for x in (0.0, -aside, aside))
    return max((each.at for each in touches if each and each.flatness > LEVEL), default=None)


def _next_top(probe: SeatProbe, y: float, last: float) -> float | None:
    """Does what `top_at` does, but looks for no groove while the surface keeps its height."""
    step = bump(probe)
    touch = probe.below(0, y, last + step, step + 1e-3 * probe.size)
    return touch.at if touch and touch.flatness > LEVEL else top_at(probe, y, last)


def run_of(probe: SeatProbe, furthest: float = _FURTHEST) -> CushionSpan:
    """Follows the cushion over slats and seams, for up to `furthest` times the model's size."""
    points: list[tuple[float, float]] = []
    y = z = last = 0.0
    # The steps fall on the same lines of the model wherever they start, and so find the same ends.
    step = _STRIDE * probe.size
    middle = float(((probe.shape.low + probe.shape.high) / 2 - probe.origin) @ probe.axes[:, 1])
    first = step / 4 + (middle + step / 4) % step
    while y < furthest * probe.size:
        if (top := (_next_top if points else top_at)(probe, y, z)) is not None:
            last, z = y, top
            points.append((y, z))
        elif y - last > _GAP * probe.size:
            return CushionSpan(points, None, False)
        stride = step * (1 if y < 2 * probe.size else 2) if y else first
        if wall := probe.behind(0, y, z + bump(probe), stride):
            return CushionSpan(points, wall.at, False)
        y += stride
    return CushionSpan(points, None, True)


class Cushion:
    """The surface around a probe. Its sides are numbered by quarter turns: back, right, front, left."""

    def __init__(self, probe: SeatProbe, furthest: float = _FURTHEST) -> None:
        self.probe = probe
        self.probes = [probe.turned(side * math.pi / 2) for side in range(4)]
        self.runs = [run_of(each, furthest) for each in self.probes]

    @classmethod
    def around(cls, probe: SeatProbe) -> Cushion:
        """Returns the cushion as seen from a point that is near the probe, but well in from the rim."""
        first = cls(probe, 0.6)
        back, right, front, left = (run.length for run in first.runs)
        inset = 0.22 * probe.size
        x, y = kept_within(-right, left, inset), kept_within(-front, back, inset)
        heights = [z for run in first.runs for _, z in run.points[:8]]
        top = top_at(probe.moved(x, 0, 0), y, statistics.median(heights or [0.0]))
        return cls(probe if top is None else probe.moved(x, y, top))

    def span(self, side: int) -> float:
        """Returns its length (m) from that side to the opposite one."""
        return self.runs[side % 4].length + self.runs[(side + 2) % 4].length

    def lanes(self, side: int, half_width: float, count: int = _LANES) -> list[float]:
        """Returns Xs of that side's probe that are spread across the cushion, clear of its rim."""
        right, left = self.runs[(side + 1) % 4].length, self.runs[(side + 3) % 4].length
        inset = min(0.1 * (left + right), 0.1 * self.probe.size)
        ends = max(inset - right, -half_width), min(left - inset, half_width)
        return [float(x) for x in np.linspace(*ends, count)]

    def rise(self, side: int) -> tuple[float, float]:
        """Returns how high (m) what stands at a side is, and what fraction of the lanes it blocks."""
        probe, run, size = self.probes[side], self.runs[side], self.probe.size
        if run.is_endless:
            return 0.0, 0.0
        # A headboard may be well behind the pillow that ends the mattress.
        slack = (0.2 if run.wall is None else 0.6) * size
        tops = []
        for index, x in enumerate(self.lanes(side, 0.45 * size)):
            # Each lane looks at other heights, so that a thin rail is met by some.
            rows = (row + (index * 3 % _LANES) / _LANES for row in range(_HEIGHTS, 0, -1))
            heights = (row * 0.08 * size for row in rows)
            touches = (
                (z, probe.behind(x, 0, run.height + z, run.length + slack + z / 2)) for z in heights
            )
            # What is met well before the end lies on the cushion, off to one side.
            blocked = (z for z, each in touches if each and each.at > run.length - 0.3 * size)
            tops.append(next(blocked, 0.0))
        tops.sort()
        return tops[-2], sum(top > 0.6 * tops[-2] for top in tops) / len(tops)


def pillow_end(cushion: Cushion) -> int | None:
    """Returns the side that has a pillow: something low and broad, at just one end of a mattress."""
    width, length = sorted((cushion.span(0), cushion.span(1)))
    if width < 0.28 * length or any(run.is_endless for run in cushion.runs):
        return None
    first = int(cushion.span(1) > cushion.span(0))
    ends = [side for side in (first, first + 2) if has_pillow(cushion, side)]
    return ends[0] if len(ends) == 1 and length > 1.15 * width else None


def has_pillow(cushion: Cushion, side: int) -> bool:
    """Returns whether something low and broad lies at one side of a mattress."""
    length = max(cushion.span(0), cushion.span(1))
    probe, end = cushion.probes[side], cushion.runs[side].length
    lanes, highest = cushion.lanes(side, math.inf, 5)[1:4], 0.16 * length
    heights = sorted(z for run in cushion.runs for _, z in run.points)
    if not heights:
        return False
    level = heights[len(heights) // 2]
    # A thin one is a part of the run, and a thick one is beyond its end.
    rows = (
        [
            probe.below(x, end + part * length, level + highest, highest - 0.012 * length)
            for x in lanes
        ]
        for part in np.linspace(-0.16, 0.2, 13).tolist()
    )
    return sum(sum(bool(each and each.flatness > 0.7) for each in row) > 1 for row in rows) > 3


def kept_within(low: float, high: float, inset: float) -> float:
    """Returns the number nearest to 0 that is `inset` inside a range, or else the range's middle."""
    inset = min(inset, (high - low) / 2)
    return min(max(0.0, low + inset), high - inset)
