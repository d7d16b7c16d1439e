"""Finds bones from the shape of a skeleton that stands along Z and faces -Y, whatever their names."""

from __future__ import annotations

import itertools

import numpy as np

from ...core.math.arrays import Array
from ...core.skeleton.limbs import ARMS, LEGS
from .skeleton import Roles, Skeleton


def _joints(skeleton: Skeleton, chain: list[str]) -> Array:
    """Returns each bone's head, then the last one's tail. Imported rigs' other tails mean little."""
    return np.array([*(skeleton.heads[name] for name in chain), skeleton.tails[chain[-1]]])


def _leg(skeleton: Skeleton, leaf: str, height: float) -> tuple[list[str], Array] | None:
    """Returns the thigh, shin and foot in the longest steep descent toward `leaf`, and the ankle."""
    chain = skeleton.lineage(leaf)
    joints = _joints(skeleton, chain)
    steps = np.diff(joints, axis=0)
    steep = -steps[:, 2] > 0.8 * np.linalg.norm(steps, axis=1)
    groups = itertools.groupby(range(len(steps)), lambda i: bool(steep[i]))
    runs = [list(run) for is_steep, run in groups if is_steep]
    run = min(runs, key=lambda run: float(steps[run, 2].sum()), default=[])
    # A short step at either end is the way out from the pelvis, or the foot.
    for end in (0, -1):
        if len(run) > 2 and steps[run[end], 2] / steps[run, 2].sum() < 0.17:
            run.pop(end)
    if len(run) < 2 or -steps[run, 2].sum() < 0.12 * height:
        return None
    hip, ankle = run[0], run[-1] + 1
    middle = (joints[hip, 2] + joints[ankle, 2]) / 2
    knee = min(run[1:], key=lambda i: abs(joints[i, 2] - middle))
    return [chain[hip], chain[knee], *chain[ankle : ankle + 1]], joints[ankle]


def legs(skeleton: Skeleton) -> Roles:
    """Returns the bones of the two lowest legs, which must be side by side along X."""
    points = skeleton.points()
    height = float(np.ptp(points[:, 2]))
    found = [leg for leaf in skeleton.leaves() if (leg := _leg(skeleton, leaf, height))]

    def rank(leg: tuple[list[str], Array]) -> tuple[float, bool, int]:
        bones, ankle = leg
        return round(ankle[2] / height, 1), bones[0] not in skeleton.deforming, -len(bones)

    found.sort(key=rank)
    for (first, a), (second, b) in itertools.combinations(found[:12], 2):
        gap = np.abs(a - b)
        low = a[2] < points[:, 2].min() + 0.25 * height
        if low and first[0] != second[0] and gap[0] > max(0.02 * height, 3 * gap[1], 3 * gap[2]):
            left, right = (first, second) if a[0] > b[0] else (second, first)
            roles = dict(zip(LEGS[0].segments, left, strict=False))
            return roles | dict(zip(LEGS[1].segments, right, strict=False))
    return {}


def faces_backward(skeleton: Skeleton, roles: Roles) -> bool:
    """Returns whether the toes point along +Y. It is False if there is no foot."""
    foot = roles.get("left_foot")
    if foot is None:
        return False
    tips = [skeleton.tails[name] for name in skeleton.parents if foot in skeleton.lineage(name)]
    return bool(max((tip[1] - skeleton.heads[foot][1] for tip in tips), key=abs) > 1e-4)


def upper_body(skeleton: Skeleton, thighs: list[str]) -> Roles:
    """Returns the bones of the arms and head, given the thighs."""
    centre = np.mean([skeleton.heads[name] for name in thighs], axis=0)
    height = float(np.ptp(skeleton.points()[:, 2]))
    lineages = map(skeleton.lineage, skeleton.leaves())
    chains = [chain for chain in lineages if set(chain).isdisjoint(thighs)]
    roles: Roles = {}
    for limb, side in zip(ARMS, (1, -1), strict=True):
        best = 0.06 * height
        for chain in chains:
            joints = _joints(skeleton, chain) - centre
            lengths = np.linalg.norm(np.diff(joints, axis=0), axis=1)
            for i in range(len(chain) - 1):
                shoulder = joints[i, 0] * side > 0.04 * height and joints[i, 2] > 0.12 * height
                if shoulder and chain[i] in skeleton.deforming and min(lengths[i : i + 2]) > best:
                    best = min(lengths[i : i + 2])
                    roles.pop(limb.segments[2], None)
                    roles.update(zip(limb.segments, chain[i : i + 3], strict=False))
    upright = [
        name
        for chain in chains
        for name in chain[1:]
        if name in skeleton.deforming
        and abs(skeleton.heads[name][0] - centre[0]) < 0.01 * height
        and skeleton.heads[name][2] > centre[2] + 0.15 * height
        # Not a marker for the top of the head, or a bone of the face.
        and skeleton.tails[name][2] - skeleton.heads[name][2] > 0.05 * height
    ]
    if upright:
        roles["head"] = max(upright, key=lambda name: float(skeleton.heads[name][2]))
    return roles
