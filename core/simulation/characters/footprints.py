"""Where a foot can be put down, and where that place has got to since."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...math import transform as tf
from ...math.transform import DOWN, FACING, UP, ZERO, Pose, Vec, add, dot, sub
from ...physics.capsule import Hit
from ...physics.rigid_body import RigidBody
from ...skeleton.cadence import Arc
from .controller import CharacterController

# How far along itself a foot is moved to get it all on one tread, in its own lengths.
_SHUFFLES = (0.0, -0.2, 0.2, -0.4, 0.4, -0.6, 0.6, -0.8)
_UNEVEN = 0.05  # A rise or a drop of more than this, in feet's lengths, is an edge.
_RETREATS = (0.25, 0.5, 0.75, 1.0)  # Shares of the way back to the capsule, from a wall or a drop.


class Footprint:
    """A place on a body: the point under an ankle, and the sole's rotation. `pose` is in the world."""

    def __init__(self, body: RigidBody, pose: Pose, nudge: Vec = ZERO) -> None:
        self.body = body
        self.pose = pose
        self._carrier = body.pose
        back = self._carrier.inverse()
        self._local, self._asked = back @ pose, back.point(sub(pose.position, nudge))

    def follow(self) -> bool:
        """Catches up with its body. Returns whether that has moved."""
        if not self.body.alive or (carrier := self.body.pose) == self._carrier:
            return False
        self._carrier, self.pose = carrier, carrier @ self._local
        return True

    def distance_from(self, wanted: Vec) -> float:
        """Returns how far a point is, on the level, from the one that this was found for (m)."""
        x, y, _ = self._carrier.point(self._asked)
        return math.hypot(wanted[0] - x, wanted[1] - y)

    def toward(self, wanted: Vec, limit: float) -> Vec:
        """Returns the point that this was found for, moved at most `limit` (m) toward another."""
        asked = self._carrier.point(self._asked)
        return add(asked, tf.capped(tf.level(sub(wanted, asked)), limit))


class Sole(NamedTuple):
    """How far a foot reaches ahead of its ankle and behind it, in m."""

    toe: float
    heel: float


class Footholds:
    """Finds footprints round one character's capsule."""

    def __init__(self, controller: CharacterController, sole: Sole) -> None:
        self._controller = controller
        self._sole = sole

    def near(self, wanted: Vec, heading: float, other: Vec, ground: RigidBody) -> Footprint:
        """Returns a footprint at or near a point, within a step of the capsule or the `other` foot."""
        facing, feet = tf.about_z(heading), self._controller.feet
        forward, (toe, heel) = tf.rotate(facing, FACING), self._sole
        best: Hit | None = None
        for shuffle in _SHUFFLES:
            hit = self._floor_at(add(wanted, forward, shuffle * (toe + heel)), other)
            if hit and self._fits(hit, forward, other):
                best = hit
                break
            best = best or hit
        for share in _RETREATS:
            best = best or self._floor_at(tf.lerp(wanted, feet, share), other)
        if best is None or best.body is None:
            return Footprint(ground, Pose((wanted[0], wanted[1], feet[2]), facing))
        rotation = tf.multiply(tf.swing(UP, best.normal), facing)
        return Footprint(best.body, Pose(best.point, rotation), sub(best.point, wanted))

    def clearing(self, arc: Arc, start: Pose, end: Vec, most: float) -> Arc:
        """Returns a swing's arc, changed to clear what lies under it and lifted by at most `most` (m)."""
        (toe, heel), begin = self._sole, start.position
        forward, rise = tf.rotate(start.rotation, FACING), end[2] - begin[2]
        reach, moments, top = 0.0, [0.4, 0.5, 0.6], math.inf
        if abs(rise) > _UNEVEN * (toe + heel):
            # Going up it is the leading end that would catch, and going down the trailing one.
            toe_catches = (dot(sub(end, begin), forward) > 0) == (rise > 0)
            reach = 1.2 * toe if toe_catches else -heel - 0.2 * toe
            moments, top = [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8], max(rise, 0.0)
        ground = []
        for progress in moments:
            at = add(tf.lerp(begin, end, arc.travel(progress)), forward, reach)
            hit = self._floor_at(at, begin if rise < 0 else end)
            ground.append((progress, min(hit.point[2] - begin[2], top) if hit else -math.inf))
        return arc.over(ground, rise, most)

    def _fits(self, under: Hit, forward: Vec, other: Vec) -> bool:
        """Returns whether a foot with its ankle over a hit is clear of risers, and mostly on its tread."""
        toe, heel = self._sole
        size = toe + heel

        def rise_at(reach: float) -> float:
            hit = self._floor_at(add(under.point, forward, reach), other)
            return dot(sub(hit.point, under.point), under.normal) / size if hit else -math.inf

        ahead = rise_at(toe + 0.1 * size)
        if ahead > _UNEVEN or rise_at(-heel - 0.1 * size) > _UNEVEN:
            return False
        return ahead > -_UNEVEN or rise_at(0.6 * toe) > -_UNEVEN

    def _floor_at(self, point: Vec, other: Vec) -> Hit | None:
        controller = self._controller
        terrain, capsule, feet = controller.terrain, controller.capsule, controller.feet
        step = controller.settings.step_height + capsule.skin
        away = math.hypot(point[0] - feet[0], point[1] - feet[1]) + capsule.radius
        top = min(max(feet[2], other[2]) + step + away, feet[2] + capsule.height + away / 2)
        reach = top - min(feet[2], other[2]) + step + away
        without = None if terrain.ignored_supports else terrain.ignored
        for hit in capsule.rays((point[0], point[1], top), DOWN, reach, without):
            if terrain.is_floor(hit.normal) and self._bears(hit.body):
                # A slope may go on rising, so it is judged by where its plane passes each of them.
                rises = (dot(sub(hit.point, each), hit.normal) for each in (feet, other))
                if min(map(abs, rises)) <= step:
                    return hit
        return None

    def _bears(self, body: RigidBody | None) -> bool:
        """Returns whether a body is one to tread on, and not one that would be kicked along."""
        controller = self._controller
        if body is None or not body.dynamic:
            return body is not None
        stood_on = controller.stance is not None and controller.stance.body is body
        return stood_on or body.group_inertia.mass >= controller.settings.mass
