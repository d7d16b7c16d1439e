"""A body's collision shape as meshes, each with the prefix that says what it stands for."""

from __future__ import annotations

import numpy as np

from ....core.scenario import shapes
from ....core.scenario.kinds import Kind
from ...scene.fitting import shape_of
from ...scene.geometry import Geometry
from ...scene.instances import ObjectInstance
from ...scene.outlines import surfaces_of
from .meshes import Polygons, faceted
from .source import Source

CONVEX = "UCX"
TRIANGLES = "UTM"  # Ours, for Unity's component. Unreal has no name for it.
_PREFIXES = {"box": "UBX", "sphere": "USP", "capsule": "UCP", "mesh": TRIANGLES}
_TO_CENTIMETRES = np.diag([100.0, 100.0, 100.0, 1.0])


def is_collision(item: ObjectInstance) -> bool:
    """Returns whether the artist has named a mesh as collision for Unreal."""
    is_named = item.obj.name[:4] in ("UCX_", "UBX_", "USP_", "UCP_")
    return is_named and item.obj.type == "MESH" and item.kind == Kind.NONE


def collision_meshes(
    source: Source, geometry: Geometry, body: ObjectInstance
) -> list[tuple[str, Polygons]]:
    """Returns each piece of a body's shape, in the space of its node.

    A dynamic mesh becomes its hull, since neither engine simulates triangles.
    """
    shape = shape_of(body, source.pose(body), source.unit, geometry)
    if isinstance(shape, shapes.Mesh) and body.settings.motion == "DYNAMIC":
        shape = shapes.Hull(points=shape.vertices)
    return [
        (_PREFIXES.get(piece.type, CONVEX), faceted(surface.moved(_TO_CENTIMETRES)))
        for (piece, _), surface in zip(shape.pieces(), surfaces_of(shape), strict=True)
    ]
