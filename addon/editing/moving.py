"""Moving objects rigidly by their location and rotation, leaving their scale as the artist typed it."""

from __future__ import annotations

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion, Vector

from ...core.math.arrays import Array
from ...core.math.transform import Pose
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, check_matrices, to_matrix
from ..scene.snapshot import SceneSnapshot
from .authoring import check_editable


def carry(snapshot: SceneSnapshot, items: list[ObjectInstance], move: Pose) -> None:
    """Moves objects by `move`, which is in the world and in metres.

    What is under another of them just goes along.
    """
    tops = [item for item in items if not set(item.ancestors()) & set(items)]
    check_editable(item.obj for item in tops)
    for item in tops:
        check_matrices(item, snapshot.authored(item))
    matrix = to_matrix(move, snapshot.unit)
    for item in tops:
        shift(item.obj, snapshot.authored(item), matrix)


def shift(obj: Object, world: Array, move: Array) -> None:
    """Moves an object from its world matrix, `world`, to `move @ world`."""
    parent = world @ np.linalg.inv(as_array(obj.matrix_basis))
    local = np.linalg.inv(parent) @ move @ parent
    rotation = local[:3, :3]
    orthonormal = np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-5)
    if not (orthonormal and np.linalg.det(rotation) > 0):
        # Under a stretched parent, a rotation is a shear, which only the parent inverse can hold.
        obj.matrix_parent_inverse = obj.matrix_parent_inverse @ Matrix(local.tolist())
        return
    position = local @ np.array([*(obj.location + obj.delta_location)[:], 1])
    obj.location = Vector(position[:3].round(7)) - obj.delta_location
    if not np.allclose(rotation, np.eye(3), atol=1e-7):
        _rotate(obj, Matrix(rotation.tolist()).to_quaternion())


def _rotate(obj: Object, rotation: Quaternion) -> None:
    """Rotates an object in its parent's space, keeping its rotation mode and its delta rotation."""
    mode = obj.rotation_mode
    if mode == "AXIS_ANGLE":
        angle, *axis = obj.rotation_axis_angle
        rotated = rotation @ Quaternion(axis, angle)
        obj.rotation_axis_angle = (rotated.angle, *rotated.axis[:])
    elif mode == "QUATERNION":
        delta = obj.delta_rotation_quaternion.normalized()
        obj.rotation_quaternion = delta.inverted() @ rotation @ delta @ obj.rotation_quaternion
    else:
        delta = Euler(obj.delta_rotation_euler[:], mode).to_quaternion()
        rotated = delta.inverted() @ rotation @ delta @ obj.rotation_euler.to_quaternion()
        obj.rotation_euler = rotated.to_euler(mode, obj.rotation_euler)
