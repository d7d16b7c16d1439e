"""Counts what changes in the file, so that nothing is worked out twice for the same scene."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import ClassVar, Generic, TypeVar

from bpy.types import (
    ID,
    Context,
    Depsgraph,
    DepsgraphUpdate,
    LayerCollection,
    Object,
    ViewLayer,
    bpy_struct,
)

from ...core.errors import InvalidValueError
from .state import Lifetime, until_undo

T = TypeVar("T")


class _Clock:
    """A counter of changes. Each field is the count at the last change of what it names."""

    def __init__(self) -> None:
        self.anything = 0  # The frame and the selection too.
        self.general = 0  # Anything but Blender's word that an object or its data has changed.
        self.edits = 0
        self.structure = 0  # Which objects there are, their names, kinds and parents.
        # By session_uid.
        self.blocks: dict[int, int] = {}  # The latest last.
        self.geometry: dict[int, int] = {}
        self.settings: dict[int, int] = {}
        self.outlines: dict[int, Hashable] = {}
        self.outlined = False  # Whether `outlines` has had every object put in it.

    def tick(self) -> int:
        """Counts a change, and returns the new count."""
        self.general = self.anything = self.anything + 1
        return self.anything

    def edit(self, uid: int, now: int) -> None:
        """Counts an edit of a block."""
        self.blocks.pop(uid, None)
        self.blocks[uid] = self.edits = now

    def edited_since(self, count: int) -> Iterator[int]:
        """Yields the session_uid of each block that has been edited since then."""
        for uid, when in reversed(self.blocks.items()):
            if when <= count:
                return
            yield uid

    def clear(self) -> None:
        """Counts everything as changed."""
        self.outlined = False
        self.structure = self.edits = self.tick()
        for table in (self.blocks, self.geometry, self.settings, self.outlines):
            table.clear()


clock = until_undo.keep(_Clock())


class Memo(Generic[T]):
    """Values that last while their stamps do. All are dropped on undo and on opening a file."""

    misses = 0  # Of all memos together, for the benchmark.
    _all: ClassVar[Lifetime] = Lifetime()

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[Hashable, T | InvalidValueError]] = {}
        until_undo.keep(self._all.keep(self))

    @classmethod
    def clear_all(cls) -> None:
        """Empties every memo."""
        cls._all.end()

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


class Dependence:
    """Tells the edits of some blocks, and of the scene's structure, from all others."""

    def __init__(self) -> None:
        self._uids: set[int] = set()
        self._last = self._looked = -1

    def last_edit(self, blocks: Callable[[], Iterable[ID]]) -> int:
        """Returns the count at the last such edit, after each of which it asks for the blocks again."""
        if self.is_edited():
            self.depend_on(blocks())
        return self._last

    def is_edited(self) -> bool:
        """Returns whether there has been such an edit since `depend_on`."""
        edited = clock.edited_since(self._looked)
        if clock.structure > self._looked or not self._uids.isdisjoint(edited):
            return True
        self._looked = clock.edits
        return False

    def depend_on(self, blocks: Iterable[ID]) -> None:
        """Takes these as its blocks, from now on."""
        self._uids = {block.session_uid for block in blocks}
        self._last = self._looked = clock.edits


def setting_changed(group: bpy_struct, context: Context | None) -> None:
    """Counts a change of a setting. It is the `update` of every stored property."""
    uid = group.id_data.session_uid
    clock.edit(uid, clock.tick())
    clock.settings[uid] = clock.edits


def suspect(objects: Iterable[Object]) -> None:
    """Counts these objects, their data and their actions as edited.

    Blender doesn't tell of an edit that it evaluates together with a change of frame.
    """
    for obj in objects:
        action = obj.animation_data.action if obj.animation_data else None
        for block in filter(None, (obj, obj.data, action)):
            clock.edit(block.session_uid, clock.tick())


def restructured() -> None:
    """Counts a change in which objects there are, or in their names, kinds or parents."""
    clock.structure = clock.edits = clock.tick()


def lose_track() -> None:
    """Counts everything as changed, in place of `note_updates`, at no cost."""
    clock.clear()
    Memo.clear_all()


def note_outlines(objects: Iterable[Object]) -> None:
    """Learns how every object stands, once, or each one's first move would count as restructuring."""
    if not clock.outlined:
        clock.outlined = True
        clock.outlines.update((obj.session_uid, _outline(obj, None)) for obj in objects)
        restructured()


def note_updates(depsgraph: Depsgraph) -> list[Object]:
    """Counts a depsgraph's updates, and returns the objects among them."""
    now = clock.anything = clock.anything + 1
    objects = []
    regrouped = depsgraph.id_type_updated("COLLECTION")
    updates = list(depsgraph.updates)
    if not updates or regrouped or depsgraph.id_type_updated("SCENE"):
        clock.general = now
    for update in updates:
        block = update.id.original if update.id else None
        if block is None or block.name.startswith(".Hitchpoint"):  # Each bake remakes ours.
            continue
        uid = block.session_uid
        outline = _outline(block, depsgraph.view_layer)
        if block.id_type == "COLLECTION" or clock.outlines.get(uid) != outline:
            clock.outlines[uid] = outline
            clock.structure = clock.edits = now
        elif regrouped and isinstance(block, Object) and _is_only_shaded(update):
            continue  # Blender says so of every object in a collection that has gained or lost one.
        if block.id_type != "SCENE":  # Which a mere click updates.
            clock.edit(uid, now)
        if update.is_updated_geometry:
            clock.geometry[uid] = now
        if isinstance(block, Object):
            objects.append(block)
    return objects


def _is_only_shaded(update: DepsgraphUpdate) -> bool:
    moved = update.is_updated_transform or update.is_updated_geometry
    return update.is_updated_shading and not moved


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
