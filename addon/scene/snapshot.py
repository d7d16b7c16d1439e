"""The scene as it stands, read without changing anything, so that it can be done while drawing."""

from __future__ import annotations

import functools
from collections.abc import Hashable
from typing import Any

import numpy as np

from ...core.math.arrays import Array
from ...core.math.transform import Pose
from ...core.scenario.kinds import Kind
from ...core.scenario.shapes import Shape
from ..blender.changes import Memo, clock
from ..blender.preview_parts import is_ours
from ..blender.units import metres_per_unit
from .character_metrics import CharacterMetrics, measure
from .fitting import shape_of
from .geometry import Geometry
from .instances import ObjectInstance, ObjectInstances
from .matrices import (
    aim_pose,
    are_sound,
    as_array,
    body_pose,
    check_matrices,
    point_matrices,
    point_pose,
    to_matrix,
)

_items: Memo[tuple[ObjectInstances, list[ObjectInstance]]] = Memo()
_shapes: Memo[Shape] = Memo()
_metrics: Memo[tuple[Array, CharacterMetrics]] = Memo()


class SceneSnapshot:
    """Of one moment: make another after any change."""

    def __init__(self, scene: Any, view_layer: Any, fresh: bool = True) -> None:
        """Unless it is `fresh`, it trusts that Blender has told of every change so far."""
        self.scene, self.view_layer, self.unit = scene, view_layer, metres_per_unit(scene)
        if fresh:
            view_layer.update()
            _items.clear()
        key = scene.session_uid, view_layer.name, len(view_layer.objects)
        self.items, self.ours = _items.get(None, (key, clock.structure), self._gather)
        self._drawn: dict[ObjectInstance, Array] = {}
        self._authored: dict[ObjectInstance, Array] = {}

    def _gather(self) -> tuple[ObjectInstances, list[ObjectInstance]]:
        items = ObjectInstances(self.view_layer)
        return items, [item for item in items.all if item.kind != Kind.NONE]

    def of_kind(self, *kinds: Kind) -> list[ObjectInstance]:
        return [item for item in self.ours if item.kind in kinds]

    @functools.cached_property
    def by_name(self) -> dict[str, ObjectInstance]:
        return {item.name: item for item in self.ours}

    def evaluated(self, item: ObjectInstance) -> Any:
        return item.obj.evaluated_get(self.view_layer.depsgraph)

    def matrix(self, item: ObjectInstance) -> Array:
        """Its world matrix as it is drawn, with the preview."""
        if item not in self._drawn:
            matrix = as_array(item.obj.matrix_world)
            if item.instancer:
                matrix = self.matrix(item.instancer) @ _from_instancer(item) @ matrix
            self._drawn[item] = matrix
        return self._drawn[item]

    def authored(self, item: ObjectInstance) -> Array:
        """Its world matrix without the preview, whether or not it is hidden."""
        if item not in self._authored:
            matrix = _authored(item.obj)
            if item.instancer:
                matrix = self.authored(item.instancer) @ _from_instancer(item) @ matrix
            self._authored[item] = matrix
        return self._authored[item]

    def pose(self, item: ObjectInstance, kind: Kind | None = None) -> Pose:
        """Without the preview, and with the axes of its own kind or another."""
        matrix, kind = self.authored(item), kind or item.kind
        check_matrices(item, matrix)
        if kind == Kind.BODY:
            return body_pose(item, matrix, self.unit)
        if kind == Kind.GRABBER:
            return aim_pose(item.obj, matrix, self.unit)
        return point_pose(matrix, kind, self.unit)

    def shape(self, body: ObjectInstance) -> Shape:
        """In its unscaled frame. It must be drawn with a scale, and not destroyed by the preview."""
        parts = [part for part in (body, *body.parts()) if part.obj.data]
        sizes = np.linalg.norm(self.matrix(body)[:3, :3], axis=0).round(5)
        edits = [clock.geometry.get(part.obj.session_uid) for part in parts]
        stamp = body.settings.shape, *sizes, self.arrangement(body, [*parts]), *edits, self.unit
        return _shapes.get(body.key, stamp, lambda: self._fit(body))

    def _fit(self, body: ObjectInstance) -> Shape:
        check_matrices(body, self.matrix(body))
        pose = body_pose(body, self.matrix(body), self.unit)
        return shape_of(body, pose, self.unit, Geometry(self))

    def capsule(self, character: ObjectInstance) -> tuple[Array, float, float]:
        """The matrix of its feet as it is drawn, its height and its radius."""

        def measured() -> tuple[Array, CharacterMetrics]:
            metrics = measure(character, self, Geometry(self), self.unit)
            return np.linalg.inv(self.matrix(character)) @ to_matrix(
                metrics.feet, self.unit
            ), metrics

        offset, metrics = _metrics.get(character.key, clock.edits, measured)
        stored = character.settings
        size = (metrics.height, metrics.radius) if stored.measure else (None, None)
        return self.matrix(character) @ offset, size[0] or stored.height, size[1] or stored.radius

    def arrangement(self, item: ObjectInstance, others: list[ObjectInstance | None]) -> Hashable:
        """Stays the same while the others keep their places on the item."""
        others = [other for other in others if other is not item]
        if not others:
            return None
        matrix = self.authored(item)
        if not are_sound(matrix):
            return "unsound"
        back = np.linalg.inv(point_matrices(matrix[None], item.kind, self.unit)[0])
        return tuple(
            other and ((back @ self.authored(other)).round(4) + 0.0).tobytes() for other in others
        )


def _from_instancer(item: ObjectInstance) -> Array:
    assert item.instancer is not None
    back = np.eye(4)
    back[:3, 3] -= item.instancer.obj.instance_collection.instance_offset[:]
    return back


def _authored(obj: Any) -> Array:
    matrix = np.eye(4)
    while obj is not None:
        parent, ours = obj.parent, [is_ours(each) for each in obj.constraints if not each.mute]
        plain = parent is None or (obj.parent_type == "OBJECT" and parent.type != "CURVE")
        if any(ours) or (plain and not ours):
            local = obj.matrix_parent_inverse @ obj.matrix_basis if parent else obj.matrix_basis
        else:  # Only Blender can say where its bone, path or constraints put it.
            local = (
                parent.matrix_world.inverted_safe() @ obj.matrix_world
                if parent
                else obj.matrix_world
            )
        matrix, obj = as_array(local) @ matrix, parent
    return matrix
