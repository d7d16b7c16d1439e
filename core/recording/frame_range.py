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
    """A timeline's frames, of which the first is time 0. Times are in seconds."""

    first: int
    last: int
    fps: float

    @classmethod
    def lasting(cls, duration: float, first: int, fps: float) -> FrameRange:
        """Returns the frames that fit in a duration."""
        return cls(first, first + math.floor((duration + TIME_SLACK) * fps), fps)

    def time_of(self, frame: Any) -> Any:
        """Returns the time of a frame, or of an array of them."""
        return (frame - self.first) / self.fps

    def frame_of(self, time: Any) -> Any:
        """Returns the frame of a time, or of an array of them, with its fraction."""
        return self.first + time * self.fps

    def frames_showing(self, times: Array) -> Array:
        """Returns for each time the first frame that isn't before it, or else the last frame."""
        frames = np.ceil(self.frame_of(times - TIME_SLACK))
        return np.asarray(np.minimum(frames, self.last).astype(int))

    def frame_showing(self, time: float) -> int:
        """Returns the frame that an event at that time is said to be on."""
        return int(self.frames_showing(np.asarray(time)))

    def frames_during(self, start: float, end: float) -> tuple[int, int]:
        """Returns the first and last frames that show a span; if it falls between two, the later."""
        first = self.frame_showing(start)
        return first, max(min(math.floor(self.frame_of(end + TIME_SLACK)), self.last), first)
