"""Keys for a kinematic body that the file gives a steady velocity, since ours follow only animation."""

from __future__ import annotations

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ....core.math.transform import Vec
from ...blender.animation import all_curves
from ...blender.units import Timeline
from ...scene.snapshot import authored_matrix


def key_drift(scene: Scene, obj: Object, velocities: tuple[Vec, Vec], unit: float) -> None:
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
