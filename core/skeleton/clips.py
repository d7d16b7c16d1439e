"""Playing a character's own clip."""

from __future__ import annotations

import math

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from ..math.transform import Pose
from ..scenario.clips import Clip
from .blending import PoseSource
from .pose import LocalPose

# A clip whose end is this far (radians, at any joint) from its start plays once, and then holds.
_OPEN_END = math.radians(25)


class ClipPlayer:
    """Gives a clip's pose at any time. `duration` is in seconds, and is 0 for a single pose."""

    def __init__(self, clip: Clip) -> None:
        count = clip.sample_count
        self.duration = clip.duration if count > 1 else 0.0
        self.keys = [channel.key for channel in clip.channels]
        # By a bone's key: the segment that would pose that bone without it.
        self.refines = {each.key: each.refines for each in clip.channels if each.refines}
        table = np.stack([np.broadcast_to(each.moves, (count, 7)) for each in clip.channels], 1)
        for column in range(len(self.keys)):
            table[:, column, 3:] = arrays.continuous(arrays.normalised(table[:, column, 3:]))
        self.table = table  # By sample, and then by key.
        cosines = np.abs((table[0, :, 3:] * table[-1, :, 3:]).sum(1))
        self.loops = bool(cosines.min() > math.cos(_OPEN_END / 2))
        self._moving = np.flatnonzero((table != table[0]).any(axis=(0, 2)))
        self._moving_keys = [self.keys[column] for column in self._moving]
        self._first = as_pose(self.keys, table[0])

    def pose_at(self, time: float) -> LocalPose:
        """Returns the pose at a time in seconds. Before the start and after the end, it holds."""
        return self.pose_through(time / self.duration if self.duration else 0.0)

    def looped(self, time: float) -> LocalPose:
        """Returns the pose at a time (s), going round again if the clip ends as it starts."""
        return self.pose_at(time % self.duration if self.loops and self.duration else time)

    def pose_through(self, fraction: float) -> LocalPose:
        """Returns the pose at a fraction of the way through, from 0 to 1."""
        rows = sampled(self.table, fraction)[self._moving]
        return self._first | as_pose(self._moving_keys, rows)


class TimedClip(PoseSource):
    """A clip that is played by time, from `time` (s) on."""

    def __init__(self, player: ClipPlayer, ease: float, time: float = 0.0) -> None:
        super().__init__(player.looped(time), ease)
        self.player, self._time = player, time

    def advance(self, dt: float) -> None:
        """Plays it on by some seconds."""
        self._time += dt
        self.local = self.player.looped(self._time)


def sampled(table: Array, fraction: float) -> Array:
    """Returns what lies at a fraction of the way from a table's first sample to its last."""
    place = min(max(fraction, 0.0), 1.0) * (len(table) - 1)
    index = int(place)
    first: Array = table[index]
    return first if index == place else first + (table[index + 1] - first) * (place - index)


def as_pose(keys: list[str], rows: Array) -> LocalPose:
    """Returns the pose that has a row of a position and a rotation for each key."""
    pose = {}
    for key, (x, y, z, i, j, k, w) in zip(keys, rows.tolist(), strict=True):
        size = math.hypot(i, j, k, w)
        pose[key] = Pose((x, y, z), (i / size, j / size, k / size, w / size))
    return pose


def mixed(first: LocalPose, second: LocalPose, factor: float) -> LocalPose:
    """Returns the pose between two. What only one of them holds is as that one has it."""
    if factor <= 0 or factor >= 1:
        return second if factor >= 1 else first
    shared = (key for key in first if key in second and first[key] != second[key])
    return first | second | {key: first[key].blend(second[key], factor) for key in shared}
