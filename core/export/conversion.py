"""Settings to and from an engine's axes and units."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ..errors import InvalidValueError
from ..settings.declaration import Nested, Settings, settings_of
from ..settings.value_types import Interval, Kind, ListOf, Number, Rotation, Vector, is_list, within
from .spaces import Space

_LENGTH_UNITS = ("m", "m/s", "m/s²")
# Most settings are at their defaults, which are converted once for each class and space.
_USUAL: dict[tuple[type, Space], dict[str, dict[str, Any]]] = {}
_ANY_NUMBER, _ANY_VECTOR = Number(-1e12, 1e12), Vector("", -1e12, 1e12)


def written(settings: Settings, space: Space, without: Collection[str] = ()) -> dict[str, Any]:
    """As JSON data in `space`, with each rotation's Euler angles beside it."""
    data: dict[str, Any] = {}
    usual = _USUAL.setdefault((type(settings), space), {})
    for name, declared in settings_of(type(settings)).items():
        value = getattr(settings, name)
        # A place on its owner's body says so by naming none.
        if name in without or (name == "body" and not isinstance(value, str | None)):
            continue
        if value is not declared.default:
            data.update(_entries(name, declared.kind, value, space))
            continue
        if name not in usual:
            usual[name] = _entries(name, declared.kind, value, space)
        for key, item in usual[name].items():
            data[key] = list(item) if type(item) is list else item
    return data


def _entries(name: str, kind: Kind, value: Any, space: Space) -> dict[str, Any]:
    if value is None or type(value) in (str, bool):
        return {name: value}
    if isinstance(kind, Nested):
        return {name: written(value, space)}
    if isinstance(kind, ListOf) and isinstance(kind.item, Nested):
        return {name: [written(item, space) for item in value]}
    converted = _converted(kind, kind.write(value), space)
    if not isinstance(kind, Rotation):
        return {name: tidy(converted)}
    # A single-precision matrix holds an angle to about this, and no better.
    return {name: tidy(converted), name + "_euler": tidy(space.euler(converted), digits=4)}


def read_back(cls: type[Settings], data: Any, space: Space) -> Any:
    """A file's keys in Blender's axes and metres. What is wrong is left for `from_dict` to name."""
    if not isinstance(data, Mapping):
        return data
    declared, back, values = settings_of(cls), space.inverse(), dict(data)
    try:
        euler = values.pop("rotation_euler", None) if "rotation" in declared else None
        if euler is not None and "rotation" not in values:
            values["rotation"] = space.from_euler(_ANY_VECTOR.read(euler))  # type: ignore[arg-type]
    except InvalidValueError as error:
        raise within("rotation_euler", error) from None
    for name, value in values.items():
        kind = declared[name].kind if name in declared and value is not None else None
        try:
            if isinstance(kind, Nested):
                values[name] = read_back(kind.cls, value, space)
            elif isinstance(kind, ListOf) and isinstance(kind.item, Nested) and is_list(value):
                values[name] = [read_back(kind.item.cls, item, space) for item in value]
            elif isinstance(kind, Vector | Number):
                loose = _ANY_VECTOR if isinstance(kind, Vector) else _ANY_NUMBER
                values[name] = tidy(_converted(kind, loose.read(value), back), digits=9)
            elif isinstance(kind, Rotation | Interval):
                values[name] = _converted(kind, kind.read(value), back)
        except InvalidValueError as error:
            raise within(name, error) from None
    return values


def _converted(kind: Kind, value: Any, space: Space) -> Any:
    if isinstance(kind, Number):
        return value * space.per_metre if kind.unit in _LENGTH_UNITS else value
    if isinstance(kind, Vector):
        result = space.position(value) if kind.unit in _LENGTH_UNITS else space.direction(value)
        return (
            [abs(side) for side in result] if kind.low >= 0 else result
        )  # A size has no direction.
    if isinstance(kind, Rotation):
        return space.rotation(value)
    return (
        sorted(limit * space.turn_sign for limit in value) if isinstance(kind, Interval) else value
    )


def tidy(value: Any, digits: int = 7) -> Any:
    """Without the noise that would make every export differ from the last, and without -0."""
    if isinstance(value, float):
        return round(value, digits) + 0.0
    return [tidy(item, digits) for item in value] if isinstance(value, list | tuple) else value
