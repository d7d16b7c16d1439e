"""The coordinate spaces that attachment data can be written in."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from ..math.transform import (
    FACING,
    NO_ROTATION,
    UP,
    Quat,
    Vec,
    X,
    from_euler,
    multiply,
    to_euler,
    vec,
)

FORWARD = {"seat": FACING, "socket": UP, "grab_point": X}


@dataclass(frozen=True)
class CoordinateSpace:
    """An engine's axes and unit. Its methods convert from Blender's, unless they say otherwise."""

    name: str
    # For each of its axes: which of Blender's it is, and which way.
    axes: tuple[tuple[int, int], ...]
    handedness: str
    unit: str
    euler_order: str
    # Unreal's roll and pitch turn the other way from the quaternion's sense.
    euler_signs: Vec = (1.0, 1.0, 1.0)
    per_metre: float = 1.0

    def inverse(self) -> CoordinateSpace:
        """Returns the space whose conversions undo this one's."""
        back = sorted((source, (axis, sign)) for axis, (source, sign) in enumerate(self.axes))
        return replace(self, axes=tuple(pair for _, pair in back), per_metre=1 / self.per_metre)

    def from_euler(self, degrees: Vec) -> Quat:
        """Returns the rotation for some Euler angles. Both are in this space."""
        rotation = NO_ROTATION
        for axis in map("XYZ".index, self.euler_order):
            alone = vec(degrees[axis] * self.euler_signs[axis] * (axis == i) for i in range(3))
            rotation = multiply(from_euler(alone), rotation)
        return rotation

    @property
    def turn_sign(self) -> float:
        """1, or -1 in a left-handed space, since a mirror reverses the sense of every rotation."""
        return 1.0 if self.handedness == "right" else -1.0

    def direction(self, value: Vec) -> Vec:
        (a, x), (b, y), (c, z) = self.axes
        return value[a] * x * 1.0, value[b] * y * 1.0, value[c] * z * 1.0

    def scale(self, value: Vec) -> Vec:
        return vec(value[source] for source, _ in self.axes)

    def position(self, value: Vec) -> Vec:
        return vec(part * self.per_metre for part in self.direction(value))

    def rotation(self, value: Quat) -> Quat:
        return (*vec(part * self.turn_sign for part in self.direction(value[:3])), value[3])

    def euler(self, rotation: Quat) -> Vec:
        """Returns the Euler angles, in degrees, of a rotation that is in this space already."""
        angles = to_euler(rotation, self.euler_order)
        return vec(angle * sign for angle, sign in zip(angles, self.euler_signs, strict=True))

    def to_dict(self) -> dict[str, Any]:
        """Returns the description of this space that an attachments file holds."""
        return {
            "name": self.name,
            "handedness": self.handedness,
            "unit": self.unit,
            "up": _axis_name(self.direction(UP)),
            "axes": [_signed_axis(source, sign) for source, sign in self.axes],
            "forward": {key: _axis_name(self.direction(axis)) for key, axis in FORWARD.items()},
            "euler_order": self.euler_order,
            "euler_signs": [int(sign) for sign in self.euler_signs],
        }


def _axis_name(direction: Vec) -> str:
    index = max(range(3), key=lambda axis: abs(direction[axis]))
    return _signed_axis(index, direction[index])


def _signed_axis(index: int, sign: float) -> str:
    return ("-" if sign < 0 else "+") + "XYZ"[index]


SPACES = {
    space.name: space
    for space in (
        CoordinateSpace("BLENDER", ((0, 1), (1, 1), (2, 1)), "right", "m", "XYZ"),
        CoordinateSpace("GLTF", ((0, 1), (2, 1), (1, -1)), "right", "m", "ZXY"),
        CoordinateSpace("UNITY", ((0, -1), (2, 1), (1, -1)), "left", "m", "ZXY"),
        CoordinateSpace(
            "UNREAL", ((0, 1), (1, -1), (2, 1)), "left", "cm", "XYZ", (-1.0, -1.0, 1.0), 100.0
        ),
    )
}
