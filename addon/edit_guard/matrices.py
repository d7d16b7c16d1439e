"""Comparing and taking apart 4 × 4 matrices that Blender has worked out in single precision."""

from __future__ import annotations

import numpy as np
from mathutils import Matrix

from ...core.math.arrays import Array

_ROUNDING = 2e-5


def array(matrix: Matrix | None) -> Array:
    """Returns a matrix in double precision. None stands for the identity."""
    return np.eye(4) if matrix is None else np.array(matrix, dtype=float, order="C")


def translation(offset: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def same(a: Array, b: Array, rounding: float = _ROUNDING) -> bool:
    """Returns whether two points, or two matrices, are equal to within rounding."""
    if a.ndim == 2:
        size = max(np.abs(a[:3, :3]).max(), np.abs(b[:3, :3]).max())
        same_axes = bool(np.abs(a - b)[:3, :3].max() <= rounding * size)
        return same_axes and same(a[:3, 3], b[:3, 3], rounding)
    return bool(np.abs(a - b).max() <= rounding * (1 + max(np.abs(a).max(), np.abs(b).max())))


def keeps_in_place(basis: Array, space: Array, world: Array) -> bool:
    """Returns whether `basis` is what Blender stores, in a space, to keep a world matrix."""
    back = inverse(space)
    # The rounding of a position grows away from the origin.
    reach = max(np.abs(space[:3, 3]).max(), np.abs(world[:3, 3]).max())
    return is_stored_as(back @ world, basis, 1e-6 * reach * np.abs(back[:3, :3]).max())


def is_singular(matrix: Array) -> bool:
    return not abs(np.linalg.det(matrix[:3, :3])) > 1e-24


def inverse(matrix: Array) -> Array:
    """Returns the inverse or, of a singular matrix, the pseudo-inverse."""
    return np.asarray(np.linalg.pinv(matrix) if is_singular(matrix) else np.linalg.inv(matrix))


def channels(matrix: Array) -> tuple[Array, Array, Array]:
    """Returns the location, rotation and scale that Blender would store for it, each as a matrix."""
    scale = np.linalg.norm(matrix[:3, :3], axis=0) * (-1 if np.linalg.det(matrix) < 0 else 1)
    axes = matrix[:3, :3] / scale if scale.all() else np.eye(3)
    rotation = Matrix(axes.tolist()).to_euler().to_matrix().to_4x4()
    return translation(matrix[:3, 3]), array(rotation), np.diag([*scale, 1.0])


def is_stored_as(matrix: Array, basis: Array, noise: float = 0.0) -> bool:
    """Returns whether `basis` is what Blender makes of a matrix, whose shear it can't keep.

    Its location may be out by `noise` as well.
    """
    sizes = [np.linalg.norm(each[:3, :3], axis=0) for each in (matrix, basis)]
    in_place = same(matrix[:3, 3], basis[:3, 3]) or np.abs(matrix - basis)[:3, 3].max() <= noise
    if not (in_place and same(sizes[0], sizes[1])):
        return False
    if not sizes[0].all():
        return True
    axes = matrix[:3, :3] / sizes[0]
    shear = np.abs(axes.T @ axes - np.eye(3)).max()
    return bool(np.abs(axes - basis[:3, :3] / sizes[1]).max() <= 5 * _ROUNDING + 4 * shear)
