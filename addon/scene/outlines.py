"""Collision shapes as triangles and edges, without the engine."""

from __future__ import annotations

import functools
import math

import bmesh
import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario import shapes
from .geometry import Surface
from .matrices import to_matrix

_CORNERS = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_AROUND = np.linspace(0, math.tau, 24, endpoint=False)
# A hull of more points than this is drawn from those that stand out furthest.
_MANY_POINTS = 2000


def surfaces_of(shape: shapes.Shape) -> list[Surface]:
    """Returns a surface for each piece of a shape, in the body's frame. All but a mesh's face outward."""
    return [_surface(piece).moved(to_matrix(pose, 1)) for piece, pose in shape.pieces()]


def _surface(shape: shapes.Shape) -> Surface:
    match shape:
        case shapes.Mesh(vertices=vertices, triangles=triangles):
            return Surface(vertices, triangles)
        case shapes.Box(size=size):
            return _unit_cube().moved(np.diag([*size, 1]))
        case shapes.Hull(points=points):
            return _hull(points)
        case shapes.Cylinder(radius=radius, height=height):
            return _hull(_rings([(radius, -height / 2), (radius, height / 2)]))
    assert isinstance(shape, shapes.Sphere | shapes.Capsule)
    half = getattr(shape, "height", 2 * shape.radius) / 2 - shape.radius
    cap = [(shape.radius * math.cos(a), half + shape.radius * math.sin(a)) for a in _AROUND[:7]]
    return _hull(_rings([*cap, *((radius, -z) for radius, z in cap)]))


@functools.cache
def _unit_cube() -> Surface:
    return _hull(_CORNERS)


def _rings(profile: list[tuple[float, float]]) -> Array:
    points = [(r * math.cos(a), r * math.sin(a), z) for r, z in profile for a in _AROUND]
    return np.asarray(np.unique(np.round(points, 7), axis=0))


def _hull(points: Array) -> Surface:
    if len(points) > _MANY_POINTS:
        directions = np.random.default_rng(0).normal(size=(256, 3)) / np.ptp(points, axis=0)
        points = points[np.unique([(points @ direction).argmax() for direction in directions])]
    mesh = bmesh.new()
    try:
        # Blender's hull is exact only near a size of one.
        low, size = points.min(0), np.maximum(np.ptp(points, axis=0), 1e-9)
        made = [mesh.verts.new(point) for point in ((points - low) / size).tolist()]
        bmesh.ops.convex_hull(mesh, input=made)
        bmesh.ops.triangulate(mesh, faces=mesh.faces[:])
        mesh.verts.index_update()
        faces = [[vertex.index for vertex in face.verts] for face in mesh.faces]
    finally:
        mesh.free()
    used, corners = np.unique(np.array(faces, int).ravel(), return_inverse=True)
    vertices, triangles = points[used], corners.reshape(-1, 3)
    outward = vertices[triangles[:, 0]] - points.mean(0)
    inward = (normals_of(Surface(vertices, triangles)) * outward).sum(1) < 0
    return Surface(vertices, np.where(inward[:, None], triangles[:, ::-1], triangles))


def normals_of(surface: Surface) -> Array:
    """Returns each triangle's unit normal."""
    a, b, c = (surface.vertices[surface.triangles[:, corner]] for corner in range(3))
    return arrays.normalised(arrays.cross(b - a, c - a))


def creases_of(surface: Surface) -> Array:
    """Returns the edges that aren't merely the diagonal of a flat face, as pairs of points."""
    edges = np.sort(surface.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    order = np.lexsort(edges.T)
    edges, normals = edges[order], np.repeat(normals_of(surface), 3, axis=0)[order]
    same = (edges[1:] == edges[:-1]).all(axis=1)
    flat = same & (np.abs((normals[1:] * normals[:-1]).sum(1)) > 0.9995)
    return np.asarray(surface.vertices[edges[~(np.append(flat, False) | np.append(False, same))]])
