"""Loose parts of collection instances, such as the door in a kit's doorway.

An instance is drawn as a whole, so the preview of such a part is right only while it stays put.
"""

from __future__ import annotations

import dataclasses

import numpy as np

from ...core.errors import InvalidValueError
from ...core.recording.model import Recording
from ...core.recording.playback import Playback
from ..reading.scenario import Reading

# A part that keeps within these of its start has only settled: metres, and radians.
_SETTLING, _TURN = 0.005, 0.01


def loose_parts(reading: Reading) -> list[str]:
    """Returns the dynamic bodies that share an instance with a static one."""
    shown = (body for body in reading.scenario.bodies if body.name in reading.actors)  # No mounts.
    bodies = [(body, reading.actors[body.name].item) for body in shown]
    frames = {
        item.outermost
        for body, item in bodies
        if item.instancer and body.motion == "static" and not body.parent
    }
    doomed = {cue.subject for cue in reading.scenario.cues if cue.do == "destroy"}
    frames -= {item.outermost for body, item in bodies if body.name in doomed}
    # A frame that moves would be drawn taking along a part that had stayed behind.
    frames -= {item.outermost for body, item in bodies if body.motion == "kinematic"}
    return [
        body.name
        for body, item in bodies
        if item.instancer and body.motion == "dynamic" and item.outermost in frames
    ]


def to_be_shown(reading: Reading) -> Reading:
    """Returns a reading without its loose parts, which get no preview."""
    loose = set(loose_parts(reading))
    actors = {name: actor for name, actor in reading.actors.items() if name not in loose}
    return dataclasses.replace(reading, actors=actors)


def check_at_rest(reading: Reading, recording: Recording) -> None:
    """Refuses a recording in which a loose part moves."""
    if not (names := loose_parts(reading)):
        return
    frames = reading.timeline.frames()
    playback = Playback(recording, reading.timeline.time_of(frames))
    for name in names:
        samples = playback.sample(name, {})
        position, rotation = samples.position, samples.rotation
        moved = np.linalg.norm(position - position[0], axis=1) > _SETTLING
        moved |= np.abs(rotation @ rotation[0]) < np.cos(_TURN / 2)
        if moved.any():
            item = reading.actors[name].item
            raise InvalidValueError(
                f"{item.label} can't be shown moving apart from the rest of its collection "
                f'instance, as it does at frame {frames[moved.argmax()]:.0f}. Select "{item.outermost.name}" '
                "and use Object > Apply > Make Instances Real, with Keep Hierarchy"
            )
