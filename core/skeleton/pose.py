"""A skeleton's pose.

Everything is in the character's own frame, before its scale. A pose moves each segment of the body
rigidly from where it is at rest, so it fits any rig, whatever the axes of its bones. It is solved as
a `SkeletonPose`, and blended and recorded as a `LocalPose`, in which no joint can come apart.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..math import transform as tf
from ..math.transform import IDENTITY, ZERO, Pose, Quat, Vec, rotate, sub
from ..scenario.characters import CharacterSettings
from .limbs import JOINED_AT, LIMBS, TRUNK

SEGMENT_OF = {node: part for limb in LIMBS for node, part in zip(*limb[:2], strict=True)}
SEGMENT_OF |= {"hips": "torso", "waist": "spine", "chest": "chest", "neck": "chest"}
SEGMENT_OF |= {"head": "head", "view": "head"}

# Each held segment's turn at its joint, in the axes that the character has at rest. The torso has
# the pelvis's shift too. A pose that holds anything holds all of `TRUNK`, and a limb is held whole.
LocalPose = dict[str, Pose]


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
        moved = self.move_of(SEGMENT_OF[name]) if name in SEGMENT_OF else IDENTITY
        return Pose(moved.point(self.character.node(name)), moved.rotation)

    def move_of(self, segment: str) -> Pose:
        """Returns a segment's move from rest. One that isn't held goes with the one that it hangs from."""
        while segment not in self.segments and segment in JOINED_AT:
            segment = JOINED_AT[segment][0]
        return self.segments.get(segment, IDENTITY)

    def local(self) -> LocalPose:
        """Returns the same pose as a turn at each joint."""
        if not self.segments:
            return {}
        torso, pelvis = self.move_of("torso"), pelvis_of(self.character)
        local = dict.fromkeys(TRUNK, IDENTITY)
        local["torso"] = Pose(sub(torso.point(pelvis), pelvis), torso.rotation)
        for segment, move in self.segments.items():
            if segment != "torso":
                above = self.move_of(JOINED_AT[segment][0]).rotation
                local[segment] = Pose(ZERO, tf.multiply(tf.inverse(above), move.rotation))
        return local

    @classmethod
    def from_local(cls, character: CharacterSettings, local: LocalPose) -> SkeletonPose:
        """Returns the pose that has these turns at its joints, with every weight 1."""
        pose = cls(character)
        if torso := local.get("torso"):
            pelvis = pelvis_of(character)
            centre = tf.add(pelvis, torso.position)
            pose.segments["torso"] = about_node(centre, torso.rotation, pelvis)
        for segment, (parent, node) in JOINED_AT.items():
            if turn := local.get(segment):
                above, joint = pose.move_of(parent), character.node(node)
                rotation = tf.multiply(above.rotation, turn.rotation)
                at = above.point(tf.add(joint, turn.position))
                pose.segments[segment] = about_node(at, rotation, joint)
        pose.weights = dict.fromkeys(pose.segments, 1.0)
        return pose


def pelvis_of(character: CharacterSettings) -> Vec:
    """Returns the point between the hip joints at rest, about which the torso turns."""
    return tf.lerp(character.node("left_hip"), character.node("right_hip"), 0.5)


def about_node(point: Vec, rotation: Quat, node: Vec) -> Pose:
    """Returns the transform that has `rotation` and brings `node` to `point`."""
    return Pose(sub(point, rotate(rotation, node)), rotation)
