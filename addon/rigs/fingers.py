"""Finds a hand's fingers, by name or else by shape, and how each of their bones bends to close it."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import Vec, vec
from ...core.skeleton.hands import CLOSED_ANGLE, FINGERS, usual_palm
from ...core.skeleton.limbs import ARMS
from .skeleton import Roles, Skeleton

_FINGER = re.compile(r"thumb|index|middle|ring|pink|little|finger|digit", re.IGNORECASE)
_THUMB = re.compile(r"thumb|finger0", re.IGNORECASE)
_PALM = re.compile(r"palm|carpal", re.IGNORECASE)
# What else is hung on a hand.
_OTHER = re.compile(
    r"slot|socket|attach|weapon|sword|shield|gun|prop|item|twist|pole|target|(?<![a-z])ik|^MCH-",
    re.IGNORECASE,
)
# How far (degrees) each joint is bent in a closed hand, by how many the finger has.
_BENDS = {1: (80,), 2: (60, 85), 3: (50, 75, 45)}
_THUMB_BENDS = (30, 20, 30)


class Knuckle(NamedTuple):
    """A finger's bone, and the axis that it bends about, in the skeleton's space."""

    bone: str
    axis: Vec
    share: float  # Of the angle by which the hand is closed.


class HandBones(NamedTuple):
    """A hand that has fingers."""

    palm: Vec  # Which way that faces at rest.
    knuckles: list[Knuckle]


def find_hands(skeleton: Skeleton, roles: Roles) -> dict[str, HandBones]:
    """Returns each hand that has fingers, by their name in a pose. The skeleton stands facing -Y."""
    hands = {}
    for arm in ARMS:
        upper, lower, hand = (roles.get(role) for role in arm.segments)
        if upper and hand:
            wrist = skeleton.heads[hand]
            along = arrays.normalised(wrist - skeleton.heads[lower or upper])
            side = math.copysign(1, skeleton.heads[upper][0])
            if found := _hand(skeleton, hand, along, side):
                hands[FINGERS[arm]] = found
    return hands


def _hand(skeleton: Skeleton, hand: str, along: Array, side: float) -> HandBones | None:
    chains, heads = _chains(skeleton, hand), skeleton.heads
    thumb = _thumb(skeleton, chains, heads[hand], along)
    fingers = [chain for chain in chains if chain is not thumb]
    fingers = [chain for chain in fingers if (heads[chain[0]] - heads[hand]) @ along > 0]
    if not fingers:
        return None
    bases = np.array([heads[chain[0]] for chain in fingers])
    along = arrays.normalised(bases.mean(0) - heads[hand])
    palm = np.array(usual_palm(vec(along), side))
    # Across the knuckles, toward the thumb.
    across = heads[thumb[-1]] - bases.mean(0) if thumb else arrays.cross(palm, along) * side
    if len(fingers) > 1:
        widest = max((a - b for a in bases for b in bases), key=lambda way: float(way @ way))
        across = widest * math.copysign(1, widest @ across)
    if (normal := arrays.normalised(arrays.cross(along, across) * side)).any():
        palm = normal
    knuckles = [each for chain in fingers for each in _curl(skeleton, chain, along, palm)]
    if thumb:
        over_palm = palm / 2 - arrays.cross(palm, along) * side
        ways = zip(_directions(skeleton, thumb), (palm, over_palm, over_palm), strict=False)
        for name, (way, toward), bend in zip(thumb, ways, _THUMB_BENDS, strict=False):
            axis = vec(arrays.normalised(arrays.cross(way, toward)))
            knuckles.append(Knuckle(name, axis, math.radians(bend) / CLOSED_ANGLE))
    return HandBones(
        vec(palm), [each._replace(bone=_control(skeleton, each.bone)) for each in knuckles]
    )


def _chains(skeleton: Skeleton, hand: str) -> list[list[str]]:
    """Returns the bones of each finger or thumb, from its knuckle, and at most three."""
    under = [name for name in skeleton.parents if skeleton.is_under(name, hand)]
    # A generated Rigify rig has each finger several times over.
    prefix = "ORG-" if hand.startswith("ORG-") else ""
    under = [name for name in under if name.startswith(prefix) and not _OTHER.search(name)]
    named = [name for name in under if _FINGER.search(name)]
    usable = named or [name for name in under if name in skeleton.deforming]
    usable = [name for name in usable if not _PALM.search(name)]
    lineages = [[each for each in skeleton.lineage(name) if each in usable] for name in usable]
    whole = [one for one in lineages if not any(one[-1] in other[:-1] for other in lineages)]
    chains = []
    for lineage in whole:
        chain = [name for name in lineage if sum(name in other for other in whole) == 1]
        if len(chain) > 3:
            wrist, first, second = (skeleton.heads[name] for name in (hand, *chain[:2]))
            is_in_palm = math.dist(wrist, first) < math.dist(first, second)
            chain = chain[1:] if is_in_palm and not _THUMB.search(chain[0]) else chain
        chains.append(chain[:3])
    # With no name to go by, one or two loose bones are more likely to carry something.
    return chains if named or len(chains) > 2 else [chain for chain in chains if len(chain) > 1]


def _thumb(
    skeleton: Skeleton, chains: list[list[str]], wrist: Array, along: Array
) -> list[str] | None:
    """Returns the chain that is called a thumb, or else the one that starts well short of the others."""
    if named := [chain for chain in chains if _THUMB.search(chain[0])]:
        return named[0]
    starts = sorted(((skeleton.heads[chain[0]] - wrist) @ along, chain) for chain in chains)
    return starts[0][1] if len(starts) > 1 and starts[0][0] < 0.75 * starts[1][0] else None


def _directions(skeleton: Skeleton, chain: list[str]) -> list[Array]:
    """An importer guesses at tails, so a last bone is taken to go on as the one before."""
    joints = [skeleton.heads[name] for name in chain]
    ways = list(np.diff(joints, axis=0)) or [skeleton.tails[chain[0]] - joints[0]]
    return [arrays.normalised(way) for way in (*ways, ways[-1])][: len(chain)]


def _curl(skeleton: Skeleton, chain: list[str], along: Array, palm: Array) -> list[Knuckle]:
    """Bends a finger toward the palm, by as much as it isn't bent already."""
    axis, knuckles, before = arrays.normalised(arrays.cross(along, palm)), [], 0.0
    ways = _directions(skeleton, chain) if len(chain) > 1 else [along]
    for name, way, bend in zip(chain, ways, _BENDS[len(chain)], strict=True):
        angle = math.atan2(way @ palm, way @ along)
        left = max(math.radians(bend) - (angle - before), 0.0)
        knuckles.append(Knuckle(name, vec(axis), left / CLOSED_ANGLE))
        before = angle
    return knuckles


def _control(skeleton: Skeleton, bone: str) -> str:
    """Returns the bone that an animator would turn to bend this one."""
    control = bone.removeprefix("ORG-")
    return control if control in skeleton.parents else bone
