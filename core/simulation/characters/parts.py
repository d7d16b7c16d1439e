"""The parts of a character that sockets, seats and grab points are on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...errors import RefusedError
from ...math import transform as tf
from ...math.transform import ZERO, Pose
from ...physics.capsule import CharacterProxy
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import BodySettings
from ...scenario.shapes import NoShape
from ...skeleton.layering import Posture
from ..bodies.body import Body, straight_path
from ..bodies.following import Trail
from ..entities.context import SimulationContext

if TYPE_CHECKING:
    from .state import CharacterState


class Part(Body):
    """A kinematic body with no shape, which follows a node as it is posed."""

    is_listed = False

    def __init__(
        self,
        context: SimulationContext,
        owner: CharacterState,
        node: str,
        bone: str | None,
        authored: Posture,
    ) -> None:
        """It starts as `authored`, since that is the pose in which things were built mated to it."""
        self.owner, self._node, self._bone = owner, node, bone
        self._trail = Trail(context)
        position, rotation = self._pose_in(authored)
        settings = BodySettings(
            name=owner.name,
            motion="kinematic",
            shape=NoShape(),
            position=position,
            rotation=rotation,
        )
        super().__init__(context, settings)
        self.rigid_body.set_velocity(owner.point_velocity(position), ZERO)
        owner.on_discard.append(self._discard)

    def _pose_in(self, posture: Posture) -> Pose:
        return self.owner.transform @ posture.node(self._node, self._bone).scaled(self.owner.scale)

    def destroy(self) -> None:
        raise RefusedError(f"this is a part of {self.owner.label}; destroy that instead")

    def _check_free_to_move(self) -> None:
        raise RefusedError(f"this is a part of {self.owner.label}, and goes where that does")

    def spared(self) -> list[RigidBody | CharacterProxy]:
        return self.owner.spared()

    def is_teleporting(self) -> bool:
        return self.owner.is_teleporting() or super().is_teleporting()

    def forecast(self, time: float) -> Pose:
        return self.owner.forecast(time) @ self.owner.transform.inverse() @ self.transform

    def drive(self) -> None:
        """Has it go on as it was, for whatever swings from it. Its pose isn't known until later."""
        start, dt, spin = self.transform, self._context.dt, self.rigid_body.angular_velocity
        turn = tf.from_rotation_vector(tf.scaled(spin, dt))
        end = Pose(tf.add(start.position, self.velocity, dt), tf.multiply(turn, start.rotation))
        self.rigid_body.drive(straight_path(start, end), self.velocity, spin, teleport=False)

    def catch_up(self) -> None:
        """Puts it exactly in place, once its owner has been posed."""
        pose = self._pose_in(self.owner.posture())
        rates = self._trail.velocities(pose, self.is_teleporting())
        linear, angular = rates or (self.owner.point_velocity(pose.position), ZERO)
        self.rigid_body.drive(straight_path(pose, pose), linear, angular, teleport=True)
