"""A kinematic body on another body, such as a turret on a tank. It adds no weight, and can't push back."""

from __future__ import annotations

from ...errors import RefusedError
from ...math.transform import ZERO, Pose, add, rotate
from ...physics.rigid_body import Solid
from ...scenario.bodies import BodySettings
from ..entities.entity import Stage
from .body import Body


class CarriedBody(Body):
    def __init__(self, stage: Stage, settings: BodySettings) -> None:
        self._parent = parent = stage.find(settings.parent, Body, f'body "{settings.name}": parent')
        super().__init__(stage, settings)
        self._back = parent.transform.inverse()
        parent._dependants.insert(0, self.destroy)
        while isinstance(parent, CarriedBody):
            parent = parent._parent
        self._spared = parent._solid if parent._solid.dynamic and self._solid.pieces else None
        if self._spared:
            stage.space.contacts.ignore(self._solid, self._spared)
        self._catch_up()

    def _vehicle(self) -> Solid:
        return self._solid if self._solid.pieces else self._parent._vehicle()

    def _check_free_to_move(self) -> None:
        raise RefusedError(
            f'{self.label} is carried by "{self._parent.name}"; give it a track to move it there'
        )

    def _as_authored(self) -> Pose:
        settings = self._settings
        return (
            settings.track.pose_at(self._stage.time, settings.rotation)
            if settings.track
            else settings.pose
        )

    def _drive(self) -> None:
        """Toward where its parent is heading, so that it meets what is in its way."""
        stage, track, start = self._stage, self._settings.track, self.transform
        goal = self._parent._next_pose() @ self._back @ self._as_authored()
        cut = track is not None and track.jumps_between(stage.time - stage.dt, stage.time)
        cut |= self._parent._was_cut()
        if cut:
            stage.mark_jump(self.name)
        self._solid.drive(
            lambda share: goal if share == 1 else start.blend(goal, share),
            self.velocity,
            self._solid.spin,
            cut,
        )

    def _catch_up(self) -> None:
        """Once its parent has really moved."""
        carrier, track = self._parent._solid, self._settings.track
        frame = carrier.pose @ self._back
        pose = frame @ self._as_authored()
        velocity, spin = track.velocity_at(self._stage.time) if track else (ZERO, ZERO)
        self._solid.correct(
            pose,
            add(carrier.velocity_at(pose.position), rotate(frame.rotation, velocity)),
            add(carrier.spin, rotate(frame.rotation, spin)),
        )

    def _remove(self) -> None:
        self._parent._dependants.remove(self.destroy)
        if self._spared:
            self._stage.space.contacts.restore(self._solid, self._spared)
        super()._remove()
