"""A grabber that is a character's hand. It sets off ahead of each thing that it does."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from ...errors import InvalidValueError, RefusedError
from ...math import transform as tf
from ...math.transform import UP, Pose, Vec, X, dot, rotate
from ...recording.event_text import centimetres
from ...scenario.bodies import SECONDS
from ...scenario.cues import REACH_EASE
from ...scenario.grabs import GrabberSettings
from ...settings.value_types import Vector
from ..bodies.body import Body
from ..entities.context import SimulationContext
from ..entities.entity import Entity, command
from ..sockets.socket import Socket
from . import carrying
from .arm import ArmMount, Effort, PalmContact, Purpose
from .flight import ThrowTarget
from .free_grips import free_grip
from .grabber import Grabber, Target
from .grips import GrabPoint, Grip
from .holdings import Holdings
from .holds import SETTLING, RigidHold, Slip
from .setting_down import RestingPlace, Surfaces, in_socket

_RECOVERY = 0.6  # Seconds for an arm to come back from a reach.
_SLIPPING = 0.35  # The last part of a put-down, in which the item makes up for a stiff wrist.
_FOLLOW_THROUGH = 0.2  # Seconds.


class Hand(Grabber):
    """Each `begin_` method starts the reach that its command ends, so many seconds later."""

    mount: ArmMount

    def __init__(
        self, context: SimulationContext, settings: GrabberSettings, holdings: Holdings
    ) -> None:
        super().__init__(context, settings, holdings, ArmMount(context, settings))
        self._wanted: Grip | None = None  # What it is reaching for.
        self._place: RestingPlace | None = None  # Where it is taking what it holds.
        self._due: tuple[int, Callable[[], object]] | None = None
        self._sharing: Purpose | None = None  # Its purpose, if that is to carry with both hands.
        self.mount.character.on_limp.append(self._go_limp)
        holdings.hands.append(self)

    @command
    def grab(self, target: Target = None, ease: float | None = None) -> Body:
        """Takes a body or a grab point's, or else the nearest. It first reaches for any `ease` (s)."""
        if ease := self._read("ease", SECONDS, ease or 0.0):
            grip = self.begin_grab(ease, target)
            self._later(ease, "grab", functools.partial(self.grab, target or grip.body))
            return grip.body
        try:
            grip = self._planned(target)
            if grip.body.is_listed:
                self._check_movable(grip.body)
            self.check_reach(grip)
        except RefusedError:
            self.recover()
            raise
        self.take(grip, SETTLING, pulls_out=True)
        self._announce(grip)
        return grip.body

    def begin_grab(self, duration: float, target: Target = None) -> Grip:
        """Starts to reach, and returns what for."""
        self._wanted = None
        grip = self._planned(target)
        self.reach_for(grip, duration)
        if leader := self._partner(grip.body):
            leader.share(grip, duration)
        return grip

    def _planned(self, target: Target) -> Grip:
        self._check_empty()
        if self.mount.character.is_ragdoll:
            raise RefusedError(f"{self.mount.character.label} is limp; have it get up first")
        if target is None and self._wanted and self._wanted.body.is_valid:
            target = self._wanted.point or self._wanted.body
        return self.choose_grip(self._find(target) if target else self._nearest())

    def _nearest(self) -> Body:
        bodies = [
            each
            for each in self._context.entities.values()
            if isinstance(each, Body) and each.is_valid and each.motion == "dynamic"
            if not self._holdings.holders_of(each)
            and each.rigid_body is not self.mount.character.support()
            if set(each.settings.layers) & set(self.settings.layers)
        ]
        if not bodies:
            raise RefusedError(f"there is no free dynamic body for {self.label} to take")
        return min(bodies, key=lambda body: math.dist(body.center_of_mass, self.position))

    def choose_grip(self, target: Body | GrabPoint) -> Grip:
        side, holdings = self.settings.hand, self._holdings
        if isinstance(target, GrabPoint):
            if target.settings.hand not in ("either", side):
                raise RefusedError(
                    f"{target.label} is for the {target.settings.hand} hand; use that one"
                )
            return super().choose_grip(target)
        if self._wanted and self._wanted.body is target:
            return self._wanted
        points = holdings.points_on(target)
        points = [point for point in points if point.settings.hand in ("either", side)] or points
        grips = [Grip(target, point, point.settings.pose) for point in points]
        others = [hand.grip_on(target) for hand in holdings.hands if hand is not self]
        taken = [other.point for other in others if other]
        if grips:
            return min(grips, key=lambda grip: (grip.point in taken, self._strain(grip)))
        if not target.rigid_body.pieces:
            raise RefusedError(f"{target.label} has no shape to take hold of; give it one")
        if target.motion == "static":  # A grab point would be no remedy.
            self._check_movable(target)
        self._check_size(target)
        return Grip(target, None, free_grip(self.mount, target, is_shared=bool(taken)))

    def grip_on(self, body: Body) -> Grip | None:
        """Returns the grip that it has on a body, or is reaching for."""
        grip = self.hold.grip if self.hold else self._wanted
        return grip if grip and grip.body is body else None

    def _strain(self, grip: Grip) -> float:
        """Returns how awkward a grip is: how far off, how far the wrist is bent, and which way up."""
        arm, pose = self.mount, grip.transform
        toward = tf.sub(pose.position, arm.shoulder)
        fingers, thumb = rotate(pose.rotation, X), rotate(pose.rotation, UP)
        return round(
            3 * tf.length(toward) / arm.length - dot(fingers, tf.unit(toward)) - thumb[2] / 2, 6
        )

    def check_reach(self, grip: Grip) -> None:
        leader = self._partner(grip.body)
        if leader is None:
            self._check_shortfall(self._touch(grip), f'"{grip.body.name}"')
        elif (
            short := math.dist(leader.position, grip.transform.position) - 2 * self.mount.length
        ) > 0:
            raise RefusedError(
                f'that grip on "{grip.body.name}" is {centimetres(short)} too far from the other hand '
                f"for {self.label}; move the grab points closer together"
            )

    def _check_shortfall(self, touch: PalmContact, what: str) -> None:
        arm = self.mount
        if arm.character.is_ragdoll:
            raise RefusedError(f"{arm.character.label} is limp; have it get up first")
        if not arm.is_near_enough(short := arm.shortfall(touch)):
            raise RefusedError(
                f"{what} is out of reach of {self.label}, by {centimetres(short)}; "
                f'move "{arm.character.name}" closer'
            )

    def reach_for(self, grip: Grip, duration: float) -> None:
        self._wanted, self._place, self._due = grip, None, None
        self.mount.go(self._touch(grip), duration)

    def _touch(self, grip: Grip) -> PalmContact:
        if self._partner(grip.body):
            return PalmContact(grip.body, grip.local, Effort.ARM)
        return self.mount.touching(grip.body, grip.local)

    def _partner(self, body: Body) -> Hand | None:
        """Returns its character's other hand, if that is the one that moves a body."""
        leader = self._holdings.leader_of(body)
        is_other = leader is not self and leader is not None and leader.parent is self.parent
        return leader if isinstance(leader, Hand) and is_other else None

    def take(self, grip: Grip, ease: float, pulls_out: bool) -> None:
        arm = self.mount
        if self._wanted != grip and not self._partner(grip.body):
            self.reach_for(grip, 0.0)
        # What is held from the very start was never anywhere else.
        super().take(grip, SETTLING if self._context.tick else 0.0, pulls_out=True)
        arm.close(True)
        self.recover()
        if leader := self._partner(grip.body):
            leader.share(grip, self._recovery)

    @property
    def _recovery(self) -> float:
        return _RECOVERY if self._context.tick else 0.0

    def share(self, other: Grip, duration: float) -> None:
        """Brings what it holds to where the other hand can have a grip too, unless its own pose does."""
        arm, hold = self.mount, self.hold
        if hold is None or self._is_sharing:
            return
        second = next(
            hand for hand in self._holdings.hands if hand.parent is self.parent and hand is not self
        )
        own = arm.reacher.palm_in(arm.character.posture_under_arms().drawn).scaled(
            arm.character.scale
        )
        palm = arm.character.transform @ own @ hold.grip.local.inverse() @ other.local
        touch = PalmContact(hold.body, hold.body.transform.inverse() @ palm, Effort.ARM)
        if not arm.is_posed or second.mount.shortfall(touch) > 1e-4:
            arm.go(carrying.in_both_hands(arm, hold.grip, other), duration)
            self._sharing = arm.purpose
            self.follow()

    @property
    def _is_sharing(self) -> bool:
        return self._sharing is not None and self.mount.purpose is self._sharing

    def recover(self) -> None:
        """Goes back to carrying what it holds, to staying on it, or to the arm's own pose."""
        arm, hold = self.mount, self.hold
        self._wanted = self._place = self._due = None
        if isinstance(hold, RigidHold) and hold.slip:
            hold.lead(SETTLING)
        is_led = hold and self._holdings.leader_of(hold.body) not in (None, self)
        if hold and (is_led or not hold.carries):
            is_there = arm.is_near_enough(math.dist(self.position, hold.grip.transform.position))
            arm.go(self._touch(hold.grip), self._recovery, is_direct=is_there)
        elif hold or arm.purpose:
            arm.go(carrying.in_one_hand(arm, hold.grip) if hold else None, self._recovery)
        self.follow()

    @command
    def give(self, target: Grabber | str, ease: float | None = None) -> None:
        """Lets go, as another grabber takes the item. With `ease` (s), they first reach for so long."""
        if ease := self._read("ease", SECONDS, ease or 0.0):
            self.begin_give(ease, target)
            self._later(ease, "give", functools.partial(self.give, target))
            return
        super().give(target, SETTLING)

    def _offer(self, own: Grip, taker: Grabber, taken: Grip, duration: float) -> None:
        super()._offer(own, taker, taken, duration)
        self.mount.go(carrying.Offering.of(self.mount, own, taker.mount, taken), duration)

    @command
    def put_down(
        self, target: Target = None, position: Vec | None = None, ease: float | None = None
    ) -> None:
        if ease := self._read(
            "ease", SECONDS, REACH_EASE if ease is None and not self._place else ease or 0.0
        ):
            self.begin_put_down(ease, target, position)
            self._later(ease, "put_down", functools.partial(self.put_down, target, position, 0.0))
            return
        hold = self._holding("put down")
        if leader := self._partner(hold.body):
            leader.put_down(target, position, 0.0)
            return
        try:
            place = self._place or self._place_for(0.0, target, position)
            self._check_shortfall(
                self.mount.touching(place.body, place.local),
                place.socket.label if place.socket else "that place",
            )
        except RefusedError:
            self.recover()
            raise
        if self._place is None:
            self._head_for(place, 0.0)
        self._set_down(hold.body, place)

    def _set_down(self, item: Body, place: RestingPlace) -> None:
        self.aim()
        self.follow()
        self._release_all("drop")
        parts, under = self._context.physics.joints.assembly(item.rigid_body), place.body.rigid_body
        for part in parts:
            centre = part.pose.point(part.group_inertia.centre)
            part.set_velocity(under.velocity_at(centre), under.angular_velocity)
        if place.socket:
            self._holdings.matcher.match_now()

    def begin_put_down(
        self, duration: float, target: Target = None, position: Vec | None = None
    ) -> None:
        """Starts to take the item to where it is to be left."""
        if leader := self._partner(self._holding("put down").body):
            leader.begin_put_down(duration, target, position)
        else:
            self._head_for(self._place_for(duration, target, position), duration)

    def _head_for(self, place: RestingPlace, duration: float) -> None:
        self._place = place
        self.mount.go(self.mount.touching(place.body, place.local), duration)

    def _place_for(self, duration: float, target: Target, position: Vec | None) -> RestingPlace:
        context, grip = self._context, self._holding("put down").grip
        if target is not None and position is not None:
            raise InvalidValueError(
                f"{self.label}: put_down takes position or target, but not both"
            )
        found = (
            Entity.find_in(context, target, f"{self.label}: where it puts down") if target else None
        )
        if isinstance(found, Socket):
            return in_socket(grip, found, self._holdings.matcher.sockets)
        if found is not None and not isinstance(found, Body):
            raise InvalidValueError(
                f"{self.label} can put down on a body or in a socket, not {found.label}"
            )
        rested = self._holdings.rested.get(grip.body)
        surfaces = Surfaces(context, self.mount, grip, rested, context.time + duration)
        if position is None:
            return surfaces.within_reach(found)
        return surfaces.at(self._read("position", Vector(), position))

    def begin_throw(
        self, duration: float, target: Target = None, position: Vec | None = None
    ) -> None:
        """Starts an underarm swing, unless the arm has its own animation or both hands hold the item."""
        arm, context = self.mount, self._context
        if not arm.is_posed and len(self._holdings.holders_of(self._holding("throw").body)) == 1:
            swing = carrying.Tossing(
                context, self._aim(target, position), context.time + duration, duration
            )
            arm.go(swing, 0.4 * duration)

    def _throw_at(self, aim: ThrowTarget, flight_time: float | None) -> None:
        try:
            super()._throw_at(aim, flight_time)
        except RefusedError:
            self.recover()
            raise

    def _later(self, seconds: float, do: str, action: Callable[[], object]) -> None:
        tick = self._context.tick + max(round(seconds * self._context.settings.rate), 1)
        self._due = tick, functools.partial(self._attempt, do, action)

    def _attempt(self, do: str, action: Callable[[], object]) -> None:
        try:
            action()
        except RefusedError as error:
            self.recover()
            self._context.emit("refused", self.name, do=do, reason=str(error))

    def carry_on(self) -> None:
        """Does what it has been reaching for, if that is due."""
        if self._due and self._due[0] <= self._context.tick:
            action, self._due = self._due[1], None
            action()

    def aim(self) -> None:
        arm, hold = self.mount, self.hold
        arm.update()
        if self._place and arm.purpose and isinstance(hold, RigidHold):
            place = self._place.transform
            if (factor := (arm.progress - 1) / _SLIPPING + 1) > 0:
                # It never leaves the hand for somewhere that is out of reach.
                short, way = (
                    arm.shortfall(arm.purpose),
                    tf.unit(tf.sub(arm.shoulder, place.position)),
                )
                gap = 0.0 if arm.is_near_enough(short) else short
                hold.slip = Slip(Pose(tf.add(place.position, way, gap), place.rotation), factor)
        if hold and (leader := self._partner(hold.body)) and leader.mount.purpose is None:
            leader.share(hold.grip, SETTLING)
        if self._wanted:
            parts = self._context.physics.joints.assembly(self._wanted.body.rigid_body)
            if self._holdings.leader_of(self._wanted.body):
                self._context.physics.passing.allow(parts, arm.colliders())

    def _release(self, event: str | None) -> None:
        body, swing = self.held_body, self.mount.purpose
        super()._release(event)
        if body is None:
            return
        self.mount.close(False)
        if isinstance(swing, carrying.Tossing) and event == "throw":
            self._later(_FOLLOW_THROUGH, "throw", self.recover)
        else:
            self.recover()
        for other in self._holdings.holders_of(body):
            other.recover()

    def _go_limp(self) -> None:
        self.drop()
        self.recover()

    def _remove(self) -> None:
        super()._remove()
        self._holdings.hands.remove(self)
        self.mount.character.on_limp.remove(self._go_limp)
        self.mount.remove()
