"""A train's first lap, worked out without a world: fast enough to follow a curve that is being edited."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math.arrays import Array
from ..scenario.rails import Section
from .course import Course
from .progress import Progress, Stall

RATE = 60.0  # Steps a second.
_LONGEST = 1800.0  # Seconds.


@dataclass(frozen=True, eq=False)
class Lap:
    """The front car's `distance` (m) and `speed` (m/s) at `RATE`, until it is round, stalls or stops."""

    course: Course
    distance: Array
    speed: Array
    stall: Stall | None
    is_complete: bool  # Whether it got round, or to the far end.
    overruns: dict[Section, float]  # How hard (m/s²) each station that is too short must brake.
    complaints: list[str]

    @property
    def duration(self) -> float:
        """How long it takes, in seconds."""
        return (len(self.distance) - 1) / RATE


def first_lap(course: Course) -> Lap:
    """Runs a train from its start, on its own."""
    progress, dt = Progress(course), 1 / RATE
    start, distances, speeds = progress.distance, [progress.distance], [progress.speed]
    lap = course.length - 0.02 if course.closed else np.inf
    for _ in range(round(_LONGEST * RATE)):
        progress.step(dt)
        if progress.end is not None:  # Its last step, into the buffers, is no part of the ride.
            break
        distances.append(progress.distance)
        speeds.append(progress.speed)
        is_over = progress.stalls or (not progress.speed and progress.is_at_rest)
        if is_over or abs(progress.distance - start) >= lap:
            break
    stall = progress.stalls[0] if progress.stalls else None
    is_complete = not stall and (progress.end is not None or abs(progress.distance - start) >= lap)
    complaints = [message for _, message in progress.complaints()]
    figures = np.array(distances), np.array(speeds)
    return Lap(course, *figures, stall, is_complete, progress.overruns, complaints)
