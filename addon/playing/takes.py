"""A take in the scene: what the player did is ordinary cues, and how they steered is one row of the list."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from ..blender import changes
from ..cues import cue_list
from ..properties import markers
from ..properties.cues import STEERING, steering_of
from ..scene.instances import ObjectInstance

if TYPE_CHECKING:
    from ...core.simulation.play import Play


def _address(character: ObjectInstance) -> tuple[Any, str]:
    return character.outermost.obj, character.name.partition(character.outermost.name + "/")[
        2
    ] if character.instancer else ""


def _take_of(scene: Any, character: ObjectInstance) -> Any:
    found = (
        take
        for take in scene.hitchpoint.takes
        if (take.subject, take.subject_part) == _address(character)
    )
    return next(found, None)


@contextmanager
def set_aside(scene: Any, cues: list[int], character: ObjectInstance, frame: int) -> Iterator[None]:
    """For a moment, leaves out what a new take from a frame would replace."""
    take = _take_of(scene, character)
    rows = steering_of(take) if take else None
    try:
        for index in cues:
            scene.hitchpoint.cues[index].mute = True
        if rows is not None:
            take["steering"] = rows[rows[:, 0] <= frame].ravel().tolist()
        yield
    finally:
        for index in cues:
            scene.hitchpoint.cues[index].mute = False
        if rows is not None:
            take["steering"] = rows.ravel().tolist()


def write(
    scene: Any, character: ObjectInstance, frame: int, play: Play, superseded: list[int]
) -> None:
    for index in superseded:
        scene.hitchpoint.cues[index].mute = True
    take = _take_of(scene, character) or scene.hitchpoint.takes.add()
    earlier = steering_of(take)
    earlier = earlier[(earlier[:, 0] <= frame) & (not take.mute)]
    (take.subject, take.subject_part), take.mute = _address(character), False
    codes = {do: (code, field) for code, (do, field) in enumerate(STEERING)}
    rows = [
        (scene.frame_start + at, codes[cue.do][0], *getattr(cue, codes[cue.do][1]))
        for at, cue in play.steering
    ]
    take["steering"] = np.vstack([earlier, np.reshape(rows, (-1, 5))]).ravel().tolist()
    for at, cue in play.actions:
        cue_list.add_cue(
            scene,
            cue.do.upper(),
            scene.frame_start + at,
            cue.subject,
            cue.target or "",
            cue.options,
        )
    markers.sync(scene)


def remove(scene: Any, index: int) -> None:
    scene.hitchpoint.takes.remove(index)
    changes.setting_changed(scene.hitchpoint, None)
