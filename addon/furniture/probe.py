"""Rays into a model, in the axes of a seat that is tried on it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ...core.math.arrays import Array
from .model import ModelMesh

# A surface is level if it slopes by less than 25°.
LEVEL = 0.9


class RayHit(NamedTuple):
    """Where a ray met the model, along its own axis, and the upward part of the normal there."""

    at: float
    flatness: float


class SeatProbe:
    """A frame on a shape, in metres: X to a rider's left, Y behind it, and Z up."""

    def __init__(self, shape: ModelMesh, origin: Array, axes: Array) -> None:
        """`origin` and the columns of `axes` are in the shape's space."""
        self.shape, self.origin, self.axes = shape, origin, axes
        self.size = shape.size
        self._cast = shape.tree(origin).ray_cast
        self._matrix = Matrix.Translation(origin.tolist()) @ Matrix(axes.tolist()).to_4x4()
        self._back, self._up = Vector(axes[:, 1].tolist()), Vector(axes[:, 2].tolist())
        self._forward, self._down = -self._back, -self._up

    def moved(self, x: float, y: float, z: float) -> SeatProbe:
        """Returns a probe with the same axes, at a point of this one."""
        return SeatProbe(self.shape, self.origin + self.axes @ (x, y, z), self.axes)

    def turned(self, angle: float) -> SeatProbe:
        """Returns a probe that is turned about Z, by radians."""
        cos, sin = math.cos(angle), math.sin(angle)
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        return SeatProbe(self.shape, self.origin, self.axes @ turn)

    def bounds(self) -> tuple[Array, Array]:
        """Returns the lowest and highest corners of a box around the model's own."""
        shape = self.shape
        middle = ((shape.low + shape.high) / 2 - self.origin) @ self.axes
        half = (shape.high - shape.low) / 2 @ np.abs(self.axes)
        return middle - half, middle + half

    def below(self, x: float, y: float, z: float, reach: float) -> RayHit | None:
        """Returns the first surface under a point, with its Z."""
        return self._touch(x, y, z, self._down, reach, z, -1)

    def above(self, x: float, y: float, z: float, reach: float) -> RayHit | None:
        """Returns the first surface over a point, with its Z."""
        return self._touch(x, y, z, self._up, reach, z, 1)

    def behind(self, x: float, y: float, z: float, reach: float) -> RayHit | None:
        """Returns the first surface toward +Y of a point, with its Y."""
        return self._touch(x, y, z, self._back, reach, y, 1)

    def ahead(self, x: float, y: float, z: float, reach: float) -> RayHit | None:
        """Returns the first surface toward -Y of a point, with its Y."""
        return self._touch(x, y, z, self._forward, reach, y, -1)

    def _touch(
        self, x: float, y: float, z: float, way: Vector, reach: float, start: float, sign: int
    ) -> RayHit | None:
        _, normal, _, distance = self._cast(self._matrix @ Vector((x, y, z)), way, max(reach, 0))
        if normal is None or distance is None:
            return None
        # Faces may be wound either way.
        return RayHit(start + sign * distance, abs(normal.dot(self._up)))
