"""Which sockets are mated, as the scene is drawn."""

from __future__ import annotations

import functools
from collections.abc import Mapping

import numpy as np

from ...core.errors import InvalidValueError
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import Pose
from ...core.scenario.sockets import SocketSettings
from ..reading.local import local_settings
from ..reading.socket_pairs import SceneSocket, partners
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot


def mated_sockets(
    snapshot: SceneSnapshot, matrices: Mapping[ObjectInstance, Array]
) -> set[ObjectInstance]:
    """Returns those that are in place on a partner, or that the preview has joined on this frame.

    `matrices` take metres on each socket to the world.
    """
    if len(matrices) < 2:
        return set()
    rigid = np.array(list(matrices.values())) * snapshot.unit
    positions, rotations = rigid[:, :3, 3].tolist(), arrays.from_matrix(rigid[:, :3, :3]).tolist()
    # Every instance of a socket has the same settings, so one of them is read for all.
    examples = {item.obj: item for item in matrices}
    settings_for = functools.cache(lambda obj: _settings(snapshot, examples[obj]))
    sockets = [
        SceneSocket(item, body, settings, Pose(tuple(position), tuple(rotation)))
        for item, position, rotation in zip(matrices, positions, rotations, strict=True)
        if (body := item.actor()) and (settings := settings_for(item.obj))
    ]
    frame, joints = snapshot.scene.frame_current, snapshot.scene.hitchpoint.joints
    holding = (joint for joint in joints if joint.first_frame <= frame <= joint.last_frame)
    joined = {name for joint in holding for name in (joint.male, joint.female)}
    return {end.item for end in partners(sockets)} | {i for i in matrices if i.name in joined}


def _settings(snapshot: SceneSnapshot, item: ObjectInstance) -> SocketSettings | None:
    try:
        settings: SocketSettings = local_settings(snapshot, item)
    except InvalidValueError:  # The list of problems has it.
        return None
    return settings
