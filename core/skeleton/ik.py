"""Inverse kinematics for limbs of two bones."""

from __future__ import annotations

import math

from ..math import transform as tf
from ..math.transform import Pose, Quat, Vec, X, add, cross, dot, rotate, sub, unit
from .limbs import LEGS, Limb
from .pose import NodeTarget, Targets, about_node


def aligning(before: tuple[Vec, Vec], after: tuple[Vec, Vec]) -> Quat:
    """Returns the rotation that takes a direction exactly onto another, and a second as nearly as it can."""
    first = tf.swing(before[0], after[0])
    axis = unit(after[0])
    a, b = (add(v, axis, -dot(v, axis)) for v in (rotate(first, before[1]), after[1]))
    roll = math.atan2(dot(cross(a, b), axis), dot(a, b))
    return tf.multiply(tf.from_rotation_vector(tf.scaled(axis, roll)), first)


def reach(root: Vec, upper: float, lower: float, goal: Vec, pole: Vec) -> list[Vec]:
    """Returns the joints of two bones, bent toward `pole`, with their end as near `goal` as it can be."""
    along = unit(sub(goal, root)) if math.dist(goal, root) > 1e-9 else tf.DOWN
    span = min(max(math.dist(goal, root), abs(upper - lower) + 1e-6), upper + lower - 1e-6)
    out = unit(add(pole, along, -dot(pole, along)))
    out = out if out != tf.ZERO else unit(cross(along, X))
    ahead = (span * span + upper * upper - lower * lower) / (2 * span)
    middle = add(add(root, along, ahead), out, math.sqrt(max(upper * upper - ahead * ahead, 0.0)))
    return [root, middle, add(root, along, span)]


def is_one_bone(rest: list[Vec]) -> bool:
    """Returns whether the limb with these joints can't bend, which it shows by a middle joint at its end."""
    return math.dist(rest[1], rest[2]) < 1e-6


def pose_limb(
    limb: Limb, rest: list[Vec], joints: list[Vec], pole: Vec, targets: Targets
) -> dict[str, Pose]:
    """Returns each segment's move from the `rest` joints to `joints`, or to any targets for the limb.

    A limb of one bone is swung whole, to point at where its end is wanted.
    """
    upper, lower = math.dist(rest[0], rest[1]), math.dist(rest[1], rest[2])
    root, middle, end = joints[0], targets.get(limb.nodes[1]), targets.get(limb.nodes[2])
    if is_one_bone(rest):
        return _swung(
            limb, rest, root, pole, end or NodeTarget(middle.position if middle else joints[2])
        )
    if end:
        bend = sub(middle.position, root) if middle else pole
        joints = reach(root, upper, lower, end.position, bend)
    elif middle:
        bent = add(root, unit(sub(middle.position, root)), upper)
        joints = [root, bent, add(bent, unit(sub(joints[2], bent)), lower)]
    before, after = _hinge(rest, limb.bend, 0.25), _hinge(joints, pole, 0.01)
    if limb in LEGS and dot(before, straight := cross(limb.bend, sub(rest[2], rest[0]))) < 0:
        before = straight  # A bird's leg is bent the other way, and mustn't be twisted round.
    rotations = [
        aligning((sub(rest[i + 1], rest[i]), before), (sub(joints[i + 1], joints[i]), after))
        for i in (0, 1)
    ]
    # A foot under its knee stays flat. Otherwise, as for a hand, it goes with the bone above.
    hanging = limb in LEGS and unit(sub(joints[2], joints[1]))[2] < -0.85
    rotations.append(
        (end.rotation if end else None) or (tf.NO_ROTATION if hanging else rotations[1])
    )
    return {
        part: about_node(joints[i], rotations[i], rest[i]) for i, part in enumerate(limb.segments)
    }


def _swung(limb: Limb, rest: list[Vec], root: Vec, pole: Vec, end: NodeTarget) -> dict[str, Pose]:
    """Returns the moves that point a limb of one bone from `root` toward its `end`."""
    before = sub(rest[2], rest[0])
    after = sub(end.position, root) if math.dist(end.position, root) > 1e-9 else tf.DOWN
    rotation = aligning((before, limb.bend), (after, pole))
    whole = about_node(root, rotation, rest[0])
    tip = about_node(whole.point(rest[2]), end.rotation or rotation, rest[2])
    return dict(zip(limb.segments, (whole, whole, tip), strict=True))


def _hinge(joints: list[Vec], pole: Vec, clear_bend: float) -> Vec:
    """Returns the middle joint's axis: from the limb's own bend or, if it is straight, from `pole`."""
    axis = cross(unit(sub(joints[1], joints[0])), unit(sub(joints[2], joints[1])))
    return axis if tf.length(axis) > clear_bend else cross(pole, sub(joints[2], joints[0]))
