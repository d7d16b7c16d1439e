"""What a rider feels over 1/30 s, for a seat that throws it out at a limit."""

from __future__ import annotations

import bisect
import itertools
import math
from typing import NamedTuple

import numpy as np

from ...math import transform as tf
from ...math.transform import Vec, add, sub
from ..bodies.body import Body
from ..entities.context import SimulationContext

_WINDOW = 1 / 30  # Seconds.
_G = 9.81
_CALM = 0.1  # Of the limit.
_TRACK_RATE = 480  # How often (Hz) a track is looked at, however low the tick rate.


class _Sample(NamedTuple):
    time: float
    velocity: Vec
    spin: Vec


class Blow(NamedTuple):
    """What was felt (g), and the seat's velocity (m/s) and spin (rad/s) from before that."""

    g: float
    velocity: Vec
    spin: Vec


class BlowMeter:
    """Watches one point on a body, within ticks as well as at their ends, until it is removed."""

    def __init__(self, context: SimulationContext, body: Body, point: Vec, limit: float) -> None:
        self._context, self._body, self._limit = context, body, limit
        self._point = body.transform.inverse().point(point)
        self._samples: list[_Sample] = []
        self._blow: Blow | None = None
        self._on_vehicle = body.vehicle().pose.inverse().point(point)
        context.physics.watchers.append(self._watch)
        self._look()

    def remove(self) -> None:
        self._context.physics.watchers.remove(self._watch)

    def _watch(self, progress: float) -> None:
        vehicle, context = self._body.vehicle(), self._context
        if vehicle.simulated and progress < 1:
            velocity = vehicle.velocity_at(vehicle.pose.point(self._on_vehicle))
            self._note(
                context.time - (1 - progress) * context.dt, velocity, vehicle.angular_velocity
            )

    def advance(self) -> Blow | None:
        """Takes in the tick that has just been run. Returns the first blow in it that was too hard."""
        if self._body.is_teleporting():
            self._samples.clear()
            self._blow = None
        self._look()
        return self._blow

    def _look(self) -> None:
        body, context, track = self._body, self._context, self._body.settings.track
        point = body.transform.point(self._point)
        self._on_vehicle = body.vehicle().pose.inverse().point(point)
        if not track or body.motion != "kinematic" or body.settings.parent:
            self._note(context.time, body.point_velocity(point), body.rigid_body.angular_velocity)
            return
        looks = math.ceil(_TRACK_RATE * context.dt) if self._samples else 1
        times = context.time - context.dt * np.arange(looks)[::-1] / looks
        for time, row in zip(times.tolist(), track.even_velocities(times).tolist(), strict=True):
            arm = tf.rotate(track.pose_at(time, body.settings.rotation).rotation, self._point)
            spin = tf.vec(row[3:])
            self._note(time, add(tf.vec(row[:3]), tf.cross(spin, arm)), spin)

    def _note(self, time: float, velocity: Vec, spin: Vec) -> None:
        samples, start = self._samples, time - _WINDOW
        samples.append(_Sample(time, velocity, spin))
        while len(samples) > 2 and samples[1].time <= start - _WINDOW:
            samples.pop(0)
        if len(samples) < 2 or self._blow:
            return
        # Before its first sample it was going as it then was.
        index = max(bisect.bisect_right(samples, start, key=lambda each: each.time) - 1, 0)
        first, second = samples[index : index + 2]
        factor = max(start - first.time, 0.0) / (second.time - first.time)
        felt = self._felt(sub(velocity, tf.lerp(first.velocity, second.velocity, factor)), _WINDOW)
        if felt > self._limit:
            before = self._onset(index)
            self._blow = Blow(felt, before.velocity, before.spin)

    def _felt(self, change: Vec, seconds: float) -> float:
        return tf.length(sub(tf.scaled(change, 1 / seconds), self._context.settings.gravity)) / _G

    def _onset(self, index: int) -> _Sample:
        """Returns the last calm sample, if a blow had begun just before the window did, at `index`."""
        for earlier, later in reversed(list(itertools.pairwise(self._samples[: index + 1]))):
            change = math.dist(earlier.velocity, later.velocity) / (later.time - earlier.time)
            if change < _CALM * self._limit * _G:
                return later
        return self._samples[index]
