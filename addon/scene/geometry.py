"""The triangles that an object draws."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from bpy.types import ID, Collection, Mesh, Object

from ...core.caching import Cache
from ...core.math import arrays
from ...core.math.arrays import Array
from ..properties.objects import collider_of
from .instances import ObjectInstance

SURFACE_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


class Surface(NamedTuple):
    """Vertices, and triangles as rows of three indices into them."""

    vertices: Array
    triangles: Array

    def moved(self, matrix: Array) -> Surface:
        """Returns a copy with its vertices taken through a 4 × 4 matrix."""
        return Surface(arrays.transformed(matrix, self.vertices), self.triangles)


def joined(surfaces: list[Surface]) -> Surface:
    """Returns one surface with the triangles of them all."""
    if len(surfaces) == 1:
        return surfaces[0]
    starts = np.cumsum([0, *(len(surface.vertices) for surface in surfaces)])
    return Surface(
        np.concatenate([surface.vertices for surface in surfaces]),
        np.concatenate([s.triangles + start for s, start in zip(surfaces, starts, strict=False)]),
    )


def surface_of(mesh: Mesh) -> Surface:
    """Returns a mesh's triangles, in its own space and scene units."""
    vertices = np.empty(len(mesh.vertices) * 3, np.float32)
    mesh.vertices.foreach_get("co", vertices)
    triangles = np.empty(len(mesh.loop_triangles) * 3, np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles)
    return Surface(vertices.reshape(-1, 3).astype(float), triangles.reshape(-1, 3))


def _digest(mesh: Mesh) -> bytes:
    """Returns a digest of all that a mesh's triangles follow from, which is far quicker to read."""
    digest = hashlib.sha256(repr((len(mesh.vertices), len(mesh.loops))).encode())
    for items, field, width, dtype, attribute, its_field in (
        (mesh.vertices, "co", 3, np.float32, "position", "vector"),
        (mesh.loops, "vertex_index", 1, np.int32, ".corner_vert", "value"),
        (mesh.polygons, "loop_start", 1, np.int32, "", ""),
    ):
        values = np.empty(len(items) * width, dtype)
        # An attribute is read many times faster, but a mesh in Edit Mode may not have it.
        if block := mesh.attributes.get(attribute):
            block.data.foreach_get(its_field, values)
        else:
            items.foreach_get(field, values)
        digest.update(values.data)
    return digest.digest()


def has_geometry(obj: Object) -> bool:
    """Guesses whether an object or a descendant draws a surface, without evaluating anything."""
    family = (obj, *obj.children_recursive)
    return any(o.type in SURFACE_TYPES or o.instance_type == "COLLECTION" for o in family)


def colliders_of(body: ObjectInstance) -> list[ObjectInstance]:
    """Returns those of a body and its parts that are marked as colliders."""
    parts = (body, *body.parts())
    return [part for part in parts if part.obj.type in SURFACE_TYPES and collider_of(part.obj)]


def _only_collides(obj: Object) -> bool:
    return obj.display_type == "WIRE" and bool(collider_of(obj))


class SceneState(Protocol):
    """The scene at one moment, as a `Sampler` or a `SceneSnapshot` has it."""

    def evaluated(self, item: ObjectInstance) -> Object: ...
    def matrix(self, item: ObjectInstance) -> Array: ...


class Geometry:
    """Evaluated geometry, read once for each mesh however many objects share it."""

    def __init__(self, sampler: SceneState, cache: Cache | None = None) -> None:
        """With a `cache` from an earlier reading, a mesh that is the same gives the very same `Surface`."""
        self._sampler, self.cache = sampler, cache or Cache()
        self._read: dict[ID, list[Surface]] = {}

    def own(self, item: ObjectInstance) -> list[Surface]:
        """Returns an object's mesh, and each that its modifiers instance, in its own space."""
        obj = item.obj
        if obj.type not in SURFACE_TYPES:
            return []
        key = obj.data if obj.type == "MESH" and not obj.modifiers else obj
        if key not in self._read:
            surfaces = drawn_meshes(self._sampler.evaluated(item), self._surface_of)
            self._read[key] = [surface for surface in surfaces if len(surface.vertices)]
        return self._read[key]

    def _surface_of(self, mesh: Mesh) -> Surface:
        return self.cache.get(_digest(mesh), lambda: surface_of(mesh))

    def gather(self, item: ObjectInstance, into: Array, everything: bool = False) -> list[Surface]:
        """Returns its own surfaces and, if it has none or `everything` is wanted, its parts' too.

        `into` takes them from world space to the space wanted. Wire colliders count only if there is
        nothing else.
        """
        return self.placed(self.sources(item, everything), into)

    def sources(self, item: ObjectInstance, everything: bool) -> list[ObjectInstance]:
        """Returns the objects whose surfaces `gather` takes."""
        sources = [item] if self.own(item) and not everything else [item, *item.parts()]
        sources = [source for source in sources if self.own(source)]
        return [source for source in sources if not _only_collides(source.obj)] or sources

    def matrix(self, item: ObjectInstance) -> Array:
        """Returns the matrix from an object's own space to the world."""
        return self._sampler.matrix(item)

    def placed(self, sources: list[ObjectInstance], into: Array) -> list[Surface]:
        """Returns these objects' own surfaces, taken from world space through `into`."""
        return [
            surface.moved(into @ self.matrix(source))
            for source in sources
            for surface in self.own(source)
        ]


class _Movable(Protocol):
    def moved(self, matrix: Array) -> Self: ...


_Read = TypeVar("_Read", bound=_Movable)


def drawn_meshes(source: Any, read: Callable[[Mesh], _Read]) -> Iterator[_Read]:
    """Yields what `read` makes of each mesh of an evaluated object, or that Geometry Nodes instanced."""
    if isinstance(source, Collection):
        back = np.eye(4)
        back[:3, 3] = -np.array(source.instance_offset)
        for obj in source.all_objects:
            matrix = back @ np.array(obj.matrix_world)
            yield from (part.moved(matrix) for part in drawn_meshes(obj, read))
        return
    if isinstance(source, Object):
        if source.type not in SURFACE_TYPES:
            return
        if not any(modifier.type == "NODES" for modifier in source.modifiers):
            if mesh := source.to_mesh():
                yield read(mesh)
            source.to_mesh_clear()
            return
        source = source.evaluated_geometry()  # type: ignore[func-returns-value]
    if source.mesh:
        yield read(source.mesh)
    if cloud := source.instances_pointcloud():
        references = source.instance_references()
        shapes = [list(drawn_meshes(item, read)) if item else [] for item in references]
        indices = cloud.attributes[".reference_index"].data
        transforms = cloud.attributes["instance_transform"].data
        for index, transform in zip(indices, transforms, strict=True):
            yield from (part.moved(np.array(transform.value)) for part in shapes[index.value])
