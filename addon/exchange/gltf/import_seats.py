"""OMI_seat, as a seat on the cushion."""

from __future__ import annotations

import math

import numpy as np
from bpy.types import Context, Object

from ....core.errors import InvalidValueError
from ....core.math import arrays
from ....core.math import transform as tf
from ....core.math.transform import Pose
from ....core.scenario.kinds import Kind
from ....core.scenario.seats import SeatSettings
from ....core.settings.declaration import Settings
from ....core.settings.value_types import within
from ...editing import authoring
from ...editing.storing import Writer
from ...properties.objects import body_of, kind_of
from ...scene.matrices import as_array
from .import_bodies import FROM_GLTF
from .import_json import JsonObject


def read_seat(obj: Object, data: JsonObject, unit: float) -> tuple[Pose, SeatSettings]:
    """Returns the pose in the world, in metres, and the settings of an OMI_seat.

    OMI's node is often the whole chair, and its axes mean nothing: the three points say it all.
    """
    matrix = as_array(obj.matrix_world)
    local = (FROM_GLTF.position(data.vector(key, None)) for key in ("back", "knee", "foot"))
    back, knee, foot = (
        tf.vec(arrays.transformed(matrix, np.array(at) / unit) * unit) for at in local
    )
    forward = tf.unit(tf.sub(knee, back))
    left = tf.unit(tf.cross(forward, tf.sub(foot, knee)))
    left = left if left != tf.ZERO else tf.unit(tf.cross(tf.UP, forward))
    if tf.ZERO in (forward, left):
        raise InvalidValueError(
            f'node "{obj.name}": OMI_seat\'s back and knee must be apart, and not one above the other'
        )
    axes = np.column_stack([left, tf.scaled(forward, -1), tf.cross(forward, left)])
    hips = tf.add(back, forward, min(SeatSettings.back[1], math.dist(back, knee) / 2))
    pose = Pose(hips, tf.quat(arrays.from_matrix(axes)))
    angle = data.number("angle", math.pi / 2, 0, math.pi + 1e-6)
    values = {"name": obj.name, "body": obj.name, "back_angle": min(math.degrees(angle), 180)}
    points = {"back": back, "knee": knee, "foot": foot}
    points = {key: pose.inverse().point(at) for key, at in points.items()}
    try:
        return pose, SeatSettings.from_dict({**values, **points})
    except InvalidValueError as error:
        raise within("OMI_seat", error) from None


def add_seat(context: Context, writer: Writer, obj: Object, pose: Pose, settings: Settings) -> None:
    """Makes a seat at a pose in the world: the node's own empty if that is bare, or else a new one."""
    if body_of(obj) is None:
        authoring.make_still_bodies(context.scene, [obj])
    bare = obj.type == "EMPTY" and not obj.children and kind_of(obj) == Kind.NONE
    empty = obj if bare else authoring.new_empty(context, f"{obj.name} Seat", obj)
    base = writer.pose_of(body_of(obj))
    writer.put(empty, base, base.inverse() @ pose, Kind.SEAT, is_new=True)
    writer.store(empty, Kind.SEAT, settings)
