"""Throws that are aimed: how fast to let go, and the arc that follows. Units are metres and seconds."""

from __future__ import annotations

import math

from .transform import Vec, add, dot, length, scaled, sub, unit

_LOFT = 0.25  # A lob's top is this much of its range above its higher end.
_LEAST_LOFT = 0.15
_WEIGHTLESS_SPEED = 5.0


def lob_time(start: Vec, end: Vec, gravity: Vec) -> float:
    """Returns how long an easy lob from one point to another is in the air."""
    way, pull = sub(end, start), length(gravity)
    if pull < 0.1:
        return max(length(way) / _WEIGHTLESS_SPEED, 0.1)
    rise = -dot(way, unit(gravity))
    loft = max(_LOFT * length(add(way, unit(gravity), rise)), _LEAST_LOFT)
    top = max(rise, 0.0) + loft
    return math.sqrt(2 * top / pull) + math.sqrt(2 * (top - rise) / pull)


def launch_velocity(start: Vec, end: Vec, time: float, gravity: Vec, damping: float = 0.0) -> Vec:
    """Returns the velocity that gets from `start` to `end` in `time`. `damping` is per second."""
    by_speed, by_gravity = _travel(time, damping)
    return scaled(add(sub(end, start), gravity, -by_gravity), 1 / by_speed)


def position_after(
    start: Vec, velocity: Vec, time: float, gravity: Vec, damping: float = 0.0
) -> Vec:
    """Returns where something that was let go at `start` is, `time` later."""
    by_speed, by_gravity = _travel(time, damping)
    return add(add(start, velocity, by_speed), gravity, by_gravity)


def _travel(time: float, damping: float) -> tuple[float, float]:
    """Returns how far each m/s of starting speed takes it, and each m/s² of gravity."""
    if damping * time < 1e-6:
        return time, time * time / 2
    by_speed = -math.expm1(-damping * time) / damping
    return by_speed, (time - by_speed) / damping
