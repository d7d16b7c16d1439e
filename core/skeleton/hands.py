"""Which way a hand faces, and how it takes hold of a pin."""

from __future__ import annotations

import math

from ..math import transform as tf
from ..math.transform import DOWN, ZERO, Pose, Vec, X, add, rotate, sub, unit
from ..scenario.characters import CharacterSettings
from .ik import aligning, is_one_bone
from .limbs import ARMS, Limb
from .pose import SkeletonPose, about_node

SIDES = dict(zip(ARMS, ("left", "right"), strict=True))
# A `LocalPose` may hold these besides its segments. Each is a turn about X, by the angle at which
# the fingers' middle joints are bent.
FINGERS = {arm: f"{side}_fingers" for arm, side in SIDES.items()}
CLOSED_ANGLE = math.radians(75)
CLOSED = Pose(ZERO, tf.from_rotation_vector((CLOSED_ANGLE, 0.0, 0.0)))
_WRIST_LIFT = 0.25  # A hand that grips is bent back a little, by this slope.


def outward(character: CharacterSettings, arm: Limb) -> float:
    """Returns the sign of X on an arm's side of the body. A mirrored rig has its left on the right."""
    return math.copysign(1.0, character.node(arm.nodes[0])[0])


def usual_palm(along: Vec, side: float) -> Vec:
    """Returns a palm that faces the thigh if the arm hangs, and the ground if it is held out."""
    return rotate(tf.swing(DOWN, along), tf.scaled(X, -side))


def hand_at_rest(character: CharacterSettings, arm: Limb) -> tuple[Vec, Vec]:
    """Returns the directions in which a hand points and its palm faces."""
    shoulder, elbow, wrist = (character.node(node) for node in arm.nodes)
    along = unit(sub(wrist, shoulder if is_one_bone([shoulder, elbow, wrist]) else elbow))
    return along, character.palms.get(SIDES[arm]) or usual_palm(along, outward(character, arm))


def turn_hand(pose: SkeletonPose, arm: Limb, along: Vec, palm: Vec) -> None:
    """Has a held arm's hand point `along`, with its palm as near to facing `palm` as that allows."""
    character = pose.character
    rest = [character.node(node) for node in arm.nodes]
    if is_one_bone(rest):
        return
    _, forearm, hand = arm.segments
    lower, at_rest = pose.segments[forearm], hand_at_rest(character, arm)
    rotation = aligning(at_rest, (along, palm))
    pose.segments[hand] = about_node(lower.point(rest[2]), rotation, rest[2])
    # The forearm takes half of the twist, or the skin would wring at the wrist.
    *axis, w = tf.multiply(tf.inverse(lower.rotation), rotation)
    twist = math.remainder(2 * math.atan2(tf.dot(tf.vec(axis), at_rest[0]), w), math.tau)
    half = tf.from_rotation_vector(tf.scaled(at_rest[0], twist / 2))
    pose.segments[forearm] = lower @ about_node(rest[1], half, rest[1])


def take_hold(pose: SkeletonPose, arm: Limb, other_hand: Vec | None) -> None:
    """Turns a pinned hand palm down and inward, as on a wheel, a bar or reins.

    It faces partly toward the `other_hand`, if that is pinned too, and so rolls as a wheel is turned.
    """
    elbow, wrist = (pose.node(node).position for node in arm.nodes[1:])
    inward = tf.scaled(X, -outward(pose.character, arm))
    across = unit(sub(other_hand, wrist)) if other_hand else inward
    palm = unit(add(add(tf.scaled(DOWN, 1.2), inward, 0.45), across, 0.8))
    # Elbows are held wider than hands, and the wrists straighten that out.
    along = unit(sub(wrist, elbow))
    along = unit(add(along, inward, -0.7 * max(tf.dot(along, inward), 0.0)))
    # An arm that reaches along that way, as down to a handle, has its palm toward the body.
    palm = unit(add(palm, tf.Y, 2 * tf.dot(palm, along) ** 3))
    palm = unit(add(palm, along, -tf.dot(palm, along)))
    turn_hand(pose, arm, add(along, palm, -_WRIST_LIFT), palm)
