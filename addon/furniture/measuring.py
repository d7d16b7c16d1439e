"""A seat's frame and surface at a point on a model, and storing them in a seat."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix, Vector

from ...core.math import arrays, transform
from ...core.math.arrays import Array
from ...core.math.transform import Vec, vec
from ...core.scenario.seats import SeatSettings
from ...core.skeleton.legroom import is_astride, is_lying
from ..blender.changes import Memo
from ..scene.matrices import as_array
from ..scene.snapshot import SceneSnapshot
from . import heading
from .cushion import Cushion
from .lanes import profile_of
from .model import Model, Models
from .probe import SeatProbe
from .profile import Profile

_SKY = np.array(transform.UP)


class SeatUse(Enum):
    """How a seat is used, which decides what is measured for it."""

    SITTING = auto()
    PINNED = auto()  # Sitting, but its pins were placed for a rider who is right on the seat.
    LYING = auto()
    FREE = auto()  # Standing or astride: there is no cushion and edge to measure.

    @classmethod
    def of(cls, seat: SeatSettings | None) -> SeatUse:
        """Returns the posture that a seat's or a preset's settings are for."""
        if seat is None:
            return cls.SITTING
        if seat.position_node != "hips" or is_astride(seat):
            return cls.FREE
        if is_lying(seat):
            return cls.LYING
        places = (each.place for chain in seat.filters for each in chain.filters)
        return cls.PINNED if any(places) else cls.SITTING


class SeatSurface(NamedTuple):
    """The settings of a seat that are measured: in metres from it and in its axes, and in degrees."""

    back: Vec
    knee: Vec
    foot: Vec
    back_angle: float
    side_offset: float
    sit_back: bool
    stand_clear: bool


@dataclass(frozen=True)
class SeatFit:
    """What was measured for a seat."""

    rotation: Matrix  # 3 × 3, in the world. The seat faces its -Y.
    surface: SeatSurface | None  # None for a posture that has none, or a model with no faces.

    def applied_to(self, settings: SeatSettings) -> SeatSettings:
        """Returns a seat's settings with the measured surface, as `store_fit` would leave them."""
        measured: dict[str, Any] = self.surface._asdict() if self.surface else {}
        return dataclasses.replace(settings, **measured)


_last: Memo[SeatFit] = Memo()


def measure_seat(
    context: Context,
    obj: Object,
    location: Vector,
    normal: Vector | None = None,
    settings: SeatSettings | None = None,
    facing: Vector | None = None,
) -> SeatFit:
    """Measures a seat at a point of an object's surface. All vectors are in the world.

    `settings` are those of the seat or its preset: a lying rider is measured along the bed, and one who
    stands or sits astride gets only a frame. `facing` is the way that the artist has turned it, if any.
    It changes nothing and is safe while drawing, but the view layer must be up to date.
    """
    snapshot = SceneSnapshot(context.scene, context.view_layer, fresh=False)
    item = snapshot.items.find(obj)
    model = Models(snapshot).around(item) if item else None
    way, outward = (None if each is None else np.array(each[:]) for each in (facing, normal))
    if model is None:
        axes = arrays.normalised(as_array(obj.matrix_world)[:3, :3].T)
        return SeatFit(_frame(axes[2], axes[1] if way is None else -way), None)
    point, posture = np.array(location[:]), SeatUse.of(settings)
    given = (None if each is None else each.tobytes() for each in (point, outward, way))
    stamp = model.shape, model.matrix.tobytes(), posture, *given
    return _last.get(None, stamp, lambda: measure_on(model, point, outward, posture, way))


def probe_at(model: Model, point: Array, normal: Array | None) -> SeatProbe:
    """Returns an upright probe at a point in the world."""
    axes = arrays.normalised(model.matrix[:3, :3].T)
    local = arrays.transformed(np.linalg.inv(model.matrix), point)
    outward = None if normal is None else arrays.normalised(axes @ normal)
    return heading.upright(model.shape, local, axes @ _SKY, outward)


def measure_on(
    model: Model, point: Array, normal: Array | None, posture: SeatUse, facing: Array | None
) -> SeatFit:
    """Does what `measure_seat` does, on a model that has been read."""
    click = probe_at(model, point, normal)
    x, y, _ = (0.0, 0.0, 0.0) if facing is None else facing @ model.matrix[:3, :3] @ click.axes
    if math.hypot(x, y) > 1e-9:
        found = heading.facing_ahead(click.turned(math.atan2(x, -y)))
    else:
        found = heading.facing(click)
        cushion = found.cushion
        if posture is SeatUse.FREE and not found.backrest:
            found = heading.Facing(Cushion(click, 0), 0.0)  # A horse is no bench.
        elif posture is SeatUse.LYING and cushion.span(1) > heading.BENCH * cushion.span(0):
            found = heading.along_bed(cushion)
    return fit_of(model, found, click.origin, posture)


def fit_of(model: Model, facing: heading.Facing, origin: Array, posture: SeatUse) -> SeatFit:
    """Measures a seat that is at `origin`, in the shape's space, for a cushion that has been found."""
    probe = facing.cushion.probe
    axes = model.matrix[:3, :3] @ probe.axes
    rotation = _frame(axes[:, 2], axes[:, 1])
    if posture is SeatUse.FREE or not any(run.points for run in facing.cushion.runs):
        return SeatFit(rotation, None)
    x = float((origin - probe.origin) @ probe.axes[:, 0])
    profile = profile_of(facing, x, posture is SeatUse.LYING, ground_under(model, probe))
    return SeatFit(rotation, _surface(profile, origin, posture, bool(facing.backrest)))


def ground_under(model: Model, probe: SeatProbe) -> float:
    """Returns the height of the world's Z = 0 in a probe's frame, in m."""
    metre = float(np.linalg.norm(model.matrix[:3, 2]))
    return -float(arrays.transformed(model.matrix, probe.origin)[2]) / metre


def _surface(profile: Profile, origin: Array, posture: SeatUse, has_backrest: bool) -> SeatSurface:
    x, y, z = ((profile.probe.origin - origin) @ profile.probe.axes).tolist()
    back, knee, foot = (
        vec((0.0, round(y + point[0], 4), round(z + point[1], 4)))
        for point in (profile.back, profile.knee, profile.foot)
    )
    is_free = posture is not SeatUse.PINNED
    sits_back = is_free and (has_backrest or posture is SeatUse.LYING)
    aside = round(x, 4) if is_free else 0.0
    return SeatSurface(back, knee, foot, round(profile.back_angle, 2), aside, sits_back, True)


def _frame(up: Array, back: Array) -> Matrix:
    up = arrays.normalised(up)
    left = arrays.normalised(arrays.cross(back, up))
    if not left.any():
        return Matrix.Identity(3)
    return Matrix(np.column_stack([left, arrays.cross(up, left), up]).tolist())


def store_fit(seat: Object, fit: SeatFit) -> None:
    """Stores a fit's surface in a seat, which must have been given the fit's rotation.

    It comes after any preset, which would overwrite it.
    """
    if fit.surface:
        for name, value in fit.surface._asdict().items():
            stored = math.radians(value) if name == "back_angle" else value
            setattr(seat.hitchpoint.seat, name, stored)
