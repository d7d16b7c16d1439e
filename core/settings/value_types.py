"""The types of value that a setting can hold. Each one checks, writes and describes its values."""

from __future__ import annotations

import difflib
import math
import numbers
import reprlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InvalidValueError
from ..math.arrays import Array
from ..math.transform import Quat, quat

# Far beyond any level, and small enough that the engine's squares stay finite in single precision.
MAX_MAGNITUDE = 1e6
LAYER_COUNT = 20

Schema = dict[str, Any]


class WrongValueError(InvalidValueError):
    """A message "must be ...", which `within` completes with the name of the value."""

    def __init__(self, allowed: str, value: object) -> None:
        super().__init__(f"must be {allowed}, not {shown(value)}")


def shown(value: object) -> str:
    """Returns a value as a message shows it: short, and with JSON's null."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, int) and abs(value) > 1e30:
        return "a number that large"
    return "null" if value is None else reprlib.repr(value)


def within(name: str, error: InvalidValueError) -> InvalidValueError:
    """Returns the same error, told as part of the entity or field called `name`."""
    separator = " " if isinstance(error, WrongValueError) else ": "
    return InvalidValueError(f"{name}{separator}{error}")


def suggestion(word: object, known: Collection[str]) -> str:
    """Returns '; did you mean "..."?' with the nearest known word, or "" if none is near."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(str(word)[:200].casefold(), by_folded, n=1, cutoff=0.62)
    return f'; did you mean "{by_folded[close[0]]}"?' if close else ""


def is_list(value: object) -> bool:
    """Returns whether a value is a sequence, such as a list, an array or a vector, and not text."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return (
        hasattr(value, "__getitem__")
        and hasattr(value, "__len__")
        and not isinstance(value, str | bytes | Mapping)
    )


def _is_number(value: Any, low: float, high: float) -> bool:
    real = isinstance(value, float | int | numbers.Real) and not isinstance(value, bool)
    return real and bool(low <= value <= high)  # A NaN fails the comparison.


def _numbers(value: Any, count: int, limit: float, allowed: str) -> tuple[float, ...]:
    if is_list(value) and len(value) == count and all(_is_number(v, -limit, limit) for v in value):
        return tuple(map(float, value))
    raise WrongValueError(allowed, value)


def _row_schema(count: int, item: Schema) -> Schema:
    return {"type": "array", "items": item, "minItems": count, "maxItems": count}


class ValueType:
    """What a setting can hold."""

    def read(self, value: Any) -> Any:
        """Returns the value in its one stored form, or raises an `InvalidValueError`."""
        raise NotImplementedError

    def write(self, value: Any) -> Any:
        """Returns the stored value as JSON data."""
        return list(value) if isinstance(value, tuple) else value

    def schema(self) -> Schema:
        """Returns the JSON Schema of what `read` accepts."""
        raise NotImplementedError


@dataclass(frozen=True)
class Number(ValueType):
    """A finite number from `low` to `high`."""

    low: float = 0.0
    high: float = MAX_MAGNITUDE
    unit: str = ""
    above: bool = False  # `low` itself is refused.
    whole: bool = False

    def read(self, value: Any) -> float:
        if (
            _is_number(value, self.low, self.high)
            and not (self.above and value == self.low)
            and not (self.whole and value != int(value))
        ):
            return int(value) if self.whole else float(value)
        span = f"above {self.low:g} and at most" if self.above else f"from {self.low:g} to"
        noun = "a whole number" if self.whole else "a finite number"
        raise WrongValueError(f"{noun} {span} {self.high:g} {self.unit}".strip(), value)

    def schema(self) -> Schema:
        return {
            "type": "integer" if self.whole else "number",
            "exclusiveMinimum" if self.above else "minimum": self.low,
            "maximum": self.high,
        }


@dataclass(frozen=True)
class Flag(ValueType):
    """True or false."""

    def read(self, value: object) -> bool:
        if isinstance(value, bool | np.bool_):
            return bool(value)
        raise WrongValueError("true or false", value)

    def schema(self) -> Schema:
        return {"type": "boolean"}


@dataclass(frozen=True)
class Text(ValueType):
    """Text that isn't empty."""

    def read(self, value: object) -> str:
        # Half of a surrogate pair can be read from JSON, but never written or printed.
        if isinstance(value, str) and value and value.encode(errors="replace").decode() == value:
            return value
        raise WrongValueError("text that isn't empty", value)

    def schema(self) -> Schema:
        return {"type": "string", "minLength": 1}


@dataclass(frozen=True)
class Name(Text):
    """The name of another entity, whose noun must be one of those in `of`."""

    of: tuple[str, ...] = ()


class Choice(ValueType):
    """One of some words, each with its help. .blend files store a word's place: only append."""

    def __init__(self, **options: str) -> None:
        self.options = options

    def read(self, value: object) -> str:
        if isinstance(value, str) and value.strip().lower() in self.options:
            return value.strip().lower()
        raise WrongValueError("one of " + ", ".join(self.options), value)

    def schema(self) -> Schema:
        return {"enum": list(self.options)}


@dataclass(frozen=True)
class Vector(ValueType):
    """Three numbers, each from `low` to `high`."""

    unit: str = "m"
    low: float = -MAX_MAGNITUDE
    high: float = MAX_MAGNITUDE

    def read(self, value: object) -> tuple[float, ...]:
        allowed = f"[x, y, z], three finite numbers from {self.low:g} to {self.high:g} {self.unit}"
        result = _numbers(value, 3, self.high, allowed.strip())
        if min(result) < self.low:
            raise WrongValueError(allowed.strip(), value)
        return result

    def schema(self) -> Schema:
        return _row_schema(3, Number(self.low, self.high).schema())


@dataclass(frozen=True)
class Rotation(ValueType):
    """A quaternion [x, y, z, w], which is normalised when read."""

    def read(self, value: object) -> Quat:
        allowed = "a quaternion [x, y, z, w] of finite numbers, not all near zero"
        x, y, z, w = _numbers(value, 4, 1e30, allowed)
        size = math.hypot(x, y, z, w)
        if size < 1e-6:
            raise WrongValueError(allowed, value)
        # Normalising twice would change the last bit, and a saved scenario must run the same.
        return (x, y, z, w) if abs(size - 1) < 1e-12 else quat((x, y, z, w))

    def schema(self) -> Schema:
        return _row_schema(4, {"type": "number"})


@dataclass(frozen=True)
class Interval(ValueType):
    """[low, high] about or along an axis, each within `limit` of zero."""

    limit: float = 180
    unit: str = "°"

    def read(self, value: object) -> tuple[float, ...]:
        span = f"from {-self.limit:g} to {self.limit:g} {self.unit.replace('°', 'degrees')}"
        allowed = f"[low, high], {span}, with low at most high"
        result = _numbers(value, 2, self.limit, allowed)
        if result[0] > result[1]:
            raise WrongValueError(allowed, value)
        return result

    def schema(self) -> Schema:
        return _row_schema(2, Number(-self.limit, self.limit).schema())


@dataclass(frozen=True)
class ListOf(ValueType):
    """A list of values of one type, kept as a tuple."""

    item: ValueType
    most: int | None = None

    def read(self, value: Any) -> tuple[Any, ...]:
        if not is_list(value):
            raise WrongValueError("a list", value)
        if self.most is not None and len(value) > self.most:
            raise InvalidValueError(
                f"it has {len(value):,} items, and the limit is {self.most:,}; remove some"
            )
        items = []
        for index, item in enumerate(value):
            try:
                items.append(self.item.read(item))
            except InvalidValueError as error:
                raise within(f"item {index + 1}", error) from None
        return tuple(items)

    def write(self, value: tuple[object, ...]) -> list[Any]:
        return [self.item.write(item) for item in value]

    def schema(self) -> Schema:
        most = {} if self.most is None else {"maxItems": self.most}
        return {"type": "array", "items": self.item.schema(), **most}


@dataclass(frozen=True)
class MapOf(ValueType):
    """A dict with some of the given `keys`, and values of one type."""

    keys: tuple[str, ...]
    item: ValueType

    def read(self, value: object) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise WrongValueError("an object with keys from " + ", ".join(self.keys), value)
        items = {}
        for key, item in value.items():
            if key not in self.keys:
                raise InvalidValueError(f'unknown key "{key}"{suggestion(key, self.keys)}')
            try:
                items[key] = self.item.read(item)
            except InvalidValueError as error:
                raise within(key, error) from None
        return items

    def write(self, value: Mapping[str, object]) -> dict[str, Any]:
        return {key: self.item.write(item) for key, item in value.items()}

    def schema(self) -> Schema:
        return {
            "type": "object",
            "propertyNames": {"enum": list(self.keys)},
            "additionalProperties": self.item.schema(),
        }


@dataclass(frozen=True)
class Table(ValueType):
    """Many rows of `width` numbers (0: a plain list), kept as a read-only array."""

    width: int
    whole: bool = False

    def read(self, value: object) -> Array:
        noun = "whole numbers" if self.whole else "finite numbers"
        allowed = f"a list of rows of {self.width} {noun}" if self.width else f"a list of {noun}"
        try:
            array = np.array(value)
        except ValueError:  # Ragged rows.
            raise WrongValueError(allowed, value) from None
        row = (self.width,) if self.width else ()
        if array.dtype.kind not in "iuf" or array.ndim == 0 or array.shape[1:] != row:
            raise WrongValueError(allowed, value)
        if len(array) == 0:
            raise WrongValueError(f"{allowed}, at least one", value)
        array = array.astype(float)
        limit = 2**31 if self.whole else MAX_MAGNITUDE
        good = np.abs(array) <= limit
        if self.whole:
            good &= array == np.floor(array)
        if not good.all():
            first = int(np.argwhere(~good)[0][0])
            raise WrongValueError(f"{allowed} up to {limit:g} (item {first + 1})", array[first])
        array = array.astype(np.int64) if self.whole else array
        array.flags.writeable = False
        return array

    def write(self, value: Array) -> Any:
        return value.tolist()

    def schema(self) -> Schema:
        item = {"type": "integer" if self.whole else "number"}
        row = _row_schema(self.width, item) if self.width else item
        return {"type": "array", "items": row, "minItems": 1}


LAYERS = ListOf(Number(0, LAYER_COUNT - 1, whole=True))
TAGS = ListOf(Text())
