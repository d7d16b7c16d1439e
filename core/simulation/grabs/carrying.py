"""Where arms hold an item: to carry it, to offer it, and to toss it."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...math import transform as tf
from ...math.transform import DOWN, FACING, UP, Pose, Quat, Vec, X, add, dot, rotate, sub, unit
from ...scenario.characters import AIM_AHEAD
from ..entities.context import SimulationContext
from .arm import ArmMount, Effort
from .flight import ThrowTarget
from .grips import Grip
from .mount import Mount

_TURNS = [tf.about_z(math.radians(degrees)) for degrees in range(0, 360, 15)]
# An underarm toss, in radians forward from hanging: where it starts, draws back to and lets go.
_CARRIED, _DRAWN_BACK, _LET_GO = math.radians(45), math.radians(-30), math.radians(60)
_FORWARD = 0.4  # The part of its time that it swings forward for.


class Carrying(NamedTuple):
    """A palm that is `offset` from its shoulder, in the character's axes and as a factor of its scale."""

    offset: Pose
    effort: Effort = Effort.ARM

    def palm(self, arm: ArmMount) -> Pose:
        return Pose(arm.shoulder, arm.facing) @ self.offset.scaled(arm.character.scale)


def in_one_hand(arm: ArmMount, grip: Grip) -> Carrying | None:
    """Returns the forearm held level. An arm with its own animation, or a bag to hang, is left alone."""
    is_handle = dot(rotate(grip.local.rotation, X), DOWN) > 0.7
    if arm.is_posed or arm.character.settings.clips or is_handle:
        return None
    reach, side = arm.length / arm.character.scale, arm.reacher.side
    return Carrying(Pose(tf.scaled((0.1 * side, -0.6, -0.5), reach), AIM_AHEAD))


def in_both_hands(arm: ArmMount, first: Grip, second: Grip) -> Carrying:
    """Returns where the leading palm is, with the item in front of the body and both grips in reach."""
    character, side, scale = arm.character, arm.reacher.side, arm.character.scale
    settings, reach = character.settings, arm.length / scale
    other = first.local.inverse() @ second.local
    between = tf.scaled(other.position, 1 / scale)
    is_ahead = between[0] > 0.7 * tf.length(between) > 0 and rotate(other.rotation, X)[0] > -0.5
    depth = 0.08 * settings.height
    if is_ahead:  # As a rifle is, across the chest.
        rotation = tf.multiply(tf.about_z(-side * math.radians(50)), AIM_AHEAD)
    else:
        item = tf.multiply(tf.inverse(arm.facing), first.body.rotation)
        line = rotate(tf.multiply(item, first.local.rotation), between)
        if tf.length(tf.level(line)) > 0.5 * tf.length(line):
            turn = tf.heading_along((-side, 0.0, 0.0)) - tf.heading_along(line)
            item = tf.multiply(tf.about_z(turn), item)
        rotation = tf.multiply(item, first.local.rotation)
        depth = _depth_behind(first, second, item) / scale + 0.02 * settings.height
    shoulder = settings.node(arm.reacher.arm.nodes[0])
    ahead = min(settings.flesh_at("belly") + depth, 0.75 * reach)
    middle = -shoulder[0], -ahead, -0.55 * reach
    return Carrying(Pose(add(middle, rotate(rotation, between), -0.5), rotation))


def _depth_behind(first: Grip, second: Grip, rotation: Quat) -> float:
    """Returns how far (m) an item that is turned so reaches back from between its grips."""
    middle = rotate(rotation, tf.lerp(first.local.position, second.local.position, 0.5))
    low, high = first.body.settings.shape.bounds()
    back = rotate(tf.inverse(rotation), tf.Y)
    corner = tf.vec(b if part > 0 else a for a, b, part in zip(low, high, back, strict=True))
    return max(dot(corner, back) - middle[1], 0.0)


class Offering(NamedTuple):
    """A palm that brings the `taken` grip, as seen from itself, to another grabber."""

    taker: Mount
    taken: Pose
    rotation: Quat  # Of the palm, in its character's axes.
    effort: Effort = Effort.BODY

    @classmethod
    def of(cls, arm: ArmMount, own: Grip, taker: Mount, taken: Grip) -> Offering:
        """Returns the offer that turns the item so that both wrists are at ease."""
        seen, start = own.local.inverse() @ taken.local, arm.transform.rotation
        # A hand that hangs comes up level.
        rotation = arm.facing
        start = tf.multiply(rotation, AIM_AHEAD) if rotate(start, UP)[2] < 0.7 else start
        if isinstance(taker, ArmMount):
            meeting = _meeting(arm, taker)
            ways = [_easy_way(each, meeting) for each in (arm, taker)]

            def ease(turned: Quat) -> float:
                fingers = rotate(turned, X), rotate(tf.multiply(turned, seen.rotation), X)
                return min(map(dot, fingers, ways))

            start = max((tf.multiply(turn, start) for turn in _TURNS), key=ease)
        return cls(taker, seen, tf.multiply(tf.inverse(rotation), start))

    def palm(self, arm: ArmMount) -> Pose:
        if not isinstance(self.taker, ArmMount):
            return self.taker.hold_point @ self.taken.inverse()
        rotation = tf.multiply(arm.facing, self.rotation)
        return Pose(
            add(_meeting(arm, self.taker), rotate(rotation, self.taken.position), -0.5), rotation
        )


def _meeting(first: ArmMount, second: ArmMount) -> Vec:
    """Returns where two hands meet, each having come as far for its length as the other."""
    share, least = first.length / (first.length + second.length), min(first.length, second.length)
    middle = add(tf.lerp(first.shoulder, second.shoulder, share), UP, -0.35 * least)
    if first.character is second.character:
        return add(middle, rotate(first.facing, FACING), 0.6 * least)
    return middle


def _easy_way(arm: ArmMount, place: Vec) -> Vec:
    """Returns where fingers point with least strain at a place: away from the shoulder, and inward."""
    inward = rotate(arm.facing, (-arm.reacher.side, 0.0, 0.0))
    return unit(add(unit(tf.level(sub(place, arm.shoulder))), inward, 0.3))


class Tossing(NamedTuple):
    """A palm that swings back and then toward an aim, to let go at the time `end` (s)."""

    context: SimulationContext
    aim: ThrowTarget
    end: float
    duration: float
    effort: Effort = Effort.ARM

    def palm(self, arm: ArmMount) -> Pose:
        late = (self.context.time - self.end) / self.duration
        if late < -_FORWARD:
            drawing = tf.smoothstep((late + 1) / (1 - _FORWARD))
            angle = _CARRIED + (_DRAWN_BACK - _CARRIED) * drawing
        else:  # It is fastest as it lets go, and then follows through.
            swing = 2 * tf.smoothstep((late + _FORWARD) / (2 * _FORWARD))
            angle = (
                _DRAWN_BACK + (_LET_GO - _DRAWN_BACK) * min(swing, 1.0) + 0.5 * max(swing - 1, 0.0)
            )
        ahead = rotate(arm.facing, FACING)
        way = unit(add(unit(tf.level(sub(self.aim.at(self.end), arm.shoulder))), ahead, 0.3))
        along = add(tf.scaled(DOWN, math.cos(angle)), way, math.sin(angle))
        across = tf.cross(UP, way)
        position = add(
            add(arm.shoulder, along, 0.92 * arm.length),
            across,
            0.15 * arm.length * arm.reacher.side,
        )
        return Pose(position, tf.from_axes(along, across, tf.cross(along, across)))
