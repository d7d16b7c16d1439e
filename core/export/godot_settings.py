"""The settings of the Godot runtime's nodes, written from our declarations, and those that it lacks."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ..scenario.grabs import GrabberSettings
from ..scenario.problems import Problem
from ..scenario.seats import SeatSettings
from ..settings import value_types
from ..settings.declaration import REQUIRED, Nested, Setting, Settings, settings_of
from .attachments import listed
from .model import LISTS, Attachments
from .spaces import SPACES

# What a node has of its own, and what only poses a skeleton or is only for the preview.
_NOT_PROPERTIES = {
    *("name", "export_name", "body", "position", "rotation", "node", "bone", "parent"),
    *("track", "local_track", "persistent", "filters", "preserve_up_on_exit"),
}
# A seat's settings that the runtime does nothing with, by their labels.
_LEFT_OUT = {
    "min_scale": "Min Scale",
    "max_scale": "Max Scale",
    "max_g": "Max G",
    "weighted": "Weighted",
}
# A change to one of these has the node looked at again.
_WATCHED = "enabled", "type", "polarity", "search_distance", "auto_enter"


def settings_scripts() -> dict[str, str]:
    """Returns the base script of each of the runtime's node types, by its file's name."""
    scripts = {}
    classes: list[type[Settings]] = [*LISTS.values(), GrabberSettings]
    for cls in classes:
        lines = [
            "extends Node3D",
            f"## The settings of a {cls.noun}. Zero or empty stands for none.",
        ]
        for name, declared in settings_of(cls).items():
            if name not in _NOT_PROPERTIES and name not in _LEFT_OUT:
                unit = getattr(declared.value_type, "unit", "")
                lines += [
                    "",
                    f"## {declared.help}{f' ({unit})' if unit else ''}.",
                    _member(declared),
                ]
        lines += ["", "", "func _changed() -> void:", "\tpass", ""]
        scripts[f"{cls.noun.replace(' ', '_')}_settings.gd"] = "\n".join(lines)
    return scripts


def _member(declared: Setting) -> str:
    name, value_type = declared.name, declared.value_type
    default = None if declared.default is REQUIRED else declared.default
    hint, type_name, value = "@export", "String", '""'
    match value_type:
        case value_types.Name() | Nested():
            type_name, value = "Node3D", "null"
        case value_types.Flag():
            type_name, value = "bool", json.dumps(default)
        case value_types.Number():
            type_name, value = "int" if value_type.whole else "float", json.dumps(default or 0)
        case value_types.Vector():
            type_name, value = "Vector3", f"Vector3{SPACES['GLTF'].position(declared.default)}"
        case value_types.Choice():
            hint = f"@export_enum({', '.join(map(json.dumps, value_type.options))})"
            value = json.dumps(default or next(iter(value_type.options)))
        case value_types.Interval():
            type_name, value = "PackedFloat64Array", f"PackedFloat64Array({list(default or ())})"
        case value_types.LAYERS:
            hint, type_name, value = "@export_flags_3d_physics", "int", "1"
        case value_types.ListOf():
            type_name, value = "PackedStringArray", "PackedStringArray()"
    setter = f":\n\tset(value):\n\t\t{name} = value\n\t\t_changed()" if name in _WATCHED else ""
    return f"{hint} var {name}: {type_name} = {value}{setter}"


def left_out(attachments: Attachments) -> Iterator[Problem]:
    """Yields a warning for each setting in use that the runtime does nothing with."""
    points = (point for body in attachments.bodies for point in body.points)
    seats = [each for each in points if isinstance(each, SeatSettings) and each.persistent]
    users = {label: _using(seats, name) for name, label in _LEFT_OUT.items()}
    users["pose filters other than pins"] = [
        seat.name
        for seat in seats
        if any(each.type != "pin" for chain in seat.filters for each in chain.filters)
    ]
    for label, names in users.items():
        if names:
            message = f"Godot's runtime ignores {label}, on {listed(names)}; a script can read it"
            yield Problem(names[0], message + " from the seat's extras")


def _using(seats: list[SeatSettings], name: str) -> list[str]:
    return [seat.name for seat in seats if getattr(seat, name)]
