"""A character's pose through a recording: keys for each segment, only where it changes."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from ..scenario.characters import CharacterSettings
from ..skeleton.blending import Keys, LeanedKeys, fade_weights
from ..skeleton.limbs import JOINED_AT
from ..skeleton.pose import pelvis_of
from ..skeleton.sway import Leaner
from ..skeleton.sway_arrays import turns_for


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
        after = self.keys_at(ticks + 1)
        after = np.where(self._cuts_up_to(ticks + 1) > self._cuts_up_to(ticks), before, after)
        first, second = self.moves[before], self.moves[np.maximum(after, 0)]
        factors = factors[:, None]
        position = first[:, :3] + (second[:, :3] - first[:, :3]) * factors
        return np.hstack([position, arrays.blend(first[:, 3:], second[:, 3:], factors)])

    def cuts_after(self, ticks: Array) -> Array:
        """Returns, for each of some rising ticks, whether there is a cut on the way to the next."""
        return np.append(np.diff(self._cuts_up_to(ticks)) > 0, False)

    def _cuts_up_to(self, ticks: Array) -> Array:
        return np.searchsorted(self.cuts, ticks, "right")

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


def held_moves(
    character: CharacterSettings,
    tracks: Mapping[str, SegmentTrack],
    ticks: Array,
    segments: Sequence[str],
) -> dict[str, tuple[Array, Array]]:
    """Returns the shifts (m) and rotations that move these segments from rest, at each tick.

    Each must come after the one that it hangs from. A segment that is coming in counts as fully held,
    and one that is being let go as not held.
    """
    moves: dict[str, tuple[Array, Array]] = {}
    rest = np.tile([0.0, 0, 0, 0, 0, 0, 1], (len(ticks), 1))
    for segment in segments:
        rows = rest
        if track := tracks.get(segment):
            keys = track.keys_at(ticks)
            rows = np.where(
                ((keys >= 0) & (track.fades[keys, 3] > 0))[:, None], track.moves[keys], rest
            )
        if segment == "torso":
            joint, (shift, above) = np.array(pelvis_of(character)), (rest[:, :3], rest[:, 3:])
        else:
            parent, node = JOINED_AT[segment]
            joint, (shift, above) = np.array(character.node(node)), moves[parent]
        rotation = arrays.multiply(above, rows[:, 3:])
        at = shift + arrays.rotate(above, joint + rows[:, :3])
        moves[segment] = at - arrays.rotate(rotation, joint), rotation
    return moves


_ROW = struct.Struct("13d")  # The tick, the move, the fade, and whether it is a cut.
_LEANS = struct.Struct("5d")  # The tick, and the two parts of the back's lean and of the neck's.
_FEWEST_LEANS = 24  # Fewer are solved faster one by one.


class _Sway(NamedTuple):
    """Ticks in which only a rider's lean changed from the keys of `base`."""

    base: Keys
    leaner: Leaner
    leans: bytearray

    def rows(self) -> dict[str, Array]:
        """Returns the rows of each segment that it turns."""
        leans = np.frombuffer(self.leans).reshape(-1, 5)
        back, neck = leans[:, 1] + 1j * leans[:, 2], leans[:, 3] + 1j * leans[:, 4]
        if len(leans) < _FEWEST_LEANS:
            poses = list(map(self.leaner.leaned, back.tolist(), neck.tolist()))
            turns = {
                s: np.array([pose[s].rotation for pose in poses]) for s in self.leaner.segments
            }
        else:
            turns = turns_for(self.leaner, back, neck)
        found = {}
        for segment, rotations in turns.items():
            rows = found[segment] = np.zeros((len(leans), 13))
            rows[:, 0], rows[:, 4:8], rows[:, 8:12] = (
                leans[:, 0],
                rotations,
                self.base[segment].fade,
            )
        return found


class PoseLog:
    """Collects one character's keys, tick by tick. Its sway is solved at the end, all at once."""

    def __init__(self) -> None:
        self._last: Keys = {}
        self._base: Keys = {}  # The last keys, less any lean that has been noted since.
        self._rows: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._sways: list[_Sway] = []

    def record(self, tick: int, keys: Keys) -> None:
        """Notes those of a blender's keys that are new."""
        if keys is self._last:
            return
        last, rows = self._last, self._rows
        self._last = keys
        if type(keys) is LeanedKeys and keys.base is self._base:
            if not self._sways or self._sways[-1].base is not keys.base:
                self._sways.append(_Sway(keys.base, keys.leaning.leaner, bytearray()))
            back, neck = keys.leaning.leans
            self._sways[-1].leans.extend(
                _LEANS.pack(tick, back.real, back.imag, neck.real, neck.imag)
            )
            return
        for segment, key in keys.items():
            if key is not last.get(segment):
                (position, rotation), fade, cut = key
                rows[segment] += _ROW.pack(tick, *position, *rotation, *fade, cut)
        self._base = keys.base if type(keys) is LeanedKeys else keys

    def finish(self) -> dict[str, SegmentTrack]:
        """Returns a track for each segment that was ever held."""
        parts = {name: [np.frombuffer(rows).reshape(-1, 13)] for name, rows in self._rows.items()}
        for sway in self._sways:
            for segment, rows in sway.rows().items():
                parts[segment].append(rows)
        tracks = {}
        for segment, tables in parts.items():
            rows = np.concatenate(tables)
            rows = rows[np.argsort(rows[:, 0], kind="stable")]
            ticks = rows[:, 0].astype(int)
            cuts = ticks[rows[:, 12] > 0]
            tracks[segment] = SegmentTrack(ticks, rows[:, 1:8], rows[:, 8:12], cuts)
        return tracks
