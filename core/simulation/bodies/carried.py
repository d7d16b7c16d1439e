"""A kinematic body on another body, such as a turret on a tank. It adds no weight, and can't push back."""

from __future__ import annotations

from ...errors import RefusedError
from ...math.transform import ZERO, Pose, add, rotate
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import BodySettings
from ..entities.context import SimulationContext
from .body import Body, straight_path


class CarriedBody(Body):
    """A kinematic body whose pose and track are carried along by a parent body."""

    def __init__(self, context: SimulationContext, settings: BodySettings) -> None:
        parent = Body.find_in(context, settings.parent, f'body "{settings.name}": parent')
        self._parent = parent
        super().__init__(context, settings)
        self._back = parent.transform.inverse()
        parent.on_discard.insert(0, self.destroy)
        while isinstance(parent, CarriedBody):
            parent = parent._parent
        # The dynamic body that it is mounted on, which it mustn't collide with.
        self._spared: RigidBody | None = None
        if parent.rigid_body.dynamic and self.rigid_body.pieces:
            self._spared = parent.rigid_body
            context.physics.contacts.ignore(self.rigid_body, self._spared)
        self.catch_up()

    def vehicle(self) -> RigidBody:
        return self.rigid_body if self.rigid_body.pieces else self._parent.vehicle()

    def _check_free_to_move(self) -> None:
        raise RefusedError(
            f'{self.label} is carried by "{self._parent.name}"; give it a track to move it there'
        )

    def _as_authored(self) -> Pose:
        """Returns where it would be now if its parent had stayed still."""
        settings = self.settings
        if settings.track:
            return settings.track.pose_at(self._context.time, settings.rotation)
        return settings.pose

    def drive(self) -> None:
        """Sets its path toward where its parent is heading, so that it meets what is in its way."""
        context, start = self._context, self.transform
        goal = self._parent.next_transform() @ self._back @ self._as_authored()
        teleport = context.teleports_now(self.settings.track) or self._parent.is_teleporting()
        if teleport:
            context.mark_teleport(self.name)
        body = self.rigid_body
        body.drive(straight_path(start, goal), self.velocity, body.angular_velocity, teleport)

    def catch_up(self) -> None:
        """Puts it exactly in place on its parent, once that has really moved."""
        carrier, track = self._parent.rigid_body, self.settings.track
        moved = carrier.pose @ self._back
        pose = moved @ self._as_authored()
        linear, angular = track.velocity_at(self._context.time) if track else (ZERO, ZERO)
        linear = add(carrier.velocity_at(pose.position), rotate(moved.rotation, linear))
        angular = add(carrier.angular_velocity, rotate(moved.rotation, angular))
        self.rigid_body.correct(pose, linear, angular)

    def _remove(self) -> None:
        self._parent.on_discard.remove(self.destroy)
        if self._spared:
            self._context.physics.contacts.restore(self.rigid_body, self._spared)
        super()._remove()
