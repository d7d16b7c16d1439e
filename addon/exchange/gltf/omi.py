"""OMI_seat, OMI_physics_body and OMI_physics_shape, as the exporter's own objects."""

from __future__ import annotations

import math
from typing import Any

import bmesh
import numpy as np

from ....core.export.conversion import tidy
from ....core.export.spaces import CoordinateSpace
from ....core.math.arrays import Array
from ....core.math.transform import ZERO, Vec, scaled
from ....core.scenario import shapes
from ....core.scenario.bodies import BodySettings
from ....core.scenario.seats import SeatSettings
from .nodes import blank, exporter_module

_FLOAT, _UNSIGNED_INT = 5126, 5125


def extend(node: Any, name: str, content: dict[str, Any]) -> None:
    """Adds an optional extension to a node."""
    extension = exporter_module("com.gltf2_io_extensions").Extension(name, content, required=False)
    node.extensions = {**(node.extensions or {}), name: extension}


def _in_root(name: str, key: str, content: dict[str, Any]) -> Any:
    """Returns what the exporter writes as an index into a list at the top of the file."""
    cls = exporter_module("com.gltf2_io_extensions").ChildOfRootExtension
    return cls(path=[key], name=name, extension=content, required=False)


def seat(settings: SeatSettings, space: CoordinateSpace) -> dict[str, Any]:
    """Returns the content of a seat's OMI_seat."""
    names = "back", "foot", "knee"
    points = {name: tidy(space.position(getattr(settings, name))) for name in names}
    return {**points, "angle": math.radians(settings.back_angle)}


def motion(body: BodySettings, space: CoordinateSpace, centre: Vec | None) -> dict[str, Any]:
    """Returns a body's OMI_physics_body. `centre` is its centre of mass in its node's own space."""
    content: dict[str, Any] = {"type": body.motion}
    if body.motion == "dynamic":
        angular_velocity = scaled(body.angular_velocity or ZERO, math.pi / 180)
        content.update(
            mass=body.mass,
            gravityFactor=body.gravity_factor,
            linearVelocity=tidy(space.position(body.linear_velocity or ZERO)),
            angularVelocity=tidy(space.direction(angular_velocity)),
            centerOfMass=centre and tidy(centre),
        )
    return {"motion": content}


def collider(body: BodySettings, piece: shapes.Shape, space: CoordinateSpace) -> dict[str, Any]:
    """Returns the OMI_physics_body for one piece of a body's shape."""
    material = {
        "staticFriction": body.friction,
        "dynamicFriction": body.friction,
        "restitution": body.restitution,
        "restitutionCombine": "maximum",
    }
    type, content = _shape(piece, space, body.motion == "dynamic")
    shape = _in_root("OMI_physics_shape", "shapes", {"type": type, type: content})
    physics_material = _in_root("OMI_physics_body", "physicsMaterials", material)
    return {"collider": {"shape": shape, "physicsMaterial": physics_material}}


def _shape(
    piece: shapes.Shape, space: CoordinateSpace, dynamic: bool
) -> tuple[str, dict[str, Any]]:
    size = space.per_metre
    match piece:
        case shapes.Box():
            return "box", {"size": [abs(side) for side in tidy(space.position(piece.size))]}
        case shapes.Sphere():
            return "sphere", {"radius": piece.radius * size}
        case shapes.Capsule() if piece.height < 2 * piece.radius + 1e-6:
            return "sphere", {"radius": piece.radius * size}
        case shapes.Capsule():
            return "convex", {"mesh": _mesh(*_wrapped(_capsule_points(piece)), space)}
        case shapes.Cylinder():
            # Godot reads only the older "radius".
            radii = dict.fromkeys(("radiusBottom", "radiusTop", "radius"), piece.radius * size)
            return "cylinder", {"height": piece.height * size, **radii}
        case shapes.Mesh() if not dynamic:
            return "trimesh", {"mesh": _mesh(piece.vertices, piece.solid_triangles(), space)}
    assert isinstance(piece, shapes.Hull | shapes.Mesh)
    points = piece.points if isinstance(piece, shapes.Hull) else piece.vertices
    return "convex", {"mesh": _mesh(*_wrapped(points), space)}


def _capsule_points(capsule: shapes.Capsule) -> Array:
    """Returns points on a capsule, for a hull.

    Readers disagree on whether a capsule's height includes its caps, but not about a hull.
    """
    around, up = np.meshgrid(np.arange(16) * math.tau / 16, np.arange(5) * math.pi / 8)
    x, y, z = np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)
    cap = np.column_stack([x.ravel(), y.ravel(), z.ravel()])
    top = cap * capsule.radius + (0, 0, capsule.height / 2 - capsule.radius)
    return np.asarray(np.concatenate([top, -top]).round(7))


def _wrapped(points: Array) -> tuple[Array, Array]:
    """Returns the vertices and triangles of the points' convex hull."""
    mesh = bmesh.new()
    for point in np.unique(points, axis=0):
        mesh.verts.new(point)
    bmesh.ops.convex_hull(mesh, input=mesh.verts[:])
    faces = mesh.calc_loop_triangles()
    corners = np.array([[loop.vert.co[:] for loop in loops] for loops in faces])
    mesh.free()
    vertices, triangles = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    return vertices, triangles.reshape(-1, 3)


def _mesh(vertices: Array, triangles: Array, space: CoordinateSpace) -> Any:
    io, binary = exporter_module("com.gltf2_io"), exporter_module("exp.binary_data").BinaryData
    targets = exporter_module("com.constants").BufferViewTarget
    converted = np.column_stack([vertices[:, source] * sign for source, sign in space.axes])
    converted = (converted * space.per_metre).astype(np.float32)
    positions = blank(
        io.Accessor,
        buffer_view=binary(converted.tobytes(), targets.ARRAY_BUFFER),
        component_type=_FLOAT,
        count=len(converted),
        type="VEC3",
        min=converted.min(0).tolist(),
        max=converted.max(0).tolist(),
    )
    indices = blank(
        io.Accessor,
        buffer_view=binary(triangles.astype(np.uint32).tobytes(), targets.ELEMENT_ARRAY_BUFFER),
        component_type=_UNSIGNED_INT,
        count=triangles.size,
        type="SCALAR",
    )
    primitive = blank(io.MeshPrimitive, attributes={"POSITION": positions}, indices=indices)
    return blank(io.Mesh, name="Collider", primitives=[primitive])
