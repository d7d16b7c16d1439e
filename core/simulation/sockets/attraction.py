"""Pulls and turns a pair together: firmly enough to lift the part, and without overshoot."""

from __future__ import annotations

import math

import numpy as np

from ...math import transform as tf
from ...math.transform import ZERO, Vec, add, capped, cross, dot, length, scaled, sub, unit
from ...physics import motors
from ...physics.joints import total_mass
from ..entities.context import SimulationContext
from .pairing import Pair

_CLOSING_RATE = 12.0  # The fraction of the gap that it closes, per second.
# It gathers speed gently, or it would snatch at whatever the magnet hangs from.
_ACCELERATION, _ANGULAR_ACCELERATION = 6.0, 80.0
# With no cap given, as m/s². Against an obstacle, an endless force would drive the part through it.
_STRENGTH = 100.0


def attract(context: SimulationContext, pair: Pair) -> None:
    """Sets a motor that draws a pair of sockets together through the coming tick."""
    sockets, physics = (pair.female, pair.male), context.physics
    a, b = (socket.body.rigid_body for socket in sockets)
    if a.handle == b.handle:
        return
    here, there = (socket.transform for socket in sockets)
    sides = [physics.joints.assembly(rigid_body) for rigid_body in (a, b)]
    masses = [total_mass(side) for side in sides]
    # The lighter of the two does the moving, and its weight is what has to be lifted.
    mover = 1 if not masses[0] or 0 < masses[1] <= masses[0] else 0
    body, mass, point = (a, b)[mover], masses[mover], (here, there)[mover].position
    weight = scaled(physics.gravity, mass * body.engine_body.gravity_scale * (1 if mover else -1))
    tensor = body.group_inertia.about(body.pose.inverse().point(point))
    size = math.sqrt(np.trace(tensor) / 2 / body.group_inertia.mass)
    strength = max(masses) * max(_STRENGTH, 4 * length(physics.gravity))
    force = _cap(pair, "attraction_max_force", strength)
    torque = _cap(pair, "attraction_max_torque", strength * max(size, 0.05))
    rate = min(_CLOSING_RATE, context.settings.rate / 2)

    gap = sub(here.position, there.position)
    now = sub(b.velocity_at(there.position), a.velocity_at(there.position))
    braking = max(force - max(dot(weight, unit(gap)), 0.0), 0.05 * force) / mass
    velocity = _approach(gap, now, rate, braking, _ACCELERATION * context.dt)
    need = sub(scaled(sub(velocity, now), mass / context.dt), weight)

    angular, twist = None, ZERO
    if pair.tolerance.angle < 180:
        turning, inertia = sub(b.angular_velocity, a.angular_velocity), mass * size * size
        mated = pair.mating.nearest_pose(here, there.rotation)
        angle = tf.rotation_between(there.rotation, mated.rotation)
        gain = _ANGULAR_ACCELERATION * context.dt
        angular = _approach(angle, turning, rate, torque / inertia, gain)
        twist = scaled(sub(angular, turning), inertia / context.dt)
        twist = add(twist, cross(sub(body.centre, point), need))
    forces, torques = motors.shared_out(force, need), motors.shared_out(torque, twist)
    points = here.position, there.position
    motors.servo(physics, (a, b), points, velocity, forces, angular, torques)


def _cap(pair: Pair, name: str, otherwise: float) -> float:
    given = [getattr(socket.settings, name) for socket in (pair.male, pair.female)]
    return float(min(filter(None, given), default=otherwise))


def _approach(gap: Vec, now: Vec, rate: float, braking: float, gain: float) -> Vec:
    """Returns a velocity toward the gap that it can still stop from, and little faster than it has now."""
    closing = max(dot(now, unit(gap)), 0.0)
    return capped(scaled(gap, rate), min(math.sqrt(braking * length(gap)), closing + gain))
