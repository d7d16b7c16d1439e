"""What a ragdoll is made of: the shape and mass of each limb, and how far each joint turns.

Everything is in the character's own frame at rest, before its scale. Angles are in radians.
"""

from __future__ import annotations

import dataclasses
import math
from typing import NamedTuple

from ...math import transform as tf
from ...math.transform import (
    DOWN,
    FACING,
    UP,
    Pose,
    Quat,
    Vec,
    X,
    add,
    cross,
    dot,
    rotate,
    sub,
    unit,
)
from ...scenario.characters import CharacterSettings
from ...scenario.clips import SEGMENTS
from ...scenario.shapes import Capsule, Shape
from ...skeleton.hands import hand_at_rest
from ...skeleton.ik import aligning, is_one_bone
from ...skeleton.limbs import ARMS, JOINED_AT, LEGS, LIMBS, Limb
from ...skeleton.pose import pelvis_of

# Of the whole mass, after Dempster's measurements.
_SHARES = {
    "torso": 0.142, "spine": 0.139, "chest": 0.216, "head": 0.081, "thigh": 0.1, "shin": 0.0465,
    "foot": 0.0145, "upper_arm": 0.028, "forearm": 0.016, "hand": 0.006,
}  # fmt: skip
# These keep the turn that they had, as part of the limb above.
_STIFF = ("chest", "foot", "hand")
# For each ball joint, in degrees: how far forward and outward the middle of its range is, and then
# how far from there it twists, leans sideways and bends.
_RANGES = {
    "spine": (12, 0, 30, 25, 35),
    "head": (5, 0, 55, 30, 40),
    "thigh": (45, 12, 30, 32, 68),
    "upper_arm": (30, 55, 60, 70, 70),
}
# A knee or an elbow stops short of straight, since a load takes it a little past its limit.
_LEAST_BEND, _MOST_BEND = math.radians(4), math.radians(140)
_CLEARLY_BENT = math.radians(20)
# Of the height.
_THINNEST = 0.02


class Articulation(NamedTuple):
    """A joint's axes on the segment above and on its own, and its limits about their Z, Y and X."""

    above: Quat
    own: Quat
    limits: tuple[tuple[float, float], ...]


def _kind(segment: str) -> str:
    return segment.removeprefix("left_").removeprefix("right_")


def share_of(segment: str) -> float:
    """Returns a segment's part of the whole mass."""
    return _SHARES[_kind(segment)]


def joint_of(character: CharacterSettings, segment: str) -> Vec:
    """Returns the point that a segment turns about."""
    return character.node(JOINED_AT[segment][1]) if segment in JOINED_AT else pelvis_of(character)


def limb_leaders(character: CharacterSettings) -> dict[str, str]:
    """Returns, for each segment, the highest of those that make one rigid limb with it."""
    stiff = {segment for segment in SEGMENTS if _kind(segment) in _STIFF} | {*character.unbending}
    stiff |= {each.segments[1] for each in LIMBS if is_one_bone(_joints(character, each))}
    leaders = {"torso": "torso"}
    for segment, (above, _) in JOINED_AT.items():
        leaders[segment] = leaders[above] if segment in stiff else segment
    return leaders


def _joints(character: CharacterSettings, limb: Limb) -> list[Vec]:
    return [character.node(node) for node in limb.nodes]


def shapes_of(character: CharacterSettings) -> dict[str, Shape]:
    """Returns what each segment collides as: its shape in `ragdoll_shapes`, or else a capsule."""
    node, height, flesh = character.node, character.height, character.flesh_at
    least = _THINNEST * height

    def capsule(start: Vec, end: Vec, radius: float) -> Shape:
        radius = max(radius, least)
        rotation = tf.swing(UP, sub(end, start)) if start != end else tf.NO_ROTATION
        length = math.dist(start, end) + 2 * radius
        middle = tf.lerp(start, end, 0.5)
        return Capsule(position=middle, rotation=rotation, radius=radius, height=length)

    def across(middle: Vec) -> Shape:
        half = max(flesh("flank") - flesh("belly"), 0.0)
        return capsule(add(middle, X, -half), add(middle, X, half), flesh("belly"))

    skull = max(height - node("neck")[2], least) / 2
    head = add(node("neck"), UP, skull)
    shapes = {
        "torso": across(pelvis_of(character)),
        "spine": across(tf.lerp(node("waist"), node("chest"), 0.5)),
        "chest": across(tf.lerp(node("chest"), node("neck"), 0.35)),
        "head": capsule(head, head, 0.95 * skull),
    }
    for leg in LEGS:
        hip, knee, ankle = _joints(character, leg)
        thigh, sole = flesh("thigh"), max(0.6 * ankle[2], least)
        heel = ankle[0], ankle[1] + max(flesh("heel") - sole, 0.0), sole
        toe = ankle[0], ankle[1] - max(flesh("toe") - sole, 0.0), sole
        parts = (
            (hip, knee, thigh),
            (knee, tf.lerp(knee, ankle, 0.9), 0.75 * thigh),
            (heel, toe, sole),
        )
        shapes |= {name: capsule(*part) for name, part in zip(leg.segments, parts, strict=True)}
    for arm in ARMS:
        shoulder, elbow, wrist = _joints(character, arm)
        forearm, tip = flesh("forearm"), add(wrist, hand_at_rest(character, arm)[0], 0.07 * height)
        parts = (shoulder, elbow, 1.25 * forearm), (elbow, wrist, forearm), (wrist, tip, forearm)
        shapes |= {name: capsule(*part) for name, part in zip(arm.segments, parts, strict=True)}
    if character.ragdoll_shapes:  # What has no bone has no flesh of its own either.
        shapes = {name: shape for name, shape in shapes.items() if name not in character.unbending}
    return shapes | character.ragdoll_shapes


def placed(shape: Shape, pose: Pose, scale: float) -> list[Shape]:
    """Returns a shape's pieces, moved by `pose` and then made `scale` times the size."""
    pieces = []
    for piece, at in shape.pieces(pose):
        sizes = {}
        for name in ("radius", "height", "points", "size"):
            if (value := getattr(piece, name, None)) is not None:
                sizes[name] = tf.scaled(value, scale) if name == "size" else value * scale
        position, rotation = at.scaled(scale)
        pieces.append(dataclasses.replace(piece, position=position, rotation=rotation, **sizes))
    return pieces


def articulation(character: CharacterSettings, segment: str, turn: Quat) -> Articulation:
    """Returns the joint at a segment's root. Its limits are widened to take in the `turn` that it has."""
    limb = next((each for each in LIMBS if segment in each.segments), None)
    if limb and segment == limb.segments[1]:
        return _hinge(_joints(character, limb), limb.bend, turn)
    forward, outward, *ranges = map(math.radians, _RANGES[_kind(segment)])
    bone, middle = UP, tf.from_rotation_vector((forward, 0.0, 0.0))
    hang = tf.NO_ROTATION
    if limb:
        root, end, _ = _joints(character, limb)
        bone = unit(sub(end, root)) if end != root else DOWN
        hang = aligning((bone, limb.bend), (DOWN, limb.bend))
        spread = tf.from_rotation_vector((0.0, -math.copysign(outward, root[0]), 0.0))
        middle = tf.multiply(tf.from_rotation_vector((-forward, 0.0, 0.0)), spread)
    # Z is along the bone, and X across the body once the limb hangs.
    above, own = middle, tf.inverse(hang)
    x, y, z, w = tf.multiply(tf.inverse(above), tf.multiply(turn, own))
    angles = (2 * math.atan2(math.copysign(1.0, w) * part, abs(w)) for part in (z, y, x))
    limits = tuple(
        (min(-most, now), max(most, now)) for most, now in zip(ranges, angles, strict=True)
    )
    return Articulation(above, own, limits)


def _hinge(joints: list[Vec], bend: Vec, turn: Quat) -> Articulation:
    """Returns a knee or an elbow, at zero when straight. Any other turn that it has is kept as it is."""
    upper = unit(sub(joints[1], joints[0]))
    lower = rotate(turn, unit(sub(joints[2], joints[1])))
    axis, actual = unit(cross(bend, upper)) if any(cross(bend, upper)) else X, cross(upper, lower)
    # Rigs differ in how an upper arm is rolled, but a bent elbow shows its own axis.
    is_elbow = bend != FACING
    if tf.length(actual) > math.sin(_CLEARLY_BENT) and (is_elbow or dot(unit(actual), axis) > 0.7):
        axis = unit(actual)
    angle = math.atan2(dot(actual, axis), dot(upper, lower))
    above = tf.swing(UP, axis)
    own = tf.multiply(tf.inverse(turn), tf.multiply(above, tf.about_z(angle)))
    # A bird's leg is bent the other way at rest, and keeps to that side.
    if angle < -_CLEARLY_BENT:
        return Articulation(above, own, ((min(-_MOST_BEND, angle), -_LEAST_BEND),))
    return Articulation(above, own, ((_LEAST_BEND, max(_MOST_BEND, angle)),))
