"""Collision shapes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..errors import InvalidValueError
from ..math import arrays
from ..math.arrays import Array
from ..math.transform import IDENTITY, Pose, Vec
from ..settings.declaration import REQUIRED, HasTables, Posed, read_value, setting
from ..settings.value_types import (
    Choice,
    ListOf,
    Number,
    Schema,
    Table,
    ValueType,
    Vector,
    WrongValueError,
)

MIN_SIZE = 1e-4
MAX_NESTING = 16
MAX_TRIANGLES = 5_000_000
LENGTH = Number(MIN_SIZE, unit="m")


@dataclass(frozen=True, kw_only=True)
class Shape(Posed):
    """A collision shape, with its pose on the body. Lengths are in metres."""

    type: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        return {"type": self.type, **super().to_dict()}

    @classmethod
    def schema(cls) -> Schema:
        schema = super().schema()
        schema["properties"] = {"type": {"const": cls.type}, **schema["properties"]}
        schema["required"].insert(0, "type")
        return schema

    def pieces(self, parent: Pose = IDENTITY) -> Iterator[tuple[Shape, Pose]]:
        """Yields the simple shapes in this one, each with its pose on the body."""
        yield self, parent @ self.pose

    def bounds(self) -> Array:
        """Returns the low and high corners of its box on the body. It must have a piece."""
        boxes = np.array([piece._box(pose) for piece, pose in self.pieces()])
        return np.array([boxes[:, 0].min(0), boxes[:, 1].max(0)])

    def _box(self, pose: Pose) -> Array:
        reach = self._reach(arrays.to_matrix(np.array(pose.rotation)))
        return np.asarray(reach + pose.position)

    def _reach(self, axes: Array) -> Array:
        """Returns the low and high corners of a simple shape's box, when it is rotated to `axes`."""
        raise NotImplementedError


class AnyShape(ValueType):
    """A value that is one of `SHAPES`, chosen by its "type"."""

    def read(self, value: object) -> Shape:
        if isinstance(value, Shape):
            return value
        if not isinstance(value, Mapping) or "type" not in value:
            raise WrongValueError('an object with a "type", such as {"type": "sphere", ...}', value)
        name = read_value("type", Choice(**dict.fromkeys(SHAPES, "")), value["type"])
        if name == "compound" and _too_deep(value, MAX_NESTING):
            raise InvalidValueError(f"compounds may be nested {MAX_NESTING} deep; flatten them")
        return SHAPES[name].from_dict({key: item for key, item in value.items() if key != "type"})

    def write(self, value: Shape) -> dict[str, Any]:
        return value.to_dict()

    def schema(self) -> Schema:
        return {"$ref": "#/$defs/shape"}


def _too_deep(value: object, allowed: int) -> bool:
    inner = value.get("shapes") if isinstance(value, Mapping) else None
    if not isinstance(inner, list | tuple):
        return False
    return allowed == 0 or any(_too_deep(item, allowed - 1) for item in inner)


def _both_ways(half: Array) -> Array:
    return np.array([-half, half])


def _extent(points: Array, axes: Array) -> Array:
    turned = points @ axes.T
    return np.array([turned.min(0), turned.max(0)])


@dataclass(frozen=True, kw_only=True)
class Box(Shape):
    """A box, centred on its position."""

    type = "box"
    size: Vec = setting(REQUIRED, Vector(low=MIN_SIZE), "Full lengths along X, Y and Z")

    def _reach(self, axes: Array) -> Array:
        return _both_ways(np.abs(axes) @ np.array(self.size) / 2)


@dataclass(frozen=True, kw_only=True)
class Sphere(Shape):
    """A ball, centred on its position."""

    type = "sphere"
    radius: float = setting(REQUIRED, LENGTH, "Half its width")

    def _reach(self, axes: Array) -> Array:
        return _both_ways(np.full(3, self.radius))


@dataclass(frozen=True, kw_only=True)
class Cylinder(Shape):
    """A cylinder along Z."""

    type = "cylinder"
    radius: float = setting(REQUIRED, LENGTH, "Half its width")
    height: float = setting(REQUIRED, LENGTH, "Total length along Z")

    def _reach(self, axes: Array) -> Array:
        along = np.abs(axes[:, 2])
        across = np.sqrt(np.maximum(1 - along**2, 0))
        return _both_ways(along * self.height / 2 + across * self.radius)


@dataclass(frozen=True, kw_only=True)
class Capsule(Shape):
    """A cylinder along Z with rounded ends."""

    type = "capsule"
    radius: float = setting(REQUIRED, LENGTH, "Half its width")
    height: float = setting(REQUIRED, LENGTH, "Total length along Z, with both caps")

    def _check(self) -> None:
        if self.height < 2 * self.radius:
            raise InvalidValueError(
                f"height must be at least twice the radius ({2 * self.radius:g} m), since it "
                f"includes both caps, not {self.height:g}"
            )

    def _reach(self, axes: Array) -> Array:
        return _both_ways(np.abs(axes[:, 2]) * (self.height / 2 - self.radius) + self.radius)


@dataclass(frozen=True, kw_only=True, eq=False)
class Hull(HasTables, Shape):
    """The convex hull of some points."""

    type = "hull"
    points: Array = setting(REQUIRED, Table(3), "Points that it is wrapped around")

    def _check(self) -> None:
        if is_flat(self.points):
            raise InvalidValueError("points must include four that aren't in one plane")

    def _reach(self, axes: Array) -> Array:
        return _extent(self.points, axes)


@dataclass(frozen=True, kw_only=True, eq=False)
class Mesh(HasTables, Shape):
    """A triangle mesh."""

    type = "mesh"
    vertices: Array = setting(REQUIRED, Table(3), "Corners of the triangles")
    triangles: Array = setting(REQUIRED, Table(3, whole=True), "Three vertex numbers each, from 0")

    def _check(self) -> None:
        if len(self.triangles) > MAX_TRIANGLES:
            raise InvalidValueError(f"triangles may number {MAX_TRIANGLES:,}; use a simpler mesh")
        wrong = self.triangles[(self.triangles < 0) | (self.triangles >= len(self.vertices))]
        if len(wrong):
            raise InvalidValueError(
                f"triangles must use vertices 0 to {len(self.vertices) - 1}, not {wrong[0]}"
            )
        if not len(self.solid_triangles()):
            raise InvalidValueError("triangles must include one that has an area")

    def solid_triangles(self) -> Array:
        """Returns the triangles that are more than a line or a point."""
        return np.asarray(self.triangles[has_area(self.vertices, self.triangles)])

    def _reach(self, axes: Array) -> Array:
        return _extent(self.vertices, axes)


@dataclass(frozen=True, kw_only=True)
class Compound(Shape):
    """Several shapes, joined as one."""

    type = "compound"
    shapes: tuple[Shape, ...] = setting(REQUIRED, ListOf(AnyShape()), "The shapes that it joins")

    def _check(self) -> None:
        if not self.shapes:
            raise InvalidValueError("shapes must list at least one shape")

    def pieces(self, parent: Pose = IDENTITY) -> Iterator[tuple[Shape, Pose]]:
        for shape in self.shapes:
            yield from shape.pieces(parent @ self.pose)


@dataclass(frozen=True, kw_only=True)
class NoShape(Shape):
    """The shape of a body that collides with nothing."""

    type = "none"

    def pieces(self, parent: Pose = IDENTITY) -> Iterator[tuple[Shape, Pose]]:
        return iter(())


SHAPES: dict[str, type[Shape]] = {
    shape.type: shape for shape in (Box, Sphere, Capsule, Cylinder, Hull, Mesh, Compound, NoShape)
}


def has_area(vertices: Array, triangles: Array) -> Array:
    """Returns, for each triangle, whether it is more than a line or a point."""
    a, b, c = (vertices[triangles[:, corner]] for corner in range(3))
    return np.asarray(np.linalg.norm(arrays.cross(b - a, c - a), axis=-1) > 1e-12)


def principal_extents(points: Array) -> tuple[Array, Array]:
    """Returns the points' own three directions, thinnest first, and their spread along each."""
    centred = points - points.mean(0)
    directions = np.linalg.eigh(centred.T @ centred)[1].T
    return directions, np.ptp(centred @ directions.T, axis=0)


def is_flat(points: Array) -> bool:
    """Returns whether single precision can't tell the points from a plane."""
    spread = principal_extents(points)[1]
    return bool(spread.min() < max(MIN_SIZE / 2, spread.max() * 2e-6))
