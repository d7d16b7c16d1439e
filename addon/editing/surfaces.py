"""Finding the surface that was clicked, and its triangles."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import bpy
import numpy as np
from bpy.types import Context, Depsgraph, Object, SpaceView3D
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ...core.errors import RefusedError
from ...core.math import arrays
from ...core.math.arrays import Array
from ..blender.changes import Memo, clock
from ..scene.geometry import Geometry, Surface, joined
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot

_MOST_SKIPPED = 32


@dataclass(frozen=True)
class SurfaceHit:
    """A point on an object's surface, and the normal there, in the world."""

    obj: Object
    location: Vector
    normal: Vector


def hit_along(context: Context, origin: Vector, direction: Vector) -> SurfaceHit | None:
    """Returns the first surface that a ray meets.

    What a collection instance shows counts as the instancer's.
    """
    graph = context.evaluated_depsgraph_get()
    space = context.space_data
    local_view = space if isinstance(space, SpaceView3D) and space.local_view else None
    for _ in range(_MOST_SKIPPED):
        found, location, normal, _, obj, matrix = context.scene.ray_cast(graph, origin, direction)
        if not found:
            return None
        owner = _shown_by(graph, obj, matrix)
        if is_solid(owner) and owner.visible_get(viewport=local_view):
            break
        origin = location + direction * max(1e-4, location.length * 1e-6)
    return SurfaceHit(owner, location, -normal if normal.dot(direction) > 0 else normal)


def is_solid(obj: Object) -> bool:
    """Returns whether an object's faces are drawn, and not only its edges or its box."""
    return obj.display_type not in ("WIRE", "BOUNDS")


def _shown_by(graph: Depsgraph, obj: Object, matrix: Matrix) -> Object:
    """Returns the object itself or, if that matrix is an instance's, the instancer."""
    if graph.view_layer and obj.name in graph.view_layer.objects and obj.matrix_world == matrix:
        return obj
    for instance in graph.object_instances:
        is_copy = instance.is_instance and instance.object and instance.object.original == obj
        if is_copy and instance.parent and instance.matrix_world == matrix:
            return cast(Object, instance.parent.original)
    return obj


class Shell:
    """The triangles that an object draws, or its parts if it draws none, in the world."""

    def __init__(self, snapshot: SceneSnapshot, item: ObjectInstance) -> None:
        geometry = Geometry(snapshot)
        self._snapshot = snapshot
        self._pieces = [
            (source, surface.moved(snapshot.matrix(source)))
            for source in ([item] if geometry.own(item) else item.parts())
            for surface in geometry.own(source)
            if len(surface.triangles) and np.isfinite(surface.vertices).all()
        ]
        surfaces = [surface for _, surface in self._pieces]
        nothing = Surface(np.empty((0, 3)), np.empty((0, 3), int))
        self.vertices, self.triangles = joined(surfaces) if surfaces else nothing
        self._starts = np.cumsum([0, *(len(surface.triangles) for surface in surfaces)])

    @property
    def is_empty(self) -> bool:
        return not self._pieces

    @functools.cached_property
    def normals(self) -> Array:
        """Each triangle's unit normal, which points inward on a mirrored object."""
        a, b, c = (self.vertices[self.triangles[:, corner]] for corner in range(3))
        return arrays.normalised(arrays.cross(b - a, c - a))

    @functools.cached_property
    def size(self) -> float:
        """The diagonal of its box, in scene units."""
        return float(np.linalg.norm(np.ptp(self.vertices, axis=0)))

    @functools.cached_property
    def slack(self) -> float:
        """The distance under which two places on it count as one, in scene units."""
        return self.size * 1e-4 + float(np.abs(self.vertices).max()) * 2e-7

    @functools.cached_property
    def _tree(self) -> BVHTree:
        # It is in single precision, so places are taken from the first vertex.
        vertices = (self.vertices - self.vertices[0]).tolist()
        build: Callable[..., BVHTree] = BVHTree.FromPolygons  # type: ignore[assignment]
        return build(vertices, self.triangles.tolist(), all_triangles=True)

    def nearest(self, location: Array) -> tuple[Array, int]:
        """Returns the nearest place on it, and the triangle that has that."""
        place, _, index, _ = self._tree.find_nearest((location - self.vertices[0]).tolist())
        if place is None or index is None:
            raise RefusedError("that is too far from the model; give a place on its surface")
        return self.vertices[0] + place[:], index

    def triangle_at(self, hit: SurfaceHit) -> int:
        """Returns the triangle under a hit. On an edge, it is the one that faces the hit's way."""
        place, index = self.nearest(np.array(hit.location))
        near = self._tree.find_nearest_range((place - self.vertices[0]).tolist(), self.slack)
        indices = [index, *(each[2] for each in near if each[2] is not None)]
        return indices[int(np.abs(self.normals[indices] @ hit.normal[:]).argmax())]

    def ray(self, origin: Array, direction: Array, reach: float) -> tuple[Array, int] | None:
        """Returns the place and the triangle at which a ray first meets it, if it does."""
        start = (origin - self.vertices[0]).tolist()
        _, _, index, distance = self._tree.ray_cast(start, direction.tolist(), reach)
        if index is None or distance is None:
            return None
        return origin + direction * distance, index

    def source_of(self, triangle: int) -> tuple[ObjectInstance, bpy.types.Mesh | None, int]:
        """Returns the object that draws a triangle, its evaluated mesh, and the index in that.

        The mesh is None if the triangle is a curve's, or was instanced by a modifier.
        """
        piece = int(np.searchsorted(self._starts, triangle, side="right")) - 1
        item, surface = self._pieces[piece]
        mesh = self._snapshot.evaluated(item).data
        is_first = piece == 0 or self._pieces[piece - 1][0] is not item
        is_mesh = is_first and isinstance(mesh, bpy.types.Mesh)
        is_own = is_mesh and len(mesh.loop_triangles) == len(surface.triangles)
        return item, mesh if is_own else None, triangle - int(self._starts[piece])

    def face_of(self, triangle: int) -> range:
        """Returns the triangles of the face that has this one."""
        _, mesh, index = self.source_of(triangle)
        if mesh is None:
            return range(triangle, triangle + 1)
        face = mesh.polygons[mesh.loop_triangles[index].polygon_index]
        # Each face has two triangles fewer than corners, and they are kept in order.
        first = triangle - index + face.loop_start - 2 * face.index
        return range(first, first + face.loop_total - 2)


_shells: Memo[Shell] = Memo()


def shell_of(context: Context, obj: Object) -> Shell:
    """Returns an object's triangles. The last are kept, since the pointer asks at every move."""

    def read() -> Shell:
        snapshot = SceneSnapshot(context.scene, context.view_layer, fresh=False)
        return Shell(snapshot, item_of(snapshot, obj))

    return _shells.get(None, (obj.session_uid, clock.anything, context.scene.frame_float), read)


def refresh(context: Context) -> None:
    """Brings the scene up to date, and forgets the triangles that were kept."""
    context.view_layer.update()
    _shells.clear()


def item_of(snapshot: SceneSnapshot, obj: Object) -> ObjectInstance:
    """Returns an object as the snapshot has it, or refuses one that isn't in the view layer."""
    return snapshot.items.pointed_at(obj, "the model")
