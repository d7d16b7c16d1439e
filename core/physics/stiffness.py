"""How stiff contacts must be for what is stacked, and what sinks even so.

A contact is a spring sized to the lighter body, so it sinks by the same few millimetres whatever the
size, and further under a heavier load. A stiffer one needs a faster solver, so it is used only while
a body that needs it is awake.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import rapier3d as rp

from ..math.transform import dot, length, unit
from .rigid_body import RigidBody

if TYPE_CHECKING:
    from .world import PhysicsWorld


class _Grade(NamedTuple):
    frequency: float  # Of a contact between dynamic bodies, in Hz. One with scenery has twice this.
    solver_rate: float  # The least at which that settles, in Hz; 0 for the usual.


_GRADES = (
    _Grade(30, 0),
    _Grade(60, 480),
    _Grade(120, 960),
    _Grade(240, 1920),
    _Grade(480, 3840),
    _Grade(960, 3840),
)
_DAMPING = 10.0
# Measured: under n times its own weight, a body sinks by this × n × g ÷ ω².
_GIVE = 2.2
# A contact may sink by this much of the thinner body, and under one heavy body by this (m) at most.
_ALLOWED, _DEEPEST = 0.02, 0.003
# Bodies that lie on each other are taken for the foot of a stack this many high, until measured.
_USUAL_STACK = 10
_LOOKS_A_SECOND, _BODIES_A_LOOK = 12, 16
_AT_REST = 0.1  # m/s


class Sinking(NamedTuple):
    """Two bodies that even the stiffest contact can't keep apart."""

    upper: RigidBody
    lower: RigidBody


class Stiffness:
    def __init__(self, physics: PhysicsWorld) -> None:
        self._physics = physics
        self._gravity = length(physics.gravity)
        self._needs = np.zeros(0, int)  # The grade for each body, by its index.
        self._grade = 0
        self._new: list[RigidBody] = []
        self._on_trial: list[RigidBody] = []
        self._heaviest = 0.0
        self._depths: dict[tuple[RigidBody, RigidBody], float] = {}
        self._ticks = self._next = 0
        self.sinking: dict[Sinking, None] = {}

    def add(self, body: RigidBody) -> None:
        if body.dynamic:
            self._new.append(body)
            self._heaviest = max(self._heaviest, body.inertia.mass)

    def tune(self) -> float:
        """Sets the contacts' stiffness for the coming tick, and returns the solver rate that it needs."""
        states = self._physics.states
        self._ticks += 1
        if self._on_trial:
            self._look_at([body for body in self._on_trial if body.alive])
        elif self._ticks % max(round(self._physics.rate / _LOOKS_A_SECOND), 1) == 0:
            self._look_at_some(states.awake)
        grade = self._put_new_on_trial()
        if self._needs.any():
            rows = states.lively[states.lively < len(self._needs)]
            grade = max(grade, int(self._needs[rows].max(initial=0)))
        self._set(grade)
        return _GRADES[grade].solver_rate

    def _set(self, grade: int) -> None:
        if grade != self._grade:
            self._grade, frequency = grade, _GRADES[grade].frequency
            parameters = self._physics.engine.integration_parameters
            parameters.contact_softness = rp.SpringCoefficients(frequency, _DAMPING)
            parameters.static_contact_softness = rp.SpringCoefficients(2 * frequency, _DAMPING)

    def _put_new_on_trial(self) -> int:
        """Gives new bodies one tick at the stiffest grade that they might need, and returns that grade.

        What is built stacked would otherwise buckle before it was seen.
        """
        new, self._new, self._on_trial = self._new, [], []
        if not new:
            return 0
        states = self._physics.states
        self._needs = np.pad(self._needs, (0, len(states.bodies) - len(self._needs)))
        if states.dynamic_count < 2:
            return 0
        grades = [self._guess(self._heaviest / each.inertia.mass, each.thickness) for each in new]
        self._on_trial = [body for body, grade in zip(new, grades, strict=True) if grade]
        return min(max(grades), len(_GRADES) - 1)

    def _look_at_some(self, awake: list[RigidBody]) -> None:
        """Looks at the next few of the bodies that are awake, so that a crowd costs little."""
        if len(awake) > 1:
            start = self._next if self._next < len(awake) else 0
            self._next = start + _BODIES_A_LOOK
            self._look_at(awake[start : self._next])

    def _look_at(self, bodies: list[RigidBody]) -> None:
        depths: dict[tuple[RigidBody, RigidBody], float] = {}
        for body in (each for each in bodies if not (each.is_limb or each.is_steered)):
            for upper, lower, depth in self._resting_pairs(body):
                depths[upper, lower] = max(depth, depths.get((upper, lower), 0.0))
        for (upper, lower), depth in depths.items():
            thickness = min(upper.thickness, lower.thickness)
            grade = self._guess(upper.group_inertia.mass / lower.group_inertia.mass, thickness)
            excess = depth / (1.5 * _ALLOWED * thickness)
            # It must stay that deep, since a body that has just landed is on its way out.
            if excess > 1 and depth >= 0.9 * self._depths.get((upper, lower), math.inf):
                grade = max(grade, self._grade + math.ceil(math.log(excess, 4)))
            if excess > 1:
                self._depths[upper, lower] = depth
            else:
                self._depths.pop((upper, lower), None)
            self._require(upper, lower, grade)

    def _require(self, upper: RigidBody, lower: RigidBody, grade: int) -> None:
        top = len(_GRADES) - 1
        if grade > top and self._grade == top:
            self.sinking[Sinking(upper, lower)] = None
        for body in (upper, lower):
            self._needs[body.index] = max(self._needs[body.index], min(grade, top))

    def _guess(self, mass_ratio: float, thickness: float) -> int:
        """Returns the grade for one body on another. It is beyond the last if none will do."""
        load = max(max(mass_ratio, _USUAL_STACK) / (_ALLOWED * thickness), mass_ratio / _DEEPEST)
        frequency = math.sqrt(_GIVE * self._gravity * load) / math.tau
        return math.ceil(math.log2(max(frequency / _GRADES[0].frequency, 1)))

    def _resting_pairs(self, body: RigidBody) -> Iterator[tuple[RigidBody, RigidBody, float]]:
        """Yields the upper, the lower and the depth (m), for each dynamic body on it or under it.

        The depth is 0 if it is slight, or if they aren't at rest.
        """
        physics, down = self._physics, unit(self._physics.gravity)
        joined = {joint.other(body) for joint in physics.joints.on(body)}
        for other, normal, depth in physics.contacts.touching(body):
            slope = dot(normal, down)
            is_stacked = not (other in joined or other.is_limb or other.is_steered)
            if is_stacked and abs(slope) > 0.5:
                upper, lower = (body, other) if slope > 0 else (other, body)
                is_deep = depth > _ALLOWED * min(body.thickness, other.thickness)
                yield upper, lower, depth if is_deep and _rest_together(body, other) else 0.0


def _rest_together(body: RigidBody, other: RigidBody) -> bool:
    point = body.centre
    return math.dist(body.velocity_at(point), other.velocity_at(point)) <= _AT_REST
