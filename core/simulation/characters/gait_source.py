"""When a character's gait poses it, and when its own animation does."""

from __future__ import annotations

from ...skeleton.blending import RELEASE_TIME, PoseSource
from ...skeleton.figure import Figure
from ...skeleton.limbs import ARMS
from ...skeleton.pose import LocalPose
from .controller import CharacterController
from .gait import Gait
from .movement import Movement

_SETTING_OFF = 0.15  # Seconds to take over from its own animation. Its feet slide meanwhile.
_PAUSE = 0.15  # Seconds that it stands before its own animation has it back.
_SEGMENTS = {"head": ("head",), "left_arm": ARMS[0].segments, "right_arm": ARMS[1].segments}


class GaitSource:
    """Runs one character's gait. While it stands, the parts that are `posed` are left to themselves."""

    def __init__(self, controller: CharacterController) -> None:
        self._controller = controller
        posed = controller.settings.posed
        self._figure = Figure(controller.settings)
        self._yields_all = "trunk" in posed
        self._yielded = {segment for part in posed for segment in _SEGMENTS.get(part, ())}
        self._gait: Gait | None = None
        self._shown: LocalPose | None = None
        self._is_idle = True
        self._source = PoseSource({}, ease=0.0, release=0.4)
        self._show(self._figure.standing())

    @property
    def source(self) -> PoseSource | None:
        """What poses the character now."""
        return None if self._is_idle and self._yields_all else self._source

    def standing(self, ease: float) -> PoseSource | None:
        """Returns a new source that has it stand still, unless its own animation does that."""
        local = self._unposed(self._figure.standing())
        return None if self._yields_all else PoseSource(local, ease)

    def restart(self) -> None:
        """Forgets how it was moving, and stands."""
        self._gait, self._is_idle, self._source.ease = None, True, RELEASE_TIME
        self._show(self._figure.standing())

    def stand(self, movement: Movement) -> None:
        """Fits its first pose to the ground that it starts on."""
        self._gait = Gait(self._controller, self._figure)
        self._gait.stand(movement)
        self._show(self._gait.local)

    def turn(self, movement: Movement, cut: bool) -> None:
        """Keeps the body still as the capsule is turned between ticks, perhaps with a `cut`."""
        if self._gait and (cut or self.source):
            if self.source is None:  # Its own animation would be whirled round with the capsule.
                self._is_idle, self._source.ease = False, 0.0
            self._gait.turn(movement)
            self._show(self._gait.local)
            if cut:
                self._source.cut = self._source.local

    def advance(self, movement: Movement, dt: float) -> None:
        """Follows the capsule through a tick of `dt` seconds."""
        gait = self._gait = self._gait or Gait(self._controller, self._figure)
        gait.advance(movement, dt)
        was_idle = self._is_idle
        # Its own standing pose wouldn't fit a slope or a stair.
        fits = was_idle or not self._yields_all or gait.is_level
        self._is_idle = gait.idle_time > _PAUSE and fits
        if was_idle and not self._is_idle and (self._yields_all or not self._source.ease):
            self._source.ease = _SETTING_OFF
        if gait.local is not self._shown or was_idle != self._is_idle:
            self._show(gait.local)

    def _show(self, local: LocalPose) -> None:
        self._shown = local
        self._source.local = self._unposed(local) if self._is_idle else local

    def _unposed(self, local: LocalPose) -> LocalPose:
        return {segment: turn for segment, turn in local.items() if segment not in self._yielded}
