"""The path of a kinematic body, and its velocity at any time."""

from __future__ import annotations

import bisect
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InvalidValueError
from ..math import arrays
from ..math.arrays import Array
from ..math.transform import ZERO, Pose, Quat, Vec, lerp, slerp
from ..settings.declaration import REQUIRED, HasTables, Settings, setting
from ..settings.value_types import Table

# Samples further apart than this are corners that someone typed, not points on a curve.
LONGEST_SMOOTH_STEP = 0.15
# One step this much faster (m/s) than ten times both its neighbours is a cut, not a movement.
TELEPORT_SPEED = 30.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Track(HasTables, Settings):
    """A path, as a position (m) and perhaps a rotation at each of some times (s)."""

    times: Array = setting(REQUIRED, Table(0), "Seconds, rising")
    positions: Array = setting(REQUIRED, Table(3), "One for each time, in world space")
    rotations: Array | None = setting(None, Table(4), "One for each time; none keeps its own")

    def _check(self) -> None:
        late = np.flatnonzero(np.diff(self.times) < 1e-9)
        if len(late):
            raise InvalidValueError(f"times must keep rising, but item {late[0] + 2} doesn't")
        for name, values in (("positions", self.positions), ("rotations", self.rotations)):
            if values is not None and len(values) != len(self.times):
                raise InvalidValueError(
                    f"{name} must have one item for each of the {len(self.times)} times, "
                    f"not {len(values)}"
                )
        if self.rotations is not None:
            zero = np.flatnonzero(np.linalg.norm(self.rotations, axis=1) < 1e-6)
            if len(zero):
                raise InvalidValueError(
                    f"rotations must be quaternions that aren't near zero, but item "
                    f"{zero[0] + 1} is"
                )

    def pose_at(self, time: float, own_rotation: Quat) -> Pose:
        """Returns the pose at a time in seconds. A track with no rotations uses `own_rotation`."""
        times, positions, rotations = self._times, self._positions, self._rotations
        index = max(bisect.bisect_right(times, time + 1e-9) - 1, 0)
        if time - times[index] < 1e-9 or index == len(times) - 1:
            return Pose(positions[index], rotations[index] if rotations else own_rotation)
        factor = (time - times[index]) / (times[index + 1] - times[index])
        rotation = (
            slerp(rotations[index], rotations[index + 1], factor) if rotations else own_rotation
        )
        return Pose(lerp(positions[index], positions[index + 1], factor), rotation)

    def velocity_at(self, time: float) -> tuple[Vec, Vec]:
        """Returns the linear (m/s) and angular (rad/s) velocity in world axes; at a corner, on arrival."""
        times = self._times
        if len(times) < 2 or not times[0] - 1e-9 <= time <= times[-1] + 1e-9:
            return ZERO, ZERO
        step = min(max(bisect.bisect_left(times, time - 1e-9) - 1, 0), len(times) - 2)
        x, y, z, u, v, w, dx, dy, dz, du, dv, dw = self._rates[step].tolist()
        late = time - (times[step] + times[step + 1]) / 2
        linear = x + dx * late, y + dy * late, z + dz * late
        angular = u + du * late, v + dv * late, w + dw * late
        return linear, angular

    def even_velocities(self, times: Array) -> Array:
        """Returns a row of linear and angular velocity for each time (s), for measuring forces by.

        They run straight from the middle of one step to the next, so they never overshoot where an
        acceleration sets in, as `velocity_at` does a little. At a corner they change at once.
        """
        knots, rows = self._knots
        return np.column_stack([np.interp(times, knots, column) for column in rows.T])

    @cached_property
    def _knots(self) -> tuple[Array, Array]:
        times = self.times
        if len(times) < 2:
            return times, np.zeros((1, 6))
        steps, slopes = np.diff(times), self._rates[:, :6]
        changes = np.linalg.norm(np.diff(slopes[:, :3], axis=0), axis=1)
        around = np.pad(changes, 1)
        is_long = np.maximum(steps[:-1], steps[1:]) > LONGEST_SMOOTH_STEP
        corners = np.flatnonzero(is_long | (changes > 5 * np.maximum(around[:-2], around[2:])))
        at, still = times[corners + 1], np.zeros((1, 6))
        knots = [times[:-1] + steps / 2, at + 1e-8, at + 2e-8, times[-1:] + 1e-8, times[-1:] + 2e-8]
        rows = [slopes, slopes[corners], slopes[corners + 1], slopes[-1:], still]
        if times[0] > 0:
            knots, rows = [*knots, times[:1], times[:1] + 1e-8], [*rows, still, slopes[:1]]
        order = np.argsort(np.concatenate(knots))
        return np.concatenate(knots)[order], np.concatenate(rows)[order]

    def teleports_between(self, start: float, end: float) -> bool:
        """Returns whether the track cuts to another place between two times in seconds."""
        spans = self._teleport_spans
        return bool(spans) and any(a < end - 1e-9 and b > start + 1e-9 for a, b in spans)

    @cached_property
    def has_teleports(self) -> bool:
        """Whether it ever cuts to another place."""
        return bool(self._teleport_spans)

    @cached_property
    def _times(self) -> list[float]:
        return list(self.times.tolist())

    @cached_property
    def _positions(self) -> list[Vec]:
        return list(zip(*self.positions.T.tolist(), strict=True))

    @cached_property
    def _rotations(self) -> list[Quat]:
        if self.rotations is None:
            return []
        rotations = arrays.continuous(arrays.normalised(self.rotations))
        return list(zip(*rotations.T.tolist(), strict=True))

    @cached_property
    def _teleports(self) -> Array:
        steps = np.diff(self.times)
        speeds = np.linalg.norm(np.diff(self.positions, axis=0), axis=1) / steps
        around = np.pad(speeds, 1)
        calm = np.maximum(around[:-2], around[2:])
        return np.flatnonzero(
            (speeds > 10 * calm + TELEPORT_SPEED)
            & (steps <= LONGEST_SMOOTH_STEP)
            & (len(steps) > 2)
        )

    @cached_property
    def _teleport_spans(self) -> list[tuple[float, float]]:
        return [(self._times[step], self._times[step + 1]) for step in self._teleports]

    @cached_property
    def _rates(self) -> Array:
        """Each step's mean linear and angular velocity, and how fast those change within it."""
        steps = np.diff(self.times)[:, None]
        rotations = np.zeros((len(steps), 3))
        if self.rotations is not None:
            q = arrays.normalised(self.rotations)
            rotations = arrays.rotation_vector(arrays.multiply(q[1:], arrays.inverse(q[:-1])))
        slopes = np.hstack([np.diff(self.positions, axis=0), rotations]) / steps
        for step in self._teleports:
            slopes[step] = slopes[step - 1 if step else 1]
        return np.hstack([slopes, _bends(slopes[:, :3], steps), _bends(slopes[:, 3:], steps)])


def _bends(slopes: Array, steps: Array) -> Array:
    """Returns the second derivative in each step: a parabola's on a curve, and zero beside a corner.

    A step's slope alone is 2 to 8% off at its ends. A plain parabola mends that, but rings beside
    a sudden stop. Weighting each end's estimate by the size of the other's gives both.
    """
    if len(slopes) < 3:
        return np.zeros_like(slopes)
    at_samples = np.diff(slopes, axis=0) / ((steps[1:] + steps[:-1]) / 2)
    before = np.vstack([at_samples[1:2], at_samples])
    after = np.vstack([at_samples, at_samples[-2:-1]])
    weight_before, weight_after = (after**2).sum(1)[:, None], (before**2).sum(1)[:, None]
    bends = (before * weight_before + after * weight_after) / (weight_before + weight_after + 1e-30)
    curved = (steps <= LONGEST_SMOOTH_STEP) & slopes.any(axis=1, keepdims=True)
    return np.asarray(bends * curved)
