"""Whether two bodies' shapes are inside each other by more than the engine allows."""

from __future__ import annotations

import itertools
from collections.abc import Callable

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.math import arrays
from ..blender.changes import Memo
from ..scene.geometry import Surface
from ..scene.instances import ObjectInstance
from ..scene.matrices import to_matrix
from ..scene.outlines import normals_of, surfaces_of
from ..scene.snapshot import SceneSnapshot

# Metres off each body.
_SKIN = 0.003

_answers: Memo[bool] = Memo()


def overlap(snapshot: SceneSnapshot, first: ObjectInstance, second: ObjectInstance) -> bool:
    """Returns whether two bodies, as authored, are inside each other by more than their skins."""
    shapes = snapshot.shape(first), snapshot.shape(second)
    between = to_matrix(snapshot.pose(first).inverse() @ snapshot.pose(second), 1)

    def test() -> bool:
        own = [_shrunk(part) for part in surfaces_of(shapes[0])]
        others = [_shrunk(part).moved(between) for part in surfaces_of(shapes[1])]
        return any(_meet(a, b) for a, b in itertools.product(own, others))

    return _answers.get((first.name, second.name), (*shapes, between.round(4).tobytes()), test)


def _shrunk(surface: Surface) -> Surface:
    """Returns a surface with each vertex moved inward, so that the faces around it go back by the skin."""
    points = surface.vertices[surface.triangles.ravel()]
    vertices, corners = np.unique(points, axis=0, return_inverse=True)
    triangles = corners.reshape(-1, 3)
    a, b, c = (vertices[triangles[:, corner]] - vertices.mean(0) for corner in range(3))
    if (a * arrays.cross(b, c)).sum() < 0:  # Mirrored.
        triangles = triangles[:, ::-1]
    normals = np.repeat(normals_of(Surface(vertices, triangles)), 3, axis=0)
    squares, sums = np.tile(np.eye(3) * 1e-3, (len(vertices), 1, 1)), np.zeros((len(vertices), 3))
    np.add.at(squares, triangles.ravel(), normals[:, :, None] * normals[:, None])
    np.add.at(sums, triangles.ravel(), normals)
    return Surface(vertices - _SKIN * np.linalg.solve(squares, sums[..., None])[..., 0], triangles)


def _meet(a: Surface, b: Surface) -> bool:
    if not (len(a.triangles) and len(b.triangles)):
        return False
    if ((a.vertices.min(0) > b.vertices.max(0)) | (b.vertices.min(0) > a.vertices.max(0))).any():
        return False
    build: Callable[..., BVHTree] = BVHTree.FromPolygons  # type: ignore[assignment]
    first, second = (build(each.vertices.tolist(), each.triangles.tolist()) for each in (a, b))
    return bool(first.overlap(second)) or _is_inside(a, second) or _is_inside(b, first)


def _is_inside(part: Surface, tree: BVHTree) -> bool:
    """Returns whether a part is inside a surface that it doesn't cross, or crosses only in one plane."""
    centre = part.vertices.mean(0)
    samples = part.vertices[:: max(len(part.vertices) // 8, 1)]
    for point in (centre + 0.999 * (samples - centre)).tolist():
        rays = [(0.0, 0.6, 0.8), (0.0, -0.6, -0.8)]
        hits = ((tree.ray_cast(point, ray)[1], ray) for ray in rays)
        if all(normal is not None and normal.dot(ray) > 0 for normal, ray in hits):
            return True
    return False
