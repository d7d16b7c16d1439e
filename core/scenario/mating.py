"""The one rule for which sockets mate, which the simulation, the tools and the checks all use."""

from __future__ import annotations

from typing import NamedTuple

from .sockets import SocketSettings

# The polarity that each one mates with.
PARTNER = {"male": "female", "female": "male"}
# Single precision mustn't keep out a pair that was placed exactly at its tolerance.
DISTANCE_SLACK, ANGLE_SLACK = 1e-6, 1e-3


def are_compatible(a: SocketSettings, b: SocketSettings) -> bool:
    """Returns whether two sockets could mate, if they were on different bodies and in place."""
    return a.type == b.type and b.polarity == PARTNER[a.polarity]


class Tolerance(NamedTuple):
    """How near (m) and how aligned (degrees) two sockets must be to connect."""

    distance: float
    angle: float

    @classmethod
    def between(cls, a: SocketSettings, b: SocketSettings) -> Tolerance:
        """Returns the stricter of the two sockets' tolerances."""
        distance = min(a.position_tolerance, b.position_tolerance)
        return cls(distance, min(a.rotation_tolerance, b.rotation_tolerance))

    def allows(self, distance: float, angle: float = 0.0) -> bool:
        """Returns whether sockets this far apart (m) and turned (degrees) connect."""
        return distance <= self.distance + DISTANCE_SLACK and angle <= self.angle + ANGLE_SLACK
