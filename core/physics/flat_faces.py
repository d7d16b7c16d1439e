"""Extra colliders that let round, flat faces carry a load.

The engine finds contacts from at most four corners of a face. On a hull it takes the first four, a
sliver of a coin or a barrel's lid, and on a cylinder four that shift at every step. Stacks of either fall.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import rapier3d as rp

from ..errors import InvalidValueError
from ..math import arrays
from ..math.arrays import Array
from ..math.transform import IDENTITY, Pose, quat, vec
from . import colliders
from .colliders import Piece
from .engine import SCALE

_MOST_PADS = 6
_SMALLEST_FACE = 0.02  # Of the hull's whole area.
# A face is sunk below its pad by this much of the shape's thickness, and at most by this (m).
_SINK, _DEEPEST_SINK = 0.025, 0.001
# A pad stands proud by this much of that. Where shapes touch exactly, as placed ones do, the engine
# finds no direction between them, and may throw them any way.
_PROUD = 0.04
# A pad stops short of the rim, so that it doesn't thump as its shape rolls.
_PAD_WIDTH = 0.97


class _Face(NamedTuple):
    normal: Array
    corners: Array


def steadied(piece: Piece, dynamic: bool) -> list[Piece] | None:
    """Returns what a piece should collide as, or None if it needs no help."""
    shape, pose = piece
    if cylinder := shape.as_cylinder():
        found = _padded_cylinder(cylinder) if dynamic else None
    elif (hull := shape.as_convex_polyhedron()) and hull.num_points() >= 10:
        try:
            found = _steadied_hull(shape, dynamic)
        except InvalidValueError:  # A sliver with no room for a pad still collides, as it is.
            return None
    else:
        return None
    return found and [(part, pose @ offset) for part, offset in found]


def _padded_cylinder(cylinder: rp.Cylinder) -> list[Piece]:
    half, side = cylinder.half_height, _PAD_WIDTH * cylinder.radius / np.sqrt(2)
    sink = min(2 * half * _SINK, _DEEPEST_SINK * SCALE)
    core = rp.SharedShape.cylinder(half - sink, cylinder.radius)
    pad = rp.SharedShape.cuboid(side, half + _PROUD * sink, side)
    return [(core, IDENTITY), (pad, IDENTITY)]


def _steadied_hull(shape: rp.SharedShape, dynamic: bool) -> list[Piece] | None:
    vertices, triangles = colliders.mesh_of(shape)
    faces = _many_sided_faces(vertices, triangles)
    if not faces:
        return None
    core = colliders.hull(_sunk(vertices, faces))
    if not dynamic:
        # Triangles cover the whole of each face. Being one-sided, they let the core push things out.
        points = (vertices * SCALE).astype(np.float32)
        skin = rp.SharedShape.trimesh(points, triangles, rp.TriMeshFlags.FIX_INTERNAL_EDGES)
        return [core, (skin, IDENTITY)]
    quads = [_widest_quad(f) + _PROUD * _sink(vertices @ f.normal) * f.normal for f in faces]
    if len(faces) == 2 and (post := _post(faces, quads)):
        return [core, post]
    middle = vertices.mean(0)
    return [core, *(colliders.hull(np.vstack([quad, middle])) for quad in quads)]


def _post(faces: list[_Face], quads: list[Array]) -> Piece | None:
    """Returns one box that pads both ends of a barrel or a coin. The engine rests boxes more surely
    than hulls.
    """
    normal = faces[0].normal
    if normal @ faces[1].normal > -0.99999:
        return None
    along = arrays.normalised(quads[0][1] - quads[0][0])
    axes = np.column_stack([along, arrays.cross(normal, along), normal])
    centre = np.concatenate(quads).mean(0)
    ends = [(quad - centre) @ axes for quad in quads]
    half, radii = np.abs(ends[0]).min(0), [np.linalg.norm(end[:, :2], axis=1) for end in ends]
    if not half.all():
        return None
    # Its corners must be about as far out as those of both quads, and on a long face lie the same way.
    if np.abs(np.array(radii) / np.linalg.norm(half[:2]) - 1).max() > 0.15:
        return None
    half[:2] *= min(np.min(radii) / np.linalg.norm(half[:2]), 1.0)
    if (half[:2] > np.ptp((faces[1].corners - centre) @ axes, axis=0)[:2] / 2).any():
        return None
    return rp.SharedShape.cuboid(*(half * SCALE)), Pose(vec(centre), quat(arrays.from_matrix(axes)))


def _many_sided_faces(vertices: Array, triangles: Array) -> list[_Face]:
    """Returns the largest faces that have over four corners."""
    a, b, c = (vertices[triangles[:, corner]] for corner in range(3))
    areas = arrays.cross(b - a, c - a)
    directions = np.round(arrays.normalised(areas) * 100) @ (1, 1e3, 1e6)
    _, face_of, counts = np.unique(directions, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), 3))
    np.add.at(sums, face_of, areas)
    sizes = np.linalg.norm(sums, axis=1)
    chosen = np.flatnonzero((counts > 2) & (sizes > _SMALLEST_FACE * sizes.sum()))
    faces: list[_Face] = []
    for index in chosen[np.argsort(-sizes[chosen], kind="stable")]:
        normal = sums[index] / sizes[index]
        if all(normal @ face.normal < 0.999 for face in faces):
            heights = vertices @ normal
            on_it = heights > heights.max() - 0.2 * _sink(heights)
            if on_it.sum() > 4:
                faces.append(_Face(normal, vertices[on_it]))
    return faces[:_MOST_PADS]


def _sink(heights: Array) -> float:
    return float(min(np.ptp(heights) * _SINK, _DEEPEST_SINK))


def _sunk(vertices: Array, faces: list[_Face]) -> Array:
    """Squashed along each face's normal, which leaves every other face flat."""
    for face in faces:
        heights = vertices @ face.normal
        factor = (heights - heights.min()) / np.ptp(heights)
        vertices = vertices - np.outer(factor * _sink(heights), face.normal)
    return vertices


def _widest_quad(face: _Face) -> Array:
    """Returns two corners far apart, and the furthest on each side of the line between them."""
    middle = face.corners.mean(0)
    points = face.corners - middle
    first = points[np.linalg.norm(points, axis=1).argmax()]
    second = points[np.linalg.norm(points - first, axis=1).argmax()]
    aside = points @ arrays.cross(second - first, face.normal)
    quad = np.array([first, points[aside.argmin()], second, points[aside.argmax()]])
    return np.asarray(middle + _PAD_WIDTH * quad)
