"""A humanoid on its feet: its proportions, and its pose for a given carriage and footing.

Everything is in the character's own frame, before its scale. Angles are in radians. A crowd is posed
at every tick, so each limb works out beforehand whatever it can.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import DOWN, IDENTITY, ZERO, Pose, Quat, Vec, X, add, dot, multiply, sub
from ..scenario.characters import CharacterSettings
from .ik import aligning, is_one_bone
from .limbs import ARMS, LEGS, Limb
from .pose import LocalPose, pelvis_of

_STRAIGHTEST = 0.999  # Of a leg's length. A knee snaps as it nears the whole.
_STANDING = 0.996
_EASY_ELBOW = math.radians(12)


def turned(pitch: float, roll: float, yaw: float) -> Quat:
    """Returns the rotation that tips forward, then to the left, and then turns to the left."""
    a, b, c = math.sin(pitch / 2), math.sin(roll / 2), math.sin(yaw / 2)
    i, j, k = math.cos(pitch / 2), math.cos(roll / 2), math.cos(yaw / 2)
    return (
        a * j * k - i * b * c,
        i * b * k + a * j * c,
        i * j * c - a * b * k,
        i * j * k + a * b * c,
    )


def _about(axis: Vec, angle: float) -> Quat:
    sine = math.sin(angle / 2)
    return axis[0] * sine, axis[1] * sine, axis[2] * sine, math.cos(angle / 2)


def _joint(rotation: Quat) -> Pose:
    """Returns `Pose(ZERO, rotation)`, in half the time."""
    return tuple.__new__(Pose, (ZERO, rotation))


class Carriage(NamedTuple):
    """How the body is held above the pelvis."""

    bend: float = 0.0  # Of the back, forward.
    side_bend: float = 0.0  # To the left.
    twist: float = 0.0  # Of the chest on the pelvis.
    nod: float = 0.0  # Of the head on the chest, like `glance`.
    glance: float = 0.0
    arm_swing: float = 0.0  # The right arm forward, and the left back.
    arm_reach: float = 0.0  # Both forward.
    arm_spread: float = 0.0
    elbow: float = 0.0


class Leg:
    """One leg. Its `side` is 1 for the left and -1 for the right."""

    def __init__(self, character: CharacterSettings, limb: Limb, side: int) -> None:
        hip, knee, ankle = joints = [character.node(node) for node in limb.nodes]
        self.side, self._segments = side, limb.segments
        self.hip = sub(hip, pelvis_of(character))
        self.ankle_height = ankle[2]
        self.toe, self.heel = character.flesh_at("toe"), character.flesh_at("heel")
        line = sub(ankle, hip) if ankle != hip else DOWN
        self._hang = aligning((line, X), (DOWN, X))
        self._hinge = tf.rotate(tf.inverse(self._hang), X)
        # As seen along the hinge, since a knee may be knocked or bowed.
        thigh, shin = (tf.rotate(self._hang, sub(b, a)) for a, b in ((hip, knee), (knee, ankle)))
        least = 1e-6 * character.height
        self._upper, self._lower = (max(math.hypot(*bone[1:]), least) for bone in (thigh, shin))
        self._rest_lift = math.atan2(-thigh[1], -thigh[2])
        self._rest_bend = self._rest_lift + math.atan2(shin[1], -shin[2])
        self.bends = not is_one_bone(joints)
        self.length = (self._upper + self._lower) * (_STRAIGHTEST if self.bends else 1.0)
        self.span = min(tf.length(line), self.length * (_STANDING if self.bends else 1.0))
        # A rest pose may have the legs wide apart.
        spread = min(max(side * (ankle[0] - hip[0]), 0.0), 0.04 * self.length)
        lean = min(max(ankle[1] - hip[1], -0.05 * self.length), 0.05 * self.length)
        self.home: Vec = (hip[0] + side * spread, hip[1] + lean, 0.0)

    def pose(self, local: LocalPose, ankle: Vec, foot: Quat) -> None:
        """Adds its turns to a pose, for an ankle and a foot's rotation as seen from the hip."""
        (x, y, z), upper, lower = ankle, self._upper, self._lower
        distance = math.hypot(x, y, z)
        lift = bend = 0.0
        if self.bends:
            span = min(max(distance, abs(upper - lower), 0.15 * self.length), self.length)
            cosine = (span * span - upper * upper - lower * lower) / (2 * upper * lower)
            bend = math.acos(min(max(cosine, -1.0), 1.0))
            lift = math.atan2(lower * math.sin(bend), upper + lower * cosine) - self._rest_lift
            bend -= self._rest_bend
        # The knee points nearly where the toes do.
        i, j, k, w = foot
        yaw = 0.8 * math.atan2(2 * (i * j + k * w), 1 - 2 * (j * j + k * k))
        aim = tf.quat((y, -x, 0.0, distance - z + 1e-12))
        thigh = multiply(multiply(aim, turned(-lift, 0.0, yaw)), self._hang)
        shin = _about(self._hinge, bend)
        first, second, third = self._segments
        local[first], local[second] = _joint(thigh), _joint(shin)
        local[third] = _joint(multiply(tf.inverse(multiply(thigh, shin)), foot))


class Arm:
    """One arm, which hangs at the side however it lies at rest."""

    def __init__(self, character: CharacterSettings, limb: Limb, side: int) -> None:
        shoulder, elbow, wrist = joints = [character.node(node) for node in limb.nodes]
        self._side, self._segments = side, limb.segments
        upper = sub(elbow, shoulder) if elbow != shoulder else DOWN
        self._hang = tf.swing(upper, DOWN)
        self._hinge = tf.rotate(tf.inverse(self._hang), X)
        self._bends = not is_one_bone(joints)
        self._straighten = tf.swing(sub(wrist, elbow), upper) if self._bends else tf.NO_ROTATION
        girth = character.flesh_at("flank") + 1.5 * character.flesh_at("forearm")
        length = math.dist(shoulder, elbow) + math.dist(elbow, wrist)
        out = math.atan2(girth - side * shoulder[0], 0.6 * length)
        self._spread = min(max(out, math.radians(7)), math.radians(35))

    def pose(self, local: LocalPose, carriage: Carriage) -> None:
        """Adds its turns to a pose."""
        forward = -self._side * carriage.arm_swing
        spread = -self._side * (self._spread + carriage.arm_spread)
        # About Y by the spread, and then about X.
        raised = (-forward - carriage.arm_reach) / 2
        a, i, b, j = math.sin(raised), math.cos(raised), math.sin(spread / 2), math.cos(spread / 2)
        swing = a * j, i * b, a * b, i * j
        bend = _EASY_ELBOW + carriage.elbow + 0.45 * forward if self._bends else 0.0
        first, second, third = self._segments
        local[first] = _joint(multiply(swing, self._hang))
        local[second] = _joint(multiply(_about(self._hinge, -max(bend, 0.0)), self._straighten))
        local[third] = IDENTITY


class Figure:
    """One character's limbs, and the sizes that its gait depends on."""

    def __init__(self, character: CharacterSettings) -> None:
        self.legs = [Leg(character, limb, side) for limb, side in zip(LEGS, (1, -1), strict=True)]
        self._arms = [Arm(character, limb, side) for limb, side in zip(ARMS, (1, -1), strict=True)]
        self.pelvis = pelvis_of(character)
        self.leg_length = max(min(leg.length for leg in self.legs), 0.02 * character.height)
        # How high the pelvis is as it stands.
        self.stature = min(self._stature_on(leg) for leg in self.legs)
        # A back that bends only between the hips would take them with it, unless it bends forward.
        self._twists = math.dist(self.pelvis, character.node("chest")) > 0.01 * character.height
        self.back_length = math.dist(self.pelvis, character.node("neck"))

    def _stature_on(self, leg: Leg) -> float:
        aside = tf.level(sub(leg.home, add(self.pelvis, leg.hip)))
        return leg.ankle_height + math.sqrt(max(leg.span**2 - dot(aside, aside), 0.0)) - leg.hip[2]

    def pose(self, pelvis: Pose, ankles: Sequence[Pose], carriage: Carriage) -> LocalPose:
        """Returns the pose with the pelvis and each ankle there, turned that far from rest."""
        if not self._twists:
            carriage = carriage._replace(side_bend=0.0, twist=0.0)
        half = _joint(turned(carriage.bend / 2, carriage.side_bend / 2, carriage.twist / 2))
        local = {
            "torso": Pose(sub(pelvis.position, self.pelvis), pelvis.rotation),
            "spine": half,
            "chest": half,
            "head": _joint(turned(carriage.nod, 0.0, carriage.glance)),
        }
        back = tf.inverse(pelvis.rotation)
        for leg, ankle in zip(self.legs, ankles, strict=True):
            from_hip = sub(tf.rotate(back, sub(ankle.position, pelvis.position)), leg.hip)
            leg.pose(local, from_hip, multiply(back, ankle.rotation))
        for arm in self._arms:
            arm.pose(local, carriage)
        return local

    def standing(self) -> LocalPose:
        """Returns the pose of standing at ease on level ground."""
        ankles = [Pose((*leg.home[:2], leg.ankle_height)) for leg in self.legs]
        return self.pose(Pose((*self.pelvis[:2], self.stature)), ankles, Carriage())


def standing_pose(character: CharacterSettings) -> LocalPose:
    """Returns the pose that a character's gait starts from and ends in: feet together, arms down."""
    return Figure(character).standing()
