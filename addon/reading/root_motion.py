"""How far a rig's own animation takes it from its object, as in motion capture.

Everything is in the character's own space, in metres, with a row for each moment.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.characters import CharacterSettings
from ...core.skeleton.pose import pelvis_of
from ..scene.character_metrics import Rig
from ..scene.control import HIPS_SLACK
from ..scene.matrices import as_array

# As factors of the height: how far a root may lunge in a clip that is in place, and what is a climb.
_ROOT_SLACK, _CLIMB = 0.25, 0.15
_LOW = 0.15  # A bone above the hips is a root if it is this near the ground at rest.
_FLIGHT = 1.0  # Seconds. Feet that are up for longer than this are standing on something.
_STRIDE = 1.0  # Seconds, over which the hips' twisting evens out.
_FEET = ("left_foot", "right_foot")


class Travel(NamedTuple):
    """Where the point between the feet is, as upright matrices, and what takes it there."""

    matrices: Array
    mover: str | None  # In words. None if it is away from the object, but stays there.


def bones_to_follow(character: CharacterSettings, rig: Rig) -> dict[str, str]:
    """Returns the bones that show a rig's travel: its "root", "hips" and feet, as far as it has them."""
    bones = rig.item.obj.data.bones
    found = {role: rig.roles[role] for role in ("hips", *_FEET) if role in rig.roles}
    if "hips" in found:
        above = bones[found["hips"]].parent_recursive
    else:
        above = [bone for bone in bones if bone.parent is None and bone.children][:1]
    for bone in above:
        if abs((rig.to_character @ as_array(bone.matrix_local))[2, 3]) < _LOW * character.height:
            return {**found, "root": bone.name}
    return found


def find_travel(
    character: CharacterSettings, times: Array, moves: Mapping[str, Array]
) -> Travel | None:
    """Returns a rig's travel, or None if it stays on its object.

    `moves` has the move from rest of the "rig" itself, and of each of `bones_to_follow`.
    """
    height, root = character.height, moves.get("root", moves["rig"])
    place, heading, mover = np.zeros((len(times), 3)), np.zeros(len(times)), None
    climbs = np.ptp(_ground_under(root[:, 2, 3], times)) > _CLIMB * height
    if climbs or _span(root[:, :2, 3]) > _ROOT_SLACK * height:
        place, heading = root[:, :3, 3], _heading(root)
        mover = "its root bone" if _span(moves["rig"].reshape(len(times), -1)) < 1e-4 else "its rig"
    if "hips" in moves:
        pelvis = np.array([*pelvis_of(character), 1.0])
        under = (moves["hips"] @ pelvis)[:, :3] - pelvis[:3]
        feet = [(moves[foot] @ (*character.node(foot), 1))[:, 2] - character.node(foot)[2]
                for foot in _FEET if foot in moves]  # fmt: skip
        under[:, 2] = _ground_under(np.min(feet or [under[:, 2]], axis=0), times)
        # Lying or sitting puts the feet a little off the floor, so only a real climb counts.
        if np.abs(under[:, 2] - place[:, 2]).max() < _CLIMB * height:
            under[:, 2] = place[:, 2]
        if np.linalg.norm(under - place, axis=1).max() > HIPS_SLACK * height:
            mover = mover or ("its hips bone" if _span(under) > HIPS_SLACK * height else None)
            return Travel(_upright(under, _evened(_heading(moves["hips"]), times)), mover)
    return Travel(_upright(place, heading), mover) if mover else None


def _span(points: Array) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0)))


def _heading(moves: Array) -> Array:
    """Returns the angle about Z, going by the sideways axis, which bowing or lying down doesn't turn."""
    return np.unwrap(np.arctan2(moves[:, 1, 0], moves[:, 0, 0]))


def _upright(places: Array, headings: Array) -> Array:
    matrices = np.tile(np.eye(4), (len(places), 1, 1))
    zeros = np.zeros(len(places))
    turns = np.column_stack([zeros, zeros, np.sin(headings / 2), np.cos(headings / 2)])
    matrices[:, :3, :3], matrices[:, :3, 3] = arrays.to_matrix(turns), places
    return matrices


def _ground_under(soles: Array, times: Array) -> Array:
    """Returns the height of the lower sole without its hops. Steps and slopes are kept."""
    starts = np.searchsorted(times, times - _FLIGHT / 2)
    ends = np.searchsorted(times, times + _FLIGHT / 2, "right")
    windows = np.column_stack([starts, ends]).ravel()
    lowest = np.minimum.reduceat(np.append(soles, 0), windows)[::2]
    return np.asarray(np.maximum.reduceat(np.append(lowest, 0), windows)[::2])


def _evened(values: Array, times: Array) -> Array:
    """Returns each value's mean over a stride, or over as much as fits on both sides of it."""
    half = np.minimum(_STRIDE / 2, np.minimum(times - times[0], times[-1] - times))
    sums = np.append(0, np.cumsum(np.diff(times) * (values[1:] + values[:-1]) / 2))
    within = np.interp(times + half, times, sums) - np.interp(times - half, times, sums)
    return np.where(half > 1e-6, within / np.maximum(2 * half, 1e-6), values)
