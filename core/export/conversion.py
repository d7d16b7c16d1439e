"""Settings to and from an engine's axes and units."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ..errors import InvalidValueError
from ..scenario.joints import AXIS_VALUE
from ..settings.declaration import Nested, Settings, settings_of
from ..settings.value_types import (
    Interval,
    ListOf,
    Number,
    Rotation,
    ValueType,
    Vector,
    is_list,
    within,
)
from .spaces import CoordinateSpace

_LENGTH_UNITS = ("m", "m/s", "m/s²")
# Most settings are at their defaults, which are converted once for each class and space.
_USUAL: dict[tuple[type, CoordinateSpace], dict[str, dict[str, Any]]] = {}
_ANY_NUMBER, _ANY_VECTOR = Number(-1e12, 1e12), Vector("", -1e12, 1e12)
_ANY_RANGE = Interval(1e12, "")


def written(
    settings: Settings, space: CoordinateSpace, without: Collection[str] = ()
) -> dict[str, Any]:
    """Returns settings as JSON data in `space`, with each rotation's Euler angles beside it."""
    data: dict[str, Any] = {}
    usual = _USUAL.setdefault((type(settings), space), {})
    for name, declared in settings_of(type(settings)).items():
        value = getattr(settings, name)
        # A place on its owner's body says so by naming none.
        if name in without or (name == "body" and not isinstance(value, str | None)):
            continue
        if value and declared.value_type is AXIS_VALUE:
            value *= _along_axis(getattr(settings, "connection_type", ""), space)
        if value is not declared.default:
            data.update(_entries(name, declared.value_type, value, space))
            continue
        if name not in usual:
            usual[name] = _entries(name, declared.value_type, value, space)
        for key, item in usual[name].items():
            data[key] = list(item) if type(item) is list else item
    return data


def _entries(
    name: str, value_type: ValueType, value: Any, space: CoordinateSpace
) -> dict[str, Any]:
    if value is None or type(value) in (str, bool):
        return {name: value}
    if isinstance(value_type, Nested):
        return {name: written(value, space)}
    if isinstance(value_type, ListOf) and isinstance(value_type.item, Nested):
        return {name: [written(item, space) for item in value]}
    converted = _converted(value_type, value_type.write(value), space)
    if not isinstance(value_type, Rotation):
        return {name: tidy(converted)}
    # A single-precision matrix holds an angle to about this, and no better.
    return {name: tidy(converted), name + "_euler": tidy(space.euler(converted), digits=4)}


def read_back(cls: type[Settings], data: Any, space: CoordinateSpace) -> Any:
    """Returns a file's keys in Blender's axes and metres. It leaves most faults to `from_dict`."""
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
        value_type = declared[name].value_type if name in declared and value is not None else None
        try:
            if isinstance(value_type, Nested):
                values[name] = read_back(value_type.cls, value, space)
            elif (
                isinstance(value_type, ListOf)
                and isinstance(value_type.item, Nested)
                and is_list(value)
            ):
                values[name] = [read_back(value_type.item.cls, item, space) for item in value]
            elif value_type is AXIS_VALUE:
                factor = _along_axis(str(values.get("connection_type")).strip().lower(), back)
                values[name] = tidy(_ANY_NUMBER.read(value) * factor, digits=9)
            elif isinstance(value_type, Interval) and value_type.unit == "m":
                values[name] = tidy(_converted(value_type, _ANY_RANGE.read(value), back), digits=9)
            elif isinstance(value_type, Vector | Number):
                loose = _ANY_VECTOR if isinstance(value_type, Vector) else _ANY_NUMBER
                values[name] = tidy(_converted(value_type, loose.read(value), back), digits=9)
            elif isinstance(value_type, Rotation | Interval):
                values[name] = _converted(value_type, value_type.read(value), back)
        except InvalidValueError as error:
            raise within(name, error) from None
    return values


def _converted(value_type: ValueType, value: Any, space: CoordinateSpace) -> Any:
    if isinstance(value_type, Number):
        return value * space.per_metre if value_type.unit in _LENGTH_UNITS else value
    if isinstance(value_type, Vector):
        is_length = value_type.unit in _LENGTH_UNITS
        result = space.position(value) if is_length else space.direction(value)
        # A size has no direction.
        return [abs(side) for side in result] if value_type.low >= 0 else result
    if isinstance(value_type, Rotation):
        return space.rotation(value)
    if isinstance(value_type, Interval):
        factor = space.per_metre if value_type.unit == "m" else space.turn_sign
        return sorted(limit * factor for limit in value)
    return value


def _along_axis(connection_type: str, space: CoordinateSpace) -> float:
    """Returns the factor for what is an angle on a hinge, and a length on a slider."""
    return {"hinge": space.turn_sign, "slider": space.per_metre}.get(connection_type, 1.0)


def tidy(value: Any, digits: int = 7) -> Any:
    """Rounds away -0, and the noise that would make every export differ from the last."""
    if isinstance(value, float):
        return round(value, digits) + 0.0
    return [tidy(item, digits) for item in value] if isinstance(value, list | tuple) else value
