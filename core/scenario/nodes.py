"""The named places on a character."""

from __future__ import annotations

from ..math.transform import Vec
from ..settings.value_types import Choice

NODES = {
    "root": "The point between the feet",
    "feet": "The soles",
    "hips": "The point that rests on a cushion",
    "head": "The middle of the head",
    "view": "Between the eyes",
    "ground_projected_head": "The point on the ground under the head",
}
# Where the skeleton's joints usually are at rest, as factors of the height: sideways, then up.
_LIMB_JOINTS = {
    "hip": (0.05, 0.525), "knee": (0.05, 0.285), "foot": (0.05, 0.04),
    "shoulder": (0.11, 0.81), "elbow": (0.13, 0.635), "hand": (0.15, 0.485),
}  # fmt: skip
JOINTS: dict[str, Vec] = {
    "waist": (0.0, 0.0, 0.59),
    "chest": (0.0, 0.0, 0.72),
    "neck": (0.0, 0.0, 0.87),
    **{
        f"{side}_{joint}": (sign * x, 0.0, z)
        for side, sign in (("left", 1), ("right", -1))
        for joint, (x, z) in _LIMB_JOINTS.items()
    },
}
_LIMB_NODES = {"hand": "wrist", "elbow": "elbow", "knee": "knee", "foot": "ankle"}
# The nodes that pose filters can move.
BODY_NODE = Choice(
    head="The middle of the head",
    chest="The chest",
    hips="The point that rests on a cushion",
    **{
        f"{side}_{part}": f"The {side} {joint}"
        for part, joint in _LIMB_NODES.items()
        for side in ("left", "right")
    },
)
ANY_NODE = Choice(**dict.fromkeys((*NODES, *JOINTS), ""))
