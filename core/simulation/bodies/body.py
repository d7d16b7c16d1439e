"""Live rigid bodies."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import Any, Protocol

from ...errors import InvalidValueError, RefusedError
from ...math import transform as tf
from ...math.transform import ZERO, Pose, Vec, add, length, multiply, rotation_between, scaled, sub
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import IMPULSE, VELOCITY, BodySettings, Point
from ...settings.value_types import Vector, within
from ..entities.context import SimulationContext
from ..entities.entity import Entity, command
from ..entities.grabber_parent import GrabberParent


def straight_path(start: Pose, end: Pose) -> Callable[[float], Pose]:
    """Returns a path from one pose to another, for a factor from 0 to 1. It ends exactly at `end`."""
    # The engine takes a change of sign for a whole turn within one step.
    end = Pose(end.position, tf.signed_like(end.rotation, start.rotation))
    return lambda factor: end if factor == 1 else start.blend(end, factor)


class Driver(Protocol):
    """What moves a kinematic body in place of a track: its train."""

    @property
    def name(self) -> str:
        """What messages call it."""

    def drive_car(self, car: Body) -> None:
        """Sets the body's path for the tick being arrived at."""

    def forecast_car(self, car: Body, time: float) -> Pose:
        """Returns where the body will be at a later time (s)."""


class Carrier(GrabberParent):
    """A body or a character, as a point on it sees it."""

    def body_under(self, point: Point) -> Body:
        """Returns the body that one of its points is fixed to."""
        raise NotImplementedError


class Body(Carrier):
    """A rigid body in a world: static, kinematic or dynamic."""

    noun = "body"
    settings: BodySettings

    def __init__(self, context: SimulationContext, settings: BodySettings) -> None:
        self._goal: Pose | None = None
        self.driver: Driver | None = None
        self.on_dynamic: list[Callable[[], None]] = []  # Called once `make_dynamic` has freed it.
        track = settings.track
        pose = track.pose_at(context.time, settings.rotation) if track else settings.pose
        linear = settings.linear_velocity or ZERO
        angular = scaled(settings.angular_velocity or ZERO, math.pi / 180)
        try:
            self.rigid_body = context.physics.add(settings, pose, linear, angular)
        except InvalidValueError as error:
            raise within(f'body "{settings.name}"', error) from None
        if track:
            self.rigid_body.set_velocity(*track.velocity_at(context.time))
        super().__init__(context, settings)

    @property
    def motion(self) -> str:
        """What moves it: "static", "kinematic" or "dynamic"."""
        return self.rigid_body.settings.motion

    @property
    def transform(self) -> Pose:
        """The position (m) and rotation of its origin in the world."""
        return self.rigid_body.pose

    @property
    def center_of_mass(self) -> Vec:
        """Its centre of mass in the world, in m. For a body that isn't dynamic, its origin."""
        return self.rigid_body.centre

    @property
    def velocity(self) -> Vec:
        """The velocity of its origin, in m/s and world axes."""
        return self.rigid_body.velocity_at(self.position)

    @property
    def angular_velocity(self) -> Vec:
        """Its angular velocity, in degrees a second about the world's axes."""
        return scaled(self.rigid_body.angular_velocity, 180 / math.pi)

    def velocity_at(self, point: Vec) -> Vec:
        """Returns the velocity, in m/s and world axes, of the part of it at a point in the world."""
        return self.rigid_body.velocity_at(self._read("point", Vector(), point))

    @command
    def push(self, impulse: Vec) -> None:
        """Applies an impulse, in N·s and world axes, at the centre of mass."""
        impulse = self._read("impulse", IMPULSE, impulse)
        if not self.rigid_body.dynamic:
            raise RefusedError(f"{self.label} is {self.motion}; only a dynamic body can be pushed")
        if length(impulse) / self.settings.mass > VELOCITY.high:
            raise RefusedError(
                f"that impulse would send {self.label} off at over {VELOCITY.high:g} m/s; "
                "use a smaller one or give the body more mass"
            )
        self.rigid_body.apply_impulse(impulse, self.rigid_body.centre)

    @command
    def move_to(self, /, position: Vec | None = None, **rotation: Any) -> None:
        """Has a kinematic body with no track arrive at a pose at the next tick.

        Takes `rotation` or `rotation_euler`. What is left out stays as it is.
        """
        self._check_free_to_move()
        self._goal = self._moved(self.transform, position, rotation)

    @command
    def make_dynamic(self) -> None:
        """Hands a kinematic body to the simulation, with its velocity and spin. Harmless if it is dynamic."""
        if self.motion == "dynamic":
            return
        if self.motion == "static":
            raise RefusedError(f"{self.label} is static; make it kinematic, to hand it over later")
        try:
            freed = dataclasses.replace(self.settings, motion="dynamic", track=None, parent=None)
            self._context.physics.make_dynamic(self.rigid_body, freed)
        except InvalidValueError as error:
            raise RefusedError(f"{self.label} can't be dynamic: {error}") from None
        for notice in self.on_dynamic:
            notice()
        self._context.emit("make_dynamic", self.name)

    def _check_free_to_move(self) -> None:
        if self.motion != "kinematic" or self.settings.track:
            raise RefusedError(f"{self.label} can be moved only if it is kinematic with no track")
        if self.driver:
            raise RefusedError(f'{self.label} is a car of "{self.driver.name}", which moves it')

    def body_under(self, point: Point) -> Body:
        point.check_carrier(self.noun)
        return self

    def forecast(self, time: float) -> Pose:
        if self.driver and self.motion == "kinematic":
            return self.driver.forecast_car(self, time)
        if self.settings.track and self.motion == "kinematic":
            return self.settings.track.pose_at(time, self.settings.rotation)
        return Pose(add(self.position, self.velocity, time - self._context.time), self.rotation)

    def collider(self) -> RigidBody:
        return self.rigid_body

    def point_velocity(self, point: Vec) -> Vec:
        return self.rigid_body.velocity_at(point)

    def vehicle(self) -> RigidBody:
        """Returns the rigid body that a rider on it is in contact with."""
        return self.rigid_body

    def bearer(self) -> RigidBody | None:
        """Returns the dynamic body that a weight on it would load, if any."""
        return self.rigid_body if self.rigid_body.dynamic else None

    def next_transform(self) -> Pose:
        pose, rigid_body, dt = self.transform, self.rigid_body, self._context.dt
        if not rigid_body.dynamic:
            return pose  # It has been moved already.
        rotation = tf.from_rotation_vector(scaled(rigid_body.angular_velocity, dt))
        return Pose(add(pose.position, self.velocity, dt), multiply(rotation, pose.rotation))

    def drive(self) -> None:
        """Sets a kinematic body's path for the tick being arrived at."""
        context, track = self._context, self.settings.track
        end, dt = context.time, context.dt
        if self.driver:
            self.driver.drive_car(self)
            return
        if track:
            teleport = context.teleports_now(track)
            if teleport:
                context.mark_teleport(self.name)
            own = self.settings.rotation
            arrival = track.pose_at(end, own)

            def path(factor: float) -> Pose:
                return arrival if factor == 1 else track.pose_at(end - (1 - factor) * dt, own)

            self.rigid_body.drive(path, *track.velocity_at(end), teleport)
            return
        start = self.transform
        goal, self._goal = self._goal or start, None
        linear = scaled(sub(goal.position, start.position), 1 / dt)
        angular = scaled(rotation_between(start.rotation, goal.rotation), 1 / dt)
        self.rigid_body.drive(straight_path(start, goal), linear, angular, teleport=False)

    def _remove(self) -> None:
        """Takes it out of the physics."""
        self._context.physics.remove(self.rigid_body)


class OnBody(Entity):
    """A named pose on a body, which goes when the body does."""

    def __init__(self, context: SimulationContext, settings: Point) -> None:
        self._body = body_of(context, settings, self.noun)
        self._local = settings.pose
        super().__init__(context, settings)
        self._body.on_discard.append(self._discard)

    @property
    def body(self) -> Body:
        """The body that it is fixed to. On a character, that is a part with the character's name."""
        return self._body

    @property
    def transform(self) -> Pose:
        """Its position (m) and rotation in the world. Once destroyed, it keeps its last."""
        return self._last or self._body.transform @ self._local

    def forecast(self, time: float) -> Pose:
        return self._body.forecast(time) @ self._local

    def _remove(self) -> None:
        self._body.on_discard.remove(self._discard)


def body_of(context: SimulationContext, point: Point, noun: str) -> Body:
    """Returns the body that a point is on, or the part of a character."""
    is_carrier = isinstance(context.entities.get(point.body), Carrier)
    kind: type[Carrier] = Carrier if is_carrier else Body
    return kind.find_in(context, point.body, f'{noun} "{point.name}": body').body_under(point)
