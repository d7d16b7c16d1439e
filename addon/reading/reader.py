"""Where everything is at the scene's first frame, and the points that are placed on bodies."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.math.transform import Pose, Vec, quat, vec
from ...core.scenario.bodies import BodySettings, Point
from ...core.scenario.problems import Problem
from ..blender.units import Timeline, metres_per_unit
from ..properties import markers
from ..properties.generate import values_of
from ..properties.objects import POINT_KINDS
from ..properties.versions import check_version
from ..scene.control import check_no_cycle
from ..scene.instances import ObjectInstance, ObjectInstances
from ..scene.matrices import are_sound, check_matrices, decompose, mirror_signs, point_pose
from ..scene.sampler import Sampler
from .seats import pointers, seat_values


class SceneReader:
    """Read it inside `with reader.sampler:`, after `rewind()`."""

    def __init__(self, scene: Any, view_layer: Any, items: ObjectInstances | None = None) -> None:
        check_version(scene)
        markers.take_drags(scene)
        self.scene = scene
        self.unit = metres_per_unit(scene)
        self.timeline = Timeline.of(scene)
        self.items = items or ObjectInstances(view_layer)
        self.problems: list[Problem] = []
        self._ours = [item for item in self.items.all if item.kind != "NONE"]
        check_no_cycle(self._ours)
        self.sampler = Sampler(scene, view_layer, self._needed())
        self._bodies: dict[ObjectInstance, tuple[Pose, Vec]] = {}
        # For empties that move on their bodies, once the animation has been read.
        self.mounts: dict[ObjectInstance, BodySettings] = {}

    def _needed(self) -> list[ObjectInstance]:
        needed = [part for item in self._ours for part in (item, *item.parts(), *item.ancestors())]
        pointed_at = [cue.target for cue in self.scene.hitchpoint.cues]
        pointed_at += [item.settings.attach_to for item in self.items.of_kind("GRABBER")]
        places = [place for _, place in self.places()]
        return needed + places + [item for obj in pointed_at if (item := self.items.find(obj))]

    def places(self) -> list[tuple[ObjectInstance, ObjectInstance]]:
        """Each seat with each empty that it uses as a place."""
        return [
            (seat, place)
            for seat in self.items.of_kind("SEAT")
            for obj in pointers(seat.settings)
            if (place := self.items.find(obj, seat))
        ]

    def rewind(self, frame: float | None = None) -> None:
        """By default, to the scene's first frame."""
        self.sampler.go(self.timeline.first if frame is None else frame)
        matrices = np.array([self.sampler.matrix(item) for item in self._ours]).reshape(-1, 4, 4)
        if not are_sound(matrices):
            for item, matrix in zip(self._ours, matrices, strict=True):
                check_matrices(item, matrix)
        signs = np.array([mirror_signs(item) for item in self._ours]).reshape(-1, 3)
        positions = matrices[:, :3, 3] * self.unit
        for item, position, rotation, scale in zip(
            self._ours, positions, *decompose(matrices, signs), strict=True
        ):
            self._bodies[item] = Pose(vec(position), quat(rotation)), vec(scale)

    def warn(self, item: ObjectInstance, message: str) -> None:
        self.problems.append(Problem(item.name, f"{item.label} {message}"))

    def body_frame(self, item: ObjectInstance) -> tuple[Pose, Vec]:
        """A body's pose in the world, and its signed scale."""
        return self._bodies[item]

    def pose_on(self, body: ObjectInstance | None, item: ObjectInstance, kind: str) -> Pose:
        """An empty's pose on a body, or in the world, with the axes of a point of that kind."""
        matrix = self.sampler.matrix(item)
        if item.kind == "NONE":  # The others have been checked already.
            check_matrices(item, matrix)
        pose = point_pose(matrix, kind, self.unit)
        return self.body_frame(body)[0].inverse() @ pose if body else pose

    def anchor(
        self, body: ObjectInstance | None, item: ObjectInstance, kind: str
    ) -> tuple[str | None, Pose]:
        """The name of what an empty keeps its place on, and its pose there."""
        if mount := self.mounts.get(item):
            return mount.name, mount.pose.inverse() @ self.pose_on(None, item, kind)
        return body.name if body else None, self.pose_on(body, item, kind)

    def points(self, only: list[ObjectInstance] | None = None) -> dict[ObjectInstance, Point]:
        points = {}
        for item in self.items.of_kind(*POINT_KINDS) if only is None else only:
            body = item.nearest("BODY")
            if body is None:
                self.warn(item, "isn't under a body, so it is left out; parent it to one")
                continue
            on, pose = self.anchor(body, item, item.kind)
            values = (
                seat_values(self, item, on) if item.kind == "SEAT" else values_of(item.settings)
            )
            values.update(pose._asdict())
            points[item] = item.settings.settings_class(name=item.name, body=on, **values)
        return points
