"""Live grab points and grabbers."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

from ...errors import InvalidValueError, RefusedError
from ...math.transform import IDENTITY, ZERO, Pose, Vec, X, length, rotate, scaled, sub, unit
from ...physics import welds
from ...physics.capsule import CharacterProxy
from ...physics.joints import total_mass
from ...physics.motors import Spring
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import IMPULSE, TIME_SLACK, VELOCITY, Owner
from ...scenario.grabs import GrabberSettings, GrabPointSettings
from ..bodies.body import Body, OnBody
from ..entities.context import SimulationContext
from ..entities.entity import Entity, command
from ..entities.grabber_parent import GrabberParent
from .choice import best_point, generated_points

# A hold point that ends a tick this far (m) from where it was expected has teleported.
_UNFORESEEN = 2.0


class GrabPoint(OnBody):
    """A place on a body where a grabber takes hold, coming along the point's +X."""

    noun = "grab point"
    settings: GrabPointSettings


class Hands:
    """What all the grabbers of a world share."""

    def __init__(self) -> None:
        self.points: dict[Body, list[GrabPoint]] = {}
        self.holders: dict[Body, Grabber] = {}


@dataclass(eq=False)
class _Hold:
    body: Body
    point: GrabPoint | None
    local: Pose
    spring: Spring
    seen: Pose  # The hold point when it was last looked at, or where the step under way should take it.
    carried: list[RigidBody] = field(default_factory=list)
    revision: int = -1
    far_since: float | None = None


class Grabber(Entity):
    """Picks up what its +X points at, and holds it on a spring."""

    noun = "grabber"
    settings: GrabberSettings

    def __init__(self, context: SimulationContext, settings: GrabberSettings, hands: Hands) -> None:
        title, place = f'grabber "{settings.name}"', settings.attach_to.body
        self._parent: GrabberParent | None = None
        if settings.parent:
            self._parent = GrabberParent.find_in(context, settings.parent, f"{title}: parent")
        self._anchor: Body | None = None
        if isinstance(place, str):
            self._anchor = Body.find_in(context, place, f"{title}: attach_to")
        settings.check_fit(context.settings.rate, self._anchor.motion if self._anchor else None)
        super().__init__(context, settings)
        self._hands = hands
        self._placed: Pose | None = None
        self._goal: Pose | None = None
        self._hold: _Hold | None = None
        self._owners = [owner for owner in dict.fromkeys((self._parent, self._anchor)) if owner]
        for owner in self._owners:
            owner.on_discard.insert(0, self._discard)
            owner.on_teleport.append(self._follow_teleport)

    @property
    def parent(self) -> GrabberParent | None:
        """The body or character that it is on, if any."""
        return self._parent

    @property
    def held_body(self) -> Body | None:
        """The body that it holds, if any."""
        return self._hold.body if self._hold else None

    @property
    def held_point(self) -> GrabPoint | None:
        """The grab point that it holds by. None also when the point is a generated one."""
        return self._hold.point if self._hold else None

    @property
    def transform(self) -> Pose:
        """Its position (m) and rotation in the world."""
        return self._last or self._pose_on(self._parent.transform if self._parent else IDENTITY)

    @property
    def hold_point(self) -> Pose:
        """The position (m) and rotation in the world that it pulls the held point toward."""
        return self._hold_point(self.transform)

    @command
    def move_to(self, /, position: Vec | None = None, **rotation: Any) -> None:
        """Has it arrive at a pose on its parent at the next tick. What is left out stays."""
        if self.settings.track or self.settings.local_track:
            raise RefusedError(f"{self.label} follows its track, so it can't be moved")
        self._goal = self._moved(self._local, position, rotation)

    @command
    def grab(self) -> Body:
        """Takes and returns the first body along its +X, or raises `RefusedError` saying why not."""
        if self._hold:
            held = self._hold.body.name
            raise RefusedError(f'{self.label} already holds "{held}"; drop that first')
        body = self._aimed_at()
        points = [point for point in self._hands.points.get(body, ()) if point.is_valid]
        poses = [point.settings.pose for point in points] or self._any_side_of(body)
        reach, frame = self.settings.max_grab_point_distance, body.transform
        in_world = [frame @ pose for pose in poses]
        best = best_point(in_world, self.transform, self.hold_point.position, reach)
        if best is None:
            raise RefusedError(
                f'"{body.name}" has no grab point within {reach:g} m of {self.label}; move closer, '
                "or raise max_grab_point_distance"
            )
        point = points[best] if points else None
        self._hold = _Hold(body, point, poses[best], Spring(self._context.physics), self.hold_point)
        self._hands.holders[body] = self
        body.on_discard.insert(0, self.drop)
        self._carry(self._hold)
        self._context.emit("grab", self.name, body.name, point=point.name if point else None)
        return body

    @command
    def drop(self) -> None:
        """Lets go. What it held keeps its velocity. Harmless when it is empty."""
        self._release("drop")

    @command
    def throw(self, velocity: Vec | None = None, impulse: Vec | None = None) -> None:
        """Lets go, adding a velocity (m/s) or an impulse (N·s) given in the grabber's axes."""
        if (velocity is None) == (impulse is None):
            raise InvalidValueError(
                f"{self.label}: a throw needs velocity or impulse, but not both"
            )
        if impulse is None:
            given = self._read("velocity", VELOCITY, velocity)
        else:
            given = self._read("impulse", IMPULSE, impulse)
        if self._hold is None:
            raise RefusedError(f"{self.label} holds nothing to throw")
        parts = self._context.physics.joints.assembly(self._hold.body.rigid_body)
        factor = 1 if impulse is None else 1 / total_mass(parts)
        change = scaled(rotate(self.rotation, given), factor)
        if length(change) > 2 * VELOCITY.high:
            raise RefusedError(
                f"that impulse would throw it at over {VELOCITY.high:g} m/s; use less"
            )
        self._release("throw")
        for part in parts:
            part.apply_impulse(scaled(change, part.inertia.mass), part.centre)

    @property
    def _local(self) -> Pose:
        """Its pose on its parent, worked out afresh since a character's eyes go down as it crouches."""
        settings = self.settings
        usual = self._parent.grabber_mount() if self._parent and not settings.track else IDENTITY
        own = Pose(settings.position or usual.position, settings.rotation or usual.rotation)
        return self._placed or own

    def _pose_on(self, parent: Pose) -> Pose:
        settings, time = self.settings, self._context.time
        if settings.track:
            return settings.track.pose_at(time, self._local.rotation)
        if settings.local_track:
            return parent @ settings.local_track.pose_at(time, self._local.rotation)
        return (parent @ self._parent.gaze() if self._parent else parent) @ self._local

    def _hold_point(self, own: Pose) -> Pose:
        place = self.settings.attach_to
        if self._anchor:
            return self._anchor.transform @ place.pose
        return own @ place.pose if place.body is Owner.BODY else place.pose

    def _aimed_at(self) -> Body:
        pose, contacts = self.transform, self._context.physics.contacts
        without: list[object] = [owner.collider() for owner in self._owners]
        ray = pose.position, rotate(pose.rotation, X), self.settings.layers
        hit, distance = contacts.first_hit(*ray, without)
        under = self._parent.support() if self._parent else None
        if hit is under and distance == 0:  # It rides inside that body's hull.
            hit, distance = contacts.first_hit(*ray, [*without, hit])
        if hit is None:
            raise RefusedError(f"{self.label} points at nothing; aim its +X axis at a dynamic body")
        if isinstance(hit, CharacterProxy):
            raise RefusedError(f"a character is in the way of {self.label}")
        body = Body.find_in(self._context, hit.name, self.label)
        if not hit.dynamic:
            raise RefusedError(
                f'the first thing that {self.label} points at is "{hit.name}", which is {body.motion}'
            )
        if holder := self._hands.holders.get(body):
            raise RefusedError(f'"{hit.name}" is already held by "{holder.name}"')
        if under and under in self._context.physics.joints.assembly(hit):
            raise RefusedError(f'{self.label} can\'t take "{hit.name}", which its character is on')
        return body

    def _any_side_of(self, body: Body) -> list[Pose]:
        bounds, limit = body.settings.shape.bounds(), self.settings.grab_any_object_with_size
        size = (bounds[1] - bounds[0]).max()
        if size > limit + 1e-6:
            raise RefusedError(
                f'"{body.name}" has no grab point and is {size:.2f} m across, over the {limit:g} m '
                f"that {self.label} takes without one; add a grab point"
            )
        return generated_points(bounds)

    def _carry(self, hold: _Hold, keep: bool = True) -> None:
        """Makes all that is joined to the held body weightless, and lets it pass through the holder."""
        physics = self._context.physics
        holders = [owner.collider() for owner in self._owners]
        wanted = physics.joints.assembly(hold.body.rigid_body) if keep else []
        wanted = [part for part in wanted if part not in holders]
        for parts, others, change in ((hold.carried, wanted, -1), (wanted, hold.carried, 1)):
            for part in parts:
                if part in others:
                    continue
                part.lifts += change
                if part.alive:
                    part.refresh_gravity()
                for holder in holders:
                    physics.contacts.count_ignored(part, holder, change)
        hold.carried, hold.revision = wanted, physics.joints.revision

    def prepare(self) -> None:
        """Notes where the hold point starts the tick, before the clock moves on."""
        if self._hold:
            self._hold.seen = self.hold_point

    def pull(self) -> None:
        """Sets the spring for the tick, once only the clock and the kinematic bodies have moved on."""
        if self._goal:
            self._placed, self._goal = self._goal, None
        hold = self._hold
        if hold is None:
            return
        if hold.revision != self._context.physics.joints.revision:
            self._carry(hold)
        parent = self._parent.next_transform() if self._parent else IDENTITY
        end = self._hold_point(self._pose_on(parent))
        if self._is_teleporting():
            # It is put a tick short, since it still has this tick to travel.
            step = scaled(hold.body.velocity, self._context.dt)
            self._put(hold, Pose(sub(end.position, step), end.rotation), hold.body.velocity)
        back = hold.local.inverse()
        hold.spring.pull(hold.carried, (hold.seen @ back, end @ back), self.settings)
        hold.seen = end

    def _is_teleporting(self) -> bool:
        own = self._context.teleports_now(self.settings.track or self.settings.local_track)
        return own or any(owner.is_teleporting() for owner in self._owners)

    def _follow_teleport(self) -> None:
        """Takes the item along, but not through a wall, when its character is put somewhere at once."""
        hold = self._hold
        if hold is None:
            return
        end, eye, physics = self.hold_point, self.position, self._context.physics
        way = sub((end @ hold.seen.inverse()).point(hold.body.center_of_mass), eye)
        without: list[object] = [*hold.carried, *(owner.collider() for owner in self._owners)]
        if self._parent:
            without.append(self._parent.support())
        layers = hold.body.settings.layers
        hit, distance = physics.contacts.first_hit(eye, unit(way), layers, without)
        room = max(distance - hold.body.rigid_body.reach, 0.0) if hit and distance else math.inf
        short = scaled(unit(way), max(length(way) - room, 0.0))
        velocity = self._parent.point_velocity(end.position) if self._parent else ZERO
        self._put(hold, Pose(sub(end.position, short), end.rotation), velocity)
        hold.seen = end

    def _put(self, hold: _Hold, place: Pose, velocity: Vec) -> None:
        """Moves what it carries at once, as the hold point has gone to `place`. What is anchored stays."""
        physics = self._context.physics
        parts = physics.joints.assembly(hold.body.rigid_body)
        if physics.joints.is_anchored(parts) or any(o.collider() in parts for o in self._owners):
            return
        welds.shift(physics, parts, place @ hold.seen.inverse())
        for part in parts:
            part.set_velocity(velocity, ZERO)
            self._context.mark_teleport(part.name)
        hold.seen = place

    def advance(self) -> None:
        """Lets go of what has been out of reach for too long. Runs after everything has moved."""
        hold, settings, time = self._hold, self.settings, self._context.time
        if hold is None:
            return
        point = self.hold_point
        # As when what its character stands on teleports to another place.
        if math.dist(point.position, hold.seen.position) > _UNFORESEEN:
            self._follow_teleport()
        hold.seen = point
        if not settings.break_distance:
            return
        gap = math.dist(hold.body.transform.point(hold.local.position), point.position)
        if gap <= settings.break_distance:
            hold.far_since = None
            return
        if hold.far_since is None:
            hold.far_since = time
        if time - hold.far_since >= settings.break_delay - TIME_SLACK:
            self._release("grab_break")

    def _release(self, event: str) -> None:
        hold, self._hold = self._hold, None
        if hold:
            self._carry(hold, keep=False)
            hold.spring.remove()
            hold.body.on_discard.remove(self.drop)
            del self._hands.holders[hold.body]
            self._context.emit(event, self.name, hold.body.name)

    def _remove(self) -> None:
        self.drop()
        for owner in self._owners:
            owner.on_discard.remove(self._discard)
            owner.on_teleport.remove(self._follow_teleport)
