"""Skinned figures whose rigs have the oddities of other people's."""

import bpy
import numpy as np
from mathutils import Matrix, Vector
from rigs import SHAPE
from scenes import add, select

HEIGHT = 1.8


def skeleton(without=(), **changed):
    """Each bone's parent, head and tail in metres. A name that ends in "_" is a pair in `changed`."""
    shape = SHAPE | {("*" + k[:-1] if k.endswith("_") else k): v for k, v in changed.items()}
    bones = {}
    for part, (parent, *ends) in shape.items():
        for side, sign in ((".L", 1), (".R", -1)) if "*" in part else (("", 1),):
            if part not in without:
                above = parent and (parent[1:] + side if "*" in parent else parent)
                points = [Vector((x * sign, y, z)) * HEIGHT for x, y, z in ends]
                bones[part.strip("*") + side] = (above, *points)
    return bones


def reparented(bones, **parents):
    """Gives bones other parents, by their names without a side, and adds a root on the floor."""
    root = {"root": (None, Vector((0, 0, 0)), Vector((0, 0.3, 0)))}
    return root | {
        n: (parents.get(n.split(".")[0], p or "root"), *e) for n, (p, *e) in bones.items()
    }


def _box(head, tail):
    turn = (tail - head).to_track_quat("Y", "X" if abs((tail - head).x) < 1e-6 else "Z")
    corners = [turn @ Vector((x, 0, z)) for x in (-0.05, 0.05) for z in (-0.05, 0.05)]
    return [head.lerp(tail, k / 4) + corner for k in range(5) for corner in corners]


def build(bones, flesh=None, rename=str, inside=None, rigid=False, **attributes):
    """Returns a rig with a box of skin for each bone of `flesh`, or else of its own.

    `rename` gives a bone's name in the rig, and `inside` is applied to the bones and the skin.
    """
    rig, inside = add("Rig", bpy.data.armatures.new("Rig"), **attributes), inside or Matrix()
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    made = {name: rig.data.edit_bones.new(rename(name)) for name in bones}
    for index, (name, (parent, head, tail)) in enumerate(bones.items()):
        bone = made[name]
        bone.head, bone.tail, bone.roll = inside @ head, inside @ tail, index
        bone.parent = made.get(parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    for name, (_, head, tail) in (flesh or bones).items():
        part = add(f"{rig.name} {name}", bpy.data.meshes.new(name), parent=rig)
        faces = [(k, k + 1, k + 5, k + 4) for k in range(0, 16, 2)]
        part.data.from_pydata([inside @ point for point in _box(head, tail)], [], faces)
        if rigid:
            bone = rig.data.bones[rename(name)]
            part.parent_type, part.parent_bone = "BONE", bone.name
            at_tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
            part.matrix_parent_inverse = at_tail.inverted()
        else:
            part.vertex_groups.new(name=rename(name)).add(range(20), 1, "REPLACE")
            part.modifiers.new("Armature", "ARMATURE").object = rig
    return rig


def centres(rig, frame):
    """The middle of each box of skin in the world, by the name that it had in `flesh`."""
    bpy.context.scene.frame_set(frame)
    graph, found = bpy.context.evaluated_depsgraph_get(), {}
    for part in (each.evaluated_get(graph) for each in rig.children):
        points = [(part.matrix_world @ vertex.co)[:] for vertex in part.data.vertices]
        found[part.name.split(" ", 1)[1]] = np.mean(points, axis=0)
    return found
