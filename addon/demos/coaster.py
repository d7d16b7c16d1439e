"""A coaster on Follow Path, with a drop, a banked turn, an airtime hill, and a sign that hangs too low."""

from __future__ import annotations

import math
from typing import cast

import bpy
import numpy as np
from bpy.types import FollowPathConstraint, Object
from mathutils import Vector

from ...core.analysis.guides import PRESETS
from ...core.scenario.kinds import Kind
from ..blender.animation import all_curves
from . import parts

POINTS = 96
TOP = 15.5  # The height that the car has the energy to climb to.
# Each hill's place round the track (0 to 1), its height and its width.
HILLS = ((0.0, 12.4, 0.085), (0.5, 6.4, 0.04), (1.0, 12.4, 0.085))


def _position(factor: float) -> Vector:
    rise = sum(
        height * math.exp(-(((factor % 1 - at) / width) ** 2) / 2) for at, height, width in HILLS
    )
    return Vector((20 * math.cos(factor * math.tau), -34 * math.sin(factor * math.tau), 1.6 + rise))


def _speed(height: float) -> float:
    return math.sqrt(2 * 9.81 * (TOP - height))


def _bank(factor: float) -> float:
    """Returns the track's lean in radians: most of what would leave no sideways force."""
    x, y = math.cos(factor * math.tau), math.sin(factor * math.tau)
    curvature = 20 * 34 / ((20 * y) ** 2 + (34 * x) ** 2) ** 1.5
    return 0.75 * math.atan(_speed(_position(factor).z) ** 2 * curvature / 9.81)


def _path() -> Object:
    curve = bpy.data.curves.new("Track", "CURVE")
    curve.dimensions, curve.twist_mode, curve.use_path = "3D", "Z_UP", True
    spline = curve.splines.new("BEZIER")
    spline.bezier_points.add(POINTS - 1)
    spline.use_cyclic_u, spline.tilt_interpolation = True, "BSPLINE"
    for index, point in enumerate(spline.bezier_points):
        factor = index / POINTS
        tangent = (_position(factor + 1e-3) - _position(factor - 1e-3)) / (6e-3 * POINTS)
        point.co, point.tilt = _position(factor), _bank(factor)
        point.handle_left, point.handle_right = point.co - tangent, point.co + tangent
    return parts.empty("Track", data=curve)


def _car(path: Object) -> tuple[Object, FollowPathConstraint, list[Object]]:
    """Returns the car, its Follow Path constraint and its seats."""
    car = parts.empty("Car")
    parts.box("Chassis", (1.5, 2.2, 0.25), (0, 0, 0.3), "blue", car)
    parts.box("Nose", (1.5, 0.35, 0.55), (0, -0.95, 0.65), "blue", car)
    parts.box("Bench", (1.4, 0.5, 0.4), (0, 0.35, 0.62), "dark", car)
    parts.box("Backrest", (1.4, 0.12, 0.95), (0, 0.64, 0.9), "dark", car)
    bar = ((-0.7, 0, 0.4), (-0.7, 0.03, 1.2), (0.7, 0.03, 1.2), (0.7, 0, 0.4))
    parts.tube("Bar", bar, 0.025, "white", car)
    follow = cast(FollowPathConstraint, car.constraints.new("FOLLOW_PATH"))
    follow.target, follow.use_curve_follow, follow.use_fixed_location = path, True, True
    follow.forward_axis = "TRACK_NEGATIVE_Y"
    parts.body(car, "KINEMATIC", "COMPOUND")
    sides = (("Seat.L", 0.35), ("Seat.R", -0.35))
    foot = (0, -0.33, -0.4)
    seats = [parts.point(name, Kind.SEAT, (x, 0.44, 0.82), car, foot=foot) for name, x in sides]
    return car, follow, seats


def _coast(follow: FollowPathConstraint) -> int:
    """Keys the car round at the speed that gravity gives it. Returns the last frame."""
    points = np.array([_position(factor) for factor in np.linspace(0, 1, 2001)])
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    speeds = [_speed(z) for z in (points[1:, 2] + points[:-1, 2]) / 2]
    times = np.append(0, np.cumsum(steps / speeds))
    factors = np.append(0, np.cumsum(steps)) / steps.sum()
    last = math.floor(times[-1] * 24)
    offsets = {frame: np.interp((frame - 1) / 24, times, factors) for frame in range(1, last + 2)}
    parts.keys(follow, "offset_factor", offsets)
    for curve in all_curves(follow.id_data):
        curve.extrapolation = "LINEAR"  # Or it would start from rest, within one frame.
        curve.update()
    return int(last)


def _rails(car: Object, follow: FollowPathConstraint) -> None:
    """Builds the rails, posts and sign around where the car would be."""
    matrices = []
    for factor in np.linspace(0, 0.99999, 241):
        follow.offset_factor = factor
        parts.scene().view_layers[0].update()
        matrices.append(car.matrix_world.copy())
    for x, z, radius in ((-0.55, 0, 0.08), (0.55, 0, 0.08), (0, -0.4, 0.17)):
        parts.tube("Rail", ((matrix @ Vector((x, 0, z)))[:] for matrix in matrices), radius, "red")
    for matrix in matrices[:-1:3]:
        tie = ((-0.55, 0, 0), (0, 0, -0.4), (0.55, 0, 0))
        parts.tube("Tie", ((matrix @ Vector(at))[:] for at in tie), 0.05, "white")
    for matrix in matrices[:-1:10]:
        top = matrix @ Vector((0, 0, -0.4))
        parts.rod("Post", ((top.x, top.y, 0), top[:]), 0.16, "steel")
    arch = parts.empty("Arch")
    arch.matrix_world = matrices[133]
    parts.box("Sign", (3.6, 0.08, 0.7), (0, 0, 2.05), "yellow", arch)
    outline = ((0, 0, -0.4), (-1.8, 0, 0), (-1.8, 0, 2.4), (1.8, 0, 2.4), (1.8, 0, 0), (0, 0, -0.4))
    parts.tube("Frame", outline, 0.05, "steel", arch)


def build() -> parts.Shot:
    parts.ground()
    car, follow, seats = _car(_path())
    _rails(car, follow)
    parts.scene().frame_end = _coast(follow)
    riders = (("Tall", 1.9, "green"), ("Short", 1.4, "yellow"))
    for seat, (name, height, colour) in zip(seats, riders, strict=True):
        parts.cue("SIT", 1, parts.mannequin(name, (26 + height, 0, 0), height, colour), seat)
    for name, value in {**PRESETS["family"], "reach": 0.6}.items():
        setattr(parts.scene().hitchpoint.ride, name, value)
    return parts.Shot((-47, -48, 21), (-3, -4, 4), frame=130, lens=38)
