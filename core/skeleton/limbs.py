"""The limbs of a humanoid, and the roles that a rig's bones can have."""

from __future__ import annotations

from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import FACING, Vec


class Limb(NamedTuple):
    nodes: tuple[str, str, str]  # Root, middle and end.
    segments: tuple[str, str, str]  # What starts at each of those.
    bend: Vec  # Which way its middle joint points when it stands at rest.


def _limbs(nodes: str, segments: str, bend: Vec) -> tuple[Limb, ...]:
    """Returns the left limb and the right."""

    def named(side: str, names: str) -> tuple[str, str, str]:
        root, middle, end = (f"{side}_{name}" for name in names.split())
        return root, middle, end

    return tuple(Limb(named(side, nodes), named(side, segments), bend) for side in _SIDES)


_SIDES = "left", "right"
LEGS = _limbs("hip knee foot", "thigh shin foot", FACING)
ARMS = _limbs("shoulder elbow hand", "upper_arm forearm hand", tf.Y)
LIMBS = LEGS + ARMS

TRUNK = ("torso", "spine", "chest")
# Each segment but the torso, after the one that it hangs from: that one, and the node that joins them.
JOINED_AT = {"spine": ("torso", "waist"), "chest": ("spine", "chest"), "head": ("chest", "neck")}
JOINED_AT |= {
    segment: (parent, node)
    for limb in LIMBS
    for segment, parent, node in zip(
        limb.segments,
        ("torso" if limb in LEGS else "chest", *limb.segments[:2]),
        limb.nodes,
        strict=True,
    )
}

# What a bone can be. Each limb's roles are also the names of its segments in a pose.
ROLES = ("hips", "chest", "head", *(part for limb in LIMBS for part in limb.segments))
