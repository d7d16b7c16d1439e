"""A coaster on Follow Path, with a drop, a banked turn, an airtime hill, and a sign that hangs too low."""

from __future__ import annotations

import math
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.analysis.guides import PRESETS
from ...core.scenario.kinds import Kind
from ..blender.animation import all_curves
from . import kit

POINTS = 96
TOP = 15.5  # The height that the car has the energy to climb to.
# Each hill's share of the way round, its height and its width.
HILLS = ((0.0, 12.4, 0.085), (0.5, 6.4, 0.04), (1.0, 12.4, 0.085))


def _place(share: float) -> Vector:
    rise = sum(
        height * math.exp(-(((share % 1 - at) / width) ** 2) / 2) for at, height, width in HILLS
    )
    return Vector((20 * math.cos(share * math.tau), -34 * math.sin(share * math.tau), 1.6 + rise))


def _speed(height: float) -> float:
    return math.sqrt(2 * 9.81 * (TOP - height))


def _bank(share: float) -> float:
    """Most of the lean that would leave no sideways force."""
    x, y = math.cos(share * math.tau), math.sin(share * math.tau)
    curvature = 20 * 34 / ((20 * y) ** 2 + (34 * x) ** 2) ** 1.5
    return 0.75 * math.atan(_speed(_place(share).z) ** 2 * curvature / 9.81)


def _path() -> Any:
    curve: Any = bpy.data.curves.new("Track", "CURVE")
    curve.dimensions, curve.twist_mode, curve.use_path = "3D", "Z_UP", True
    spline = curve.splines.new("BEZIER")
    spline.bezier_points.add(POINTS - 1)
    spline.use_cyclic_u, spline.tilt_interpolation = True, "BSPLINE"
    for index, point in enumerate(spline.bezier_points):
        share = index / POINTS
        tangent = (_place(share + 1e-3) - _place(share - 1e-3)) / (6e-3 * POINTS)
        point.co, point.tilt = _place(share), _bank(share)
        point.handle_left, point.handle_right = point.co - tangent, point.co + tangent
    return kit.empty("Track", data=curve)


def _car(path: Any) -> tuple[Any, Any, list[Any]]:
    car = kit.empty("Car")
    kit.box("Chassis", (1.5, 2.2, 0.25), (0, 0, 0.3), "blue", car)
    kit.box("Nose", (1.5, 0.35, 0.55), (0, -0.95, 0.65), "blue", car)
    kit.box("Bench", (1.4, 0.5, 0.4), (0, 0.35, 0.62), "dark", car)
    kit.box("Backrest", (1.4, 0.12, 0.95), (0, 0.64, 0.9), "dark", car)
    kit.tube(
        "Bar",
        ((-0.7, 0, 0.4), (-0.7, 0.03, 1.2), (0.7, 0.03, 1.2), (0.7, 0, 0.4)),
        0.025,
        "white",
        car,
    )
    follow = car.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow, follow.use_fixed_location = path, True, True
    follow.forward_axis = "TRACK_NEGATIVE_Y"
    kit.body(car, "KINEMATIC", "COMPOUND")
    sides = (("Seat.L", 0.35), ("Seat.R", -0.35))
    return (
        car,
        follow,
        [
            kit.point(name, Kind.SEAT, (x, 0.44, 0.82), car, foot=(0, -0.33, -0.4))
            for name, x in sides
        ],
    )


def _coast(follow: Any) -> int:
    """Keys the car round at the speed that gravity gives it. Returns the last frame."""
    points = np.array([_place(share) for share in np.linspace(0, 1, 2001)])
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    times = np.append(
        0, np.cumsum(steps / [_speed(z) for z in (points[1:, 2] + points[:-1, 2]) / 2])
    )
    shares, last = np.append(0, np.cumsum(steps)) / steps.sum(), math.floor(times[-1] * 24)
    kit.keys(
        follow,
        "offset_factor",
        {frame: np.interp((frame - 1) / 24, times, shares) for frame in range(1, last + 2)},
    )
    for curve in all_curves(follow.id_data):
        curve.extrapolation = "LINEAR"  # Or it would start from rest, within one frame.
        curve.update()
    return int(last)


def _build_round(car: Any, follow: Any) -> None:
    """Rails and posts, from where the car would be."""
    frames = []
    for share in np.linspace(0, 0.99999, 241):
        follow.offset_factor = share
        kit.scene().view_layers[0].update()
        frames.append(car.matrix_world.copy())
    for x, z, radius in ((-0.55, 0, 0.08), (0.55, 0, 0.08), (0, -0.4, 0.17)):
        kit.tube("Rail", ((matrix @ Vector((x, 0, z)))[:] for matrix in frames), radius, "red")
    for matrix in frames[:-1:3]:
        kit.tube(
            "Tie",
            ((matrix @ Vector(at))[:] for at in ((-0.55, 0, 0), (0, 0, -0.4), (0.55, 0, 0))),
            0.05,
            "white",
        )
    for matrix in frames[:-1:10]:
        top = matrix @ Vector((0, 0, -0.4))
        kit.rod("Post", ((top.x, top.y, 0), top[:]), 0.16, "steel")
    arch = kit.empty("Arch")
    arch.matrix_world = frames[133]
    kit.box("Sign", (3.6, 0.08, 0.7), (0, 0, 2.05), "yellow", arch)
    kit.tube(
        "Frame",
        ((0, 0, -0.4), (-1.8, 0, 0), (-1.8, 0, 2.4), (1.8, 0, 2.4), (1.8, 0, 0), (0, 0, -0.4)),
        0.05,
        "steel",
        arch,
    )


def build() -> kit.Shot:
    kit.ground()
    car, follow, seats = _car(_path())
    _build_round(car, follow)
    kit.scene().frame_end = _coast(follow)
    for seat, (name, height, colour) in zip(
        seats, (("Tall", 1.9, "green"), ("Short", 1.4, "yellow")), strict=True
    ):
        kit.cue("SIT", 1, kit.mannequin(name, (26 + height, 0, 0), height, colour), seat)
    for name, value in {**PRESETS["family"], "reach": 0.6}.items():
        setattr(kit.scene().hitchpoint.ride, name, value)
    return kit.Shot((-47, -48, 21), (-3, -4, 4), frame=130, lens=38)
