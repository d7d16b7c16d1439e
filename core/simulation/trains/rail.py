"""A live rail."""

from __future__ import annotations

from ...math.transform import Pose
from ...scenario.rails import RailSettings
from ...settings.value_types import Number
from ..entities.entity import Entity


class Rail(Entity):
    """A curve that trains run on. They go when it does."""

    noun = "rail"
    settings: RailSettings

    @property
    def length(self) -> float:
        """Its length, in m."""
        return self.settings.curve.length

    @property
    def transform(self) -> Pose:
        """The pose of a car at its first point."""
        return self.settings.curve.pose(0.0)

    def pose_at(self, distance: float) -> Pose:
        """Returns the pose of a car so many metres along it."""
        return self.settings.curve.pose(self._read("distance", Number(-1e9, 1e9, "m"), distance))
