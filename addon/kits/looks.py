"""What a piece looks like: its surface, for a ghost, and a small picture, for the chooser."""

from __future__ import annotations

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Collection, Context
from mathutils.bvhtree import BVHTree

from ...core.math import arrays
from ...core.math.arrays import Array
from ..scene.geometry import Geometry, Surface, joined, surface_of
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .pieces import contents_of, from_offset

# Beyond this many, each object is shown as its box.
_MOST_TRIANGLES = 60_000
_PIXELS = 96
_TOWARD_EYE = arrays.normalised(np.array([0.55, -1.0, 0.65]))
_TOWARD_LIGHT = arrays.normalised(np.array([-0.25, -0.6, 0.75]))
_BOX_FACES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
NO_SURFACE = Surface(np.zeros((0, 3)), np.zeros((0, 3), int))


class Look(NamedTuple):
    """A piece's surface in an instance's own space, and its preview if it has one."""

    surface: Surface
    preview: Array | None

    def picture(self) -> Array:
        """Returns rows of RGBA from the bottom up: the preview, or else the bare shape."""
        return picture_of(self.surface) if self.preview is None else self.preview


def look_of(context: Context, collection: Collection) -> Look:
    """Returns what a collection looks like."""
    snapshot = contents_of(context, collection)
    surface = surface_among(snapshot, snapshot.items.all).moved(from_offset(collection))
    preview = collection.preview
    width, height = preview.image_size[:] if preview else (0, 0)
    pixels = np.zeros(width * height * 4, np.float32)
    if preview and len(pixels):
        preview.image_pixels_float.foreach_get(pixels)  # type: ignore[attr-defined]
    # One that is still being rendered is blank.
    return Look(surface, pixels.reshape(height, width, 4) if pixels.any() else None)


def surface_among(snapshot: SceneSnapshot, items: list[ObjectInstance]) -> Surface:
    """Returns the surface of these objects together, in the world and in scene units.

    Blender doesn't evaluate what no scene shows, so that is its mesh without modifiers.
    """
    geometry = Geometry(snapshot)
    found: list[tuple[Surface, Array]] = []
    for item in items:
        if snapshot.evaluated(item).is_evaluated:
            own = geometry.own(item)
        else:
            own = [surface_of(item.obj.data)] if item.obj.type == "MESH" else []
        found += [(each, snapshot.authored(item)) for each in own if len(each.triangles)]
    heavy = sum(len(surface.triangles) for surface, _ in found) > _MOST_TRIANGLES
    surfaces = [(_box(each) if heavy else each).moved(matrix) for each, matrix in found]
    return joined(surfaces) if surfaces else NO_SURFACE


def picture_of(surface: Surface) -> Array:
    """Returns a shaded picture of a surface, from the front, right and above. It needs no GPU."""
    return _picture(surface.vertices.tobytes(), surface.triangles.astype(np.int32).tobytes())


@functools.lru_cache(maxsize=256)
def _picture(vertices: bytes, triangles: bytes) -> Array:
    pixels = np.zeros((_PIXELS, _PIXELS, 4), np.float32)
    if not triangles:
        return pixels
    right = arrays.normalised(np.cross((0, 0, 1), _TOWARD_EYE))
    view = np.array([right, np.cross(_TOWARD_EYE, right), _TOWARD_EYE])
    points = np.frombuffer(vertices).reshape(-1, 3) @ view.T
    low, high = points.min(0), points.max(0)
    points = (points - (low + high) / 2) * 0.92 * _PIXELS / max(*(high - low)[:2], 1e-9)
    faces = np.frombuffer(triangles, np.int32).reshape(-1, 3)
    tree: Any = BVHTree.FromPolygons(points.tolist(), faces.tolist())
    light, front = (view @ _TOWARD_LIGHT).tolist(), float(points[:, 2].max()) + 1
    for row, column in itertools.product(range(_PIXELS), repeat=2):
        start = column - _PIXELS / 2 + 0.5, row - _PIXELS / 2 + 0.5, front
        normal = tree.ray_cast(start, (0, 0, -1))[1]
        if normal is not None:
            shade = 0.42 + 0.5 * max(normal.dot(light) * (1 if normal.z > 0 else -1), 0)
            pixels[row, column] = shade, shade, shade, 1
    return pixels


def _box(surface: Surface) -> Surface:
    limits = zip(surface.vertices.min(0), surface.vertices.max(0), strict=True)
    triangles = np.array(_BOX_FACES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return Surface(np.array(list(itertools.product(*limits))), triangles)
