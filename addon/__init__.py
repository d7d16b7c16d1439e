"""Blender data in and out."""

from types import ModuleType

from . import command, handlers, properties, watch
from .bake import staleness
from .overlay import building, chooser, drawing, flags


def classes_in(*modules: ModuleType) -> list[type]:
    """Returns the classes named `HITCHPOINT_*` that the modules define, in the order written."""
    return [
        value
        for module in modules
        for name, value in vars(module).items()
        if name.startswith("HITCHPOINT_") and value.__module__ == module.__name__
    ]


def register() -> None:
    """Adds the properties and handlers. `blender.state.teardown` takes them away again."""
    for part in (
        properties,
        staleness,
        command,
        handlers,
        watch,
        drawing,
        flags,
        building,
        chooser,
    ):
        part.register()
