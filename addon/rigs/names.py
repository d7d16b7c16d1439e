"""Finds bones by the names that Rigify, Mixamo, Unreal, VRM and most hand-made rigs use."""

from __future__ import annotations

import re

from ...core.skeleton.limbs import LIMBS
from .skeleton import Roles, Skeleton

# The best name first.
_WORDS = {
    "hips": ("hips", "pelvis", "hip"),
    "head": ("head",),
    "thigh": ("thigh", "upleg", "upperleg", "legupper"),
    "shin": ("shin", "lowerleg", "leglower", "calf", "leg", "knee"),
    "foot": ("foot", "ankle"),
    "upper_arm": ("upperarm", "armupper", "arm"),
    "forearm": ("forearm", "lowerarm", "armlower", "elbow"),
    "hand": ("hand", "wrist"),
}
_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
_NOISE = {
    "mixamorig", "j", "bip", "c", "def", "org", "cc", "base", "b", "bone", "jnt", "joint", "bn",
}  # fmt: skip


def _parse(name: str) -> tuple[str, str]:
    """Returns a bone name's side and word: ("left", "upleg") from "mixamorig:LeftUpLeg"."""
    found = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", re.split(r"[:|]", name)[-1])
    words = [word.lower() for word in found if word.lower() not in _NOISE]
    side = next((_SIDES[word] for word in words if word in _SIDES), "")
    return side, "".join(word for word in words if word not in _SIDES)


def is_generated_rigify(skeleton: Skeleton) -> bool:
    """Returns whether it is a rig that Rigify generated, and not its metarig."""
    return "torso" in skeleton.parents and any(name.startswith("ORG-") for name in skeleton.parents)


def by_name(skeleton: Skeleton) -> Roles:
    """Returns the bone for each role that the bones' names give away."""
    rigify = is_generated_rigify(skeleton)
    named: dict[tuple[str, str], list[str]] = {}
    # Nearest the root first, so that "thigh.L" comes before its twist bone "thigh.L.001".
    for name in sorted(skeleton.parents, key=lambda name: len(skeleton.lineage(name))):
        if not rigify or name.startswith("ORG-"):
            named.setdefault(_parse(name), []).append(name)

    def candidates(side: str, part: str) -> list[str]:
        return [name for word in _WORDS[part] for name in named.get((side, word), ())]

    roles = {part: found[0] for part in ("hips", "head") if (found := candidates("", part))}
    for limb in LIMBS:
        upper, lower, end = (candidates(*role.split("_", 1)) for role in limb.segments)
        pairs = [(a, b) for a in upper for b in lower if skeleton.is_under(b, a)]
        if pairs:
            chain = [*pairs[0], *[name for name in end if skeleton.is_under(name, pairs[0][1])][:1]]
            roles.update(zip(limb.segments, chain, strict=False))
    if rigify:
        controls = {"hips": "torso", "chest": "chest", "head": "head"}
        roles.update({role: name for role, name in controls.items() if name in skeleton.parents})
    return roles
