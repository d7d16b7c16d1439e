"""Decisions about pairs of sockets. Nothing here changes the world."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

from ...math.transform import ZERO, Pose, Vec, add, scaled
from ...scenario import mating
from ...scenario.mating import Mating, Tolerance
from .socket import Socket


@dataclass(eq=False)
class Pair:
    """Two sockets that have been taken for each other. Of two neutrals, the older is `male`."""

    male: Socket
    female: Socket
    distance: float = math.inf
    angle: float = math.inf
    closest: tuple[float, float] = (math.inf, math.inf)
    # Set while it is only falling away after a disconnect: the furthest that it has been.
    receded: float | None = None

    def __post_init__(self) -> None:
        a, b = self.male.settings, self.female.settings
        self.bodies = frozenset((self.male.body, self.female.body))
        self.tolerance = Tolerance.between(a, b)
        self.mating = Mating.between(a, b)
        self.attracts = a.attraction or b.attraction

    @property
    def in_tolerance(self) -> bool:
        """Whether they are near and aligned enough to connect."""
        return self.tolerance.allows(self.distance, self.angle)

    def measure(self, distance: float, angle: float) -> None:
        """Notes how far apart they are now, in m and degrees."""
        self.distance, self.angle = distance, angle
        if self.receded is not None:
            returning = distance < self.receded - max(self.tolerance.distance, 0.01)
            self.receded = None if returning else max(self.receded, distance)
            self.closest = distance, angle
        self.closest = min(self.closest, (distance, angle), key=self._nearness)

    def _nearness(self, errors: tuple[float, float]) -> tuple[float, float, float]:
        """Ranks a miss. Once it is near enough, or as near as before, it is the angle that counts."""
        return round(max(errors[0], self.tolerance.distance), 3), round(errors[1], 2), errors[0]


def pairs_that_go_with(pair: Pair, taken: Mapping[Socket, Pair]) -> list[Pair]:
    """Returns all the pairs that its groups need, the first member's first; or none, if one isn't ready."""
    found = [pair]
    for each in found:
        for group in filter(None, (each.male.group, each.female.group)):
            for member in group.members:
                other = taken.get(member)
                ready = other and other.in_tolerance and other.bodies == pair.bodies
                if member.enabled and not ready:
                    return []
                if other and other not in found:
                    found.append(other)
    return sorted(
        found, key=lambda p: min((s.id for s in (p.male, p.female) if s.group), default=p.male.id)
    )


def joint_frames(pair: Pair) -> tuple[Pose, Pose]:
    """Returns the joint's frames on the female's body and on the male's."""
    male, female = pair.male, pair.female
    return mating.joint_frames(male.settings, female.settings, (male.transform, female.transform))


def _female_frame(pair: Pair) -> Pose:
    position, rotation = pair.female.settings.pose
    return Pose(position, pair.mating.facing(rotation))


def load_centre(pairs: list[Pair]) -> Vec:
    """Returns the middle of a group's sockets, in m and in the joint's frame on the female's body."""
    if len(pairs) == 1:
        return ZERO
    female, total = pairs[0].female, ZERO
    for pair in pairs:
        end = pair.female if pair.female.body is female.body else pair.male
        total = add(total, (_female_frame(pairs[0]).inverse() @ end.settings.pose).position)
    return scaled(total, 1 / len(pairs))
