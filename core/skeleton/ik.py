"""Inverse kinematics for limbs of two bones."""

from __future__ import annotations

import math

from ..math import transform as tf
from ..math.transform import Pose, Quat, Vec, X, add, cross, dot, rotate, sub, unit
from .limbs import LEGS, Limb
from .pose import Targets, about_node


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


def pose_limb(
    limb: Limb, rest: list[Vec], joints: list[Vec], pole: Vec, targets: Targets
) -> dict[str, Pose]:
    """Returns each segment's move from the `rest` joints to `joints`, or to any targets for the limb."""
    upper, lower = math.dist(rest[0], rest[1]), math.dist(rest[1], rest[2])
    root, middle, end = joints[0], targets.get(limb.nodes[1]), targets.get(limb.nodes[2])
    if end:
        bend = sub(middle.position, root) if middle else pole
        joints = reach(root, upper, lower, end.position, bend)
    elif middle:
        bent = add(root, unit(sub(middle.position, root)), upper)
        joints = [root, bent, add(bent, unit(sub(joints[2], bent)), lower)]
    before, after = _hinge(rest, limb.bend, 0.25), _hinge(joints, pole, 0.01)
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


def _hinge(joints: list[Vec], pole: Vec, clear_bend: float) -> Vec:
    """Returns the middle joint's axis: from the limb's own bend or, if it is straight, from `pole`."""
    axis = cross(unit(sub(joints[1], joints[0])), unit(sub(joints[2], joints[1])))
    return axis if tf.length(axis) > clear_bend else cross(pole, sub(joints[2], joints[0]))
