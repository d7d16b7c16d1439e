"""How a skeleton bends to a seat and reaches for its targets, in its own frame and before its scale."""

from __future__ import annotations

import math

from ..math import transform as tf
from ..math.transform import UP, Pose, Quat, Vec, X, add, cross, dot, rotate, sub, unit
from ..scenario.characters import CharacterSettings
from ..scenario.seats import SeatSettings
from .ik import aligning, pose_limb, reach
from .limbs import ARMS, LEGS, LIMBS
from .pose import SkeletonPose, Targets, about_node

_RIGHT = tf.scaled(X, -1)


def solve(
    character: CharacterSettings, seat: SeatSettings, scale: float, targets: Targets
) -> SkeletonPose:
    """Returns the pose for a seat and some targets. What it doesn't hold keeps its own animation."""
    segments: dict[str, Pose] = {}
    seated = seat.position_node == "hips"
    thighs = unit(sub(seat.knee, seat.back))
    right = unit(cross(sub(seat.foot, seat.knee), thighs))
    if right[0] >= -0.1:
        # Legs stretched out straight, or raised, say nothing about which way is sideways.
        right = unit(cross(thighs, UP)) if abs(thighs[2]) < 0.99 else _RIGHT
    lean = tf.NO_ROTATION
    if seated:
        recline = tf.from_rotation_vector(tf.scaled(right, math.radians(seat.back_angle)))
        lean = aligning((UP, _RIGHT), (rotate(recline, thighs), right))
    torso = _torso(character, lean, targets)
    for limb in LIMBS:
        aimed = any(node in targets for node in limb.nodes[1:])
        left_alone = any(node in character.tracked for node in limb.nodes[1:])
        sits = seated and limb in LEGS
        if aimed or (sits and not left_alone):
            rest = [character.node(node) for node in limb.nodes]
            joints = [torso.point(point) for point in rest]
            pole = rotate(torso.rotation, limb.bend)
            if sits:
                joints = _seated_leg(character, seat, scale, joints, rest[2][2], thighs, right)
                pole = add(thighs, cross(right, thighs))
            elif limb in ARMS:  # An elbow hangs down and a little out, more than it points back.
                pole = rotate(torso.rotation, (math.copysign(0.4, rest[0][0]), 0.6, -1.0))
            segments.update(pose_limb(limb, rest, joints, pole, targets))
    if head := targets.get("head"):
        neck = character.node("neck")
        segments["head"] = about_node(torso.point(neck), head.rotation or torso.rotation, neck)
    # A limb can be put in place only from a body that is.
    if segments or targets or (seated and not {"hips", "chest"} & set(character.tracked)):
        segments["torso"] = torso
    return SkeletonPose(character, segments, dict.fromkeys(segments, 1.0))


def _torso(character: CharacterSettings, lean: Quat, targets: Targets) -> Pose:
    """Returns the torso's move. It turns about the hip joints."""
    pivot = tf.lerp(character.node("left_hip"), character.node("right_hip"), 0.5)
    for name in ("hips", "chest"):
        lean = (targets[name].rotation if name in targets else None) or lean
    centre = pivot
    if hips := targets.get("hips"):
        centre = add(hips.position, rotate(lean, sub(pivot, character.node("hips"))))
    if aim := next((name for name in ("chest", "head") if name in targets), None):
        spine = rotate(lean, sub(character.node(aim), pivot))
        lean = tf.multiply(tf.swing(spine, sub(targets[aim].position, centre)), lean)
    return about_node(centre, lean, pivot)


def _seated_leg(
    character: CharacterSettings, seat: SeatSettings, scale: float, joints: list[Vec],
    ankle_height: float, thighs: Vec, right: Vec,
) -> list[Vec]:  # fmt: skip
    """Returns a leg's joints. The thigh lies along the cushion, unless a long shin has to raise the knee."""
    hip, cushion = joints[0], character.node("hips")
    upper, lower = math.dist(hip, joints[1]), math.dist(joints[1], joints[2])
    flesh = max(character.node("left_hip")[2] - cushion[2], 0.0)
    heel = add(cushion, seat.foot, 1 / scale)
    goal = add(add(add(heel, right, dot(sub(hip, heel), right)), UP, ankle_height), thighs, flesh)
    knee = add(hip, thighs, upper)
    if math.dist(knee, goal) >= lower:
        return [hip, knee, add(knee, unit(sub(goal, knee)), lower)]
    if dot(unit(sub(seat.foot, seat.knee)), thighs) > 0.7:
        # With the legs out in front there is room to stretch, so a long one just reaches further.
        return [hip, knee, add(knee, unit(sub(seat.foot, seat.knee)), lower)]
    return reach(hip, upper, lower, goal, add(thighs, cross(right, thighs)))
