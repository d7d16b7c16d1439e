"""Blender data in and out."""

from . import command, handlers, properties, watch
from .bake import staleness
from .overlay import drawing, flags

_PARTS = (properties, staleness, command, handlers, watch, drawing, flags)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
