"""A simple posable figure, in the proportions that core assumes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import bmesh
import bpy
from mathutils import Matrix, Vector

from ...core.math.transform import Vec, add
from ...core.scenario.characters import JOINTS
from ..blender.selection import select_only

# Name, parent, head, tail, and the shape's half widths at each end and its flatness; all × height.
_Part = tuple[str, str, Vec, Vec, float, float, float]
_WOOD = (0.78, 0.56, 0.33, 1.0)


def _parts() -> Iterator[_Part]:
    yield "hips", "", (0, 0, 0.53), (0, 0, 0.59), 0.088, 0.075, 0.6
    yield "spine", "hips", (0, 0, 0.59), JOINTS["chest"], 0.068, 0.08, 0.65
    yield "chest", "spine", JOINTS["chest"], (0, 0, 0.785), 0.088, 0.1, 0.6
    yield "neck", "chest", (0, 0, 0.83), JOINTS["neck"], 0.026, 0.024, 1
    yield "head", "neck", JOINTS["neck"], (0, 0, 1), 0.044, 0.054, 1
    for side, mark in (("left", ".L"), ("right", ".R")):
        hip, knee, ankle, shoulder, elbow, wrist = (
            JOINTS[f"{side}_{name}"]
            for name in ("hip", "knee", "foot", "shoulder", "elbow", "hand")
        )
        yield "thigh" + mark, "hips", hip, knee, 0.045, 0.033, 1
        yield "shin" + mark, "thigh" + mark, knee, ankle, 0.032, 0.021, 1
        yield "foot" + mark, "shin" + mark, ankle, add(ankle, (0, -0.085, -0.022)), 0.026, 0.018, 1
        yield "upper_arm" + mark, "chest", shoulder, elbow, 0.03, 0.023, 1
        yield "forearm" + mark, "upper_arm" + mark, elbow, wrist, 0.023, 0.017, 1
        yield "hand" + mark, "forearm" + mark, wrist, add(wrist, (0, 0, -0.055)), 0.018, 0.022, 1


def _add_capsule(
    mesh: Any, group: int, ends: tuple[Vector, Vector], radii: tuple[float, float], flatness: float
) -> None:
    turn = (ends[1] - ends[0]).to_track_quat("Z", "Y").to_matrix()
    weights = mesh.verts.layers.deform.verify()
    for vertex in bmesh.ops.create_uvsphere(mesh, u_segments=16, v_segments=11, radius=1)["verts"]:
        upper = int(vertex.co.z > 0)
        offset = turn @ vertex.co * radii[upper]
        vertex.co = ends[upper] + Vector((offset.x, offset.y * flatness, offset.z * flatness))
        vertex[weights][group] = 1.0


def _skin(rig: Any, height: float) -> Any:
    skin: Any = bpy.data.objects.new(rig.name + " Skin", bpy.data.meshes.new(rig.name))
    mesh: Any = bmesh.new()
    mesh.verts.layers.deform.verify()
    for name, _, head, tail, first, second, flatness in _parts():
        group, ends = skin.vertex_groups.new(name=name).index, (Vector(head), Vector(tail))
        if name == "head":
            ends = Vector((0, -0.004, 0.91)), Vector((0, 0, 1 - second))
            _add_capsule(
                mesh,
                group,
                (Vector((0, -0.05, 0.915)), Vector((0, -0.046, 0.935))),
                (0.011, 0.007),
                1,
            )
        _add_capsule(mesh, group, ends, (first, second), flatness)
    mesh.transform(Matrix.Scale(height, 4))
    mesh.to_mesh(skin.data)
    mesh.free()
    skin.data.shade_smooth()
    material = bpy.data.materials.get("Mannequin") or _material()
    skin.data.materials.append(material)
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = rig
    return skin


def _material() -> Any:
    material: Any = bpy.data.materials.new("Mannequin")
    material.diffuse_color = _WOOD
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = _WOOD
    return material


def add_mannequin(context: Any, collection: Any, height: float) -> Any:
    """At the 3D cursor, `height` scene units tall. It becomes the active object."""
    rig: Any = bpy.data.objects.new("Mannequin", bpy.data.armatures.new("Mannequin"))
    rig.location, rig.data.display_type = context.scene.cursor.location, "STICK"
    collection.objects.link(rig)
    select_only(context, rig)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for name, parent, head, tail, *_ in _parts():
        bone = bones.new(name)
        bone.head, bone.tail, bone.parent = (
            Vector(head) * height,
            Vector(tail) * height,
            bones.get(parent),
        )
        bone.use_connect = bool(bone.parent) and bone.parent.tail == bone.head
    bpy.ops.object.mode_set(mode="OBJECT")
    collection.objects.link(_skin(rig, height))
    return rig
