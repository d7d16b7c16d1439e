"""A live seat: entering, staying and leaving."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from ...errors import RefusedError
from ...math import transform as tf
from ...math.transform import IDENTITY, Pose, Quat
from ...scenario.bodies import SECONDS, Owner, Place
from ...scenario.cues import USUAL_SPEED, WALKING_SPEED
from ...scenario.seats import SeatSettings
from ...settings.value_types import Flag
from ...skeleton.clip_sitting import sitting_for
from ...skeleton.seat_placement import place_rider
from ..bodies.body import Body, OnBody, body_of
from ..characters.attachment import Attachment, Exit
from ..characters.character import Character
from ..characters.parts import Part
from ..characters.stepping_off import Seated
from ..entities.context import SimulationContext
from ..entities.entity import command
from ..entities.signals import Signal
from .boarding import Boarding, advance_passage, step_out
from .ejecting import BlowMeter
from .swaying import Swaying
from .weighing import RiderWeight

# Someone faces a seat when it is within 60° of straight ahead.
_FACING_COSINE = 0.5


class Seat(OnBody):
    """A place on a body for one rider.

    The callbacks `on_enter`, `on_stay` (each tick) and `on_release` are given the rider.
    """

    noun = "seat"
    settings: SeatSettings

    def __init__(
        self,
        context: SimulationContext,
        settings: SeatSettings,
        people: Callable[[], list[Character]],
    ) -> None:
        self._named = {
            name: Body.find_in(context, name, f'seat "{settings.name}": {field}')
            for field, name, _ in settings.references()
            if name != settings.body
        }
        self._named[settings.body] = body_of(context, settings, self.noun)
        super().__init__(context, settings)
        self._people = people
        self._enabled = settings.enabled
        self._rider: Character | None = None
        self._is_steady = False  # Whether its filters give its rider the same at every tick.
        self._swaying: Swaying | None = None
        self._meter: BlowMeter | None = None
        self._weight: RiderWeight | None = None
        self._shortfalls: dict[tuple[str, str], float] = {}
        self.on_enter: Signal[Character] = Signal(context.callbacks)
        self.on_stay: Signal[Character] = Signal(context.callbacks)
        self.on_release: Signal[Character] = Signal(context.callbacks)

    @property
    def enabled(self) -> bool:
        """Whether it can be entered."""
        return self._enabled

    @property
    def rider(self) -> Character | None:
        """The character in it, if any."""
        return self._rider

    @property
    def highlighted(self) -> bool:
        """Whether someone on their feet who could enter is near it and facing it."""
        return self.is_valid and any(map(self.invites, self._people()))

    @command
    def set_enabled(self, value: bool) -> None:
        """Opens or closes it. Closing it keeps others out, but doesn't throw its rider off."""
        self._enabled = self._read("value", Flag(), value)

    @command
    def enter(
        self,
        character: Character | str,
        ease: float | None = None,
        approach: bool = False,
        speed: float = USUAL_SPEED,
    ) -> None:
        """Seats a character, from any distance and any other seat. `ease` (s) replaces the seat's own.

        With `approach` it walks to the entry at `speed` (m/s), and then takes `ease`, if any, to get in.
        """
        rider = Character.find_in(self._context, character, f"{self.label}: its rider")
        ease = None if ease is None else self._read("ease", SECONDS, ease)
        speed = self._read("speed", WALKING_SPEED, speed)
        if reason := self.refusal_for(rider):
            raise RefusedError(reason)
        if not self._read("approach", Flag(), approach):
            self.take(
                rider, self.attachment_for(rider, self.settings.ease if ease is None else ease)
            )
        elif rider.seat is not self or rider.is_climbing:
            if rider.is_attached and not rider.is_climbing:
                rider.detach(step_out=True)
            if rider.is_climbing:
                rider.waiting.insert(0, functools.partial(self._enter_later, rider, ease, speed))
            else:
                Boarding(self._context, self, rider, ease).set_off(speed)

    def _enter_later(self, rider: Character, ease: float | None, speed: float) -> None:
        try:
            self.enter(rider, ease, approach=True, speed=speed)
        except RefusedError as error:
            self._context.emit("refused", rider.name, self.name, do="sit", reason=str(error))

    def attachment_for(self, rider: Character, ease: float) -> Attachment:
        """Returns how a character would ride in it, were it to enter now."""
        settings = self.settings
        parent = self._named[settings.parent_space or settings.body]
        feet, scale, pivot = place_rider(rider.settings, settings, self._locate, rider.transform)
        attachment = Attachment(parent, parent.transform.inverse() @ feet, self, scale, pivot, ease)
        attachment.rights_slowly = settings.preserve_up_on_exit
        attachment.jump_leaves = settings.jump_to_exit
        attachment.exit = self._exit_for(rider)
        attachment.on_leave = self._vacate
        attachment.sitting = sitting_for(rider.settings, settings, scale, ease)
        if settings.stand_clear and settings.position_node == "hips":
            hips = tf.scaled(attachment.sitting.pose.node("hips").position, scale)
            attachment.steps_off = Seated(hips, tf.add(pivot, settings.foot))
        attachment.step_out = functools.partial(self._step_out, rider)
        return attachment

    def take(self, rider: Character, attachment: Attachment) -> None:
        """Makes a character its rider."""
        rider.board(attachment)
        self._rider = rider
        self._apply_filters(0.0)
        if sitting := attachment.sitting:
            body = attachment.body
            self._is_steady = sitting.is_steady(lambda place: self._body_of(place) is body)
            if sitting.swaying_parts():
                self._swaying = Swaying(self._context, attachment, sitting)
        advance_passage(self._context, rider, attachment)
        self._weigh()
        self._feel()
        self.on_enter.send(rider)

    def _step_out(self, rider: Character, ease: float | None) -> bool:
        attachment = rider.attachment
        if attachment and attachment.passage:
            if attachment.passage.duration > 0:
                rider.waiting.append(functools.partial(rider.detach, ease, step_out=True))
            return True
        if attachment is None or not step_out(self._context, self, rider, ease):
            return False
        advance_passage(self._context, rider, attachment)
        return True

    def _entry(self) -> Place | None:
        settings = self.settings
        has_exit = settings.restore_mode == "exit_point"
        return settings.entry or (settings.restore_reference if has_exit else None)

    def entry_place(self) -> Pose | None:
        """Returns its entry in the world or, failing that, its exit point."""
        return self._locate(self._entry()) if self._entry() else None

    def entry_carrier(self) -> Body | None:
        """Returns the body that its entry goes along with."""
        return self._body_of(self._entry())

    def rider_rotation(self) -> Quat:
        """Returns the rotation in the world that it turns a rider to."""
        return self._locate(self.settings.rotation_reference).rotation

    @command
    def release(self) -> None:
        """Lets its rider go, if it has one."""
        if self._rider:
            self._rider.detach()

    def _body_of(self, place: Place | None) -> Body | None:
        if place is None or place.body is Owner.BODY:
            return self.body
        return self._named[place.body] if place.body else None

    def _locate(self, place: Place | None) -> Pose:
        """Returns a place's pose in the world. No place means the seat."""
        body = self._body_of(place)
        return (body.transform if body else IDENTITY) @ (place.pose if place else self._local)

    def _exit_for(self, rider: Character) -> Callable[[], Exit] | None:
        settings = self.settings
        if settings.restore_mode == "none":
            return None
        frames: dict[str, Place | None] = {"relative": None, "global": Place(body=None)}
        place = frames.get(settings.restore_mode, settings.restore_reference)
        node = settings.restore_node
        now = Pose(rider.transform.point(rider.rest_node(node)), rider.rotation)
        entry = self._locate(place).inverse() @ now
        local = IDENTITY if settings.restore_mode == "exit_point" else entry
        return functools.partial(self._exit_at, place, local, node)

    def _exit_at(self, place: Place | None, local: Pose, node: str) -> Exit:
        return Exit(self._locate(place) @ local, node, self._body_of(place))

    def refusal_for(self, character: Character) -> str | None:
        """Returns why a character can't enter it, or None if it can."""
        settings = self.settings
        if not self._enabled:
            return f"{self.label} is disabled; enable it before anyone sits"
        if self._rider and self._rider is not character:
            return f'{self.label} is taken by "{self._rider.name}"; detach them first, or use another seat'
        carrier = self.body.owner if isinstance(self.body, Part) else None
        if carrier and character in (carrier, *carrier.carriers):
            return f'"{character.name}" can\'t sit in {self.label}, which it carries itself'
        if settings.allowed_tags and not set(settings.allowed_tags) & set(character.settings.tags):
            wanted = " or ".join(f'"{tag}"' for tag in settings.allowed_tags)
            return f'{self.label} needs the tag {wanted}; add it to the tags of "{character.name}"'
        if settings.parent_space and not self._named[settings.parent_space].is_valid:
            name = settings.parent_space
            return f'the parent space of {self.label}, "{name}", has been destroyed'
        return None

    def distance_to(self, character: Character) -> float:
        """Returns how far a character's hips are from it, in m."""
        return math.dist(self.position, character.transform.point(character.rest_node("hips")))

    def invites(self, character: Character) -> bool:
        """Returns whether a character on its feet could enter, and is near it and facing it."""
        if character.is_attached or character.is_ragdoll or self.refusal_for(character):
            return False
        toward = tf.level(tf.sub(self.position, character.position))
        ahead = tf.dot(tf.unit(toward), tf.rotate(character.rotation, tf.FACING))
        faces = ahead >= _FACING_COSINE or tf.length(toward) < 0.05
        return faces and self.distance_to(character) <= self.settings.enter_distance

    def _vacate(self) -> None:
        if self._meter:
            self._meter.remove()
        self._stop_weighing()
        rider, self._rider, self._swaying, self._meter = self._rider, None, None, None
        if rider:
            self.on_release.send(rider)

    def stay(self) -> None:
        """Updates its rider's pose and calls `on_stay`, after everything has moved."""
        if self._rider:
            if not self._is_steady:
                self._apply_filters(self._context.dt)
            if self._swaying:
                self._swaying.advance()
            self.on_stay.send(self._rider)
        if self._rider and (ride := self._rider.attachment) and ride.passage:
            advance_passage(self._context, self._rider, ride)
        if self.settings.weighted or self._weight:
            self._weigh()
        if self.settings.max_g:
            self._feel()

    def _weigh(self) -> None:
        """Loads the body with its rider, who stands on other ground while getting in or out."""
        rider = self._rider
        if not (rider and self.settings.weighted) or rider.is_climbing:
            self._stop_weighing()
            return
        self._weight = self._weight or RiderWeight(self._context, rider.settings.mass)
        self._weight.keep_at(self.body, self.position)

    def _stop_weighing(self) -> None:
        if self._weight:
            self._weight.remove()
        self._weight = None

    def _feel(self) -> None:
        """Throws its rider out, if that has felt more than `max_g`."""
        rider, limit = self._rider, self.settings.max_g
        if not (rider and rider.attachment and limit):
            return
        if self._meter is None:
            self._meter = BlowMeter(self._context, rider.attachment.body, self.position, limit)
        elif blow := self._meter.advance():
            self._context.emit("eject", rider.name, self.name, g=blow.g)
            arm = tf.sub(rider.position, self.position)
            rider.go_limp((tf.add(blow.velocity, tf.cross(blow.spin, arm)), blow.spin))

    def _apply_filters(self, dt: float) -> None:
        rider, context = self._rider, self._context
        attachment = rider.attachment if rider else None
        if not (rider and attachment and attachment.sitting and attachment.sitting.has_filters):
            return
        # From where it will be once it has eased in, or every pin would start out of reach.
        back = (attachment.body.transform @ attachment.local).inverse()
        gaps = attachment.sitting.update(context.time, dt, lambda place: back @ self._locate(place))
        for node, gap in gaps.items():
            if gap > self._shortfalls.get((rider.name, node), 0.0):
                self._shortfalls[rider.name, node] = gap
                message = (
                    f'the {node.replace("_", " ")} of "{rider.name}" falls {gap * 100:.1f} cm short of its '
                    f"pin on {self.label}; move the pin closer"
                )
                context.report((self.name, rider.name, node), self.name, message)

    def _remove(self) -> None:
        if self._rider and self.settings.release_on_destroy:
            self._rider.detach()
        elif self._rider:
            self._rider.destroy()
        super()._remove()
