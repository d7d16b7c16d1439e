"""Moving a click to the grid, a vertex, an edge's middle or a flat side's middle."""

from __future__ import annotations

import dataclasses

import numpy as np
from bpy.types import Context
from mathutils import Vector

from ...core.errors import RefusedError
from ...core.math.arrays import Array
from ..blender.changes import Memo
from .flats import FlatSide
from .surfaces import Shell, SurfaceHit, shell_of

# The numbers are what a tool's settings store.
SNAPS = [
    ("NONE", "None", "Exactly where you click", "SNAP_OFF", 0),
    ("GRID", "Grid", "The nearest lines of the world's grid, on the surface", "SNAP_GRID", 1),
    ("VERTEX", "Vertex", "The nearest vertex of the side that you click", "SNAP_VERTEX", 2),
    ("EDGE", "Edge Center", "The middle of that side's nearest edge", "SNAP_MIDPOINT", 3),
    ("FACE", "Face Center", "The middle of the whole flat side", "SNAP_FACE_CENTER", 4),
]
_sides: Memo[FlatSide] = Memo()


def snapped(context: Context, hit: SurfaceHit, snap: str, grid_size: float) -> SurfaceHit:
    """Returns a hit moved to one of `SNAPS`, with its normal kept. The size is in scene units."""
    if snap == "NONE":
        return hit
    shell, location = shell_of(context, hit.obj), np.array(hit.location, float)
    if snap == "GRID":
        location = _on_grid(shell, location, np.array(hit.normal.normalized(), float), grid_size)
        return dataclasses.replace(hit, location=Vector(location.tolist()))
    if shell.is_empty:
        raise RefusedError(f'"{hit.obj.name}" has no faces to snap to; turn snapping off')
    triangle = shell.triangle_at(hit)
    if not shell.normals[triangle].any():
        return hit  # It has no area, and so no side.
    side = _sides.get(None, (shell, triangle), lambda: FlatSide(shell, triangle))
    if snap == "FACE":
        location = side.middle()
    elif snap == "EDGE":
        location = side.edge_middle(location)
    else:
        corners = side.corners()
        location = corners[np.linalg.norm(corners - location, axis=1).argmin()]
    return dataclasses.replace(hit, location=Vector(location.tolist()))


def _on_grid(shell: Shell, location: Array, normal: Array, size: float) -> Array:
    """Returns where the nearest grid line through the surface meets it.

    If that line misses the model, the place is in the plane of the click.
    """
    axis = int(np.abs(normal).argmax())
    place = np.round(location / size) * size
    place[axis] += (location - place) @ normal / normal[axis]
    if shell.is_empty or np.linalg.norm(shell.nearest(place)[0] - place) <= shell.slack:
        return np.asarray(place)
    outward = np.eye(3)[axis] * np.sign(normal[axis])
    found = shell.ray(place + outward * size, -outward, 2 * size)
    return np.asarray(found[0] if found else place)
