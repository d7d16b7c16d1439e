"""Corrects Join and Make Instances Real, which make geometry and objects where others were shown."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from bpy.types import Collection, Mesh, Object

from ...core.math import arrays
from ...core.math.arrays import Array
from . import geometry
from .edit import Edit, is_deleted
from .matrices import array, inverse, is_singular, keeps_in_place, same, translation

_DEEPEST_INSTANCE = 32


class _Part(NamedTuple):
    """A mesh that has been joined to another, and the matrix that took it there and that should have."""

    vertices: Array
    wrong: Array
    right: Array

    def starts(self, joined: Array) -> bool:
        """Returns whether the joined vertices begin with this part's, as Join wrote them."""
        written = arrays.transformed(self.wrong, self.vertices).ravel()
        return len(joined) >= len(self.vertices) and same(joined.ravel()[: len(written)], written)

    def correct(self, obj: Object, start: int) -> None:
        """Moves the part's vertices, which begin at row `start` of the mesh, to where they belong."""
        if is_singular(self.wrong):
            geometry.set_vertices(obj, arrays.transformed(self.right, self.vertices), start)
        elif not same(self.wrong, self.right):
            rows = slice(start, start + len(self.vertices))
            geometry.transform_vertices(obj, rows, self.right @ inverse(self.wrong))


def correct_join(edit: Edit) -> None:
    """Corrects Join, which appends other objects' points to the active one's, and deletes them."""
    obj = edit.view_layer.objects.active
    if obj is None:
        return
    start, end = edit.was(obj).shape.size, edit.now(obj).shape.size
    if end <= start:
        return
    into_shown = inverse(array(edit.was(obj).shown))
    into_authored = inverse(edit.authored_before(edit.was(obj)))
    moves = [
        (was.shape.data, into_shown @ array(was.shown), into_authored @ edit.authored_before(was))
        for was in edit.removed()
        if was.shape.data and was.shape.size and not is_deleted(was.shape.data)
    ]
    if all(same(wrong, right) for _, wrong, right in moves):
        return
    parts = [
        _Part(geometry.coordinates(data.vertices), wrong, right)
        for data, wrong, right in moves
        if isinstance(data, Mesh)
    ]
    if not isinstance(obj.data, Mesh) or start + sum(len(each.vertices) for each in parts) != end:
        edit.warnings.append(f'objects were joined to "{obj.name}" where the preview showed them')
        return
    joined = geometry.coordinates(obj.data.vertices)
    changes = []
    while parts:
        # Where the preview has destroyed the active object, nothing is left to tell the parts by.
        matching = (index for index, each in enumerate(parts) if each.starts(joined[start:]))
        part = parts.pop(next(matching, 0))
        changes.append(functools.partial(part.correct, start=start))
        start += len(part.vertices)
    edit.corrections.reshape(obj, *changes)


def correct_made_real(edit: Edit) -> None:
    """Corrects Make Instances Real, which gives each new object the matrix it was shown with."""
    instances: dict[str, list[tuple[Array, Array]]] = {}
    for _, was, now in edit.changes:
        if was.instanced and not now.instanced:
            worlds = array(was.shown), edit.authored_before(was)
            for source, shown, authored in _instances(edit, was.instanced, *worlds):
                instances.setdefault(_stem(source), []).append((shown, authored))
    if not instances:
        return
    for now in edit.others:
        obj, alike = now.obj, instances.get(_stem(now.obj), [])
        space = written = array(now.parent_inverse if obj.parent else None)
        if obj.parent:
            space = array(edit.now(obj.parent).shown) @ array(now.mount) @ written
        for index, (shown, authored) in enumerate(alike):
            if is_singular(space) or keeps_in_place(array(now.basis), space, shown):
                basis = inverse(edit.authored_mount_after(now) @ written) @ authored
                if not same(basis, array(now.basis)):
                    edit.corrections.place(obj, None, basis, now.euler)
                del alike[index]
                break


def _instances(
    edit: Edit, collection: Collection, shown: Array, authored: Array, depth: int = 0
) -> Iterator[tuple[Object, Array, Array]]:
    """Yields each object that an instancer shows, with its world matrix as shown and as authored."""
    if is_deleted(collection) or depth > _DEEPEST_INSTANCE:
        return
    back = translation(-np.array(collection.instance_offset[:]))
    for obj in collection.all_objects:
        was = edit.was(obj)
        worlds = shown @ back @ array(was.shown), authored @ back @ edit.authored_before(was)
        yield obj, *worlds
        if was.instanced:
            yield from _instances(edit, was.instanced, *worlds, depth + 1)


def _stem(obj: Object) -> str:
    """Returns an object's name without the number that Blender gives a copy."""
    stem, _, number = obj.name.rpartition(".")
    return stem if stem and number.isdigit() else obj.name
