"""Our shapes as the engine's, and how their mass is spread."""

from __future__ import annotations

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np
import rapier3d as rp

from ..errors import InvalidValueError
from ..math import arrays
from ..math.arrays import Array
from ..math.transform import IDENTITY, ZERO, Pose, Vec, from_euler, length, quat, vec
from ..scenario import shapes
from . import meshes
from .engine import SCALE, from_engine, isometry, to_engine

Piece = tuple[rp.SharedShape, Pose]

_Y_TO_Z = Pose(rotation=from_euler((90.0, 0.0, 0.0)))
_SMOOTH_SEAMS = rp.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED
# Splitting takes about a second for each island, so many islands are split as one.
_MAX_SPLIT_ISLANDS = 4
# Sweeps against one convex piece are centimetres out at 2 km, so vast scenery becomes triangles.
_WIDEST_EXACT = 250.0
WIDEST_GROOVE = 0.15
_FLAT_SHAPES = (rp.ShapeType.CUBOID, rp.ShapeType.CONVEX_POLYHEDRON)
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


def build(shape: shapes.Shape, dynamic: bool) -> list[Piece]:
    """Returns a collider for each simple shape: the engine panics on meshes or compounds in compounds."""
    return [
        (built, pose @ offset)
        for piece, pose in shape.pieces()
        for built, offset in _simple(piece, dynamic)
    ]


def _simple(shape: shapes.Shape, dynamic: bool) -> list[Piece]:
    match shape:
        case shapes.Box(size=(x, y, z)) if dynamic or max(x, y, z) <= _WIDEST_EXACT:
            return [(rp.SharedShape.cuboid(*to_engine((x / 2, y / 2, z / 2))), IDENTITY)]
        case shapes.Box(size=size):
            return [surface(*meshes.hull_mesh(_CORNERS * size))]
        case shapes.Sphere(radius=radius):
            return [(rp.SharedShape.ball(radius * SCALE), IDENTITY)]
        case shapes.Capsule(radius=radius, height=height):
            return [(capsule(height, radius), IDENTITY)]
        case shapes.Cylinder(radius=radius, height=height):
            return [(rp.SharedShape.cylinder(height / 2 * SCALE, radius * SCALE), _Y_TO_Z)]
        case shapes.Hull(points=points):
            vast = not dynamic and np.ptp(points, axis=0).max() > _WIDEST_EXACT / 4
            return [surface(*meshes.hull_mesh(points)) if vast else hull(points)]
    assert isinstance(shape, shapes.Mesh)
    vertices, triangles = meshes.welded(shape.vertices, shape.solid_triangles())
    if dynamic:
        return list(_convex_parts(vertices.tobytes(), triangles.tobytes()))
    return [surface(vertices, triangles)]


def surface(vertices: Array, triangles: Array) -> Piece:
    """Returns triangles that are solid on both sides, and hollow."""
    vertices, triangles = meshes.subdivided(vertices, triangles, _WIDEST_EXACT / 2)
    centred, offset = _centred(vertices)
    return rp.SharedShape.trimesh(centred, triangles, _SMOOTH_SEAMS), offset


def mesh_of(shape: rp.SharedShape) -> tuple[Array, Array]:
    """Returns the vertices, in metres, and the triangles of a shape with flat faces. A round one has none."""
    if flat := shape.as_cuboid() or shape.as_convex_polyhedron():
        vertices, triangles = flat.to_trimesh()
    elif mesh := shape.as_trimesh():
        vertices, triangles = mesh.vertices, mesh.indices
    else:
        vertices, triangles = np.zeros((0, 3)), np.zeros((0, 3), np.uint32)
    return vertices.astype(float) / SCALE, triangles


def capsule(height: float, radius: float) -> rp.SharedShape:
    half = height / 2 - radius
    if half > 1e-6:
        return rp.SharedShape.capsule_z(half * SCALE, radius * SCALE)
    return rp.SharedShape.ball(radius * SCALE)


def _centred(points: Array) -> tuple[Array, Pose]:
    """Returns the points about their middle, where single precision is finest, in the engine's units."""
    centre = (points.min(0) + points.max(0)) / 2
    return np.ascontiguousarray((points - centre) * SCALE, dtype=np.float32), Pose(vec(centre))


def hull(points: Array) -> Piece:
    """Returns the convex shape round some points."""
    centred, offset = _centred(points)
    spread = shapes.principal_extents(points)[1]
    try:
        if spread.min() > spread.max() / 100:
            return rp.SharedShape.convex_hull(centred), offset
        vertices, triangles = meshes.hull_mesh(points - offset.position)
        return rp.SharedShape.convex_mesh((vertices * SCALE).astype(np.float32), triangles), offset
    except rp.MeshConversionError as error:
        raise InvalidValueError("shape is too thin to wrap in a hull; thicken it") from error


@functools.lru_cache(maxsize=64)
def _convex_parts(vertex_bytes: bytes, triangle_bytes: bytes) -> tuple[Piece, ...]:
    """Returns a mesh as convex pieces. Convex islands stay exact; the rest are split, which approximates."""
    vertices = np.frombuffer(vertex_bytes).reshape(-1, 3)
    triangles = np.frombuffer(triangle_bytes, np.uint32).reshape(-1, 3)
    parts, hollow = [], []
    for island in meshes.islands(triangles, len(vertices)):
        if _is_convex(vertices, island):
            parts.append(hull(vertices[np.unique(island)]))
        else:
            hollow.append(island)
    if len(hollow) > _MAX_SPLIT_ISLANDS:
        hollow = [np.concatenate(hollow)]
    for island in hollow:
        parts += _split(vertices, island)
    return tuple(parts) or (hull(vertices),)


def _is_convex(vertices: Array, triangles: Array) -> bool:
    """Returns whether the surface is closed and holds as much as its hull does."""
    points = vertices[np.unique(triangles)]
    if shapes.is_flat(points) or not meshes.is_closed(triangles):
        return False
    return meshes.volume(vertices, triangles) > 0.995 * meshes.volume(*meshes.hull_mesh(points))


def _split(vertices: Array, triangles: Array) -> list[Piece]:
    used, corners = np.unique(triangles.ravel(), return_inverse=True)
    points = vertices[used]
    if shapes.is_flat(points):
        directions, spread = shapes.principal_extents(points)
        depth = directions[0] * max(spread.max() / 200, shapes.MIN_SIZE)
        return [hull(np.concatenate([points + depth, points - depth]))]
    # The engine splits on a grid, and panics if a sliver falls between its cells. So a thin mesh is
    # stretched first, which leaves convex parts convex.
    directions, spread = shapes.principal_extents(points)
    thin = spread.min() < spread.max() / 8
    stretch = directions.T / spread if thin else np.eye(3) / spread.max()
    stretch *= np.sign(np.linalg.det(stretch))
    centre, back = points.mean(0), np.linalg.inv(stretch)
    stretched = ((points - centre) @ stretch).astype(np.float32)
    faces = corners.reshape(-1, 3).astype(np.uint32)
    compound = rp.SharedShape.convex_decomposition(stretched, faces).as_compound()
    assert compound is not None
    hulls = (part.as_convex_polyhedron() for _, part in compound.shapes())
    clouds = (each.points @ back + centre for each in hulls if each)
    return [hull(cloud) for cloud in clouds if not shapes.is_flat(cloud)]


@dataclass(frozen=True, eq=False)
class Inertia:
    """A mass, its centre, and its tensor about that centre, all in one frame."""

    mass: float
    centre: Vec
    tensor: Array

    def moved(self, pose: Pose) -> Inertia:
        if pose == IDENTITY:
            return self
        axes = arrays.to_matrix(np.array(pose.rotation))
        return Inertia(self.mass, pose.point(self.centre), axes @ self.tensor @ axes.T)

    def about(self, point: Vec) -> Array:
        arm = np.subtract(self.centre, point)
        return np.asarray(self.tensor + self.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm)))

    def for_engine(self) -> rp.MassProperties:
        centre, tensor = to_engine(self.centre), self.tensor * SCALE**2
        diagonal = np.diagonal(tensor)
        if np.count_nonzero(tensor) == np.count_nonzero(diagonal):
            return rp.MassProperties(centre, self.mass, vec(diagonal))
        moments, axes = np.linalg.eigh(tensor)
        frame = quat(arrays.from_matrix(axes * np.sign(np.linalg.det(axes))))
        moments = np.maximum(moments, moments.max() * 1e-9)
        return rp.MassProperties(centre, self.mass, vec(moments), frame)


def combined(parts: list[Inertia]) -> Inertia:
    if len(parts) == 1:
        return parts[0]
    mass = sum(part.mass for part in parts)
    centre = vec(np.average([p.centre for p in parts], axis=0, weights=[p.mass for p in parts]))
    return Inertia(mass, centre, np.sum([part.about(centre) for part in parts], axis=0))


def inertia_of(pieces: list[Piece], mass: float, centre: Vec | None) -> Inertia:
    """`mass` spread evenly through the pieces. A given centre moves it without changing its spread."""
    parts = []
    for shape, pose in pieces:
        # At this density even the smallest shape's moments stay above single precision's floor.
        size = max(shape.compute_aabb(isometry(IDENTITY)).half_extents.to_tuple())
        density = 1 / size**3
        found = shape.mass_properties(density)
        if found.mass > 0:
            tensor = np.diag(found.principal_inertia.to_tuple()) / density / SCALE**2
            own = Inertia(found.mass / density, ZERO, tensor)
            axes = found.principal_inertia_local_frame.to_tuple()
            frame = Pose(from_engine(found.local_com), axes)
            parts.append(own.moved(pose @ frame))
    whole = combined(parts) if parts else None
    if whole is None or not np.isfinite(whole.tensor).all():
        raise InvalidValueError("shape has no volume, so it can't be dynamic; thicken it")
    return Inertia(mass, centre or whole.centre, whole.tensor * (mass / whole.mass))


def has_wide_flat_piece(pieces: list[Piece]) -> bool:
    """Returns whether any is a box or a hull that is wider than a groove between floor tiles."""
    flat = (shape for shape, _ in pieces if shape.shape_type in _FLAT_SHAPES)
    boxes = (shape.compute_aabb(isometry(IDENTITY)) for shape in flat)
    return any(2 * max(from_engine(box.half_extents)) > WIDEST_GROOVE for box in boxes)


def extents(pieces: list[Piece]) -> tuple[float, float]:
    """Returns the thinnest side of any piece's box, and the furthest that any reaches from the body's
    origin.
    """
    thinnest, furthest = math.inf, 0.0
    for shape, pose in pieces:
        half = from_engine(shape.compute_aabb(isometry(IDENTITY)).half_extents)
        thinnest = min(thinnest, 2 * min(half))
        furthest = max(furthest, length(pose.position) + length(half))
    return thinnest, furthest
