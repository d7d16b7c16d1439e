"""Curves and trains that the tests of rails share."""

import math

import bpy
import numpy as np
from scenes import *

# A lift hill, a turning drop, a second hill and a flat run home.
HILLS = [
    (0, 0, 1), (0, 25, 1), (0, 50, 10), (3, 72, 20), (22, 84, 17), (42, 68, 4), (44, 42, 2),
    (40, 15, 10), (44, -10, 3), (32, -32, 2), (8, -26, 1),
]  # fmt: skip


def curve(points=HILLS, kind="BEZIER", cyclic=True, tilts=None, name="Track", **attributes):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions, data.use_path = "3D", True
    spline = data.splines.new(kind)
    controls = spline.bezier_points if kind == "BEZIER" else spline.points
    controls.add(len(points) - 1)
    for control, at, tilt in zip(controls, points, tilts or [0] * len(points), strict=True):
        control.co, control.tilt = at if kind == "BEZIER" else (*at, 1), tilt
    spline.use_cyclic_u = cyclic
    for control in spline.bezier_points:
        control.handle_left_type = control.handle_right_type = "AUTO"
    if kind == "NURBS":
        spline.order_u, spline.use_endpoint_u = 4, not cyclic
    return add(name, data, **attributes)


def circle(radius=20, count=4):
    angles = np.arange(count) * math.tau / count
    return [(radius * math.cos(a), radius * math.sin(a), 1) for a in angles]


def looping(step=0.5):
    """Points down a hill, through a loop that drifts sideways, and on."""
    turns = np.arange(0, math.tau + 0.01, math.tau / 12)
    loop = [(a * step, 7 * math.sin(a) + a, 7 - 7 * math.cos(a)) for a in turns]
    before = [(0, -70, 26), (0, -55, 23), (0, -35, 9), (0, -18, 1.5), (0, -7, 0)]
    return [*before, *loop, (3.4, 14, 0), (5, 26, 0), (12, 42, 1), (28, 52, 2), (48, 54, 2)]


def rail(obj):
    select(obj)
    assert ops.make_rail() == {"FINISHED"}
    return obj


def cars(count=3, seats=True):
    made = [
        cube(f"Car {n}", (1.2, 2, 0.5), (0, 0, 0.3), location=(-9 - 3 * n, 0, 0))
        for n in range(count)
    ]
    for car in made if seats else ():
        point(f"{car.name} Seat", body(car, "KINEMATIC"), (0, 0, 1))
    return made


def train(track, bodies, **options):
    select(*bodies, track)
    assert ops.make_train(**options) == {"FINISHED"}
    return next(
        obj for obj in bpy.data.objects if bodies[0] in [c.body for c in obj.hitchpoint.train.cars]
    )


def live(obj):
    snapshot = installed("addon.scene.snapshot").SceneSnapshot(
        bpy.context.scene, bpy.context.view_layer
    )
    return installed("addon.reading.laps").live_lap(snapshot, snapshot.items.find(obj))


def snapshot_now():
    return installed("addon.scene.snapshot").SceneSnapshot(
        bpy.context.scene, bpy.context.view_layer
    )


def labels():
    return [label.text for label in installed("addon.overlay.build").compose(snapshot_now()).labels]


def problems():
    return [each.message for each in installed("addon.checks").find(bpy.context)]
