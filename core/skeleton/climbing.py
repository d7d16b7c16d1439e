"""Getting into a seat, and out of it, which is the same motion backward.

It is planned once, in the world as it is at that moment. A progress runs from 0, standing, to 1, seated.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import DOWN, FACING, IDENTITY, UP, ZERO, Pose, Vec, X, add, scaled, sub
from .climb_paths import Obstacles, Path, find_path, sampled
from .ducking import leans_along
from .ik import pose_limb
from .limbs import ARMS, LEGS, Limb
from .pose import LocalPose, NodeTarget, SkeletonPose, about_node, pelvis_of

# As factors of the height: the room that each part wants, and how high a step lifts a foot.
_PELVIS, _HEAD, _FOOT, _STEP = 0.085, 0.075, 0.045, 0.04
_BOW = math.radians(28)  # The lean over the feet, to keep its balance.
_ANKLE = math.radians(40)
_DUCKING_KEYS = 15
Span = tuple[float, float]  # Of the progress.


class Timing(NamedTuple):
    """When each part moves, and when the limbs go over to the seat's own pose."""

    pelvis: Span
    first_foot: Span
    second_foot: Span
    settling: Span


_FROM_THE_FRONT = Timing((0.0, 1.0), (0.0, 0.3), (0.2, 0.5), (0.7, 1.0))
# Legs that will be this much of its height off the floor come up as soon as it is on the cushion.
_RAISED, _SHUFFLE = 0.15, 0.08
_SHUFFLING_BACK = Timing((0.0, 1.0), (0.0, 0.25), (0.15, 0.4), (0.45, 0.75))
_FROM_THE_SIDE = Timing((0.06, 0.95), (0.0, 0.6), (0.36, 0.95), (0.8, 1.0))
# Over a high side the pelvis goes up, rests on top while the second leg swings over, and goes down.
_OVER_THE_SIDE = Timing((0.16, 0.5), (0.0, 0.52), (0.36, 0.86), (0.8, 1.0))
_COMING_DOWN = (0.52, 1.0)
# A side that is this much of its height above the hips has to be jumped up to, from a crouch so deep.
_TOO_HIGH, _CROUCH = 0.2, 0.3
_JUMPING_UP = Timing((0.24, 0.4), (0.22, 0.52), (0.24, 0.8), (0.8, 1.0))


class Stand(NamedTuple):
    """Where a character's feet are in the world, and its scale."""

    feet: Pose
    scale: float

    def point(self, local: Vec) -> Vec:
        """Returns where a point of the unscaled character is in the world."""
        return self.feet.point(scaled(local, self.scale))


def _through(span: Span, progress: float) -> float:
    return tf.smoothstep((progress - span[0]) / (span[1] - span[0]))


def pelvis_path(
    space: Obstacles, standing: Stand, seated: Stand, pose: SkeletonPose, bound: float = math.inf
) -> Path | None:
    """Returns the pelvis's way into the seated `pose`, or None if that would cost `bound` or more."""
    pelvis, height = pelvis_of(pose.character), pose.character.height * seated.scale
    end = seated.point(pose.move_of("torso").point(pelvis))
    return find_path(space, standing.point(pelvis), end, _PELVIS * height, height, bound)


class Climb:
    """One character's way between standing and a seated `pose`."""

    def __init__(
        self, space: Obstacles, standing: Stand, seated: Stand, pose: SkeletonPose
    ) -> None:
        self._character = character = pose.character
        self.standing, self._seated = standing, seated
        self._height = character.height * seated.scale
        self._torso = pose.local().get("torso", IDENTITY)
        path = pelvis_path(space, standing, seated, pose)
        assert path  # With no bound, there is always one.
        self.path = path
        outward = tf.unit(tf.level(seated.feet.inverse().point(standing.feet.position)))
        from_front = tf.dot(outward, FACING) > 0.7
        self._rim = self._rim_under(space)
        from_front = from_front and not self._rim
        self._timing = (
            _FROM_THE_FRONT if from_front else _OVER_THE_SIDE if self._rim else _FROM_THE_SIDE
        )
        if self._rim and self._rim[2] - path.at(0)[2] > _TOO_HIGH * self._height:
            self._timing = _JUMPING_UP
        ankles = seated.point(pose.node("left_foot").position), standing.feet.position
        if from_front and ankles[0][2] - ankles[1][2] > _RAISED * self._height:
            self._timing = _SHUFFLING_BACK
        self._summit = path.summit if self._rim else 1.0
        self._outer_side = math.copysign(1.0, outward[0])
        self._bow = _BOW if from_front else _BOW / 2
        # The leg that is nearer the seat goes first.
        legs = LEGS[::-1] if outward[0] > 0 else LEGS
        spans = self._timing.first_foot, self._timing.second_foot
        self._steps = [
            (leg, span, self._foot_path(space, leg, pose, from_front))
            for leg, span in zip(legs, spans, strict=True)
        ]
        keys = [key / (_DUCKING_KEYS - 1) for key in range(_DUCKING_KEYS)]
        self._leans = leans_along(space, [self._trunk(key) for key in keys], _HEAD * self._height)

    @property
    def duration(self) -> float:
        """How long it takes at an easy pace, in s."""
        return math.sqrt(self._height / 1.8) * (
            (1.1 if self._rim else 0.6) + 1.9 * self.path.length / self._height
        )

    def _foot_path(self, space: Obstacles, leg: Limb, pose: SkeletonPose, from_front: bool) -> Path:
        start = self.standing.point(self._character.node(leg.nodes[2]))
        end = self._seated.point(pose.node(leg.nodes[2]).position)
        if self._timing is _SHUFFLING_BACK:
            end = add(start, tf.capped(tf.level(sub(end, start)), _SHUFFLE * self._height))
        elif from_front:  # Feet that will dangle stay on the floor until it has sat down.
            end = (end[0], end[1], min(start[2], end[2]))
        path = find_path(space, start, end, _FOOT * self._height, self._height)
        assert path
        return path

    def _rim_under(self, space: Obstacles) -> Vec | None:
        """Returns the top of the side that the pelvis goes over, if that is high enough to lean on."""
        floor = max(self.standing.feet.position[2] + 0.3 * self._height, self.path.at(1)[2])
        tops = []
        for point in map(tf.vec, self.path.points):
            if point[2] > floor and (drop := space.ray(point, (*point[:2], floor))) < math.inf:
                tops.append(add(point, DOWN, drop))
        return max(tops, key=lambda top: top[2], default=None)

    def _along(self, progress: float) -> float:
        """Returns how far along its path the pelvis is, from 0 to 1."""
        rising = self._summit * _through(self._timing.pelvis, progress)
        return rising + (1 - self._summit) * _through(_COMING_DOWN, progress)

    def stand_at(self, progress: float) -> Stand:
        """Returns the character's own frame, which keeps its pelvis on the path."""
        factor = self._along(progress)
        rotation = tf.slerp(self.standing.feet.rotation, self._seated.feet.rotation, factor)
        scale = self.standing.scale + (self._seated.scale - self.standing.scale) * factor
        pelvis = add(pelvis_of(self._character), self._torso.position, factor)
        place = self.path.at(factor)
        if self._timing is _JUMPING_UP:
            crouch = _through((0.02, 0.2), progress) - _through((0.2, 0.3), progress)
            place = add(place, DOWN, crouch * _CROUCH * scale * pelvis[2])
        return Stand(about_node(place, rotation, scaled(pelvis, scale)), scale)

    def shift_at(self, progress: float) -> Vec:
        """Returns the torso's shift in `stand_at` that has the pelvis on its path."""
        return scaled(self._torso.position, _through(self._timing.pelvis, progress))

    def ducking_at(self, progress: float) -> Vec:
        """Returns the lean that keeps its head clear, as a rotation vector in its own axes."""
        back = tf.inverse(self.stand_at(progress).feet.rotation)
        return tf.rotate(back, sampled(self._leans, progress))

    def _trunk_pose(self, progress: float, lean: Vec) -> SkeletonPose:
        """Returns the trunk and head, with a lean that is a rotation vector in its own axes."""
        factor = self._along(progress)
        lean = add(lean, X, self._bow * math.sin(math.pi * factor))
        reclined = tf.slerp(tf.NO_ROTATION, self._torso.rotation, _through((0.55, 1), progress))
        shares = {"torso": 0.65, "spine": 0.3, "chest": 0.2, "head": -0.2}
        local = {
            segment: Pose(ZERO, tf.from_rotation_vector(scaled(lean, share)))
            for segment, share in shares.items()
        }
        rotation = tf.multiply(local["torso"].rotation, reclined)
        local["torso"] = Pose(scaled(self._torso.position, factor), rotation)
        return SkeletonPose.from_local(self._character, local)

    def _trunk(self, progress: float) -> tuple[Vec, Vec]:
        """Returns where its pelvis and head would be in the world, if it didn't duck."""
        stand, pose = self.stand_at(progress), self._trunk_pose(progress, ZERO)
        pelvis = pose.move_of("torso").point(pelvis_of(self._character))
        return stand.point(pelvis), stand.point(pose.node("head").position)

    def pose_at(self, progress: float, seated: LocalPose) -> LocalPose:
        """Returns its pose, which ends as `seated`."""
        stand = self.stand_at(progress)
        back = Stand(stand.feet.inverse(), 1.0)
        pose = self._trunk_pose(
            progress, tf.rotate(back.feet.rotation, sampled(self._leans, progress))
        )
        for leg, span, path in self._steps:
            factor = _through(span, progress)
            lift = min(_STEP * self._height, path.length / 4) * math.sin(math.pi * factor)
            ankle = scaled(back.point(add(path.at(factor), UP, lift)), 1 / stand.scale)
            self._place_leg(pose, leg, ankle)
        rim = scaled(back.point(self._rim), 1 / stand.scale) if self._rim else None
        for arm in ARMS:
            self._place_arm(pose, arm, rim, progress)
        local = pose.local()
        for leg in LEGS:
            turn = tf.capped(tf.rotation_vector(local[leg.segments[2]].rotation), _ANKLE)
            local[leg.segments[2]] = Pose(ZERO, tf.from_rotation_vector(turn))
        settled = _through(self._timing.settling, progress)
        # Only the turn of the torso is blended, since its shift is what keeps the pelvis on its path.
        seated = seated | {
            "torso": Pose(local["torso"].position, seated.get("torso", IDENTITY).rotation)
        }
        return {
            segment: move.blend(seated[segment], settled) if segment in seated else move
            for segment, move in local.items()
        }

    def _place_leg(self, pose: SkeletonPose, leg: Limb, ankle: Vec) -> None:
        rest = [self._character.node(node) for node in leg.nodes]
        joints = [pose.move_of("torso").point(joint) for joint in rest]
        # Ahead when the leg hangs, and up when it is raised in front or to the side.
        pole = add(tf.cross(tf.unit(sub(ankle, joints[0])), X), (0.0, -0.15, 0.3))
        targets = {leg.nodes[2]: NodeTarget(ankle, tf.NO_ROTATION)}
        pose.segments.update(pose_limb(leg, rest, joints, pole, targets))

    def _place_arm(self, pose: SkeletonPose, arm: Limb, rim: Vec | None, progress: float) -> None:
        rest = [self._character.node(node) for node in arm.nodes]
        chest = pose.move_of("chest")
        joints = [chest.point(joint) for joint in rest]
        side = math.copysign(1.0, rest[0][0])
        length = math.dist(rest[0], rest[1]) + math.dist(rest[1], rest[2])
        hanging = tf.rotate(chest.rotation, (0.2 * side, -0.3, -0.86))
        hand = add(joints[0], hanging, length)
        if rim:
            # The outer hand can't reach the rim until the body is over it, and then holds it behind.
            is_outer = side == self._outer_side
            taking = (0.25, 0.5) if is_outer else (0.0, 0.2)
            grip = _through(taking, progress) - _through((0.65, 0.88), progress)
            hold = add(rim, (0.0, 0.25 if is_outer else -0.3, 0.1), length)
            hand = tf.lerp(hand, hold, grip)
        pole = tf.rotate(chest.rotation, (0.5 * side, 1.0, -0.4))
        pose.segments.update(pose_limb(arm, rest, joints, pole, {arm.nodes[2]: NodeTarget(hand)}))
