"""Single vectors, quaternions (x, y, z, w) and poses, as tuples of doubles.

`arrays` has the same for whole arrays; numpy is slower than plain Python for one at a time.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]

ZERO: Vec = (0.0, 0.0, 0.0)
X: Vec = (1.0, 0.0, 0.0)
Y: Vec = (0.0, 1.0, 0.0)
UP: Vec = (0.0, 0.0, 1.0)
DOWN: Vec = (0.0, 0.0, -1.0)
FACING: Vec = (0.0, -1.0, 0.0)
NO_ROTATION: Quat = (0.0, 0.0, 0.0, 1.0)


def vec(values: Iterable[float]) -> Vec:
    x, y, z = values
    return float(x), float(y), float(z)


def quat(values: Iterable[float]) -> Quat:
    """Returns the unit quaternion nearest to four numbers."""
    x, y, z, w = values
    size = math.hypot(x, y, z, w)
    return float(x / size), float(y / size), float(z / size), float(w / size)


def add(a: Vec, b: Vec, times: float = 1.0) -> Vec:
    """Returns `a + b * times`."""
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Vec, factor: float) -> Vec:
    return a[0] * factor, a[1] * factor, a[2] * factor


def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def length(a: Vec) -> float:
    return math.hypot(*a)


def unit(a: Vec) -> Vec:
    """Returns the direction of `a`, or zero if it has none."""
    x, y, z = a
    size = math.hypot(x, y, z)
    if not size > 1e-12:
        return ZERO
    factor = 1.0 / size
    return x * factor, y * factor, z * factor


def capped(a: Vec, limit: float) -> Vec:
    """Returns `a`, shortened if it is longer than `limit`."""
    size = length(a)
    return scaled(a, limit / size) if size > limit else a


def level(a: Vec) -> Vec:
    """Returns the horizontal part of `a`."""
    return a[0], a[1], 0.0


def lerp(a: Vec, b: Vec, factor: float) -> Vec:
    x, y, z = a
    return x + (b[0] - x) * factor, y + (b[1] - y) * factor, z + (b[2] - z) * factor


def smoothstep(factor: float) -> float:
    """Returns a factor from 0 to 1, eased at both ends."""
    factor = 0.0 if factor < 0.0 else 1.0 if factor > 1.0 else factor
    return factor * factor * (3.0 - 2.0 * factor)


def multiply(a: Quat, b: Quat) -> Quat:
    """Returns the rotation `b` followed by the rotation `a`."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def inverse(q: Quat) -> Quat:
    return -q[0], -q[1], -q[2], q[3]


def rotate(q: Quat, v: Vec) -> Vec:
    (x, y, z, w), (a, b, c) = q, v
    tx, ty, tz = 2.0 * (y * c - z * b), 2.0 * (z * a - x * c), 2.0 * (x * b - y * a)
    return a + w * tx + y * tz - z * ty, b + w * ty + z * tx - x * tz, c + w * tz + x * ty - y * tx


def from_rotation_vector(vector: Vec) -> Quat:
    """Returns the rotation about a vector by its length in radians."""
    angle = length(vector)
    (x, y, z), sine = unit(vector), math.sin(angle / 2)
    return x * sine, y * sine, z * sine, math.cos(angle / 2)


def rotation_vector(q: Quat) -> Vec:
    """Returns a rotation's axis times its angle in radians, the short way round."""
    angle = 2 * math.atan2(length(q[:3]), abs(q[3]))
    return scaled(unit(q[:3]), math.copysign(angle, q[3]))


def rotation_between(a: Quat, b: Quat) -> Vec:
    """Returns the rotation vector, in radians and world axes, that takes `a` to `b`."""
    return rotation_vector(multiply(b, inverse(a)))


def signed_like(q: Quat, other: Quat) -> Quat:
    """Returns the same rotation, as whichever of its two quaternions is the nearer to `other`."""
    x, y, z, w = q
    is_near = x * other[0] + y * other[1] + z * other[2] + w * other[3] >= 0
    return q if is_near else (-x, -y, -z, -w)


def slerp(a: Quat, b: Quat, factor: float) -> Quat:
    return multiply(from_rotation_vector(scaled(rotation_between(a, b), factor)), a)


def swing(start: Vec, end: Vec) -> Quat:
    """Returns the smallest rotation that takes one direction to another."""
    start, end = unit(start), unit(end)
    if dot(start, end) < -1 + 1e-12:
        return (*unit(cross(start, X if abs(start[0]) < 0.9 else Y)), 0.0)
    return quat((*cross(start, end), 1 + dot(start, end)))


def from_axes(x: Vec, y: Vec, z: Vec) -> Quat:
    """Returns the rotation that takes X, Y and Z to these, with w at least zero."""
    # Each row is the answer times four of one component; the longest row is the most exact.
    rows = (
        (1 + x[0] - y[1] - z[2], y[0] + x[1], z[0] + x[2], y[2] - z[1]),
        (y[0] + x[1], 1 - x[0] + y[1] - z[2], z[1] + y[2], z[0] - x[2]),
        (z[0] + x[2], z[1] + y[2], 1 - x[0] - y[1] + z[2], x[1] - y[0]),
        (y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]),
    )
    row = rows[max(range(4), key=lambda i: rows[i][i])]
    return quat(row if row[3] >= 0 else (-part for part in row))


def from_euler(degrees: Vec) -> Quat:
    """Returns the rotation for Blender's XYZ angles: about X first, then Y, then Z, all fixed axes."""
    x, y, z = (
        from_rotation_vector(scaled(axis, math.radians(angle)))
        for axis, angle in zip((X, Y, UP), degrees, strict=True)
    )
    return multiply(z, multiply(y, x))


def to_euler(q: Quat, order: str = "XYZ") -> Vec:
    """Returns degrees about X, Y and Z, for rotations about fixed axes applied in `order`."""
    i, j, k = ("XYZ".index(letter) for letter in order)
    sign = 1.0 if (j - i) % 3 == 1 else -1.0
    axes = rotate(q, X), rotate(q, Y), rotate(q, UP)
    cosine = math.hypot(axes[i][i], axes[i][j])
    angles = [0.0, 0.0, 0.0]
    angles[j] = math.atan2(-sign * axes[i][k], cosine)
    if cosine > 1e-6:
        angles[i] = math.atan2(sign * axes[j][k], axes[k][k])
        angles[k] = math.atan2(sign * axes[i][j], axes[i][i])
    else:  # Gimbal lock: the first and last turns share an axis, so the last takes it all.
        angles[k] = math.atan2(-sign * axes[j][i], axes[j][j])
    return vec(map(math.degrees, angles))


def about_z(radians: float) -> Quat:
    return 0.0, 0.0, math.sin(radians / 2), math.cos(radians / 2)


def heading_along(direction: Vec) -> float:
    """Returns the angle about Z, in radians, that makes a character face along `direction`."""
    return math.atan2(direction[0], -direction[1])


def heading(q: Quat) -> float:
    """Returns the angle about Z, in radians, at which a character rotated by `q` faces once upright."""
    forward = rotate(q, FACING)
    if math.hypot(forward[0], forward[1]) < 1e-3:
        # On its back the head points behind it; face down, ahead.
        forward = scaled(rotate(q, UP), -math.copysign(1.0, forward[2]))
    return heading_along(forward)


class Pose(NamedTuple):
    """A position (m) and a rotation (x, y, z, w). `parent @ local` composes two."""

    position: Vec = ZERO
    rotation: Quat = NO_ROTATION

    def __matmul__(self, local: Pose) -> Pose:
        """Returns `local`, which is relative to this pose, in the space that this pose is in."""
        # Written out, since a bake does this more than anything else.
        (px, py, pz), (x, y, z, w) = self
        (a, b, c), (i, j, k, m) = local
        tx, ty, tz = 2.0 * (y * c - z * b), 2.0 * (z * a - x * c), 2.0 * (x * b - y * a)
        position = (
            px + (a + w * tx + y * tz - z * ty),
            py + (b + w * ty + z * tx - x * tz),
            pz + (c + w * tz + x * ty - y * tx),
        )
        rotation = (
            w * i + x * m + y * k - z * j,
            w * j - x * k + y * m + z * i,
            w * k + x * j - y * i + z * m,
            w * m - x * i - y * j - z * k,
        )
        return tuple.__new__(Pose, (position, rotation))

    def point(self, local: Vec) -> Vec:
        """Returns a point that is relative to this pose, in the space that this pose is in."""
        ((px, py, pz), (x, y, z, w)), (a, b, c) = self, local
        tx, ty, tz = 2.0 * (y * c - z * b), 2.0 * (z * a - x * c), 2.0 * (x * b - y * a)
        return (
            px + (a + w * tx + y * tz - z * ty),
            py + (b + w * ty + z * tx - x * tz),
            pz + (c + w * tz + x * ty - y * tx),
        )

    def inverse(self) -> Pose:
        """Returns the pose that undoes this one."""
        back = inverse(self.rotation)
        return Pose(scaled(rotate(back, self.position), -1.0), back)

    def scaled(self, factor: float) -> Pose:
        """Returns the same pose on something that is `factor` times the size."""
        return Pose(scaled(self.position, factor), self.rotation)

    def blend(self, other: Pose, factor: float) -> Pose:
        """Returns the pose between this one, at a `factor` of 0, and `other`, at 1."""
        return Pose(
            lerp(self.position, other.position, factor),
            slerp(self.rotation, other.rotation, factor),
        )


IDENTITY = Pose()
