"""Grabbers: a camera, an animated empty, an empty on a hand bone, or part of a character."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.errors import InvalidValueError
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import Pose
from ...core.scenario.grabs import GrabberSettings
from ...core.scenario.track import Track
from ..properties.generate import values_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import aim_pose, check_matrices
from .reader import SceneReader


def read_grabber(reader: SceneReader, item: ObjectInstance) -> GrabberSettings:
    """Returns a grabber's settings, with no track."""
    values = values_of(item.settings)
    obj = values.pop("attach_to")
    if values["hand"] != "none":
        return _read_hand(reader, item, values)
    if obj is not None:
        empty = reader.items.pointed_at(obj, f"the hold point of {item.label}", item)
        values["attach_to"] = reader.hold_point(item, empty)
    parent, pose = reader.grabber_anchor(item)
    return GrabberSettings(name=item.name, parent=parent, **pose._asdict(), **values)


def _read_hand(
    reader: SceneReader, item: ObjectInstance, values: dict[str, Any]
) -> GrabberSettings:
    character = item.character()
    if character is None:
        raise InvalidValueError(
            f"{item.label} is a {values['hand']} hand, but isn't under a character; parent it to a "
            "hand's bone, or set its Hand to None"
        )
    palm = reader.palm_of(item, values["hand"])
    return GrabberSettings(
        name=item.name, parent=character.name, **(palm._asdict() if palm else {}), **values
    )


def grabber_track(reader: SceneReader, item: ObjectInstance, matrices: Array, start: Pose) -> Track:
    """Returns a grabber's track, from its world matrix at each tick with its parent kept at `start`."""
    check_matrices(item, matrices)
    back = start.inverse()
    path = [back @ aim_pose(item.obj, matrix, reader.unit) for matrix in matrices]
    return Track(
        times=np.arange(len(path)) / reader.timeline.rate,
        positions=np.array([pose.position for pose in path]),
        rotations=arrays.continuous(np.array([pose.rotation for pose in path])),
    )
