"""The way that each character took to each of its goals."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..math.arrays import Array
from ..scenario.cues import Cue
from ..scenario.model import Scenario
from .model import Recording

_ENDINGS = ("arrive", "blocked", "attach", "destroy")
_SPACING = 0.05  # Of the character's height, between the points that are kept.


class Walk(NamedTuple):
    """Where a character's feet went (m), from a cue that sent it somewhere until that was over."""

    character: str
    points: Array
    is_blocked: bool


def _has_goal(cue: Cue) -> bool:
    return cue.do == "walk_to" or bool(cue.approach)


def walks_of(scenario: Scenario, recording: Recording) -> list[Walk]:
    """Returns a walk for each `walk_to` and each `sit` with `approach` that was carried out."""
    found = []
    for character in scenario.characters:
        name = character.name
        cues = [cue for cue in scenario.cues if cue.subject == name]
        events = [
            (round(e.time * recording.rate), e) for e in recording.events if e.subject == name
        ]
        refused = {(tick, event.details["do"]) for tick, event in events if event.type == "refused"}
        timed = ((scenario.world.tick_at(cue.time), cue) for cue in cues)
        done = [(tick, cue) for tick, cue in timed if (tick, cue.do) not in refused]
        starts = sorted({tick for tick, cue in done if _has_goal(cue)})
        others = [tick for tick, cue in done if cue.do in ("walk", "resume")]
        endings = [(tick, event.type) for tick, event in events if event.type in _ENDINGS]
        endings += [(tick, "") for tick in (*starts, *others, recording.ticks - 1)]
        on_foot = np.ones(recording.ticks, bool)
        for ride in recording.rides:
            if ride.character == name:
                on_foot[ride.first : ride.last + 1] = False
        for first in (tick for tick in starts if tick < recording.ticks - 1):
            last, how = min((each for each in endings if each[0] > first), key=lambda e: e[0])
            ticks = slice(first, last + 1)
            points = recording.tracks[name].position[ticks][on_foot[ticks]]
            if len(points):
                points = _thinned(points, _SPACING * character.height * character.scale)
                found.append(Walk(name, points, how == "blocked"))
    return found


def _thinned(points: Array, spacing: float) -> Array:
    """Returns the ends of a path, and a point for each `spacing` (m) along it."""
    travelled = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1).cumsum()
    _, kept = np.unique(travelled // spacing, return_index=True)
    return np.asarray(points[[*kept, -1]])
