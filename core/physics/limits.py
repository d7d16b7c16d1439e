"""Keeps joints within their limits where the engine alone would not.

It reads an angle only within half a turn of the middle of the range, so a wide hinge slips past its
stop and is pushed on round. And it notices a limit only once that has been passed.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import rapier3d as rp

from ..math.transform import UP, dot, inverse, length, multiply, rotate, sub
from .joint import WIDEST_RANGE, Joint

if TYPE_CHECKING:
    from .world import PhysicsWorld

# How far (radians) a joint may go past a limit in one step, which is split in up to this many.
_OVERSHOOT, _MOST_PARTS = math.radians(0.25), 64
# A slider's travel counts as an arc of this radius (m), by which it may overshoot half a millimetre.
_SLIDER_RADIUS = 0.12


class Limits:
    def __init__(self, physics: PhysicsWorld) -> None:
        self._physics = physics
        self._limited: list[Joint] = []
        self._watched: list[Joint] = []
        self._revision = -1

    def begin(self) -> bool:
        """Picks the joints to look at before each step of the coming tick. Returns whether there are any."""
        joints, tick = self._physics.joints, 1 / self._physics.rate
        if self._revision != joints.revision:
            self._revision = joints.revision
            self._limited = [j for j in joints.measured if j.handle is not None and j.is_limited]
        self._watched = []
        for joint in self._limited:
            if joint.is_asleep:
                continue
            room, speed = self._follow(joint)
            # It may well double its speed within the tick.
            if 2 * speed * tick > max(min(room, math.pi / 4), 4 * _OVERSHOOT):
                self._watched.append(joint)
        return bool(self._watched)

    def parts(self, dt: float) -> int:
        """Returns into how many parts the coming step must be split, so that no joint goes far past a
        limit.
        """
        parts = 1
        for joint in self._watched:
            room, speed = self._follow(joint)
            if speed * dt > room + _OVERSHOOT:
                parts = max(parts, math.ceil(speed * dt / _OVERSHOOT))
        return min(parts, _MOST_PARTS)

    def _follow(self, joint: Joint) -> tuple[float, float]:
        """Updates its angle. Returns the angle left to a limit ahead of it, and its speed in rad/s."""
        if joint.travel:
            travel, speed = joint.follow()
            room = joint.travel[1] - travel if speed > 0 else travel - joint.travel[0]
            return room / _SLIDER_RADIUS if room > 0 else math.inf, abs(speed) / _SLIDER_RADIUS
        a, b = joint.bodies
        first = multiply(a.engine_rotation, joint.frames[0].rotation)
        second = multiply(b.engine_rotation, joint.frames[1].rotation)
        x, y, z, w = multiply(inverse(first), second)
        angular_velocity, room = sub(b.angular_velocity, a.angular_velocity), math.inf
        if joint.twist:
            joint.angle += math.remainder(2 * math.atan2(z, w) - joint.angle, math.tau)
            low, high = joint.twist
            rising = dot(angular_velocity, rotate(first, UP)) > 0
            room = high - joint.angle if rising else joint.angle - low
            if high - low > WIDEST_RANGE and joint.handle is not None:
                data = self._physics.engine.impulse_joints[joint.handle].data
                data.set_limits(rp.JointAxis.ANG_X, *joint.engine_range())
        if joint.swing is not None:
            room = min(room, joint.swing - 2 * math.atan2(math.hypot(x, y), math.hypot(z, w)))
        # One that is on its limit is held by the engine already.
        return room if room > 0 else math.inf, length(angular_velocity)
