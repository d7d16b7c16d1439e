"""One joint between two bodies, and where it stands within its range."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import rapier3d as rp

from ..math import transform as tf
from ..math.transform import UP, ZERO, Pose, Vec, dot, rotate, sub
from .limbs import LimbJoint
from .rigid_body import RigidBody

if TYPE_CHECKING:
    from .drives import Drive

# The engine's joints turn about X, and ours about Z.
X_TO_Z = Pose(rotation=tf.from_euler((0.0, -90.0, 0.0)))
# The engine needs room beyond each limit, to tell which of them has been passed.
WIDEST_RANGE = math.radians(270)


@dataclass(eq=False)
class Joint:
    """Holds `frames[1]` on the second body to `frames[0]` on the first. Angles are radians."""

    bodies: tuple[RigidBody, RigidBody]
    frames: tuple[Pose, Pose]
    type: str
    twist: tuple[float, float] | None = None
    swing: float | None = None
    travel: tuple[float, float] | None = None  # A slider's limits, in m.
    drive: Drive | None = None
    collide: bool = True
    max_force: float = math.inf
    max_torque: float = math.inf
    # What torque is measured about, in the first frame.
    load_centre: Vec = ZERO
    angle: float = 0.0  # Its twist, counting whole turns, as of the last `follow`.
    handle: rp.ImpulseJointHandle | None = None
    slot: int = -1  # Its row in the load meter.
    limb: LimbJoint | None = None  # For a ragdoll's, whose load isn't measured.
    filtered: bool = False  # Whether collision is off by a filter, and not by the joint's flag.

    @property
    def is_weld(self) -> bool:
        """Whether it can never give, so that its bodies can share one body in the engine."""
        a, b = self.bodies
        unbreakable = self.type == "fixed" and self.max_force == self.max_torque == math.inf
        fall_alike = a.settings.gravity_factor == b.settings.gravity_factor
        return unbreakable and a.dynamic and b.dynamic and fall_alike

    @property
    def is_limited(self) -> bool:
        return (self.twist, self.swing, self.travel) != (None, None, None)

    @property
    def is_asleep(self) -> bool:
        """Whether nothing that it joins can be moving."""
        return all(body.engine_body.is_sleeping or not body.dynamic for body in self.bodies)

    def other(self, body: RigidBody) -> RigidBody:
        return self.bodies[self.bodies[0] is body]

    def ends(self) -> tuple[Pose, Pose]:
        """Returns its two frames in the world, even part of the way through a tick."""
        a, b = self.bodies
        return a.engine_pose @ self.frames[0], b.engine_pose @ self.frames[1]

    def follow(self, since: float = 0.0) -> tuple[float, float]:
        """Returns a slider's travel (m) or any other's twist, and how fast that is rising.

        Whole turns are counted from the last call, which was `since` seconds ago.
        """
        (a, b), (first, second) = self.bodies, self.ends()
        axis, at = rotate(first.rotation, UP), second.position
        if self.type == "slider":
            speed = dot(sub(b.velocity_at(at), a.velocity_at(at)), axis)
            return dot(sub(at, first.position), axis), speed
        speed = dot(sub(b.angular_velocity, a.angular_velocity), axis)
        *_, z, w = tf.multiply(tf.inverse(first.rotation), second.rotation)
        expected = self.angle + speed * since
        self.angle = expected + math.remainder(2 * math.atan2(z, w) - expected, math.tau)
        return self.angle, speed

    def engine_range(self) -> tuple[float, float]:
        """Returns its twist limits or, if they are too wide for the engine, as much as fits round it."""
        assert self.twist is not None
        low, high = self.twist
        if high - low <= WIDEST_RANGE:
            return low, high
        start = min(max(self.angle - WIDEST_RANGE / 2, low), high - WIDEST_RANGE)
        return start, start + WIDEST_RANGE
