"""The part of an import's physics that needs the file's animation, which the importer makes last."""

from __future__ import annotations

import math

import numpy as np
from bpy.types import Object, Scene, ViewLayer
from mathutils import Matrix, Vector

from ....core.math.transform import Vec
from ....core.scenario.kinds import Kind
from ...blender.animation import all_curves
from ...blender.units import Timeline, metres_per_unit
from ...scene.instances import may_move
from ...scene.matrices import are_sound, point_pose
from ...scene.sampler import Sampler
from ...scene.snapshot import authored_matrix
from .import_building import Builder
from .import_joints import errors, tolerances
from .reporting import Omissions


def follow_animation(scene: Scene, view_layer: ViewLayer, builder: Builder) -> list[str]:
    """Keys kinematic bodies' velocities, and sees that joints mate on the first frame. Returns warnings."""
    unit, omissions = metres_per_unit(scene), Omissions()
    carried = [ends for ends in builder.sockets.values() if any(map(may_move, ends))]
    if carried:
        with Sampler(scene, view_layer, [], preview=True) as sampler:
            sampler.go(scene.frame_start)
            for ends in carried:
                _reach(ends, unit, omissions)
    # Any sooner, the importer would take these keys off again.
    for body, obj in builder.objects.items():
        if body.velocities and not body.is_dynamic:
            _key_drift(scene, obj, body.velocities, unit)
    return omissions.lines()


def _reach(ends: list[Object], unit: float, omissions: Omissions) -> None:
    """Widens a pair's tolerances, if animation has parted them. The file's starts a frame before a bake."""
    matrices = np.array([authored_matrix(end) for end in ends])
    if not are_sound(matrices):
        return
    wanted = tolerances(*errors(*(point_pose(each, Kind.SOCKET, unit) for each in matrices)))
    wanted["rotation_tolerance"] = math.radians(wanted["rotation_tolerance"])
    for socket in (end.hitchpoint.socket for end in ends):
        for name, value in wanted.items():
            if value > getattr(socket, name) + 1e-6:
                setattr(socket, name, value)
                what = "joints that animation has parted by the first frame snap together there"
                omissions.add(what, ends[0].name)


def _key_drift(scene: Scene, obj: Object, velocities: tuple[Vec, Vec], unit: float) -> None:
    """Keys a second of motion, which goes on for ever. The velocities are m/s and rad/s, in the world."""
    timeline = Timeline.of(scene)
    frames = timeline.first, timeline.first + timeline.fps
    back = np.linalg.pinv(authored_matrix(obj.parent)[:3, :3])
    linear, angular = np.array(velocities)
    if linear.any():
        start = obj.location.copy()
        for frame, at in zip(
            frames[::-1], (start + Vector(back @ linear / unit), start), strict=True
        ):
            obj.location = at
            obj.keyframe_insert("location", frame=frame)
    if angular.any():
        # An Euler's Z is its outermost turn, so the delta rotation can lay that along any axis.
        axis = Vector(back @ angular * np.sign(np.linalg.det(back)))
        tilt = Vector((0, 0, 1)).rotation_difference(axis)
        rest: Matrix = (tilt.inverted() @ obj.rotation_quaternion).to_matrix()
        obj.rotation_mode = "XYZ"
        obj.delta_rotation_euler, obj.rotation_euler = tilt.to_euler(), rest.to_euler()
        angle = obj.rotation_euler.z
        for frame, turn in zip(frames[::-1], (float(np.linalg.norm(angular)), 0.0), strict=True):
            obj.rotation_euler.z = angle + turn
            obj.keyframe_insert("rotation_euler", index=2, frame=frame)
    for curve in all_curves(obj):
        curve.extrapolation = "LINEAR"
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"
