"""How long and how quick a step is.

Legs of any length move alike at the same *pace*: their speed over √(g × leg length). So lengths here
are in legs, and times in *beats* of √(leg length / g). For an adult those are 0.87 m and 0.3 s, and
walking at 1.4 m/s is a pace of 0.48.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..math.transform import smoothstep

_GRAVITY = 9.81
_WALKS_UP_TO, _RUNS_FROM = 0.66, 0.86
_QUICKEST = 0.8  # The shortest period that the way of going can bring about.
_LONGEST_STANCE = 1.05  # How far the body goes over a planted foot.


def beat_of(leg_length: float) -> float:
    """Returns the seconds in a beat, for a leg of that many metres."""
    return math.sqrt(leg_length / _GRAVITY)


class Stride(NamedTuple):
    """The steps that suit a way of moving."""

    period: float  # Beats from one foot's lifting to the other's.
    swing: float  # How many periods a foot is in the air. Over 1, both are at times.
    ahead: float  # How far ahead of the hips a foot lands,
    behind: float  # and how far behind them it lifts.
    widening: float  # How far out each foot is put, so that a side step doesn't cross the other.
    lift: float  # How high a foot is raised.
    vigour: float  # From 0 on the spot to 1 at a walk.
    running: float  # From 0 to 1.


def stride_for(pace: float, bearing: float, slope: float, crouch: float) -> Stride:
    """Returns the stride for travel at a `bearing` (radians) from the way that the hips face.

    `slope` is the ground's rise over its run, up or down, and `crouch` is from 0 to 1.
    """
    sideways, backward = abs(math.sin(bearing)), max(-math.cos(bearing), 0.0)
    running = smoothstep((pace - _WALKS_UP_TO) / (_RUNS_FROM - _WALKS_UP_TO))
    vigour = smoothstep(pace / 0.4)
    # A step's length grows as the pace to the power of 0.6.
    period = min(1.22 * max(pace, 0.01) ** -0.4, 1.4 + 3 * pace)
    # On stairs that comes to a tread at a time.
    period /= 1 + vigour * (0.15 * backward + 0.2 * crouch + slope * (0.5 + 1.8 * slope))
    period /= 1 + 0.4 * sideways * smoothstep(pace / 0.15)
    period = max(period, min(_QUICKEST, 1.22 * max(pace, 0.01) ** -0.4))
    duty = 0.61 - running * (0.3 - 0.15 * crouch)
    duty = min(duty, _LONGEST_STANCE / max(2 * pace * period, 1e-9))
    stance = 2 * duty * period * pace
    # Rising onto the toes lets a leg reach further behind the body than ahead of it.
    ahead = stance * (0.48 - 0.11 * math.cos(bearing) - 0.07 * running)
    widening = min(sideways * pace * period / 2, 0.14) - 0.015 * vigour * (1 - sideways)
    lift = 0.055 + 0.025 * vigour + running * (1 - crouch) * 0.2 * min(pace, 2.0)
    return Stride(period, 2 * (1 - duty), ahead, stance - ahead, widening, lift, vigour, running)


class Arc(NamedTuple):
    """The path of a swinging foot, by its progress from 0 to 1. Its lengths are in any one unit."""

    lift: float
    delay: float = 0.0  # From 0 to 1: how far it trails, as a runner's foot does.
    climb: float = 0.8  # The share of the swing that a change of level takes.

    def travel(self, progress: float) -> float:
        """Returns the share of its way that it has gone. It is slow at both ends, so as not to scuff."""
        u = progress - 0.3 * self.delay * progress * (1 - progress)
        return u * u * u * (10 + u * (6 * u - 15))

    def height(self, progress: float, rise: float) -> float:
        """Returns how far it is above its start. It goes up early and down late, to clear edges."""
        begin = 0.0 if rise > 0 else 1 - self.climb
        hump = math.sin(math.pi * progress) * (1 + (0.6 + self.delay) * (0.5 - progress))
        return rise * smoothstep((progress - begin) / self.climb) + self.lift * hump

    def over(self, ground: Sequence[tuple[float, float]], rise: float, most: float) -> Arc:
        """Returns it changed to clear the ground, given as pairs of a progress and a height.

        It is lifted by at most `most` more.
        """
        for climb in (self.climb, 0.65, 0.5, 0.35):
            arc = self._replace(climb=climb)
            lack = max(
                (z + self.lift / 4 - arc.height(u, rise)) / math.sin(math.pi * u) for u, z in ground
            )
            if lack <= 0:
                return arc
        return arc._replace(lift=self.lift + min(lack, most))


def hip_turn(pace: float, bearing: float) -> float:
    """Returns how far the hips turn into travel at a `bearing` from the way that it faces (radians).

    Slow side steps need none. Well behind, the hips turn the other way, and it walks backward.
    """
    angle = abs(bearing)
    forward, backward = 0.55 * angle, 0.55 * (angle - math.pi)
    turn = forward + (backward - forward) * smoothstep((angle - 1.75) / 0.6)
    return math.copysign(1.0, bearing) * turn * smoothstep((pace - 0.15) / 0.3)
