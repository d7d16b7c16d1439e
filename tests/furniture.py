"""Furniture built of boxes, and what a test needs to click on it."""

import math

import bpy
import numpy as np
from builders import cube_mesh
from mathutils import Euler, Matrix, Vector
from scenes import add, asset, installed, ops, select


def build(name, *boxes, turn=0, **attributes):
    """Each box is a size and a centre, and perhaps degrees about X. `turn` is applied to the mesh."""
    vertices, triangles = [], []
    for size, centre, *lean in boxes:
        points, faces = cube_mesh(size)
        tilt = np.array(Euler((math.radians(sum(lean)), 0, 0)).to_matrix())
        triangles += (faces + len(vertices)).tolist()
        vertices += (points @ tilt.T + centre).tolist()
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], triangles)
    mesh.transform(Matrix.Rotation(math.radians(turn), 4, "Z"))
    return add(name, mesh, **attributes)


def legs(x, y, height):
    return [((0.04, 0.04, height), (a * x, b * y, height / 2)) for a in (-1, 1) for b in (-1, 1)]


CHAIR = [
    ((0.46, 0.46, 0.04), (0, 0, 0.43)),
    *legs(0.2, 0.2, 0.41),
    *(((0.04, 0.04, 0.5), (x, 0.21, 0.7)) for x in (-0.21, 0.21)),
    ((0.46, 0.04, 0.07), (0, 0.21, 0.9)),
]
SOFA = [
    ((1.9, 0.9, 0.42), (0, 0, 0.21)),
    ((2.3, 0.2, 0.8), (0, 0.35, 0.4)),
    *(((0.2, 0.9, 0.8), (x, 0, 0.4)) for x in (-1.05, 1.05)),
]
BENCH = [
    *(((1.9, 0.08, 0.03), (0, y, 0.435)) for y in (-0.15, -0.05, 0.05, 0.15)),
    *legs(0.9, 0.15, 0.42),
]
PARK_BENCH = [*BENCH, *(((1.9, 0.03, 0.08), (0, 0.205, z)) for z in (0.6, 0.72, 0.84))]
STOOL = [((0.36, 0.36, 0.04), (0, 0, 0.43)), *legs(0.15, 0.15, 0.41)]
BED = [
    ((0.95, 2, 0.45), (0, 0, 0.225)),
    ((0.95, 0.06, 0.95), (0, 1.03, 0.475)),
    ((0.6, 0.35, 0.13), (0, 0.8, 0.515)),
]
BUCKET = [
    ((0.5, 0.6, 0.06), (0, 0, 0.4), -10),
    ((0.5, 0.06, 0.7), (0, 0.37, 0.7), -20),
    *legs(0.2, 0.2, 0.35),
]
COCKPIT = [
    ((1.3, 2.2, 0.1), (0, -0.3, 0.25)),
    ((1.3, 1.2, 0.04), (0, 0, 1.62)),
    *(((0.05, 2.2, 1.3), (x, -0.3, 0.95)) for x in (-0.65, 0.65)),
    ((1.3, 0.05, 0.7), (0, -1.2, 0.65)),
    ((0.5, 0.5, 0.2), (0.3, 0, 0.4)),
    ((0.5, 0.1, 0.6), (0.3, 0.3, 0.8)),
]
CORNER_SOFA = [
    ((2.6, 0.8, 0.42), (0, 0, 0.21)),
    ((0.8, 1.8, 0.42), (-0.9, -1.3, 0.21)),
    ((2.6, 0.2, 0.85), (0, 0.3, 0.425)),
    ((0.2, 2.6, 0.85), (-1.2, -0.9, 0.425)),
]
OFFICE_CHAIR = [
    ((0.48, 0.48, 0.07), (0, 0, 0.465)),
    ((0.05, 0.05, 0.4), (0, 0, 0.25)),
    *((size, (0, 0, 0.05)) for size in ((0.7, 0.05, 0.1), (0.05, 0.7, 0.1))),
    ((0.06, 0.03, 0.45), (0, 0.3, 0.65)),
    ((0.44, 0.06, 0.4), (0, 0.27, 0.9)),
    *(((0.06, 0.3, 0.03), (x, 0.02, 0.7)) for x in (-0.28, 0.28)),
    *(((0.03, 0.04, 0.25), (x, 0.05, 0.57)) for x in (-0.26, 0.26)),
]
WING_CHAIR = [
    ((0.6, 0.6, 0.45), (0, 0, 0.225)),
    ((0.84, 0.15, 1.2), (0, 0.375, 0.6)),
    *(((0.12, 0.6, 0.68), (x, 0, 0.34)) for x in (-0.36, 0.36)),
    *(((0.08, 0.4, 0.6), (x, 0.1, 0.98)) for x in (-0.36, 0.36)),
]
ROCKER = [
    ((0.5, 0.5, 0.04), (0, 0, 0.42), -8),
    *(((0.03, 0.03, 0.75), (x / 10, 0.36, 0.75), -18) for x in range(-2, 3)),
    *legs(0.23, 0.2, 0.38),
    *(((0.04, 0.55, 0.04), (x, y, 0.05), 40 * y) for x in (-0.23, 0.23) for y in (-0.25, 0.25)),
]
BAR_STOOL = [
    ((0.36, 0.36, 0.05), (0, 0, 0.775)),
    *legs(0.17, 0.17, 0.75),
    *(((0.38, 0.03, 0.03), (0, y, 0.3)) for y in (-0.2, 0.2)),
]
BUNK_BED = [
    *(((0.9, 2, 0.2), (0, 0, z)) for z in (0.35, 1.45)),
    *(((0.55, 0.35, 0.1), (0, 0.8, z)) for z in (0.5, 1.6)),
    *legs(0.47, 1.02, 1.85),
    *(((0.9, 0.03, 0.08), (0, y, z)) for y in (-1.02, 1.02) for z in (0.7, 1.8)),
    *(((0.03, 2, 0.08), (x, 0, 1.75)) for x in (-0.47, 0.47)),
]
RECLINER = [*WING_CHAIR, ((0.6, 0.5, 0.1), (0, -0.55, 0.25))]
NOT_SEATS = {
    "table": [((1.4, 0.8, 0.04), (0, 0, 0.73)), *legs(0.65, 0.35, 0.71)],
    "wall": [((4, 0.3, 3), (0, 0, 1.5)), ((4, 0.5, 0.4), (0, 0, 0.2))],
    "tile": [((2, 2, 0.1), (0, 0, 0.05))],
    "stairs": [((1.2, 0.3, 0.2 * n), (0, 0.3 * n, 0.1 * n)) for n in range(1, 7)],
    "shelves": [
        ((0.9, 0.03, 1.8), (0, 0.17, 0.9)),
        *(((0.9, 0.35, 0.03), (0, 0, 0.02 + 0.44 * n)) for n in range(5)),
    ],
    "lamp": [
        ((0.3, 0.3, 0.04), (0, 0, 0.02)),
        ((0.03, 0.03, 1.4), (0, 0, 0.7)),
        ((0.4,) * 3, (0, 0, 1.5)),
    ],
}


def click(matrix, x, y, top=3, **options):
    """Places a seat where a ray down the Z of `matrix` meets the scene."""
    bpy.context.view_layer.update()
    graph, down = bpy.context.evaluated_depsgraph_get(), -matrix.col[2].xyz.normalized()
    _, at, normal, _, obj, _ = bpy.context.scene.ray_cast(graph, matrix @ Vector((x, y, top)), down)
    owner = obj if obj.name in bpy.context.view_layer.objects else bpy.context.object
    ops.place_point(object=owner.name, location=at, normal=normal, kind="SEAT", **options)
    bpy.context.view_layer.update()
    return bpy.context.object


def fitted(matrix, x, y, top=3, **options):
    """What a click there would measure: the rotation, then back, knee and foot in the space of `matrix`."""
    bpy.context.view_layer.update()
    graph, down = bpy.context.evaluated_depsgraph_get(), -matrix.col[2].xyz.normalized()
    _, at, normal, _, obj, _ = bpy.context.scene.ray_cast(graph, matrix @ Vector((x, y, top)), down)
    fit = installed("addon.furniture").measure_seat(bpy.context, obj, at, normal, **options)
    metre = 1 / bpy.context.scene.unit_settings.scale_length
    points = (at + fit.rotation @ Vector(point) * metre for point in fit.surface[:3])
    return fit, *(matrix.inverted() @ point for point in points)


def degrees_off(rotation, matrix, front=(0, -1, 0)):
    """How far a seat's up or front is from the model's."""
    axes = matrix.to_3x3()
    pairs = (rotation.col[2].xyz, axes.col[2]), (-rotation.col[1].xyz, axes @ Vector(front))
    return max(math.degrees(a.angle(b)) for a, b in pairs)


def seats():
    return [obj for obj in bpy.context.scene.objects if obj.hitchpoint.kind == "SEAT"]


def found_on(*objects, **options):
    before = set(seats())
    select(*objects)
    assert ops.find_seats(**options) == {"FINISHED"}
    return [seat for seat in seats() if seat not in before]


def clipping():
    ops.check()
    return [
        each for each in bpy.context.window_manager.hitchpoint.problems if each.code == "SEAT_CLIPS"
    ]


def imported(path):
    before = set(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=asset(path), disable_bone_shape=True)
    return next(obj for obj in bpy.data.objects if obj not in before and not obj.parent)
