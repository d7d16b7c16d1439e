"""A recording at any times, such as a timeline's frames, which mostly fall between ticks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from ..scenario.model import Scenario
from .model import Motion, Recording, Ride

Poses = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class Samples:
    position: Array
    rotation: Array
    scale: Array  # Zero once destroyed.
    hold: Array  # True where the pose teleports before the next sample, and mustn't be blended.


class Playback:
    def __init__(self, recording: Recording, times: Array) -> None:
        self._recording = recording
        self._before = recording.ticks_at(times)
        self._after = np.minimum(self._before + 1, recording.ticks - 1)
        self._factor = np.clip(times * recording.rate - self._before, 0, 1)[:, None]
        self.destroyed = recording.destroyed_at()
        self._rides: dict[str, list[Ride]] = {}
        for ride in recording.rides:
            self._rides.setdefault(ride.character, []).append(ride)

    def sample(self, name: str, exact: Mapping[str, Poses]) -> Samples:
        """Returns an entity's transform at each time.

        `exact` has the true poses, at these times, of bodies that move by their own animation.
        """
        track = self._recording.tracks[name]
        jumps = self._recording.jumps.get(name, [])
        factor = self._factor * ~np.isin(self._after, jumps)[:, None] if jumps else self._factor
        ends = self._at(track, self._before), self._at(track, self._after)
        position, rotation = exact.get(name) or _between(*ends, factor)
        for ride in self._rides.get(name, ()):
            if ride.body in self._recording.tracks:
                self._carry(ride, factor, exact, (position, rotation))
        scale = np.ones(len(position)) if track.scale is None else track.scale[self._before]
        scale = scale * self.exists(name)
        return Samples(position, arrays.continuous(rotation), scale, self.holds(name))

    def sample_free(self, names: Iterable[str]) -> dict[str, Samples]:
        """Samples many at once, which is faster, but only those that never jump, ride or vanish."""
        tracks, special = self._recording.tracks, {*self._rides, *self.destroyed}
        special |= {name for name, jumps in self._recording.jumps.items() if jumps}
        free = [name for name in names if name not in special and tracks[name].scale is None]
        if not free:
            return {}
        positions = np.array([tracks[name].position for name in free])
        rotations = np.array([tracks[name].rotation for name in free])
        first, second = (
            (positions.take(ticks, axis=1), rotations.take(ticks, axis=1))
            for ticks in (self._before, self._after)
        )
        positions, rotations = _between(first, second, self._factor)
        scale, hold = np.ones(len(self._before)), np.zeros(len(self._before), bool)
        rows = zip(free, positions, arrays.continuous(rotations), strict=True)
        return {name: Samples(position, rotation, scale, hold) for name, position, rotation in rows}

    def exists(self, name: str) -> Array:
        """Returns, for each time, whether an entity is still there."""
        return np.asarray(self._before < self.destroyed.get(name, self._recording.ticks))

    def holds(self, name: str) -> Array:
        """Returns, for each time, whether an entity teleports or is destroyed before the next."""
        cuts = [*self._recording.jumps.get(name, [])]
        if name in self.destroyed:
            cuts = sorted([*cuts, self.destroyed[name]])
        if not cuts:
            return np.zeros(len(self._before), bool)
        reach = np.maximum(np.append(self._before[1:], 0), self._after)
        passed = np.searchsorted(cuts, self._before, "right")
        return np.asarray(np.searchsorted(cuts, reach, "right") > passed)

    def _carry(self, ride: Ride, factor: Array, exact: Mapping[str, Poses], out: Poses) -> None:
        """Blends the rider's pose on its body, not in the world, so that it can't cut a corner."""
        rows = (self._before >= ride.first) & (self._before <= ride.last)
        rider, body = (self._recording.tracks[name] for name in (ride.character, ride.body))
        ticks = self._before[rows], self._after[rows]
        carriers = [self._at(body, at) for at in ticks]
        first, second = (_relative(carriers[end], self._at(rider, ticks[end])) for end in (0, 1))
        offset, local = _between(first, second, factor[rows])
        if ride.body in exact:
            origin, axes = (values[rows] for values in exact[ride.body])
        else:
            origin, axes = _between(carriers[0], carriers[1], self._factor[rows])
        out[0][rows] = origin + arrays.rotate(axes, offset)
        out[1][rows] = arrays.multiply(axes, local)

    @staticmethod
    def _at(track: Motion, ticks: Array) -> Poses:
        return track.position[ticks], track.rotation[ticks]


def car_poses(scenario: Scenario, recording: Recording, times: Array) -> dict[str, Poses]:
    """Returns where each train's cars are at some times (s): on the rail, even between two ticks."""
    found = {}
    for train in scenario.trains:
        distances = np.interp(times, recording.times, recording.trains[train.name].distance)
        curve = scenario.rail_of(train).curve
        for number, car in enumerate(train.cars):
            at, forwards, ups = curve.frames(distances - number * train.spacing, train.wheelbase)
            axes = np.stack([arrays.cross(ups, forwards), -forwards, ups], axis=-1)
            found[car] = at, arrays.continuous(arrays.from_matrix(axes))
    return found


def _between(a: Poses, b: Poses, factor: Array) -> Poses:
    return a[0] + (b[0] - a[0]) * factor, arrays.blend(a[1], b[1], factor)


def _relative(parent: Poses, child: Poses) -> Poses:
    back = arrays.inverse(parent[1])
    return arrays.rotate(back, child[0] - parent[0]), arrays.multiply(back, child[1])
