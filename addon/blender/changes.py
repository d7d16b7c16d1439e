"""Counts what changes in the file, so that nothing is worked out twice for the same scene."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

from ...core.errors import InvalidValueError
from .state import until_undo

T = TypeVar("T")


class _Clock:
    """Each field is the time of the last change of its sort."""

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


def setting_changed(group: Any, context: Any) -> None:
    """The `update` of every stored property."""
    uid = group.id_data.session_uid
    clock.settings[uid] = clock.blocks[uid] = clock.edits = clock.tick()


def suspect(objects: Iterable[Any]) -> None:
    """Blender doesn't tell of an edit that it evaluates together with a change of frame."""
    for obj in objects:
        for block in filter(
            None, (obj, obj.data, obj.animation_data and obj.animation_data.action)
        ):
            clock.blocks[block.session_uid] = clock.edits = clock.tick()


def restructured() -> None:
    clock.structure = clock.edits = clock.tick()


def note_updates(depsgraph: Any) -> list[Any]:
    """Returns the objects that were updated."""
    now, objects = clock.tick(), []
    for update in depsgraph.updates:
        block = update.id.original
        if block.name.startswith(".Hitchpoint"):  # Ours, and made anew by each bake.
            continue
        uid, sort = block.session_uid, block.id_type
        outline = _outline(block, sort, depsgraph.view_layer)
        if sort == "COLLECTION" or clock.outlines.get(uid) != outline:
            clock.outlines[uid], clock.structure, clock.edits = outline, now, now
        if sort != "SCENE":  # Which a mere click updates.
            clock.blocks[uid] = clock.edits = now
        if update.is_updated_geometry:
            clock.geometry[uid] = now
        if sort == "OBJECT":
            objects.append(block)
    return objects


def _outline(block: Any, sort: str, view_layer: Any) -> Hashable:
    if sort == "SCENE":
        return len(view_layer.objects), _excluded(view_layer.layer_collection)
    if sort != "OBJECT":
        return None
    links = block.parent, block.instance_collection
    return block.name, block.instance_type, *(each and each.session_uid for each in links)


def _excluded(layer: Any) -> Hashable:
    return layer.exclude, *map(_excluded, layer.children)
