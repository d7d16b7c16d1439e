"""What the timeline shows, frame by frame: objects, what they hang from, and poses."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Depsgraph, Object, Scene, ViewLayer

from ...core.math.arrays import Array
from ..fingerprint import inputs
from ..reading import paths
from ..scene.instances import ObjectInstance
from ..scene.sampler import Sampler

_NAME = ".Hitchpoint Watching"


class RigFrames(NamedTuple):
    """A rig's bones, by frame and then by bone."""

    matrix: Array  # In the armature's space, after constraints.
    location: Array
    scale: Array


class Shown(NamedTuple):
    """One object on each frame."""

    world: Array
    parent: Array | None  # What its own transform is relative to.
    pose: RigFrames | None


class Watcher(ExitStack):
    """A context that samples some objects. Where it can, it evaluates only what they depend on."""

    def __init__(
        self,
        scene: Scene,
        view_layer: ViewLayer,
        items: Sequence[ObjectInstance],
        rigs: set[Object],
    ) -> None:
        """The poses of the `rigs` are sampled too."""
        super().__init__()
        self._scene, self._view_layer, self._items = scene, view_layer, items
        self._objects = [item.obj for item in items]
        self._children = [obj for obj in self._objects if obj.parent]
        self._rigs = [obj for obj in self._objects if obj in rigs]
        self._in_scene = inputs.needs_scene(scene, self._objects) or paths.others_watch_the_frame()

    def start(self, frame: float) -> None:
        """Sets up, and tries on one frame whether a scene of our own shows what the artist's does."""
        with Sampler(self._scene, self._view_layer, self._items, preview=True) as sampler:
            sampler.go(frame)
            expected = sampler.matrices(self._items)
            poses = [
                _column(sampler.evaluated(i), "matrix", 16)
                for i in self._items
                if i.obj in self._rigs
            ]
        self._scratch = paths.scratch_scene(self._scene, [(obj, "") for obj in self._objects], self)
        self._probes = self._scratch.collection.children[0]
        self._add_probes(self._probes)
        if not self._in_scene:
            found = self.sample(np.array([frame])).values()
            pairs = [(expected, np.array([each.world[0] for each in found]))]
            posed = (each.pose.matrix[0].swapaxes(1, 2).ravel() for each in found if each.pose)
            pairs += zip(poses, posed, strict=True)
            self._in_scene = not all(np.allclose(*pair, rtol=1e-5, atol=1e-5) for pair in pairs)

    def _add_probes(self, probes: Collection) -> None:
        data, made = bpy.data, []
        for obj in self._children:
            made.append(probe := data.objects.new(_NAME, None))
            for name in ("parent", "parent_type", "parent_bone", "parent_vertices"):
                setattr(probe, name, getattr(obj, name))
            probe.matrix_parent_inverse = obj.matrix_parent_inverse
        mesh = data.meshes.new(_NAME)
        made.append(probe := data.objects.new(_NAME, mesh))
        for rig in self._rigs:  # With envelopes, the probe depends on every bone.
            modifier = probe.modifiers.new("Rig", "ARMATURE")
            modifier.object, modifier.use_bone_envelopes = rig, True  # type: ignore[attr-defined]
        self.callback(data.batch_remove, [*made, mesh])
        for probe in made:
            probes.objects.link(probe)

    def sample(self, frames: Array) -> dict[Object, Shown]:
        """Returns each object as it is shown on these frames."""
        count = len(self._probes.objects)
        matrices = np.empty((len(frames), count * 16), np.float32)
        poses: dict[Object, list[list[Array]]] = {rig: [] for rig in self._rigs}
        with ExitStack() as undo:
            if self._in_scene:
                self._scene.collection.children.link(self._probes)
                undo.callback(self._scene.collection.children.unlink, self._probes)
                sampler = undo.enter_context(Sampler(self._scene, self._view_layer, [], True))
            for row, frame in enumerate(frames.tolist()):
                if self._in_scene:
                    sampler.go(frame)
                else:
                    self._scratch.frame_set(math.floor(frame))
                layer = self._view_layer if self._in_scene else self._scratch.view_layers[0]
                self._read(layer.depsgraph, matrices[row], poses)
        columns = matrices.reshape(len(frames), count, 4, 4).transpose(1, 0, 3, 2)
        parents = dict(zip(self._children, columns[len(self._objects) :], strict=False))
        return {
            obj: Shown(world, parents.get(obj), _pose(poses[obj]) if obj in poses else None)
            for obj, world in zip(self._objects, columns, strict=False)
        }

    def _read(
        self, depsgraph: Depsgraph, matrices: Array, poses: dict[Object, list[list[Array]]]
    ) -> None:
        self._probes.evaluated_get(depsgraph).objects.foreach_get("matrix_world", matrices)
        for rig, rows in poses.items():
            posed = rig.evaluated_get(depsgraph)
            fields = ("matrix", 16), ("location", 3), ("scale", 3)
            rows.append([_column(posed, name, width) for name, width in fields])


def _column(rig: Object, name: str, width: int) -> Array:
    assert rig.pose is not None
    bones = rig.pose.bones
    values = np.empty(len(bones) * width, np.float32)
    bones.foreach_get(name, values)
    return values


def _pose(rows: list[list[Array]]) -> RigFrames:
    matrix, location, scale = (np.array(each) for each in zip(*rows, strict=True))
    count = len(rows)
    return RigFrames(
        matrix.reshape(count, -1, 4, 4).swapaxes(2, 3),
        location.reshape(count, -1, 3),
        scale.reshape(count, -1, 3),
    )
