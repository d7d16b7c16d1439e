"""Which way a new point is turned, and what is measured for it. It changes nothing."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass
from typing import NamedTuple, cast

from bpy.types import Context
from mathutils import Matrix, Vector

from ...core.scenario.kinds import Kind
from ...core.scenario.presets import BUILT_IN, Preset
from ...core.scenario.seats import SeatSettings
from ..furniture import SeatFit, measure_seat
from .bones import upright_on
from .couplings import hinge_rotation
from .surfaces import SurfaceHit

DOORS, TOW_BALL = (BUILT_IN["DOOR_HINGE"], BUILT_IN["SELF_CLOSING_DOOR"]), BUILT_IN["TOW_BALL"]
_UP = Vector((0, 0, 1))


@dataclass(frozen=True)
class PlacementOptions:
    """What to place, and which way round."""

    kind: Kind
    polarity: str = "MALE"
    preset: Preset | None = None
    turn: float = 0.0  # Radians about the surface's normal, or about a seat's up.
    name: str = ""  # If empty, it is named for its kind.
    type: str = ""  # If empty, a socket has its preset's.
    fit: bool = True  # Whether a seat's surface is measured.

    @property
    def is_joint(self) -> bool:
        """Whether it is an end of a door hinge or of a tow ball, whose axis is upright."""
        return self.polarity != "NEUTRAL" and self.preset in (*DOORS, TOW_BALL)


class PointPlacement(NamedTuple):
    """A new point's matrix in the world and, for a seat that is to be fitted, its measures."""

    matrix: Matrix
    fit: SeatFit | None = None


def aim(context: Context, hit: SurfaceHit, options: PlacementOptions) -> PointPlacement:
    """Returns how a point is placed at a hit. It is safe while drawing."""
    fit = _fit(context, hit, options) if options.kind == Kind.SEAT else None
    rotation = fit.rotation if fit else _rotation(context, hit, options)
    return PointPlacement(
        Matrix.Translation(hit.location) @ rotation.to_4x4(), fit if options.fit else None
    )


def _fit(context: Context, hit: SurfaceHit, options: PlacementOptions) -> SeatFit:
    settings = cast(SeatSettings, options.preset.settings) if options.preset else None
    fit = measure_seat(context, hit.obj, hit.location, hit.normal, settings)
    if not options.turn:
        return fit
    facing = fit.rotation @ Matrix.Rotation(options.turn, 3, "Z") @ Vector((0, -1, 0))
    return measure_seat(context, hit.obj, hit.location, hit.normal, settings, facing)


def _rotation(context: Context, hit: SurfaceHit, options: PlacementOptions) -> Matrix:
    """Returns the rotation of a socket or a grab point.

    A male or neutral socket points out of the surface, and a female and a grab point into it.
    """
    normal = hit.normal.normalized()
    if options.is_joint and options.preset == TOW_BALL:
        return upright_on(hit.obj) @ Matrix.Rotation(options.turn, 3, "Z")
    if options.is_joint:
        return Matrix.Rotation(options.turn, 3, normal) @ hinge_rotation(context, hit)
    axes = hit.obj.matrix_world.to_3x3().normalized().transposed()
    ways = [axes[1], axes[2]] if abs(normal.z) > 0.7 else [_UP]
    ways.append(Vector((0, 1, 0)))
    across = next(way for way in ways if _cross(way, normal).length > 0.3)
    across = (across - normal * across.dot(normal)).normalized()
    across.rotate(Matrix.Rotation(options.turn, 3, normal))
    if options.kind == Kind.GRAB:
        return Matrix((-normal, _cross(across, -normal), across)).transposed()  # type: ignore[arg-type]
    forward = -normal if options.polarity == "FEMALE" else normal
    return Matrix((_cross(across, forward), across, forward)).transposed()  # type: ignore[arg-type]


def _cross(a: Vector, b: Vector) -> Vector:
    return cast(Vector, a.cross(b))  # It is a number only for two dimensions.


class Dial(NamedTuple):
    """The axis that a drag turns a new point about, and the direction that follows the pointer."""

    axis: Vector
    start: Vector

    @classmethod
    def of(cls, context: Context, hit: SurfaceHit, options: PlacementOptions) -> Dial:
        """A seat then faces the pointer, a hinge's axis leans to it, and so does another's up."""
        unturned = aim(context, hit, dataclasses.replace(options, turn=0.0))
        _, y, z = unturned.matrix.to_3x3().transposed()[:]
        if options.kind == Kind.SEAT:
            return cls(z, -y)
        if options.is_joint and options.preset == TOW_BALL:
            return cls(z, y)
        leads_with_z = options.kind == Kind.GRAB or options.is_joint
        return cls(hit.normal.normalized(), z if leads_with_z else y)

    def turn_toward(self, direction: Vector) -> float:
        """Returns the turn, in radians, that aims the point along a direction."""
        return math.atan2(_cross(self.start, direction).dot(self.axis), self.start.dot(direction))
