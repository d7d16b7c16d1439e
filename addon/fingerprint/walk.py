"""A hash of a struct's fields and all that it owns, which is the same at every frame."""

from __future__ import annotations

import hashlib
from collections.abc import Container, Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, bpy_prop_collection, bpy_struct

from ...core.math.arrays import Array
from ..blender.animation import resolve_path
from ..blender.preview_parts import is_proxy
from .fields import Field, fields_of, is_derived
from .keyed import Keyed, unkeyed

# These only say how things look, so they count only as far as a driver reads them.
LOOKS = {
    "MATERIAL", "LIGHT", "LIGHT_PROBE", "CAMERA", "SPEAKER", "SOUND", "WORLD", "SCENE", "TEXT",
    "BRUSH", "PALETTE", "LINESTYLE", "LIBRARY", "SCREEN", "WORKSPACE", "WINDOWMANAGER",
}  # fmt: skip
_COLUMN_TYPES = {"FLOAT": np.float32, "INT": np.int32, "ENUM": np.int32, "BOOLEAN": np.bool_}
_FEWEST_ROWS = 4  # Fewer are read faster one by one.


class StructHasher:
    """Takes in a block's values, except those that its animation sets, and notes the blocks it uses."""

    def __init__(self, block: ID) -> None:
        self.uses: list[ID] = []
        self.watched: set[ID] = set()  # Those that `at` has read from.
        self.keyed = Keyed(block)
        self._others = {block: self.keyed}
        self._hash = hashlib.sha256()  # Processors have it built in, which a large mesh needs.
        self._values: list[object] = []
        self._open: list[bpy_struct] = []

    def digest(self) -> bytes:
        """Returns the hash of all that has been taken in so far."""
        self._hash.update(repr(self._values).encode(errors="replace"))
        self._values.clear()
        return self._hash.digest()[:16]

    def add(self, *values: object) -> None:
        """Takes in plain values, whose `repr` says all about them."""
        self._values += values

    def array(self, values: Array) -> None:
        """Takes in an array's shape and bytes."""
        self._values.append(values.shape)
        self._hash.update(values.tobytes())

    def block(self, block: ID | None, always: bool = False) -> None:
        """Takes in another block's name, and notes its use. One of `LOOKS` is noted only if `always`."""
        self._values.append(block and block.name)
        if block and (always or block.id_type not in LOOKS) and not is_proxy(block):
            self.uses.append(block)

    def struct(self, struct: bpy_struct | None, skip: Container[str] = ()) -> None:
        """Takes in a struct and all that it owns. `skip` names fields that the caller reads itself."""
        self._values.append(type(struct).__name__)
        if struct is not None and struct not in self._open:
            self.fields(struct, [field for field in fields_of(struct) if field.name not in skip])

    def fields(self, struct: bpy_struct, fields: Iterable[Field]) -> None:
        """Takes in these fields of a struct."""
        keyed, values = self.keyed.on(struct), self._values
        self._open.append(struct)
        for name, field_type, width, is_flat, item_type in fields:
            value = getattr(struct, name)
            if field_type == "COLLECTION":
                self._collection(value, item_type)
            elif field_type == "STRUCT":
                self.struct(value)
            elif field_type == "ID":
                self.block(value)
            elif field_type == "REFERENCE":
                named = value and (getattr(value, "identifier", "") or getattr(value, "name", ""))
                values.append(named)
            else:
                if width:
                    value = value[:] if is_flat else [part for row in value for part in row[:]]
                elif field_type == "FLAGS":
                    value = str(sorted(value))
                values.append(unkeyed(value, keyed[name]) if name in keyed else value)
        self._open.pop()

    def _collection(self, items: bpy_prop_collection[Any], declared: str) -> None:
        self._values.append(count := len(items))
        if not count:
            return
        first = items[0]
        if isinstance(first, ID):
            for block in items:
                self.block(block)
        elif count >= _FEWEST_ROWS and type(first).__name__ == declared:
            self.table(items)
        else:
            for item in items:
                self.struct(item)

    def table(self, items: bpy_prop_collection[Any], skip: Container[str] = ()) -> None:
        """Takes in structs that are all of one type, a column at a time."""
        if not len(items):
            return
        keyed = self.keyed.by_type.get(type(items[0]), {})
        rest = []
        rows = {item.as_pointer(): row for row, item in enumerate(items)} if keyed else {}
        for field in fields_of(items[0]):
            if field.name in skip:
                continue
            if field.type not in _COLUMN_TYPES or field.width < 0:
                rest.append(field)
                continue
            values = column(items, field.name, field.width, _COLUMN_TYPES[field.type])
            for address, names in keyed.items():
                if field.name in names and address in rows:
                    values[rows[address], [i for i in names[field.name] if i < values.shape[1]]] = 0
            self.array(values)
        if rest:
            for item in items:
                self.fields(item, rest)

    def custom(self, struct: bpy_struct) -> None:
        """Takes in a struct's custom properties, short of groups, in which add-ons keep settings."""
        keyed = self.keyed.on(struct)
        for key in sorted(struct.keys()):
            stored_by_an_add_on = "hitchpoint" in key or key in struct.bl_rna.properties
            if not (stored_by_an_add_on or hasattr(value := struct[key], "to_dict")):
                self.add(key)
                self._any(value, keyed.get(f'["{bpy.utils.escape_identifier(key)}"]'))

    def at(self, start: bpy_struct, path: str) -> None:
        """Takes in the value that a driver reads, which may be a field that otherwise doesn't count."""
        if not (found := resolve_path(start, path)):
            return
        struct, name = found
        self.watched.add(start.id_data)
        try:
            value = start.path_resolve(path.removesuffix(path.rpartition(name)[2]))
        except ValueError:  # The driver is broken, and takes its fallback.
            return
        if not hasattr(struct, "as_pointer"):
            self._any(value, None)
            return
        owner, prop = struct.id_data, struct.bl_rna.properties.get(name)
        self.block(owner, always=True)
        if prop is None or not (prop.is_readonly or is_derived(struct, name)):
            if owner not in self._others:
                self._others[owner] = Keyed(owner)
            self._any(value, self._others[owner].on(struct).get(name))

    def _any(self, value: Any, keyed: set[int] | None) -> None:
        if isinstance(value, ID):
            self.block(value)
        elif isinstance(value, bool):  # Opening a file may turn a node input's into a number.
            self._any(int(value), keyed)
        elif isinstance(value, int | float | str | bytes | None):
            self.add(unkeyed(value, keyed))
        elif isinstance(value, set):
            self.add(sorted(value))
        elif hasattr(value, "__len__") and not hasattr(value, "keys"):
            for index, part in enumerate(value):
                self._any(None if keyed and index in keyed else part, None)


def column(items: bpy_prop_collection[Any], name: str, width: int, dtype: type) -> Array:
    """Returns a field of each member of a collection, as a row of `width` numbers (0 for one)."""
    values: Array = np.empty(len(items) * (width or 1), dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width or 1)
