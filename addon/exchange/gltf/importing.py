"""Reads our extras, OMI_seat and OMI physics as Blender's glTF importer makes the objects."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object, Scene

from ....core.errors import InvalidValueError
from ....core.export.spaces import SPACES
from ....core.math import arrays
from ....core.math import transform as tf
from ....core.math.transform import Pose, Vec
from ....core.scenario.bodies import BodySettings, Point
from ....core.scenario.kinds import KIND_OF_NOUN, Kind
from ....core.scenario.seats import SeatSettings
from ....core.scenario.shapes import Sphere
from ....core.settings.declaration import Settings, read_value
from ....core.settings.value_types import Number, Vector, within
from ...blender.objects import ancestors
from ...blender.units import metres_per_unit
from ...editing import authoring
from ...editing.storing import Writer
from ...properties import export_names
from ...properties.objects import body_of, kind_of
from ...properties.scene import adopt_scene
from ...scene.geometry import has_geometry
from ...scene.matrices import as_array
from . import extras
from .reporting import reported

_FROM_GLTF = SPACES["GLTF"].inverse()
_SHAPES = {name: name.upper() for name in ("box", "sphere", "capsule", "cylinder")}
_SHAPES |= {"convex": "HULL", "trimesh": "MESH"}


class ImportHooks:
    """The importer makes one of these for each import, and calls the methods that it knows."""

    def __init__(self) -> None:
        self._extras: dict[int, Any] = {}
        # Each node and its object, by the index of the file's scene that it is in.
        self._made: dict[int | None, list[tuple[Any, Object]]] = {}

    def gather_import_gltf_before_hook(self, gltf: Any) -> None:
        """Takes our extras away, since Blender 4.5 would copy them raw over our stored properties."""
        self._extras, self._made = {}, {}
        for holder in (*(gltf.data.nodes or ()), *(gltf.data.scenes or ())):
            if isinstance(holder.extras, dict) and extras.KEY in holder.extras:
                self._extras[id(holder)] = holder.extras.pop(extras.KEY)

    def gather_import_node_after_hook(self, vnode: Any, node: Any, obj: Object, gltf: Any) -> None:
        """Notes the object that was made for a node."""
        if node is not None and obj is not None:
            self._made.setdefault(min(vnode.scenes, default=None), []).append((node, obj))

    def gather_import_scene_after_nodes_hook(
        self, gltf_scene: Any, scene: Scene, gltf: Any
    ) -> None:
        """Applies our data scene by scene, since each has its own copy of a shared body, under one name."""
        for index, made in self._made.items():
            name = None
            if index is not None and len(gltf.data.scenes) > 1:
                name = gltf.data.scenes[index].name or f"Scene {index}"
            job = functools.partial(self._apply_at_home, gltf, made, scene)
            reported(gltf.log, name, "was left out of the import", job)

    def _apply_at_home(self, gltf: Any, made: list[tuple[Any, Object]], active: Scene) -> list[str]:
        """Applies our data in the scene that has the objects.

        The importer puts the file's other scenes in collections, or else in new scenes.
        """
        homes = made[0][1].users_scene
        if active in homes or not homes:
            return self._apply(gltf, made)
        home = homes[0]
        # The importer has sized the objects of every scene for the active one's unit.
        home.unit_settings.scale_length = active.unit_settings.scale_length
        with bpy.context.temp_override(scene=home, view_layer=home.view_layers[0]):
            return self._apply(gltf, made)

    def _apply(self, gltf: Any, made: list[tuple[Any, Object]]) -> list[str]:
        context = bpy.context
        # Everything is read and checked before anything is changed.
        ours = ((obj, self._extras[id(node)]) for node, obj in made if id(node) in self._extras)
        stored = {obj: extras.read_extras(obj.name, data) for obj, data in ours}
        others = {
            obj: node.extensions for node, obj in made if node.extensions and obj not in stored
        }
        if not (stored or others):
            return []
        context.view_layer.update()
        physics = _Physics(gltf.data.extensions or {}, others, set(stored))
        unit = metres_per_unit(context.scene)
        described = {obj: each["OMI_seat"] for obj, each in others.items() if "OMI_seat" in each}
        seats = {obj: _seat(obj, data, unit) for obj, data in described.items()}
        bodies = {node.name: obj for node, obj in made}
        # A point loses its .001 on export, so it may have the name of a body.
        bodies |= {node.name: obj for node, obj in made if obj in stored and stored[obj].shape}
        for obj, (settings, _) in stored.items():
            for field, name, _ in settings.references():
                if field != "body" and name not in bodies:
                    raise InvalidValueError(
                        f'"{obj.name}" refers to a body "{name}" that isn\'t in the file'
                    )
        if stored or physics.bodies or seats:
            adopt_scene(context.scene)
        writer = Writer(context, bodies)
        entities = {**physics.bodies, **stored}.items()
        for obj, (settings, shape) in sorted(entities, key=lambda each: each[1].shape is None):
            writer.store(obj, KIND_OF_NOUN[settings.noun], settings)
            if shape:
                obj.hitchpoint.body.shape = shape
        for node, obj in made:
            if node.name and obj in stored and isinstance(stored[obj].settings, Point):
                export_names.give(obj, node.name)
        for obj, (pose, settings) in seats.items():
            _add_seat(context, writer, obj, pose, settings)
        context.view_layer.update()
        if not physics.bodies:
            return []
        refitted = ", ".join(f'"{obj.name}"' for obj in list(physics.bodies)[:5])
        return [f"the shapes of {refitted} are fitted to their meshes, not taken from the file"]


def _section(data: Any, *keys: str | int) -> Mapping[str, Any]:
    """Returns the JSON object at a path of keys and indices, or an empty one if there is none."""
    for key in keys:
        if isinstance(data, list) and isinstance(key, int) and 0 <= key < len(data):
            data = data[key]
        else:
            data = data.get(key) if isinstance(data, Mapping) else None
    return data if isinstance(data, Mapping) else {}


class _Physics:
    """The bodies that OMI physics describes.

    Each node with a motion is a body. So is a collider that is under none, or its parent.
    """

    def __init__(self, root: Any, extensions: Mapping[Object, Any], ours: set[Object]) -> None:
        self._root = root
        self.bodies: dict[Object, extras.Stored] = {}
        found = {obj: _section(each, "OMI_physics_body") for obj, each in extensions.items()}
        motions = {obj: motion for obj in found if (motion := _section(found[obj], "motion"))}
        colliders: dict[Object, list[Mapping[str, Any]]] = {obj: [] for obj in motions}
        for obj, each in found.items():
            if collider := _section(each, "collider"):
                owner = next((o for o in (obj, *ancestors(obj)) if o in motions or o in ours), None)
                owner = owner or (obj if has_geometry(obj) or not obj.parent else obj.parent)
                colliders.setdefault(owner, []).append(collider)
        for obj, parts in colliders.items():
            if obj not in ours:
                self.bodies[obj] = self._body(obj, motions.get(obj, {"type": "static"}), parts)

    def _body(
        self, obj: Object, motion: Mapping[str, Any], colliders: list[Mapping[str, Any]]
    ) -> extras.Stored:
        first = colliders[0] if colliders else {}
        index = first.get("physicsMaterial", -1)
        material = _section(self._root, "OMI_physics_body", "physicsMaterials", index)
        values = {
            "motion": motion.get("type"),
            "mass": motion.get("mass") or 1.0,
            "gravity_factor": motion.get("gravityFactor", 1.0),
            "friction": material.get("dynamicFriction", 0.6),
            "restitution": material.get("restitution", 0.0),
        }
        if "centerOfMass" in motion:
            values["center_of_mass"] = _vector(obj, motion, "centerOfMass")
        if motion.get("type") == "dynamic":
            values["linear_velocity"] = _vector(obj, motion, "linearVelocity", tf.ZERO)
            radians = _vector(obj, motion, "angularVelocity", tf.ZERO)
            values["angular_velocity"] = tf.scaled(radians, 180 / math.pi)
        # OMI can't tell a body that is at rest from one with no velocity of its own.
        values = {k: v for k, v in values.items() if not k.endswith("_velocity") or any(v)}
        described = _section(self._root, "OMI_physics_shape", "shapes", first.get("shape", -1))
        shape = _SHAPES.get(str(described.get("type")), "HULL")
        if len(colliders) > 1:
            shape = "COMPOUND"
        solid = has_geometry(obj) and (colliders or values["motion"] == "dynamic")
        settings = BodySettings.from_dict({"name": obj.name, "shape": Sphere(radius=1.0), **values})
        return extras.Stored(settings, shape if solid else "NONE")


def _vector(obj: Object, data: Mapping[str, Any], key: str, default: Vec | None = None) -> Vec:
    value = read_value(f'node "{obj.name}": {key}', Vector(), data.get(key, default))
    return _FROM_GLTF.position(value)


def _seat(obj: Object, data: Any, unit: float) -> tuple[Pose, SeatSettings]:
    """Returns the pose in the world, in metres, and the settings of an OMI_seat.

    OMI's node is often the whole chair, and its axes mean nothing: the three points say it all.
    """
    data = _section(data)
    matrix = as_array(obj.matrix_world)
    back, knee, foot = (
        tf.vec(arrays.transformed(matrix, np.array(_vector(obj, data, key)) / unit) * unit)
        for key in ("back", "knee", "foot")
    )
    forward = tf.unit(tf.sub(knee, back))
    left = tf.unit(tf.cross(forward, tf.sub(foot, knee)))
    left = left if left != tf.ZERO else tf.unit(tf.cross(tf.UP, forward))
    if tf.ZERO in (forward, left):
        raise InvalidValueError(
            f'node "{obj.name}": OMI_seat\'s back and knee must be apart, and not one above the other'
        )
    axes = np.column_stack([left, tf.scaled(forward, -1), tf.cross(forward, left)])
    hips = tf.add(back, forward, min(SeatSettings.back[1], math.dist(back, knee) / 2))
    pose = Pose(hips, tf.quat(arrays.from_matrix(axes)))
    angle = data.get("angle", math.pi / 2)
    angle = read_value(f'node "{obj.name}": angle', Number(0, math.pi + 1e-6), angle)
    values = {"name": obj.name, "body": obj.name, "back_angle": min(math.degrees(angle), 180)}
    points = {"back": back, "knee": knee, "foot": foot}
    points = {key: pose.inverse().point(at) for key, at in points.items()}
    try:
        return pose, SeatSettings.from_dict({**values, **points})
    except InvalidValueError as error:
        raise within("OMI_seat", error) from None


def _add_seat(
    context: Context, writer: Writer, obj: Object, pose: Pose, settings: Settings
) -> None:
    if body_of(obj) is None:
        authoring.make_still_bodies(context.scene, [obj])
    bare = obj.type == "EMPTY" and not obj.children and kind_of(obj) == Kind.NONE
    empty = obj if bare else authoring.new_empty(context, f"{obj.name} Seat", obj)
    base = writer.pose_of(body_of(obj))
    writer.put(empty, base, base.inverse() @ pose, Kind.SEAT, is_new=True)
    writer.store(empty, Kind.SEAT, settings)
