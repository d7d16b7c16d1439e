"""A ragdoll's bodies and joints, which are tuned to be steady and cheap, and not to have their loads read."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import rapier3d as rp

from ..math.transform import Pose, Vec
from .colliders import Inertia
from .engine import SCALE
from .rigid_body import RigidBody

# A thin limb would whirl about its own length, and break through its twist limit.
_ROUNDED_INERTIA = 2.0
_EXTRA_ITERATIONS = 3
# A heap never gets as still as a box does. In m/s and rad/s.
_SLEEP_SPEED, _SLEEP_ANGULAR_SPEED = 0.05, 0.5
# About our Z, Y and X, in turn. The engine's third axis is our -X.
_AXES = (rp.JointAxis.ANG_X, rp.JointAxis.ANG_Y, rp.JointAxis.ANG_Z)


class LimbJoint(NamedTuple):
    """The limits of a joint about its Z, Y and X (radians), and the torque (N·m) that it takes to turn.

    A cone would let its twist limit leak. A hinge has only the first, and a free joint none.
    """

    limits: tuple[tuple[float, float], ...] = ()
    friction: float = 0.0

    def configure(self, builder: rp.GenericJointBuilder) -> rp.GenericJointBuilder:
        """Returns the engine's joint, with these added."""
        for axis, (low, high) in zip(_AXES, self.limits, strict=False):
            low, high = (-high, -low) if axis == rp.JointAxis.ANG_Z else (low, high)
            builder = builder.limits(axis, low, high).motor_velocity(axis, 0.0, 1e9)
            builder = builder.motor_model(axis, rp.MotorModel.FORCE_BASED)
            builder = builder.motor_max_force(axis, self.friction * SCALE**2)
        return builder


def insert(body: RigidBody, pose: Pose, centre_velocity: Vec, angular_velocity: Vec) -> None:
    """Puts a new body in the engine as a limb."""
    own = body.inertia
    moment = _ROUNDED_INERTIA * np.linalg.eigvalsh(own.tensor).max()
    body.inertia = body.group_inertia = Inertia(own.mass, own.centre, moment * np.eye(3))
    body.is_limb = True
    body.insert(pose, centre_velocity, angular_velocity)
    engine_body = body.engine_body
    engine_body.additional_pgs_iterations = _EXTRA_ITERATIONS
    activation = engine_body.activation
    activation.linear_threshold, activation.angular_threshold = _SLEEP_SPEED, _SLEEP_ANGULAR_SPEED
    engine_body.activation = activation
