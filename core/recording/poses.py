"""A character's pose through a recording: keys for each segment, only where it changes."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from ..math.transform import Pose
from ..scenario.characters import CharacterSettings
from ..skeleton.blending import SegmentKey, fade_weights
from ..skeleton.pose import LocalPose, SkeletonPose


@dataclass(frozen=True, eq=False)
class SegmentTrack:
    """One segment's keys, a row for each. A key lasts until the next, and before the first it isn't held."""

    ticks: Array
    moves: Array  # Its entry in a `LocalPose`: a position (m) and a rotation.
    fades: Array  # The fields of a `Fade`.
    cuts: Array  # The ticks that mustn't be blended with the one before.

    def keys_at(self, ticks: Array) -> Array:
        """Returns the row in force at each tick, or -1 before the first."""
        return np.searchsorted(self.ticks, ticks, "right") - 1

    def weights_at(self, ticks: Array, times: Array) -> Array:
        """Returns how strongly it is held at each time (s), given the tick that each falls in."""
        keys = self.keys_at(ticks)
        return np.where(keys < 0, 0.0, fade_weights(self.fades[keys], times))

    def moves_at(self, ticks: Array, factors: Array) -> Array:
        """Returns its move at each tick, blended toward the next tick's by that factor.

        Before it is first held it has its first move.
        """
        before = np.maximum(self.keys_at(ticks), 0)
        after = np.where(np.isin(ticks + 1, self.cuts), before, self.keys_at(ticks + 1))
        first, second = self.moves[before], self.moves[np.maximum(after, 0)]
        factors = factors[:, None]
        position = first[:, :3] + (second[:, :3] - first[:, :3]) * factors
        return np.hstack([position, arrays.blend(first[:, 3:], second[:, 3:], factors)])

    def cuts_after(self, ticks: Array) -> Array:
        """Returns, for each of some rising ticks, whether there is a cut on the way to the next."""
        return np.append(np.diff(np.searchsorted(self.cuts, ticks, "right")) > 0, False)

    def to_dict(self) -> dict[str, Any]:
        """Returns its entry in a file."""
        return {name: values.tolist() for name, values in vars(self).items()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> SegmentTrack:
        """Reads a file's entry. Raises `ValueError` if its columns don't fit together."""
        ticks, cuts = np.array(data["ticks"], int), np.array(data["cuts"], int)
        moves, fades = np.array(data["moves"], float), np.array(data["fades"], float)
        in_order = all(each.ndim == 1 and (np.diff(each) > 0).all() for each in (ticks, cuts))
        if not in_order or (moves.shape, fades.shape) != ((len(ticks), 7), (len(ticks), 4)):
            raise ValueError("a pose needs ticks in order, each with a move and a fade")
        return cls(ticks, moves, fades, cuts)


def held_poses(
    character: CharacterSettings, tracks: Mapping[str, SegmentTrack], ticks: Array
) -> tuple[list[SkeletonPose], Array]:
    """Returns each different pose in turn, and which one each tick has.

    Segments that are coming in count as fully held, and those that are being let go are left out.
    """
    keys = {segment: track.keys_at(ticks) for segment, track in tracks.items()}
    firsts, which = arrays.runs(np.column_stack([np.zeros(len(ticks)), *keys.values()]))
    poses: list[LocalPose] = [{} for _ in firsts]
    for segment, track in tracks.items():
        for pose, key in zip(poses, keys[segment][firsts], strict=True):
            if key >= 0 and track.fades[key, 3]:
                x, y, z, i, j, k, w = track.moves[key].tolist()
                pose[segment] = Pose((x, y, z), (i, j, k, w))
    return [SkeletonPose.from_local(character, pose) for pose in poses], which


_ROW = struct.Struct("13d")  # The tick, the move, the fade, and whether it is a cut.


class PoseLog:
    """Collects one character's keys, tick by tick."""

    def __init__(self) -> None:
        self._last: Mapping[str, SegmentKey] = {}
        self._rows: defaultdict[str, bytearray] = defaultdict(bytearray)

    def record(self, tick: int, keys: Mapping[str, SegmentKey]) -> None:
        """Notes those of a blender's keys that are new."""
        if keys is self._last:
            return
        last, rows = self._last, self._rows
        for segment, key in keys.items():
            if key is not last.get(segment):
                (position, rotation), fade, cut = key
                rows[segment] += _ROW.pack(tick, *position, *rotation, *fade, cut)
        self._last = keys

    def finish(self) -> dict[str, SegmentTrack]:
        """Returns a track for each segment that was ever held."""
        tracks = {}
        for segment, values in self._rows.items():
            rows = np.frombuffer(values).reshape(-1, 13).copy()
            ticks = rows[:, 0].astype(int)
            cuts = ticks[rows[:, 12] > 0]
            tracks[segment] = SegmentTrack(ticks, rows[:, 1:8], rows[:, 8:12], cuts)
        return tracks
