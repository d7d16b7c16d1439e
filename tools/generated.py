"""Committed files that are made by code. A test keeps them current."""

from __future__ import annotations

import json
from pathlib import Path

import icon
from environment import ROOT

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

These names are the same in scenario files, in Python and in Blender. Wherever `rotation` is accepted, so is
`rotation_euler`. Lengths, positions and times can be at most 1,000,000. This page is written by
`python3 tools/dev.py schemas`.
"""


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
        f"| `{name}` | {_default(entry)} | {_values(entry.value_type)} | {entry.help} |"
        for name, entry in settings_of(cls).items()
    ]
    head = [f"## {title}", "", "| Setting | Default | Values | Meaning |", "|---|---|---|---|"]
    return "\n".join([*head, *rows, ""])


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
