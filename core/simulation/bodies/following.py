"""Bodies that go exactly where a hand or a bone takes them."""

from __future__ import annotations

from ...math import transform as tf
from ...math.transform import IDENTITY, ZERO, Pose, Vec, add, scaled
from ...physics import welds
from ...physics.rigid_body import RigidBody
from ..entities.context import SimulationContext
from ..entities.grabber_parent import GrabberParent


class Trail:
    """The last few poses of something that is only ever put in place, which give its velocities."""

    def __init__(self, context: SimulationContext) -> None:
        self._context = context
        self._poses: dict[int, Pose] = {}

    def velocities(self, pose: Pose, is_cut: bool) -> tuple[Vec, Vec] | None:
        """Takes its pose at this tick. Returns m/s and rad/s, unless it has no pose to go on from."""
        tick, rate = self._context.tick, self._context.settings.rate
        earlier = () if is_cut else (tick - 2, tick - 1)
        self._poses = {at: self._poses[at] for at in earlier if at in self._poses} | {tick: pose}
        if tick - 1 not in self._poses:
            return None
        linear, angular = _change(self._poses[tick - 1], pose)
        if tick - 2 in self._poses:
            # One tick's change alone is the velocity of half a tick ago.
            before, turned = _change(self._poses[tick - 2], self._poses[tick - 1])
            linear, angular = tf.lerp(before, linear, 1.5), tf.lerp(turned, angular, 1.5)
        return scaled(linear, rate), scaled(angular, rate)


def _change(before: Pose, after: Pose) -> tuple[Vec, Vec]:
    moved = tf.sub(after.position, before.position)
    return moved, tf.rotation_between(before.rotation, after.rotation)


class Follower:
    """Keeps a frame on a dynamic body at a moving pose. It closes the gap that it starts with smoothly."""

    def __init__(
        self, context: SimulationContext, body: RigidBody, frame: Pose, start: Pose, ease: float
    ) -> None:
        self._context, self.body, self._frame = context, body, frame
        self._trail = Trail(context)
        self.settle_from(start, ease)

    def settle_from(self, leader: Pose, ease: float) -> None:
        """Has it come to the pose that it follows, which is `leader` now, over `ease` (s)."""
        self._gap = leader.inverse() @ self.body.pose @ self._frame
        self._start, self._ease = self._context.time, ease

    def wanted(self, leader: Pose) -> Pose:
        """Returns where its frame belongs now."""
        since = self._context.time - self._start
        if since >= self._ease:
            return leader
        return leader @ self._gap.blend(IDENTITY, tf.smoothstep(since / self._ease))

    def put(self, frame: Pose, carrier: GrabberParent | None, is_cut: bool) -> None:
        """Puts its frame at a pose. At a cut, it goes on with the velocity of its `carrier`."""
        body, context = self.body, self._context
        pose = frame @ self._frame.inverse()
        centre = body.group_inertia.centre
        velocity, spin = body.velocity_at(body.pose.point(centre)), body.angular_velocity
        if is_cut:
            velocity, spin = carrier.point_velocity(frame.position) if carrier else ZERO, ZERO
            take_along(context, body, pose @ body.pose.inverse(), velocity)
        if rates := self._trail.velocities(pose, is_cut):
            spin = rates[1]
            velocity = add(rates[0], tf.cross(spin, tf.rotate(pose.rotation, centre)))
        body.steer(pose, velocity, spin)


def take_along(context: SimulationContext, body: RigidBody, move: Pose, velocity: Vec) -> None:
    """Moves a body at once, with all that is joined to it."""
    parts = context.physics.joints.assembly(body)
    welds.shift(context.physics, parts, move)
    for part in parts:
        part.set_velocity(velocity, ZERO)
        context.mark_teleport(part.name)
