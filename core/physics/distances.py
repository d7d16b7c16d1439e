"""How far points are from one shape, and where rays meet it."""

from __future__ import annotations

import math

import numpy as np
import rapier3d as rp

from ..math.transform import Pose, Vec, vec
from ..scenario import shapes
from . import colliders, meshes
from .engine import SCALE, from_engine, guarded, isometry, to_engine

# The engine is centimetres out beside a triangle much longer than this (m).
_LONGEST_EDGE = 64.0


class DistanceField:
    """Answers queries in a shape's own frame. A mesh is a surface, and any other shape is solid."""

    def __init__(self, name: str, shape: shapes.Shape) -> None:
        self._centre = vec(shape.bounds().mean(0))
        self._engine = rp.PhysicsWorld(gravity=(0.0, 0.0, 0.0))
        with guarded(f'measuring "{name}"'):
            for piece, pose in shape.pieces():
                for built, offset in self._build(piece):
                    place = isometry(pose @ offset, self._centre)
                    self._engine.add_collider(rp.Collider.new(built).position(place))
            self._engine.update_query_pipeline()
        self._queries = self._engine.query_pipeline

    @staticmethod
    def _build(piece: shapes.Shape) -> list[colliders.Piece]:
        if not isinstance(piece, shapes.Mesh):
            placed = colliders.build(piece, dynamic=False)
            return [(built, piece.pose.inverse() @ pose) for built, pose in placed]
        mesh = piece.vertices, piece.solid_triangles()
        vertices, triangles = meshes.subdivided(*mesh, _LONGEST_EDGE)
        centre = (vertices.min(0) + vertices.max(0)) / 2
        points = ((vertices - centre) * SCALE).astype(np.float32)
        surface = rp.SharedShape.trimesh(points, triangles.astype(np.uint32))
        return [(surface, Pose(vec(centre)))]

    def distance(self, point: Vec) -> float:
        """Returns how far a point is from the shape, in m."""
        found = self._queries.project_point(to_engine(point, self._centre), True)
        return math.dist(point, from_engine(found[1].point, self._centre)) if found else math.inf

    def ray(self, start: Vec, direction: Vec, reach: float) -> float:
        """Returns how far (m) a ray goes; infinity if it meets nothing within `reach`."""
        ray = rp.Ray(to_engine(start, self._centre), direction)
        found = self._queries.cast_ray(ray, reach * SCALE, False)
        return found[1] / SCALE if found else math.inf
