"""Hitchpoint. Imports nothing until Blender asks, so that `hitchpoint.core` works without it."""


def register() -> None:
    from . import addon, operators, panels

    addon.register()
    operators.register()
    panels.register()


def unregister() -> None:
    from .addon.blender.state import teardown

    teardown.close()


# Blender's glTF add-on looks these up by name.
def glTF2ExportUserExtension() -> object:
    from .addon.exchange.gltf.exporting import ExportHooks

    return ExportHooks()


def glTF2ImportUserExtension() -> object:
    from .addon.exchange.gltf.importing import ImportHooks

    return ImportHooks()


def draw_import(context: object, layout: object) -> None:
    """The importer has no options of ours, but asks every add-on with a hook for its panel."""
