"""The places for points that a selection in Edit Mode stands for."""

from __future__ import annotations

import numpy as np
from bpy.types import Context, Mesh, Object, bpy_prop_collection
from mathutils import Vector

from ...core.errors import RefusedError
from ...core.math import arrays
from ...core.math.arrays import Array
from . import flats
from .placing import MAX_NEW_POINTS
from .surfaces import SurfaceHit

# A patch whose faces are further than this cosine from their mean is a gentle curve.
_FLAT = flats.PARALLEL**4


def selected_hits(context: Context, objects: list[Object]) -> list[SurfaceHit]:
    """Returns the middle of each flat patch of selected faces or, outside face select, each vertex.

    The objects must have left Edit Mode, so that their meshes are up to date.
    """
    find = _patches if context.tool_settings.mesh_select_mode[2] else _vertices
    hits: list[SurfaceHit] = []
    for obj in objects:
        matrix = obj.matrix_world
        to_normal = matrix.to_3x3().inverted_safe().transposed()
        assert isinstance(obj.data, Mesh)
        for place, normal in find(obj.data, len(hits)):
            outward = Vector(normal.tolist() if np.linalg.norm(normal) > 1e-6 else (0, 0, 1))
            hits.append(SurfaceHit(obj, matrix @ Vector(place.tolist()), to_normal @ outward))
    if not hits:
        raise RefusedError("nothing is selected; select some faces or vertices")
    return hits


def _check_count(count: int) -> None:
    if count > MAX_NEW_POINTS:
        raise RefusedError(f"that would make {count:,} points; select at most {MAX_NEW_POINTS:,}")


def _read(elements: bpy_prop_collection, name: str, dtype: type, width: int = 1) -> Array:  # type: ignore[type-arg]
    values: Array = np.empty(len(elements) * width, dtype)
    elements.foreach_get(name, values)
    return values.reshape(-1, width).astype(float) if width > 1 else values


def _welded(points: Array) -> Array:
    return flats.welded(points, float(np.ptp(points, axis=0).max()) * 1e-6)


def _vertices(mesh: Mesh, made: int) -> list[tuple[Array, Array]]:
    """Returns each selected vertex's place and normal. Those in one place count as one."""
    chosen = np.flatnonzero(_read(mesh.vertices, "select", bool))
    if not len(chosen):
        return []
    points = _read(mesh.vertices, "co", np.float32, 3)
    normals = _read(mesh.vertex_normals, "vector", np.float32, 3)
    normals[~np.isin(np.arange(len(points)), _read(mesh.loops, "vertex_index", np.int32))] = 0
    numbers = _welded(points[chosen])
    _check_count(made + int(numbers.max()) + 1)
    alike = sorted(flats.split_by(numbers, chosen), key=lambda rows: rows[0])
    return [(points[rows[0]], normals[rows].sum(0)) for rows in alike]


def _patches(mesh: Mesh, made: int) -> list[tuple[Array, Array]]:
    """Returns the middle and the normal of each connected flat patch of selected faces."""
    selected = _read(mesh.polygons, "select", bool)
    if not selected.any():
        return []
    points = _read(mesh.vertices, "co", np.float32, 3)
    normals = _read(mesh.polygon_normals, "vector", np.float32, 3)
    faces = np.repeat(np.arange(len(selected)), _read(mesh.polygons, "loop_total", np.int32))
    loops = selected[faces]
    faces = faces[loops]
    edges = _read(mesh.edges, "vertices", np.int32, 2).astype(int)
    edges = edges[_read(mesh.loops, "edge_index", np.int32)[loops]]
    links = flats.sharing(_welded(points)[edges], faces)
    in_plane = (normals[links[:, 0]] * normals[links[:, 1]]).sum(1) > flats.PARALLEL
    patches = flats.groups(len(selected), links[in_plane])
    means = np.zeros_like(normals)
    np.add.at(means, patches, normals)
    curved = patches[(arrays.normalised(means)[patches] * normals).sum(1) < _FLAT]
    patches = np.where(np.isin(patches, curved), np.arange(len(patches)), patches)
    _check_count(made + len(np.unique(patches[faces])))
    found = []
    for rows in flats.split_by(patches[faces], np.arange(len(faces))):
        normal = arrays.normalised(normals[faces[rows]].sum(0))
        corners = points[np.unique(edges[rows])]
        found.append((flats.middle_of(corners, normal) if normal.any() else corners[0], normal))
    return found
