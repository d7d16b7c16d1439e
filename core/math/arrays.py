"""Vectors, quaternions (x, y, z, w) and matrices by the array. The last axes hold one value."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def normalised(values: Array) -> Array:
    """Returns the values at unit length along the last axis. Zero stays zero."""
    size = np.sqrt(_dot(values, values))[..., None]
    return np.asarray(values / np.maximum(size, 1e-30))


def cross(a: Array, b: Array) -> Array:
    # np.cross and np.stack spend most of their time on argument handling.
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    x = ay * bz - az * by
    result = np.empty((*x.shape, 3), x.dtype)
    result[..., 0], result[..., 1], result[..., 2] = x, az * bx - ax * bz, ax * by - ay * bx
    return result


def multiply(a: Array, b: Array) -> Array:
    """Returns the rotations `b` followed by the rotations `a`."""
    ax, ay, az, aw = a[..., 0], a[..., 1], a[..., 2], a[..., 3]
    bx, by, bz, bw = b[..., 0], b[..., 1], b[..., 2], b[..., 3]
    parts = (
        aw * bx + bw * ax + (ay * bz - az * by),
        aw * by + bw * ay + (az * bx - ax * bz),
        aw * bz + bw * az + (ax * by - ay * bx),
        aw * bw - (ax * bx + ay * by + az * bz),
    )
    return np.stack(parts, axis=-1)


def inverse(q: Array) -> Array:
    return np.asarray(q * np.array([-1.0, -1.0, -1.0, 1.0]))


def rotate(q: Array, v: Array) -> Array:
    twice = 2 * cross(q[..., :3], v)
    return np.asarray(v + q[..., 3:] * twice + cross(q[..., :3], twice))


def rotation_vector(q: Array) -> Array:
    """Returns each rotation's axis times its angle in radians, the short way round."""
    sine = np.linalg.norm(q[..., :3], axis=-1, keepdims=True)
    angle = np.copysign(2 * np.arctan2(sine, np.abs(q[..., 3:])), q[..., 3:])
    return np.asarray(normalised(q[..., :3]) * angle)


def blend(a: Array, b: Array, factor: Array) -> Array:
    """Blends two rotations by the short arc. It is close to a slerp for angles as small as a tick's."""
    side = np.where(_dot(a, b) < 0, -1.0, 1.0)[..., None]
    return normalised(a + (b * side - a) * factor)


def continuous(rotations: Array) -> Array:
    """Returns a sequence of rotations, or several, signed so that blending neighbours goes the short way."""
    signs = np.ones(rotations.shape[:-1])
    signs[..., 1:][_dot(rotations[..., 1:, :], rotations[..., :-1, :]) < 0] = -1.0
    return np.asarray(rotations * signs.cumprod(-1)[..., None])


def _dot(a: Array, b: Array) -> Array:
    # Summing along so short an axis is several times slower.
    return np.asarray(np.einsum("...i,...i->...", a, b))


def continuous_eulers(rotations: Array, order: str) -> Array:
    """Returns X, Y and Z angles in radians that never jump, even through gimbal lock.

    The first axis of `order` is applied first. `rotations` is a sequence, or several.
    """
    axes = ["XYZ".index(axis) for axis in order]
    hand = 1 if order in "XYZXY" else -1
    quats = continuous(rotations)
    (x, y, z), w = (hand * quats[..., axis] for axis in axes), quats[..., 3]
    # The outer angles' half sum and half difference are each well defined wherever they matter.
    pairs = np.array([(w - y) + 1j * (z + x), (w + y) + 1j * (z - x)])
    total, difference = halves = _unwrapped(np.angle(pairs), np.pi)
    cosine, sine = pairs.real * np.cos(halves) + pairs.imag * np.sin(halves)
    middle = 2 * _unwrapped(np.arctan2(sine, cosine), 2 * np.pi) - np.pi / 2
    angles = np.empty((*w.shape, 3))
    for axis, angle in zip(axes, (total - difference, middle, total + difference), strict=True):
        angles[..., axis] = hand * angle
    return angles


def _unwrapped(angles: Array, period: float) -> Array:
    """Returns what `np.unwrap` does, in a third of the time."""
    turns = np.zeros(angles.shape)
    turns[..., 1:] = np.rint((angles[..., 1:] - angles[..., :-1]) / period)
    return np.asarray(angles - period * turns.cumsum(-1))


def to_matrix(q: Array) -> Array:
    """Returns each rotation as a 3 × 3 matrix."""
    x, y, z, w = np.moveaxis(q, -1, 0)
    xx, yy, zz, xy, xz, yz, wx, wy, wz = (
        x * x,
        y * y,
        z * z,
        x * y,
        x * z,
        y * z,
        w * x,
        w * y,
        w * z,
    )
    halves = (
        0.5 - yy - zz, xy - wz, xz + wy,
        xy + wz, 0.5 - xx - zz, yz - wx,
        xz - wy, yz + wx, 0.5 - xx - yy,
    )  # fmt: skip
    return np.asarray(2 * np.stack(halves, axis=-1, dtype=float)).reshape(*q.shape[:-1], 3, 3)


def from_matrix(m: Array) -> Array:
    """Returns the quaternion of each rotation matrix, with w at least zero."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(m, (-2, -1), (0, 1))
    # Each row is the answer times four of one component; the longest row is the most exact.
    xs, ys, zs, ws = 1 + xx - yy - zz, 1 - xx + yy - zz, 1 - xx - yy + zz, 1 + xx + yy + zz
    a, b, c, d, e, f = xy + yx, xz + zx, yz + zy, zy - yz, xz - zx, yx - xy
    rows = (xs, a, b, d), (a, ys, c, e), (b, c, zs, f), (d, e, f, ws)
    best = np.argmax([xs, ys, zs, ws], axis=0)
    q = normalised(np.stack([np.choose(best, row) for row in rows], -1))
    return np.where(q[..., 3:] < 0, -q, q)


def volumes(matrices: Array) -> Array:
    """Returns the determinant of each matrix's first three rows and columns."""
    x, y, z = (matrices[..., :3, axis] for axis in range(3))
    return np.asarray(np.einsum("...i,...i", x, cross(y, z)))


def inverted(matrices: Array) -> Array:
    """Returns the inverse of each 4 × 4 transform, which must have some volume.

    NumPy's general way is several times slower, and wakes threads even for one matrix.
    """
    x, y, z = (matrices[..., :3, axis] for axis in range(3))
    found = np.zeros(matrices.shape)
    found[..., 0, :3], found[..., 1, :3], found[..., 2, :3] = cross(y, z), cross(z, x), cross(x, y)
    found /= np.einsum("...i,...i", x, found[..., 0, :3])[..., None, None]
    found[..., :3, 3] = -np.einsum("...ij,...j", found[..., :3, :3], matrices[..., :3, 3])
    found[..., 3, 3] = 1
    return found


def transformed(matrix: Array, points: Array) -> Array:
    """Returns points transformed by one 4 × 4 matrix."""
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def runs(table: Array) -> tuple[Array, Array]:
    """Returns where each run of equal rows starts, and which run each row is in."""
    starts = np.append(True, (table[1:] != table[:-1]).any(axis=1))
    return np.flatnonzero(starts), np.cumsum(starts) - 1
