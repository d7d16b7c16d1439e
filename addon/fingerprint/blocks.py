"""The digest of one data block, and which other blocks it uses."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy import types

from ...core.scenario.kinds import Kind
from ..blender.animation import tracks_of
from ..blender.preview_parts import is_ours, is_preview_driver
from ..properties.objects import collider_of, kind_of
from . import meshes
from .keyed import is_live
from .walk import LOOKS, StructHasher, column

# Modifiers, constraints and nodes that Blender simulates from one frame to the next.
_SIMULATED = {
    "CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "FLUID", "SIMULATION_OUTPUT",
}  # fmt: skip
# And those that read the scene's camera, movie clip or caches.
_OF_THE_SCENE = {
    "MESH_SEQUENCE_CACHE", "MESH_CACHE", "TRANSFORM_CACHE", "FOLLOW_TRACK", "CAMERA_SOLVER",
    "OBJECT_SOLVER", "INPUT_ACTIVE_CAMERA", "BAKE",
}  # fmt: skip
_ANIMATION = ("animation_data",)


class Block(NamedTuple):
    """What was found in one data block: its digest, and the other blocks that it uses."""

    digest: bytes
    uses: list[types.ID]
    # Whether it may come out differently in another scene, or unless every frame is played in order.
    needs_scene: bool = False
    # Whether Blender's own physics moves it, under the scene's colliders and force fields.
    is_simulated: bool = False
    # The mesh whose vertex weights it names.
    weighted: types.Mesh | None = None
    # The blocks from which its drivers read a value.
    watched: tuple[types.ID, ...] = ()
    # What its drivers read from the active scene or view layer: which of them, and a data path.
    context_paths: tuple[tuple[str, str], ...] = ()


def read_block(block: types.ID) -> Block:
    """Reads all of a data block that a bake may depend on, but for a mesh's vertex weights."""
    return _Reader(block).read()


def read_weights(mesh: types.Mesh) -> Block:
    """Reads a mesh's vertex weights, which count only if an object has vertex groups."""
    walk = StructHasher(mesh)
    walk.add(mesh.name)
    meshes.read_weights(walk, mesh)
    return Block(walk.digest(), [])


class _Reader:
    """Walks a block's fields, but for those that hold the preview or need reading in a special way."""

    def __init__(self, block: types.ID) -> None:
        self._block = block
        self._walk = StructHasher(block)
        self._types: set[str] = set()
        self._needs_scene = False
        self._context_paths: list[tuple[str, str]] = []

    def read(self) -> Block:
        block, walk = self._block, self._walk
        if isinstance(block, types.Object):
            self._object(block)
        elif isinstance(block, types.Mesh):
            walk.struct(block, skip=(*_ANIMATION, *meshes.GEOMETRY))
            meshes.read_geometry(walk, block)
        elif isinstance(block, types.Key):
            self._shape_keys(block)
        elif isinstance(block, types.Armature):
            self._armature(block)
        elif block.id_type in LOOKS:
            walk.add(block.name)
        else:
            walk.struct(block, skip=_ANIMATION)
        if isinstance(block, types.NodeTree):
            self._types.update(node.type for node in block.nodes)
        if block.id_type not in LOOKS:
            walk.custom(block)
        if data := getattr(block, "animation_data", None):
            self._animation(data)
        weighted = None
        if isinstance(block, types.Object) and block.type == "MESH" and block.vertex_groups:
            weighted = block.data
        is_simulated = not self._types.isdisjoint({*_SIMULATED, "RIGID_BODY"})
        needs_scene = self._needs_scene or is_simulated or not self._types.isdisjoint(_OF_THE_SCENE)
        watched, paths = tuple(walk.watched), tuple(self._context_paths)
        return Block(walk.digest(), walk.uses, needs_scene, is_simulated, weighted, watched, paths)

    def _object(self, obj: types.Object) -> None:
        walk, kind = self._walk, kind_of(obj)
        walk.struct(obj, skip=(*_ANIMATION, "constraints", "pose"))
        walk.add(kind.value, obj.show_only_shape_key and obj.active_shape_key_index)
        if kind != Kind.NONE:
            walk.struct(getattr(obj.hitchpoint, kind.lower()))
        if collider := collider_of(obj):  # Only if it is one, so that older digests still hold.
            walk.add(collider)
        if obj.rigid_body and obj.rigid_body.type == "ACTIVE":
            self._types.add("RIGID_BODY")
        self._needs_scene |= obj.type == "META"  # It merges with others of its name.
        for modifier in obj.modifiers:
            self._types.add(modifier.type)
            if modifier.type == "NODES" and not hasattr(modifier, "properties"):
                walk.custom(modifier)  # Its inputs, before Blender 5.2.
        self._constraints(obj)
        if obj.pose:
            walk.struct(obj.pose, skip=("bones",))
            walk.table(obj.pose.bones, skip=("constraints",))
            for bone in obj.pose.bones:
                walk.custom(bone)
                self._constraints(bone)

    def _constraints(self, owner: types.Object | types.PoseBone) -> None:
        theirs = [each for each in owner.constraints if not is_ours(each)]
        self._walk.add(len(theirs))
        for constraint in theirs:
            self._types.add(constraint.type)
            self._walk.struct(constraint)

    def _shape_keys(self, keys: types.Key) -> None:
        self._walk.struct(keys, skip=(*_ANIMATION, "key_blocks"))
        for key in keys.key_blocks:
            # Both hold the same, but only a curve's key has no `points`, which are faster.
            self._walk.struct(key, skip=("data",) if key.points else ())

    def _armature(self, armature: types.Armature) -> None:
        self._walk.struct(armature, skip=_ANIMATION)
        # For the roll, which Blender works out again, not quite the same, on leaving Edit Mode.
        axes = column(armature.bones, "matrix_local", 16, np.float32)[:, :3]
        self._walk.array(np.round(axes * 1000).astype(np.int32))

    def _animation(self, data: types.AnimData) -> None:
        walk = self._walk
        drivers = [curve for curve in data.drivers if not is_preview_driver(curve)]
        tracks = tracks_of(data)
        if not (data.action or drivers or tracks):
            return  # The preview may have added it.
        walk.struct(data, skip=("drivers", "nla_tracks"))
        for track in tracks:
            walk.struct(track, skip=("strips",))
            self._strips(track.strips)
        for curve in drivers:
            walk.struct(curve)
            if curve.driver:
                self._driver(curve.driver)

    def _strips(self, strips: Iterable[types.NlaStrip]) -> None:
        strips = list(strips)
        self._walk.add(len(strips))
        for strip in strips:
            # Blender works these two out at each frame, unless they are set by hand and have no keys.
            by_hand = {
                "influence": strip.use_animated_influence,
                "strip_time": strip.use_animated_time,
            }
            keyed = {curve.data_path for curve in strip.fcurves if is_live(curve)}
            derived = (name for name, on in by_hand.items() if not on or name in keyed)
            self._walk.struct(strip, skip=("strips", *derived))
            self._strips(strip.strips)

    def _driver(self, driver: types.Driver) -> None:
        self._needs_scene |= driver.type == "SCRIPTED" and not driver.is_simple_expression
        for variable in driver.variables:
            for target in variable.targets:
                if variable.type == "CONTEXT_PROP":
                    self._needs_scene = True
                    self._context_paths.append((target.context_property, target.data_path))
                elif variable.type == "SINGLE_PROP" and target.id:
                    self._needs_scene |= target.id.id_type in LOOKS
                    self._walk.at(target.id, target.data_path)
