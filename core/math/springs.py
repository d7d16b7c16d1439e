"""A number that follows another smoothly."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(slots=True)
class CriticalSpring:
    """A critically damped spring. It is solved exactly, so any time step will do."""

    value: float = 0.0
    speed: float = 0.0  # Per second.

    def follow(self, target: float, rate: float, dt: float) -> float:
        """Moves on by `dt` seconds, at a natural frequency of `rate` (rad/s). Returns its value."""
        gap, fade = self.value - target, math.exp(-rate * dt)
        drift = (self.speed + rate * gap) * dt
        self.speed = (self.speed - rate * drift) * fade
        self.value = target + (gap + drift) * fade
        return self.value
