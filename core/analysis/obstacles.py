"""What a rider might hit."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..math import arrays
from ..math.arrays import Array
from ..recording.model import Recording
from ..scenario.model import Scenario
from ..scenario.shapes import Shape

if TYPE_CHECKING:
    from ..physics.distances import DistanceField


@dataclass(eq=False)
class Obstacle:
    name: str
    shape: Shape
    # One row if it stays still, or else one for each tick.
    position: Array
    rotation: Array
    body: str | None = None  # That it is, or is a part of.
    present: Array | None = None  # For each tick; none if it is always there.

    @property
    def moves(self) -> bool:
        return len(self.position) > 1

    @functools.cached_property
    def bounds(self) -> Array:
        return self.shape.bounds()

    @functools.cached_property
    def field(self) -> DistanceField:
        """The distances to its shape. Made only for what comes near enough to matter."""
        from ..physics.distances import DistanceField

        return DistanceField(self.name, self.shape)

    def rows(self, ticks: Array) -> Array:
        return ticks if self.moves else np.zeros(1, int)

    def local(self, points: Array, ticks: Array) -> Array:
        """Returns points in the world, one for each of those ticks, in its own frame."""
        rows = self.rows(ticks)
        return arrays.rotate(arrays.inverse(self.rotation[rows]), points - self.position[rows])

    def gaps(self, points: Array) -> Array:
        """Returns how far (m) points in its own frame are from its box."""
        return np.asarray(np.linalg.norm(points - np.clip(points, *self.bounds), axis=1))


def presence(recording: Recording, name: str) -> Array | None:
    """Returns for each tick whether an entity is still there, or None if it always is."""
    end = recording.destroyed_at().get(name)
    return None if end is None else np.arange(recording.ticks) < end


def bodies_as_obstacles(scenario: Scenario, recording: Recording) -> list[Obstacle]:
    """Returns an obstacle for each body that has a shape."""
    found = []
    for body in scenario.bodies:
        if any(body.shape.pieces()):
            track = recording.tracks.get(body.name)
            path = np.array([body.position]), np.array([body.rotation])
            if track:
                path = track.position, track.rotation
            present = presence(recording, body.name)
            found.append(Obstacle(body.name, body.shape, *path, body.name, present))
    return found
