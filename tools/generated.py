"""Committed files that are made by code. A test keeps them current."""

from __future__ import annotations

import json
from pathlib import Path

import icon
from environment import ROOT
from labels import labels

from hitchpoint.core import RideGuides
from hitchpoint.core.files import readable_json
from hitchpoint.core.scenario.bodies import Place, WorldSettings
from hitchpoint.core.scenario.cues import Cue
from hitchpoint.core.scenario.kinds import ENTITY_LISTS
from hitchpoint.core.scenario.rails import Section
from hitchpoint.core.scenario.seats import NodeFilters, PoseFilter
from hitchpoint.core.schemas.generate import schemas
from hitchpoint.core.settings import value_types
from hitchpoint.core.settings.declaration import REQUIRED, Nested, Setting, Settings, settings_of

_INTRODUCTION = """\
# Settings

The **Label** column says where a setting is in Blender: its panel, and then its field. An object's panels
are under Physics > Hitchpoint in the Properties editor. Those for the scene, cues and ride guides are in the
sidebar. A setting with no label is read from the scene, as an object's position is, or exists only in files.

The **Name** is the same in scenario files, in Python and in [Blender scripts](scripting.md#properties).
Defaults are those of a scenario file. Wherever `rotation` is accepted, so is `rotation_euler`. Lengths,
positions and times can be at most 1,000,000. This page is written by `python3 tools/dev.py schemas`.
"""
# Settings that Blender keeps in a panel of their own, or on the object.
_ELSEWHERE = {
    "clips": "Clips",
    "filters": "Pose Filters",
    "sections": "Sections",
    "cars": "Train",
    "export_name": "Export Name",
}
# Settings whose field in Blender has another name.
_FIELDS: dict[tuple[type[Settings], str], str] = {
    (Cue, "do"): "action",
    (Cue, "time"): "frame",
    (Cue, "rotation"): "rotation_euler",
    (PoseFilter, "rotation"): "rotation_euler",
}


def files() -> dict[Path, bytes]:
    result = {
        ROOT / "core" / "schemas" / f"{name}.schema.json": readable_json(schema)
        for name, schema in schemas().items()
    }
    sections: dict[str, type[Settings]] = {"world": WorldSettings, **ENTITY_LISTS, "cues": Cue}
    tables = [_table(f"`{key}`", cls) for key, cls in sections.items()]
    tables += [_table("A seat's `filters`", NodeFilters), _table("A node's `filters`", PoseFilter)]
    tables.append(_table("A rail's `sections`", Section))
    tables.append(_table("Ride guides", RideGuides))
    result[ROOT / "docs" / "settings.md"] = "\n".join([_INTRODUCTION, *tables])
    texts = {path: text.encode() for path, text in result.items()}
    icons = {"place_point.dat": icon.place_point(), "build.dat": icon.build()}
    return {**texts, **{ROOT / "panels" / name: content for name, content in icons.items()}}


def _table(title: str, cls: type[Settings]) -> str:
    rows = [
        f"| {_label(cls, name)} | `{name}` | {_default(entry)} | {_values(entry.value_type)} "
        f"| {entry.help} |"
        for name, entry in settings_of(cls).items()
    ]
    head = [f"## {title}", "", "| Label | Name | Default | Values | Meaning |", "|---" * 5 + "|"]
    return "\n".join([*head, *rows, ""])


def _label(cls: type[Settings], name: str) -> str:
    fields = labels().fields.get(PoseFilter.__name__ if cls is NodeFilters else cls.__name__, {})
    places = fields.get(name) or fields.get(_FIELDS.get((cls, name), ""), [])
    if not places:
        return f"**{_ELSEWHERE[name]}**" if name in _ELSEWHERE and cls is not NodeFilters else ""
    panel = places[0][0]
    text = " or ".join(f"**{label}**" for where, label in places if where == panel)
    text += ", sustained" if name.endswith("_sustained") else ""
    # These two are the top of the Physics tab and of the sidebar.
    return text if panel in ("Hitchpoint", "Set Up") else f"{panel} > {text}"


def _default(entry: Setting) -> str:
    if entry.default is REQUIRED:
        return "required"
    if entry.default in (None, (), {}):
        return "none"
    if isinstance(entry.default, Settings):
        return "see Meaning"
    return (
        f"`{json.dumps(entry.default)}`".replace(".0,", ",").replace(".0]", "]").replace(".0`", "`")
    )


def _values(value_type: value_types.ValueType) -> str:
    match value_type:
        case value_types.Number():
            start = f"above {value_type.low:g}" if value_type.above else f"from {value_type.low:g}"
            end = "" if value_type.high == value_types.MAX_MAGNITUDE else f" to {value_type.high:g}"
            return f"{start}{end} {value_type.unit}".strip()
        case value_types.Vector():
            return f"[x, y, z] {value_type.unit}"
        case Nested() if value_type.cls is Place:
            return "a place"
        case value_types.Interval():
            return "[low, high] °"
        case value_types.Choice():
            return ", ".join(f"`{option}`" for option in value_type.options)
    return ""
