"""Which of a free character's own clips poses it."""

from __future__ import annotations

import math

from ...math import transform as tf
from ...math.transform import Pose
from ...scenario.characters import CharacterSettings
from ...skeleton.blending import PoseSource
from ...skeleton.clips import ClipPlayer, TimedClip
from ...skeleton.pose import pelvis_of
from ...skeleton.strides import ClipStride
from .clip_walking import ClipWalking
from .ground import Terrain
from .movement import Movement
from .planted_feet import Frame

_EASE = 0.15  # Seconds for a clip to take over.
# It has left the ground once it rises this fast (m/s), or has been off it this long (s).
_JUMPING, _FALLING = 1.0, 0.12
_STILL = 0.025  # Slower than this, in heights a second, it stands.
_TURN_RATE = math.radians(360)  # At which the body catches up with the capsule.
_SETTING_OFF = 0.3  # Seconds.
_WAVERING = 1.08  # It goes this much past the speed between a walk and a run before it changes.


class ClipMotion:
    """Follows a free character from tick to tick, with the clips that it has."""

    def __init__(self, character: CharacterSettings, terrain: Terrain) -> None:
        self._character, self._terrain = character, terrain
        clips = character.clips
        self._strides: dict[str, ClipStride] = {}
        self._timed: dict[str, ClipPlayer] = {}
        for name in ("idle", "walk", "run"):
            if name in clips:
                stride = ClipStride(character, clips[name], steps=name != "idle")
                # A walk that takes no steps has no distance to be played by.
                (self._strides if stride.speed or name == "idle" else self._timed)[name] = stride
        if "fall" in clips:
            self._timed["fall"] = ClipPlayer(clips["fall"])
        self._running_speed = self._speed_between()
        self._source: PoseSource | None = None
        self._state = "idle"
        self._time = self._airborne = self._moving_for = 0.0
        self._heading = self._lag = 0.0  # The capsule's, and the body's from that, in radians.

    def _speed_between(self) -> float:
        """Returns the speed (m/s, before scale) above which it runs."""
        walk, run = (self._strides.get(name) for name in ("walk", "run"))
        # People change where v² is half of gravity times the length of a leg.
        usual = max(
            math.sqrt(0.5 * 9.81 * pelvis_of(self._character)[2]), 0.9 * self._character.height
        )
        if walk and run:
            return math.sqrt(walk.speed * run.speed)
        if walk:
            return max(usual, 1.5 * walk.speed)
        return min(usual, 0.7 * run.speed) if run else usual

    def restart(self) -> None:
        """Forgets where its feet were."""
        self._source, self._state, self._airborne, self._lag = None, "idle", 0.0, 0.0

    def source_for(
        self, movement: Movement, dt: float, shown: PoseSource | None, at_once: bool = False
    ) -> PoseSource | None:
        """Moves on by a tick. Returns None if it has no clip for what the character is doing.

        `shown` is what posed it in the last tick. With `at_once`, a clip that starts now isn't eased in.
        """
        self._time += dt
        self._follow_heading(movement, dt)
        self._airborne = 0.0 if movement.ground else self._airborne + dt
        state = self._state = self._state_of(movement)
        self._moving_for = 0.0 if state == "idle" else self._moving_for + dt
        has_gait, source = self._character.gait, self._source
        ease = 0.0 if at_once else _EASE
        if state not in self._character.clips and not has_gait:
            state = {"walk": "run", "run": "walk"}.get(state, state)
        if state not in self._character.clips or (has_gait and movement.crouching):
            source = None
        elif player := self._timed.get(state):
            if not (isinstance(source, TimedClip) and source.player is player):
                source = TimedClip(player, ease)
                dt = 0.0
            source.advance(dt)
        else:
            if not isinstance(source, ClipWalking):
                source = ClipWalking(self._character, self._strides, self._terrain, ease)
                source.take_over(shown.local if shown and ease else {})
            feet = Pose(movement.feet, tf.about_z(movement.heading + self._lag))
            frame = Frame(feet, movement.scale, movement.ground)
            source.is_stopping = not any(movement.wanted)
            source.step(state, tf.level(movement.velocity), frame, self._time, dt)
        self._source = source
        if source and self._lag:
            self._turn_body(source, self._lag)
        return source

    def _follow_heading(self, movement: Movement, dt: float) -> None:
        """Turns the body after the capsule, which turns faster than planted feet allow."""
        lag = self._lag
        if self._source:
            lag = math.remainder(lag + self._heading - movement.heading, math.tau)
        self._lag = (
            math.copysign(max(abs(lag) - _TURN_RATE * dt, 0.0), lag) if self._source else 0.0
        )
        self._heading = movement.heading

    def standing(self, ease: float) -> PoseSource | None:
        """Returns a new source that plays its `idle` on the spot, if it has one."""
        idle = self._strides.get("idle")
        return TimedClip(idle, ease, self._time) if idle else None

    def turn(self, angle: float, cut: bool) -> bool:
        """Has the body follow a sudden turn of the capsule (radians). Returns whether a clip is playing."""
        if source := self._source:
            self._lag = math.remainder(self._lag - angle, math.tau)
            self._heading += angle
            self._turn_body(source, -angle)
            source.cut = source.local if cut else None
        return source is not None

    def _turn_body(self, source: PoseSource, angle: float) -> None:
        turn, torso, pelvis = tf.about_z(angle), source.local["torso"], pelvis_of(self._character)
        shift = tf.sub(tf.rotate(turn, tf.add(pelvis, torso.position)), pelvis)
        source.local = source.local | {"torso": Pose(shift, tf.multiply(turn, torso.rotation))}

    def _state_of(self, movement: Movement) -> str:
        if not movement.ground:
            has_left = movement.velocity[2] > _JUMPING or self._airborne > _FALLING
            return "fall" if has_left else self._state
        speed = tf.length(movement.velocity) / movement.scale
        if speed < _STILL * self._character.height:
            return "idle"
        wanted = tf.length(movement.wanted) / movement.scale
        # It sets off as it means to go on, and stops without changing its gait first.
        if self._moving_for < _SETTING_OFF:
            speed = max(speed, wanted)
        if not wanted and self._state in ("walk", "run"):
            return self._state
        margin = {"run": 1 / _WAVERING, "walk": _WAVERING}.get(self._state, 1.0)
        return "run" if speed > self._running_speed * margin else "walk"
