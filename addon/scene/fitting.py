"""Collision shapes fitted to geometry, which is given in the body's unscaled frame, in metres."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

import numpy as np
from mathutils import geometry

from ...core.caching import Cache
from ...core.errors import InvalidValueError
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import DOWN, Pose, quat, vec
from ...core.scenario import shapes
from ...core.settings.value_types import within
from ..properties.objects import collider_of
from .geometry import Geometry, Surface, colliders_of, joined
from .instances import ObjectInstance
from .matrices import are_sound, decompose, world_to_local


class Collider(NamedTuple):
    """A surface on a body, and the type of shape to fit to it along the axes of `matrix`."""

    type: str
    surface: Surface
    matrix: Array


def shape_of(body: ObjectInstance, pose: Pose, unit: float, source: Geometry) -> shapes.Shape:
    """Returns the collision shape of a body that is at `pose`. `unit` is metres per scene unit."""
    into = world_to_local(pose, unit)
    shape_type = body.settings.shape
    down = arrays.normalised(into[:3, :3] @ DOWN)
    try:
        if shape_type == "COLLIDERS":
            return fit_colliders(_colliders(body, into, down, source), down)
        parts = [] if shape_type == "NONE" else source.sources(body, shape_type == "COMPOUND")
        matrices = (_tidied(into @ source.matrix(part)) for part in parts)
        placed = [
            _Placed(surface, matrix)
            for part, matrix in zip(parts, matrices, strict=True)
            for surface in source.own(part)
        ]
        return _kept_fit(shape_type, placed, down, body.settings.ground_clearance, source.cache)
    except InvalidValueError as error:
        raise within(body.label, error) from None


class _Placed:
    """A surface and its matrix on a body, as part of a key. Equal meshes have the very same surface."""

    def __init__(self, surface: Surface, matrix: Array) -> None:
        self.surface, self.matrix = surface, matrix
        self._key = id(surface), matrix.tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Placed) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def _tidied(matrix: Array) -> Array:
    """Returns a matrix without the noise of single precision, so that copies of a model get one shape."""
    sizes = np.abs(matrix[:3]).max(0)
    steps = 10.0 ** (np.floor(np.log10(np.append(np.maximum(sizes[:3], 1e-30), 0.1))) - 6)
    return np.asarray(np.round(matrix / steps) * steps + 0.0)


def _kept_fit(
    shape_type: str, placed: list[_Placed], down: Array, clearance: float, cache: Cache
) -> shapes.Shape:
    def surfaces() -> list[Surface]:
        moved = [each.surface.moved(each.matrix) for each in placed]
        return _cleared(moved, down, clearance) if moved and clearance else moved

    # Which way is down matters only to what is pressed flat, or is flat already.
    is_flat = cache.get((_is_thin, *placed), lambda: any(map(_is_thin, placed)))
    key = shape_type, clearance, down.tobytes() if clearance or is_flat else None, *placed
    return cache.get(key, lambda: fit(shape_type, surfaces(), down))


def _is_thin(placed: _Placed) -> bool:
    points = placed.surface.moved(placed.matrix).vertices
    if not np.isfinite(points).all():
        return False
    spread = shapes.principal_extents(points)[1]
    return bool(spread.min() < max(10 * shapes.MIN_SIZE, spread.max() * 2e-5))


def _colliders(body: ObjectInstance, into: Array, down: Array, source: Geometry) -> list[Collider]:
    found = []
    for part in filter(source.own, colliders_of(body)):
        surface, matrix = joined(source.placed([part], into)), into @ source.matrix(part)
        if not are_sound(matrix):
            raise InvalidValueError(
                f'its collider "{part.name}" is scaled to zero; give it a scale on every axis'
            )
        if collider_of(part.obj) == "MESH" and not len(surface.triangles):
            raise InvalidValueError(
                f'its collider "{part.name}" has no faces. Add some, or make it a Convex Hull'
            )
        found.append(Collider(collider_of(part.obj), surface, matrix))
    if found and (clearance := body.settings.ground_clearance):
        cleared = _cleared([each.surface for each in found], down, clearance)
        return [each._replace(surface=new) for each, new in zip(found, cleared, strict=True)]
    return found


def fit_colliders(colliders: list[Collider], down: Array) -> shapes.Shape:
    """Returns the shape of a body that has these colliders. `down` is as for `fit`."""
    if not colliders:
        raise InvalidValueError(
            "its shape is Colliders, but it has none. Set Collider on a mesh under it, or choose "
            "another shape"
        )
    pieces = tuple(_fit_collider(each, down) for each in colliders)
    return pieces[0] if len(pieces) == 1 else shapes.Compound(shapes=pieces)


def _fit_collider(collider: Collider, down: Array) -> shapes.Shape:
    shape_type, surface, matrix = collider
    if shape_type in ("HULL", "MESH"):
        return fit(shape_type, [surface], down)
    rotation = decompose(matrix, np.ones(3))[0]
    axes = arrays.to_matrix(rotation)
    shape = fit(shape_type, [Surface(surface.vertices @ axes, surface.triangles)], down @ axes)
    return dataclasses.replace(shape, position=vec(axes @ shape.position), rotation=quat(rotation))


def _cleared(surfaces: list[Surface], down: Array, fraction: float) -> list[Surface]:
    """Returns surfaces with the lowest fraction of their height pressed flat."""
    # The body's own axis, so that the shape doesn't change as it leans.
    axis = int(np.abs(down).argmax())
    way = np.eye(3)[axis] * np.sign(down[axis])
    depths = joined(surfaces).vertices @ way
    bottom = depths.max() - fraction * np.ptp(depths)
    return [
        Surface(vertices - np.outer((vertices @ way - bottom).clip(0), way), triangles)
        for vertices, triangles in surfaces
    ]


def fit(shape_type: str, surfaces: list[Surface], down: Array) -> shapes.Shape:
    """Returns a shape of one of the types in `SHAPES` but Colliders, fitted to the surfaces.

    `down` is the world's, in the body's frame: the side on which a flat plane gets its depth.
    """
    if shape_type == "NONE":
        return shapes.NoShape()
    if not surfaces:
        raise InvalidValueError(
            "it has no geometry to fit a shape to. Parent a mesh to it, or set its shape to None "
            "and its motion to Kinematic or Static"
        )
    if shape_type == "COMPOUND":
        return shapes.Compound(shapes=tuple(_hull(part.vertices, down) for part in surfaces))
    whole = joined(surfaces)
    if not np.isfinite(whole.vertices).all():
        raise InvalidValueError("its mesh has a vertex that isn't a number; delete that vertex")
    if shape_type == "HULL":
        return _hull(whole.vertices, down)
    if shape_type == "MESH":
        return _mesh(whole, down)
    return _primitive(shape_type, whole.vertices, down)


def _depth(size: float) -> float:
    """Returns the thickness for a flat shape of this size, both in metres."""
    return min(max(size / 50, 0.005), 0.25)


def _underneath(normal: Array, down: Array) -> Array:
    """Returns a plane's normal on its lower side, or behind its positive axes if it is upright."""
    side = normal @ down
    if abs(side) < 0.05:
        side = -normal[np.abs(normal).argmax()]
    return normal if side > 0 else -normal


def _primitive(shape_type: str, points: Array, down: Array) -> shapes.Shape:
    low, high = points.min(0), points.max(0)
    depth = _depth((high - low).max())
    for axis in np.flatnonzero(high - low < max(shapes.MIN_SIZE, (high - low).max() * 2e-6)):
        if _underneath(np.eye(3)[axis], down)[axis] > 0:
            high[axis] = low[axis] + depth
        else:
            low[axis] = high[axis] - depth
    size, centre = vec(high - low), vec((low + high) / 2)
    radius = max(size[0] / 2, size[1] / 2, shapes.MIN_SIZE)
    if shape_type == "BOX":
        return shapes.Box(size=size, position=centre)
    if shape_type == "SPHERE":
        return shapes.Sphere(radius=max(radius, size[2] / 2), position=centre)
    if shape_type == "CYLINDER":
        return shapes.Cylinder(radius=radius, height=size[2], position=centre)
    return shapes.Capsule(radius=radius, height=max(size[2], 2 * radius), position=centre)


def _hull(points: Array, down: Array) -> shapes.Hull:
    if len(points) > 32:
        points = np.unique(points, axis=0)
    # A plane needs depth once, a line twice and a lone vertex three times.
    for _ in range(3):
        if not shapes.is_flat(points):
            break
        points = np.concatenate([points, points + _thickness(points, down)])
    return shapes.Hull(points=points)


def _thickness(points: Array, down: Array) -> Array:
    directions, spread = shapes.principal_extents(points)
    return _underneath(directions[spread.argmin()], down) * _depth(spread.max())


def _mesh(surface: Surface, down: Array) -> shapes.Shape:
    vertices, triangles = surface
    if not len(triangles):
        raise InvalidValueError("its mesh has no faces. Add some, or set its shape to Convex Hull")
    if not shapes.is_flat(vertices):
        return shapes.Mesh(vertices=vertices, triangles=triangles)
    if _fills_its_outline(surface):
        return _hull(vertices, down)
    count = len(vertices)
    edges = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    _, first, uses = np.unique(np.sort(edges), axis=0, return_index=True, return_counts=True)
    a, b = edges[first[uses == 1]].T
    sides = [np.column_stack([b, a, a + count]), np.column_stack([b, a + count, b + count])]
    return shapes.Mesh(
        vertices=np.concatenate([vertices, vertices + _thickness(vertices, down)]),
        triangles=np.concatenate([triangles, triangles[:, ::-1] + count, *sides]),
    )


def _fills_its_outline(surface: Surface) -> bool:
    """Returns whether a flat mesh is convex, with no holes."""
    vertices, triangles = surface
    flat = (vertices - vertices.mean(0)) @ shapes.principal_extents(vertices)[0][1:].T
    x, y = flat[geometry.convex_hull_2d(flat.tolist())].T
    a, b, c = (vertices[triangles[:, corner]] for corner in range(3))
    area = np.linalg.norm(arrays.cross(b - a, c - a), axis=1).sum()
    return bool(area >= 0.9999 * abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)))
