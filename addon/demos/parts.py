"""Modelling for the demos, in the current scene."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

import bmesh
import bpy
from bmesh.types import BMesh
from bpy.types import ID, BevelModifier, Material, Object, Scene, bpy_struct
from mathutils import Vector

from ...core.scenario.kinds import Kind
from ..cues import cue_list
from ..editing import authoring
from ..rigs.mannequin import add_mannequin

Triple = Sequence[float]
COLOURS = {
    "grass": (0.30, 0.47, 0.27),
    "sand": (0.50, 0.38, 0.22),
    "red": (0.75, 0.07, 0.05),
    "blue": (0.04, 0.25, 0.72),
    "yellow": (0.95, 0.58, 0.04),
    "white": (0.85, 0.85, 0.82),
    "dark": (0.04, 0.045, 0.055),
    "steel": (0.30, 0.33, 0.38),
    "wood": (0.45, 0.25, 0.10),
    "green": (0.05, 0.45, 0.16),
}


@dataclass
class Shot:
    """Where a demo is seen from, and the frame for its picture in the manual."""

    eye: Triple
    target: Triple
    frame: int
    lens: float = 40
    # Objects that the picture also shows at other frames, to give an idea of the motion.
    trails: Mapping[str, Sequence[int]] = field(default_factory=dict)


def material(colour: str) -> Material:
    """Returns the material for one of `COLOURS`, making it the first time."""
    name = f"Demo {colour.title()}"
    if name not in bpy.data.materials:
        made = bpy.data.materials.new(name)
        made.diffuse_color, made.roughness = (*COLOURS[colour], 1), 0.55
        if made.node_tree:
            shader = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
            shader.inputs["Base Color"].default_value = made.diffuse_color  # type: ignore[attr-defined]
    return bpy.data.materials[name]


def scene() -> Scene:
    return bpy.context.scene


def empty(
    name: str, at: Triple = (0, 0, 0), parent: Object | None = None, data: ID | None = None
) -> Object:
    """Adds an object to the scene: an empty, unless it is given `data`."""
    obj = bpy.data.objects.new(name, data)
    obj.location, obj.parent, obj.empty_display_size = at, parent, 0.25
    scene().collection.objects.link(obj)
    return obj


def _mesh_object(name: str, mesh: BMesh, at: Triple, colour: str, parent: Object | None) -> Object:
    data = bpy.data.meshes.new(name)
    mesh.to_mesh(data)
    mesh.free()
    data.materials.append(material(colour))
    data.shade_smooth()
    data.set_sharp_from_angle(angle=0.7)
    return empty(name, at, parent, data)


def box(name: str, size: Triple, at: Triple, colour: str, parent: Object | None = None) -> Object:
    """Adds a bevelled box with full lengths `size`, centred on `at`."""
    mesh = bmesh.new()
    bmesh.ops.create_cube(mesh, size=1)
    bmesh.ops.scale(mesh, vec=size, verts=list(mesh.verts))
    obj = _mesh_object(name, mesh, at, colour, parent)
    bevel = cast(BevelModifier, obj.modifiers.new("Bevel", "BEVEL"))
    bevel.width, bevel.segments, bevel.harden_normals = min(min(size) / 6, 0.05), 2, True
    return obj


def ball(name: str, radius: float, at: Triple, colour: str) -> Object:
    """Adds a sphere, centred on `at`."""
    mesh = bmesh.new()
    bmesh.ops.create_uvsphere(mesh, u_segments=24, v_segments=12, radius=radius)
    return _mesh_object(name, mesh, at, colour, None)


def rod(
    name: str, ends: tuple[Triple, Triple], radius: float, colour: str, parent: Object | None = None
) -> Object:
    """Adds a cylinder between two points."""
    first, second = map(Vector, ends)
    mesh = bmesh.new()
    length = (second - first).length
    bmesh.ops.create_cone(
        mesh, cap_ends=True, segments=24, radius1=radius, radius2=radius, depth=length
    )
    obj = _mesh_object(name, mesh, ((first + second) / 2)[:], colour, parent)
    obj.rotation_euler = (second - first).to_track_quat("Z", "Y").to_euler()
    return obj


def tube(
    name: str, points: Iterable[Triple], radius: float, colour: str, parent: Object | None = None
) -> Object:
    """Adds a round curve through some points."""
    curve = bpy.data.curves.new(name, "CURVE")
    points = list(points)
    curve.dimensions, curve.bevel_depth, curve.use_fill_caps = "3D", radius, True
    line = curve.splines.new("POLY")
    line.points.add(len(points) - 1)
    for point, at in zip(line.points, points, strict=True):
        point.co = (*at, 1)
    curve.materials.append(material(colour))
    return empty(name, parent=parent, data=curve)


def configure(obj: Object, **settings: object) -> Object:
    """Sets an object's settings for its kind, and returns the object."""
    for name, value in settings.items():
        setattr(getattr(obj.hitchpoint, obj.hitchpoint.kind.lower()), name, value)
    return obj


def body(obj: Object, motion: str, shape: str = "BOX", **settings: object) -> Object:
    """Makes an object a body, and returns it."""
    authoring.make_bodies(scene(), [obj], motion, shape)
    return configure(obj, **settings)


def point(name: str, kind: Kind, at: Triple, parent: Object | None, **settings: object) -> Object:
    """Adds a seat, socket or grab point."""
    obj = empty(name, at, parent)
    obj.hitchpoint.kind = kind
    return configure(obj, **settings)


def mannequin(name: str, at: Triple, height: float, colour: str) -> Object:
    """Adds a mannequin that is a character, `height` metres tall."""
    rig: Object = add_mannequin(bpy.context, scene().collection, height)
    authoring.make_characters(scene(), bpy.context.view_layer, [rig])
    rig.name, rig.location = name, at
    rig.children[0].data.materials[0] = material(colour)
    return rig


def cue(
    action: str, frame: int, subject: Object, target: Object | None = None, **fields: object
) -> None:
    """Adds a cue to the scene's list."""
    cue_list.add_cue(scene(), action, frame, subject.name, target.name if target else "", fields)


def ground(colour: str = "grass") -> Object:
    """Adds a static floor, with its top at zero."""
    return body(box("Ground", (2000, 2000, 1), (0, 0, -0.5), colour), "STATIC")


def keys(obj: bpy_struct, path: str, values: Mapping[int, object]) -> None:
    """Keys the property `path` with a value for each frame."""
    for frame, value in values.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)
