"""A skeleton's pose.

Everything is in the character's own frame, before its scale. A pose moves each segment of the body
rigidly from where it is at rest, so it fits any rig, whatever the axes of its bones.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..math.transform import IDENTITY, Pose, Quat, Vec, rotate, sub
from ..scenario.characters import CharacterSettings
from .limbs import LIMBS

_SEGMENT_OF = {node: part for limb in LIMBS for node, part in zip(*limb[:2], strict=True)}
_SEGMENT_OF |= {"hips": "torso", "chest": "torso", "neck": "torso", "head": "head", "view": "head"}


class NodeTarget(NamedTuple):
    """Where a node is wanted."""

    position: Vec
    rotation: Quat | None = None  # From rest. None leaves it to follow the limb.


Targets = Mapping[str, NodeTarget]  # By the node's name.


@dataclass
class SkeletonPose:
    """How each segment is moved from rest (`segments`), and how strongly it is held there (`weights`).

    A weight runs from 0, the rig's own animation, to 1. A segment that isn't listed isn't held.
    """

    character: CharacterSettings = field(repr=False)
    segments: dict[str, Pose] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)

    def node(self, name: str) -> Pose:
        """Returns a node's position (m) and its rotation from rest, as if every weight were 1."""
        torso = self.segments.get("torso", IDENTITY)
        moved = self.segments.get(_SEGMENT_OF[name], torso) if name in _SEGMENT_OF else IDENTITY
        return Pose(moved.point(self.character.node(name)), moved.rotation)


def about_node(point: Vec, rotation: Quat, node: Vec) -> Pose:
    """Returns the transform that has `rotation` and brings `node` to `point`."""
    return Pose(sub(point, rotate(rotation, node)), rotation)
