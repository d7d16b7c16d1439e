"""Chooses what poses a character on its feet."""

from __future__ import annotations

from ...skeleton.blending import RELEASE_TIME, PoseSource
from .clip_motion import ClipMotion
from .controller import CharacterController
from .gait_source import GaitSource
from .movement import Movement

_AFTER_CLIP = 0.12  # Seconds for our gait to take over from a clip. The feet slide meanwhile.


class Locomotion:
    """Follows a free character from tick to tick. `source` poses it, or is None if nothing does."""

    def __init__(self, controller: CharacterController) -> None:
        self._controller = controller
        self._gait = GaitSource(controller) if controller.settings.gait else None
        settings = controller.settings
        self._clips = ClipMotion(settings, controller.terrain) if settings.clips else None
        self._has_begun = False
        self._gait_is_current = False  # Whether the gait followed the last tick.
        self.source: PoseSource | None = self._gait.source if self._gait else None

    def begin(self) -> None:
        """Fits its first pose to the ground, unless that is done."""
        if self._gait and not self._has_begun:
            self._controller.settle()
            self._gait.stand(Movement.of(self._controller))
            self._gait_is_current = True
        if self._clips and not self._has_begun:
            self._controller.settle()
            first = self._clips.source_for(Movement.of(self._controller), 0.0, None, at_once=True)
            self.source = first or self.source
        self._has_begun = True

    def carried(self) -> PoseSource | None:
        """Returns what has it stand on a body that it is attached to, with no seat to pose it."""
        ease = RELEASE_TIME * self._has_begun
        if self._clips and (idle := self._clips.standing(ease)):
            return idle
        return self._gait.standing(ease) if self._gait else None

    def turn(self, angle: float) -> bool:
        """Has its body follow a sudden turn of its capsule (radians). Returns whether that is a cut."""
        # Between ticks, a capsule and a body that turn far in opposite ways wouldn't cancel out.
        cut = self._has_begun and abs(angle) > 0.5
        if self._clips and self._has_begun and self._clips.turn(angle, cut):
            return cut
        if self._gait is None or self.source is not self._gait.source:
            return False
        self._gait.turn(Movement.of(self._controller), cut)
        self.source = self._gait.source
        return cut

    def restart(self) -> None:
        """Starts again from standing, once it has been put on its feet."""
        self._has_begun, self._gait_is_current = True, False
        if self._clips:
            self._clips.restart()
            self.source = None
        self.advance(0.0)

    def advance(self, dt: float) -> None:
        """Follows the capsule through the tick that it has just moved in."""
        movement = Movement.of(self._controller)
        if self._clips and (source := self._clips.source_for(movement, dt, self.source)):
            self.source, self._gait_is_current = source, False
            return
        follows_clip = self._clips and self.source and not self._gait_is_current
        self.source = self._gait_source(movement, dt)
        if follows_clip and self.source:
            self.source.ease = _AFTER_CLIP

    def _gait_source(self, movement: Movement, dt: float) -> PoseSource | None:
        """Moves our own gait on. It starts afresh unless `_gait_is_current`."""
        if self._gait is None:
            return None
        if not self._gait_is_current:
            self._gait.restart()
        if dt:
            self._gait.advance(movement, dt)
        self._gait_is_current = True
        return self._gait.source
