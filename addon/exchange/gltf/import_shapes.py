"""The file's shapes, as meshes to which our own shapes are fitted exactly."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....core.errors import InvalidValueError
from ....core.math.arrays import Array
from ....core.scenario.shapes import has_area
from ....core.settings.value_types import MAX_MAGNITUDE, Text, Vector
from ...scene.geometry import Surface, joined
from ...scene.matrices import are_sound
from .import_dialects import FileCollider
from .import_json import JsonObject
from .import_nodes import Document, FileNode
from .reporting import Omissions

_NO_TRIANGLES = np.zeros((0, 3), int)
# The segments round a shape that is only drawn with them, and round one that is their hull.
_DRAWN, _WRAPPED = 16, 32
_PLANE_WIDTH, _PLANE_DEPTH = 200.0, 1.0  # Metres, for one that has no end.
_SHEET = 0.005  # Metres: the thickness of a plane that is solid on both sides.


@dataclass(frozen=True, eq=False)
class Form:
    """A collider's type and its mesh, in metres along its node's axes. Only a "MESH" has faces."""

    type: str
    surface: Surface
    edges: Array


class PlacedForm(NamedTuple):
    """A form, at a node. If it `is_drawn`, it is the very mesh that the node shows."""

    node: FileNode
    form: Form
    is_drawn: bool = False


class ShapeReader:
    """Reads colliders' geometry. Those that are alike share one form."""

    def __init__(self, document: Document, omissions: Omissions) -> None:
        self._document, self._omissions = document, omissions
        self._forms: dict[tuple[str, bytes, bytes], Form] = {}

    def piece(self, collider: FileCollider) -> PlacedForm | None:
        """Returns a collider's geometry, or None if it has none that we can use, which is reported."""
        node, shape = collider.node, collider.shape
        if not are_sound(node.world):
            return self._left_out("colliders that are scaled to zero are left out", node)
        if shape is None:
            return self._mesh(collider, collider.mesh, collider.is_convex)
        name = shape.value("type", Text(), "")
        if not name:
            raise InvalidValueError(f"{shape.where} must have a type")
        data = shape.inner(name)
        if name in ("convex", "hull", "trimesh"):
            mesh = data.index("mesh", self._document.mesh_count, "meshes")
            return self._mesh(collider, mesh, collider.is_convex or name != "trimesh")
        if name == "plane":
            form = self._plane(data, node)
        elif name == "box":
            form = _box(_box_size(data) * self._document.scale, node.world)
        elif name in ("sphere", "capsule", "cylinder"):
            sizes = _round_sizes(name, data, collider.is_khr)
            if not (sizes[0] or sizes[1]):
                return self._left_out("colliders with no size are left out", node)
            bottom, top, height = (size * self._document.scale for size in sizes)
            form = _round(name, bottom, top, height, node.world)
        else:
            return self._left_out(f'shapes of the type "{name}" are left out', node)
        return PlacedForm(node, self._shared(form))

    def _left_out(self, what: str, node: FileNode) -> PlacedForm | None:
        self._omissions.add(what, node.name)
        return None

    def _shared(self, form: Form) -> Form:
        vertices, triangles = form.surface
        return self._forms.setdefault((form.type, vertices.tobytes(), triangles.tobytes()), form)

    def _mesh(self, collider: FileCollider, mesh: int | None, is_convex: bool) -> PlacedForm | None:
        node, where = collider.node, collider.node.extensions.where
        found = [] if mesh is None else [(mesh, np.eye(4))]
        if mesh is None and collider.mesh_node:
            found = self._meshes_under(collider.mesh_node, node)
        surfaces = [self._document.surface(index, where).moved(matrix) for index, matrix in found]
        if not any(len(surface.vertices) for surface in surfaces):
            return self._left_out("colliders with no mesh are left out", node)
        vertices, triangles = joined(surfaces)
        if not np.isfinite(vertices).all():
            raise InvalidValueError(f"{where}: its collider has a vertex that isn't a number")
        # A file splits its vertices wherever the shading changes.
        vertices, numbers = np.unique(vertices, axis=0, return_inverse=True)
        triangles = numbers.ravel()[triangles]
        triangles = triangles[has_area(vertices, triangles)]
        if is_convex:
            edges = _unique_edges(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
            form = Form("HULL", Surface(vertices, _NO_TRIANGLES), edges)
        elif len(triangles):
            form = Form("MESH", Surface(vertices, triangles), np.zeros((0, 2), int))
        else:
            return self._left_out("colliders with no mesh are left out", node)
        obj = node.obj
        is_plain = bool(
            obj and obj.type == "MESH" and not (obj.data.shape_keys or node.is_deformed)
        )
        is_own = (
            len(found) == 1 and found[0][0] == node.mesh and np.allclose(found[0][1], np.eye(4))
        )
        return PlacedForm(node, self._shared(form), is_plain and is_own)

    def _meshes_under(self, top: FileNode, user: FileNode) -> list[tuple[int, Array]]:
        """Returns the meshes of a node and its descendants, each with its matrix in that node's space."""
        if top is not user and not np.allclose(top.local, np.eye(4), atol=1e-5):
            what = "the transform of a node that only lends its mesh to a collider is left out"
            self._omissions.add(what, top.name)
        matrices = {top: np.eye(4)}
        for node in top.family():
            matrices |= {child: matrices[node] @ child.local for child in node.children}
            if node.is_deformed:
                self._omissions.add(
                    "skinned and morphed colliders keep their rest shape", user.name
                )
        return [(node.mesh, matrix) for node, matrix in matrices.items() if node.mesh is not None]

    def _plane(self, data: JsonObject, node: FileNode) -> Form:
        """Returns a slab whose top is the plane."""
        scale = np.linalg.norm(node.world[:3, :3], axis=0)
        size = np.array([_PLANE_WIDTH, _PLANE_WIDTH, _PLANE_DEPTH]) / scale
        is_endless = not ("sizeX" in data and "sizeZ" in data)
        if is_endless:
            places = np.array([each.world[:3, 3] for each in self._document.nodes])
            size[:2] *= max(1, 4 * np.abs(places - node.world[:3, 3]).max() / _PLANE_WIDTH)
            what = f"endless planes become slabs, at least {_PLANE_WIDTH:g} m wide"
            self._omissions.add(what, node.name)
        for axis, key in enumerate(("sizeX", "sizeZ")):
            if key in data:
                size[axis] = _length(data, key, 0.0) * self._document.scale
        if data.flag("doubleSided"):
            size[2] = _SHEET / scale[2]
        elif not is_endless:
            size[2] = np.clip((size * scale)[:2].max() / 50, _SHEET, 0.25) / scale[2]
        box = _box(size, node.world)
        vertices = box.surface.vertices - (0, 0, size[2] / 2)
        return Form(box.type, Surface(vertices, _NO_TRIANGLES), box.edges)


def _length(data: JsonObject, key: str, default: float) -> float:
    return data.number(key, default, 0, MAX_MAGNITUDE)


def _box_size(data: JsonObject) -> Array:
    halves = data.value("extents", Vector(low=0), (0.5, 0.5, 0.5))
    x, y, z = data.value("size", Vector(low=0), tuple(2 * half for half in halves))
    return np.array([x, z, y])


def _round_sizes(name: str, data: JsonObject, is_khr: bool) -> tuple[float, float, float]:
    """Returns the bottom radius, the top radius and the distance between their centres."""
    if name == "sphere":
        radius = _length(data, "radius", 0.5)
        return radius, radius, 0.0
    radius = _length(data, "radius", 0.25 if is_khr else 0.5)
    bottom, top = _length(data, "radiusBottom", radius), _length(data, "radiusTop", radius)
    if is_khr:
        return bottom, top, _length(data, "height", 0.5)
    if name == "cylinder":
        return bottom, top, _length(data, "height", 2.0)
    # While OMI's capsule had one radius, its height included the caps.
    is_old = "radius" in data or "type" in data
    if is_old and not ("radiusBottom" in data or "radiusTop" in data):
        return radius, radius, max(_length(data, "height", 2.0) - 2 * radius, 0.0)
    return bottom, top, _length(data, "height", 1.0)


def _keeps_its_shape(world: Array, alike: int) -> bool:
    """Returns whether a matrix has no shear, and the same scale on its first `alike` axes."""
    scale = np.linalg.norm(world[:3, :3], axis=0)
    axes = world[:3, :3] / scale
    is_square = np.allclose(axes.T @ axes, np.eye(3), atol=1e-4)
    return bool(is_square and np.ptp(scale[:alike]) <= 1e-3 * scale[0])


def _box(size: Array, world: Array) -> Form:
    corners = np.indices((2, 2, 2)).reshape(3, 8).T - 0.5
    edges = np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit])
    shape_type = "BOX" if _keeps_its_shape(world, 1) else "HULL"
    return Form(shape_type, Surface(corners * size, _NO_TRIANGLES), edges)


def _round(name: str, bottom: float, top: float, height: float, world: Array) -> Form:
    """Returns a sphere, a capsule or a cylinder. One that is tapered or stretched is a hull."""
    is_exact = math.isclose(bottom, top, rel_tol=1e-4)
    is_exact &= _keeps_its_shape(world, 2 if name == "cylinder" else 3)
    segments = _DRAWN if is_exact else _WRAPPED
    profile = np.array([(bottom, -height / 2), (top, height / 2)])
    if name != "cylinder":
        # The latitude at which the side touches both balls.
        seam = math.asin(np.clip((bottom - top) / max(height, 1e-9), -1, 1)) if bottom != top else 0
        lower = np.linspace(-math.pi / 2, seam, segments // 4 + 1)
        upper = np.linspace(seam, math.pi / 2, segments // 4 + 1)
        profile = np.concatenate([_arc(lower, bottom, -height / 2), _arc(upper, top, height / 2)])
    return Form(name.upper() if is_exact else "HULL", *_revolved(profile, segments))


def _arc(latitudes: Array, radius: float, centre: float) -> Array:
    return np.column_stack([radius * np.cos(latitudes), centre + radius * np.sin(latitudes)])


def _revolved(profile: Array, segments: int) -> tuple[Surface, Array]:
    """Returns the points and the edges made by turning rows of (radius, z) about Z."""
    turns = np.arange(segments) * math.tau / segments
    radius, z = profile[:, :1], profile[:, 1:]
    points = np.stack([radius * np.cos(turns), radius * np.sin(turns), z + 0 * turns], axis=-1)
    vertices, numbers = np.unique(points.reshape(-1, 3).round(9) + 0.0, axis=0, return_inverse=True)
    grid = numbers.reshape(len(profile), segments)
    around = np.column_stack([grid.ravel(), np.roll(grid, 1, axis=1).ravel()])
    along = np.column_stack([grid[:-1].ravel(), grid[1:].ravel()])
    return Surface(vertices, _NO_TRIANGLES), _unique_edges(np.concatenate([around, along]))


def _unique_edges(edges: Array) -> Array:
    return np.asarray(np.unique(np.sort(edges[edges[:, 0] != edges[:, 1]]), axis=0))


def ball(radius: float) -> Form:
    """Returns a sphere of a radius in metres, for a body that has no shape to spread its mass in."""
    return _round("sphere", radius, radius, 0.0, np.eye(4))
