"""A kinematic body on another body, such as a turret on a tank. It adds no weight, and can't push back."""

from __future__ import annotations

from ...errors import RefusedError
from ...math.transform import ZERO, Pose, add, rotate
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import BodySettings
from ..entities.entity import SimulationContext
from .body import Body


class CarriedBody(Body):
    def __init__(self, context: SimulationContext, settings: BodySettings) -> None:
        self._parent = parent = context.find(
            settings.parent, Body, f'body "{settings.name}": parent'
        )
        super().__init__(context, settings)
        self._back = parent.transform.inverse()
        parent._dependants.insert(0, self.destroy)
        while isinstance(parent, CarriedBody):
            parent = parent._parent
        self._spared = (
            parent.rigid_body if parent.rigid_body.dynamic and self.rigid_body.pieces else None
        )
        if self._spared:
            context.physics.contacts.ignore(self.rigid_body, self._spared)
        self._catch_up()

    def _vehicle(self) -> RigidBody:
        return self.rigid_body if self.rigid_body.pieces else self._parent._vehicle()

    def _check_free_to_move(self) -> None:
        raise RefusedError(
            f'{self.label} is carried by "{self._parent.name}"; give it a track to move it there'
        )

    def _as_authored(self) -> Pose:
        settings = self._settings
        return (
            settings.track.pose_at(self._context.time, settings.rotation)
            if settings.track
            else settings.pose
        )

    def _drive(self) -> None:
        """Toward where its parent is heading, so that it meets what is in its way."""
        context, track, start = self._context, self._settings.track, self.transform
        goal = self._parent._next_pose() @ self._back @ self._as_authored()
        cut = track is not None and track.teleports_between(context.time - context.dt, context.time)
        cut |= self._parent._was_cut()
        if cut:
            context.mark_teleport(self.name)
        self.rigid_body.drive(
            lambda factor: goal if factor == 1 else start.blend(goal, factor),
            self.velocity,
            self.rigid_body.angular_velocity,
            cut,
        )

    def _catch_up(self) -> None:
        """Once its parent has really moved."""
        carrier, track = self._parent.rigid_body, self._settings.track
        frame = carrier.pose @ self._back
        pose = frame @ self._as_authored()
        velocity, angular_velocity = (
            track.velocity_at(self._context.time) if track else (ZERO, ZERO)
        )
        self.rigid_body.correct(
            pose,
            add(carrier.velocity_at(pose.position), rotate(frame.rotation, velocity)),
            add(carrier.angular_velocity, rotate(frame.rotation, angular_velocity)),
        )

    def _remove(self) -> None:
        self._parent._dependants.remove(self.destroy)
        if self._spared:
            self._context.physics.contacts.restore(self.rigid_body, self._spared)
        super()._remove()
