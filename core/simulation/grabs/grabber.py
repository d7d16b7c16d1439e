"""A live grabber: taking hold, passing on, and letting go."""

from __future__ import annotations

import math
from typing import Any

from ...errors import InvalidValueError, RefusedError
from ...math.transform import Pose, Vec, X, length, rotate, scaled
from ...physics.capsule import CharacterProxy
from ...physics.joints import total_mass
from ...scenario.bodies import IMPULSE, SECONDS, VELOCITY
from ...scenario.cues import FLIGHT_TIME, REACH_EASE
from ...scenario.grabs import GrabberSettings
from ...settings.value_types import Vector
from ..bodies.body import Body
from ..entities.context import SimulationContext
from ..entities.entity import Entity, command
from ..entities.grabber_parent import GrabberParent
from .choice import best_point, generated_points
from .flight import Flight, ThrowTarget, speed_up
from .grips import GrabPoint, Grip
from .holdings import Holdings
from .holds import HandleHold, Hold, RigidHold, SpringHold
from .mount import Mount

Target = Entity | str | None


class Grabber(Entity):
    """Picks things up, and holds them on a spring or rigidly. With a `hand`, it is a character's."""

    noun = "grabber"
    settings: GrabberSettings

    def __init__(
        self,
        context: SimulationContext,
        settings: GrabberSettings,
        holdings: Holdings,
        mount: Mount,
    ) -> None:
        super().__init__(context, settings)
        self._holdings, self.mount = holdings, mount
        for owner in mount.owners:
            owner.on_discard.insert(0, self._discard)
            owner.on_teleport.append(self._follow_teleport)

    @property
    def parent(self) -> GrabberParent | None:
        """The body or character that it is on, if any."""
        return self.mount.parent

    @property
    def hold(self) -> Hold | None:
        """How it holds what it holds, if anything."""
        return self._holdings.holds.get(self)

    @property
    def held_body(self) -> Body | None:
        """The body that it holds, if any."""
        return self.hold.body if self.hold else None

    @property
    def held_point(self) -> GrabPoint | None:
        """The grab point that it holds by. None also when the point is a generated one."""
        return self.hold.grip.point if self.hold else None

    @property
    def transform(self) -> Pose:
        """Its position (m) and rotation in the world."""
        return self._last or self.mount.transform

    @property
    def hold_point(self) -> Pose:
        """The position (m) and rotation in the world that it pulls the held point toward."""
        return self.mount.hold_point

    def forecast(self, time: float) -> Pose:
        return self.mount.forecast(time)

    @command
    def move_to(self, /, position: Vec | None = None, **rotation: Any) -> None:
        """Has it arrive at a pose on its parent at the next tick. What is left out stays."""
        self.mount.head_for(self._moved(self.mount.local, position, rotation))

    @command
    def grab(self, target: Target = None, ease: float | None = None) -> Body:
        """Takes and returns a body or a grab point's, or else the first body along its +X.

        A rigid hold draws it in over `ease` (s). Raises `RefusedError` saying why not.
        """
        ease = REACH_EASE if ease is None else self._read("ease", SECONDS, ease)
        self._check_empty()
        found = self._find(target) if target else self._aimed_at()
        self._check_movable(found.body if isinstance(found, GrabPoint) else found)
        grip = self.choose_grip(found)
        self.check_reach(grip)
        self.take(grip, ease, pulls_out=bool(target))
        self._announce(grip)
        return grip.body

    @command
    def give(self, target: Grabber | str, ease: float | None = None) -> None:
        """Lets go, as another grabber takes the item. A rigid hold draws it in over `ease` (s)."""
        ease = REACH_EASE if ease is None else self._read("ease", SECONDS, ease)
        hold, taker = self._holding("give"), self._taker(target)
        if taker.held_body is not hold.body:
            try:
                grip = taker.choose_grip(hold.body)
                taker.check_reach(grip)
            except RefusedError:
                self.recover()
                taker.recover()
                raise
            taker.take(grip, ease, pulls_out=False)
        self._release(None)
        self._context.emit("give", self.name, taker.name, item=hold.body.name)

    def begin_give(self, duration: float, target: Grabber | str) -> None:
        """Has another grabber get ready to take the item, so many seconds from now."""
        hold, taker = self._holding("give"), self._taker(target)
        if taker.held_body is not hold.body:
            self._offer(hold.grip, taker, taker.choose_grip(hold.body), duration)

    def _offer(self, own: Grip, taker: Grabber, taken: Grip, duration: float) -> None:
        taker.reach_for(taken, duration)

    def reach_for(self, grip: Grip, duration: float) -> None:
        """Brings a hand to a grip over so many seconds. Any other grabber stays where it is."""

    def recover(self) -> None:
        """Has a hand go back from a reach."""

    @command
    def put_down(
        self, target: Target = None, position: Vec | None = None, ease: float | None = None
    ) -> None:
        """Has a hand set what it holds on a surface or in a socket, taking `ease` (s) to reach there."""
        raise RefusedError(f"{self.label} is no character's hand, so it can't reach; use drop")

    @command
    def drop(self) -> None:
        """Lets go. What it held keeps its velocity. Harmless when it is empty."""
        self._release("drop")

    @command
    def throw(
        self,
        velocity: Vec | None = None,
        impulse: Vec | None = None,
        *,
        target: Target = None,
        position: Vec | None = None,
        flight_time: float | None = None,
    ) -> None:
        """Lets go, adding a velocity (m/s) or an impulse (N·s) given in the grabber's axes.

        Or sends the item's centre to a `target` or a `position` in the world, in `flight_time` (s).
        """
        if sum(each is not None for each in (velocity, impulse, target, position)) != 1:
            raise InvalidValueError(
                f"{self.label}: a throw needs velocity or impulse, but not both; or else one of "
                "target and position"
            )
        if target is not None or position is not None:
            self._throw_at(self._aim(target, position), flight_time)
            return
        if flight_time is not None:
            raise InvalidValueError(
                f"{self.label}: flight_time is for a throw at a target or a position"
            )
        if impulse is None:
            given = self._read("velocity", VELOCITY, velocity)
        else:
            given = self._read("impulse", IMPULSE, impulse)
        parts = self._context.physics.joints.assembly(self._holding("throw").body.rigid_body)
        factor = 1 if impulse is None else 1 / total_mass(parts)
        change = scaled(rotate(self.rotation, given), factor)
        if length(change) > 2 * VELOCITY.high:
            raise RefusedError(
                f"that impulse would throw it at over {VELOCITY.high:g} m/s; use less"
            )
        self._release_all("throw")
        speed_up(parts, change)

    def _aim(self, target: Target, position: Vec | None) -> ThrowTarget:
        if target is None:
            return ThrowTarget(None, self._read("position", Vector(), position))
        return ThrowTarget(
            Entity.find_in(self._context, target, f"{self.label}: what it throws at")
        )

    def _throw_at(self, aim: ThrowTarget, flight_time: float | None) -> None:
        if flight_time is not None:
            flight_time = self._read("flight_time", FLIGHT_TIME, flight_time)
        body, physics = self._holding("throw").body, self._context.physics
        if aim.target is body or getattr(aim.target, "body", None) is body:
            raise RefusedError(f'{self.label} can\'t throw "{body.name}" at itself; aim at another')
        flight = Flight(self._context, body.rigid_body, aim, flight_time)
        self._release_all("throw")
        parts = physics.joints.assembly(body.rigid_body)
        # It mustn't strike the thrower, nor one who is to catch it.
        physics.passing.allow(parts, self.mount.spared(), flight.time_left)
        if isinstance(aim.target, Grabber):
            physics.passing.allow(parts, aim.target.mount.colliders(), flight.time_left)
        flight.launch()
        self._holdings.flights.append(flight)

    def _check_empty(self) -> None:
        if held := self.held_body:
            raise RefusedError(f'{self.label} already holds "{held.name}"; drop that first')

    def _holding(self, wish: str) -> Hold:
        if self.hold is None or self.hold.body.motion != "dynamic":
            raise RefusedError(f"{self.label} holds nothing to {wish}")
        return self.hold

    def _taker(self, target: Grabber | str) -> Grabber:
        taker = Grabber.find_in(self._context, target, f"{self.label}: whom it gives to")
        if taker is self:
            raise RefusedError(f"{self.label} can't give to itself; name another grabber")
        if taker.held_body is not self.held_body:
            taker._check_empty()
        return taker

    def _find(self, target: Target) -> Body | GrabPoint:
        found = Entity.find_in(self._context, target, f"{self.label}: what it grabs")
        if not isinstance(found, Body | GrabPoint):
            raise InvalidValueError(
                f"{self.label} can grab a body or a grab point, not {found.label}"
            )
        return found

    def _check_movable(self, body: Body) -> None:
        if not body.is_listed:
            raise RefusedError(
                f'{self.label} can\'t pick up the character "{body.name}"; a hand can hold on to '
                "it, or a seat can carry it"
            )
        if body.motion != "dynamic":
            fix = (
                "give it a Make Dynamic cue first"
                if body.motion == "kinematic"
                else "make it dynamic"
            )
            raise RefusedError(
                f'{self.label} can\'t take "{body.name}", which is {body.motion}; {fix}'
            )
        self._check_not_under(body)

    def _is_on(self, body: Body) -> bool:
        """Returns whether its character stands or rides on a body, or on anything joined to that."""
        under = self.parent.support() if self.parent else None
        joints = self._context.physics.joints
        return bool(under and under.dynamic and under in joints.assembly(body.rigid_body))

    def _check_not_under(self, body: Body) -> None:
        if self._is_on(body):
            raise RefusedError(f'{self.label} can\'t take "{body.name}", which its character is on')
        if body is self.parent:
            raise RefusedError(f'{self.label} can\'t take "{body.name}", which it is on')

    def _aimed_at(self) -> Body:
        pose, contacts = self.transform, self._context.physics.contacts
        without: list[object] = [*self.mount.colliders()]
        ray = pose.position, rotate(pose.rotation, X), self.settings.layers
        hit, distance = contacts.first_hit(*ray, without)
        under = self.parent.support() if self.parent else None
        if hit is under and distance == 0:  # It rides inside that body's hull.
            hit, distance = contacts.first_hit(*ray, [*without, hit])
        if hit is None:
            raise RefusedError(f"{self.label} points at nothing; aim its +X axis at a dynamic body")
        if isinstance(hit, CharacterProxy) or hit.is_limb:
            raise RefusedError(f"a character is in the way of {self.label}")
        body = Body.find_in(self._context, hit.name, self.label)
        if not hit.dynamic:
            raise RefusedError(
                f'the first thing that {self.label} points at is "{hit.name}", which is {body.motion}'
            )
        if holder := next(
            (g for g, hold in self._holdings.holds.items() if hold.body is body), None
        ):
            raise RefusedError(f'"{hit.name}" is already held by "{holder.name}"')
        return body

    def choose_grip(self, target: Body | GrabPoint) -> Grip:
        """Returns its best grip on a body, or the grip at a grab point. It may be out of reach."""
        if isinstance(target, GrabPoint):
            return Grip(target.body, target, target.settings.pose)
        grips = [
            Grip(target, each, each.settings.pose) for each in self._holdings.points_on(target)
        ]
        if not grips:
            self._check_size(target)
            grips = [
                Grip(target, None, each)
                for each in generated_points(target.settings.shape.bounds())
            ]
        poses, reach = [grip.transform for grip in grips], self.settings.max_grab_point_distance
        best = best_point(poses, self.transform, self.hold_point.position, reach)
        if best is None:
            return min(grips, key=lambda grip: math.dist(grip.transform.position, self.position))
        return grips[best]

    def check_reach(self, grip: Grip) -> None:
        """Raises `RefusedError`, with the shortfall, if a grip is out of its reach."""
        reach = self.settings.max_grab_point_distance
        if (short := math.dist(grip.transform.position, self.position) - reach) > 1e-6:
            raise RefusedError(
                f'"{grip.body.name}" has no grab point within {reach:g} m of {self.label}, which is '
                f"{short:.2f} m short; move closer, or raise max_grab_point_distance"
            )

    def _check_size(self, body: Body) -> None:
        bounds, limit = body.settings.shape.bounds(), self.settings.grab_any_object_with_size
        size = (bounds[1] - bounds[0]).max()
        if size > limit + 1e-6:
            raise RefusedError(
                f'"{body.name}" has no grab point and is {size:.2f} m across, over the {limit:g} m '
                f"that {self.label} takes without one; add a grab point"
            )

    def take(self, grip: Grip, ease: float, pulls_out: bool) -> None:
        """Takes hold, with no more questions. A rigid hold always `pulls_out`, but not of a mechanism."""
        holdings, body, is_rigid = self._holdings, grip.body, self.settings.hold == "rigid"
        is_loose = not (
            holdings.holders_of(body) or self._context.physics.joints.on(body.rigid_body)
        )
        if is_loose and length(body.angular_velocity) < 10:
            holdings.rested.setdefault(body, body.rotation)
        kind: type[Hold] = Hold
        if body.motion == "dynamic":
            if pulls_out or is_rigid:
                holdings.pull_out(body, is_rigid=False)
            kind = RigidHold if is_rigid else SpringHold
            if holdings.is_mechanism(body):
                kind = HandleHold
            elif is_rigid:
                holdings.pull_out(body, is_rigid)
        holdings.holds[self] = kind(self._context, self.mount, self.settings, grip)
        body.on_discard.insert(0, self.drop)
        holdings.choose_leader(body, ease)

    def _announce(self, grip: Grip) -> None:
        point = grip.point.name if grip.point else None
        self._context.emit("grab", self.name, grip.body.name, point=point)

    def prepare(self) -> None:
        """Gets ready for a tick, before the clock moves on."""
        if self.hold and self.hold.carries and self._is_on(self.hold.body):
            self._release("drop")  # Or it would lift itself, for ever.
        if self.hold:
            self.hold.prepare()

    def pull(self) -> None:
        """Sets any spring for the tick, once only the clock and the kinematic bodies have moved on."""
        self.mount.advance()
        if self.hold:
            self.hold.pull()

    def _follow_teleport(self) -> None:
        if self.hold:
            self.hold.follow_teleport()

    def advance(self) -> None:
        """Lets go of what has been out of reach for too long. Runs after everything has moved."""
        if self.hold and self.hold.has_broken():
            self._release("grab_break")

    def aim(self) -> None:
        """Sets where a hand is wanted, from where the things that it reaches for are now."""

    def follow(self) -> None:
        """Puts what it holds rigidly in place, once its character has been posed."""
        if isinstance(self.hold, RigidHold):
            self.hold.follow()

    def _release_all(self, event: str) -> None:
        """Lets go, and so does anyone else who holds the same."""
        holders = self._holdings.holders_of(self.hold.body) if self.hold else []
        for other in reversed(holders):
            if other is not self:
                other.drop()
        self._release(event)

    def _release(self, event: str | None) -> None:
        if hold := self._holdings.holds.pop(self, None):
            hold.end()
            hold.body.on_discard.remove(self.drop)
            self._holdings.choose_leader(hold.body)
            if event:
                self._context.emit(event, self.name, hold.body.name)

    def _remove(self) -> None:
        self.drop()
        for owner in self.mount.owners:
            owner.on_discard.remove(self._discard)
            owner.on_teleport.remove(self._follow_teleport)
