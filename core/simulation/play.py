"""A character under a player's control. All that it does is done by cues, so a bake can repeat it exactly."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ..errors import RefusedError
from ..math import transform as tf
from ..math.transform import ZERO, Vec
from ..scenario.cues import Cue
from ..scenario.model import Scenario
from .characters.character import Character
from .cueing import carry_out, cues_by_tick
from .runner import build_world
from .seats.seat import Seat

WALK, RUN = 2.0, 4.5  # m/s.
THROW: Vec = (6.0, 0.0, 1.5)
_STEEPEST = math.radians(85)


@dataclass
class Controls:
    """What the player is asking for. `turn` and `wishes` are used up as they are carried out."""

    forward: float = 0.0
    left: float = 0.0
    running: bool = False
    turn: float = 0.0  # Radians to the left.
    pitch: float = 0.0
    wishes: list[str] = field(default_factory=list)  # "jump", "use", "hold" or "throw".

    def aim(self, left: float, up: float) -> None:
        """Turns the view by so many radians to the left and up."""
        self.turn += left
        self.pitch = min(max(self.pitch + up, -_STEEPEST), _STEEPEST)


class Play:
    """Steps a world under a player's controls.

    They are read once a frame, since that is when a timeline's cues can happen.
    """

    def __init__(self, scenario: Scenario, character: str, grabber: str, fps: float) -> None:
        self.world = build_world(scenario)
        self.controls = Controls()
        self.character: Character = self.world[character]
        self.grabber = self.world[grabber]
        self._due = cues_by_tick(scenario)
        self._fps = fps
        # Each with its frame, counted from 0.
        self.steering: list[tuple[int, Cue]] = []
        self.actions: list[tuple[int, Cue]] = []
        self.refusal = ""
        self._frame = 0
        self._walking: Vec | None = None
        self._pitch: float | None = None
        self._turned = 0.0  # Its head, in a seat.
        self._was_attached = False
        self._carry_out_due()

    @property
    def has_ended(self) -> bool:
        """Whether time is up, or the character has been destroyed."""
        return self.world.tick >= self.world.settings.last_tick or not self.character.is_valid

    @property
    def view(self) -> tf.Quat:
        """The view's rotation, facing -Y as a character does, with the mouse's latest move already in it."""
        yaw = tf.about_z(self._turned + self.controls.turn)
        pitch = tf.from_rotation_vector((-self.controls.pitch, 0.0, 0.0))
        return tf.multiply(tf.multiply(self.character.facing, yaw), pitch)

    @property
    def inviting_seat(self) -> Seat | None:
        """The nearest seat that the character faces and could enter, if any."""
        seats = [seat for seat in self.world.seats if seat.invites(self.character)]
        return min(seats, key=lambda seat: seat.distance_to(self.character), default=None)

    def step(self, in_control: bool = True) -> None:
        """Runs one tick: steering, then the scenario's own cues, and then the player's actions."""
        self.world.step()
        while self._frame_tick < self.world.tick:
            self._frame += 1
        in_control = in_control and self._frame_tick == self.world.tick
        if in_control and self.character.is_valid:
            self._steer()
        self._carry_out_due()
        while in_control and self.controls.wishes and self.character.is_valid:
            self._act(self.controls.wishes.pop(0))

    def stop(self) -> None:
        """Ends the take with the character standing still."""
        if self._walking not in (None, ZERO) and not self.character.is_attached:
            while self._frame_tick <= self.world.tick:
                self._frame += 1
            if self._frame_tick <= self.world.settings.last_tick:
                cue = self._cue("walk", self.character.name, velocity=ZERO)
                self.steering.append((self._frame, cue))

    @property
    def _frame_tick(self) -> int:
        """The tick at which the current frame's cues happen."""
        return self.world.settings.tick_at(self._frame / self._fps)

    def _carry_out_due(self) -> None:
        for cue in self._due.get(self.world.tick, ()):
            carry_out(self.world, cue)

    def _cue(self, do: str, subject: str, **fields: object) -> Cue:
        time = self._frame / self._fps
        return Cue.from_dict({"time": time, "do": do, "subject": subject, **fields})

    def _steer(self) -> None:
        controls, character = self.controls, self.character
        if character.is_attached != self._was_attached:
            # Getting on or off, it looks ahead and stands still.
            self._was_attached = character.is_attached
            self._turned = 0.0
            self._walking = ZERO
            self._pitch = 0.0 if self._pitch is not None else None
        if controls.turn or controls.pitch != self._pitch:
            self._send(self._cue("look", character.name, direction=tf.rotate(self.view, tf.FACING)))
            self._turned += controls.turn if character.is_attached else 0.0
            controls.turn, self._pitch = 0.0, controls.pitch
        if not character.is_attached:
            way = tf.rotate(character.facing, tf.unit((controls.left, -controls.forward, 0.0)))
            speed = RUN if controls.running else WALK
            wanted = tf.vec(round(part * speed, 3) + 0.0 for part in way)
            if wanted != self._walking:
                self._walking = wanted
                self._send(self._cue("walk", character.name, velocity=wanted))

    def _send(self, cue: Cue) -> None:
        self.steering.append((self._frame, cue))
        carry_out(self.world, cue)

    def _act(self, wish: str) -> None:
        """Carries out a wish. What is refused changes nothing, and is left out of the take."""
        try:
            cue = self._cue_for(wish)
        except RefusedError as error:
            self.refusal = str(error)
            return
        told = len(self.world.events)
        carry_out(self.world, cue)
        refused = [event for event in self.world.events[told:] if event.type == "refused"]
        self.refusal = refused[0].details["reason"] if refused else ""
        if not refused:
            self.actions.append((self._frame, cue))

    def _cue_for(self, wish: str) -> Cue:
        name, hand = self.character.name, self.grabber.name
        if wish == "use":
            if self.character.is_attached:
                return self._cue("detach", name)
            if seat := self.inviting_seat:
                return self._cue("sit", name, target=seat.name)
            raise RefusedError("no seat is highlighted; walk up to one and face it")
        if wish == "hold":
            return self._cue("drop" if self.grabber.held_body else "grab", hand)
        if wish == "throw":
            return self._cue("throw", hand, velocity=THROW)
        return self._cue("jump", name)
