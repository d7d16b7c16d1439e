"""Volumes and inertias, as a bake will find them. Only a file that needs one loads the engine."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ....core.math.transform import Pose, Vec
from ....core.scenario import shapes

if TYPE_CHECKING:
    from ....core.physics.colliders import Inertia


def volume(shape: shapes.Shape) -> float:
    """Returns the volume of a shape's pieces, in m³. A mesh that isn't closed counts as its hull."""
    return sum(_volume(piece) for piece, _ in shape.pieces())


def _volume(piece: shapes.Shape) -> float:
    match piece:
        case shapes.Box(size=size):
            return math.prod(size)
        case shapes.Sphere(radius=radius):
            return 4 / 3 * math.pi * radius**3
        case shapes.Cylinder(radius=radius, height=height):
            return math.pi * radius**2 * height
        case shapes.Capsule(radius=radius, height=height):
            return math.pi * radius**2 * (height - 2 / 3 * radius)
    from ....core.physics import meshes

    assert isinstance(piece, shapes.Hull | shapes.Mesh)
    if isinstance(piece, shapes.Mesh) and meshes.is_closed(piece.triangles):
        return meshes.volume(piece.vertices, piece.triangles)
    points = piece.points if isinstance(piece, shapes.Hull) else piece.vertices
    return meshes.volume(*meshes.hull_mesh(points))


def of_shape(shape: shapes.Shape, mass: float, centre: Vec | None) -> Inertia:
    """Returns the inertia of a dynamic body, in its own frame."""
    from ....core.physics import colliders

    return colliders.inertia_of(colliders.build(shape, dynamic=True), mass, centre)


def about_axis(sides: list[list[Inertia]], frame: Pose, slides: bool) -> float:
    """Returns how hard it is to move a joint along the frame's Z (kg), or about it (kg·m²).

    Each of the one or two sides that can move has its parts' inertias in the world.
    """
    from ....core.physics import axis_inertia, colliders

    wholes = [colliders.combined(side).moved(frame.inverse()) for side in sides]
    row = 2 if slides else 5
    return float(np.linalg.inv(axis_inertia.inverse_masses(wholes).sum(0))[row, row])
