"""World matrices, which may be scaled, mirrored or sheared, as rigid poses."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.errors import InvalidValueError
from ...core.math import arrays, transform
from ...core.math.arrays import Array
from ...core.math.transform import Pose, Vec, vec
from ...core.scenario.kinds import KINDS, Kind
from .instances import ObjectInstance

# A camera or a light looks along its -Z, with Y up. A grabber aims along X, with Z up.
_LOOKING = np.array([[0, -1, 0, 0], [0, 0, 1, 0], [-1, 0, 0, 0], [0, 0, 0, 1]], dtype=float)
_FAR = 256.0  # Scene units.


def are_sound(matrices: Array) -> bool:
    """Returns whether one or many matrices are all finite, and none is flattened."""
    if not np.isfinite(matrices).all():
        return False
    axes = arrays.normalised(np.swapaxes(matrices[..., :3, :3], -1, -2))
    return bool((np.abs(np.linalg.det(axes)) > 1e-9).all())


def check_matrices(item: ObjectInstance, matrices: Array) -> None:
    """Refuses an object whose matrices aren't sound."""
    if not np.isfinite(matrices).all():
        raise InvalidValueError(
            f"{item.label} has a transform that isn't a number; check its drivers and constraints"
        )
    if not are_sound(matrices):
        raise InvalidValueError(
            f"{item.label}, or a parent of it, is scaled to zero; give it a scale on every axis"
        )


def mirror_signs(item: ObjectInstance) -> Array:
    """Returns -1 for each axis that the artist flipped, and 1 for the rest. A matrix alone can't say."""
    return signs_of(link.obj for link in (item, *item.ancestors()))


def signs_of(lineage: Iterable[Object]) -> Array:
    """Returns the sign of each axis's scale, multiplied over an object and its ancestors."""
    signs = [1.0, 1.0, 1.0]
    for obj in lineage:
        for axis, (own, delta) in enumerate(zip(obj.scale[:], obj.delta_scale[:], strict=True)):
            signs[axis] *= -1 if own * delta < 0 else 1
    return np.array(signs)


def decompose(matrices: Array, signs: Array, shear: float = 1e-6) -> tuple[Array, Array]:
    """Returns the nearest rotation, and the signed scale, of one matrix or many.

    Less than `shear` is taken for none, which is much quicker.
    """
    linear = matrices[..., :3, :3]
    signs = np.broadcast_to(signs, linear.shape[:-1]).copy()
    signs[..., 0] *= np.sign(arrays.volumes(linear)) * signs.prod(-1)
    scale = np.linalg.norm(linear, axis=-2) * signs
    axes = linear / scale[..., None, :]
    if np.abs(np.swapaxes(axes, -1, -2) @ axes - np.eye(3)).max(initial=0) > shear:
        left, _, right = np.linalg.svd(axes)
        axes = left @ right
    return arrays.from_matrix(axes), scale


def _kept_axes(kind: Kind) -> tuple[int, int]:
    """Returns the two axes that a kind keeps. A plain empty marks a rider's place, so it has a seat's."""
    return KINDS[Kind.SEAT if kind == Kind.NONE else kind].axes


def point_pose(matrix: Array, kind: Kind, unit: float) -> Pose:
    """Returns a pose in metres with the forward and up axes that are drawn, under any mirror or shear."""
    first, second = _kept_axes(kind)
    third = 3 - first - second
    columns = [vec(column) for column in matrix[:3].T.tolist()]
    axes = [transform.ZERO] * 3
    axes[first] = transform.unit(columns[first])
    overlap = transform.dot(axes[first], columns[second])
    axes[second] = transform.unit(transform.add(columns[second], axes[first], -overlap))
    axes[third] = transform.cross(axes[(third + 1) % 3], axes[(third + 2) % 3])
    return Pose(transform.scaled(columns[3], unit), transform.from_axes(*axes))


def point_matrices(matrices: Array, kind: Kind, unit: float) -> Array:
    """Returns `point_pose` for many at once, as matrices from metres on the point to the world."""
    first, second = _kept_axes(kind)
    third = 3 - first - second
    rigid = matrices.copy()
    forward, drawn = arrays.normalised(matrices[:, :3, first]), matrices[:, :3, second]
    rigid[:, :3, first] = forward
    rigid[:, :3, second] = arrays.normalised(drawn - forward * (forward * drawn).sum(1)[:, None])
    rigid[:, :3, third] = arrays.cross(rigid[:, :3, (third + 1) % 3], rigid[:, :3, (third + 2) % 3])
    rigid[:, :3, :3] /= unit
    return rigid


def body_pose(item: ObjectInstance, matrix: Array, unit: float) -> Pose:
    """Returns a body's pose in metres, without its scale, from its world matrix."""
    return Pose(vec(matrix[:3, 3] * unit), transform.quat(decompose(matrix, mirror_signs(item))[0]))


def body_frames(
    items: list[ObjectInstance], matrices: Array, unit: float
) -> dict[ObjectInstance, tuple[Pose, Vec]]:
    """Returns each one's pose in metres and its signed scale, or refuses one that isn't sound."""
    if not are_sound(matrices):
        for item, matrix in zip(items, matrices, strict=True):
            check_matrices(item, matrix)
    signs = np.array([mirror_signs(item) for item in items]).reshape(-1, 3)
    rows = zip(items, matrices[:, :3, 3] * unit, *decompose(matrices, signs), strict=True)
    return {
        item: (Pose(vec(position), transform.quat(rotation)), vec(scale))
        for item, position, rotation, scale in rows
    }


def aiming(grabber: Object, matrix: Array) -> Array:
    """Returns a grabber's matrix with X along its aim, which for a camera or light is its -Z."""
    return matrix @ _LOOKING if grabber.type in ("CAMERA", "LIGHT") else matrix


def aim_pose(grabber: Object, matrix: Array, unit: float) -> Pose:
    """Returns a grabber's pose in metres, with X along its aim."""
    return point_pose(aiming(grabber, matrix), Kind.GRABBER, unit)


def to_matrix(pose: Pose, unit: float) -> Array:
    """Returns a pose in metres as a matrix in scene units."""
    axes = transform.X, transform.Y, transform.UP
    columns = [transform.rotate(pose.rotation, axis) for axis in axes]
    origin = transform.scaled(pose.position, 1 / unit)
    return np.array([*((*column, 0.0) for column in columns), (*origin, 1.0)]).T


def world_to_local(pose: Pose, unit: float) -> Array:
    """Returns the matrix from the world, in scene units, to a pose's own space, in metres."""
    return np.asarray(to_matrix(pose.inverse(), 1.0) * [unit, unit, unit, 1])


def world_matrix(obj: Object) -> Array:
    """Returns an object's world matrix.

    Far from the origin Blender's own is coarse, so there it is put together again in double
    precision.
    """
    coarse = as_array(obj.matrix_world)
    if obj.parent is None or not np.abs(coarse[:3, 3]).max() > _FAR:
        return coarse
    local = np.eye(4)
    while obj.parent and obj.parent_type == "OBJECT" and all(each.mute for each in obj.constraints):
        local = as_array(obj.matrix_parent_inverse) @ as_array(obj.matrix_basis) @ local
        obj = obj.parent
    fine = as_array(obj.matrix_world) @ local
    # They differ where something else has a say, such as a path.
    return fine if np.abs(fine - coarse).max() <= 1e-6 * np.abs(coarse).max() else coarse


def instanced(matrices: Array, instancer: Object, instancer_matrices: Array) -> Array:
    """Returns where an instancer draws one or many world matrices of its collection."""
    shifted = matrices.copy()
    if collection := instancer.instance_collection:
        shifted[..., :3, 3] -= collection.instance_offset[:]
    return np.asarray(instancer_matrices @ shifted)


def as_array(matrix: Matrix) -> Array:
    # Blender 5 hands numpy single precision unless told otherwise.
    return np.array(matrix, dtype=float, order="C")
