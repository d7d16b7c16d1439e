"""Looks over a model for the places where someone could sit or lie."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from . import heading
from .cushion import Cushion, bump, run_of, top_at
from .heading import Facing
from .judging import Candidate, is_a_step, is_bed, is_seat
from .lanes import profile_of
from .measuring import SeatFit, SeatUse, fit_of, ground_under
from .model import Model
from .names import NameHints
from .probe import LEVEL, SeatProbe
from .profile import Profile

MOST_IN_A_ROW = 200
_MOST_TRIES, _MOST_SAMPLES = 14, 600
_HEADROOM = 0.6  # Between two bunks, in m.
_DEEPER = 1.5  # A part of a sofa that is this many times deeper is its corner, or a chaise.


class FoundSeat(NamedTuple):
    """A seat that was found."""

    location: Array  # In the world.
    fit: SeatFit


def places_on(model: Model, width: float, named: NameHints) -> list[FoundSeat]:
    """Returns a model's seats, each with at least `width` (m) of a bench to itself."""
    if named == NameHints.OTHER:
        return []
    sky = arrays.normalised(model.matrix[:3, :3].T)[:, 2]
    room = 0.8 * width * np.linalg.norm(model.matrix[:3, 2])
    places: list[FoundSeat] = []
    for base in heading.ways_up(model.shape, sky):
        for place in _places(model, list(_candidates(model, base, named)), width, named):
            if all(np.linalg.norm(place.location - each.location) > room for each in places):
                places.append(place)
        if places:
            break
    return places


def _places(
    model: Model, found: list[Candidate], width: float, named: NameHints
) -> Iterator[FoundSeat]:
    """Yields the places on a model's beds or, if it has none, on its seats."""
    beds: list[Cushion] = []
    found = sorted(found, key=lambda each: not each.facing.backrest)
    for cushion in (each.facing.cushion for each in found if is_bed(each, named)):
        if all(_is_another_bed(bed, cushion) for bed in beds):
            facing = heading.along_bed(cushion, beds[0].probe if beds else None)
            beds.append(facing.cushion)
            yield from _berths(model, facing, width)
    seats = [] if beds else [each for each in found if is_seat(each, named)]
    seats.sort(key=lambda each: (not each.facing.backrest, is_a_step(each)))
    for seat in seats:
        if seat is seats[0] or _is_another_seat(seats[0], seat):
            yield from _row(model, seat, width)


def _candidates(model: Model, base: SeatProbe, named: NameHints) -> Iterator[Candidate]:
    """Yields each level surface, the largest first."""
    points = _level_points(base)
    near = 0.2 * base.size, 0.2 * base.size, bump(base)
    for _ in range(_MOST_TRIES):
        if not len(points):
            return
        facing = heading.facing(base.moved(*points[0]))
        facing = _from_middle(facing if named == NameHints.BED else _out_of_corner(facing))
        cushion = facing.cushion
        is_tried = (np.abs(points - points[0]) < near).all(1)
        points = points[~(is_tried | _covers(cushion, base, points))]
        if all(run.points for run in cushion.runs):
            ground = ground_under(model, cushion.probe)
            yield Candidate(facing, profile_of(facing, 0.0, False, ground))


def _out_of_corner(facing: Facing) -> Facing:
    """Returns the straight part of an L-shaped sofa, given its corner or its chaise."""
    cushion, size = facing.cushion, facing.cushion.probe.size
    rear = cushion.runs[0]
    if not facing.backrest or cushion.span(0) < 0.5 * size:
        return facing
    foot = Cushion(cushion.probe.moved(0, rear.length - 0.15 * size, rear.height))
    lanes = [foot.probes[2].moved(-x, 0, 0) for x in foot.lanes(0, math.inf, 9)]
    depths = [(run_of(lane).length, lane) for lane in lanes]
    shallow = [
        lane
        for depth, lane in depths
        if 0.1 * size < depth < cushion.span(0) / _DEEPER - 0.15 * size
    ]
    if len(shallow) < 3:
        return facing
    return Facing(Cushion(shallow[len(shallow) // 2].turned(math.pi)), facing.backrest)


def _is_another_bed(main: Cushion, other: Cushion) -> bool:
    """Returns whether a surface is a second bed or bunk, and not the first one's bedding or base."""
    x, y, z = np.abs((other.probe.origin - main.probe.origin) @ main.probe.axes).tolist()
    is_over = x < 0.6 * main.span(1) and y < 0.6 * main.span(0)
    is_as_large = other.span(0) * other.span(1) > 0.5 * main.span(0) * main.span(1)
    return is_as_large and (z > _HEADROOM or not is_over)


def _is_another_seat(first: Candidate, second: Candidate) -> bool:
    """Returns whether a surface is a second seat, and not the main one's rim or footrest."""
    main, other = first.facing, second.facing
    if other.backrest and is_a_step(second) and not is_a_step(first):
        return False
    probe = main.cushion.probe
    narrowest = [min(each.cushion.span(0), each.cushion.span(1)) for each in (main, other)]
    z = float((other.cushion.probe.origin - probe.origin) @ probe.axes[:, 2])
    is_alike = abs(z) < 2 * bump(probe) and bool(other.backrest) == bool(main.backrest)
    return is_alike and narrowest[1] > 0.6 * narrowest[0]


def _level_points(probe: SeatProbe) -> Array:
    """Returns points on the model's level surfaces, those in the middle of the largest first."""
    low, high = probe.bounds()
    stride = max(0.11 * probe.size, float(np.sqrt(np.prod((high - low)[:2]) / _MOST_SAMPLES)))
    xs, ys = (np.arange(low[axis] + stride / 2, high[axis], stride).tolist() for axis in (0, 1))
    found = []
    for x in xs:
        for y in ys:
            z, is_top = float(high[2]) + 0.01, True
            # Through any roof, and what is under that. An underside has something solid over it.
            for _ in range(6):
                if (touch := probe.below(x, y, z, z - low[2])) is None:
                    break
                is_open = is_top or z - touch.at > 0.3 * probe.size
                if is_open and touch.flatness > LEVEL and touch.at - low[2] > 0.1 * probe.size:
                    found.append((x, y, touch.at))
                z, is_top = touch.at - 1e-3 * probe.size, False
    points = np.reshape(found, (-1, 3))
    apart = np.abs(points[:, None] - points)
    company = ((apart[..., 2] < bump(probe) / 2) & (apart[..., :2].max(2) < 2.5 * stride)).sum(1)
    return np.asarray(points[np.argsort(-company, kind="stable")])


def _covers(cushion: Cushion, base: SeatProbe, points: Array) -> Array:
    """Returns a mask of the points, in the frame of `base`, that are on a cushion."""
    probe = cushion.probe
    x, y, z = ((base.origin + points @ base.axes.T - probe.origin) @ probe.axes).T
    back, right, front, left = (run.length + 0.08 * probe.size for run in cushion.runs)
    inside = (-right < x) & (x < left) & (-front < y) & (y < back)
    return np.asarray(inside & (np.abs(z) < 1.5 * bump(probe)))


def _berths(model: Model, facing: Facing, width: float) -> Iterator[FoundSeat]:
    """Yields one place on a single bed, and two on a double."""
    cushion = facing.cushion
    length = float(np.ptp(np.array(cushion.probe.bounds())[:, 1]))
    is_double = cushion.span(1) > max(0.62 * length, 1.95 * width)
    for probe in _spread(cushion, 2 if is_double else 1):
        berth = heading.facing_ahead(probe)
        profile = profile_of(berth, 0.0, True, ground_under(model, probe))
        yield _place(model, berth, _under_hips(profile, True), SeatUse.LYING)


def _row(model: Model, candidate: Candidate, width: float) -> Iterator[FoundSeat]:
    """Yields the seats on one cushion."""
    cushion, backrest = candidate.facing
    count = min(max(int(cushion.span(1) / width + 0.05), 1), MOST_IN_A_ROW)
    if cushion.span(1) < 1.45 * cushion.span(0):
        count = 1  # A chair, however large.
    for probe in _spread(cushion, count):
        seat = heading.facing_ahead(probe)
        seat = seat if backrest else Facing(seat.cushion, 0.0)
        lane = Candidate(seat, profile_of(seat, 0.0, False, ground_under(model, probe)))
        if lane.depth < _DEEPER * candidate.depth or _is_chaise(lane):
            origin = _under_hips(lane.profile, bool(seat.backrest))
            yield _place(model, seat, origin, SeatUse.SITTING)


def _is_chaise(lane: Candidate) -> bool:
    """Returns whether a deep part of a sofa is for the legs, and isn't where others sit crosswise."""
    probe, (y, z) = lane.profile.probe, lane.profile.knee
    end = heading.facing(probe.moved(0, y + 0.2 * lane.depth, z))
    return not end.backrest or bool(end.cushion.probe.axes[:, 1] @ probe.axes[:, 1] > 0.9)


def _spread(cushion: Cushion, count: int) -> list[SeatProbe]:
    """Returns a probe in the middle of each of some equal shares of a cushion's width."""
    share, right = cushion.span(1) / count, cushion.runs[1].length
    return [cushion.probe.moved((index + 0.5) * share - right, 0, 0) for index in range(count)]


def _place(model: Model, facing: Facing, origin: Array, posture: SeatUse) -> FoundSeat:
    return FoundSeat(
        arrays.transformed(model.matrix, origin), fit_of(model, facing, origin, posture)
    )


def _from_middle(facing: Facing) -> Facing:
    """Returns the same cushion from its middle. A bench then faces the model's front, if it can."""
    back, right, front, left = (run.length for run in facing.cushion.runs)
    middle = facing.cushion.probe.moved((left - right) / 2, (back - front) / 2, 0)
    if facing.backrest and run_of(middle.turned(math.pi)).length > back + front:
        middle = middle.moved((right - left) / 2, 0, 0)  # Its middle is on a chaise.
    if not facing.backrest and middle.axes[:, 1] @ (0.1, 1, -0.5) < 0:
        middle = middle.turned(np.pi)
    for y in (0.0, -0.04 * middle.size, 0.04 * middle.size):  # It may be between two slats.
        if (top := top_at(middle, y, 0)) is not None:
            return Facing(Cushion(middle.moved(0, y, top)), facing.backrest)
    return facing


def _under_hips(profile: Profile, sits_back: bool) -> Array:
    """Returns where a seat goes on a cushion, in the shape's space."""
    (back, high), (knee, low) = profile.back, profile.knee
    y = max(back - 0.12, (back + knee) / 2) if sits_back else min(knee + 0.33, (back + knee) / 2)
    z = low + (high - low) * (y - knee) / (back - knee)
    top = top_at(profile.probe, y, z)
    return profile.probe.moved(0, y, z if top is None else top).origin
