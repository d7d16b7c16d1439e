"""Bringing a clip's feet to where they are wanted, with as little change to its legs as it takes."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import FACING, ZERO, Pose, Quat, Vec, add, multiply, rotate, sub
from ..scenario.characters import CharacterSettings
from .ik import is_one_bone, reach
from .limbs import LEGS
from .pose import LocalPose, pelvis_of

_HEEL_RISE = math.radians(25)  # How much further than the clip a foot may roll onto its ball.
_STRAIGHT = 0.995  # A knee that is any straighter snaps.


class FootGoal(NamedTuple):
    """Where a foot is wanted, in the character's frame and before its scale."""

    ankle: Vec
    rotation: Quat
    ball: Vec
    firmness: float  # How much it matters that it gets there, from 0 to 1.
    on_ball: float


class ClipLegs:
    """One character's legs."""

    def __init__(self, character: CharacterSettings) -> None:
        self._pelvis = pelvis_of(character)
        self._rests = [[character.node(node) for node in leg.nodes] for leg in LEGS]
        self._lengths = [math.dist(a, b) + math.dist(b, c) for a, b, c in self._rests]
        self.length = max(*self._lengths, 1e-6)

    def _hip(self, torso: Pose, side: int) -> Vec:
        offset = rotate(torso.rotation, sub(self._rests[side][0], self._pelvis))
        return add(add(self._pelvis, torso.position), offset)

    def rolled(self, torso: Pose, side: int, goal: FootGoal) -> FootGoal:
        """Returns the goal of a foot that is left behind, with its heel raised if that helps it reach."""
        hip, length = self._hip(torso, side), self._lengths[side] * _STRAIGHT
        if math.dist(hip, goal.ankle) <= length or is_one_bone(self._rests[side]):
            return goal
        foot, to_hip = sub(goal.ankle, goal.ball), sub(hip, goal.ball)
        raised = sub(reach(goal.ball, tf.length(foot), length, hip, foot)[1], goal.ball)
        turn = tf.capped(tf.rotation_vector(tf.swing(foot, raised)), _HEEL_RISE)
        across = rotate(goal.rotation, tf.X)
        behind = tf.smoothstep(tf.dot(to_hip, FACING) / (0.2 * length))
        turn = tf.scaled(across, max(tf.dot(turn, across), 0.0) * goal.on_ball * behind)
        roll = tf.from_rotation_vector(turn)
        ankle = add(goal.ball, rotate(roll, foot))
        return goal._replace(ankle=ankle, rotation=multiply(roll, goal.rotation))

    def drop_for(self, torso: Pose, side: int, goal: FootGoal) -> float:
        """Returns how far the pelvis must come down for a leg to reach."""
        x, y, z = sub(self._hip(torso, side), goal.ankle)
        length = self._lengths[side]
        # A clip that stands with straight knees may keep them.
        length *= 1 - (1 - _STRAIGHT) * min(math.hypot(x, y) / (0.3 * length + 1e-9), 1.0)
        rise = math.sqrt(max(length**2 - x * x - y * y, (0.55 * length) ** 2))
        return max(z - rise, 0.0) * goal.firmness

    def bent(self, local: LocalPose, side: int, goal: FootGoal) -> LocalPose:
        """Returns the turns of one leg of a pose, changed to meet its goal."""
        rest, names, torso = self._rests[side], LEGS[side].segments, local["torso"]
        thigh = multiply(torso.rotation, local[names[0]].rotation)
        shin = multiply(thigh, local[names[1]].rotation)
        hip = self._hip(torso, side)
        upper, lower = rotate(thigh, sub(rest[1], rest[0])), rotate(shin, sub(rest[2], rest[1]))
        whole = add(upper, lower)
        swing = tf.swing(whole, sub(goal.ankle, hip)) if goal.ankle != hip else tf.NO_ROTATION
        thigh, shin, foot = multiply(swing, thigh), multiply(swing, shin), goal.rotation
        if is_one_bone(rest):
            shin = foot = thigh
        else:
            upper, lower = rotate(swing, upper), rotate(swing, lower)
            # The clip's own bend, and where it has next to none, the way that its kneecap faces.
            pole = add(upper, rotate(thigh, FACING), 0.15 * self.length)
            _, knee, ankle = reach(hip, tf.length(upper), tf.length(lower), goal.ankle, pole)
            thigh = multiply(tf.swing(upper, sub(knee, hip)), thigh)
            shin = multiply(tf.swing(lower, sub(ankle, knee)), shin)
        chain = zip(names, (torso.rotation, thigh, shin), (thigh, shin, foot), strict=True)
        return {name: Pose(ZERO, multiply(tf.inverse(above), own)) for name, above, own in chain}
