"""Blends a character's pose over time, as whatever poses it takes hold and lets go.

The result is a key for each segment, which lasts until the next. A key has its weight as a curve, so
it gives the pose between ticks too.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..math import transform as tf
from ..math.arrays import Array
from ..math.transform import ZERO, Pose, Vec
from ..scenario.characters import CharacterSettings
from .pose import LocalPose, pelvis_of
from .sway import Leaning

RELEASE_TIME = 0.3  # Seconds for a segment to go back to its own animation, as in standing up.
_FURTHEST_RISE = 0.75  # As a factor of the height. Further than this is a teleport.


@dataclass(eq=False)
class PoseSource:
    """Something that poses a character, such as a seat.

    It sets a new `local` whenever its pose changes, and never alters the old one.
    """

    local: LocalPose
    ease: float  # Seconds that it takes to come in, from the rig's own animation or another source.
    release: float = RELEASE_TIME  # Seconds that what nothing else holds takes to go back.
    linger: float = 0.0  # The least seconds that the next source takes to replace it.
    # A `local` that mustn't be blended with the tick before, since the character's root has jumped.
    cut: LocalPose | None = field(default=None, kw_only=True)
    # What it takes over from the source before by itself, and so mustn't be crossfaded.
    seamless: frozenset[str] = field(default=frozenset(), kw_only=True)
    # What `local` would be solved from, if it is a rider's that sways.
    leaning: Leaning | None = field(default=None, kw_only=True)

    def advance(self, dt: float) -> None:
        """Lets some seconds pass for a character that is carried. Only a clip moves by itself."""


class Root(NamedTuple):
    """A character's feet in the world, their velocity (m/s) and its scale, at one tick."""

    feet: Pose
    velocity: Vec
    scale: float


class Fade(NamedTuple):
    """A weight that goes from `initial` to 1 if `rising`, or else to 0. Times are in seconds."""

    start: float
    duration: float
    initial: float
    rising: bool

    def at(self, time: float) -> float:
        """Returns the weight at a time."""
        factor = tf.smoothstep((time - self.start) / self.duration) if self.duration > 0 else 1.0
        return max(factor, self.initial) if self.rising else self.initial * (1 - factor)


def fade_weights(fades: Array, times: Array | float) -> Array:
    """Returns the weight of each row's `Fade` at its time."""
    start, duration, initial, rising = fades.T
    factor = np.where(duration > 0, np.clip((times - start) / np.maximum(duration, 1e-30), 0, 1), 1)
    factor = factor * factor * (3 - 2 * factor)
    return np.asarray(np.where(rising > 0, np.maximum(factor, initial), initial * (1 - factor)))


class SegmentKey(NamedTuple):
    """One segment's entry in a `LocalPose`, and its weight, from a tick on."""

    move: Pose
    fade: Fade
    cut: bool = False  # Whether it mustn't be blended with the tick before.


Keys = Mapping[str, SegmentKey]


class LeanedKeys(Keys):
    """The keys of an earlier tick with another lean. Most are never read, and so never solved."""

    __slots__ = "_solved", "base", "leaning"

    def __init__(self, earlier: Keys, leaning: Leaning) -> None:
        self.base: Keys = earlier.base if type(earlier) is LeanedKeys else earlier
        self.leaning = leaning
        self._solved: dict[str, SegmentKey] | None = None

    def __getitem__(self, segment: str) -> SegmentKey:
        if self._solved is None:
            local, self._solved = self.leaning.local, dict(self.base)
            for each in self.leaning.leaner.segments:
                self._solved[each] = SegmentKey(local[each], self.base[each].fade)
        return self._solved[segment]

    def __iter__(self) -> Iterator[str]:
        return iter(self.base)

    def __len__(self) -> int:
        return len(self.base)


class _Crossfade(NamedTuple):
    """What was held when a source took over, when that was, and how long that takes (s)."""

    outgoing: LocalPose
    start: float
    duration: float


class PoseBlender:
    """Follows one character from tick to tick. `keys` is replaced when it changes, and never altered."""

    def __init__(self, character: CharacterSettings, rate: float) -> None:
        self._character = character
        self._rate = rate
        # All as the last tick ended.
        self.tick = -1
        self.keys: Keys = {}
        self._root = Root(Pose(), ZERO, 1.0)
        self._source: PoseSource | None = None
        self._held: LocalPose = {}  # While only the lean changes, it keeps an earlier one.
        self._leaning: Leaning | None = None
        self._crossfade: _Crossfade | None = None
        self._release: float | None = None

    def release_over(self, seconds: float) -> None:
        """Has whatever is let go in this tick take so long, in place of its source's `release`."""
        self._release = seconds

    def end_tick(self, tick: int, root: Root, source: PoseSource | None) -> None:
        """Takes in the state that a tick ended with. While there is a source, no tick may be left out."""
        if (leaned := self._leaned(source)) is not None:
            self.keys = leaned
        else:
            self.keys, self._crossfade = self._next(tick, root, source)
            self._held = source.local if source else {}
        self.tick, self._root, self._source = tick, root, source
        self._leaning = source.leaning if source else None
        self._release = None

    def keys_at(self, tick: int, root: Root, source: PoseSource | None) -> Keys:
        """Returns the keys if a tick were to end in this state. Changes nothing."""
        leaned = self._leaned(source)
        return self._next(tick, root, source)[0] if leaned is None else leaned

    def _leaned(self, source: PoseSource | None) -> Keys | None:
        """Returns the next keys if no more than a rider's lean has changed, and otherwise None."""
        if source is None or source is not self._source or self._crossfade:
            return None
        before, now = self._leaning, source.leaning
        if not (before and now and now.leaner is before.leaner):
            return None
        return self.keys if now is before else LeanedKeys(self.keys, now)

    def _next(
        self, tick: int, root: Root, source: PoseSource | None
    ) -> tuple[Keys, _Crossfade | None]:
        time, crossfade = tick / self._rate, self._crossfade
        held, changed = source.local if source else {}, source is not self._source
        if not changed and not crossfade and (source is None or held is self._held):
            return self.keys, None
        keys = dict(self.keys)
        if changed or held.keys() != self._held.keys():
            self._hand_over(keys, time, root, held if not changed else {})
        if source is None:
            return keys, None
        if changed:
            shown = {name: key.move for name, key in keys.items() if key.fade.at(time) > 0}
            duration = max(source.ease, self._source.linger if self._source else 0.0)
            crossfade = _Crossfade(shown, time, duration) if shown else None
        if crossfade and time >= crossfade.start + crossfade.duration - 1e-9:
            crossfade = None
        factor = tf.smoothstep((time - crossfade.start) / crossfade.duration) if crossfade else 1.0
        is_cut = held is source.cut
        for segment, move in held.items():
            if crossfade and segment in crossfade.outgoing and segment not in source.seamless:
                move = crossfade.outgoing[segment].blend(move, factor)
            key = keys.get(segment)
            if key is None or not key.fade.rising:
                # It starts from the weight that it has, so from one seat to another it stays seated.
                weight = key.fade.at(time) if key else 0.0
                fade = Fade(time, source.ease, weight, rising=True)
                jumps = key is not None and key is not self.keys[segment] and key.cut
                keys[segment] = SegmentKey(move, fade, jumps or not (source.ease and weight))
            elif move != key.move:
                # Every segment of every walker comes here at every tick, and this way is twice as fast.
                keys[segment] = tuple.__new__(SegmentKey, (move, key.fade, is_cut))
        return keys, crossfade

    def _hand_over(
        self, keys: dict[str, SegmentKey], time: float, root: Root, kept: LocalPose
    ) -> None:
        """Lets go of what the last tick's source held, other than what is `kept`."""
        release = self._source.release if self._source else 0.0
        release = release if self._release is None else self._release
        for segment in self._held:
            if segment not in kept:
                move, fade, _ = keys[segment]
                fade = Fade(time, release, fade.at(time), rising=False)
                is_torso = segment == "torso"
                move = self._left_behind(move, root) if is_torso else move
                keys[segment] = SegmentKey(move, fade, cut=is_torso or not release)

    def _left_behind(self, torso: Pose, now: Root) -> Pose:
        """Returns the torso where it was in the world, unless that is too far to come from.

        The capsule is put on its feet at once. Starting the torso from the seat makes that a rise.
        """
        pelvis, before = pelvis_of(self._character), self._root
        was = before.feet.point(tf.scaled(tf.add(pelvis, torso.position), before.scale))
        was = tf.add(was, before.velocity, 1 / self._rate)
        shift = tf.sub(tf.scaled(now.feet.inverse().point(was), 1 / now.scale), pelvis)
        if math.dist(shift, torso.position) > _FURTHEST_RISE * self._character.height:
            return torso
        turn = tf.multiply(tf.inverse(now.feet.rotation), before.feet.rotation)
        return Pose(shift, tf.multiply(turn, torso.rotation))
