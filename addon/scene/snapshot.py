"""The scene as it stands, read without changing anything, so that it can be done while drawing."""

from __future__ import annotations

import functools
from collections.abc import Hashable
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene, ViewLayer

from ...core.math.arrays import Array
from ...core.math.transform import Pose
from ...core.scenario.kinds import Kind
from ...core.scenario.shapes import Shape
from ..blender.changes import Memo, clock
from ..blender.preview_parts import in_force, is_ours
from ..blender.units import metres_per_unit
from ..properties.objects import collider_of
from . import matrices
from .character_metrics import CharacterMetrics, measure
from .control import HIPS_SLACK
from .fitting import shape_of
from .geometry import Geometry
from .instances import ObjectInstance, ObjectInstances
from .involvement import last_related_edit
from .matrices import as_array, body_pose, check_matrices, instanced

_items: Memo[ObjectInstances] = Memo()
_shapes: Memo[Shape] = Memo()
_metrics: Memo[tuple[Array, CharacterMetrics]] = Memo()


class SceneSnapshot:
    """A scene's objects and their places at one moment. Make another after any change."""

    def __init__(
        self, scene: Scene, view_layer: ViewLayer, fresh: bool = True, of: Collection | None = None
    ) -> None:
        """Unless it is `fresh`, it trusts that Blender has told of every change so far.

        With `of`, it holds that collection's objects, which needn't be in the scene.
        """
        self.scene, self.view_layer = scene, view_layer
        self.unit = metres_per_unit(scene)
        if fresh:
            view_layer.update()
            _items.clear()
        key = scene.session_uid, view_layer.name, len(view_layer.objects)
        if of is None:
            self.items = _items.get(
                None, (key, clock.structure), lambda: ObjectInstances(view_layer)
            )
        else:
            self.items = ObjectInstances(of)
        self.ours = self.items.ours
        self._drawn: dict[ObjectInstance, Array] = {}
        self._authored: dict[ObjectInstance, Array] = {}

    def of_kind(self, *kinds: Kind) -> list[ObjectInstance]:
        """Returns the objects of these kinds, in order of name. `Kind.NONE` finds none."""
        return [item for item in self.ours if item.kind in kinds]

    @functools.cached_property
    def by_name(self) -> dict[str, ObjectInstance]:
        return {item.name: item for item in self.ours}

    def evaluated(self, item: ObjectInstance) -> Any:
        return item.obj.evaluated_get(self.view_layer.depsgraph)

    def matrix(self, item: ObjectInstance) -> Array:
        """Returns an object's world matrix as it is drawn, with the preview."""
        if item not in self._drawn:
            matrix = as_array(item.obj.matrix_world)
            if item.instancer:
                matrix = instanced(matrix, item.instancer.obj, self.matrix(item.instancer))
            self._drawn[item] = matrix
        return self._drawn[item]

    def authored(self, item: ObjectInstance) -> Array:
        """Returns an object's world matrix without the preview, whether or not it is hidden."""
        if item not in self._authored:
            matrix = authored_matrix(item.obj)
            if item.instancer:
                matrix = instanced(matrix, item.instancer.obj, self.authored(item.instancer))
            self._authored[item] = matrix
        return self._authored[item]

    def pose(self, item: ObjectInstance, kind: Kind | None = None) -> Pose:
        """Returns an object's pose in metres, without the preview, in the axes of its kind or another."""
        matrix, kind = self.authored(item), kind or item.kind
        check_matrices(item, matrix)
        if kind == Kind.BODY:
            return body_pose(item, matrix, self.unit)
        if kind == Kind.GRABBER:
            return matrices.aim_pose(item.obj, matrix, self.unit)
        return matrices.point_pose(matrix, kind, self.unit)

    def shape(self, body: ObjectInstance) -> Shape:
        """Returns a body's collision shape, in its unscaled frame.

        The body must be drawn with a scale, and not destroyed by the preview.
        """
        parts = [part for part in (body, *body.parts()) if part.obj.data]
        sizes = np.linalg.norm(self.matrix(body)[:3, :3], axis=0).round(5)
        edits = [clock.geometry.get(part.obj.session_uid) for part in parts]
        settings = body.settings.shape, body.settings.ground_clearance
        marks = [collider_of(part.obj) for part in parts]
        stamp = *settings, *marks, *sizes, self.arrangement(body, [*parts]), *edits, self.unit
        return _shapes.get(body.key, stamp, lambda: self._fit(body))

    def _fit(self, body: ObjectInstance) -> Shape:
        check_matrices(body, self.matrix(body))
        pose = body_pose(body, self.matrix(body), self.unit)
        return shape_of(body, pose, self.unit, Geometry(self))

    def metrics(self, character: ObjectInstance) -> CharacterMetrics:
        """Returns a character's measurements, as they were after the last edit."""
        return self._measured(character)[1]

    def _measured(self, character: ObjectInstance) -> tuple[Array, CharacterMetrics]:
        def measured() -> tuple[Array, CharacterMetrics]:
            metrics = measure(character, self, Geometry(self), self.unit)
            feet = matrices.to_matrix(metrics.feet, self.unit)
            return np.linalg.inv(self.matrix(character)) @ feet, metrics

        return _metrics.get(character.key, last_related_edit(self.view_layer, self.items), measured)

    def capsule(self, character: ObjectInstance) -> tuple[Array, float, float]:
        """Returns the matrix of a character's feet as drawn, and its height and radius in metres."""
        offset, metrics = self._measured(character)
        stored = character.settings
        height, radius = stored.height, stored.radius
        if stored.measure and metrics.height and metrics.radius:
            height, radius = metrics.height, metrics.radius
        return self._under_hips(self.matrix(character) @ offset, metrics, height), height, radius

    def _under_hips(self, feet: Array, metrics: CharacterMetrics, height: float) -> Array:
        """Returns the feet's matrix, moved to under the hips if the rig has travelled away from it."""
        rig = metrics.rig
        bone = rig and rig.item.obj.pose and rig.item.obj.pose.bones.get(rig.roles.get("hips", ""))
        if not (rig and bone and matrices.are_sound(feet)):
            return feet
        hips = np.linalg.inv(feet) @ self.matrix(rig.item) @ (*bone.head, 1)
        shift = np.eye(4)
        shift[:2, 3] = hips[:2]
        return feet @ shift if np.hypot(*hips[:2]) * self.unit > HIPS_SLACK * height else feet

    def arrangement(self, item: ObjectInstance, others: list[ObjectInstance | None]) -> Hashable:
        """Returns a stamp that stays the same while the others keep their places on `item`."""
        others = [other for other in others if other is not item]
        if not others:
            return None
        matrix = self.authored(item)
        if not matrices.are_sound(matrix):
            return "unsound"
        back = np.linalg.inv(matrices.point_matrices(matrix[None], item.kind, self.unit)[0])
        return tuple(
            other and ((back @ self.authored(other)).round(4) + 0.0).tobytes() for other in others
        )


def authored_matrix(obj: Object | None) -> Array:
    """Returns an object's world matrix without the preview, whether or not it is hidden."""
    matrix = np.eye(4)
    while obj is not None:
        parent = obj.parent
        ours = [is_ours(each) for each in in_force(obj)]
        plain = parent is None or (obj.parent_type == "OBJECT" and parent.type != "CURVE")
        if any(ours) or (plain and not ours):
            local = obj.matrix_parent_inverse @ obj.matrix_basis if parent else obj.matrix_basis
        elif parent:  # Only Blender can say where its bone, path or constraints put it.
            local = parent.matrix_world.inverted_safe() @ obj.matrix_world
        else:
            local = obj.matrix_world
        matrix, obj = as_array(local) @ matrix, parent
    return matrix
