"""OMI_seat and the OMI physics extensions, as the exporter's own objects."""

from __future__ import annotations

import math
from typing import Any

import bmesh
import numpy as np

from ....core.export.conversion import tidy
from ....core.export.spaces import CoordinateSpace
from ....core.math.arrays import Array
from ....core.math.transform import UP, ZERO, Vec, scaled
from ....core.scenario import shapes
from ....core.scenario.bodies import BodySettings
from ....core.scenario.joints import ONE_AXIS_TYPES, JointSettings
from ....core.scenario.seats import SeatSettings
from .nodes import Node, accessor, blank, exporter_module

# OMI's drives are all springs. One that is damped this hard (1/s) keeps its speed, as a motor does.
_FIRM = 1e4
_CLOSING_RATE = 10.0  # How fast (1/s) a position motor closes its gap.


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


def motion(
    body: BodySettings, space: CoordinateSpace, centre: Vec, inertia: Vec | None
) -> dict[str, object]:
    """Returns a dynamic body's OMI_physics_body. Its centre of mass and inertia are in its node's space."""
    angular_velocity = scaled(body.angular_velocity or ZERO, math.pi / 180)
    content = {
        "type": body.motion,
        "mass": body.mass,
        "gravityFactor": body.gravity_factor,
        "linearVelocity": tidy(space.position(body.linear_velocity or ZERO)),
        "angularVelocity": tidy(space.direction(angular_velocity)),
        # Left out, it would be the node's origin, and not the middle of the shape.
        "centerOfMass": tidy(centre),
        "inertiaDiagonal": inertia and list(inertia),
    }
    return {"motion": content}


def collider(body: BodySettings, shape: object) -> dict[str, object]:
    """Returns the OMI_physics_body for one piece of a body, given what `shape_of` made of that."""
    material = {
        "staticFriction": body.friction,
        "dynamicFriction": body.friction,
        "restitution": body.restitution,
        "restitutionCombine": "maximum",
    }
    physics_material = _in_root("OMI_physics_body", "physicsMaterials", material)
    return {"collider": {"shape": shape, "physicsMaterial": physics_material}}


def shape_of(piece: shapes.Shape, space: CoordinateSpace) -> object:
    """Returns a simple shape's entry in OMI_physics_shape, which any number of colliders can share."""
    type, content = _shape(piece, space)
    return _in_root("OMI_physics_shape", "shapes", {"type": type, type: content})


def _shape(piece: shapes.Shape, space: CoordinateSpace) -> tuple[str, dict[str, Any]]:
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
        case shapes.Mesh():
            return "trimesh", {"mesh": _mesh(piece.vertices, piece.solid_triangles(), space)}
    assert isinstance(piece, shapes.Hull)
    return "convex", {"mesh": _mesh(*_wrapped(piece.points), space)}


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
    io, targets = exporter_module("com.gltf2_io"), exporter_module("com.constants").BufferViewTarget
    converted = np.column_stack([vertices[:, source] * sign for source, sign in space.axes])
    positions = accessor(converted * space.per_metre, "VEC3", targets.ARRAY_BUFFER)
    indices = accessor(triangles.ravel(), "SCALAR", targets.ELEMENT_ARRAY_BUFFER)
    primitive = blank(io.MeshPrimitive, attributes={"POSITION": positions}, indices=indices)
    return blank(io.Mesh, name="Collider", primitives=[primitive])


def joint(
    settings: JointSettings, other: Node, sign: int, space: CoordinateSpace
) -> dict[str, object]:
    """Returns a node's OMI_physics_joint. `sign` is 1 if the `other` end is the male, or else -1."""
    axis = space.direction(UP).index(1.0)
    across = [each for each in range(3) if each != axis]
    slides = settings.connection_type == "slider"
    factor = sign * (space.per_metre if slides else math.pi / 180)
    limits = [_limit("linearAxes", across if slides else [0, 1, 2], 0.0, 0.0)]
    span = settings.axis_limits
    if settings.connection_type in ("fixed", "slider"):
        limits.append(_limit("angularAxes", [0, 1, 2], 0.0, 0.0))
    elif settings.connection_type == "hinge":
        limits.append(_limit("angularAxes", across, 0.0, 0.0))
    elif settings.connection_type == "swing_twist":
        limits.append(_limit("angularAxes", across, 0.0, math.radians(settings.swing_limit)))
        span = None if settings.twist_limits == (-180, 180) else settings.twist_limits
    if span:
        key = "linearAxes" if slides else "angularAxes"
        limits.append(_limit(key, [axis], *(end * factor for end in span)))
    along = {"type": "linear" if slides else "angular", "mode": "acceleration", "axis": axis}
    drives = _drives(settings, factor) if settings.connection_type in ONE_AXIS_TYPES else []
    content = {"limits": limits, "drives": [{**along, **each} for each in drives]}
    return {
        "joint": _in_root("OMI_physics_joint", "physicsJoints", content),
        "connectedNode": other,
        "enableCollision": settings.collision,
    }


def _limit(key: str, axes: list[int], *ends: float) -> dict[str, object]:
    return {key: axes, "min": tidy(min(ends)), "max": tidy(max(ends))}


def _drives(settings: JointSettings, factor: float) -> list[dict[str, float | None]]:
    """Returns the motor, the spring and the friction, with their targets multiplied by `factor`."""
    drives: list[dict[str, float | None]] = []
    target = tidy(settings.motor_target * factor)
    if settings.motor == "velocity":
        drives.append({"velocityTarget": target, "damping": _FIRM, "maxForce": settings.motor_max})
    elif settings.motor == "position":
        gains = {"stiffness": _FIRM * _CLOSING_RATE, "damping": _FIRM, "velocityTarget": 0.0}
        drives.append({"positionTarget": target, **gains, "maxForce": settings.motor_max})
    if settings.spring_frequency:
        rate = math.tau * settings.spring_frequency
        gains = {"stiffness": rate**2, "damping": 2 * settings.spring_damping * rate}
        rest = tidy(settings.spring_rest * factor)
        drives.append({"positionTarget": rest, "velocityTarget": 0.0, **gains})
    if friction := settings.joint_friction:
        drives.append({"velocityTarget": 0.0, "damping": _FIRM, "maxForce": friction})
    return drives
