"""Moving objects rigidly by their location and rotation, leaving their scale as the artist typed it."""

from __future__ import annotations

from typing import Any

import numpy as np
from mathutils import Euler, Matrix, Quaternion, Vector

from ...core.math.arrays import Array
from ...core.math.transform import Pose
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, check_matrices, to_matrix
from ..scene.snapshot import SceneSnapshot
from .authoring import check_editable


def carry(snapshot: SceneSnapshot, items: list[ObjectInstance], move: Pose) -> None:
    """`move` is in the world, in metres. What is under another of the items just goes along."""
    tops = [item for item in items if not set(item.ancestors()) & set(items)]
    check_editable(item.obj for item in tops)
    for item in tops:
        check_matrices(item, snapshot.authored(item))
    matrix = to_matrix(move, snapshot.unit)
    for item in tops:
        shift(item.obj, snapshot.authored(item), matrix)


def shift(obj: Any, world: Array, move: Array) -> None:
    """From its world matrix to `move @ world`."""
    parent = world @ np.linalg.inv(as_array(obj.matrix_basis))
    local = np.linalg.inv(parent) @ move @ parent
    turn = local[:3, :3]
    if not (np.allclose(turn @ turn.T, np.eye(3), atol=1e-5) and np.linalg.det(turn) > 0):
        # Under a stretched parent, a turn is a shear, which only the parent inverse can hold.
        obj.matrix_parent_inverse = obj.matrix_parent_inverse @ Matrix(local.tolist())
        return
    position = local @ (*(obj.location + obj.delta_location), 1)
    obj.location = Vector(position[:3].round(7)) - obj.delta_location
    if not np.allclose(turn, np.eye(3), atol=1e-7):
        _turn(obj, Matrix(turn.tolist()).to_quaternion())


def _turn(obj: Any, turn: Quaternion) -> None:
    mode = obj.rotation_mode
    if mode == "AXIS_ANGLE":
        angle, *axis = obj.rotation_axis_angle
        turned = turn @ Quaternion(axis, angle)
        obj.rotation_axis_angle = (turned.angle, *turned.axis[:])
    elif mode == "QUATERNION":
        delta = obj.delta_rotation_quaternion.normalized()
        obj.rotation_quaternion = delta.inverted() @ turn @ delta @ obj.rotation_quaternion
    else:
        delta = Euler(obj.delta_rotation_euler, mode).to_quaternion()
        turned = delta.inverted() @ turn @ delta @ obj.rotation_euler.to_quaternion()
        obj.rotation_euler = turned.to_euler(mode, obj.rotation_euler)
