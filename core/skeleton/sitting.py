"""How a skeleton bends to a seat and reaches for its targets, in its own frame and before its scale."""

from __future__ import annotations

import math

from ..math import transform as tf
from ..math.transform import UP, ZERO, Pose, Quat, Vec, add, cross, rotate, sub
from ..scenario.characters import CharacterSettings
from ..scenario.seats import SeatSettings
from .ik import aligning, pose_limb
from .legroom import RIGHT, Legroom
from .limbs import ARMS, LEGS, LIMBS
from .pose import SkeletonPose, Targets, about_node, pelvis_of


def solve(
    character: CharacterSettings, seat: SeatSettings, scale: float, targets: Targets
) -> SkeletonPose:
    """Returns the pose for a seat and some targets. What it doesn't hold keeps its own animation."""
    segments: dict[str, Pose] = {}
    seated = seat.position_node == "hips"
    legroom = Legroom(character, seat, scale)
    thighs, right = legroom.thighs, legroom.right
    lean = tf.NO_ROTATION
    if seated:
        recline = tf.from_rotation_vector(tf.scaled(right, math.radians(seat.back_angle)))
        lean = aligning((UP, RIGHT), (rotate(recline, thighs), right))
    torso = _torso(character, lean, legroom.perch.shift if seated else ZERO, targets)
    for limb in LIMBS:
        aimed = any(node in targets for node in limb.nodes[1:])
        left_alone = any(node in character.tracked for node in limb.nodes[1:])
        sits = seated and limb in LEGS
        if aimed or (sits and not left_alone):
            rest = [character.node(node) for node in limb.nodes]
            joints = [torso.point(point) for point in rest]
            pole = rotate(torso.rotation, limb.bend)
            if sits:
                joints = legroom.leg(joints, rest[2][2])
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


def _torso(character: CharacterSettings, lean: Quat, shift: Vec, targets: Targets) -> Pose:
    """Returns the torso's move. It turns about the hip joints, which `shift` moves."""
    pivot = pelvis_of(character)
    for name in ("hips", "chest"):
        lean = (targets[name].rotation if name in targets else None) or lean
    centre = add(pivot, shift)
    if hips := targets.get("hips"):
        centre = add(hips.position, rotate(lean, sub(pivot, character.node("hips"))))
    if aim := next((name for name in ("chest", "head") if name in targets), None):
        spine = rotate(lean, sub(character.node(aim), pivot))
        lean = tf.multiply(tf.swing(spine, sub(targets[aim].position, centre)), lean)
    return about_node(centre, lean, pivot)
