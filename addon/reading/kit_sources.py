"""Tells the originals of a kit's pieces, which lie about wherever they were made, from the level."""

from __future__ import annotations

import bpy
from bpy.types import Collection, Object

from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot


class KitSources:
    """The collections that the scene has instances of, or that are marked as assets."""

    def __init__(self, snapshot: SceneSnapshot) -> None:
        self._view_layer = snapshot.view_layer
        instancers = {item.instancer for item in snapshot.ours}
        collections = {item.obj.instance_collection for item in instancers if item}
        collections |= {each for each in bpy.data.collections if each.asset_data}
        # A piece may be in a room that is instanced too. The smallest collection has the last word.
        largest_first = sorted(collections, key=lambda each: (-len(each.all_objects), each.name))
        self._of: dict[Object, Collection] = {
            obj: each for each in largest_first for obj in each.all_objects
        }

    def of(self, item: ObjectInstance) -> Collection | None:
        """Returns the collection that an object is an original in, or None if it is in the level."""
        return self._of.get(item.outermost.obj)

    def is_put_away(self, item: ObjectInstance) -> bool:
        """Returns whether an object is an original that has been hidden."""
        obj = item.outermost.obj
        return obj in self._of and not obj.visible_get(view_layer=self._view_layer)
