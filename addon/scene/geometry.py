"""The triangles that an object draws."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import bpy
import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from .instances import ObjectInstance

SURFACE_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


class Surface(NamedTuple):
    vertices: Array
    triangles: Array

    def moved(self, matrix: Array) -> Surface:
        return Surface(arrays.transformed(matrix, self.vertices), self.triangles)


def joined(surfaces: list[Surface]) -> Surface:
    if len(surfaces) == 1:
        return surfaces[0]
    starts = np.cumsum([0, *(len(surface.vertices) for surface in surfaces)])
    return Surface(
        np.concatenate([surface.vertices for surface in surfaces]),
        np.concatenate([s.triangles + start for s, start in zip(surfaces, starts, strict=False)]),
    )


def surface_of(mesh: Any) -> Surface:
    vertices = np.empty(len(mesh.vertices) * 3, np.float32)
    mesh.vertices.foreach_get("co", vertices)
    triangles = np.empty(len(mesh.loop_triangles) * 3, np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles)
    return Surface(vertices.reshape(-1, 3).astype(float), triangles.reshape(-1, 3))


def has_geometry(obj: Any) -> bool:
    """A quick guess, without evaluating anything."""
    family = (obj, *obj.children_recursive)
    return any(o.type in SURFACE_TYPES or o.instance_type == "COLLECTION" for o in family)


class Source(Protocol):
    """The scene at one moment."""

    def evaluated(self, item: ObjectInstance) -> Any: ...
    def matrix(self, item: ObjectInstance) -> Array: ...


class Geometry:
    """Evaluated geometry, read once for each mesh however many objects share it."""

    def __init__(self, sampler: Source) -> None:
        self._sampler = sampler
        self._read: dict[Any, list[Surface]] = {}

    def own(self, item: ObjectInstance) -> list[Surface]:
        """In the item's own space: its mesh, and each that its modifiers instance."""
        obj = item.obj
        if obj.type not in SURFACE_TYPES:
            return []
        key = obj.data if obj.type == "MESH" and not obj.modifiers else obj
        if key not in self._read:
            surfaces = _surfaces(self._sampler.evaluated(item))
            self._read[key] = [surface for surface in surfaces if len(surface.vertices)]
        return self._read[key]

    def gather(self, item: ObjectInstance, into: Array, everything: bool = False) -> list[Surface]:
        """Its own geometry or, if it has none or `everything` is wanted, its descendants' too.

        `into` takes them from world space to the space wanted.
        """
        sources = [item] if self.own(item) and not everything else [item, *item.parts()]
        return [
            surface.moved(into @ self._sampler.matrix(source))
            for source in sources
            for surface in self.own(source)
        ]


def _surfaces(source: Any) -> Iterator[Surface]:
    """Of an evaluated object, or of whatever Geometry Nodes instanced."""
    if isinstance(source, bpy.types.Collection):
        back = np.eye(4)
        back[:3, 3] = -np.array(source.instance_offset)
        for obj in source.all_objects:
            yield from (part.moved(back @ np.array(obj.matrix_world)) for part in _surfaces(obj))
        return
    if isinstance(source, bpy.types.Object):
        if source.type not in SURFACE_TYPES:
            return
        if not any(modifier.type == "NODES" for modifier in source.modifiers):
            if mesh := source.to_mesh():
                yield surface_of(mesh)
            source.to_mesh_clear()
            return
        source = source.evaluated_geometry()  # type: ignore[func-returns-value]
    if source.mesh:
        yield surface_of(source.mesh)
    if cloud := source.instances_pointcloud():
        shapes = [list(_surfaces(item)) if item else [] for item in source.instance_references()]
        which, where = (
            cloud.attributes[n].data for n in (".reference_index", "instance_transform")
        )
        for index, transform in zip(which, where, strict=True):
            yield from (part.moved(np.array(transform.value)) for part in shapes[index.value])
