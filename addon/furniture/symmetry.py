"""The upright plane that a model is mirrored in. A round chair has no other sign of its front."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...core.math import arrays
from ...core.math.arrays import Array
from .model import ModelMesh
from .probe import SeatProbe

_SAMPLES = 60
# As fractions of the model's size.
_LEAST_LEAN, _TOLERANCE = 0.015, 0.012


class Mirror(NamedTuple):
    """A plane of symmetry, in a probe's frame."""

    angle: (
        float  # The turn (radians) that points the probe's +Y along it, to the model's high side.
    )
    point: Array  # In the shape's space.


def mirror_of(probe: SeatProbe) -> Mirror | None:
    """Returns a model's one plane of symmetry, or None if it has none or is alike all round."""
    found = _plane(probe.shape, tuple(probe.axes[:, 2].tolist()))
    if found is None:
        return None
    x, y, _ = found[0] @ probe.axes
    angle = math.atan2(-x, y)
    square = round(angle / (math.pi / 2)) * math.pi / 2
    return Mirror(square if abs(angle - square) < math.radians(1.5) else angle, found[1])


@functools.lru_cache(maxsize=8)
def _plane(shape: ModelMesh, up: tuple[float, ...]) -> tuple[Array, Array] | None:
    """Returns the level direction in which a shape rises, and its middle, if it is mirrored about those."""
    corners = shape.corners
    sides = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas, centres = np.linalg.norm(sides, axis=1), corners.mean(1)
    if not areas.any():
        return None
    shares = areas / areas.sum()
    middle = shares @ centres
    # Over the middles of its edges a triangle's moments are exact, however a face was split.
    points = (corners + np.roll(corners, 1, axis=1)) / 2 - middle
    heights = points @ up
    moment = shares @ (points * heights[..., None]).mean(1)
    lean = moment - (moment @ up) * np.array(up)
    if np.linalg.norm(lean) <= _LEAST_LEAN * shape.size * math.sqrt(max(moment @ up, 0)):
        return None
    left = arrays.normalised(arrays.cross(lean, np.array(up)))
    tried = centres[np.searchsorted(shares.cumsum(), (np.arange(_SAMPLES) + 0.5) / _SAMPLES)]
    images = tried - 2 * ((tried - middle) @ left)[:, None] * left
    nearest, reach = shape.tree(middle).find_nearest, _TOLERANCE * shape.size
    met = sum(nearest(Vector(each), reach)[0] is not None for each in images.tolist())
    return (lean, middle) if met >= 0.85 * _SAMPLES else None
