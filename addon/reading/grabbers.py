"""Grabbers: a camera, an animated empty, an empty on a hand bone, or part of a character."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import IDENTITY, Pose
from ...core.scenario.bodies import Named, Place
from ...core.scenario.grabs import GrabberSettings
from ...core.scenario.track import Track
from ..properties.generate import values_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import aim_pose, check_matrices
from .reader import SceneReader


def holder_of(item: ObjectInstance) -> ObjectInstance | None:
    return item.nearest("BODY", "CHARACTER")


def read_grabber(
    reader: SceneReader, item: ObjectInstance, entities: Mapping[ObjectInstance, Named]
) -> GrabberSettings:
    holder, values = holder_of(item), values_of(item.settings)
    pose = aim_pose(item.obj, reader.sampler.matrix(item), reader.unit)
    if (empty := values.pop("attach_to")) is not None:
        values["attach_to"] = _hold_point(
            reader,
            item,
            reader.items.pointed_at(empty, f"the hold point of {item.label}", item),
            pose,
        )
    local = (entities[holder].pose if holder else IDENTITY).inverse() @ pose
    return GrabberSettings(
        name=item.name, parent=holder.name if holder else None, **local._asdict(), **values
    )


def _hold_point(
    reader: SceneReader, grabber: ObjectInstance, empty: ObjectInstance, aim: Pose
) -> Place:
    """On its kinematic body if it has one, unless it is under the grabber. Else on the grabber."""
    owner = empty if empty.kind == "BODY" else empty.nearest("BODY", "GRABBER")
    if owner and owner.kind == "BODY" and owner.settings.motion == "KINEMATIC":
        return Place(body=owner.name, **reader.pose_on(owner, empty, "GRAB")._asdict())
    if empty.may_move(within=grabber if grabber in empty.ancestors() else holder_of(grabber)):
        reader.warn(
            empty,
            f"is the hold point of {grabber.label}, so its animation is ignored; make it a kinematic body",
        )
    return Place(**(aim.inverse() @ reader.pose_on(None, empty, "GRAB"))._asdict())


def grabber_track(reader: SceneReader, item: ObjectInstance, matrices: Array, start: Pose) -> Track:
    """From its world matrix at each tick, as if its holder had stayed at `start`."""
    check_matrices(item, matrices)
    back = start.inverse()
    path = [back @ aim_pose(item.obj, matrix, reader.unit) for matrix in matrices]
    return Track(
        times=np.arange(len(path)) / reader.timeline.rate,
        positions=np.array([pose.position for pose in path]),
        rotations=arrays.continuous(np.array([pose.rotation for pose in path])),
    )
