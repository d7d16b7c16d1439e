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
        # The dynamic body that it is mounted on, which it mustn't collide with.
        self._spared: RigidBody | None = None
        for carrier in self._carriers():
            carrier.on_dynamic.append(self._spare_carrier)
        self.on_dynamic.append(self._come_off)
        self._spare_carrier()
        self.catch_up()

    def _carriers(self) -> list[Body]:
        """Returns its parent, and whatever carries that in turn."""
        parent = self._parent
        if isinstance(parent, CarriedBody) and parent.motion == "kinematic":
            return [parent, *parent._carriers()]
        return [parent]

    def is_carried_by(self, body: Body) -> bool:
        """Returns whether it goes along with a body, directly or through others."""
        return self.motion == "kinematic" and body in self._carriers()

    def _spare_carrier(self) -> None:
        self._stop_sparing()
        carrier = self._carriers()[-1].rigid_body
        if (
            self.is_valid
            and self.motion == "kinematic"
            and carrier.dynamic
            and self.rigid_body.pieces
        ):
            self._spared = carrier
            self._context.physics.contacts.ignore(carrier, self.rigid_body)

    def _stop_sparing(self) -> None:
        if self._spared:
            self._context.physics.contacts.restore(self._spared, self.rigid_body)
        self._spared = None

    def _come_off(self) -> None:
        self._parent.on_discard.remove(self.destroy)
        self._stop_sparing()
        physics, own = self._context.physics, self.rigid_body
        carriers = (carrier.rigid_body for carrier in self._carriers())
        sunk_in = [each for each in carriers if physics.contacts.is_deep_in(own, each)]
        physics.passing.allow([own], sunk_in)

    def vehicle(self) -> RigidBody:
        return self.rigid_body if self.rigid_body.pieces else self._parent.vehicle()

    def bearer(self) -> RigidBody | None:
        return super().bearer() or self._parent.bearer()

    def forecast(self, time: float) -> Pose:
        if self.motion == "dynamic":
            return super().forecast(time)
        return self._parent.forecast(time) @ self._back @ self._as_authored(time)

    def _check_free_to_move(self) -> None:
        raise RefusedError(
            f'{self.label} is carried by "{self._parent.name}"; give it a track to move it there'
        )

    def _as_authored(self, time: float) -> Pose:
        """Returns where it would be at a time (s) if its parent had stayed still."""
        settings = self.settings
        if settings.track:
            return settings.track.pose_at(time, settings.rotation)
        return settings.pose

    def drive(self) -> None:
        """Sets its path toward where its parent is heading, so that it meets what is in its way."""
        context, start = self._context, self.transform
        goal = self._parent.next_transform() @ self._back @ self._as_authored(context.time)
        teleport = context.teleports_now(self.settings.track) or self._parent.is_teleporting()
        if teleport:
            context.mark_teleport(self.name)
        body = self.rigid_body
        body.drive(straight_path(start, goal), self.velocity, body.angular_velocity, teleport)

    def catch_up(self, at_once: bool = False) -> None:
        """Puts it exactly in place on its parent, once that has moved or been put somewhere `at_once`."""
        carrier, track = self._parent.rigid_body, self.settings.track
        moved = carrier.pose @ self._back
        pose = moved @ self._as_authored(self._context.time)
        linear, angular = track.velocity_at(self._context.time) if track else (ZERO, ZERO)
        linear = add(carrier.velocity_at(pose.position), rotate(moved.rotation, linear))
        angular = add(carrier.angular_velocity, rotate(moved.rotation, angular))
        if at_once:
            self.rigid_body.drive(lambda _: pose, linear, angular, teleport=True)
        else:
            self.rigid_body.correct(pose, linear, angular)

    def _remove(self) -> None:
        if self.motion == "kinematic":
            self._parent.on_discard.remove(self.destroy)
        self._stop_sparing()
        super()._remove()
