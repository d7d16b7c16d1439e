"""How a skeleton bends to a seat and reaches for its targets.

Everything is in the character's own frame, before its scale. A posture moves each segment of the
body rigidly from where it is at rest, so it fits any rig, whatever the axes of its bones.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..math import transform as tf
from ..math.arrays import Array, runs
from ..math.transform import IDENTITY, UP, Pose, Quat, Vec, X, add, cross, dot, rotate, sub, unit
from ..recording.model import Ride
from ..scenario.characters import CharacterSettings
from ..scenario.seats import SeatSettings
from .limbs import ARMS, LEGS, LIMBS, Limb

_SEGMENT_OF = {node: part for limb in LIMBS for node, part in zip(*limb[:2], strict=True)}
_SEGMENT_OF |= {"hips": "torso", "chest": "torso", "neck": "torso", "head": "head", "view": "head"}


class Target(NamedTuple):
    position: Vec
    rotation: Quat | None = None  # From rest. None leaves it to follow the limb.


@dataclass
class SkeletonPose:
    character: CharacterSettings
    # Only the segments that are held. The others go on with their own animation.
    segments: dict[str, Pose] = field(default_factory=dict)

    def node(self, name: str) -> Pose:
        torso = self.segments.get("torso", IDENTITY)
        moved = self.segments.get(_SEGMENT_OF[name], torso) if name in _SEGMENT_OF else IDENTITY
        return Pose(moved.point(self.character.node(name)), moved.rotation)


def solve(
    character: CharacterSettings, seat: SeatSettings, scale: float, targets: Mapping[str, Target]
) -> SkeletonPose:
    posture, seated = SkeletonPose(character), seat.position_node == "hips"
    thighs = unit(sub(seat.knee, seat.back))
    right = unit(cross(sub(seat.foot, seat.knee), thighs))
    # Legs stretched out straight, or raised, say nothing about which way is sideways.
    right = (
        right
        if right[0] < -0.1
        else unit(cross(thighs, UP))
        if abs(thighs[2]) < 0.99
        else tf.scaled(X, -1)
    )
    turn = tf.NO_ROTATION
    if seated:
        spine = rotate(
            tf.from_rotation_vector(tf.scaled(right, math.radians(seat.back_angle))), thighs
        )
        turn = _turn((UP, tf.scaled(X, -1)), (spine, right))
    torso = _torso(character, turn, targets)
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
            posture.segments.update(_limb(limb, rest, joints, pole, targets, flat=limb in LEGS))
    if head := targets.get("head"):
        neck = character.node("neck")
        posture.segments["head"] = _moving(neck, torso.point(neck), head.rotation or torso.rotation)
    # A limb can be put in place only from a body that is.
    if posture.segments or targets or (seated and not {"hips", "chest"} & set(character.tracked)):
        posture.segments["torso"] = torso
    return posture


def along_ride(
    character: CharacterSettings, seat: SeatSettings | None, scale: float, ride: Ride, moments: Array,
    only: Collection[str] | None = None,
) -> tuple[list[SkeletonPose], Array]:  # fmt: skip
    """Each posture in turn, and which one each of the ride's ticks in `moments` has.

    With `only`, the targets of other nodes are left out.
    """
    if seat is None:
        return [SkeletonPose(character)], np.zeros(len(moments), int)
    wanted = {node: rows for node, rows in ride.targets.items() if only is None or node in only}
    firsts, which = runs(
        np.hstack([np.zeros((len(moments), 1)), *(rows[moments] for rows in wanted.values())])
    )
    postures = []
    for moment in moments[firsts]:
        rows = {node: values[moment] for node, values in wanted.items()}
        targets = {
            node: Target(tf.vec(row[:3]), tf.quat(row[3:]) if len(row) > 3 else None)
            for node, row in rows.items()
        }
        postures.append(solve(character, seat, scale, targets))
    return postures, which


def _moving(rest: Vec, posed: Vec, rotation: Quat) -> Pose:
    return Pose(sub(posed, rotate(rotation, rest)), rotation)


def _turn(before: tuple[Vec, Vec], after: tuple[Vec, Vec]) -> Quat:
    """Takes a direction exactly onto another, and a second as nearly as it can."""
    first = tf.swing(before[0], after[0])
    axis = unit(after[0])
    a, b = (add(v, axis, -dot(v, axis)) for v in (rotate(first, before[1]), after[1]))
    roll = math.atan2(dot(cross(a, b), axis), dot(a, b))
    return tf.multiply(tf.from_rotation_vector(tf.scaled(axis, roll)), first)


def _torso(character: CharacterSettings, turn: Quat, targets: Mapping[str, Target]) -> Pose:
    """It turns about the hip joints."""
    pivot = tf.lerp(character.node("left_hip"), character.node("right_hip"), 0.5)
    for name in ("hips", "chest"):
        turn = (targets[name].rotation if name in targets else None) or turn
    centre = pivot
    if hips := targets.get("hips"):
        centre = add(hips.position, rotate(turn, sub(pivot, character.node("hips"))))
    if aim := next((name for name in ("chest", "head") if name in targets), None):
        reach = rotate(turn, sub(character.node(aim), pivot))
        turn = tf.multiply(tf.swing(reach, sub(targets[aim].position, centre)), turn)
    return _moving(pivot, centre, turn)


def _seated_leg(
    character: CharacterSettings, seat: SeatSettings, scale: float, joints: list[Vec],
    ankle_height: float, thighs: Vec, right: Vec,
) -> list[Vec]:  # fmt: skip
    """The thigh lies along the cushion, unless a long shin has to raise the knee."""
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
    return _reach(hip, upper, lower, goal, add(thighs, cross(right, thighs)))


def _reach(root: Vec, upper: float, lower: float, goal: Vec, pole: Vec) -> list[Vec]:
    """Two bones, bent toward `pole`, with their end as near to `goal` as it can be."""
    along = unit(sub(goal, root)) if math.dist(goal, root) > 1e-9 else tf.DOWN
    span = min(max(math.dist(goal, root), abs(upper - lower) + 1e-6), upper + lower - 1e-6)
    out = unit(add(pole, along, -dot(pole, along)))
    out = out if out != tf.ZERO else unit(cross(along, X))
    ahead = (span * span + upper * upper - lower * lower) / (2 * span)
    middle = add(add(root, along, ahead), out, math.sqrt(max(upper * upper - ahead * ahead, 0.0)))
    return [root, middle, add(root, along, span)]


def _limb(
    limb: Limb,
    rest: list[Vec],
    joints: list[Vec],
    pole: Vec,
    targets: Mapping[str, Target],
    flat: bool,
) -> dict[str, Pose]:
    upper, lower = math.dist(rest[0], rest[1]), math.dist(rest[1], rest[2])
    root, middle, end = joints[0], targets.get(limb.nodes[1]), targets.get(limb.nodes[2])
    if end:
        joints = _reach(
            root, upper, lower, end.position, sub(middle.position, root) if middle else pole
        )
    elif middle:
        bent = add(root, unit(sub(middle.position, root)), upper)
        joints = [root, bent, add(bent, unit(sub(joints[2], bent)), lower)]
    before, after = _hinge(rest, limb.bend, 0.25), _hinge(joints, pole, 0.01)
    turns = [
        _turn((sub(rest[i + 1], rest[i]), before), (sub(joints[i + 1], joints[i]), after))
        for i in (0, 1)
    ]
    # A foot under its knee stays flat. Otherwise, as for a hand, it goes with the bone above.
    hanging = flat and unit(sub(joints[2], joints[1]))[2] < -0.85
    turns.append((end.rotation if end else None) or (tf.NO_ROTATION if hanging else turns[1]))
    return {part: _moving(rest[i], joints[i], turns[i]) for i, part in enumerate(limb.segments)}


def _hinge(joints: list[Vec], pole: Vec, clear_bend: float) -> Vec:
    """The axis of the middle joint: from the limb's own bend or, if it is straight, from `pole`."""
    axis = cross(unit(sub(joints[1], joints[0])), unit(sub(joints[2], joints[1])))
    return axis if tf.length(axis) > clear_bend else cross(pole, sub(joints[2], joints[0]))
