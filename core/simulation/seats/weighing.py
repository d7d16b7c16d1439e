"""A rider's mass, as a part of the dynamic body that bears its seat."""

from __future__ import annotations

import math

import numpy as np

from ...math.transform import Vec, scaled
from ...physics import welds
from ...physics.colliders import Inertia
from ...physics.rigid_body import RigidBody
from ..bodies.body import Body
from ..entities.context import SimulationContext

# Its radius of gyration (m). A true point on a light plank would be too much for the solver.
_SPREAD = 0.1
_MOVED = 0.002  # How far (m) a seat may shift on its bearer before the mass is put there anew.


class RiderWeight:
    """Keeps a mass (kg) at a seat, until it is removed."""

    def __init__(self, context: SimulationContext, mass: float) -> None:
        self._physics, self._mass = context.physics, mass
        self._bearer: RigidBody | None = None

    def keep_at(self, body: Body, point: Vec) -> None:
        """Puts it at a point in the world, on a body or on whatever dynamic one carries that."""
        bearer = body.bearer()
        if bearer is not self._bearer:
            self.remove()
        if bearer is None:
            return
        local, load = bearer.pose.inverse().point(point), bearer.burdens.get(self)
        if load is None or math.dist(load.centre, local) > _MOVED:
            load = Inertia(self._mass, local, self._mass * _SPREAD**2 * np.eye(3))
            welds.burden(self._physics, bearer, self, load)
            self._bearer = bearer
        if unfelt := 1 - bearer.settings.gravity_factor:  # A rider weighs as much on a balloon.
            bearer.add_force(scaled(self._physics.gravity, self._mass * unfelt), point, wake=False)

    def remove(self) -> None:
        if self._bearer and self._bearer.alive:
            welds.burden(self._physics, self._bearer, self, None)
        self._bearer = None
