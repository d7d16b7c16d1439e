"""Finds bones by the names that Rigify, Mixamo, Unreal, VRM and most hand-made rigs use."""

from __future__ import annotations

import functools
import re

from .skeleton import Skeleton

# The best name first.
_WORDS = {
    "hips": ("hips", "pelvis", "hip"),
    "chest": ("upperchest", "chest"),
    "head": ("head",),
    "thigh": ("thigh", "upleg", "upperleg", "legupper", "legup", "femur", "hip"),
    "shin": ("shin", "lowerleg", "leglower", "lowleg", "leglow", "calf", "tibia", "leg", "knee"),
    "foot": ("foot", "ankle"),
    "upper_arm": ("upperarm", "armupper", "uparm", "humerus", "arm", "shldr", "shoulder"),
    "forearm": ("forearm", "lowerarm", "armlower", "lowarm", "radius", "elbow"),
    "hand": ("hand", "wrist", "fist"),
    "leg": ("leg", "thigh", "upleg", "upperleg", "legupper"),
    "arm": ("arm", "upperarm", "armupper"),
}
_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
_NOISE = {
    "mixamorig", "j", "bip", "c", "def", "org", "cc", "base", "b", "bone", "jnt", "joint", "bn",
    "bend", "stretch", "x", "skeleton",
}  # fmt: skip


@functools.lru_cache(maxsize=4096)
def _parse(name: str) -> tuple[str, str]:
    """Returns a bone name's side and word: ("left", "upleg") from "mixamorig:LeftUpLeg"."""
    found = re.findall(
        r"[Ll]eft|[Rr]ight|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", re.split(r"[:|]", name)[-1]
    )
    words = [word.lower() for word in found if word.lower() not in _NOISE]
    side = next((_SIDES[word] for word in words if word in _SIDES), "")
    return side, "".join(word for word in words if word not in _SIDES)


def is_generated_rigify(skeleton: Skeleton) -> bool:
    """Returns whether it is a working Rigify rig: not its metarig, nor an export without constraints."""
    return "torso" in skeleton.parents and any(name.startswith("ORG-") for name in skeleton.leaders)


def named(skeleton: Skeleton, part: str, side: str = "") -> list[str]:
    """Returns the bones whose names say that they are this part of the body, the likeliest first."""
    words, prefix = _WORDS[part], "ORG-" if is_generated_rigify(skeleton) else ""
    found = [
        name
        for name in skeleton.parents
        if _parse(name)[0] == side and _parse(name)[1] in words and name.startswith(prefix)
    ]

    def rank(name: str) -> tuple[bool, int, int]:
        works = any(name in skeleton.lineage(each) for each in found if each in skeleton.working)
        # Nearest the root first, so that "thigh.L" comes before its twist bone "thigh.L.001".
        return not works, words.index(_parse(name)[1]), len(skeleton.lineage(name))

    return sorted(found, key=rank)
