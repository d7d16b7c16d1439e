"""A mesh's polygons with all that is drawn on them, and moving and joining those."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from bpy.types import Material, Mesh, bpy_prop_collection

from ....core.math import arrays
from ....core.math.arrays import Array
from ...scene.geometry import Surface
from ...scene.outlines import normals_of


@dataclass(frozen=True, eq=False)
class Polygons:
    """A mesh. `corners` has the vertices of each polygon in turn, and `sizes` how many each has."""

    vertices: Array
    corners: Array
    sizes: Array
    normals: Array  # For each corner, as are the UVs and the colours.
    smooth: Array  # For each polygon, as are the slots.
    slots: Array
    materials: tuple[Material | None, ...] = ()
    uvs: tuple[tuple[str, Array], ...] = ()
    colours: Array | None = None
    shapes: dict[str, Array] = field(default_factory=dict)  # How each shape key moves each vertex.

    def moved(self, matrix: Array) -> Polygons:
        """Returns a copy taken through a 4 × 4 matrix, which still faces outward if that mirrors."""
        linear = matrix[:3, :3]
        order = np.arange(len(self.corners))
        if np.linalg.det(linear) < 0:
            ends = np.cumsum(self.sizes)
            order = np.repeat(2 * ends - self.sizes - 1, self.sizes) - order
        return replace(
            self,
            vertices=arrays.transformed(matrix, self.vertices),
            corners=self.corners[order],
            normals=arrays.normalised(self.normals[order] @ np.linalg.pinv(linear)),
            uvs=tuple((name, values[order]) for name, values in self.uvs),
            colours=None if self.colours is None else self.colours[order],
            shapes={name: moves @ linear.T for name, moves in self.shapes.items()},
        )


def column(
    items: bpy_prop_collection[Any], name: str, width: int = 1, dtype: type = np.float32
) -> Array:
    """Returns one property of every item, with a row for each if it has several numbers."""
    values: Array = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    values = values.astype(float) if dtype is np.float32 else values
    return values.reshape(-1, width) if width > 1 else values


def polygons_of(mesh: Mesh) -> Polygons:
    """Returns a mesh in its own space and scene units."""
    corners = column(mesh.loops, "vertex_index", dtype=np.int32)
    materials = tuple(each and each.original for each in mesh.materials)
    slots = column(mesh.polygons, "material_index", dtype=np.int32)
    colours = None
    if (layers := mesh.color_attributes) and len(corners):
        layer = layers[max(layers.render_color_index, 0)]
        colours = column(layer.data, "color_srgb", 4)  # type: ignore[attr-defined]
        colours = colours[corners] if layer.domain == "POINT" else colours
    return Polygons(
        vertices=column(mesh.vertices, "co", 3),
        corners=corners,
        sizes=column(mesh.polygons, "loop_total", dtype=np.int32),
        normals=column(mesh.corner_normals, "vector", 3),
        smooth=column(mesh.polygons, "use_smooth", dtype=bool),
        slots=slots.clip(0, max(len(materials) - 1, 0)),
        materials=materials,
        uvs=tuple((layer.name, column(layer.uv, "vector", 2)) for layer in mesh.uv_layers),
        colours=colours,
    )


def faceted(surface: Surface) -> Polygons:
    """Returns some triangles as a mesh with flat faces and no material."""
    count = len(surface.triangles)
    return Polygons(
        vertices=surface.vertices,
        corners=surface.triangles.ravel(),
        sizes=np.full(count, 3),
        normals=np.repeat(normals_of(surface), 3, axis=0),
        smooth=np.zeros(count, bool),
        slots=np.zeros(count, int),
    )


def joined(parts: list[Polygons]) -> Polygons:
    """Returns one mesh with the polygons of them all, and each material once. UV maps pair off in order."""
    palette = list(dict.fromkeys(each for part in parts for each in part.materials or [None]))
    slots = [
        np.array([palette.index(each) for each in part.materials or [None]])[part.slots]
        for part in parts
    ]
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    names = [name for name, _ in max((part.uvs for part in parts), key=len)]
    colours = [
        np.ones((len(part.corners), 4)) if part.colours is None else part.colours for part in parts
    ]

    def uv_map(index: int) -> Array:
        return np.concatenate(
            [p.uvs[index][1] if p.uvs[index:] else np.zeros((len(p.corners), 2)) for p in parts]
        )

    return Polygons(
        vertices=np.concatenate([part.vertices for part in parts]),
        corners=np.concatenate(
            [p.corners + start for p, start in zip(parts, starts, strict=False)]
        ),
        sizes=np.concatenate([part.sizes for part in parts]),
        normals=np.concatenate([part.normals for part in parts]),
        smooth=np.concatenate([part.smooth for part in parts]),
        slots=np.concatenate(slots),
        materials=() if palette == [None] else tuple(palette),
        uvs=tuple((name, uv_map(index)) for index, name in enumerate(names)),
        colours=np.concatenate(colours) if any(p.colours is not None for p in parts) else None,
        shapes=parts[0].shapes if len(parts) == 1 else {},
    )
