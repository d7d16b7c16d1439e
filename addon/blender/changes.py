"""Counts what changes in the file, so that nothing is worked out twice for the same scene."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from bpy.types import ID, Context, Depsgraph, LayerCollection, Object, ViewLayer, bpy_struct

from ...core.errors import InvalidValueError
from .state import until_undo

T = TypeVar("T")


class _Clock:
    """A counter of changes. Each field is the count at the last change of what it names."""

    def __init__(self) -> None:
        self.anything = 0  # The frame and the selection too.
        self.edits = 0
        self.structure = 0  # Which objects there are, their names, kinds and parents.
        # By session_uid.
        self.blocks: dict[int, int] = {}
        self.geometry: dict[int, int] = {}
        self.settings: dict[int, int] = {}
        self.outlines: dict[int, Hashable] = {}

    def tick(self) -> int:
        """Counts a change, and returns the new count."""
        self.anything += 1
        return self.anything

    def clear(self) -> None:
        """Counts everything as changed."""
        self.structure = self.edits = self.tick()
        for table in (self.blocks, self.geometry, self.settings, self.outlines):
            table.clear()


clock = until_undo.keep(_Clock())


class Memo(Generic[T]):
    """Values that last while their stamps do. All are dropped on undo and on opening a file."""

    misses = 0  # Of all memos together, for the benchmark.

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[Hashable, T | InvalidValueError]] = {}
        until_undo.keep(self)

    def get(self, key: Hashable, stamp: Hashable, make: Callable[[], T]) -> T:
        """Returns the value for a key, made anew if the stamp has changed. A refusal is kept too."""
        entry = self._entries.get(key)
        if entry is None or entry[0] != stamp:
            Memo.misses += 1
            try:
                entry = self._entries[key] = stamp, make()
            except InvalidValueError as error:
                self._entries[key] = stamp, InvalidValueError(str(error))
                raise
        if isinstance(entry[1], InvalidValueError):
            raise InvalidValueError(str(entry[1]))
        return entry[1]

    def clear(self) -> None:
        self._entries.clear()


def setting_changed(group: bpy_struct, context: Context | None) -> None:
    """Counts a change of a setting. It is the `update` of every stored property."""
    uid = group.id_data.session_uid
    clock.settings[uid] = clock.blocks[uid] = clock.edits = clock.tick()


def suspect(objects: Iterable[Object]) -> None:
    """Counts these objects, their data and their actions as edited.

    Blender doesn't tell of an edit that it evaluates together with a change of frame.
    """
    for obj in objects:
        action = obj.animation_data.action if obj.animation_data else None
        for block in filter(None, (obj, obj.data, action)):
            clock.blocks[block.session_uid] = clock.edits = clock.tick()


def restructured() -> None:
    """Counts a change in which objects there are, or in their names, kinds or parents."""
    clock.structure = clock.edits = clock.tick()


def note_updates(depsgraph: Depsgraph) -> list[Object]:
    """Counts a depsgraph's updates, and returns the objects among them."""
    now = clock.tick()
    objects = []
    for update in depsgraph.updates:
        block = update.id.original if update.id else None
        if block is None or block.name.startswith(".Hitchpoint"):  # Each bake remakes ours.
            continue
        uid = block.session_uid
        outline = _outline(block, depsgraph.view_layer)
        if block.id_type == "COLLECTION" or clock.outlines.get(uid) != outline:
            clock.outlines[uid] = outline
            clock.structure = clock.edits = now
        if block.id_type != "SCENE":  # Which a mere click updates.
            clock.blocks[uid] = clock.edits = now
        if update.is_updated_geometry:
            clock.geometry[uid] = now
        if isinstance(block, Object):
            objects.append(block)
    return objects


def _outline(block: ID, view_layer: ViewLayer | None) -> Hashable:
    """Returns what a block contributes to the scene's structure."""
    if block.id_type == "SCENE" and view_layer:
        return len(view_layer.objects), _excluded(view_layer.layer_collection)
    if not isinstance(block, Object):
        return None
    pointers = block.parent, block.instance_collection
    return block.name, block.instance_type, *(each and each.session_uid for each in pointers)


def _excluded(layer: LayerCollection) -> Hashable:
    return layer.exclude, *map(_excluded, layer.children)
