"""Blends a character's pose over time, as whatever poses it takes hold and lets go.

The result is a key for each segment, which lasts until the next. A key has its weight as a curve, so
it gives the pose between ticks too.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..math import transform as tf
from ..math.arrays import Array
from ..math.transform import ZERO, Pose, Vec
from ..scenario.characters import CharacterSettings
from .pose import SkeletonPose

RELEASE_TIME = 0.3  # Seconds for a segment to go back to its own animation, as in standing up.


@dataclass(eq=False)
class PoseSource:
    """Something that poses a character, such as a seat.

    It sets a new `pose`, of the same segments, whenever that changes.
    """

    pose: SkeletonPose
    ease: float  # Seconds that it takes to come in.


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
        return float(fade_weights(np.array(self), time))


def fade_weights(fades: Array, times: Array | float) -> Array:
    """Returns the weight of each row's `Fade` at its time."""
    start, duration, initial, rising = fades.T
    factor = np.where(duration > 0, np.clip((times - start) / np.maximum(duration, 1e-30), 0, 1), 1)
    factor = factor * factor * (3 - 2 * factor)
    return np.where(rising > 0, np.maximum(factor, initial), initial * (1 - factor))


class SegmentKey(NamedTuple):
    """One segment's move from rest, and its weight, from a tick on."""

    move: Pose
    fade: Fade
    cut: bool = False  # Whether it mustn't be blended with the tick before.


class PoseBlender:
    """Follows one character from tick to tick. `keys` is replaced when it changes, and never altered."""

    def __init__(self, character: CharacterSettings, rate: float) -> None:
        self._character = character
        self._rate = rate
        # All as the last tick ended.
        self.tick = -1
        self.keys: dict[str, SegmentKey] = {}
        self._root = Root(Pose(), ZERO, 1.0)
        self._source: PoseSource | None = None
        self._solved: SkeletonPose | None = None

    def end_tick(self, tick: int, root: Root, source: PoseSource | None) -> None:
        """Takes in the state that a tick ended with. While there is a source, no tick may be left out."""
        self.keys = self._next_keys(tick, root, source)
        self.tick, self._root, self._source = tick, root, source
        self._solved = source.pose if source else None

    def pose(self, tick: int, root: Root, source: PoseSource | None) -> SkeletonPose:
        """Returns the pose if a tick were to end in this state. Changes nothing."""
        pose, time = SkeletonPose(self._character), tick / self._rate
        fades: dict[Fade, float] = {}
        for segment, (move, fade, _) in self._next_keys(tick, root, source).items():
            if fade.rising or time < fade.start + fade.duration:
                if fade not in fades:
                    fades[fade] = fade.at(time)
                pose.segments[segment], pose.weights[segment] = move, fades[fade]
        return pose

    def _next_keys(self, tick: int, root: Root, source: PoseSource | None) -> dict[str, SegmentKey]:
        if source is self._source and (source is None or source.pose is self._solved):
            return self.keys
        keys, time = dict(self.keys), tick / self._rate
        released = self._released(root) if source is not self._source else {}
        keys |= released
        if source is None:
            return keys
        for segment, move in source.pose.segments.items():
            key = keys.get(segment)
            if key is None or not key.fade.rising:
                # It starts from the weight that it has, so from one seat to another it stays seated.
                fade = Fade(time, source.ease, key.fade.at(time) if key else 0.0, rising=True)
                keys[segment] = SegmentKey(move, fade, segment in released or not source.ease)
            elif move != key.move:
                keys[segment] = SegmentKey(move, key.fade)
        return keys

    def _released(self, root: Root) -> dict[str, SegmentKey]:
        """Returns keys that let go of all that the last tick's source held."""
        if self._solved is None:
            return {}
        keys, time, lag = {}, (self.tick + 1) / self._rate, self._hips_lag(root)
        for segment, (position, rotation) in self._solved.segments.items():
            fade = Fade(time, RELEASE_TIME, self.keys[segment].fade.at(time), rising=False)
            keys[segment] = SegmentKey(Pose(tf.add(position, lag), rotation), fade, cut=True)
        return keys

    def _hips_lag(self, now: Root) -> Vec:
        """Returns how far the hips were left behind, or zero if that is too far to rise from.

        The capsule is put on its feet at once. Starting the hips from the seat makes that a rise.
        """
        hips, before = self._character.node("hips"), self._root
        seated = before.feet.point(tf.scaled(hips, before.scale))
        seated = tf.add(seated, before.velocity, 1 / self._rate)
        lag = tf.sub(tf.scaled(now.feet.inverse().point(seated), 1 / now.scale), hips)
        return lag if tf.length(lag) < 0.75 * self._character.height else ZERO
