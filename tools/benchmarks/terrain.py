"""Ground that several benchmarks share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from installed import bpy

if TYPE_CHECKING:
    from bpy.types import Object


def hills(cells: int, size: float, at: tuple[float, float] = (0, 0)) -> Object:
    """A square of rolling ground, `size` metres wide, with two triangles in each of `cells` × `cells`."""
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=cells, y_subdivisions=cells, size=size, location=(*at, 0), calc_uvs=False
    )
    ground: Object = bpy.context.object
    vertices = bpy.context.object.data.vertices
    places = np.empty((len(vertices), 3), np.float32)
    vertices.foreach_get("co", places.ravel())
    places[:, 2] = 0.5 * np.sin((places[:, 0] + at[0]) / 3) * np.cos((places[:, 1] + at[1]) / 4)
    vertices.foreach_set("co", places.ravel())
    bpy.context.object.data.update()
    return ground
