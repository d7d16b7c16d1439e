"""Live rigid bodies."""

from __future__ import annotations

import math
from typing import Any

from ...errors import InvalidValueError, RefusedError
from ...math.transform import (
    ZERO,
    Pose,
    Vec,
    add,
    from_rotation_vector,
    length,
    multiply,
    scaled,
    sub,
    turn_between,
)
from ...physics.rigid_body import Solid
from ...scenario.bodies import IMPULSE, VELOCITY, BodySettings, Point
from ...settings.value_types import Vector, within
from ..entities.entity import Holder, Stage, Thing, command


class Body(Holder):
    noun = "body"

    def __init__(self, stage: Stage, settings: BodySettings) -> None:
        self._settings = settings
        self._goal: Pose | None = None
        track = settings.track
        pose = track.pose_at(stage.time, settings.rotation) if track else settings.pose
        spin = scaled(settings.angular_velocity or ZERO, math.pi / 180)
        try:
            self._solid = stage.space.add(settings, pose, settings.linear_velocity or ZERO, spin)
        except InvalidValueError as error:
            raise within(f'body "{settings.name}"', error) from None
        if track:
            self._solid.set_velocity(*track.velocity_at(stage.time))
        super().__init__(stage, settings)

    @property
    def settings(self) -> BodySettings:
        return self._settings

    @property
    def motion(self) -> str:
        return self._settings.motion

    @property
    def transform(self) -> Pose:
        return self._solid.pose

    @property
    def center_of_mass(self) -> Vec:
        """In the world. For a body that isn't dynamic, its origin."""
        return self._solid.centre

    @property
    def velocity(self) -> Vec:
        """Of its origin."""
        return self._solid.velocity_at(self.position)

    @property
    def angular_velocity(self) -> Vec:
        """Degrees a second about the world's axes."""
        return scaled(self._solid.spin, 180 / math.pi)

    def velocity_at(self, point: Vec) -> Vec:
        """Of the part of it that is at a point in the world."""
        return self._solid.velocity_at(self._read("point", Vector(), point))

    @command
    def push(self, impulse: Vec) -> None:
        """An impulse in N·s, in world axes, at the centre of mass."""
        impulse = self._read("impulse", IMPULSE, impulse)
        if not self._solid.dynamic:
            raise RefusedError(f"{self.label} is {self.motion}; only a dynamic body can be pushed")
        if length(impulse) / self._settings.mass > VELOCITY.high:
            raise RefusedError(
                f"that impulse would send {self.label} off at over {VELOCITY.high:g} m/s; "
                "use a smaller one or give the body more mass"
            )
        self._solid.apply_impulse(impulse, self._solid.centre)

    @command
    def move_to(self, /, position: Vec | None = None, **rotation: Any) -> None:
        """Has a kinematic body with no track arrive at a pose at the next tick.

        Takes `rotation` or `rotation_euler`. What is left out stays as it is.
        """
        self._check_free_to_move()
        self._goal = self._moved(self.transform, position, rotation)

    def _check_free_to_move(self) -> None:
        if self.motion != "kinematic" or self._settings.track:
            raise RefusedError(f"{self.label} can be moved only if it is kinematic with no track")

    def _collider(self) -> Solid:
        return self._solid

    def _velocity_at(self, point: Vec) -> Vec:
        return self._solid.velocity_at(point)

    def _vehicle(self) -> Solid:
        """What a rider on it is in contact with."""
        return self._solid

    def _next_pose(self) -> Pose:
        pose, solid, dt = self.transform, self._solid, self._stage.dt
        if not solid.dynamic:
            return pose  # It has been moved already.
        turn = from_rotation_vector(scaled(solid.spin, dt))
        return Pose(add(pose.position, self.velocity, dt), multiply(turn, pose.rotation))

    def _drive(self) -> None:
        """Sets a kinematic body's path for the tick being arrived at."""
        stage, track = self._stage, self._settings.track
        end, dt = stage.time, stage.dt
        if track:
            cut = track.jumps_between(end - dt, end)
            if cut:
                stage.mark_jump(self.name)
            own = self._settings.rotation
            arrival = track.pose_at(end, own)
            velocity, spin = track.velocity_at(end)
            self._solid.drive(
                lambda share: arrival if share == 1 else track.pose_at(end - (1 - share) * dt, own),
                velocity,
                spin,
                cut,
            )
            return
        start = self.transform
        goal, self._goal = self._goal or start, None
        self._solid.drive(
            lambda share: goal if share == 1 else start.blend(goal, share),
            scaled(sub(goal.position, start.position), 1 / dt),
            scaled(turn_between(start.rotation, goal.rotation), 1 / dt),
            cut=False,
        )

    def _remove(self) -> None:
        self._stage.space.remove(self._solid)


class OnBody(Thing):
    """A named pose on a body, which goes when the body does."""

    def __init__(self, stage: Stage, settings: Point) -> None:
        self._body = stage.find(settings.body, Body, f'{self.noun} "{settings.name}": body')
        self._local = settings.pose
        self._last: Pose | None = None
        super().__init__(stage, settings)
        self._body._dependants.append(self._discard)

    @property
    def body(self) -> Body:
        return self._body

    @property
    def transform(self) -> Pose:
        return self._last or self._body.transform @ self._local

    def _remove(self) -> None:
        self._last = self.transform
        self._body._dependants.remove(self._discard)
