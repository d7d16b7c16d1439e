"""A take in the scene: what the player did is ordinary cues, and how they steered is one row of the list."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Object, Scene

from ..blender import changes
from ..cues import cue_list
from ..properties import markers
from ..properties.cues import STEERING, HitchpointTake, steering_of
from ..scene.instances import ObjectInstance

if TYPE_CHECKING:
    from ...core.simulation.play import Play


def address_of(entity: ObjectInstance) -> tuple[Object, str]:
    """Returns an entity as cues and takes store it: an object and, if instanced, a name within."""
    outermost = entity.outermost
    return outermost.obj, entity.name.partition(outermost.name + "/")[2] if entity.instancer else ""


def _take_of(scene: Scene, character: ObjectInstance) -> HitchpointTake | None:
    address = address_of(character)
    takes = scene.hitchpoint.takes
    return next((take for take in takes if (take.subject, take.subject_part) == address), None)


@contextmanager
def set_aside(
    scene: Scene, cues: list[int], character: ObjectInstance, frame: int
) -> Iterator[None]:
    """Leaves out, until it exits, the cues and steering that a new take from `frame` would replace."""
    take = _take_of(scene, character)
    rows = steering_of(take) if take else np.empty((0, 5))
    try:
        for index in cues:
            scene.hitchpoint.cues[index].mute = True
        if take:
            take["steering"] = rows[rows[:, 0] <= frame].ravel().tolist()
        yield
    finally:
        for index in cues:
            scene.hitchpoint.cues[index].mute = False
        if take:
            take["steering"] = rows.ravel().tolist()


def write(
    scene: Scene, character: ObjectInstance, frame: int, play: Play, superseded: list[int]
) -> None:
    """Stores what was played from `frame` on, and mutes the cues at the indices in `superseded`."""
    for index in superseded:
        scene.hitchpoint.cues[index].mute = True
    take = _take_of(scene, character) or scene.hitchpoint.takes.add()
    earlier = steering_of(take)
    earlier = earlier[(earlier[:, 0] <= frame) & (not take.mute)]
    take.subject, take.subject_part = address_of(character)
    take.mute = False
    codes = {do: (code, field) for code, (do, field) in enumerate(STEERING)}
    rows = [
        (scene.frame_start + at, codes[cue.do][0], *getattr(cue, codes[cue.do][1]))
        for at, cue in play.steering
    ]
    take["steering"] = np.vstack([earlier, np.reshape(rows, (-1, 5))]).ravel().tolist()
    for at, cue in play.actions:
        when = scene.frame_start + at
        cue_list.add_cue(scene, cue.do.upper(), when, cue.subject, cue.target or "", cue.options)
    markers.sync(scene)


def remove(scene: Scene, index: int) -> None:
    scene.hitchpoint.takes.remove(index)
    changes.setting_changed(scene.hitchpoint, None)
