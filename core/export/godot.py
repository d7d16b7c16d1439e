"""For Godot: an import script, and the node types that it gives to our points."""

from __future__ import annotations

from ..settings import value_types
from ..settings.declaration import Nested, settings_of
from .attachments import LISTS
from .templates import template

# What the node itself holds.
NOT_SETTINGS = ("name", "export_name", "body", "position", "rotation", "node")


def _type_of(value_type: value_types.ValueType) -> str:
    match value_type:
        case value_types.Flag():
            return "bool"
        case value_types.Number():
            return "int" if value_type.whole else "float"
        case value_types.Vector():
            return "Vector3"
        case value_types.Text() | value_types.Choice():
            return "String"
    return "Dictionary" if isinstance(value_type, Nested) else "Array"


def import_script() -> str:
    return template("godot_import.gd.txt")


def node_types() -> dict[str, str]:
    """Returns the text of each node type's script, by its file's name."""
    scripts = {}
    for cls in LISTS.values():
        lines = [
            '# Written by Hitchpoint. A setting that is "none" is left zero or empty.',
            "@tool",
            f"class_name Hitchpoint{cls.noun.title().replace(' ', '')}",
            "extends Node3D",
        ]
        for name, declared in settings_of(cls).items():
            if name not in NOT_SETTINGS:
                member = f"@export var {name}: {_type_of(declared.value_type)}"
                lines += ["", f"## {declared.help}.", member]
        scripts[f"hitchpoint_{cls.noun.replace(' ', '_')}.gd"] = "\n".join([*lines, ""])
    return scripts
