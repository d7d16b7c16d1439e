"""Keeping a clip's feet where they come down, on whatever they come down on."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...math import transform as tf
from ...math.transform import DOWN, UP, ZERO, Pose, Vec, add, level, rotate, scaled, sub
from ...physics.rigid_body import RigidBody
from ...skeleton.clip_legs import FootGoal
from ...skeleton.strides import FootState
from .ground import Terrain

_SHUFFLE_TIME = 0.25  # Seconds for a step that tidies a standing foot.
_TWIST = math.radians(45)  # A planted foot that is any further round from its body pivots.
_GROUND_TIME = 0.035  # Seconds for a foot to follow a change in the ground.


class Frame(NamedTuple):
    """A character's feet in the world, its scale, and what it stands on."""

    feet: Pose
    scale: float
    ground: RigidBody | None  # None for the moment of stepping off an edge.

    def to_world(self, local: Vec) -> Vec:
        """Returns where a point of the unscaled character is in the world."""
        return self.feet.point(scaled(local, self.scale))

    def from_world(self, point: Vec) -> Vec:
        """Returns where a point in the world is on the unscaled character."""
        offset = sub(point, self.feet.position)
        return scaled(rotate(tf.inverse(self.feet.rotation), offset), 1 / self.scale)


class _Print(NamedTuple):
    """Where a foot last was, and the floor under it, in the frame of the body that has that floor."""

    body: RigidBody | None
    ankle: Vec
    ball: Vec
    floor: Vec
    normal: Vec
    ahead: Vec  # The way that the character would face, for the clip to turn the foot so.


def pose_of(body: RigidBody | None) -> Pose:
    """Returns the pose of some ground. None stands for the world."""
    return body.pose if body else tf.IDENTITY


def _height_at(point: Vec, on_plane: Vec, normal: Vec) -> float:
    return on_plane[2] - tf.dot(level(sub(point, on_plane)), normal) / max(normal[2], 0.1)


class PlantedFoot:
    """One foot. Lengths are in the character's frame and before its scale."""

    def __init__(self, terrain: Terrain, to_ball: Vec, leg: float) -> None:
        self._terrain, self._to_ball, self._leg = terrain, to_ball, leg
        self._print: _Print | None = None
        self._shuffle: float | None = None  # How far through a tidying step it is.
        self.offset = ZERO  # From where the clip has it.
        self.twist = 0.0  # From that too, in radians.
        self.floor = 0.0

    @property
    def is_shuffling(self) -> bool:
        """Whether it is taking a step that the clip hasn't got."""
        return self._shuffle is not None

    def shuffle(self) -> None:
        """Starts a step to where the clip has it."""
        self._shuffle = 0.0

    def place(self, state: FootState, frame: Frame, recovery: float, dt: float) -> FootGoal:
        """Returns its goal for a tick. Off the ground, it returns to the clip in `recovery` seconds."""
        last = self._last(frame, state)
        normal = last.normal if last else UP
        tilt = tf.swing(UP, normal)
        ankle = add(level(state.ankle), rotate(tilt, (0.0, 0.0, state.ankle[2])))
        kept, down = math.exp(-dt / recovery), state.down
        if self._shuffle is not None:
            before, self._shuffle = self._shuffle, min(self._shuffle + dt / _SHUFFLE_TIME, 1.0)
            # It lifts before it moves, and has arrived before it lands.
            was, now = (1 - tf.smoothstep((each - 0.2) / 0.6) for each in (before, self._shuffle))
            kept, down = now / was if was else 0.0, float(now == 1)
            ankle = add(ankle, UP, 0.11 * self._leg * math.sin(math.pi * self._shuffle))
            self._shuffle = self._shuffle if self._shuffle < 1 else None
        self.twist *= kept
        if last:
            held_twist = min(max(tf.heading_along(last.ahead), -_TWIST), _TWIST)
            self.twist += (held_twist - self.twist) * down
        twist = tf.about_z(self.twist)
        rotation = tf.multiply(tilt, tf.multiply(twist, state.rotation))
        to_ball, free = rotate(rotation, self._to_ball), scaled(self.offset, kept)
        self.offset = free
        if last:
            held = level(sub(tf.lerp(last.ankle, sub(last.ball, to_ball), state.on_ball), ankle))
            self.offset = tf.capped(tf.lerp(free, held, down), 0.9 * self._leg)
        ankle = add(ankle, self.offset)
        body, floor, found = self._floor_under(ankle, add(ankle, to_ball), frame)
        if last:
            follow = 1 - math.exp(-dt / _GROUND_TIME)
            before = _height_at(ankle, last.floor, last.normal)
            floor, found = before + (floor - before) * follow, tf.lerp(normal, found, follow)
        self.floor = floor
        # Tilting has moved the ankle off the point of the floor that it stands over.
        ankle = (*ankle[:2], floor + ankle[2] / normal[2] ** 2)
        ball, ahead = add(ankle, to_ball), rotate(twist, tf.FACING)
        self._remember(_Print(body, ankle, ball, (*ankle[:2], floor), found, ahead), frame)
        return FootGoal(ankle, rotation, ball, down, state.on_ball)

    def _last(self, frame: Frame, state: FootState) -> _Print | None:
        """Returns its last print in the character's frame, unless that is gone or far away."""
        if self._print is None or (self._print.body and not self._print.body.alive):
            return None
        body, *points, normal, ahead = self._print
        pose = pose_of(body)
        ankle, ball, floor = (frame.from_world(pose.point(point)) for point in points)
        turn = tf.multiply(tf.inverse(frame.feet.rotation), pose.rotation)
        normal = rotate(turn, normal)
        if math.dist(ankle, state.ankle) > 4 * self._leg or not self._terrain.is_floor(normal):
            return None
        return _Print(body, ankle, ball, floor, normal, rotate(turn, ahead))

    def _remember(self, now: _Print, frame: Frame) -> None:
        body, *points, normal, ahead = now
        back = pose_of(body).inverse()
        ankle, ball, floor = (back.point(frame.to_world(point)) for point in points)
        turn = tf.multiply(back.rotation, frame.feet.rotation)
        normal, ahead = rotate(turn, tf.unit(normal)), rotate(turn, ahead)
        self._print = _Print(body, ankle, ball, floor, normal, ahead)

    def _floor_under(
        self, ankle: Vec, ball: Vec, frame: Frame
    ) -> tuple[RigidBody | None, float, Vec]:
        """Returns the higher of the floors under its heel and its ball: its body, height and normal."""
        terrain, span, floors = self._terrain, 0.8 * self._leg, []
        ignored = None if terrain.ignored_supports else terrain.ignored
        for point in (ankle, ball):
            start = frame.to_world((*point[:2], span))
            for hit in terrain.capsule.rays(start, DOWN, 2 * span * frame.scale, ignored):
                if hit.body and terrain.is_floor(hit.normal):
                    normal = rotate(tf.inverse(frame.feet.rotation), hit.normal)
                    on_floor = (*point[:2], span - hit.distance / frame.scale)
                    floors.append((hit.body, _height_at(ankle, on_floor, normal), normal))
                    break
        return max(floors, key=lambda each: each[1], default=(frame.ground, 0.0, UP))
