"""Which segment of the body each bone of a rig goes with."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ...core.skeleton.limbs import JOINED_AT
from .bindings import BoneBinding
from .skeleton import Roles, Skeleton

# The node that each segment starts from, and that a point on it is placed from.
NODE_OF = {segment: node for segment, (_, node) in JOINED_AT.items()}
NODE_OF |= {"torso": "hips", "head": "head"}


def posed_bones(roles: Roles, bindings: Mapping[str, list[BoneBinding]]) -> dict[str, str]:
    """Returns the segment of each bone that a pose puts in place, by itself or through its controls."""
    found = {bone: "torso" if role == "hips" else role for role, bone in roles.items()}
    return found | {each.bone: each.follows for group in bindings.values() for each in group}


def segment_of(skeleton: Skeleton, posed: Mapping[str, str], bone: str) -> str | None:
    """Returns the segment that carries a bone, by parents or constraints. A root bone has none."""
    name: str | None = bone
    seen = set()
    while name and name not in posed:
        seen.add(name)
        head = skeleton.heads[name]
        leaders = sorted(skeleton.leaders.get(name, set()) & skeleton.heads.keys() - seen)
        # One that it copies is where it is, unlike one that it points at.
        beside = [
            each for each in leaders if math.dist(skeleton.heads[each], head) < 0.01 * skeleton.size
        ]
        name = beside[0] if beside else skeleton.parents[name]
        if name in seen:
            return None
    return posed[name] if name else None
