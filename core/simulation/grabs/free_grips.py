"""How a hand takes hold of a body that has no grab point."""

from __future__ import annotations

import numpy as np

from ...math import transform as tf
from ...math.arrays import Array
from ...math.transform import DOWN, FACING, UP, Pose, Vec, add, cross, dot, rotate, sub, unit
from ..bodies.body import Body
from .arm import ArmMount

# As factors of the height: from the middle of a fist to its palm, and to its wrist.
_FIST, _PALM = 0.012, 0.045
_ROD = 3.0  # So many times as long as it is wide, it is held round, like a stick.


def free_grip(arm: ArmMount, body: Body, is_shared: bool = False) -> Pose:
    """Returns a place on a body for a palm: round it if it is thin, and otherwise flat on that side.

    If it `is_shared` with another hand, a stick is held further along.
    """
    bounds, frame, height = body.settings.shape.bounds(), body.transform, arm.height
    half, centre = (bounds[1] - bounds[0]) / 2, frame.point(tf.vec(bounds.mean(0)))
    toward, ahead = sub(centre, arm.shoulder), rotate(arm.character.rotation, FACING)
    is_wide = half.min() > 2 * _PALM * height
    level = ahead if is_wide else unit(add(tf.level(toward), ahead, 0.05 * height))
    along, thumb = (DOWN, level) if toward[2] < -1.35 * arm.length else (level, UP)
    middle, longest = np.argsort(half)[1:]
    is_rod = half[longest] > _ROD * half[middle] and half[middle] < _PALM * height
    if is_rod:
        thumb = rotate(frame.rotation, tf.vec(np.eye(3)[longest]))
        thumb = tf.scaled(thumb, 1.0 if dot(thumb, add(UP, level)) >= 0 else -1.0)
        along = along if abs(dot(along, thumb)) < 0.7 else DOWN if along != DOWN else level
        along = unit(add(along, thumb, -dot(along, thumb)))
        centre = add(centre, thumb, min(2 * _PALM * height, half[longest]) * is_shared)
    across = cross(thumb, along)
    outside = tf.scaled(across, arm.reacher.side)
    position = add(centre, outside, max(_reach(half, frame, outside) - _FIST * height, 0.0))
    position = add(position, along, -0.5 * max(_reach(half, frame, along) - _PALM * height, 0.0))
    return frame.inverse() @ Pose(position, tf.from_axes(along, across, thumb))


def _reach(half: Array, frame: Pose, direction: Vec) -> float:
    """Returns how far it is from the middle of a box to its surface, along a direction in the world."""
    own = np.abs(rotate(tf.inverse(frame.rotation), direction))
    return float((half / np.maximum(own, 1e-9)).min())
