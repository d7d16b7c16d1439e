"""The settings that can be dragged in the viewport: where each one's handle is, and what a ray makes of it.

Everything is in metres from the point's own pose.
"""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, cast

from bpy.types import Object, Scene
from mathutils import Matrix, Vector, geometry

from ...core.scenario.kinds import Kind
from ..blender.units import metres_per_unit
from ..properties.generate import SettingsGroup
from ..properties.objects import kind_of
from ..scene.matrices import aiming, are_sound, as_array, point_matrices
from . import joint_glyphs, seat_glyphs
from .build import size_of
from .kind_glyphs import GLYPHS

_X, _Y, _Z = Vector((1, 0, 0)), Vector((0, 1, 0)), Vector((0, 0, 1))
_LIMITS = {"HINGE": "hinge_limits", "SWING_TWIST": "twist_limits"}
Ray = tuple[Vector, Vector]
_Plane = tuple[Vector, Vector, Vector]  # A centre, and the directions of 0° and 90°.


@dataclass(frozen=True)
class Handle:
    """Where a setting is dragged from. Its value is a length, a position or an angle."""

    setting: str
    position: Vector
    _: KW_ONLY
    end: int | None = None  # Which of a pair of limits it is.
    factor: float = 1.0  # How many of the setting's units there are in one of the value's.

    @property
    def key(self) -> str:
        """Tells it from the point's other handles."""
        return self.setting + ("" if self.end is None else f"[{self.end}]")

    def read(self, group: SettingsGroup) -> Any:
        """Returns the value that it drags."""
        value = getattr(group, self.setting)
        return (value if self.end is None else value[self.end]) / self.factor

    def write(self, group: SettingsGroup, value: Any) -> None:
        """Sets the value that it drags."""
        value = value * self.factor
        if self.end is not None:
            low, high = getattr(group, self.setting)
            value = (low, max(value, low)) if self.end else (min(value, high), high)
        setattr(group, self.setting, value)
        if flag := group.zero_flags.get(self.setting):  # Dragged shut, a hinge is locked.
            setattr(group, flag, True)

    def stored(self, group: SettingsGroup) -> dict[str, Any]:
        """Returns the properties that a drag changes, to put back if it is cancelled."""
        names = filter(None, (self.setting, group.zero_flags.get(self.setting)))
        values = {name: getattr(group, name) for name in names}
        return {name: v if isinstance(v, float | bool) else v[:] for name, v in values.items()}

    def value_at(self, ray: Ray) -> Any:
        """Returns the value that a ray points at, or None if the ray says nothing about it."""
        raise NotImplementedError

    def snapped(self, value: Any) -> Any:
        """Returns a value rounded to a step: 5 cm, or 5°."""
        return round(value * 20) / 20

    def words(self, value: Any) -> str:
        """Returns a value as the header shows it."""
        return f"{value:.3f} m"


@dataclass(frozen=True)
class Slide(Handle):
    """A length, which is dragged along an axis."""

    axis: Vector

    def value_at(self, ray: Ray) -> float | None:
        ends = geometry.intersect_line_line(Vector(), self.axis, ray[0], ray[0] + ray[1])
        return ends[0].dot(self.axis) if ends and abs(ray[1].dot(self.axis)) < 0.995 else None


@dataclass(frozen=True)
class Corner(Handle):
    """A position, which stays in the seat's plane of symmetry, or the one parallel to it that it is in."""

    def value_at(self, ray: Ray) -> Vector | None:
        plane = _X if abs(ray[1].x) > 0.2 else Vector((0, ray[1].y, ray[1].z))
        hit = geometry.intersect_line_plane(ray[0], ray[0] + ray[1], self.position, plane)
        return Vector((self.position.x, hit.y, hit.z)) if hit else None

    def snapped(self, value: Vector) -> Vector:
        return Vector([round(part * 20) / 20 for part in value[:]])

    def words(self, value: Vector) -> str:
        return ", ".join(f"{part:.3f}" for part in value[:]) + " m"


@dataclass(frozen=True)
class Turn(Handle):
    """An angle in radians, which is dragged round a centre from the direction `zero`."""

    centre: Vector
    zero: Vector
    quarter: Vector  # Where it is at 90°.

    def value_at(self, ray: Ray) -> float | None:
        normal = cast(Vector, self.zero.cross(self.quarter))
        plane = normal if abs(ray[1].dot(normal)) > 0.1 else ray[1]
        hit = geometry.intersect_line_plane(ray[0], ray[0] + ray[1], self.position, plane)
        if not hit:
            return None
        arm = hit - self.centre
        return math.atan2(arm.dot(self.quarter), arm.dot(self.zero))

    def snapped(self, value: float) -> float:
        return math.radians(round(math.degrees(value) / 5) * 5)

    def words(self, value: float) -> str:
        return f"{math.degrees(value):.1f}°"


def _turn(setting: str, angle: float, radius: float, plane: _Plane, end: int | None = None) -> Turn:
    centre, zero, quarter = plane
    position = centre + (zero * math.cos(angle) + quarter * math.sin(angle)) * radius
    return Turn(setting, position, centre, zero, quarter, end=end)


def frame_of(obj: Object, scene: Scene) -> Matrix | None:
    """Returns the matrix from metres on a point to the world, or None if it is scaled to nothing."""
    matrix = as_array(obj.matrix_world)
    if not are_sound(matrix):
        return None
    kind = kind_of(obj)
    matrix = aiming(obj, matrix) if kind == Kind.GRABBER else matrix
    return Matrix(point_matrices(matrix[None], kind, metres_per_unit(scene))[0].tolist())


def handles_of(obj: Object, scene: Scene) -> list[Handle]:
    """Returns a point's handles, only for what the overlay draws."""
    kind, show = kind_of(obj), scene.hitchpoint.overlay
    ranges = {
        Kind.SEAT: ("enter_distance", -_Y),
        Kind.SOCKET: ("search_distance", _X),
        Kind.GRABBER: ("max_grab_point_distance", _X),
    }
    if kind not in ranges or not (show.enabled and getattr(show, GLYPHS[kind].switch)):
        return []
    group, (name, axis) = getattr(obj.hitchpoint, kind.lower()), ranges[kind]
    found: list[Handle] = [Slide(name, axis * getattr(group, name), axis)] if show.ranges else []
    if kind == Kind.SEAT and group.position_node == "HIPS":
        found += [Corner(name, getattr(group, name).copy()) for name in ("back", "knee", "foot")]
        zero, quarter = (
            Vector(seat_glyphs.backrest_direction(group.back[:], group.knee[:], a).tolist())
            for a in (0, 90)
        )
        plane = group.back.copy(), zero, quarter
        found.append(_turn("back_angle", group.back_angle, seat_glyphs.BACKREST, plane))
    if kind == Kind.SOCKET and show.limits and group.polarity != "FEMALE":
        size = size_of(obj, as_array(obj.matrix_world), metres_per_unit(scene))
        if name := _LIMITS.get(group.connection_type, ""):
            # The high end's is a little further out, so that both can be reached when they are equal.
            radii = (size * joint_glyphs.ARC_RADIUS, size * joint_glyphs.ARC_RADIUS * 1.2)
            for end, angle in enumerate(getattr(group, name)):
                found.append(_turn(name, angle, radii[end], (Vector(), _Y, -_X), end))
        if group.connection_type in ("HINGE", "SLIDER"):
            found += _axis_handles(group, size)
        if group.connection_type == "SWING_TWIST":
            radius = size * joint_glyphs.CONE_LENGTH
            found.append(_turn("swing_limit", group.swing_limit, radius, (Vector(), _Z, _X)))
    return found


def _axis_handles(group: SettingsGroup, size: float) -> list[Handle]:
    """Returns those of a slider's limits, a position motor's target and a spring's rest."""
    radii = {}
    if group.motor == "POSITION":
        radii["motor_target"] = size * joint_glyphs.MOTOR_RADIUS
    if group.spring_frequency:
        radii["spring_rest"] = size * joint_glyphs.SPRING_RADIUS
    if group.connection_type == "HINGE":
        turns = (
            _turn(n, math.radians(getattr(group, n)), r, (Vector(), _Y, -_X))
            for n, r in radii.items()
        )
        return [replace(turn, factor=math.degrees(1)) for turn in turns]
    found: list[Handle] = [
        Slide(n, _Z * getattr(group, n) + _Y * r / 2, _Z) for n, r in radii.items()
    ]
    for end, travel in enumerate(group.slider_limits):
        # One on each side, so that both can be reached when they are equal.
        found.append(Slide("slider_limits", _Z * travel + _X * size * (end - 0.5), _Z, end=end))
    return found
