"""Which way a skeleton stands, and whether it stands as a humanoid does."""

from __future__ import annotations

import math

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.skeleton.limbs import LEGS
from . import shape
from .skeleton import Roles, Skeleton

_UP = np.array([0.0, 0.0, 1.0])


def has_legs(roles: Roles) -> bool:
    return all(limb.segments[0] in roles for limb in LEGS)


def _pelvis_and_ankles(skeleton: Skeleton, roles: Roles) -> tuple[Array, Array]:
    legs = [skeleton.joints(limb, roles) for limb in LEGS]
    pelvis, _, ankles = np.mean(legs, axis=0)
    return pelvis, ankles


def axes(skeleton: Skeleton, roles: Roles, mirrored: bool = False) -> Array:
    """Returns the skeleton's left, back and up, as a matrix's columns, going by its legs and head."""
    if not has_legs(roles):
        return np.eye(3)
    pelvis, ankles = _pelvis_and_ankles(skeleton, roles)
    standing = arrays.normalised(pelvis - ankles)
    if "head" in roles:
        up = arrays.normalised(skeleton.heads[roles["head"]] - pelvis)
    else:
        up = standing if standing[2] > 0.85 else arrays.normalised(skeleton.extent.mean(0) - ankles)
    nearest = np.round(up)
    if up[2] > 0.85 or (standing[2] > 0.85 and abs(up[2]) > 0.3):
        up = _UP
    elif np.abs(up).max() > 0.97:  # It was built along another axis.
        up = nearest
    left = skeleton.heads[roles["left_thigh"]] - skeleton.heads[roles["right_thigh"]]
    left = arrays.normalised(left - up * (up @ left)) * (-1 if mirrored else 1)
    if not (left.any() and up.any()) or (left[0] > 0.999 and up[2] == 1):
        return np.eye(3)
    return np.column_stack([left, arrays.cross(up, left), up])


def seen_along(skeleton: Skeleton, columns: Array) -> Skeleton:
    """Returns a skeleton in the frame that has these axes."""
    matrix = np.eye(4)
    matrix[:3, :3] = columns.T
    return skeleton.moved(matrix)


def unlike_a_humanoid(skeleton: Skeleton, roles: Roles) -> str:
    """Returns why a skeleton that stands on these legs is no humanoid, or ""."""
    pelvis, ankles = _pelvis_and_ankles(skeleton, roles)
    if arrays.normalised(pelvis - ankles)[2] < 0.6:
        return ""  # It doesn't stand on them.
    legs = {role: name for role, name in roles.items() if role != "head"}
    standing = seen_along(skeleton, axes(skeleton, legs))
    if others := shape.legs(standing, [roles[limb.segments[0]] for limb in LEGS]):
        (first, soles), (second, _) = (_pelvis_and_ankles(standing, r) for r in (legs, others))
        is_level = abs(second[2] - first[2]) < 0.6 * (first[2] - soles[2])
        if is_level and math.dist(first[:2], second[:2]) > 0.6 * math.dist(first, soles):
            return "it stands on four legs"
    if "head" in roles and arrays.normalised(skeleton.heads[roles["head"]] - pelvis)[2] < 0.55:
        return f'its head, "{roles["head"]}", is ahead of its hips, and not above them'
    _, length, height = np.ptp(standing.extent, axis=0)
    if "head" not in roles and skeleton.flesh and length > 1.7 * height:
        return "it is far longer than it is tall"
    return ""
