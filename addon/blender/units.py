"""Blender's units and frames, as metres and seconds."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np
from bpy.types import Scene

from ...core.math.arrays import Array
from ...core.math.transform import ZERO, Vec, vec
from ...core.recording.frame_range import FrameRange

EARTH: Vec = (0.0, 0.0, -9.81)


@functools.lru_cache(maxsize=4096)
def typed(value: float) -> float:
    """Returns the number that was typed, which single precision only nears: 0.01, not 0.00999..."""
    return float(str(np.float32(value)))


def metres_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else typed(units.scale_length)


def gravity(scene: Scene) -> Vec:
    """Returns a scene's gravity, in m/s².

    Left at Blender's default it is Earth's at any unit scale. Any other value is in scene units.
    """
    if not scene.use_gravity:
        return ZERO
    value = vec(map(typed, scene.gravity[:]))
    return value if value == EARTH else vec(part * metres_per_unit(scene) for part in value)


@dataclass(frozen=True)
class Timeline(FrameRange):
    """A scene's frames and ticks."""

    rate: float  # Ticks per second.
    remap: float  # Blender looks keys up at the frame times this.

    @classmethod
    def of(cls, scene: Scene) -> Timeline:
        render = scene.render
        fps = render.fps / typed(render.fps_base)
        remap = render.frame_map_old / render.frame_map_new
        return cls(scene.frame_start, scene.frame_end, fps, typed(scene.hitchpoint.rate), remap)

    @property
    def last_tick(self) -> int:
        """The first tick that isn't before the last frame."""
        return max(math.ceil(self.time_of(self.last) * self.rate - 1e-6), 0)

    def frames(self) -> Array:
        """Returns every whole frame of the range."""
        return np.arange(self.first, self.last + 1, dtype=float)

    def tick_frames(self) -> Array:
        """Returns the frame of each tick, which may be fractional."""
        frames = self.frame_of(np.arange(self.last_tick + 1) / self.rate)
        whole = np.round(frames)
        return np.asarray(np.where(np.abs(frames - whole) < 1e-7, whole, frames))

    def frames_and_ticks(self) -> Array:
        """Returns the whole frames and the ticks' frames, in order.

        A tick is left out if it is so near a frame that Blender would take their keys for one.
        """
        ticks = self.tick_frames()
        apart = (np.abs(ticks - np.round(ticks)) > 0.02) & (ticks < self.last)
        return np.sort(np.concatenate([self.frames(), ticks[apart]]))
