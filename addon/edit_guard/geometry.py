"""An object's own data, as far as edits move it: a few of its points, and ways to move them all."""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Collection, Mesh, Object
from mathutils import Matrix

from ...core.math import arrays
from ...core.math.arrays import Array

_SAMPLES = 4


class DataExtent(NamedTuple):
    """Enough of an object's data to tell whether an edit has moved it."""

    data: ID | None  # For an instancer, its collection.
    size: int  # How many points it has.
    samples: tuple[tuple[float, ...], ...]
    vertices: Array | None = None  # All of a mesh's, where an edit might leave none of them.

    @classmethod
    def of(cls, obj: Object, whole: bool = False) -> DataExtent:
        """Samples an object's data. With `whole`, all of a mesh's vertices are kept too."""
        data = obj.data or obj.instance_collection
        if isinstance(data, Collection):
            return cls(data, 1, ((-data.instance_offset)[:],))
        points, field = _points(data)
        count = len(points)
        rows = (row * (count - 1) // (_SAMPLES - 1) for row in range(_SAMPLES if count else 0))
        samples = tuple(getattr(points[row], field)[:3] for row in rows)
        kept = coordinates(data.vertices) if whole and isinstance(data, Mesh) else None
        return cls(data, count, samples, kept)

    def shift_to(self, later: DataExtent) -> Array | None:
        """Returns how far all its points have moved since, or None if they haven't moved alike."""
        if not self.samples or self.size != later.size:
            return None if self.size or later.size else np.zeros(3)
        moves = np.subtract(later.samples, self.samples)
        noise = 1e-5 * (1 + np.abs([self.samples, later.samples]).max())
        return np.asarray(moves.mean(0)) if np.ptp(moves, axis=0).max() <= noise else None


def _points(data: ID | None) -> tuple[Any, str]:
    """Returns the data's points, and the name of their position property."""
    if isinstance(data, Mesh):
        return data.vertices, "co"
    if isinstance(data, bpy.types.Armature):
        return data.bones, "tail_local"
    if isinstance(data, bpy.types.Lattice):
        return data.points, "co_deform"
    if isinstance(data, bpy.types.MetaBall):
        return data.elements, "co"
    if isinstance(data, bpy.types.Curve) and not isinstance(data, bpy.types.TextCurve):
        return [point for each in data.splines for point in each.bezier_points or each.points], "co"
    return (), ""


def coordinates(points: Any) -> Array:
    """Returns the positions of a mesh's vertices, or of a shape key's points."""
    values = np.empty(len(points) * 3, np.float32)
    points.foreach_get("co", values)
    return values.reshape(-1, 3).astype(float)


def transform(obj: Object, matrix: Array) -> None:
    """Moves all its data, with any shape keys. An instancer's collection can only be shifted."""
    data: Any = obj.data or obj.instance_collection
    if isinstance(data, Collection):
        data.instance_offset = np.subtract(data.instance_offset[:], matrix[:3, 3]).tolist()
        return
    options = {"shape_keys": True} if hasattr(data, "shape_keys") else {}
    data.transform(Matrix(matrix.tolist()), **options)
    data.update_tag()


def transform_vertices(obj: Object, rows: slice, matrix: Array) -> None:
    """Moves a run of its mesh's vertices, in each shape key too."""
    mesh = obj.data
    keys = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    for points in (mesh.vertices, *(key.data for key in keys)):
        values = coordinates(points)
        values[rows] = arrays.transformed(matrix, values[rows])
        points.foreach_set("co", values.astype(np.float32).ravel())
    mesh.update()


def set_vertices(obj: Object, vertices: Array, start: int = 0) -> None:
    """Replaces a run of its mesh's vertices."""
    mesh = obj.data
    values = coordinates(mesh.vertices)
    values[start : start + len(vertices)] = vertices
    mesh.vertices.foreach_set("co", values.astype(np.float32).ravel())
    mesh.update()
