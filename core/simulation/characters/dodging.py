"""Stepping aside, or slowing down, for whoever and whatever is on the move."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ...math.transform import UP, ZERO, Vec, add, dot, length, level, scaled, sub
from ...physics.rigid_body import RigidBody
from ..routes.survey import Foothold, WalkTester
from .crowd import Pedestrian

HORIZON = 2.0  # How far ahead (s) it looks.
_PERSONAL_SPACE, _BERTH = 0.5, 0.8  # In radii: from a person, and from a body.
# Turns to the left in degrees, and parts of its speed.
_CHOICES = [
    (math.cos(math.radians(turn)) * pace, math.sin(math.radians(turn)) * pace)
    for pace, turns in ((1.0, (12, 25, 45, 70, 100)), (0.6, (0, 25, 60, 90)), (0.3, (0,)))
    for turn in dict.fromkeys(side * turn for turn in turns for side in (-1, 1))
] + [(0.0, 0.0)]
# Against the cost of stopping, which is 1. Two who meet both prefer the right, and so don't dance.
_LEFT, _CHANGE, _DANGER = 0.3, 0.25, 2.5
# Among others, it aims this far (radians) to the right, so that a crowd circles and doesn't jam.
_KEEP_RIGHT = math.radians(70)
_FREE_FOR = 0.4  # A dodge needs room for this long (s).


class Threat(NamedTuple):
    """Something on the move. `time_to` gives how soon (s) a velocity would meet it."""

    who: Pedestrian | RigidBody
    velocity: Vec
    time_to: Callable[[Vec], float]


def person_threat(other: Pedestrian, offset: Vec, velocity: Vec, radius: float) -> Threat:
    """Returns the threat of someone who is at an offset from a walker of that radius."""
    (x, y, _), (u, v, _) = offset, velocity
    apart = radius * (1 + _PERSONAL_SPACE) + other.capsule.radius
    outside = max(x * x + y * y - apart * apart, 0.0)

    def time_to(own: Vec) -> float:
        dx, dy = own[0] - u, own[1] - v
        closing, speed = dx * x + dy * y, dx * dx + dy * dy
        square = closing * closing - speed * outside
        if closing <= 1e-9 or square <= 0:
            return math.inf
        if outside:
            return (closing - math.sqrt(square)) / speed
        # Already close: what counts is how fast the rest of the gap shuts.
        distance = math.hypot(x, y)
        gap = max(distance - radius - other.capsule.radius, 0.0) + radius / 10
        return gap * distance / closing / 2

    return Threat(other, velocity, time_to)


def body_threat(survey: WalkTester, body: RigidBody, feet: Vec, velocity: Vec) -> Threat:
    """Returns the threat of a body that has a velocity (m/s) over the walker's ground."""
    # Raised, so that a platform that it could step onto is no threat.
    lifted = add(feet, UP, 0.0 if body.dynamic else min(survey.step, survey.height / 4))

    def time_to(own: Vec) -> float:
        motion = scaled(sub(own, level(velocity)), HORIZON)
        touch = survey.probe.sweep_at(body, lifted, motion, _BERTH * survey.radius)
        is_floor = touch is not None and touch.point[2] < lifted[2]
        return touch.fraction * HORIZON if touch and not is_floor else math.inf

    return Threat(body, velocity, time_to)


def dodge(
    survey: WalkTester,
    spot: Foothold,
    wanted: Vec,
    before: Vec,
    threats: list[Threat],
    horizon: float,
) -> tuple[Vec, Threat] | None:
    """Returns a safer velocity than the one wanted, and the reason; or None if that is safe for `horizon`."""
    times = [threat.time_to(wanted) for threat in threats]
    soonest = min(times)
    if soonest >= horizon:
        return None
    met = (threat for threat, time in zip(threats, times, strict=True) if time < horizon)
    people = (threat for threat in met if isinstance(threat.who, Pedestrian))
    is_crowded = sum(dot(each.velocity, wanted) <= 0 for each in people) > 1
    aim = (math.cos(_KEEP_RIGHT), -math.sin(_KEEP_RIGHT)) if is_crowded else (1.0, 0.0)
    (x, y, _), speed = wanted, length(wanted)

    def danger(time: float) -> float:
        return _DANGER * max(1 - time / horizon, 0.0) ** 2 + (0.3 if time < horizon else 0.0)

    options = []
    for along, left in _CHOICES:
        velocity = x * along - y * left, y * along + x * left, 0.0
        cost = math.dist((along, left), aim) + _LEFT * max(left, 0.0)
        options.append((cost + _CHANGE * math.dist(velocity, before) / speed, velocity))
    best, least = wanted, danger(soonest) + _CHANGE * math.dist(wanted, before) / speed
    least += math.dist((1.0, 0.0), aim)
    for cost, velocity in sorted(options):
        if cost >= least:
            break
        cost += danger(min(threat.time_to(velocity) for threat in threats))
        if cost < least and _has_room(survey, spot, velocity, wanted):
            best, least = velocity, cost
    return best, threats[times.index(soonest)]


def _has_room(survey: WalkTester, spot: Foothold, velocity: Vec, wanted: Vec) -> bool:
    if velocity == ZERO or dot(velocity, wanted) > 0.9999 * length(velocity) * length(wanted):
        return True
    time = min(_FREE_FOR, 2 * survey.radius / length(wanted))
    leg = survey.walk(spot, add(spot.feet, velocity, time))
    return not (leg.stop or leg.toll)
