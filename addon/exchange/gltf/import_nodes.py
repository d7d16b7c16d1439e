"""The file's nodes and meshes, as Blender's importer has them."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ....core.errors import InvalidValueError
from ....core.math.arrays import Array
from ...scene.geometry import Surface, surface_of
from ...scene.matrices import as_array
from .import_json import JsonObject

_MOVING_PATHS = ("translation", "rotation", "scale")


@dataclass(eq=False)
class FileNode:
    """A node. Its matrices are in metres, with Blender's axes on both sides."""

    index: int
    name: str  # Its object's, which may have gained a number.
    name_in_file: str | None
    extensions: JsonObject
    local: Array
    obj: Object | None  # A bone has none.
    mesh: int | None
    scene: int | None  # The first of the file's scenes that it is in.
    ours: object  # What its extras have under our key.
    is_keyed: bool
    is_deformed: bool  # By a skin or by morph weights.
    is_bare: bool  # Whether its object is only an empty with a place.
    parent: FileNode | None = None
    children: list[FileNode] = field(default_factory=list)
    world: Array = field(default_factory=lambda: np.eye(4))

    def lineage(self) -> Iterator[FileNode]:
        """Yields itself, then its parent, and so on."""
        node: FileNode | None = self
        while node:
            yield node
            node = node.parent

    def family(self) -> list[FileNode]:
        """Returns itself and all that is under it, parents first."""
        found = [self]
        for node in found:
            found += node.children
        return found

    def moves(self, within: FileNode | None = None) -> bool:
        """Returns whether the file animates it: in the world, or relative to an ancestor."""
        for node in self.lineage():
            if node is within:
                break
            if node.is_keyed:
                return True
        return False


class Document:
    """A file whose objects have been made. All that touches the importer's own data is here."""

    def __init__(self, gltf: Any, ours: Mapping[int, object], unit: float) -> None:
        """`ours` has our extras, by the node's index. `unit` is metres per scene unit."""
        self._gltf, self.unit = gltf, unit
        self._meshes: dict[int, Surface] = {}
        self.extensions = JsonObject("the file", gltf.data.extensions)
        self.extensions_used: list[str] = gltf.data.extensions_used or []
        self.mesh_count = len(gltf.data.meshes or ())
        # The importer divides by the scene's unit scale even where the scene has no unit system.
        self.scale = unit * gltf.loc_gltf_to_blender([1, 0, 0]).x
        channels = (each for clip in gltf.data.animations or () for each in clip.channels)
        keyed = {each.target.node for each in channels if each.target.path in _MOVING_PATHS}
        count = len(gltf.data.nodes or ())
        self.nodes = [self._node(index, ours.get(index), index in keyed) for index in range(count)]
        for node, source in zip(self.nodes, gltf.data.nodes or (), strict=True):
            node.children = [self.nodes[index] for index in source.children or ()]
            for child in node.children:
                child.parent = node
        # Asking each object would take a search of the whole file each time.
        self._collections: dict[tuple[int, ...], list[Collection]] = {}
        for node in self.nodes:
            if (scenes := tuple(gltf.vnodes[node.index].scenes)) not in self._collections:
                self._collections[scenes] = list(
                    (node.obj or self.bone_of(node)[0]).users_collection
                )
        for root in (node for node in self.nodes if node.parent is None):
            for node in root.family():
                node.world = node.parent.world @ node.local if node.parent else node.local

    def _node(self, index: int, ours: object, is_keyed: bool) -> FileNode:
        source, vnode = self._gltf.data.nodes[index], self._gltf.vnodes[index]
        obj = getattr(vnode, "blender_object", None) if vnode.type == vnode.Object else None
        name = obj.name if obj else vnode.name or vnode.default_name
        local = as_array(Matrix.LocRotScale(*_importer("vnode").get_node_trs(self._gltf, source)))
        local[:3, 3] *= self.unit
        has_more = vnode.children or source.extras or is_keyed
        return FileNode(
            index=index,
            name=name,
            name_in_file=source.name,
            extensions=JsonObject(f'node "{name}"', source.extensions),
            local=local,
            obj=obj,
            mesh=source.mesh,
            scene=min(vnode.scenes, default=None),
            ours=ours,
            is_keyed=is_keyed,
            is_deformed=source.skin is not None or any(source.weights or ()),
            is_bare=bool(obj and obj.type == "EMPTY" and not has_more),
        )

    def node_at(self, section: JsonObject, key: str) -> FileNode | None:
        """Returns the node that an index refers to, or None if it is left out."""
        index = section.index(key, len(self.nodes), "nodes")
        return None if index is None else self.nodes[index]

    def collections_of(self, node: FileNode) -> list[Collection]:
        """Returns the collections of a node's object, or those that it had before it was removed."""
        scenes = tuple(self._gltf.vnodes[node.index].scenes)
        return self._collections[scenes]

    def bone_of(self, node: FileNode) -> tuple[Object, str]:
        """Returns the rig and the name of the bone that a node with no object has become."""
        vnode = self._gltf.vnodes[node.index]
        return self._gltf.vnodes[vnode.bone_arma].blender_object, vnode.blender_bone_name

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Removes the meshes that `surface` makes meanwhile. Removing them together is much the faster."""
        before = set(bpy.data.meshes)
        try:
            yield
        finally:
            bpy.data.batch_remove(list(set(bpy.data.meshes) - before))

    def surface(self, index: int, where: str) -> Surface:
        """Returns one of the file's meshes, in metres. `where` is what errors call its user."""
        if not 0 <= index < self.mesh_count:
            raise InvalidValueError(f"{where}: the file has no mesh {index}; export it again")
        if index not in self._meshes:
            vertices, triangles = self._decoded(index, where)
            self._meshes[index] = Surface(vertices * self.unit, triangles)
        return self._meshes[index]

    def _decoded(self, index: int, where: str) -> Surface:
        """Has the importer make a mesh, since it knows every encoding."""
        primitives = self._gltf.data.meshes[index].primitives
        materials = [each.material for each in primitives]
        try:
            for each in primitives:
                each.material = None
            return surface_of(_importer("mesh").BlenderMesh.create(self._gltf, index, None))
        except Exception as error:
            raise InvalidValueError(
                f"{where}: mesh {index} can't be read ({error}); export the file again"
            ) from error
        finally:
            for each, material in zip(primitives, materials, strict=True):
                each.material = material

    def remove(self, nodes: list[FileNode]) -> None:
        """Removes the objects of bare nodes, and has the importer pass them over from now on."""
        if not nodes:
            return
        bpy.data.batch_remove([node.obj for node in nodes if node.obj])
        for node in nodes:
            vnode = self._gltf.vnodes[node.index]
            vnode.type, vnode.blender_object, node.obj = vnode.DummyRoot, None, None


def _importer(name: str) -> Any:
    return importlib.import_module(f"io_scene_gltf2.blender.imp.{name}")
