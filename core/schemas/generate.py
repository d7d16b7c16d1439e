"""The JSON Schemas of the three files. `tools/dev.py schemas` writes them into this folder."""

from __future__ import annotations

from typing import Any

from .. import files
from ..export import attachments
from ..export.model import AssetPart, ConnectedPair, SocketName
from ..export.spaces import FORWARD, SPACES
from ..recording import model as recording
from ..recording.events import EVENT_TYPES
from ..scenario import model
from ..scenario.grabs import GrabberSettings
from ..scenario.shapes import SHAPES
from ..settings.declaration import Posed
from ..settings.value_types import Rotation, Schema, Vector

_TEXT: Schema = {"type": "string"}
_TEXT_OR_NULL: Schema = {"type": ["string", "null"]}
_NUMBER: Schema = {"type": "number"}
_TICK: Schema = {"type": "integer", "minimum": 0}
_VECTOR: Schema = {**Vector().schema(), "items": _NUMBER}
_AXIS: Schema = {"type": "string", "pattern": "^[+-][XYZ]$"}
# Points' settings that the attachments files of version 0.1 don't have.
_LATER: tuple[str, ...] = (
    "symmetry",
    "sit_back",
    "side_offset",
    "stand_clear",
    "entry",
    "max_g",
    "hand",
)
_LATER += ("weighted", "slider_limits", "motor", "motor_target", "motor_max", "joint_friction")
_LATER += ("spring_frequency", "spring_damping", "spring_rest")


def schemas() -> dict[str, Schema]:
    return {"scenario": _scenario(), "recording": _recording(), "attachments": _attachments()}


def _object(required: dict[str, Schema], optional: dict[str, Schema] | None = None) -> Schema:
    return {
        "type": "object",
        "properties": {**required, **(optional or {})},
        "required": list(required),
        "additionalProperties": False,
    }


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _map(item: Schema) -> Schema:
    return {"type": "object", "additionalProperties": item}


def _file(name: str, required: dict[str, Schema], optional: dict[str, Schema]) -> Schema:
    head = {key: {"const": value} for key, value in files.header(name).items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": name,
        **_object({**head, **required}, {"$schema": _TEXT, **optional}),
    }


def _scenario() -> Schema:
    schema = _file(model.FORMAT, {}, model.Scenario.schema()["properties"])
    return {**schema, "$defs": {"shape": {"oneOf": [shape.schema() for shape in SHAPES.values()]}}}


def _recording() -> Schema:
    event = _object(
        {
            "time": _NUMBER,
            "type": {"enum": list(EVENT_TYPES)},
            "subject": _TEXT,
            "target": _TEXT_OR_NULL,
        },
        {
            "do": _TEXT,
            "reason": _TEXT,
            "point": _TEXT_OR_NULL,
            "item": _TEXT,
            **dict.fromkeys(("force", "torque", "distance", "angle", "g"), _NUMBER),
        },
    )
    ride = _object(
        {
            "character": _TEXT,
            "body": _TEXT,
            "seat": _TEXT_OR_NULL,
            "first": _TICK,
            "last": _TICK,
            "ease": _NUMBER,
            "targets": _map(_list(_list(_NUMBER))),
        },
        {"leaving": _TICK},
    )
    track = _object(
        {
            "position": _list(_VECTOR),
            "rotation": _list(Rotation().schema()),
            "velocity": _list(_VECTOR),
        },
        {"scale": _list(_NUMBER)},
    )
    limit = {"type": ["number", "null"]}
    load = _object(
        {
            "male": _TEXT,
            "female": _TEXT,
            "first": _TICK,
            "max_force": limit,
            "max_torque": limit,
            "force": _list(_NUMBER),
            "torque": _list(_NUMBER),
        }
    )
    body = {
        "rate": _NUMBER,
        "ticks": _TICK,
        "events": _list(event),
        "rides": _list(ride),
        "jumps": _map(_list(_TICK)),
        "loads": _list(load),
        "problems": _list(_object({"subject": _TEXT, "message": _TEXT})),
        "tracks": _map(track),
    }
    ends = {"male": _TEXT, "female": _TEXT, "first": _TICK, "last": _TICK}
    approach = _object({**ends, "attracting": {"type": "boolean"}})
    moves, fades = (_list({**_list(_NUMBER), "minItems": n, "maxItems": n}) for n in (7, 4))
    segment = _object({"ticks": _list(_TICK), "moves": moves, "fades": fades, "cuts": _list(_TICK)})
    added = {"approaches": _list(approach), "poses": _map(_map(segment))}
    added["on_track"] = _map(_list({**_list(_TICK), "minItems": 2, "maxItems": 2}))
    carry = _object({"body": _TEXT, "holder": _TEXT, "first": _TICK, "poses": moves})
    added["carries"] = _list(carry)
    added["trains"] = _map(_object({"distance": _list(_NUMBER), "speed": _list(_NUMBER)}))
    return _file(recording.FORMAT, body, added)


def _attachments() -> Schema:
    space = _object(
        {
            "name": {"enum": list(SPACES)},
            "handedness": {"enum": ["right", "left"]},
            "unit": {"enum": ["m", "cm"]},
            "up": _AXIS,
            "axes": {**_VECTOR, "items": _AXIS},
            "forward": _object(dict.fromkeys(FORWARD, _AXIS)),
            "euler_order": {"type": "string", "pattern": "^[XYZ]{3}$"},
            "euler_signs": {**_VECTOR, "items": {"enum": [1, -1]}},
        }
    )
    lists, on_bones = {}, {}
    for key, cls in attachments.LISTS.items():
        fields = _in_any_space(cls.schema())["properties"]
        fields = {name: fields[name] for name in fields if name not in attachments.NOT_WRITTEN}
        later = {name: fields.pop(name) for name in _LATER if name in fields}
        lists[key] = _list(_object(fields, later))
        on_bones[key] = _list(_object({**fields, "bone": _TEXT_OR_NULL}, later))
    pose = _in_any_space(Posed.schema())["properties"]
    layout = {**pose, "asset": _object(dict.fromkeys(AssetPart._fields, _TEXT))}
    bodies, characters = (
        _list(_object({"name": _TEXT, "scale": _VECTOR, **each}, layout))
        for each in (lists, on_bones)
    )
    fields = _in_any_space(GrabberSettings.schema())["properties"]
    fields = {name: fields[name] for name in fields if name not in attachments.GRABBER_NOT_WRITTEN}
    end = _object(dict.fromkeys(SocketName._fields, _TEXT))
    added = {
        "characters": characters,
        "grabbers": _list(_object({**fields, "bone": _TEXT_OR_NULL})),
        "connections": _list(_object(dict.fromkeys(ConnectedPair._fields, end))),
        "bone_points": _list(_object({**dict.fromkeys(("name", "rig", "bone"), _TEXT), **pose})),
    }
    return _file(attachments.FORMAT, {"space": space, "bodies": bodies}, added)


def _in_any_space(schema: Any) -> Any:
    """Without the defaults and ranges, which hold only in metres and Blender's axes."""
    if isinstance(schema, list):
        return [_in_any_space(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    dropped = (
        ("default", "minimum", "maximum")
        if "description" in schema or isinstance(schema.get("type"), str)
        else ()
    )
    return {key: _in_any_space(item) for key, item in schema.items() if key not in dropped}
