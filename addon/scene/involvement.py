"""Which edits can matter to what is worked out from our objects, and which are to something else."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from bpy.types import ID, Object, ViewLayer

from ..blender.animation import strips_of
from ..blender.changes import Dependence, Memo
from .instances import ObjectInstance, ObjectInstances

_dependence: Memo[Dependence] = Memo()


def last_related_edit(view_layer: ViewLayer, items: ObjectInstances) -> Hashable:
    """Returns a stamp that an edit changes unless it is to neither our objects nor their relatives.

    Blender counts an object as edited when something that it follows is, as by a constraint.
    """
    dependence = _dependence.get(None, items, Dependence)
    return items, dependence.last_edit(lambda: related_blocks(view_layer, items))


def related_blocks(view_layer: ViewLayer, items: ObjectInstances) -> Iterator[ID]:
    """Yields the scene, and the blocks of our objects and their relatives."""
    yield view_layer.id_data
    for obj in {item.obj for item in _relatives(items)}:
        yield from _blocks_of(obj)


def _relatives(items: ObjectInstances) -> set[ObjectInstance]:
    """Returns our objects, and all that is above or under them."""
    found: set[ObjectInstance] = set()
    pending = [*items.ours, *(item.outermost for item in items.ours)]
    while pending:
        if (item := pending.pop()) not in found:
            found.add(item)
            pending += item.children
    return found.union(*(item.ancestors() for item in items.ours))


def _blocks_of(obj: Object) -> Iterator[ID]:
    """Yields an object, and those of its blocks whose edits don't reach it while it is hidden."""
    yield obj
    if obj.data:
        yield obj.data
    if data := obj.animation_data:
        yield from filter(None, (data.action, *(s.action for s in strips_of(data.nla_tracks))))
