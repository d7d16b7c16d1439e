"""The one owner of what the extension remembers outside the .blend file, and of when that ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Protocol, TypeVar

import bpy
from bpy.types import Space


class _Clearable(Protocol):
    def clear(self) -> None: ...


T = TypeVar("T", bound=_Clearable)


class Lifetime:
    """Values that are all emptied at the same moment."""

    def __init__(self) -> None:
        self._values: list[_Clearable] = []

    def keep(self, value: T) -> T:
        """Returns the value, which will be cleared whenever this lifetime ends."""
        self._values.append(value)
        return value

    def end(self) -> None:
        """Clears the values, the oldest first."""
        for value in self._values:
            value.clear()


# An undo or an append may move all of Blender's data, so whatever refers to it goes here.
until_undo = Lifetime()
# Ends, together with the above, when another file is opened or the extension is turned off.
until_close = Lifetime()
# Takes down what the extension has put into Blender, in reverse order, when it is turned off.
teardown = ExitStack()


def add_handler(name: str, handler: Callable[..., None], until: ExitStack = teardown) -> None:
    """Adds one of `bpy.app.handlers`, which is removed again when `until` is closed."""
    handlers = getattr(bpy.app.handlers, name)
    handlers.append(handler)
    until.callback(handlers.remove, handler)


def add_draw_handler(
    editor: type[Space], draw: Callable[[], None], stage: str, until: ExitStack = teardown
) -> None:
    """Has an editor's main region call `draw`, until `until` is closed."""
    handle = editor.draw_handler_add(draw, (), "WINDOW", stage)
    until.callback(editor.draw_handler_remove, handle, "WINDOW")


def stop_timer(function: Callable[[], float | None]) -> None:
    """Unregisters one of `bpy.app.timers`, if it is waiting."""
    if bpy.app.timers.is_registered(function):
        bpy.app.timers.unregister(function)


def register_classes(classes: Iterable[type]) -> None:
    """Registers classes with Blender, in order, until the extension is turned off."""
    for cls in classes:
        bpy.utils.register_class(cls)
        teardown.callback(bpy.utils.unregister_class, cls)
