"""How an arm gets its palm to a place, and how the body stoops to help.

Everything is in the character's own frame, before its scale. A palm's frame is a grabber's: X along
the fingers, and Z toward the thumb.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import FACING, UP, ZERO, Pose, Vec, add, cross, dot, rotate, scaled, sub, unit
from ..scenario.characters import CharacterSettings
from .hands import hand_at_rest, outward, turn_hand
from .ik import is_one_bone, pose_limb
from .limbs import LEGS, TRUNK, Limb
from .pose import LocalPose, NodeTarget, SkeletonPose, pelvis_of

# From the wrist to the middle of a fist, as factors of the height: along the hand, and off the palm.
_GRIP_ALONG, _GRIP_OFF = 0.045, 0.016
_FURTHEST_BEND = math.radians(110)  # Of a wrist. It is generous, so that a grip is seldom inexact.
_EASY = 0.92  # Of an arm's length. Further than this, the body helps.
# How far it leans for what is high and for what is on the floor, and the part of its legs that it folds.
_HIGH_LEAN, _LOW_LEAN, _DEEPEST = math.radians(35), math.radians(75), 0.62
# How much of a lean, and of a bend, the pelvis, the waist and the chest have each come to.
_LEAN_SHARES, _BEND_SHARES = (0.6, 0.82, 1.0), (0.0, 0.6, 1.0)
_EFFORTS = 8


class Stoop(NamedTuple):
    """Rotation vectors for a `lean` from the hips and a `bend` from the waist, and the pelvis's drop (m)."""

    lean: Vec = ZERO
    bend: Vec = ZERO
    drop: float = 0.0

    def blend(self, other: Stoop, factor: float) -> Stoop:
        """Returns the stoop between this one, at a `factor` of 0, and `other`, at 1."""
        lean, bend = tf.lerp(self.lean, other.lean, factor), tf.lerp(self.bend, other.bend, factor)
        return Stoop(lean, bend, self.drop + (other.drop - self.drop) * factor)


UPRIGHT = Stoop()


def usual_palm(character: CharacterSettings, arm: Limb) -> Pose:
    """Returns the middle of a closed hand at rest, from its wrist."""
    along, palm = hand_at_rest(character, arm)
    palm = unit(add(palm, along, -dot(palm, along))) if tf.length(cross(palm, along)) else palm
    across = scaled(palm, -outward(character, arm))
    thumb = cross(along, across)
    rotation = tf.from_axes(along, across, thumb) if any(thumb) else tf.NO_ROTATION
    position = add(scaled(along, _GRIP_ALONG), palm, _GRIP_OFF)
    has_wrist = not is_one_bone([character.node(node) for node in arm.nodes])
    return Pose(scaled(position, character.height * has_wrist), rotation)


def can_squat(character: CharacterSettings) -> bool:
    """Returns whether it has knees to bend."""
    return not any(
        leg.segments[1] in character.unbending
        or is_one_bone([character.node(node) for node in leg.nodes])
        for leg in LEGS
    )


def stooped_trunk(character: CharacterSettings, local: LocalPose, stoop: Stoop) -> LocalPose:
    """Returns the trunk's turns, with a stoop added."""
    trunk, above, was = {}, tf.NO_ROTATION, tf.NO_ROTATION
    for segment, leaning, bending in zip(TRUNK, _LEAN_SHARES, _BEND_SHARES, strict=True):
        was = tf.multiply(was, local[segment].rotation)
        turn = add(scaled(stoop.lean, leaning), stoop.bend, bending)
        now = tf.multiply(tf.from_rotation_vector(turn), was)
        trunk[segment], above = Pose(ZERO, tf.multiply(tf.inverse(above), now)), now
    # The hips go back, to keep its balance.
    legs, ahead = pelvis_of(character)[2], cross(stoop.lean, UP)
    shift = add(local["torso"].position, ahead, -0.13 * legs)
    shift = add(shift, UP, -stoop.drop - 0.02 * legs * tf.length(ahead))
    return trunk | {"torso": Pose(shift, trunk["torso"].rotation)}


def planted_legs(character: CharacterSettings, local: LocalPose, trunk: LocalPose) -> LocalPose:
    """Returns the legs' turns that leave the feet where they are in `local`, under another trunk."""
    before, after = (SkeletonPose.from_local(character, each) for each in (local, trunk))
    for leg in LEGS:
        rest = [character.node(node) for node in leg.nodes]
        foot = before.node(leg.nodes[2])
        hip, knee = after.node(leg.nodes[0]).position, before.node(leg.nodes[1]).position
        pole = add(rotate(before.move_of(leg.segments[0]).rotation, FACING), UP, 0.3)
        targets = {leg.nodes[2]: NodeTarget(*foot)}
        after.segments |= pose_limb(leg, rest, [hip, knee, foot.position], pole, targets)
    turns = after.local()
    return {segment: turns[segment] for leg in LEGS for segment in leg.segments}


class Reacher:
    """One arm, with its `palm` as seen from the wrist at rest."""

    def __init__(self, character: CharacterSettings, arm: Limb, palm: Pose) -> None:
        self._character, self.arm, self.palm = character, arm, palm
        self._rest = shoulder, elbow, wrist = [character.node(node) for node in arm.nodes]
        self.length = math.dist(shoulder, elbow) + math.dist(elbow, wrist)
        self.side = outward(character, arm)
        self._has_wrist = not (is_one_bone(self._rest) or arm.segments[2] in character.unbending)

    def palm_in(self, pose: SkeletonPose) -> Pose:
        """Returns where the palm is in a pose."""
        return pose.node(self.arm.nodes[2]) @ self.palm

    def stoop_for(self, local: LocalPose, goal: Pose, on_feet: bool) -> Stoop:
        """Returns the least stoop that brings a goal for the palm within easy reach, or else nearest."""
        character = self._character
        wrist, length = (goal @ self.palm.inverse()).position, self.length
        if not self._has_wrist:
            wrist, length = goal.position, length + tf.length(self.palm.position)
        legs = pelvis_of(character)[2]
        pelvis = add(pelvis_of(character), local["torso"].position)
        low = min(max((pelvis[2] + 0.1 * character.height - wrist[2]) / max(legs, 1e-6), 0.0), 1.0)
        toward = unit(add(tf.level(sub(wrist, pelvis)), FACING, 0.05 * character.height))
        # One bends far less backward.
        lean = (_HIGH_LEAN + (_LOW_LEAN - _HIGH_LEAN) * low) * min(1 - 0.8 * toward[1], 1.0)
        if "chest" in character.unbending:
            lean = 0.0
        turn = scaled(cross(UP, toward), lean)
        utmost = Stoop(turn, ZERO, _DEEPEST * pelvis[2] * low**1.5) if on_feet else Stoop(bend=turn)

        def excess(effort: float) -> float:
            trunk = stooped_trunk(character, local, UPRIGHT.blend(utmost, effort))
            shoulder = (
                SkeletonPose.from_local(character, trunk).move_of("chest").point(self._rest[0])
            )
            return max(math.dist(shoulder, wrist) - _EASY * length, 0.0)

        if not excess(0.0):
            return UPRIGHT
        # The first effort that leaves the least: narrowed down, so that it doesn't jump from tick to tick.
        best, step = min((n / _EFFORTS for n in range(_EFFORTS + 1)), key=excess), 1 / _EFFORTS
        for _ in range(7):
            step /= 2
            best = min((max(best - step, 0.0), best, min(best + step, 1.0)), key=excess)
        return UPRIGHT.blend(utmost, best)

    def turns_for(self, trunk: LocalPose, goal: Pose) -> LocalPose:
        """Returns the arm's turns that put the palm at a goal, or as near as it can be."""
        turns = self._posed(trunk, goal).local()
        return {segment: turns[segment] for segment in self.arm.segments}

    def shortfall(self, trunk: LocalPose, goal: Pose) -> float:
        """Returns how far (m) short of a goal the palm stops."""
        pose = self._posed(trunk, goal)
        if self.arm.segments[0] in self._character.unbending:
            return max(
                math.dist(pose.node(self.arm.nodes[0]).position, goal.position) - self.length, 0.0
            )
        outward_way = unit(sub(goal.position, pose.node(self.arm.nodes[0]).position))
        return max(dot(sub(goal.position, self.palm_in(pose).position), outward_way), 0.0)

    def _posed(self, trunk: LocalPose, goal: Pose) -> SkeletonPose:
        character, arm = self._character, self.arm
        pose = SkeletonPose.from_local(character, trunk)
        chest = pose.move_of("chest")
        joints = [chest.point(joint) for joint in self._rest]
        along, facing = hand_at_rest(character, arm)
        wanted = rotation = (goal @ self.palm.inverse()).rotation
        # The elbow hangs out and down, and goes behind the hand if it can.
        pole = add(
            rotate(chest.rotation, (0.55 * self.side, 0.35, -0.9)), rotate(wanted, along), -0.6
        )
        # A hand that can't turn that far leaves its wrist elsewhere, so that is found by trying again.
        for _ in range(12):
            wrist = sub(goal.position, rotate(rotation, self.palm.position))
            pose.segments |= pose_limb(
                arm, self._rest, joints, pole, {arm.nodes[2]: NodeTarget(wrist)}
            )
            before, rotation = rotation, pose.segments[arm.segments[1]].rotation
            if self._has_wrist:
                bend = tf.rotation_vector(tf.swing(rotate(rotation, along), rotate(wanted, along)))
                too_far = sub(tf.capped(bend, _FURTHEST_BEND), bend)
                rotation = tf.multiply(tf.from_rotation_vector(too_far), wanted)
                turn_hand(pose, arm, rotate(rotation, along), rotate(rotation, facing))
            if tf.length(tf.rotation_between(before, rotation)) < 1e-4:
                break
        return pose
