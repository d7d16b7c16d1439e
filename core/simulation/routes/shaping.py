"""Turns a search's zigzag into the line that a person would walk: taut, round, and clear of things."""

from __future__ import annotations

import itertools
import math

from ...math.transform import ZERO, Vec, add, lerp, level, sub, unit
from .destination import level_distance
from .survey import Foothold, RouteLeg, WalkTester

# In radii: the room that it likes beside it, and how far apart a route's points are.
_ELBOW_ROOM, _SPACING = 0.8, 1.25
_MOST_POINTS = 400
_ROUNDS, _SMOOTHINGS = 2, 8


def shaped(survey: WalkTester, legs: list[RouteLeg]) -> list[RouteLeg]:
    """Returns short legs between the same ends. As in a `Way`, the first is only the start."""
    legs = _divided(survey, _taut(survey, legs))
    for _ in range(_ROUNDS):
        eased = _eased(survey, legs)
        if eased is None:
            break
        legs = _divided(survey, eased)
    return legs


def shortened(legs: list[RouteLeg], distance: float) -> list[RouteLeg]:
    """Returns the legs without their last `distance` (m)."""
    legs = list(legs)
    while len(legs) > 1 and distance > 0:
        last, before = legs.pop(), legs[-1].end
        length = level_distance(before.feet, last.end.feet)
        if length > distance:
            feet = lerp(last.end.feet, before.feet, distance / length)
            legs.append(last._replace(end=last.end._replace(feet=feet)))
        distance -= length
    return legs


def _joins(survey: WalkTester, start: Foothold, to: Vec, toll: float) -> RouteLeg | None:
    """Returns the straight walk to a point, if it gets to that floor for no more than `toll`."""
    leg = survey.walk(start, to)
    there = not leg.stop or level_distance(leg.end.feet, to) < survey.radius / 20
    same_floor = abs(leg.end.feet[2] - to[2]) < survey.height / 2
    return leg if there and same_floor and leg.toll <= 1.5 * toll else None


def _taut(survey: WalkTester, legs: list[RouteLeg]) -> list[RouteLeg]:
    """Leaves out the corners that can be cut."""
    tolls = list(itertools.accumulate(leg.toll for leg in legs))
    kept, at, last = [legs[0]], 0, len(legs) - 1
    while at < last:
        # It looks twice as far each time, and then halves the gap to the first that failed.
        good, best, bad = at + 1, legs[at + 1], last + 1
        while bad - good > 1:
            trial = min(2 * good - at, last) if bad > last else (good + bad) // 2
            end = legs[trial].end
            if leg := _joins(survey, legs[at].end, end.feet, tolls[trial] - tolls[at]):
                good, best = trial, RouteLeg(end, leg.toll)
            else:
                bad = trial
        kept.append(best)
        at = good
    return kept


def _divided(survey: WalkTester, legs: list[RouteLeg]) -> list[RouteLeg]:
    """Cuts long legs into short ones, and leaves out those of no length."""
    pairs = list(itertools.pairwise(legs))
    lengths = [level_distance(a.end.feet, b.end.feet) for a, b in pairs]
    spacing = max(_SPACING * survey.radius, sum(lengths) / _MOST_POINTS)
    found = [legs[0]]
    for (before, leg), length in zip(pairs, lengths, strict=True):
        count, toll = round(length / spacing), leg.toll
        for done in range(1, count):
            part = survey.walk(found[-1].end, lerp(before.end.feet, leg.end.feet, done / count))
            if part.stop:
                break
            found.append(part)
            toll = max(toll - part.toll, 0.0)
        if length > 1e-6:
            found.append(RouteLeg(leg.end, toll))
    return found


def _room(survey: WalkTester, spot: Foothold, side: Vec, wanted: float) -> float:
    """Returns how far (m) it could step sideways, up to `wanted`. Over a drop, that is less than nothing."""
    radius = survey.radius
    leg = survey.walk(spot, add(spot.feet, side, wanted + radius))
    if leg.toll:  # Something that it would rather not push or climb.
        steps = (radius / 2 * n for n in range(1, math.ceil(2 * wanted / radius) + 1))
        tolled = (by for by in steps if survey.walk(spot, add(spot.feet, side, by)).toll)
        return next(tolled, wanted + radius / 2) - radius / 2
    room = level_distance(spot.feet, leg.end.feet)
    return min(room - radius if leg.stop and leg.stop.obstacle is None else room, wanted)


def _eased(survey: WalkTester, legs: list[RouteLeg]) -> list[RouteLeg] | None:
    """Moves the points sideways, away from obstacles and into a curve. Returns None if none would move."""
    points = [leg.end.feet for leg in legs]
    gone = [0.0, *itertools.accumulate(map(level_distance, points, points[1:]))]
    sides, limits = [ZERO] * len(points), [(0.0, 0.0)] * len(points)
    inner = range(1, len(points) - 1)
    for n in inner:
        ahead = unit(level(sub(points[n + 1], points[n - 1])))
        sides[n] = -ahead[1], ahead[0], 0.0
        if legs[n].toll or legs[n + 1].toll:
            continue
        margin = min(_ELBOW_ROOM * survey.radius, gone[n] / 2, (gone[-1] - gone[n]) / 2)
        left = _room(survey, legs[n].end, sides[n], 2 * margin)
        right = _room(survey, legs[n].end, (ahead[1], -ahead[0], 0.0), 2 * margin)
        margin = min(margin, (left + right) / 2)
        limits[n] = margin - right, left - margin
    moved, furthest = list(points), 0.0
    for _ in range(_SMOOTHINGS):
        for n in inner:
            (x, y, z), (u, v, _), (low, high) = points[n], sides[n], limits[n]
            a, b = moved[n - 1], moved[n + 1]
            shift = min(max(((a[0] + b[0]) / 2 - x) * u + ((a[1] + b[1]) / 2 - y) * v, low), high)
            moved[n], furthest = (x + u * shift, y + v * shift, z), max(furthest, abs(shift))
        if furthest < survey.radius / 100:
            return None
    return _retraced(survey, legs, moved)


def _retraced(survey: WalkTester, legs: list[RouteLeg], moved: list[Vec]) -> list[RouteLeg]:
    """Returns legs through the moved points, falling back on the old ones where those can't be walked."""
    found, pinned, n = [legs[0]], {0, len(legs) - 1}, 1
    while n < len(legs):
        toll = sum(leg.toll for leg in legs[n - 1 : n + 2])
        if n in pinned and n - 1 in pinned:
            leg: RouteLeg | None = legs[n]
        else:
            leg = _joins(survey, found[-1].end, legs[n].end.feet if n in pinned else moved[n], toll)
        if leg:
            found.append(RouteLeg(legs[n].end if n in pinned else leg.end, leg.toll))
            n += 1
        elif n in pinned:
            found.pop()
            n -= 1
            pinned.add(n)
        else:
            pinned.add(n)
    return found
