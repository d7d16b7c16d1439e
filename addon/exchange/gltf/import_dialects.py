"""What a node says of its physics, in the same terms for KHR, for OMI and for OMI's older forms."""

from __future__ import annotations

import math
from typing import NamedTuple

from ....core.errors import InvalidValueError
from ....core.math.transform import ZERO, Vec
from ....core.settings.value_types import ListOf, Number
from .import_json import HUGE, JsonObject
from .import_nodes import Document, FileNode
from .reporting import Omissions

KHR, BODY, JOINT = "KHR_physics_rigid_bodies", "OMI_physics_body", "OMI_physics_joint"
_SHAPE, _OLD_COLLIDER = "OMI_physics_shape", "OMI_collider"
_KHR_SHAPES, _OLD_KHR_SHAPES = "KHR_implicit_shapes", "KHR_collision_shapes"
READ = (KHR, _KHR_SHAPES, _OLD_KHR_SHAPES, BODY, _SHAPE, JOINT, _OLD_COLLIDER, "OMI_seat")
# Physics that we have no counterpart of. A file that requires these still opens, and they are named.
UNREAD = (
    "OMI_physics_gravity", "OMI_vehicle_body", "OMI_vehicle_wheel", "OMI_vehicle_thruster",
    "OMI_vehicle_hover_thruster", "MSFT_rigid_bodies", "MSFT_collision_primitives", "MSFT_physics",
)  # fmt: skip
_MOTIONS = {name: name for name in ("static", "kinematic", "dynamic")}
_MOTIONS |= {"rigid": "dynamic", "vehicle": "dynamic", "character": "kinematic"}


class FileMotion(NamedTuple):
    """How a body moves. Its vectors are as in the file."""

    type: str
    is_khr: bool = False
    mass: float | None = 1.0  # None is for the engine to work out.
    centre: Vec | None = ZERO  # None is the shape's.
    inertia: Vec | None = None
    linear_velocity: Vec = ZERO
    angular_velocity: Vec = ZERO
    gravity_factor: float = 1.0
    source: JsonObject = JsonObject("", None)


class FileCollider(NamedTuple):
    """A node's collider. With no `shape`, `mesh` or `mesh_node`, it only gathers those under it."""

    node: FileNode
    is_khr: bool
    shape: JsonObject | None = None
    mesh: int | None = None
    mesh_node: FileNode | None = None
    is_convex: bool = False
    material: JsonObject | None = None
    filter: JsonObject | None = None

    @property
    def is_empty(self) -> bool:
        return (self.shape, self.mesh, self.mesh_node) == (None, None, None)


class Limit(NamedTuple):
    """A range, in metres or radians, on some axes of a joint."""

    linear: list[int]
    angular: list[int]
    low: float
    high: float
    is_soft: bool


class FileJoint(NamedTuple):
    """Holds the second frame, on the body of the second holder, to the first on the first."""

    node: FileNode
    is_khr: bool
    frames: tuple[FileNode, FileNode]
    holders: tuple[FileNode | None, FileNode | None]
    limits: list[Limit]
    drives: list[JsonObject]
    collision: bool


def report_unread(document: Document, nodes: list[FileNode], omissions: Omissions) -> None:
    """Names the physics extensions, and the triggers, that are left out."""
    for name in document.extensions_used:
        if name in UNREAD or (name.startswith(("OMI_physics", "OMI_vehicle")) and name not in READ):
            users = [node.name for node in nodes if name in node.extensions]
            for user in users:
                omissions.add(f"{name} is left out", user)
            if name in document.extensions:
                omissions.add(f"{name} is left out")
    for node in nodes:
        if _is_trigger(document, node):
            omissions.add("triggers are left out", node.name)


def _is_trigger(document: Document, node: FileNode) -> bool:
    if "trigger" in node.extensions[KHR] or "trigger" in node.extensions[BODY]:
        return True
    shape = _old_shape(document, node)
    return _old_type(node) == "trigger" or bool(shape and shape.flag("isTrigger"))


def _old_type(node: FileNode) -> str | None:
    body = node.extensions[BODY]
    return body.choice("type", *_MOTIONS, "trigger") if "type" in body else None


def _old_shape(document: Document, node: FileNode) -> JsonObject | None:
    own, root = node.extensions, document.extensions
    shape = own[_SHAPE].lookup("shape", root[_SHAPE], "shapes")
    return shape or own[_OLD_COLLIDER].lookup("collider", root[_OLD_COLLIDER], "colliders")


def motion_of(node: FileNode) -> FileMotion | None:
    """Returns a node's motion, if it has one. Where it has both, KHR's is taken."""
    khr, omi = node.extensions[KHR], node.extensions[BODY]
    if "motion" in khr:
        data = khr["motion"]
        motion = FileMotion(
            "kinematic" if data.flag("isKinematic") else "dynamic",
            is_khr=True,
            mass=(data.number("mass", 0.0, low=0) or math.inf) if "mass" in data else None,
            centre=data.vector("centerOfMass") if "centerOfMass" in data else None,
            inertia=_inertia(data) if "inertiaDiagonal" in data else None,
        )
    elif "motion" in omi or _old_type(node) in _MOTIONS:
        data = omi.inner("motion")
        # Zeros ask the engine to work it out. The older form has a whole tensor.
        tensor = data.value("inertiaTensor", ListOf(Number(-HUGE, HUGE)), (0.0,) * 9)
        inertia = _inertia(data) if len(tensor) != 9 or not any(tensor) else tensor[::4]
        motion = FileMotion(
            # The type is required, but one of OMI's own samples leaves it out of a falling cube.
            _MOTIONS[data.choice("type", *_MOTIONS)] if "type" in data else "dynamic",
            mass=data.number("mass", 1.0, low=0),
            centre=data.vector("centerOfMass"),
            inertia=(inertia[0], inertia[1], inertia[2]) if any(inertia) else None,
        )
    else:
        return None
    return motion._replace(
        linear_velocity=data.vector("linearVelocity"),
        angular_velocity=data.vector("angularVelocity"),
        gravity_factor=data.number("gravityFactor", 1.0, -100, 100),
        source=data,
    )


def _inertia(data: JsonObject) -> Vec:
    moments = data.value("inertiaDiagonal", ListOf(Number(0, HUGE)), [0.0] * 3)
    if len(moments) != 3:
        raise InvalidValueError(f"{data.where}: inertiaDiagonal must be three numbers")
    return moments[0], moments[1], moments[2]


def collider_on(document: Document, node: FileNode) -> FileCollider | None:
    """Returns a node's solid collider, if it has one."""
    root = document.extensions
    if "collider" in node.extensions[KHR]:
        data, lists = node.extensions[KHR]["collider"], root[KHR]
        geometry = data.inner("geometry")
        shapes = root[_OLD_KHR_SHAPES if _OLD_KHR_SHAPES in root else _KHR_SHAPES]
        collider = FileCollider(
            node,
            is_khr=True,
            shape=geometry.lookup("shape", shapes, "shapes"),
            mesh=geometry.index("mesh", document.mesh_count, "meshes"),
            mesh_node=document.node_at(geometry, "node"),
            is_convex=geometry.flag("convexHull"),
        )
        if collider.is_empty:
            raise InvalidValueError(f"{geometry.where} must name a shape, a mesh or a node")
    elif "collider" in node.extensions[BODY]:
        data, lists = node.extensions[BODY]["collider"], root[BODY]
        collider = FileCollider(node, False, data.lookup("shape", root[_SHAPE], "shapes"))
    else:
        shape = _old_shape(document, node)
        if shape is None or shape.flag("isTrigger"):
            return None
        body_type = next(filter(None, map(_old_type, node.lineage())), None)
        return None if body_type == "trigger" else FileCollider(node, False, shape)
    return collider._replace(
        material=data.lookup("physicsMaterial", lists, "physicsMaterials"),
        filter=data.lookup("collisionFilter", lists, "collisionFilters"),
    )


def joint_on(document: Document, node: FileNode) -> FileJoint | None:
    """Returns a node's joint, if it has one."""
    is_khr = "joint" in node.extensions[KHR]
    if not (is_khr or JOINT in node.extensions):
        return None
    data = node.extensions[KHR]["joint"] if is_khr else node.extensions[JOINT]
    lists = document.extensions[KHR if is_khr else JOINT]
    if "constraints" in data:
        return _old_joint(document, node, data, lists)
    other, described = (
        document.node_at(data, "connectedNode"),
        data.lookup("joint", lists, "physicsJoints"),
    )
    if other is None or described is None:
        raise InvalidValueError(f"{data.where} must have a connectedNode and a joint")
    limits = [_limit(each, "min", "max", math.inf) for each in described.sections("limits")]
    ends, drives = (node, other), described.sections("drives")
    return FileJoint(node, is_khr, ends, ends, limits, drives, data.flag("enableCollision"))


def _old_joint(
    document: Document, node: FileNode, data: JsonObject, lists: JsonObject
) -> FileJoint:
    """Reads the form in which one node is both frames, and names the two bodies."""
    known = lists.sections("constraints")
    chosen = data.value("constraints", ListOf(Number(0, len(known) - 1, whole=True)), list[int]())
    limits = [_limit(known[index], "lowerLimit", "upperLimit", 0.0) for index in chosen]
    holders = document.node_at(data, "nodeA"), document.node_at(data, "nodeB")
    return FileJoint(node, False, (node, node), holders, limits, [], collision=False)


def _limit(data: JsonObject, low_key: str, high_key: str, reach: float) -> Limit:
    low, high = data.number(low_key, -reach), data.number(high_key, reach)
    if low > high:
        raise InvalidValueError(
            f"{data.where}: {low_key} is {low:g}, above its {high_key} of {high:g}"
        )
    is_soft = data.number("stiffness", -1.0) >= 0
    return Limit(data.axes("linearAxes"), data.axes("angularAxes"), low, high, is_soft)
