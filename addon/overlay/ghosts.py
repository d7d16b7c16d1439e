"""The ghost in an empty seat: the scene's Sitter in its own skin, or else a plain figure."""

from __future__ import annotations

from ...core.scenario.seats import SeatSettings
from ..blender.changes import Memo
from ..reading.sitter import chosen_character, sitter_of
from ..scene.snapshot import SceneSnapshot
from . import seat_glyphs
from .draw_list import DrawList
from .skin import Skin, skin_of

_MOST_KEPT = 64
_made: Memo[tuple[Skin | None, dict[SeatSettings, DrawList]]] = Memo()


class Ghosts:
    """Draws the ghosts of one snapshot. It changes nothing, and is safe while drawing."""

    def __init__(self, snapshot: SceneSnapshot) -> None:
        self._sitter = sitter = sitter_of(snapshot)
        character = chosen_character(snapshot)

        def start() -> tuple[Skin | None, dict[SeatSettings, DrawList]]:
            if character and sitter.metrics:
                return skin_of(snapshot, character, sitter.metrics), {}
            return None, {}

        self._skin, self._drawn = _made.get(None, sitter, start)

    def on(self, seat: SeatSettings) -> DrawList:
        """Returns the ghost for a seat, in metres from it."""
        if self._sitter.metrics is None:
            return seat_glyphs.ghost(seat)
        if seat not in self._drawn:
            if len(self._drawn) >= _MOST_KEPT:
                del self._drawn[next(iter(self._drawn))]
            self._drawn[seat] = seat_glyphs.ghost_of(self._sitter.settings, self._skin, seat)
        return self._drawn[seat]
