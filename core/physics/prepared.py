"""A shape made ready for the engine, once for all the bodies and bakes that have it."""

from __future__ import annotations

import rapier3d as rp

from ..scenario.shapes import Mesh, Shape
from . import colliders, flat_faces, meshes

_SMALL, _CLOSE = 0.05, 0.04  # Metres.


class PreparedShape:
    """A shape's pieces and measures. It never changes."""

    def __init__(self, shape: Shape, dynamic: bool) -> None:
        self.pieces = pieces = colliders.build(shape, dynamic)
        self.thickness, self.reach = colliders.extents(pieces)
        # By a piece's number, what bodies meet in its place. Rays and sweeps still meet the piece.
        steadied = (flat_faces.steadied(piece, dynamic) for piece in pieces)
        self.steadied = {index: found for index, found in enumerate(steadied) if found}
        self.bridges = dynamic and colliders.has_wide_flat_piece(pieces)
        self.triangles = sum(len(p.triangles) for p, _ in shape.pieces() if isinstance(p, Mesh))
        # Whether it is a small prop, or has a mesh with faces so close that a body could touch both.
        self.is_thin = self.thickness < _SMALL if dynamic else any(map(_has_close_faces, pieces))


def _has_close_faces(piece: colliders.Piece) -> bool:
    shape, _ = piece
    is_hollow = shape.shape_type == rp.ShapeType.TRIMESH
    return is_hollow and meshes.has_close_faces(*colliders.mesh_of(shape), _CLOSE)
