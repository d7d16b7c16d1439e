"""How a character leans on its way into a seat, to keep its head clear of a roof."""

from __future__ import annotations

import math

import numpy as np

from ..math import transform as tf
from ..math.arrays import Array
from ..math.transform import ZERO, Vec
from .climb_paths import Obstacles

_ANGLES, _DIRECTIONS = (15, 30, 45, 60, 75), 12
_LEANS = [ZERO] + [
    tf.scaled((math.cos(way), math.sin(way), 0.0), math.radians(angle))
    for angle in _ANGLES
    for way in np.linspace(0, math.tau, _DIRECTIONS, endpoint=False).tolist()
]
# Against a radian of leaning: a radian of change squared, all its room lacking, and being cut through.
_CHANGE, _SQUEEZE, _THROUGH = 6.0, 4.0, 8.0


def leans_along(space: Obstacles, trunks: list[tuple[Vec, Vec]], radius: float) -> Array:
    """Returns a rotation vector for each pelvis and head in turn, which are level and zero at the ends."""
    costs = np.array([_costs(space, *trunk, radius) for trunk in trunks])
    costs[[0, -1], 1:] = np.inf
    leans = np.array(_LEANS)
    changes = _CHANGE * ((leans[:, None] - leans) ** 2).sum(axis=2)
    total, came_from = costs[0], []
    for row in costs[1:]:
        options = total[:, None] + changes
        came_from.append(options.argmin(axis=0))
        total = options.min(axis=0) + row
    chosen = [0]
    for row in reversed(came_from):
        chosen.append(row[chosen[-1]])
    found = leans[chosen[::-1]]
    found[1:-1] = (found[:-2] + 2 * found[1:-1] + found[2:]) / 4
    return np.asarray(found)


def _costs(space: Obstacles, pelvis: Vec, head: Vec, radius: float) -> list[float]:
    """Returns how bad each lean would be."""
    back, costs = tf.sub(head, pelvis), []
    for lean in _LEANS:
        leaning = tf.rotate(tf.from_rotation_vector(lean), back)
        chest, top = tf.add(pelvis, leaning, 0.6), tf.add(pelvis, leaning)
        lacking = 2 - (space.gap(chest, radius) + space.gap(top, radius)) / radius
        is_cut = space.ray(pelvis, top) < math.inf
        costs.append(tf.length(lean) + _SQUEEZE * lacking + _THROUGH * is_cut)
    return costs
