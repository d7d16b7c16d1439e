"""A gravity train with a lift, a banked drop, an airtime hill, and a sign that hangs too low."""

from __future__ import annotations

import math

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...core.analysis.guides import PRESETS
from ...core.math.rail_curve import RailCurve
from ...core.scenario.kinds import Kind
from ..blender.selection import select_only
from ..editing import banking, railways
from ..editing.surfaces import item_of
from ..reading.laps import live_lap
from ..scene.matrices import to_matrix
from ..scene.snapshot import SceneSnapshot
from . import parts

POINTS, CARS = 48, 3
# Each hill's place round the track (0 to 1), its height and its width.
HILLS = ((0.0, 12.4, 0.075), (0.5, 6.4, 0.034), (1.0, 12.4, 0.075))
SIGN_AT = 0.56  # Of the way round.


def _position(factor: float) -> tuple[float, float, float, float]:
    rise = sum(
        height * math.exp(-(((factor - at) / width) ** 2) / 2) for at, height, width in HILLS
    )
    return 20 * math.cos(factor * math.tau), -34 * math.sin(factor * math.tau), 1.6 + rise, 1.0


def _rail() -> Object:
    curve = bpy.data.curves.new("Track", "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("NURBS")
    spline.points.add(POINTS - 1)
    spline.use_cyclic_u, spline.order_u = True, 4
    for index, point in enumerate(spline.points):
        point.co = _position((index - 1) / POINTS % 1)
    rail = parts.empty("Track", data=curve)
    railways.make_rail(bpy.context, rail)
    return rail


def _car(number: int) -> tuple[Object, list[Object]]:
    """Returns a car, which is built in the middle of the park, and its seats."""
    car = parts.empty(f"Car {number + 1}", (0, 2.5 * number, 0))
    parts.box("Chassis", (1.5, 2.2, 0.25), (0, 0, 0.3), "blue", car)
    parts.box("Nose", (1.5, 0.35, 0.55), (0, -0.925, 0.65), "blue", car)
    parts.box("Bench", (1.4, 0.5, 0.4), (0, 0.35, 0.62), "dark", car)
    parts.box("Backrest", (1.4, 0.12, 0.95), (0, 0.64, 0.9), "dark", car)
    bar = ((-0.7, 0, 0.4), (-0.7, 0.03, 1.2), (0.7, 0.03, 1.2), (0.7, 0, 0.4))
    parts.tube("Bar", bar, 0.025, "white", car)
    parts.body(car, "KINEMATIC", "COMPOUND")
    sides = ((f"Seat {number + 1}.L", 0.35), (f"Seat {number + 1}.R", -0.35))
    foot = (0, -0.33, -0.4)
    return car, [parts.point(name, Kind.SEAT, (x, 0.44, 0.82), car, foot=foot) for name, x in sides]


def _track(curve: RailCurve) -> None:
    """Builds the rails, posts and sign around where the cars go."""

    def frame(distance: float) -> Matrix:
        return Matrix(to_matrix(curve.pose(distance), 1.0).tolist())

    matrices = [frame(distance) for distance in np.linspace(0, curve.length, 241)]
    for x, z, radius in ((-0.55, 0, 0.08), (0.55, 0, 0.08), (0, -0.4, 0.17)):
        parts.tube("Rail", ((matrix @ Vector((x, 0, z)))[:] for matrix in matrices), radius, "red")
    for matrix in matrices[:-1:3]:
        tie = ((-0.55, 0, 0), (0, 0, -0.4), (0.55, 0, 0))
        parts.tube("Tie", ((matrix @ Vector(at))[:] for at in tie), 0.05, "white")
    for matrix in matrices[:-1:10]:
        top = matrix @ Vector((0, 0, -0.4))
        parts.rod("Post", ((top.x, top.y, 0), top[:]), 0.16, "steel")
    arch = parts.empty("Arch")
    arch.matrix_world = frame(SIGN_AT * curve.length)
    parts.box("Sign", (3.6, 0.08, 0.7), (0, 0, 2.05), "yellow", arch)
    outline = ((0, 0, -0.4), (-1.8, 0, 0), (-1.8, 0, 2.4), (1.8, 0, 2.4), (1.8, 0, 0), (0, 0, -0.4))
    parts.tube("Frame", outline, 0.05, "steel", arch)


def build() -> parts.Shot:
    context, scene = bpy.context, parts.scene()
    parts.ground()
    rail, cars = _rail(), [_car(number) for number in range(CARS)]
    select_only(context, *(car for car, _ in cars), rail)
    train = railways.make_train(context, rail, {"wheelbase": 1.4})
    banking.bank_rail(context, rail)
    snapshot = SceneSnapshot(scene, context.view_layer)
    lap = live_lap(snapshot, item_of(snapshot, train)).lap
    scene.frame_end = math.ceil(lap.duration * 24) + 6
    _track(lap.course.rail.curve)
    riders = (("Tall", 1.9, "green"), ("Short", 1.4, "yellow"))
    for seat, (name, height, colour) in zip(cars[0][1], riders, strict=True):
        parts.cue("SIT", 1, parts.mannequin(name, (26 + height, 0, 0), height, colour), seat)
    for name, value in {**PRESETS["family"], "reach": 0.6}.items():
        setattr(scene.hitchpoint.ride, name, value)
    return parts.Shot((-52, -54, 22), (0, -8, 4), frame=420, lens=36)
