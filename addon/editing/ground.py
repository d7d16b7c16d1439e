"""Tells floors, walls and terrain from objects that an artist expects to fall."""

from __future__ import annotations

import math
import re

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.math import arrays
from ...core.scenario import shapes
from ..scene.geometry import Geometry, Surface, joined
from ..scene.snapshot import SceneSnapshot

_NAMES = re.compile(r"(?<![a-z])(floor|ground|terrain|landscape|road|tile)s?(?![a-z])")
_STEEPEST = math.radians(50)
# For a slab: its least width in metres, and its greatest thickness as a fraction of that width. A
# pallet or a mattress is narrower or thicker.
_SLABS = ((0.95, 0.11), (4.0, 0.26))
_NAMED_THICKNESS = 0.55
# Terrain is an open sheet. Its least width, and the least fraction of its area that it covers in plan.
_TERRAIN_WIDTH, _TERRAIN_COVER = 0.95, 0.45


def ground_among(scene: Scene, objects: list[Object]) -> set[Object]:
    """Returns the objects that look like ground.

    Each is judged by itself, so it doesn't matter which others are selected or are bodies.
    """
    if not objects:
        return set()
    context = bpy.context
    view_layer = context.view_layer if context.scene == scene else scene.view_layers[0]
    snapshot = SceneSnapshot(scene, view_layer)
    geometry = Geometry(snapshot)
    metres = np.diag([snapshot.unit] * 3 + [1.0])
    found = set()
    for obj in objects:
        item = snapshot.items.find(obj)
        surfaces = geometry.gather(item, metres) if item else []
        if surfaces and _is_ground(joined(surfaces), obj.name):
            found.add(obj)
    return found


def _is_ground(surface: Surface, name: str) -> bool:
    vertices, triangles = surface
    if not (len(triangles) and np.isfinite(vertices).all() and np.ptp(vertices, axis=0).any()):
        return False
    if shapes.is_flat(vertices):
        return True
    a, b, c = (vertices[triangles[:, corner]] for corner in range(3))
    areas = arrays.cross(b - a, c - a)
    # A closed surface has as much facing down as up.
    cover = abs(areas[:, 2].sum()) / max(np.linalg.norm(areas, axis=1).sum(), 1e-30)
    directions, spread = shapes.principal_extents(vertices)
    if cover >= _TERRAIN_COVER and spread[1] >= _TERRAIN_WIDTH:
        return True
    if abs(directions[0, 2]) < math.cos(_STEEPEST):
        return False
    thickness, width = spread[0], _width(vertices @ directions[1:].T)
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
    slabs = (*_SLABS, (0.0, _NAMED_THICKNESS)) if _NAMES.search(words) else _SLABS
    return any(width >= least and thickness <= fraction * width for least, fraction in slabs)


def _width(points: arrays.Array) -> float:
    """Returns the least width of points in a plane.

    A square has no principal axes, so every heading is tried.
    """
    headings = np.radians(np.arange(0, 180, 3))
    return min(float(np.ptp(points @ (math.cos(each), math.sin(each)))) for each in headings)
