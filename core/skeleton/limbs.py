"""The limbs of a humanoid, and the roles that a rig's bones can have."""

from __future__ import annotations

from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import FACING, Vec


class Limb(NamedTuple):
    nodes: tuple[str, str, str]  # Root, middle and end.
    segments: tuple[str, str, str]  # What starts at each of those.
    bend: Vec  # Which way its middle joint points when it stands at rest.


LEGS, ARMS = (
    tuple(
        Limb(
            (f"{side}_{nodes[0]}", f"{side}_{nodes[1]}", f"{side}_{nodes[2]}"),
            (f"{side}_{parts[0]}", f"{side}_{parts[1]}", f"{side}_{parts[2]}"),
            bend,
        )
        for side in ("left", "right")
    )
    for nodes, parts, bend in (
        (("hip", "knee", "foot"), ("thigh", "shin", "foot"), FACING),
        (("shoulder", "elbow", "hand"), ("upper_arm", "forearm", "hand"), tf.Y),
    )
)
LIMBS = LEGS + ARMS

# What a bone can be. Each limb's roles are also the names of its segments in a posture.
ROLES = ("hips", "chest", "head", *(part for limb in LIMBS for part in limb.segments))
