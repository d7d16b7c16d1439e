"""Measures a seat that exists, and that may be tilted, turned, or off its cushion."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import Vec, vec
from ...core.scenario.kinds import Kind
from ...core.scenario.seats import SeatSettings
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, point_matrices
from ..scene.snapshot import SceneSnapshot
from .cushion import bump
from .measuring import SeatFit, SeatUse, measure_on, probe_at
from .model import Model
from .probe import LEVEL, SeatProbe


class Refit(NamedTuple):
    """A seat's new fit. Unless it `moves` to `location`, the surface is from where it is now."""

    location: Array  # In the world.
    fit: SeatFit
    moves: bool


def refit(
    snapshot: SceneSnapshot,
    seat: ObjectInstance,
    settings: SeatSettings,
    model: Model,
    keep_heading: bool,
) -> Refit | None:
    """Returns how a seat fits its model, or None if there is nothing under it to sit on.

    `settings` are measured from the seat. One that is animated, or that puts its rider on a reference,
    stays where it is.
    """
    frame = point_matrices(snapshot.matrix(seat)[None], Kind.SEAT, snapshot.unit)[0]
    position, rotation = settings.position_reference, settings.rotation_reference
    moves = not (position or rotation or seat.may_move(seat.parent))
    start = arrays.transformed(frame, np.array(position.position)) if position else frame[:3, 3]
    axes = arrays.normalised(frame[:3, :3].T).T
    if rotation:
        axes = axes @ arrays.to_matrix(np.array(rotation.rotation))
    probe = probe_at(model, start, None)
    if (z := _cushion_height(probe)) is None:
        return None
    location = arrays.transformed(model.matrix, probe.origin + probe.axes[:, 2] * z)
    up = model.matrix[:3, :3] @ probe.axes[:, 2]
    facing = -axes[:, 1] if keep_heading or not moves else None
    fit = measure_on(model, location, up, SeatUse.of(settings), facing)
    if moves or fit.surface is None:
        return Refit(location, fit, moves)
    surface, fitted = fit.surface, as_array(fit.rotation)

    def from_seat(point: Vec) -> Vec:
        return vec((fitted @ point + (location - start) * snapshot.unit) @ axes)

    back, knee, foot = map(from_seat, (surface.back, surface.knee, surface.foot))
    return Refit(
        start, SeatFit(fit.rotation, surface._replace(back=back, knee=knee, foot=foot)), False
    )


def _cushion_height(probe: SeatProbe) -> float | None:
    """Returns the Z of the cushion that a seat is on, over or sunk in."""
    size, tiny = probe.size, 1e-3 * probe.size
    if probe.below(0, 0, tiny, 2 * tiny) and not probe.above(0, 0, tiny, 0.3 * size):
        return 0.0
    heights: list[float] = []
    z = 0.45 * size
    for _ in range(8):
        if (touch := probe.below(0, 0, z, z + max(0.6 * size, 0.5))) is None:
            break
        # An underside has the top of the same cushion not far over it.
        is_top = not heights or z - touch.at > 0.4 * size
        if is_top and (touch.flatness > LEVEL or abs(touch.at) < bump(probe)):
            heights.append(touch.at)
        z = touch.at - tiny
    nearest = min(heights, key=abs, default=None)
    # In a groove, or between two slats.
    beside = (probe.below(x, y, bump(probe), 2 * bump(probe)) for x, y in _around(0.04 * size))
    if (nearest is None or abs(nearest) > bump(probe)) and any(beside):
        return 0.0
    return nearest


def _around(radius: float) -> list[tuple[float, float]]:
    return [(radius, 0.0), (-radius, 0.0), (0.0, radius), (0.0, -radius)]
