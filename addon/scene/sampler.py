"""Evaluates the scene at any frame, hidden objects included, and then puts it back as it was."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self

import bpy
import numpy as np
from bpy.types import Scene, ViewLayer

from ...core.math.arrays import Array
from ...core.math.transform import IDENTITY, Pose
from ..blender.animation import all_curves
from ..blender.preview_parts import previews_muted
from ..blender.state import until_close
from ..blender.units import metres_per_unit
from ..blender.unkeyed import UnkeyedValues
from .instances import ObjectInstance
from .matrices import as_array, instanced, to_matrix, world_matrix

Followed = ObjectInstance | tuple[ObjectInstance, str]  # An object, or a bone of one.

_covering: list[None] = until_close.keep([])


class Sampler(ExitStack):
    """A context in which the scene can be stepped to any frame, and is put back afterwards."""

    def __init__(
        self,
        scene: Scene,
        view_layer: ViewLayer,
        items: Iterable[ObjectInstance],
        preview: bool = False,
        origin: Pose = IDENTITY,
    ) -> None:
        """`items` are all that will be asked about. The `preview` is off unless it is wanted.

        Its matrices are measured from `origin`, which is in metres.
        """
        super().__init__()
        self.scene, self._view_layer = scene, view_layer
        self._objects = list(dict.fromkeys(item.obj for item in items))
        self._preview = preview
        self._back = (
            None if origin == IDENTITY else to_matrix(origin.inverse(), metres_per_unit(scene))
        )
        self._start = scene.frame_current, scene.frame_subframe
        self._unkeyed: UnkeyedValues | None = None
        self._matrices: dict[ObjectInstance, Array] = {}

    def __enter__(self) -> Self:
        with ExitStack() as undo:
            if not (self._preview or _covering):
                undo.enter_context(previews_muted())
            undo.callback(self.rest)
            self._pull_in_hidden(undo)
            self._view_layer.update()
            self.push(undo.pop_all())
        return self

    @contextmanager
    def covering(self) -> Iterator[None]:
        """Spares other samplers their search of the whole file for previews and unkeyed values.

        This one has muted those and will put these back, so it must have gone to a frame.
        """
        assert self._unkeyed and not self._preview
        _covering.append(None)
        try:
            yield
        finally:
            _covering.pop()

    def rest(self) -> None:
        """Goes back to the frame and the pose that it found."""
        self._matrices = {}
        unkeyed, self._unkeyed = self._unkeyed, None
        if unkeyed:
            self.scene.frame_set(self._start[0], subframe=self._start[1])
            unkeyed.restore()

    def _pull_in_hidden(self, undo: ExitStack) -> None:
        """Has a probe depend on the hidden objects, since Blender evaluates them only for what is
        visible.
        """
        hidden = [
            obj
            for obj in self._objects
            if not obj.visible_get(view_layer=self._view_layer)
            or any(curve.data_path == "hide_viewport" for curve in all_curves(obj))
        ]
        if not hidden:
            return
        data: Any = bpy.data  # The stubs know neither a node's sockets nor a modifier's settings.
        tree = data.node_groups.new(".Hitchpoint Probe", "GeometryNodeTree")
        mesh = data.meshes.new(".Hitchpoint Probe")
        probe = data.objects.new(".Hitchpoint Probe", mesh)
        undo.callback(data.batch_remove, [probe, mesh, tree])
        tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        tree.nodes.new("NodeGroupOutput")
        collection = data.collections.new(".Hitchpoint Probe")
        undo.callback(data.collections.remove, collection)
        tree.nodes.new("GeometryNodeCollectionInfo").inputs["Collection"].default_value = collection
        for obj in hidden:
            collection.objects.link(obj)
            if obj.hide_viewport or obj.animation_data:
                tree.nodes.new("GeometryNodeObjectInfo").inputs["Object"].default_value = obj
        probe.modifiers.new("Probe", "NODES").node_group = tree
        self.scene.collection.objects.link(probe)

    def go(self, frame: float) -> None:
        """Goes to a frame, which may be fractional."""
        self._unkeyed = self._unkeyed or UnkeyedValues(remember=not _covering)
        whole = math.floor(frame)
        self.scene.frame_set(whole, subframe=frame - whole)
        self._matrices = {}

    def evaluated(self, item: ObjectInstance) -> Any:
        return item.obj.evaluated_get(self._view_layer.depsgraph)

    def matrix(self, item: ObjectInstance) -> Array:
        """Returns an object's world matrix at the frame gone to."""
        if item not in self._matrices:
            matrix = world_matrix(self.evaluated(item))
            if item.instancer:
                matrix = instanced(matrix, item.instancer.obj, self.matrix(item.instancer))
            elif self._back is not None:
                matrix = self._back @ matrix
            self._matrices[item] = matrix
        return self._matrices[item]

    def matrices(self, followed: Sequence[Followed]) -> Array:
        """Returns the world matrix of each object or bone at the frame gone to."""
        return np.array(
            [self.bone_matrix(*f) if isinstance(f, tuple) else self.matrix(f) for f in followed]
        )

    def bone_matrix(self, rig: ObjectInstance, name: str) -> Array:
        """Returns a bone's world matrix at the frame gone to."""
        bone = self.evaluated(rig).pose.bones[name]
        return np.asarray(self.matrix(rig) @ as_array(bone.matrix))
