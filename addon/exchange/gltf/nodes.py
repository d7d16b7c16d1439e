"""The exporter's tree of nodes, and changes to it that leave everything drawn where it was."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np

from ....core.math import arrays
from ....core.math.arrays import Array
from ...scene.matrices import decompose

_FLOAT, _UNSIGNED_INT = 5126, 5125


class Node(Protocol):
    """One of the exporter's nodes."""

    name: str
    children: list[Node] | None
    translation: list[float] | None
    rotation: list[float] | None
    scale: list[float] | None
    mesh: object
    skin: object
    extras: dict[str, object] | None


def exporter_module(name: str) -> Any:
    """Returns a module of Blender's glTF add-on, which is enabled whenever a hook runs."""
    return importlib.import_module(f"io_scene_gltf2.io.{name}")


def blank(cls: Any, **fields: Any) -> Any:
    """Returns one of the exporter's objects, with None in each other field: they have no defaults."""
    code = cls.__init__.__code__
    return cls(**{**dict.fromkeys(code.co_varnames[1 : code.co_argcount]), **fields})


def local_matrix(node: Node) -> Array:
    matrix = np.eye(4)
    if node.rotation:
        matrix[:3, :3] = arrays.to_matrix(np.array(node.rotation, float))
    matrix[:3, :3] *= node.scale or 1.0
    matrix[:3, 3] = node.translation or 0.0
    return matrix


def set_local(node: Node, matrix: Array, signs: Array | None = None) -> bool:
    """Sets a node's transform. Returns whether that is exact, which it can't be if there is shear."""
    rotation, scale = decompose(matrix, np.ones(3) if signs is None else signs)
    node.translation, node.rotation = matrix[:3, 3].round(7).tolist(), rotation.round(8).tolist()
    node.scale = None if np.abs(scale - 1).max() < 1e-5 else scale.tolist()
    return bool(np.abs(local_matrix(node) - matrix).max() < 1e-4 * np.abs(scale).max())


class Tree:
    """Knows each node's parent and animation, which the exporter's nodes don't."""

    def __init__(self, roots: Iterable[Any], animations: Iterable[Any]) -> None:
        self._parents: dict[int, Any] = {}
        pending = list(roots)
        while pending:
            node = pending.pop()
            for child in node.children or ():
                self._parents[id(child)] = node
                pending.append(child)
        self._targets: dict[int, list[Any]] = {}
        for channel in (channel for animation in animations for channel in animation.channels):
            self._targets.setdefault(id(channel.target.node), []).append(channel.target)

    def parent(self, node: Any) -> Any:
        return self._parents.get(id(node))

    def world(self, node: Any) -> Array:
        """Returns a node's matrix in the file's world. None stands for that world."""
        return np.eye(4) if node is None else self.world(self.parent(node)) @ local_matrix(node)

    def find_under(self, node: Any, name: str) -> Any:
        """Returns the first node of that name among a node's descendants, or None."""
        pending = list(node.children or ())
        for each in pending:
            if each.name == name:
                return each
            pending += each.children or ()
        return None

    def is_animated(self, node: Any) -> bool:
        return id(node) in self._targets

    def place(self, root: Node, matrix: Array) -> Node:
        """Moves a root by a matrix. Returns it or, if its animation would undo that, its new parent."""
        if np.allclose(matrix, np.eye(4), rtol=0, atol=1e-7):
            return root
        if not self.is_animated(root):
            signs = np.sign(root.scale or np.ones(3))
            set_local(root, matrix @ local_matrix(root), signs)
            return root
        holder: Node = blank(exporter_module("com.gltf2_io").Node, name=f"{root.name} Origin")
        set_local(holder, matrix)
        self._attach(root, holder)
        return holder

    def new_child(self, parent: Any, name: str) -> Any:
        node = blank(exporter_module("com.gltf2_io").Node, name=name, children=[])
        self._attach(node, parent)
        return node

    def move(self, node: Any, parent: Any) -> None:
        """Gives a node another parent. The caller sets its transform."""
        old = self.parent(node)
        old.children = [child for child in old.children if child is not node]
        self._attach(node, parent)

    def _attach(self, node: Any, parent: Any) -> None:
        parent.children = [*(parent.children or ()), node]
        self._parents[id(node)] = parent

    def push_down(self, node: Any, keep: set[int]) -> Any:
        """Moves a node's scale, mesh and children (less `keep`) onto a new child, and returns that.

        Physics wants an unscaled body, and Godot drops the mesh of a node that is one.
        """
        moved = [child for child in node.children or () if id(child) not in keep]
        node.children = [child for child in node.children or () if id(child) in keep]
        inner = self.new_child(node, f"{node.name} Mesh")
        inner.children = moved
        self._parents.update({id(child): inner for child in moved})
        for name in ("scale", "mesh", "skin", "weights"):
            setattr(inner, name, getattr(node, name))
            setattr(node, name, None)
        for target in self._targets.get(id(node), ()):
            if target.path in ("scale", "weights"):
                target.node = inner
        return inner


def accessor(values: Array, type: str, target: int | None = None) -> object:
    """Returns the exporter's accessor for rows of numbers, in single precision or as indices."""
    whole = values.dtype.kind in "iu"
    values = values.astype(np.uint32 if whole else np.float32)
    binary = exporter_module("exp.binary_data").BinaryData(values.tobytes(), target)
    rows = values.reshape(len(values), -1)
    bounds = {} if whole else {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
    return blank(
        exporter_module("com.gltf2_io").Accessor,
        buffer_view=binary,
        component_type=_UNSIGNED_INT if whole else _FLOAT,
        count=len(values),
        type=type,
        **bounds,
    )
