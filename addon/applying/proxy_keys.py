"""A proxy's values on whole frames, read from its keys with no evaluation."""

from __future__ import annotations

import numpy as np
from bpy.types import FCurve, Object

from ...core.math import arrays
from ...core.math.arrays import Array
from ..blender.animation import all_curves
from ..preview import links


def sampled(curve: FCurve, times: Array) -> Array:
    """Returns one of the preview's curves at the times of whole frames."""
    points = np.empty(len(curve.keyframe_points) * 2, np.float32)
    curve.keyframe_points.foreach_get("co", points)
    # A step has a key on the frame after it, so on whole frames every curve is lines.
    return np.asarray(np.interp(times.astype(np.float32), points[::2], points[1::2]))


def values_of(proxy: Object, path: str, times: Array) -> Array:
    """Returns a row of one of a proxy's vectors for each time, or one row if it has no keys."""
    curves = [curve for curve in all_curves(proxy) if curve.data_path == path]
    values = np.tile(getattr(proxy, path)[:], (len(times) if curves else 1, 1))
    for curve in curves:
        values[:, curve.array_index] = sampled(curve, times)
    return values


def rotations_of(proxy: Object, times: Array) -> Array:
    """Returns `values_of` its quaternion, as unit x, y, z and w."""
    return arrays.normalised(values_of(proxy, "rotation_quaternion", times)[:, [1, 2, 3, 0]])


def weights_of(target: Object, times: Array) -> Array:
    """Returns how strongly a constraint's target holds its owner at each time."""
    holder = links.weight_holder(target)
    if holder is None:
        return np.ones(len(times))
    for curve in all_curves(holder):
        if curve.data_path == f'["{links.WEIGHT}"]':
            return sampled(curve, times)
    return np.full(len(times), float(holder[links.WEIGHT]))
