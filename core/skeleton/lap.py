"""Where a rider's idle arms rest: on its lap or, if they can't lie there, beside its body."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import DOWN, FACING, Pose, Vec, X, Y, add, rotate, sub, unit
from ..scenario.characters import CharacterSettings
from ..scenario.seats import SeatSettings
from .hands import outward, turn_hand
from .ik import is_one_bone, pose_limb
from .legroom import is_lying, seat_axes
from .limbs import ARMS, LEGS, Limb
from .pose import NodeTarget, SkeletonPose, about_node, pelvis_of

# Which way a left elbow points, from tucked in to held wide.
_ELBOWS = ((0.35, 1.0, -0.2), (0.8, 0.8, -0.2), (1.0, 0.2, -0.1))
_ALONG = (0.55, 0.45, 0.35, 0.7, 0.85, 0.25)  # Where on a thigh a wrist may lie, the best first.
# Places from the elbow to the wrist, and how many of its radii a forearm's bone keeps from the trunk
# there. A stout figure's elbows always press into its sides.
_MARGINS = ((0.0, 0.0), (0.5, 0.5), (0.75, 0.8), (1.0, 0.8))
_HAND = 0.1  # A hand's length, as a factor of the height.


class _OnThigh(NamedTuple):
    along: float  # From the hip, at 0, to the knee.
    around: float  # Degrees outward from the top.
    elbow: Vec


class _Beside(NamedTuple):
    spread: float  # Degrees out from the body.


class ArmRest:
    """Rests one rider's arms. Each keeps the way of resting that first suited it, so it never jumps."""

    def __init__(self, character: CharacterSettings, seat: SeatSettings) -> None:
        self._character, self._seat = character, seat
        self._lies = seat.position_node == "hips" and is_lying(seat)
        self._sits = seat.position_node == "hips" and not self._lies
        self._ways: dict[Limb, _OnThigh | _Beside] = {}

    def is_needed(self, arm: Limb) -> bool:
        """Returns whether an arm has to be moved. On its feet, one that hangs already doesn't."""
        shoulder, _, wrist = (self._character.node(node) for node in arm.nodes)
        return self._sits or self._lies or unit(sub(wrist, shoulder))[2] > -0.95

    def rest(self, pose: SkeletonPose, arm: Limb) -> None:
        """Puts an arm at rest, in a pose that holds the torso."""
        if arm in self._ways:
            self._put(pose, arm, self._ways[arm])
            return
        for way in self._ways_to_try():
            self._ways[arm] = way
            if self._put(pose, arm, way) and self._is_clear(pose, arm):
                return

    def _ways_to_try(self) -> Iterator[_OnThigh | _Beside]:
        if self._sits:
            for around in (15, 55):
                for elbow in _ELBOWS:
                    yield from (_OnThigh(along, around, elbow) for along in _ALONG)
        yield from map(_Beside, range(8, 60, 4))

    def _put(self, pose: SkeletonPose, arm: Limb, way: _OnThigh | _Beside) -> bool:
        """Poses an arm, and returns whether its wrist gets to where it is wanted."""
        torso, sign = pose.move_of("torso"), outward(self._character, arm)
        rest = [self._character.node(node) for node in arm.nodes]
        length = math.dist(rest[0], rest[1]) + math.dist(rest[1], rest[2])
        if isinstance(way, _OnThigh):
            (wrist, along, palm), elbow = self._on_thigh(pose, arm, length, way), way.elbow
        else:
            wrist, along, palm = self._beside(torso, arm, length, way)
            elbow = (1.0, 0.2, 0.0) if self._lies else _ELBOWS[2 if self._sits else 0]
        joints = [torso.point(point) for point in rest]
        pole = rotate(torso.rotation, (sign * elbow[0], elbow[1], elbow[2]))
        pose.segments.update(pose_limb(arm, rest, joints, pole, {arm.nodes[2]: NodeTarget(wrist)}))
        turn_hand(pose, arm, along, palm)
        span = math.dist(joints[0], wrist)
        if is_one_bone(rest):
            return isinstance(way, _Beside) or length <= span <= 1.3 * length
        return span <= 0.985 * length

    def _on_thigh(
        self, pose: SkeletonPose, arm: Limb, length: float, way: _OnThigh
    ) -> tuple[Vec, Vec, Vec]:
        """Returns where the wrist goes, and which ways the hand points and its palm faces."""
        character, leg = self._character, LEGS[ARMS.index(arm)]
        hip, knee = (character.node(node) for node in leg.nodes[:2])
        thigh = pose.segments.get(leg.segments[0])
        if thigh is None:  # Its own animation has it, presumably, along the cushion.
            lying = tf.swing(sub(knee, hip), seat_axes(self._seat)[0])
            thigh = about_node(pose.move_of("torso").point(hip), lying, hip)
        hip, knee = thigh.point(hip), thigh.point(knee)
        along, out = unit(sub(knee, hip)), tf.scaled(X, outward(self._character, arm))
        top, angle = unit(tf.cross(along, X)), math.radians(way.around)
        normal = unit(add(tf.scaled(top, math.cos(angle)), out, math.sin(angle)))
        height = character.flesh_at("thigh") + character.flesh_at("forearm")
        wrist = add(tf.lerp(hip, knee, way.along), normal, height)
        # A short arm keeps its wrist off the thigh, and rests its fingers there.
        shoulder, hand = pose.node(arm.nodes[0]).position, _HAND * character.height
        short = min(max(math.dist(shoulder, wrist) - 0.95 * length, 0.0), 0.4 * hand)
        raised = add(wrist, unit(sub(shoulder, wrist)), short)
        slope = 0.15 + tf.dot(sub(raised, wrist), normal) / hand
        return raised, add(add(along, out, -0.15), normal, -slope), tf.scaled(normal, -1)

    def _beside(self, torso: Pose, arm: Limb, length: float, way: _Beside) -> tuple[Vec, Vec, Vec]:
        """Returns the same for an arm that hangs, or lies on the mattress."""
        character, angle = self._character, math.radians(way.spread)
        shoulder, pelvis = character.node(arm.nodes[0]), pelvis_of(character)
        out, clear = tf.scaled(X, outward(self._character, arm)), character.flesh_at("forearm")
        under = pelvis[2] - character.node("hips")[2] - clear  # From the pelvis to a resting wrist.
        along = add(tf.scaled(DOWN, math.cos(angle)), out, math.sin(angle))
        palm = tf.scaled(out, -1)
        if self._lies:
            offset, palm = add(along, Y, (pelvis[1] + under - shoulder[1]) / length), Y
        elif self._sits:
            # Far enough forward to keep the hand above the cushion.
            drop = min(max((shoulder[2] - pelvis[2]) / length, 0.0), 0.8 * math.cos(angle))
            ahead = math.sqrt(math.cos(angle) ** 2 - drop**2)
            offset = along[0], -ahead, -drop
            along, palm = add(add(offset, FACING), out, -along[0] * out[0]), add(DOWN, palm, 0.4)
        else:
            along = offset = add(along, FACING, 0.1)
        wrist = add(shoulder, unit(offset), (0.93 if self._sits else 0.98) * length)
        return torso.point(wrist), rotate(torso.rotation, along), rotate(torso.rotation, palm)

    def _is_clear(self, pose: SkeletonPose, arm: Limb) -> bool:
        """Returns whether a forearm keeps out of the trunk, taken as an oval column."""
        character, back = self._character, pose.move_of("torso").inverse()
        elbow, wrist = (back.point(pose.node(node).position) for node in arm.nodes[1:])
        middle, radius = pelvis_of(character), character.flesh_at("forearm")
        for factor, margin in _MARGINS:
            x, y, _ = sub(tf.lerp(elbow, wrist, factor), middle)
            wide, deep = (character.flesh_at(name) + margin * radius for name in ("flank", "belly"))
            if math.hypot(x * deep, y * wide) < wide * deep:
                return False
        return True
