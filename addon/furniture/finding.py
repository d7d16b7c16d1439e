"""Looks over a model for the places where someone could sit or lie."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from . import heading
from .cushion import Cushion, bump, top_at
from .heading import Facing
from .measuring import Posture, SeatFit, fit_of, ground_under
from .model import Model
from .probe import LEVEL, Probe
from .profile import Profile, profile_of

MOST_IN_A_ROW = 200
_MOST_TRIES, _MOST_SAMPLES = 14, 600
# A coffee table has the shape of a bench, and a shelf that of a stool, so names are asked too.
_SEATS = re.compile(
    r"(arm|deck|high|wheel)?chair|(bar|foot)?stool|bench|sofa|couch|settee|bed|(love)?seat|ottoman"
    r"|pouf(fe)?|throne|pew|recliner|mattress|bunk"
)
_OTHERS = re.compile(
    r"(side|coffee)?table|desk|(book)?shel(f|ve)|bookcase|cabinet|cupboard|counter|dresser|drawer"
    r"|wardrobe|nightstand|lamp|wall|floor|tile|stair(case)?|rug|book|plant|cactus|pillow|door|window"
    r"|pillar|column|barrier|fence|roof|sink|stove|oven|fridge|box|crate|barrel|keg|chest|trunk|coin"
    r"|plate|bottle|candle|pictureframe|tv|television|speaker|trashcan|rubble|ground"
)


class Place(NamedTuple):
    """A seat that was found."""

    location: Array  # In the world.
    fit: SeatFit


def named_as_seat(name: str) -> bool | None:
    """Returns whether a name says that a thing is for sitting on, or None if it doesn't say."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    stems = [stem for word in words for stem in (word, word.removesuffix("s"))]
    if any(map(_SEATS.fullmatch, stems)):
        return True
    return False if any(map(_OTHERS.fullmatch, stems)) else None


def places_on(model: Model, width: float, is_named: bool) -> list[Place]:
    """Returns a model's seats, each with at least `width` (m) of a bench to itself.

    `is_named` says that it is known to be furniture for sitting on, so that any size will do.
    """
    sky = arrays.normalised(model.matrix[:3, :3].T)[:, 2]
    room = 0.7 * width * np.linalg.norm(model.matrix[:3, 2])
    places: list[Place] = []
    for base in heading.ways_up(model.shape, sky):
        for facing, profile in _cushions(model, base, is_named):
            for place in _row(model, facing, profile, width):
                if all(np.linalg.norm(place.location - each.location) > room for each in places):
                    places.append(place)
        if places:
            break
    return places


def _cushions(model: Model, base: Probe, is_named: bool) -> Iterator[tuple[Facing, Profile]]:
    """Yields each surface that can be sat on, the largest first, as seen from its middle."""
    points = _level_points(base)
    first: tuple[Facing, Profile] | None = None
    for _ in range(_MOST_TRIES):
        if not len(points):
            return
        facing = _from_middle(heading.facing(base.moved(*points[0])))
        cushion = facing.cushion
        is_tried = (
            np.abs(points - points[0]) < (0.2 * base.size, 0.2 * base.size, bump(base))
        ).all(1)
        points = points[~(is_tried | _covers(cushion, base, points))]
        if not all(run.points for run in cushion.runs):
            continue
        profile = profile_of(facing, 0.0, False, ground_under(model, cushion.probe))
        is_alike = first is None or _is_another(*first, facing, profile)
        if is_alike and _can_be_sat_on(facing, profile, is_named):
            first = first or (facing, profile)
            yield facing, profile


def _is_another(main: Facing, measured: Profile, other: Facing, profile: Profile) -> bool:
    """Returns whether a surface is a second seat or bunk, and not a part of the main one or its rim."""
    probe, spans = main.cushion.probe, (other.cushion.span(0), other.cushion.span(1))
    x, y, z = ((other.cushion.probe.origin - probe.origin) @ probe.axes).tolist()
    if min(spans) < 0.6 * min(main.cushion.span(0), main.cushion.span(1)):
        return False
    if _is_bed(main, measured):
        is_over = abs(x) < main.cushion.span(1) / 2 and abs(y) < main.cushion.span(0)
        return _is_bed(other, profile) and (abs(z) > 0.6 or not is_over)
    return abs(z) < 2 * bump(probe) and bool(other.backrest) == bool(main.backrest)


def _is_bed(facing: Facing, profile: Profile) -> bool:
    depth, drop = profile.back[0] - profile.knee[0], profile.knee[1] - profile.foot[1]
    length = float(np.ptp(np.array(profile.probe.bounds())[:, 1]))
    is_long = depth > max(1.8 * drop, 0.45 * length, 0.45 * facing.cushion.span(1))
    return is_long and depth > max(1.25, 1.8 * facing.backrest)


def _level_points(probe: Probe) -> Array:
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


def _covers(cushion: Cushion, base: Probe, points: Array) -> Array:
    """Returns a mask of the points, in the frame of `base`, that are on a cushion."""
    probe = cushion.probe
    x, y, z = ((base.origin + points @ base.axes.T - probe.origin) @ probe.axes).T
    back, right, front, left = (run.length + 0.08 * probe.size for run in cushion.runs)
    inside = (-right < x) & (x < left) & (-front < y) & (y < back)
    return np.asarray(inside & (np.abs(z) < 1.5 * bump(probe)))


def _row(model: Model, facing: Facing, profile: Profile, width: float) -> Iterator[Place]:
    """Yields the seats on one cushion."""
    cushion, probe = facing.cushion, facing.cushion.probe
    span, depth = cushion.span(1), profile.back[0] - profile.knee[0]
    length, is_bed = float(np.ptp(np.array(probe.bounds())[:, 1])), _is_bed(facing, profile)
    count = min(max(int(span / width + 0.05), 1), MOST_IN_A_ROW)
    if is_bed:
        count = min(count, 2 if span > 0.66 * length else 1)
    elif span < 1.45 * cushion.span(0):
        count = 1  # A chair, however large.
    posture = Posture.LYING if is_bed else Posture.SITTING
    for index in range(count):
        x = (index + 0.5) * span / count - cushion.runs[1].length
        seat = heading.facing_ahead(probe.moved(x, 0, 0))
        seat = seat if facing.backrest else Facing(seat.cushion, 0.0)
        lane = profile_of(seat, 0.0, is_bed, ground_under(model, probe))
        # In the corner of a sofa there is nowhere for the legs.
        if lane.back[0] - lane.knee[0] < 1.7 * depth:
            origin = _under_hips(lane, bool(seat.backrest) or is_bed)
            yield Place(
                arrays.transformed(model.matrix, origin), fit_of(model, seat, origin, posture)
            )


def _from_middle(facing: Facing) -> Facing:
    """Returns the same cushion from its middle. A bench then faces the model's front, if it can."""
    back, right, front, left = (run.length for run in facing.cushion.runs)
    middle = facing.cushion.probe.moved((left - right) / 2, (back - front) / 2, 0)
    if not facing.backrest and middle.axes[:, 1] @ (0.1, 1, -0.5) < 0:
        middle = middle.turned(np.pi)
    top = top_at(middle, 0, 0)
    return facing if top is None else Facing(Cushion(middle.moved(0, 0, top)), facing.backrest)


def _under_hips(profile: Profile, sits_back: bool) -> Array:
    """Returns where a seat goes on a cushion, in the shape's space."""
    (back, high), (knee, low) = profile.back, profile.knee
    y = max(back - 0.12, (back + knee) / 2) if sits_back else min(knee + 0.33, (back + knee) / 2)
    z = low + (high - low) * (y - knee) / (back - knee)
    top = top_at(profile.probe, y, z)
    return profile.probe.moved(0, y, z if top is None else top).origin


def _can_be_sat_on(facing: Facing, profile: Profile, is_named: bool) -> bool:
    cushion, probe, size = facing.cushion, facing.cushion.probe, facing.cushion.probe.size
    span, depth = cushion.span(1), profile.back[0] - profile.knee[0]
    drop = profile.knee[1] - profile.foot[1]
    low, high = probe.bounds()
    height, over = -float(low[2]), float(high[2])
    if cushion.runs[2].is_endless or min(span, cushion.span(0)) < 0.25 * size or span < 0.4 * depth:
        return False
    roof = probe.above(0, 0, bump(probe), max(over, 0))
    if roof and roof.at < min(0.7, max(1.2 * depth, 0.4)):
        return False
    if not facing.backrest:
        if over > 0.5 * height or not _stands_on_floor(profile, low):
            return False
        if is_named:
            return True
        if over > 0.1 * height or not (_is_even(cushion) and _is_steady(probe)):
            return False
        is_bar_stool = 0.62 < drop < 0.9 and max(span, depth) < 0.55
        is_bench = depth < 0.65 or span < 1.2 * depth
        return is_bar_stool or (
            0.3 <= drop <= 0.62 and 0.22 < depth < 0.85 and span > 0.28 and is_bench
        )
    if is_named:
        return drop > 0.08 * depth and (roof is not None or _stands_on_floor(profile, low))
    has_back = cushion.rise(0)[1] > 0.4 and facing.backrest > 0.3 * drop
    is_in_scale = 0.15 < drop < 1.3 and height < 1.5 and 0.1 * depth < drop < 1.7 * depth
    if roof is None and not (_stands_on_floor(profile, low) and _is_steady(probe)):
        return False
    is_low = over < max(3.2 * height, 1.3) and over < 2.5
    is_seat = has_back and is_in_scale and is_low and _is_even(cushion)
    return is_seat and not _is_a_step(profile, facing.backrest)


def _is_even(cushion: Cushion) -> bool:
    """Returns whether most of a cushion is level and bare, as a laid table or a heap isn't."""
    probe, step = cushion.probe, bump(cushion.probe)
    back, right, front, left = (0.8 * run.length for run in cushion.runs)
    xs, ys = np.linspace(-right, left, 6).tolist(), np.linspace(-front, back, 6).tolist()
    touches = [probe.below(x, y, 4 * step, 6 * step) for x in xs for y in ys]
    met = [each for each in touches if each]  # The rest fell between slats.
    return sum(each.flatness > LEVEL and abs(each.at) < step for each in met) > 0.7 * max(
        len(met), 18
    )


def _is_steady(probe: Probe) -> bool:
    """Returns whether a model's feet are on all sides of a point, as a wall shelf's brackets aren't."""
    points = (probe.shape.corners.reshape(-1, 3) - probe.origin) @ probe.axes
    feet = points[points[:, 2] < 0.94 * points[:, 2].min(), :2]
    return bool(len(feet) and (feet.min(0) < 0).all() and (feet.max(0) > 0).all())


def _stands_on_floor(profile: Profile, low: Array) -> bool:
    """Returns whether the heels reach past the model, as they don't from a pillow or an armrest."""
    return bool(profile.foot[1] - low[2] < 0.5 * -low[2])


def _is_a_step(profile: Profile, rise: float) -> bool:
    """Returns whether what seems a backrest is the next stair, or the side of something solid."""
    probe, (y, z), depth = profile.probe, profile.back, profile.back[0] - profile.knee[0]
    top = float(probe.bounds()[1][2]) + 0.01
    touches = [probe.below(0, y + part * max(depth, 0.5), top, top - z) for part in (0.5, 1, 1.5)]
    is_roof = probe.above(0, y - depth / 2, z + 0.1, top) is not None
    return not is_roof and all(each and each.at - z > 0.5 * rise for each in touches)
