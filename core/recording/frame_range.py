"""Frame numbers for times, so that one event has one number wherever it is told."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..math.arrays import Array
from ..scenario.bodies import TIME_SLACK


@dataclass(frozen=True)
class FrameRange:
    """The first frame is time 0."""

    first: int
    last: int
    fps: float

    @classmethod
    def lasting(cls, duration: float, first: int, fps: float) -> FrameRange:
        return cls(first, first + math.floor((duration + TIME_SLACK) * fps), fps)

    def time_of(self, frame: Any) -> Any:
        return (frame - self.first) / self.fps

    def frame_of(self, time: Any) -> Any:
        """With its fraction."""
        return self.first + time * self.fps

    def frames_showing(self, times: Array) -> Array:
        """For each, the first frame that isn't before it. The last tick may be past the last frame."""
        frames = np.ceil(self.frame_of(times - TIME_SLACK))
        return np.asarray(np.minimum(frames, self.last).astype(int))

    def frame_showing(self, time: float) -> int:
        return int(self.frames_showing(np.asarray(time)))

    def frames_during(self, start: float, end: float) -> tuple[int, int]:
        """The first and last that show what lasts so long; if it falls between two, the later."""
        first = self.frame_showing(start)
        return first, max(min(math.floor(self.frame_of(end + TIME_SLACK)), self.last), first)
