"""A character's own pose, which shows wherever nothing holds it."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ..math import transform as tf
from ..math.transform import IDENTITY, Pose
from ..scenario.characters import CharacterSettings
from ..scenario.clips import BONE, SEGMENTS
from .blending import SegmentKey
from .clips import ClipPlayer
from .ik import pose_limb
from .limbs import ARMS
from .pose import LocalPose, NodeTarget, SkeletonPose


class OwnPose:
    """Plays a character's `animation` or, with none, the tracks of its hands."""

    def __init__(self, character: CharacterSettings) -> None:
        self._character = character
        self._player = ClipPlayer(character.animation) if character.animation else None
        self._time, self._local = math.nan, LocalPose()

    def at(self, time: float) -> LocalPose:
        """Returns the pose at a time in seconds. What it leaves out is at rest."""
        if time != self._time:
            self._time = time
            self._local = self._player.pose_at(time) if self._player else self._tracked(time)
        return self._local

    def _tracked(self, time: float) -> LocalPose:
        character, pose, shifts = self._character, SkeletonPose(self._character), {}
        for arm in ARMS:
            if track := character.node_tracks.get(arm.nodes[2]):
                target = NodeTarget(*track.pose_at(time, tf.NO_ROTATION))
                rest = [character.node(node) for node in arm.nodes]
                pose.segments |= pose_limb(arm, rest, rest, arm.bend, {arm.nodes[2]: target})
                forearm, hand = arm.segments[1:]
                reached = pose.segments[forearm].inverse().point(target.position)
                shifts[hand] = tf.sub(reached, rest[2])
        local = pose.local()
        return local | {hand: Pose(shift, local[hand].rotation) for hand, shift in shifts.items()}

    def under(self, keys: Mapping[str, SegmentKey], time: float) -> LocalPose:
        """Returns every segment's turn as it is drawn: its own, blended with its key by that's weight."""
        own, unbending, local = self.at(time), self._character.unbending, {}
        for segment in SEGMENTS:
            turn, key = own.get(segment, IDENTITY), keys.get(segment)
            if key and segment not in unbending and (weight := key.fade.at(time)):
                turn = key.move if weight == 1 else turn.blend(key.move, weight)
            local[segment] = turn
        return local

    def bone_move(self, bone: str, keys: Mapping[str, SegmentKey], time: float) -> Pose:
        """Returns how a bone is moved on its node. One that a segment poses is still while that is held."""
        move = self.at(time).get(BONE + bone)
        if move is None or self._player is None:
            return IDENTITY
        key = keys.get(self._player.refines.get(BONE + bone, ""))
        return move.blend(IDENTITY, key.fade.at(time)) if key else move
