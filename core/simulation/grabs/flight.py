"""A throw that is aimed, from the hand until it arrives."""

from __future__ import annotations

import math

from ...errors import RefusedError
from ...math import ballistics
from ...math import transform as tf
from ...math.transform import ZERO, Vec, add, scaled, sub
from ...physics.joints import total_mass
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import VELOCITY
from ..characters.character import Character
from ..entities.context import SimulationContext
from ..entities.entity import Entity

# The engine's steps, and a target that changes its course, would make it miss. It is steered with
# at most this (m/s²), and left alone once it has been knocked off its course by this (m/s).
_STEERING, _KNOCKED = 5.0, 0.25


class ThrowTarget:
    """Where something is to be thrown: at a `target` that may move, or else a `position` in the world."""

    def __init__(self, target: Entity | None, position: Vec = ZERO) -> None:
        self.target, self._position = target, position

    def at(self, time: float) -> Vec:
        """Returns where that will be at a time (s). A character is hit in the chest."""
        target = self.target
        if target is None:
            return self._position
        if not target.is_valid:
            return target.position
        if isinstance(target, Character):
            return (target.forecast(time) @ target.transform.inverse()).point(target.node("chest"))
        return target.forecast(time).position


class Flight:
    """Launches an item and all that is joined to it, and keeps that on course."""

    def __init__(
        self,
        context: SimulationContext,
        item: RigidBody,
        aim: ThrowTarget,
        flight_time: float | None,
    ) -> None:
        """Raises `RefusedError` if that can't be done. Nothing moves until `launch`."""
        self._context, self.item, self.aim = context, item, aim
        self._gravity = scaled(context.settings.gravity, item.settings.gravity_factor)
        if flight_time is None:
            flight_time = 0.0
            for _ in range(4):  # The time decides where a moving target will be, and that the time.
                end = aim.at(context.time + flight_time)
                flight_time = ballistics.lob_time(item.centre, end, self._gravity)
        self._arrival = context.time + flight_time
        self._expected = ZERO
        if tf.length(self._needed()) > VELOCITY.high:
            raise RefusedError(
                f'"{item.name}" would have to fly at over {VELOCITY.high:g} m/s to get there; '
                "give it a longer flight_time"
            )

    @property
    def _parts(self) -> list[RigidBody]:
        return self._context.physics.joints.assembly(self.item)

    @property
    def time_left(self) -> float:
        """Seconds until it arrives."""
        return self._arrival - self._context.time

    def _needed(self) -> Vec:
        end, damping = self.aim.at(self._arrival), self.item.settings.linear_damping
        return ballistics.launch_velocity(
            self._centre(), end, self.time_left, self._gravity, damping
        )

    def _centre(self) -> Vec:
        return self._mean([part.centre for part in self._parts])

    def _velocity(self) -> Vec:
        return self._mean([part.velocity_at(part.centre) for part in self._parts])

    def _mean(self, values: list[Vec]) -> Vec:
        total, parts = ZERO, self._parts
        for part, value in zip(parts, values, strict=True):
            total = add(total, value, part.inertia.mass / total_mass(parts))
        return total

    def launch(self) -> None:
        """Sends it off. It keeps its spin."""
        self._speed_up(sub(self._needed(), self._velocity()))

    def _speed_up(self, change: Vec) -> None:
        speed_up(self._parts, change)
        slowing = math.exp(-self.item.settings.linear_damping * self._context.dt)
        self._expected = add(scaled(self._velocity(), slowing), self._gravity, self._context.dt)

    def advance(self) -> bool:
        """Corrects its course after a tick. Returns whether it is still on its way."""
        context, item = self._context, self.item
        is_free = item.alive and not (item.is_steered or item.lifts)
        if not is_free or self.time_left < context.dt / 2:
            return False
        velocity = self._velocity()
        if math.dist(velocity, self._expected) > _KNOCKED:
            return False
        self._speed_up(tf.capped(sub(self._needed(), velocity), _STEERING * context.dt))
        return True


def speed_up(parts: list[RigidBody], change: Vec) -> None:
    """Adds a velocity (m/s) to some dynamic bodies."""
    for part in parts:
        part.apply_impulse(scaled(change, part.inertia.mass), part.centre)
