"""Walking over to a seat and getting in, and getting out again."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING

from ...errors import RefusedError
from ...math import transform as tf
from ...math.transform import Pose, Vec
from ...physics.rigid_body import RigidBody
from ...skeleton.climbing import Climb, Stand
from ...skeleton.pose import SkeletonPose
from ..bodies.body import Body
from ..characters.attachment import Attachment, Exit
from ..characters.character import Character
from ..characters.passage import Passage
from ..characters.steering import MoveGoal
from ..entities.context import SimulationContext
from .entries import StandingSpot, find_entry, spot_at
from .surroundings import Surroundings

if TYPE_CHECKING:
    from .seat import Seat

# Ground that passes a seat faster than this (m/s) can't be stood on while getting in or out.
_PASSING = 1.0
_LEFT_BEHIND = 10.0  # Metres.


class Doorway:
    """A seat as one rider is to get in or out of it, at one moment."""

    def __init__(
        self, context: SimulationContext, seat: Seat, rider: Character, attachment: Attachment
    ) -> None:
        self._context, self._seat, self._rider, self._body = context, seat, rider, attachment.body
        self._seated = Stand(attachment.body.transform @ attachment.local, attachment.scale)
        self._pose = attachment.sitting.pose if attachment.sitting else SkeletonPose(rider.settings)
        hips, hip = (self._pose.node(name).position for name in ("hips", "left_hip"))
        pelvis = self._seated.point((hips[0], *hip[1:]))
        self._space = Surroundings(seat.body, rider.collider(), pelvis)

    def entry(self) -> StandingSpot | None:
        """Returns where to stand: at or by the seat's own entry, or else wherever is best."""
        rider = self._rider
        if (place := self._seat.entry_place()) is not None:
            return spot_at(rider.terrain, place)
        came_from = rider.attachment.came_from if rider.attachment else None
        near = self._body.transform.point(came_from) if came_from else rider.position
        scale = rider.settings.scale
        return find_entry(rider.terrain, self._space, self._seated, self._pose, scale, near)

    def no_entry(self) -> str:
        """Returns the message for when there is nowhere to stand."""
        seat, name = self._seat, self._rider.name
        if seat.entry_place() is not None:
            return f'"{name}" has no floor or no room at the entry of {seat.label}; move the entry'
        return f'"{name}" has nowhere to stand beside {seat.label}; make room, or give it an entry'

    def passage(self, spot: StandingSpot, ease: float | None, is_inward: bool) -> Passage:
        """Plans the way between a spot and the seat. With no `ease` (s), it takes its own time."""
        rider, seat, context = self._rider, self._seat, self._context
        standing = Stand(spot.feet, rider.settings.scale)
        climb = Climb(self._space, standing, self._seated, self._pose)
        if not climb.path.is_clear:
            message = (
                f'"{rider.name}" finds no opening between {seat.label} and its entry, and passes '
                "through what is there; animate a door, or move the entry"
            )
            context.report((seat.name, rider.name, "entry"), seat.name, message)
        ground, at = spot.ground, spot.feet.position
        if (
            ground
            and tf.length(tf.sub(ground.velocity_at(at), self._body.point_velocity(at))) > _PASSING
        ):
            ground = None
        duration = ease or climb.duration
        signed = duration if is_inward else -duration
        passage = Passage(climb, self._body.transform, ground, context.time, signed)
        passage.play(rider.settings)
        return passage


class Boarding:
    """A character's task of walking to a seat's entry, turning there, and getting in."""

    def __init__(
        self, context: SimulationContext, seat: Seat, rider: Character, ease: float | None
    ) -> None:
        self._context, self.target, self._rider, self._ease = context, seat, rider, ease
        self._has_arrived = False
        self._speed, self._nearest = math.inf, math.inf

    def set_off(self, speed: float) -> None:
        """Starts the walk, at `speed` (m/s). Raises `RefusedError` if there is nowhere to go."""
        seat, rider = self.target, self._rider
        doorway = Doorway(self._context, seat, rider, seat.attachment_for(rider, 0.0))
        spot = doorway.entry()
        if spot is None:
            raise RefusedError(doorway.no_entry())
        carrier = seat.entry_carrier()
        local = (carrier.transform if carrier else tf.IDENTITY).inverse().point(spot.feet.position)
        place = functools.partial(_place_on, carrier, local)
        rider.go(MoveGoal(speed, place=place, avoid=True, on_end=self._end, on_replaced=self._drop))
        rider.task, self._speed = self, speed

    def _end(self, arrived: bool) -> None:
        self._has_arrived = arrived
        if not arrived:
            self._drop()
            self._refuse(f'"{self._rider.name}" can\'t get to {self.target.label}; clear the way')

    def _drop(self) -> None:
        if self._rider.task is self:
            self._rider.task = None

    def _refuse(self, reason: str) -> None:
        self._context.emit("refused", self._rider.name, self.target.name, do="sit", reason=reason)

    def advance(self) -> None:
        """Turns it once it has arrived, and then has it get in."""
        seat, rider = self.target, self._rider
        if not seat.is_valid:
            self._drop()
            self._refuse(f"{seat.label} has been destroyed")
        elif self._has_arrived and rider.turn_toward(tf.heading(seat.rider_rotation())):
            self._drop()
            if reason := seat.refusal_for(rider):
                self._refuse(reason)
                return
            attachment = seat.attachment_for(rider, 0.0)
            spot = StandingSpot(rider.transform, rider.support())
            doorway = Doorway(self._context, seat, rider, attachment)
            attachment.passage = doorway.passage(spot, self._ease, is_inward=True)
            attachment.ease = attachment.passage.duration
            seat.take(rider, attachment)
        elif not self._has_arrived:
            self._watch_it_go()

    def _watch_it_go(self) -> None:
        """Reports a seat that outruns its rider, who follows it all the same."""
        seat, rider = self.target, self._rider
        distance = math.dist(seat.position, rider.position)
        self._nearest = min(self._nearest, distance)
        is_faster = tf.length(seat.body.point_velocity(seat.position)) > self._speed
        if is_faster and distance > self._nearest + _LEFT_BEHIND:
            message = (
                f'{seat.label} moves off before "{rider.name}" has walked to it; send them earlier, or '
                "have it wait longer"
            )
            self._context.report((seat.name, rider.name, "left behind"), seat.name, message)


def _place_on(carrier: Body | None, local: Vec) -> Vec:
    return carrier.transform.point(local) if carrier else local


def step_out(context: SimulationContext, seat: Seat, rider: Character, ease: float | None) -> bool:
    """Starts a rider getting out. Returns False, with a problem, if there is nowhere to go."""
    attachment = rider.attachment
    assert attachment
    doorway = Doorway(context, seat, rider, attachment)
    spot = doorway.entry()
    if spot is None:
        context.report((seat.name, rider.name, "entry"), seat.name, doorway.no_entry())
        return False
    attachment.passage = doorway.passage(spot, ease, is_inward=False)
    return True


def advance_passage(context: SimulationContext, rider: Character, attachment: Attachment) -> None:
    """Poses a rider who is getting in or out, and ends that when it is over."""
    passage, sitting, time = attachment.passage, attachment.sitting, context.time
    if passage is None or sitting is None:
        return
    passage.update(time, attachment.body.transform, sitting.local)
    if not passage.is_over(time):
        return
    if passage.duration > 0:
        attachment.passage = None
        sitting.ease = passage.ease
    else:
        carrier = _body_of(context, passage.ground) or attachment.body
        attachment.exit = functools.partial(Exit, Pose(*rider.transform), "root", carrier)
        rider.detach()
    rider.catch_up()


def _body_of(context: SimulationContext, ground: RigidBody | None) -> Body | None:
    found = context.entities.get(ground.name) if ground else None
    return found if isinstance(found, Body) else None
