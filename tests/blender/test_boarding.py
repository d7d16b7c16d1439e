"""Getting into the real car and out of it."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from motion_checks import bone_matrices, sharpest_turn, widest_gap
from rigs import found_bones
from scenes import *


def parked_car(scale):
    bpy.ops.import_scene.gltf(filepath=asset("car.glb"))
    car, seat = bpy.data.objects["body"], bpy.data.objects["seat_1"]
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.get("data") == "collision"])
    body(car, "KINEMATIC", "HULL")
    select(seat, car)
    ops.make_point(kind="SEAT")
    car.scale, car.location.z = (scale,) * 3, 0.385 * scale
    floor()
    return car, seat


def surface_of(objects):
    vertices, faces = [], []
    for obj in objects:
        faces += [[len(vertices) + index for index in face.vertices] for face in obj.data.polygons]
        vertices += [obj.matrix_world @ vertex.co for vertex in obj.data.vertices]
    return BVHTree.FromPolygons(vertices, faces)


def drive(car, seat, height):
    """Returns the rig, and its pelvis's path."""
    bpy.context.scene.frame_end = 200
    ops.add_mannequin(height=height)
    rig = bpy.context.object
    rig.location = (2.5, 1, 0)
    select(rig, seat)
    ops.walk_and_sit()
    bpy.context.scene.frame_set(125)
    ops.get_out()
    ops.bake()
    assert messages() == ""
    return rig, bone_matrices(rig, range(1, 201), ["hips"])["hips"][:, :3, 3]


@pytest.mark.parametrize(("scale", "height"), [(1, 1.2), (1, 1.8), (1.5, 1.8)])
def test_the_pelvis_never_passes_through_the_car(scale, height):
    car, seat = parked_car(scale)
    rig, path = drive(car, seat, height)
    drawn = surface_of(obj for obj in (car, *car.children_recursive) if obj.type == "MESH")
    assert np.linalg.norm(path[120] - where(seat)) < 0.2 and path[-1, 0] > 0.6 * scale + 0.15
    for start, end in zip(map(Vector, path), map(Vector, path[1:]), strict=False):
        step = end - start
        assert not (step.length and drawn.ray_cast(start, step, step.length)[0])
        assert drawn.find_nearest(start)[3] > 0.03 * height
    assert widest_gap(rig, range(1, 201, 3), found_bones(rig)["hips"]) < 1e-3
    assert sharpest_turn(rig, range(1, 201)) < 60


def test_a_door_that_is_animated_is_taken_to_open():
    car, seat = parked_car(1.5)
    animate(bpy.data.objects["door_1"], "rotation_euler", {20: (0, 0, 0), 40: (0, 0, -1.2)})
    _, path = drive(car, seat, 1.8)
    assert path[:, 2].max() < 1.05  # The door's sill is 1.1 m up.
