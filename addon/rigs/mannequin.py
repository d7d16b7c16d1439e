"""A simple rigged mannequin, in the proportions that core assumes."""

from __future__ import annotations

from collections.abc import Iterator

import bmesh
import bpy
from bmesh.types import BMesh
from bpy.types import Collection, Context, Material, Object
from mathutils import Matrix, Vector

from ...core.math.transform import Vec, add
from ...core.scenario.nodes import JOINTS
from ..blender.selection import select_only

# Name, parent, head, tail, and the shape's half widths at each end and its flatness; all × height.
_Part = tuple[str, str, Vec, Vec, float, float, float]
_MITTEN = (0.5, 1.0, 0.5)  # A hand is flat, with its palm toward the thigh.
_WOOD = (0.78, 0.56, 0.33, 1.0)


def _parts() -> Iterator[_Part]:
    yield "hips", "", (0, 0, 0.53), (0, 0, 0.59), 0.088, 0.075, 0.6
    yield "spine", "hips", (0, 0, 0.59), JOINTS["chest"], 0.068, 0.08, 0.65
    yield "chest", "spine", JOINTS["chest"], (0, 0, 0.785), 0.088, 0.1, 0.6
    yield "neck", "chest", (0, 0, 0.83), JOINTS["neck"], 0.026, 0.024, 1
    yield "head", "neck", JOINTS["neck"], (0, 0, 1), 0.044, 0.054, 1
    for side, mark in (("left", ".L"), ("right", ".R")):
        hip, knee, ankle = (JOINTS[f"{side}_{n}"] for n in ("hip", "knee", "foot"))
        shoulder, elbow, wrist = (JOINTS[f"{side}_{n}"] for n in ("shoulder", "elbow", "hand"))
        yield "thigh" + mark, "hips", hip, knee, 0.045, 0.033, 1
        yield "shin" + mark, "thigh" + mark, knee, ankle, 0.032, 0.021, 1
        yield (
            "foot" + mark,
            "shin" + mark,
            ankle,
            add(ankle, (0, -0.085, -0.022)),
            0.026,
            0.018,
            1,
        )
        yield "upper_arm" + mark, "chest", shoulder, elbow, 0.03, 0.023, 1
        yield "forearm" + mark, "upper_arm" + mark, elbow, wrist, 0.023, 0.017, 1
        knuckle, middle, tip = (add(wrist, (0, 0, -drop)) for drop in (0.046, 0.07, 0.088))
        yield "hand" + mark, "forearm" + mark, wrist, knuckle, 0.017, 0.021, 1
        yield "fingers.01" + mark, "hand" + mark, knuckle, middle, 0.02, 0.019, 1
        yield "fingers.02" + mark, "fingers.01" + mark, middle, tip, 0.018, 0.015, 1
        thumb = add(wrist, (0, -0.012, -0.014)), add(wrist, (0, -0.028, -0.048))
        yield "thumb" + mark, "hand" + mark, *thumb, 0.009, 0.007, 1


def _add_capsule(
    bm: BMesh, group: int, ends: tuple[Vector, Vector], radii: tuple[float, float], squash: Vec
) -> None:
    rotation = (ends[1] - ends[0]).to_track_quat("Z", "Y").to_matrix()
    weights = bm.verts.layers.deform.verify()
    for vertex in bmesh.ops.create_uvsphere(bm, u_segments=16, v_segments=11, radius=1)["verts"]:
        upper = int(vertex.co.z > 0)
        offset = rotation @ vertex.co * radii[upper]
        vertex.co = ends[upper] + offset * Vector(squash)
        vertex[weights][group] = 1.0


def _skin(rig: Object, height: float) -> Object:
    skin = bpy.data.objects.new(rig.name + " Skin", bpy.data.meshes.new(rig.name))
    bm = bmesh.new()
    bm.verts.layers.deform.verify()
    for name, _, head, tail, first, second, flatness in _parts():
        group = skin.vertex_groups.new(name=name).index
        ends = Vector(head), Vector(tail)
        if name == "head":
            ends = Vector((0, -0.004, 0.91)), Vector((0, 0, 1 - second))
            nose = Vector((0, -0.05, 0.915)), Vector((0, -0.046, 0.935))
            _add_capsule(bm, group, nose, (0.011, 0.007), (1, 1, 1))
        squash = _MITTEN if name.startswith(("hand", "fingers")) else (1, flatness, flatness)
        _add_capsule(bm, group, ends, (first, second), squash)
    bm.transform(Matrix.Scale(height, 4))
    bm.to_mesh(skin.data)
    bm.free()
    skin.data.shade_smooth()
    skin.data.materials.append(bpy.data.materials.get("Mannequin") or _material())
    skin.parent = rig
    skin.modifiers.new("Armature", "ARMATURE").object = rig  # type: ignore[attr-defined]
    return skin


def _material() -> Material:
    material = bpy.data.materials.new("Mannequin")
    material.diffuse_color = _WOOD
    nodes = material.node_tree.nodes if material.node_tree else ()
    for node in nodes:
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = _WOOD  # type: ignore[attr-defined]
    return material


def add_mannequin(context: Context, collection: Collection, height: float) -> Object:
    """Adds a mannequin at the 3D cursor, `height` scene units tall, and returns its rig, made active."""
    rig = bpy.data.objects.new("Mannequin", bpy.data.armatures.new("Mannequin"))
    rig.location = context.scene.cursor.location
    rig.data.display_type = "STICK"
    collection.objects.link(rig)
    select_only(context, rig)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for name, parent, head, tail, *_ in _parts():
        bone = bones.new(name)
        bone.head, bone.tail = Vector(head) * height, Vector(tail) * height
        bone.parent = bones.get(parent)
        bone.use_connect = bool(bone.parent) and bone.parent.tail == bone.head
    bpy.ops.object.mode_set(mode="OBJECT")
    collection.objects.link(_skin(rig, height))
    return rig
