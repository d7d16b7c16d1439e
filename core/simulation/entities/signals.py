"""Callbacks, which wait until the world has settled."""

from __future__ import annotations

import functools
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from ...errors import InvalidValueError
from ...settings.value_types import shown

R = TypeVar("R")


class CallbackQueue:
    """The calls that are waiting for the operation under way to end."""

    def __init__(self) -> None:
        self.waiting: deque[Callable[[], object]] = deque()
        self._depth = 0

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Holds callbacks until the outermost operation is done, so they see a settled world."""
        self._depth += 1
        try:
            yield
            while self._depth == 1 and self.waiting:
                self.waiting.popleft()()
        finally:
            self._depth -= 1


class Signal(Generic[R]):
    """A list of callbacks. Call it with a function to add one; it also works as a decorator."""

    def __init__(self, queue: CallbackQueue) -> None:
        self._queue = queue
        self._callbacks: list[Callable[[R], object]] = []

    def __call__(self, callback: Callable[[R], object]) -> Callable[[R], object]:
        if not callable(callback):
            raise InvalidValueError(f"a callback must be a function, not {shown(callback)}")
        self._callbacks.append(callback)
        return callback

    def remove(self, callback: Callable[[R], object]) -> None:
        """Stops calling a callback. Harmless if it wasn't added."""
        self._callbacks = [other for other in self._callbacks if other != callback]

    def send(self, value: R) -> None:
        """Queues a call of each callback with `value`."""
        for callback in self._callbacks:
            self._queue.waiting.append(functools.partial(callback, value))
