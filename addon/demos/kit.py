"""Modelling for the demos, in the current scene."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import bmesh
import bpy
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
    eye: Triple
    target: Triple
    frame: int
    lens: float = 40
    # Objects that the picture also shows at other frames, to give an idea of the motion.
    trails: Mapping[str, Sequence[int]] = field(default_factory=dict)


def material(colour: str) -> Any:
    name = f"Demo {colour.title()}"
    if name not in bpy.data.materials:
        made: Any = bpy.data.materials.new(name)
        made.diffuse_color, made.roughness = (*COLOURS[colour], 1), 0.55
        if made.node_tree:
            shader = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
            shader.inputs["Base Color"].default_value = made.diffuse_color
    return bpy.data.materials[name]


def scene() -> Any:
    return bpy.context.scene


def empty(name: str, at: Triple = (0, 0, 0), parent: Any = None, data: Any = None) -> Any:
    obj: Any = bpy.data.objects.new(name, data)
    obj.location, obj.parent, obj.empty_display_size = at, parent, 0.25
    scene().collection.objects.link(obj)
    return obj


def _solid(name: str, mesh: Any, at: Triple, colour: str, parent: Any) -> Any:
    data: Any = bpy.data.meshes.new(name)
    mesh.to_mesh(data)
    mesh.free()
    data.materials.append(material(colour))
    data.shade_smooth()
    data.set_sharp_from_angle(angle=0.7)
    return empty(name, at, parent, data)


def box(name: str, size: Triple, at: Triple, colour: str, parent: Any = None) -> Any:
    mesh: Any = bmesh.new()
    bmesh.ops.create_cube(mesh, size=1)
    bmesh.ops.scale(mesh, vec=size, verts=mesh.verts)
    obj = _solid(name, mesh, at, colour, parent)
    bevel = obj.modifiers.new("Bevel", "BEVEL")
    bevel.width, bevel.segments, bevel.harden_normals = min(min(size) / 6, 0.05), 2, True
    return obj


def rod(
    name: str, ends: tuple[Triple, Triple], radius: float, colour: str, parent: Any = None
) -> Any:
    (first, second), mesh = map(Vector, ends), bmesh.new()
    length = (second - first).length
    bmesh.ops.create_cone(
        mesh, cap_ends=True, segments=24, radius1=radius, radius2=radius, depth=length
    )
    obj = _solid(name, mesh, ((first + second) / 2)[:], colour, parent)
    obj.rotation_euler = (second - first).to_track_quat("Z", "Y").to_euler()
    return obj


def tube(
    name: str, points: Iterable[Triple], radius: float, colour: str, parent: Any = None
) -> Any:
    curve: Any = bpy.data.curves.new(name, "CURVE")
    points = list(points)
    curve.dimensions, curve.bevel_depth, curve.use_fill_caps = "3D", radius, True
    line = curve.splines.new("POLY")
    line.points.add(len(points) - 1)
    for point, at in zip(line.points, points, strict=True):
        point.co = (*at, 1)
    curve.materials.append(material(colour))
    return empty(name, parent=parent, data=curve)


def configure(obj: Any, **settings: Any) -> Any:
    for name, value in settings.items():
        setattr(getattr(obj.hitchpoint, obj.hitchpoint.kind.lower()), name, value)
    return obj


def body(obj: Any, motion: str, shape: str = "BOX", **settings: Any) -> Any:
    authoring.make_bodies(scene(), [obj], motion, shape)
    return configure(obj, **settings)


def point(name: str, kind: Kind, at: Triple, parent: Any, **settings: Any) -> Any:
    obj = empty(name, at, parent)
    obj.hitchpoint.kind = kind
    return configure(obj, **settings)


def mannequin(name: str, at: Triple, height: float, colour: str) -> Any:
    context: Any = bpy.context
    rig = add_mannequin(context, scene().collection, height)
    authoring.make_characters(scene(), context.view_layer, [rig])
    rig.name, rig.location = name, at
    rig.children[0].data.materials[0] = material(colour)
    return rig


def cue(action: str, frame: int, subject: Any, target: Any = None, **fields: Any) -> None:
    cue_list.add_cue(scene(), action, frame, subject.name, target.name if target else "", fields)


def ground(colour: str = "grass") -> Any:
    return body(box("Ground", (2000, 2000, 1), (0, 0, -0.5), colour), "STATIC")


def keys(obj: Any, path: str, values: dict[int, Any]) -> None:
    for frame, value in values.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)
