"""Where on a cushion a rider's pelvis goes, and how its legs lie, so that it keeps clear of the seat."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import UP, ZERO, Vec, X, add, cross, dot, sub, unit
from ..scenario.characters import CharacterSettings
from ..scenario.seats import SeatSettings
from .ik import is_one_bone, reach
from .limbs import LEGS

RIGHT = tf.scaled(X, -1)
# As factors of the flesh under the hip joint: a calf's radius, and how much thicker the back is.
_CALF, _BACK = 0.7, 0.5
# A pelvis is far from the backrest when the gap is this much of a thigh.
_FAR = 0.8
# A bed is measured for a rider whose neck is at least this far (m) from its hips.
_ADULT_TORSO = 0.6
_PILLOW_GIVES = 0.8  # As a factor of the flesh.
_LOWER_BODY = {"hips", *(node for leg in LEGS for node in leg.nodes)}


def is_lying(seat: SeatSettings) -> bool:
    """Returns whether a seat's rider lies on its back."""
    return seat.back_angle >= 150


def is_astride(seat: SeatSettings) -> bool:
    """Returns whether the thighs slope down so steeply that they must be either side of the seat."""
    return unit(sub(seat.knee, seat.back))[2] < -0.5


def seat_axes(seat: SeatSettings) -> tuple[Vec, Vec]:
    """Returns the directions along the cushion from back to front, and to the rider's right."""
    thighs = unit(sub(seat.knee, seat.back))
    right = unit(cross(sub(seat.foot, seat.knee), thighs))
    if right[0] >= -0.1:
        # Legs stretched out straight, or raised, say nothing about which way is sideways.
        right = unit(cross(thighs, UP)) if abs(thighs[2]) < 0.99 else RIGHT
    return thighs, right


class Perch(NamedTuple):
    """How a rider takes a seat, in its own frame and before its scale."""

    shift: Vec = ZERO  # Of its pelvis, from the seat's own position.
    legs_straight: bool = False


class Legroom:
    """A seat's surface as one rider meets it, in the rider's frame and before its scale."""

    def __init__(self, character: CharacterSettings, seat: SeatSettings, scale: float) -> None:
        self._character, self._seat, self._scale = character, seat, scale
        self.thighs, self.right = seat_axes(seat)
        self._normal = cross(self.right, self.thighs)
        self._hips = character.node("hips")
        self._back, self._edge, self._heel = (
            add(self._hips, point, 1 / scale) for point in (seat.back, seat.knee, seat.foot)
        )
        self._flesh = max(character.node("left_hip")[2] - self._hips[2], 0.0)

    @functools.cached_property
    def perch(self) -> Perch:
        """Where the pelvis goes. A rider who is clear where the seat puts it stays there."""
        seat, character = self._seat, self._character
        if _LOWER_BODY.intersection(character.tracked) or is_astride(seat):
            return Perch()
        shift = tf.scaled(self.right, -seat.side_offset / self._scale)
        gap = self._gap_behind()
        if seat.sit_back:
            shift = add(shift, self._normal, dot(sub(self._back, self._hips), self._normal))
        pinned = (entry.node for entry in seat.filters for each in entry.filters if each.place)
        is_pinned = bool(_LOWER_BODY.intersection(pinned))
        if seat.sit_back or (gap < 0 and not is_pinned):
            shift, gap = add(shift, self.thighs, -gap), 0.0
        if is_one_bone([character.node(node) for node in LEGS[0].nodes]):
            return Perch(shift, legs_straight=True)
        if seat.sit_back and is_lying(seat) and not is_pinned:
            shift = add(shift, self.thighs, -self._short_of_pillow())
        if is_pinned or self._is_clear(shift):
            return Perch(shift)
        thigh = math.dist(character.node("left_hip"), character.node("left_knee"))
        # One who is put far from the backrest anyway may still shuffle forward a little.
        short, enough = 0.0, max(_FAR * thigh - gap, _FAR * thigh / 2)
        if is_lying(seat) or not self._is_clear(add(shift, self.thighs, enough)):
            return Perch(shift, legs_straight=True)
        for _ in range(12):
            middle = (short + enough) / 2
            is_clear = self._is_clear(add(shift, self.thighs, middle))
            short, enough = (short, middle) if is_clear else (middle, enough)
        return Perch(add(shift, self.thighs, enough))

    def _short_of_pillow(self) -> float:
        """Returns how far a short rider moves up a bed: to an adult's head, or until the pillow stops it."""
        rise = math.sin(math.radians(self._seat.back_angle))
        if rise < 0.02:  # There is no pillow.
            return 0.0
        short = _ADULT_TORSO / self._scale - math.dist(self._character.node("neck"), self._hips)
        return min(max(short, 0.0), _PILLOW_GIVES * self._flesh / rise)

    def _gap_behind(self) -> float:
        """Returns how far the pelvis could go back along the cushion before it met the backrest."""
        angle = math.radians(max(self._seat.back_angle, 45))
        needed = self._flesh / math.tan(angle / 2)
        if self._seat.sit_back:
            needed += _BACK * self._flesh * math.sin(angle)
        return dot(sub(self._hips, self._back), self.thighs) - needed

    def _is_clear(self, shift: Vec) -> bool:
        """Returns whether a calf clears the cushion's edge, with the pelvis shifted."""
        rest = [self._character.node(node) for node in LEGS[0].nodes]
        _, knee, ankle = self._bent([add(joint, shift) for joint in rest], rest[2][2])
        outward = unit(cross(self.right, sub(ankle, knee)))
        return dot(sub(knee, self._edge), outward) >= _CALF * self._flesh - 1e-9

    def leg(self, joints: list[Vec], ankle_height: float) -> list[Vec]:
        """Returns a seated leg's joints, given those of the straight leg that hangs from its hip."""
        if not (self.perch.legs_straight or is_one_bone(joints)):
            return self._bent(joints, ankle_height)
        knee = add(joints[0], self.thighs, math.dist(joints[0], joints[1]))
        return [joints[0], knee, add(knee, self.thighs, math.dist(joints[1], joints[2]))]

    def _bent(self, joints: list[Vec], ankle_height: float) -> list[Vec]:
        """Lays the thigh along the cushion, unless a long shin has to raise the knee."""
        hip, heel, thighs, right = joints[0], self._heel, self.thighs, self.right
        upper, lower = math.dist(hip, joints[1]), math.dist(joints[1], joints[2])
        in_line = add(heel, right, dot(sub(hip, heel), right))
        goal = add(add(in_line, UP, ankle_height), thighs, self._flesh)
        knee = add(hip, thighs, upper)
        if math.dist(knee, goal) >= lower:
            return [hip, knee, add(knee, unit(sub(goal, knee)), lower)]
        shins = unit(sub(heel, self._edge))
        stretched = add(knee, shins, lower)
        # With the legs out in front a long one just reaches further, but never through the floor,
        # nor through whatever a measured seat's heels were stopped by.
        has_room = is_lying(self._seat) or not self._seat.sit_back
        if dot(shins, thighs) > 0.7 and has_room and stretched[2] >= heel[2] + ankle_height / 2:
            return [hip, knee, stretched]
        return reach(hip, upper, lower, goal, add(thighs, self._normal))
