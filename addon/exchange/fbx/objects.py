"""The objects of an FBX file, and the connections between them."""

from __future__ import annotations

from collections import Counter

from .binary import Long, Record, Value

ROOT = Long(0)
# What a property's name is followed by: its type, its label and its flags.
_TYPES = {
    "int": ("int", "Integer", ""),
    "double": ("double", "Number", ""),
    "enum": ("enum", "", ""),
    "bool": ("bool", "", ""),
    "text": ("KString", "", ""),
    "time": ("KTime", "Time", ""),
}


def properties(record: Record, *rows: tuple[Value, ...]) -> Record:
    """Gives a record properties, each a name, a type and values, and returns the record.

    A type that isn't in `_TYPES` is one of FBX's own that can be animated.
    """
    table = record.add("Properties70")
    for name, type, *values in rows:
        table.add("P", name, *_TYPES.get(str(type), (type, "", "A")), *values)
    return record


class Objects:
    """The `Objects` and `Connections` of a file."""

    def __init__(self) -> None:
        self._objects, self._connections = Record("Objects"), Record("Connections")

    def new(self, type: str, name: str, subtype: str = "", label: str = "") -> tuple[Long, Record]:
        """Adds an object, and returns its id and its record. Some types have another `label` in names."""
        number = Long(1_000_000 + len(self._objects.children))
        return number, self._objects.add(type, number, f"{name}\0\x01{label or type}", subtype)

    def connect(self, child: Long, parent: Long, property: str = "") -> None:
        """Connects an object to another, or to one of its properties."""
        ends = ("OP", child, parent, property) if property else ("OO", child, parent)
        self._connections.add("C", *ends)

    def records(self) -> list[Record]:
        """Returns the count of each type, the objects and the connections."""
        counts = Counter(["GlobalSettings", *(each.name for each in self._objects.children)])
        definitions = Record("Definitions").fill(Version=100, Count=counts.total())
        for type, count in counts.items():
            definitions.add("ObjectType", type).fill(Count=count)
        return [definitions, self._objects, self._connections]
