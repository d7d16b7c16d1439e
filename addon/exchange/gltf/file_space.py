"""How the scene's coordinates become the file's."""

from __future__ import annotations

import dataclasses
from typing import TypeVar

import numpy as np

from ....core.export.spaces import SPACES
from ....core.math.arrays import Array
from ....core.math.transform import IDENTITY, UP, Pose, X, Y
from ....core.scenario.bodies import Place
from ....core.settings.declaration import Settings, settings_of
from ...scene.matrices import to_matrix

_Settings = TypeVar("_Settings", bound=Settings)


class FileSpace:
    """The file's axes, unit and origin."""

    def __init__(self, y_up: bool, unit: float, origin: Pose, in_metres: bool) -> None:
        """`origin` is the pose in the scene, in metres, that the file is measured from.

        Blender's exporter ignores the scene's `unit`, so unless the nodes are scaled to be `in_metres`,
        our numbers must be in scene units to agree with the meshes.
        """
        space = SPACES["GLTF" if y_up else "BLENDER"]
        self.space = dataclasses.replace(space, per_metre=1.0 if in_metres else 1 / unit)
        self._back = origin.inverse()
        self.turn = self._back.rotation
        self.axes = np.eye(4)
        self.axes[:3, :3] = np.array([space.direction(axis) for axis in (X, Y, UP)]).T
        size = np.diag([*[unit * self.space.per_metre] * 3, 1.0])
        # From the exporter's world, before any centring, to the file's.
        self.placing: Array = size @ self.converted(to_matrix(self._back, unit))

    def converted(self, matrices: Array) -> Array:
        """Returns one or many of Blender's matrices in the file's axes."""
        return np.asarray(self.axes @ matrices @ self.axes.T)

    def matrix(self, pose: Pose) -> Array:
        """Returns a pose in Blender's world, in metres, as a matrix in the file's."""
        position, rotation = self._back @ pose
        return to_matrix(Pose(self.space.position(position), self.space.rotation(rotation)), 1.0)

    def with_places_moved(self, settings: _Settings) -> _Settings:
        """Returns settings with each place that is fixed in the world measured from the file's origin."""
        if self._back == IDENTITY:
            return settings
        if isinstance(settings, Place) and settings.body is None:
            return settings.merged(settings, (self._back @ settings.pose)._asdict())
        moved: dict[str, object] = {}
        for name in settings_of(type(settings)):
            value = getattr(settings, name)
            if isinstance(value, Place):
                moved[name] = self.with_places_moved(value)
            elif name == "filters":
                moved[name] = tuple(map(self.with_places_moved, value))
        return settings.merged(settings, moved)

    def in_scene(self, matrix: Array) -> Array:
        """Returns a matrix in the file's world as one in Blender's."""
        return np.asarray(self.axes.T @ np.linalg.inv(self.placing) @ matrix @ self.axes)
