"""Springs and servos. Each is a joint with only motors, so the solver knows what else is attached."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import rapier3d as rp

from ..math.transform import ZERO, Pose, Vec, add, inverse, length, rotate, scaled, sub, unit, vec
from ..scenario.grabs import GrabberSettings
from .colliders import combined
from .engine import SCALE, isometry, to_engine
from .rigid_body import RigidBody

if TYPE_CHECKING:
    from .world import PhysicsWorld

# A spring's hardest pull, as m/s². Uncapped, a stiff one drives what it holds 17 cm into a wall.
_STRENGTH = 500.0
_LINEAR = (rp.JointAxis.LIN_X, rp.JointAxis.LIN_Y, rp.JointAxis.LIN_Z)
_ANGULAR = (rp.JointAxis.ANG_X, rp.JointAxis.ANG_Y, rp.JointAxis.ANG_Z)


def shared_out(limit: float, need: Vec) -> Vec:
    """Returns a cap for each axis, as the engine wants. They follow the need, and add up to `limit`."""
    weights = vec(abs(part) + 0.05 for part in unit(need))
    return scaled(weights, limit / length(weights))


def servo(
    physics: PhysicsWorld,
    bodies: tuple[RigidBody, RigidBody],
    points: tuple[Vec, Vec],
    velocity: Vec,
    forces: Vec,
    angular_velocity: Vec | None,
    torques: Vec,
) -> None:
    """Through the coming tick, drives the second's point at `velocity` from the first's.

    Everything is in world axes, and the forces on the two are equal and opposite.
    """
    frames = [s.offset @ s.pose.inverse() @ Pose(at) for s, at in zip(bodies, points, strict=True)]
    builder = rp.GenericJointBuilder(rp.JointAxesMask(0))
    builder = builder.local_frame1(isometry(frames[0])).local_frame2(isometry(frames[1]))
    motors = list(zip(_LINEAR, to_engine(velocity), to_engine(forces), strict=True))
    if angular_velocity:
        motors += zip(_ANGULAR, angular_velocity, scaled(torques, SCALE**2), strict=True)
    for axis, speed, limit in motors:
        builder = builder.motor_velocity(axis, speed, 1e6).motor_max_force(axis, limit)
    physics.add_motor(bodies[0].handle, bodies[1].handle, builder.build(), *bodies)


class Spring:
    """Holds a body's centre of mass and its rotation to a moving pose."""

    def __init__(self, physics: PhysicsWorld) -> None:
        self._physics = physics
        self._handle = physics.engine.add_body(rp.RigidBody.kinematic_position_based())

    @property
    def _anchor(self) -> rp.RigidBody:
        return self._physics.engine.rigid_bodies[self._handle]

    def remove(self) -> None:
        self._physics.engine.remove_body(self._handle)

    def pull(
        self, carried: list[RigidBody], path: tuple[Pose, Pose], settings: GrabberSettings
    ) -> None:
        """Pulls through the coming tick, as the pose wanted for the first of `carried` goes along `path`."""
        physics, body, rate = self._physics, carried[0], math.tau * settings.spring_stiffness
        own = body.group_inertia.moved(body.pose)
        whole = combined([part.inertia.moved(part.pose) for part in carried])
        centre = Pose(body.group_inertia.centre)
        start, end = (pose @ centre for pose in path)
        self._anchor.position = isometry(start, physics.origin)
        physics.paths.append((self._anchor, lambda factor: start.blend(end, factor)))

        velocity = scaled(sub(end.position, start.position), physics.rate)
        lag = sub(velocity, body.velocity_at(own.centre))
        need = add(scaled(sub(start.position, own.centre), rate), lag, 2 * settings.spring_damping)
        limit = min(settings.max_force or math.inf, _STRENGTH * whole.mass)
        # The engine scales a motor by this one body's inertia, and the ratios add what hangs from it.
        turning_ratio = float(whole.about(own.centre).trace() / own.tensor.trace())
        forces = shared_out(limit * SCALE, rotate(inverse(start.rotation), need))
        torques = shared_out(_STRENGTH * whole.mass * SCALE**2, ZERO)
        motors = (_LINEAR, whole.mass / own.mass, forces), (_ANGULAR, turning_ratio, torques)
        builder = rp.GenericJointBuilder(rp.JointAxesMask(0))
        builder = builder.local_frame2(isometry(body.offset @ centre))
        for axes, ratio, caps in motors:
            stiffness, drag = rate * rate * ratio, 2 * settings.spring_damping * rate * ratio
            for axis, cap in zip(axes, caps, strict=True):
                builder = builder.motor_position(axis, 0.0, stiffness, drag)
                builder = builder.motor_max_force(axis, cap)
        physics.add_motor(self._handle, body.handle, builder.build(), body)

    def tug(
        self, body: RigidBody, local: Vec, path: tuple[Vec, Vec], settings: GrabberSettings
    ) -> None:
        """Pulls one point of a body through the coming tick, toward a place that goes along `path`."""
        physics, rate = self._physics, math.tau * settings.spring_stiffness
        start, end = (Pose(point) for point in path)
        self._anchor.position = isometry(start, physics.origin)
        physics.paths.append((self._anchor, lambda factor: start.blend(end, factor)))
        mass = body.group_inertia.mass
        limit = min(settings.max_force or math.inf, _STRENGTH * mass)
        caps = shared_out(limit * SCALE, sub(end.position, body.pose.point(local)))
        stiffness, drag = mass * rate * rate, 2 * settings.spring_damping * rate * mass
        builder = rp.GenericJointBuilder(rp.JointAxesMask(0))
        builder = builder.local_frame2(isometry(body.offset @ Pose(local)))
        for axis, cap in zip(_LINEAR, caps, strict=True):
            builder = builder.motor_position(axis, 0.0, stiffness, drag).motor_max_force(axis, cap)
            builder = builder.motor_model(axis, rp.MotorModel.FORCE_BASED)
        physics.add_motor(self._handle, body.handle, builder.build(), body)
