"""What a piece is made of, and the box round it. A piece is a body or a collection instance."""

from __future__ import annotations

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ..scene.geometry import SURFACE_TYPES
from ..scene.instances import ObjectInstance
from ..scene.matrices import are_sound
from ..scene.snapshot import SceneSnapshot

_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T


def family(piece: ObjectInstance) -> list[ObjectInstance]:
    """Returns a piece and all that is under it or in it."""
    found = [piece]
    for item in found:
        found += item.children
    return found


def drawn_parts(piece: ObjectInstance) -> list[ObjectInstance]:
    """Returns the objects that draw a piece: those of its collection, or else its own parts."""
    parts = [piece, *piece.parts()]
    if piece.obj.instance_collection:
        parts = [item for top in piece.children if top.instancer is piece for item in family(top)]
    return [item for item in parts if item.obj.type in SURFACE_TYPES]


def own_box(snapshot: SceneSnapshot, piece: ObjectInstance) -> Array | None:
    """Returns the corners of the box round a piece, in its own space; None if it has none."""
    if not are_sound(snapshot.authored(piece)):
        return None
    back = np.linalg.inv(snapshot.authored(piece))
    boxes = [
        arrays.transformed(back @ snapshot.authored(part), np.array(part.obj.bound_box))
        for part in drawn_parts(piece)
    ]
    if not (boxes and np.isfinite(points := np.concatenate(boxes)).all()):
        return None
    return np.where(_CORNERS, points.max(0), points.min(0))


def world_box(snapshot: SceneSnapshot, piece: ObjectInstance) -> Array | None:
    """Returns the corners of `own_box` in the world, in metres."""
    box = own_box(snapshot, piece)
    return box if box is None else arrays.transformed(snapshot.authored(piece), box) * snapshot.unit


def sizes_of(corners: Array) -> Array:
    """Returns the lengths of the three sides of one box or many."""
    return np.asarray(np.linalg.norm(corners[..., (4, 2, 1), :] - corners[..., :1, :], axis=-1))
