"""The ways to hold a body: on a spring, by a handle, and rigidly."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...math.transform import IDENTITY, ZERO, Pose, Vec, length, scaled, smoothstep, sub, unit
from ...physics.motors import Spring
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import TIME_SLACK
from ...scenario.grabs import GrabberSettings
from ..bodies.following import Follower, take_along
from ..entities.context import SimulationContext
from .grips import Grip
from .mount import Mount

# A hold point that ends a tick this far (m) from where it was expected has teleported.
_UNFORESEEN = 2.0
SETTLING = 0.25  # Seconds for an item to come into a hand that isn't exactly on it.


class Hold:
    """One grabber's hold on a body, until `end`. By itself it moves nothing, like a hand on a shoulder."""

    def __init__(
        self, context: SimulationContext, mount: Mount, settings: GrabberSettings, grip: Grip
    ) -> None:
        self._context, self._mount, self._settings = context, mount, settings
        self.grip, self.body = grip, grip.body
        self._far_since: float | None = None

    @property
    def carries(self) -> bool:
        """Whether the body goes with the grabber, and not the other way round."""
        return False

    def prepare(self) -> None:
        """Gets ready for a tick, before the clock moves on."""

    def pull(self) -> None:
        """Acts through the tick, once only the clock and the kinematic bodies have moved on."""

    def has_broken(self) -> bool:
        """Returns whether it has been too far from its grip for too long. Call it once all has moved."""
        settings, time = self._settings, self._context.time
        gap = math.dist(self.grip.transform.position, self._wanted())
        if not settings.break_distance or gap <= settings.break_distance:
            self._far_since = None
            return False
        if self._far_since is None:
            self._far_since = time
        return time - self._far_since >= settings.break_delay - TIME_SLACK

    def _wanted(self) -> Vec:
        return self._mount.hold_point.position

    def follow_teleport(self) -> None:
        """Takes the item along, when its holder is put somewhere at once."""

    def end(self) -> None:
        """Leaves the body to itself."""


class SpringHold(Hold):
    """Pulls a body along, weightless."""

    def __init__(
        self, context: SimulationContext, mount: Mount, settings: GrabberSettings, grip: Grip
    ) -> None:
        super().__init__(context, mount, settings, grip)
        self._spring = Spring(context.physics)
        # The hold point when it was last looked at, or where the step under way should take it.
        self._seen = mount.hold_point
        self._carried: list[RigidBody] = []
        self._revision = -1
        self._carry()

    @property
    def carries(self) -> bool:
        return True

    def _carry(self, keep: bool = True) -> None:
        """Makes all that is joined to the held body weightless, and lets it pass through the holder."""
        physics, holders = self._context.physics, self._mount.colliders()
        wanted = physics.joints.assembly(self.body.rigid_body) if keep else []
        wanted = [part for part in wanted if part not in holders]
        for parts, others, change in ((self._carried, wanted, -1), (wanted, self._carried, 1)):
            for part in parts:
                if part in others:
                    continue
                part.lifts += change
                if part.alive:
                    part.refresh_gravity()
                for holder in holders:
                    physics.contacts.count_ignored(part, holder, change)
        self._carried, self._revision = wanted, physics.joints.revision

    def prepare(self) -> None:
        self._seen = self._mount.hold_point

    def pull(self) -> None:
        if self._revision != self._context.physics.joints.revision:
            self._carry()
        end, body = self._mount.next_hold_point(), self.body
        if self._mount.is_teleporting():
            # It is put a tick short, since it still has this tick to travel.
            step = scaled(body.velocity, self._context.dt)
            self._put(Pose(sub(end.position, step), end.rotation), body.velocity)
        back = self.grip.local.inverse()
        self._spring.pull(self._carried, (self._seen @ back, end @ back), self._settings)
        self._seen = end

    def follow_teleport(self) -> None:
        """Takes the item along, but not through a wall."""
        mount, body, physics = self._mount, self.body, self._context.physics
        end, eye = mount.hold_point, mount.transform.position
        way = sub((end @ self._seen.inverse()).point(body.center_of_mass), eye)
        without: list[object] = [*self._carried, *mount.colliders()]
        if mount.parent:
            without.append(mount.parent.support())
        hit, distance = physics.contacts.first_hit(eye, unit(way), body.settings.layers, without)
        room = max(distance - body.rigid_body.reach, 0.0) if hit and distance else math.inf
        short = scaled(unit(way), max(length(way) - room, 0.0))
        velocity = mount.parent.point_velocity(end.position) if mount.parent else ZERO
        self._put(Pose(sub(end.position, short), end.rotation), velocity)
        self._seen = end

    def _put(self, place: Pose, velocity: Vec) -> None:
        """Moves what it carries at once, as the hold point has gone to `place`. What is anchored stays."""
        joints, body = self._context.physics.joints, self.body.rigid_body
        parts = joints.assembly(body)
        if joints.is_anchored(parts) or any(each in parts for each in self._mount.colliders()):
            return
        take_along(self._context, body, place @ self._seen.inverse(), velocity)
        self._seen = place

    def has_broken(self) -> bool:
        point = self._mount.hold_point
        # As when what its character stands on teleports to another place.
        if math.dist(point.position, self._seen.position) > _UNFORESEEN:
            self.follow_teleport()
        self._seen = point
        return super().has_broken()

    def end(self) -> None:
        self._carry(keep=False)
        self._spring.remove()


class HandleHold(Hold):
    """Pulls a door or a drawer by its grip alone, and leaves the rest to its joint."""

    def __init__(
        self, context: SimulationContext, mount: Mount, settings: GrabberSettings, grip: Grip
    ) -> None:
        super().__init__(context, mount, settings, grip)
        self._spring = Spring(context.physics)
        # A hand stays on the handle, so it is its character who pulls, from where that took hold.
        self._puller = mount.parent if settings.is_hand else None
        frame = self._puller.transform if self._puller else IDENTITY
        self._on_puller = frame.inverse().point(grip.transform.position)
        self._start = self._wanted()
        self._spare(1)

    def _spare(self, change: int) -> None:
        for holder in self._mount.colliders():
            self._context.physics.contacts.count_ignored(self.body.rigid_body, holder, change)

    def _wanted(self) -> Vec:
        return self._puller.transform.point(self._on_puller) if self._puller else super()._wanted()

    def prepare(self) -> None:
        self._start = self._wanted()

    def pull(self) -> None:
        if self._puller:
            end = self._puller.next_transform().point(self._on_puller)
        else:
            end = self._mount.next_hold_point().position
        start = end if self._mount.is_teleporting() else self._start
        self._spring.tug(
            self.body.rigid_body, self.grip.local.position, (start, end), self._settings
        )

    def end(self) -> None:
        self._spare(-1)
        self._spring.remove()


class Slip(NamedTuple):
    """A place that the grip comes to by a `factor` from 0 to 1, where the hand can't quite take it."""

    place: Pose
    factor: float


class RigidHold(Hold):
    """Keeps a body from striking its holder and, while it `leads`, exactly at the hold point."""

    def __init__(
        self, context: SimulationContext, mount: Mount, settings: GrabberSettings, grip: Grip
    ) -> None:
        super().__init__(context, mount, settings, grip)
        self._follower: Follower | None = None
        self.slip: Slip | None = None

    @property
    def carries(self) -> bool:
        return True

    @property
    def leads(self) -> bool:
        """Whether it is the one that moves the body."""
        return self._follower is not None

    def lead(self, ease: float) -> None:
        """Takes charge of the body, which comes to the hold point over `ease` (s)."""
        body, start = self.body.rigid_body, self._mount.hold_point
        self._follower, self.slip = (
            Follower(self._context, body, self.grip.local, start, ease),
            None,
        )
        self.follow(is_cut=False)

    def follow(self, is_cut: bool | None = None) -> None:
        """Puts the body in place, once its holder is."""
        physics, mount = self._context.physics, self._mount
        physics.passing.allow(physics.joints.assembly(self.body.rigid_body), mount.spared())
        if self._follower:
            wanted = self._follower.wanted(mount.hold_point)
            if self.slip:
                wanted = wanted.blend(self.slip.place, smoothstep(self.slip.factor))
            self._follower.put(
                wanted, mount.parent, mount.is_teleporting() if is_cut is None else is_cut
            )

    def has_broken(self) -> bool:
        return not self.leads and super().has_broken()

    def follow_teleport(self) -> None:
        self.follow(is_cut=True)

    def end(self) -> None:
        if self._follower:
            self.body.rigid_body.stop_steering()
