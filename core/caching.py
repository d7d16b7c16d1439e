"""Keeps what is slow to work out from one bake to the next."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TypeVar, cast

_Value = TypeVar("_Value")


class Cache:
    """Values by the data that they are made from, so that none can be stale."""

    def __init__(self) -> None:
        self._used: dict[Hashable, object] = {}
        self._older: dict[Hashable, object] = {}

    def get(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """Returns the value for a key, which must hold everything that `make` goes by."""
        if key not in self._used:
            self._used[key] = self._older.pop(key) if key in self._older else make()
        return cast(_Value, self._used[key])

    def sweep(self) -> None:
        """Drops what hasn't been asked for since the last sweep."""
        self._used, self._older = {}, self._used

    def clear(self) -> None:
        self._used, self._older = {}, {}
