"""Settings: frozen dataclasses whose fields carry their value type, unit, range and help.

One declaration gives the check, the schema entry and (in `addon`) the Blender property.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ..errors import InvalidValueError
from ..math.transform import NO_ROTATION, ZERO, Pose, Quat, Vec, from_euler
from .value_types import (
    Name,
    Rotation,
    Schema,
    ValueType,
    Vector,
    WrongValueError,
    suggestion,
    within,
)

REQUIRED: Any = MISSING
EULER = Vector("degrees")


@dataclass(frozen=True)
class Setting:
    """One declared field of a settings class."""

    name: str
    default: Any
    value_type: ValueType
    help: str

    @property
    def optional(self) -> bool:
        """Whether null is allowed, meaning "none"."""
        return self.default is None


def setting(default: Any, value_type: ValueType, help: str) -> Any:
    """Declares a field of a settings class. A `default` of `REQUIRED` means that it has none."""
    metadata = {"setting": (default, value_type, help)}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=dict, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


_DECLARED: dict[type, dict[str, Setting]] = {}


def settings_of(cls: type) -> dict[str, Setting]:
    """Returns the settings that a class declares, by name, with `name` first."""
    if cls not in _DECLARED:
        fields = sorted(dataclasses.fields(cls), key=lambda field: field.name != "name")
        _DECLARED[cls] = {f.name: Setting(f.name, *f.metadata["setting"]) for f in fields}
    return _DECLARED[cls]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The base of all settings. They are checked when made, so any that exist are sound."""

    # What messages call it. Empty for those that only appear inside another.
    noun: ClassVar[str] = ""

    def __post_init__(self) -> None:
        try:
            for name, declared in settings_of(type(self)).items():
                value = getattr(self, name)
                if value is not declared.default:
                    object.__setattr__(self, name, read_value(name, declared.value_type, value))
            self._check()
        except InvalidValueError as error:
            raise self._labelled(getattr(self, "name", None), error) from None

    def _check(self) -> None:
        """Checks the rules that span several fields."""

    @classmethod
    def _completed(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Returns a file's keys, with the defaults added that depend on which keys it has."""
        return values

    @classmethod
    def _labelled(cls, name: object, error: InvalidValueError) -> InvalidValueError:
        if not cls.noun:
            return error
        return within(f'{cls.noun} "{name}"' if isinstance(name, str) else cls.noun, error)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Makes settings from the keys of a file, which may spell `rotation` as `rotation_euler`."""
        if not isinstance(data, Mapping):
            raise WrongValueError("an object", data)
        declared, values = settings_of(cls), dict(data)
        try:
            if "rotation" in declared and "rotation_euler" in values:
                euler = read_value("rotation_euler", EULER, values.pop("rotation_euler"))
                values.setdefault("rotation", from_euler(euler))
            for key in values:
                if key not in declared:
                    known = [*declared, *(["rotation_euler"] if "rotation" in declared else [])]
                    hint = suggestion(key, known) or f"; the keys are {', '.join(known)}"
                    raise InvalidValueError(f'unknown key "{key}"{hint}')
            for name, entry in declared.items():
                if entry.default is REQUIRED and name not in values:
                    raise InvalidValueError(f"{name} is required ({entry.help.lower()})")
            values = cls._completed(values)
        except InvalidValueError as error:
            raise cls._labelled(values.get("name"), error) from None
        return cls(**values)

    @classmethod
    def merged(cls, base: Self | Mapping[str, Any] | None, fields: Mapping[str, Any]) -> Self:
        """Returns settings made from `base` (settings, a file's entry or None) with `fields` replaced."""
        if isinstance(base, cls):
            if not fields:
                return base
            base = {name: getattr(base, name) for name in settings_of(cls)}
        if base is not None and not isinstance(base, Mapping):
            raise within("settings", WrongValueError(f"a {cls.__name__} or a dict", base))
        replaced = "rotation" if "rotation_euler" in fields else None
        kept = {key: value for key, value in (base or {}).items() if key != replaced}
        return cls.from_dict({**kept, **fields})

    def to_dict(self) -> dict[str, Any]:
        """Returns every setting as JSON data."""
        data = {}
        for name, declared in settings_of(type(self)).items():
            value = getattr(self, name)
            data[name] = None if value is None else declared.value_type.write(value)
        return data

    @classmethod
    def schema(cls) -> Schema:
        """Returns the JSON Schema of what `from_dict` accepts."""
        declared = settings_of(cls)
        properties = {name: _entry_schema(entry) for name, entry in declared.items()}
        if "rotation" in declared:
            properties["rotation_euler"] = {
                "description": "Degrees in Blender's XYZ order; rotation wins if both are given",
                **EULER.schema(),
            }
        return {
            "type": "object",
            "properties": properties,
            "required": [name for name, entry in declared.items() if entry.default is REQUIRED],
            "additionalProperties": False,
        }

    def references(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        """Yields (field, name, nouns allowed) for each other entity that is named, however deep."""
        for field, declared in settings_of(type(self)).items():
            value = getattr(self, field)
            if isinstance(declared.value_type, Name) and isinstance(value, str):
                yield field, value, declared.value_type.of
            parts = value if isinstance(value, tuple) else (value,)
            for part in parts:
                if isinstance(part, Settings):
                    for inner, name, nouns in part.references():
                        yield f"{field}: {inner}", name, nouns


def read_value(name: str, value_type: ValueType, value: object) -> Any:
    """Returns a value in its stored form, or raises an `InvalidValueError` that starts with `name`."""
    try:
        return value_type.read(value)
    except InvalidValueError as error:
        raise within(name, error) from None


def _entry_schema(entry: Setting) -> Schema:
    schema = entry.value_type.schema()
    if entry.optional:
        schema = {"anyOf": [schema, {"type": "null"}]}
    elif isinstance(entry.default, bool | int | float | str | tuple):
        schema = {**schema, "default": entry.value_type.write(entry.default)}
    return {"description": entry.help, **schema}


@dataclass(frozen=True)
class Nested(ValueType):
    """A value that is itself a settings object, of class `cls`."""

    cls: type[Settings]

    def read(self, value: Any) -> Settings:
        return value if isinstance(value, self.cls) else self.cls.from_dict(value)

    def write(self, value: Settings) -> dict[str, Any]:
        return value.to_dict()

    def schema(self) -> Schema:
        return self.cls.schema()


class HasTables:
    """Gives equality to settings that hold arrays. It must come before `Settings` among the bases."""

    def __eq__(self, other: object) -> bool:
        names = settings_of(type(self))
        return type(other) is type(self) and (
            other is self or all(np.array_equal(getattr(self, n), getattr(other, n)) for n in names)
        )

    def __hash__(self) -> int:
        values = (getattr(self, name) for name in settings_of(type(self)))
        return hash(
            tuple((len(v), *np.ravel(v[0])) if isinstance(v, np.ndarray) else v for v in values)
        )


@dataclass(frozen=True, kw_only=True)
class Posed(Settings):
    """Settings with a position (m) and a rotation."""

    position: Vec = setting(ZERO, Vector(), "Where it is")
    rotation: Quat = setting(NO_ROTATION, Rotation(), "How it is turned, as [x, y, z, w]")

    @property
    def pose(self) -> Pose:
        """The position and rotation as a `Pose`."""
        return Pose(self.position, self.rotation)
