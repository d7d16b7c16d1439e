"""Evaluates the scene at any frame, hidden objects included, and then puts it back as it was."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any, Self

import bpy
import numpy as np

from ...core.math.arrays import Array
from ..blender.animation import all_curves
from ..blender.preview_parts import previews_muted
from ..blender.unkeyed import UnkeyedValues
from .instances import ObjectInstance
from .matrices import as_array, world_matrix

Followed = ObjectInstance | tuple[ObjectInstance, str]  # An object, or a bone of one.


class Sampler(ExitStack):
    def __init__(
        self, scene: Any, view_layer: Any, items: Iterable[ObjectInstance], preview: bool = False
    ) -> None:
        """`items` are all that will be asked about. The `preview` is off unless it is wanted."""
        super().__init__()
        self.scene, self._view_layer = scene, view_layer
        self._objects = list(dict.fromkeys(item.obj for item in items))
        self._preview = preview
        self._start = scene.frame_current, scene.frame_subframe
        self._unkeyed: UnkeyedValues | None = None
        self._matrices: dict[ObjectInstance, Array] = {}

    def __enter__(self) -> Self:
        with ExitStack() as undo:
            if not self._preview:
                undo.enter_context(previews_muted())
            undo.callback(self.rest)
            self._pull_in_hidden(undo)
            self._view_layer.update()
            self.push(undo.pop_all())
        return self

    def rest(self) -> None:
        """Goes back to the frame and the pose that it found."""
        unkeyed, self._unkeyed, self._matrices = self._unkeyed, None, {}
        if unkeyed:
            self.scene.frame_set(self._start[0], subframe=self._start[1])
            unkeyed.restore()

    def _pull_in_hidden(self, undo: ExitStack) -> None:
        """Blender evaluates a hidden object only if something visible depends on it."""
        hidden = [
            obj
            for obj in self._objects
            if not obj.visible_get(view_layer=self._view_layer)
            or any(curve.data_path == "hide_viewport" for curve in all_curves(obj))
        ]
        if not hidden:
            return
        data: Any = bpy.data
        tree = data.node_groups.new(".Hitchpoint Probe", "GeometryNodeTree")
        mesh = data.meshes.new(".Hitchpoint Probe")
        probe = data.objects.new(".Hitchpoint Probe", mesh)
        undo.callback(data.batch_remove, [probe, mesh, tree])
        tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        tree.nodes.new("NodeGroupOutput")
        collection = data.collections.new(".Hitchpoint Probe")
        undo.callback(data.collections.remove, collection)
        for obj in hidden:
            collection.objects.link(obj)
        tree.nodes.new("GeometryNodeCollectionInfo").inputs["Collection"].default_value = collection
        for obj in hidden:
            if obj.hide_viewport or obj.animation_data:
                tree.nodes.new("GeometryNodeObjectInfo").inputs["Object"].default_value = obj
        probe.modifiers.new("Probe", "NODES").node_group = tree
        self.scene.collection.objects.link(probe)

    def go(self, frame: float) -> None:
        self._unkeyed = self._unkeyed or UnkeyedValues()
        whole = math.floor(frame)
        self.scene.frame_set(whole, subframe=frame - whole)
        self._matrices = {}

    def evaluated(self, item: ObjectInstance) -> Any:
        return item.obj.evaluated_get(self._view_layer.depsgraph)

    def matrix(self, item: ObjectInstance) -> Array:
        """Its world matrix at the frame gone to."""
        if item not in self._matrices:
            matrix = world_matrix(self.evaluated(item))
            if item.instancer:
                matrix[:3, 3] -= item.instancer.obj.instance_collection.instance_offset[:]
                matrix = self.matrix(item.instancer) @ matrix
            self._matrices[item] = matrix
        return self._matrices[item]

    def matrices(self, followed: Sequence[Followed]) -> Array:
        return np.array(
            [
                self.matrix(each) if isinstance(each, ObjectInstance) else self._bone(*each)
                for each in followed
            ]
        )

    def _bone(self, rig: ObjectInstance, name: str) -> Array:
        return np.asarray(self.matrix(rig) @ as_array(self.evaluated(rig).pose.bones[name].matrix))
