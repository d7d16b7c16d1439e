"""Blender data in and out."""

from . import command, handlers, properties, watch
from .bake import staleness
from .overlay import drawing, flags


def register() -> None:
    """Adds the properties and handlers. `blender.state.teardown` takes them away again."""
    for part in (properties, staleness, command, handlers, watch, drawing, flags):
        part.register()
