"""Models made here and written as glTF files, so that they arrive as downloaded ones do."""

import bpy
import numpy as np
from builders import cube_mesh
from gltf_files import write
from rigs import build_rig
from scenes import add, animate, cube

HEIGHT = 1.8


def _write_and_remove(path):
    write(path)
    for blocks in (bpy.data.objects, bpy.data.meshes, bpy.data.armatures, bpy.data.actions):
        bpy.data.batch_remove(list(blocks))
    return str(path)


def car_file(folder, seat):
    """A mesh "body" with wheels, and an empty "seat_1" at `seat`. The scene must be empty."""
    car = cube("body", (1.2, 2.4, 0.3), (0, 0, -0.15))
    for x in (-0.7, 0.7):
        for y in (-0.8, 0.8):
            cube("wheel", (0.2, 0.4, 0.4), location=(x, y, -0.2), parent=car)
    add("seat_1", location=seat, parent=car)
    return _write_and_remove(folder / "car.glb")


def figure_file(folder):
    """An armature "Rig" that waves its right hand, with a box of skin on each bone.

    The scene must be empty.
    """
    rig, roles = build_rig("unreal", HEIGHT)
    bones, vertices, triangles = rig.data.bones, [], []
    for bone in bones:
        ends = np.array([bone.head_local, bone.tail_local])
        low, high = ends.min(0) - 0.06, ends.max(0) + 0.06
        low[2], high[2] = max(low[2], 0), min(high[2], HEIGHT)
        corners, faces = cube_mesh(high - low, (low + high) / 2)
        triangles += (faces + len(vertices)).tolist()
        vertices += corners.tolist()
    mesh = bpy.data.meshes.new("Skin")
    mesh.from_pydata(vertices, [], triangles)
    skin = add("Skin", mesh, parent=rig)
    for number, bone in enumerate(bones):
        skin.vertex_groups.new(name=bone.name).add(range(8 * number, 8 * number + 8), 1, "REPLACE")
    skin.modifiers.new("Skin", "ARMATURE").object = rig
    arm = rig.pose.bones[roles["right_forearm"]]
    arm.rotation_mode = "XYZ"
    animate(arm, "rotation_euler", {1: (0, 0, 0), 20: (1, 0, 0), 40: (0, 0, 0)})
    return _write_and_remove(folder / "figure.glb")
