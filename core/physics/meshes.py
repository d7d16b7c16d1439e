"""Triangle meshes, prepared for the engine."""

from __future__ import annotations

import numpy as np
import rapier3d as rp

from ..math import arrays
from ..math.arrays import Array
from ..scenario.shapes import principal_extents

_MAX_CUTS_ACROSS = 128
_MOST_COMPARED = 256


def welded(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    """Joins the vertices that importers split at every seam, so that islands and inner edges can be found."""
    unique, corners = np.unique(vertices[triangles.ravel()], axis=0, return_inverse=True)
    return unique, corners.reshape(-1, 3).astype(np.uint32)


def hull_mesh(points: Array) -> tuple[Array, Array]:
    """Returns the convex hull of some points.

    It is found with them stretched to a cube: the engine flattens what is 1,000 times as wide as thick.
    """
    directions, spread = principal_extents(points)
    directions, centre = directions * np.sign(np.linalg.det(directions)), points.mean(0)
    stretched = ((points - centre) @ directions.T / spread).astype(np.float32)
    hull = rp.SharedShape.convex_hull(stretched).as_convex_polyhedron()
    assert hull is not None
    vertices, triangles = hull.to_trimesh()
    return (vertices * spread) @ directions + centre, triangles


def volume(vertices: Array, triangles: Array) -> float:
    centre = vertices[triangles[0, 0]]
    a, b, c = (vertices[triangles[:, corner]] - centre for corner in range(3))
    return float(abs((a * arrays.cross(b, c)).sum()) / 6)


def has_close_faces(vertices: Array, triangles: Array, gap: float) -> bool:
    """Returns whether two of its largest triangles are parallel, in planes that are under `gap` apart."""
    a, b, c = (vertices[triangles[:, corner]] for corner in range(3))
    areas = arrays.cross(b - a, c - a)
    largest = np.argsort(-(areas * areas).sum(1), kind="stable")[:_MOST_COMPARED]
    normals, points = arrays.normalised(areas[largest]), a[largest]
    apart = np.abs(normals @ points.T - (normals * points).sum(1)[:, None])
    return bool(((np.abs(normals @ normals.T) > 0.99) & (apart > gap / 100) & (apart < gap)).any())


def is_closed(triangles: Array) -> bool:
    edges = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    return bool((np.unique(edges, axis=0, return_counts=True)[1] == 2).all())


def islands(triangles: Array, vertex_count: int) -> list[Array]:
    label = np.arange(vertex_count)
    while True:
        corners = label[triangles]
        lowest = corners.min(1)
        if (corners == lowest[:, None]).all():
            break
        np.minimum.at(label, corners.ravel(), np.repeat(lowest, 3))
        while (label != label[label]).any():
            label = label[label]
    order = np.argsort(lowest, kind="stable")
    return np.split(triangles[order], np.flatnonzero(np.diff(lowest[order])) + 1)


def subdivided(vertices: Array, triangles: Array, longest: float) -> tuple[Array, Array]:
    """Returns a mesh with its long edges halved until none is much over `longest` (m)."""
    longest = max(longest, np.ptp(vertices, axis=0).max() / _MAX_CUTS_ACROSS)
    corners, done = vertices[triangles], list[Array]()
    while len(corners):
        sides = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
        long = sides.max(1) > longest
        if not done and not long.any():
            return vertices, triangles
        done.append(corners[~long])
        order = (sides[long].argmax(1)[:, None] + np.arange(3)) % 3
        a, b, c = np.moveaxis(np.take_along_axis(corners[long], order[..., None], axis=1), 1, 0)
        middle = (a + b) / 2
        corners = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)])
    points = np.concatenate(done).reshape(-1, 3)
    return welded(points, np.arange(len(points)))
