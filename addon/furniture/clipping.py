"""Which parts of a seated rider are in the furniture."""

from __future__ import annotations

import functools

import numpy as np
from mathutils import Vector

from ...core.math import arrays
from ...core.math import transform as tf
from ...core.math.arrays import Array
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.seats import SeatSettings
from ...core.skeleton.seat_placement import try_seat
from .model import ModelMesh

# Each part, and the nodes that its bone runs between.
_BONES = (
    ("head", "neck", "crown"),
    ("back", "pelvis", "neck"),
    ("hips", "left_hip", "right_hip"),
    *(("thighs", f"{side}_hip", f"{side}_knee") for side in ("left", "right")),
    *(("shins", f"{side}_knee", f"{side}_foot") for side in ("left", "right")),
)


def bones_on(rider: CharacterSettings, seat: SeatSettings) -> Array:
    """Returns the two ends of each of a seated rider's bones, in metres from the seat."""
    trial = try_seat(rider, seat, lambda place: place.pose)
    pose = trial.sitting.pose

    @functools.cache
    def at(node: str) -> tf.Vec:
        if node == "pelvis":
            return tf.lerp(at("left_hip"), at("right_hip"), 0.5)
        if node == "crown":  # A little short of the top, since hair gives.
            return pose.node("head").point((0, 0, 0.6 * (rider.height - rider.node("head")[2])))
        return pose.node(node).position

    ends = [[trial.feet.point(tf.scaled(at(n), trial.scale)) for n in row[1:]] for row in _BONES]
    return np.array(ends)


def buried_parts(shape: ModelMesh, seat_matrix: Array, bones: Array) -> tuple[str, ...]:
    """Returns the parts whose bones pass through a shape. `seat_matrix` is from the seat to the shape.

    Flesh that presses into a cushion doesn't count.
    """
    tree = shape.tree(seat_matrix[:3, 3])
    found = {}
    ends = arrays.transformed(seat_matrix, bones.reshape(-1, 3)).reshape(-1, 2, 3).tolist()
    for (part, *_), (start, end) in zip(_BONES, ends, strict=True):
        way = Vector(end) - Vector(start)
        if way.length and tree.ray_cast(Vector(start), way.normalized(), way.length)[0] is not None:
            found[part] = True
    return tuple(found)
