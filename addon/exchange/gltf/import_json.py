"""JSON from someone else's file, read with checks whose errors say where the fault is."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import TypeVar, cast

from ....core.errors import InvalidValueError
from ....core.math.transform import NO_ROTATION, ZERO, Quat, Vec
from ....core.settings.declaration import read_value
from ....core.settings.value_types import (
    Choice,
    Flag,
    ListOf,
    Number,
    Rotation,
    ValueType,
    Vector,
    shown,
)

T = TypeVar("T")
# Some programs write the largest float for "no limit".
HUGE = sys.float_info.max


class JsonObject:
    """A JSON object. One that isn't in the file reads as empty, and null reads as left out."""

    def __init__(self, where: str, data: object) -> None:
        """`where` is what errors call it."""
        if not isinstance(data, Mapping | None):
            raise InvalidValueError(f"{where} must be an object, not {shown(data)}")
        self.where = where
        self._data: Mapping[str, object] = data or {}

    def __contains__(self, key: str) -> bool:
        return self._data.get(key) is not None

    def __getitem__(self, key: str) -> JsonObject:
        return JsonObject(f"{self.where}: {key}", self._data.get(key))

    def inner(self, key: str) -> JsonObject:
        """Returns the object under a key or, as older forms have those values directly, itself."""
        return self[key] if self._data.get(key) is not None else self

    def value(self, key: str, value_type: ValueType, default: T) -> T:
        """Returns a checked value, or the default if it is left out."""
        return cast(T, self._required(key, value_type)) if key in self else default

    def _required(self, key: str, value_type: ValueType) -> object:
        return read_value(f"{self.where}: {key}", value_type, self._data.get(key))

    def number(self, key: str, default: float, low: float = -HUGE, high: float = HUGE) -> float:
        return self.value(key, Number(low, high), default)

    def flag(self, key: str) -> bool:
        return self.value(key, Flag(), False)

    def vector(self, key: str, default: Vec | None = ZERO) -> Vec:
        """Returns three numbers, in the file's axes. With no default, they must be there."""
        if default is None:
            return cast(Vec, self._required(key, Vector()))
        return self.value(key, Vector(), default)

    def rotation(self, key: str) -> Quat:
        """Returns a quaternion, in the file's axes."""
        return self.value(key, Rotation(), NO_ROTATION)

    def choice(self, key: str, *words: str) -> str:
        """Returns one of some words, which must be there."""
        return str(self._required(key, Choice(**dict.fromkeys(words, ""))))

    def axes(self, key: str) -> list[int]:
        """Returns a list of the axes 0, 1 and 2, in order and each once."""
        return sorted(set(self.value(key, ListOf(Number(0, 2, whole=True)), list[int]())))

    def index(self, key: str, count: int, of: str) -> int | None:
        """Returns an index into the file's `count` things of some sort, or None if it is absent or -1."""
        index = self.value(key, Number(-1, 2**31, whole=True), -1)
        if index >= count:
            raise InvalidValueError(
                f"{self.where}: {key} is {index}, but the file has {count} {of}; export it again"
            )
        return None if index < 0 else index

    def _list(self, key: str) -> list[object]:
        found = self._data[key] if key in self else []
        if not isinstance(found, list):
            raise InvalidValueError(f"{self.where}: {key} must be a list, not {shown(found)}")
        return found

    def sections(self, key: str) -> list[JsonObject]:
        """Returns the objects in a list."""
        return [
            JsonObject(f"{self.where}: {key} {i}", each) for i, each in enumerate(self._list(key))
        ]

    def lookup(self, key: str, holder: JsonObject, list_key: str) -> JsonObject | None:
        """Returns the object that an index picks from one of `holder`'s lists, or None."""
        found = holder._list(list_key)
        index = self.index(key, len(found), list_key)
        return None if index is None else JsonObject(f"{self.where}: {key} {index}", found[index])
