"""Decisions about pairs of sockets. Nothing here changes the world."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

from ...math.transform import UP, ZERO, Pose, add, multiply, rotate, scaled, swing
from ...physics.joints import Joint
from .socket import Socket

# Single precision mustn't keep out a pair that was placed exactly at its tolerance.
_DISTANCE_SLACK, _ANGLE_SLACK = 1e-6, 1e-3


@dataclass(eq=False)
class Pair:
    """A male and a female that have been taken for each other."""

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
        self.position_tolerance = min(a.position_tolerance, b.position_tolerance)
        self.rotation_tolerance = min(a.rotation_tolerance, b.rotation_tolerance)
        self.attracts = a.attraction or b.attraction

    @property
    def in_tolerance(self) -> bool:
        return (
            self.distance <= self.position_tolerance + _DISTANCE_SLACK
            and self.angle <= self.rotation_tolerance + _ANGLE_SLACK
        )

    def measure(self, distance: float, angle: float) -> None:
        self.distance, self.angle = distance, angle
        if self.receded is not None:
            returning = distance < self.receded - max(self.position_tolerance, 0.01)
            self.receded = None if returning else max(self.receded, distance)
            self.closest = distance, angle
        self.closest = min(self.closest, (distance, angle), key=self._nearness)

    def _nearness(self, errors: tuple[float, float]) -> tuple[float, float, float]:
        """Once it is near enough, or as near as before, it is the angle that counts."""
        return round(max(errors[0], self.position_tolerance), 3), round(errors[1], 2), errors[0]


def pairs_that_go_with(pair: Pair, taken: Mapping[Socket, Pair]) -> list[Pair]:
    """All that its groups need, the first member's first; or none, if one of those isn't ready."""
    found = [pair]
    for each in found:
        for group in filter(None, (each.male.group, each.female.group)):
            for member in group.members:
                other = taken.get(member)
                if member.enabled and not (
                    other and other.in_tolerance and other.bodies == pair.bodies
                ):
                    return []
                if other and other not in found:
                    found.append(other)
    return sorted(
        found, key=lambda p: min((s.id for s in (p.male, p.female) if s.group), default=p.male.id)
    )


def joint_for(pairs: list[Pair]) -> Joint:
    """By the recipe of the first pair's male."""
    male, female = pairs[0].male, pairs[0].female
    recipe, held = male.settings, female.transform
    kind, frame = recipe.connection_type, male.settings.pose
    if pairs[0].rotation_tolerance >= 180 and kind in ("fixed", "hinge"):
        found = (male.transform.inverse() @ held).rotation
        if kind == "hinge":  # Only the twist is kept as it was found.
            found = multiply(swing(rotate(found, UP), UP), found)
        frame = frame @ Pose(rotation=found)
    centre = ZERO
    for pair in pairs if len(pairs) > 1 else ():
        end = pair.female if pair.female.body is female.body else pair.male
        centre = add(centre, (female.settings.pose.inverse() @ end.settings.pose).position)
    limits = {"hinge": recipe.hinge_limits, "swing_twist": recipe.twist_limits}.get(kind)
    # A hinge stops at half a turn. A leaning joint's twist means little there, so that is left free.
    free_twist = kind == "swing_twist" and limits == (-180, 180)
    return Joint(
        (female.body.rigid_body, male.body.rigid_body),
        (female.settings.pose, frame),
        kind,
        twist=None
        if limits is None or free_twist
        else (math.radians(limits[0]), math.radians(limits[1])),
        swing=math.radians(recipe.swing_limit) if kind == "swing_twist" else None,
        collide=recipe.collision,
        max_force=recipe.max_force or math.inf,
        max_torque=recipe.max_torque or math.inf,
        load_centre=scaled(centre, 1 / len(pairs)),
    )
