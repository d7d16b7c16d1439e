"""Core's settings as Blender properties, and back."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy import props
from bpy.types import Context, Object, PropertyGroup

from ...core.scenario.bodies import Place
from ...core.scenario.joints import AXIS_VALUE
from ...core.settings import value_types
from ...core.settings.declaration import REQUIRED, Nested, Setting, Settings, settings_of
from ..blender.changes import setting_changed
from ..blender.units import metres_per_unit, typed

# Only what is `keyable` is sampled over time, so nothing else may be animated.
STORED: dict[str, Any] = {
    "options": set(),
    "override": {"LIBRARY_OVERRIDABLE"},
    "update": setting_changed,
}

# Blender's name for each unit, and the power of the unit scale that it multiplies it by for show.
_UNITS = {
    "m": ("LENGTH", 1),
    "m/s": ("VELOCITY", 1),
    "m/s²": ("ACCELERATION", 1),
    "kg": ("MASS", 3),
    "s": ("TIME_ABSOLUTE", 0),
    "°": ("ROTATION", 0),
    "°/s": ("ROTATION", 0),
}
_PRECISIONS = {"N": 1, "N·m": 1, "Hz": 1, "g": 2}
_SMALL_WORDS = {"of", "on", "to", "with"}
# The end of the name of a property's twin, which panels show: under a unit scale, for one.
SHOWN = "_shown"
_IS_ZERO = "_may_be_zero"
# Declarations of Blender properties, each with its name.
_Properties = Iterator[tuple[str, object]]


def label(name: str) -> str:
    """Returns a name in title case, as Blender's labels are: "Center of Mass" for `center_of_mass`."""
    words = name.split("_")
    return " ".join(w if i and w in _SMALL_WORDS else w.capitalize() for i, w in enumerate(words))


def enum_items(options: dict[str, str]) -> list[tuple[str, str, str, int]]:
    """Returns an enum property's items, numbered in order, from each option's name and help."""
    return [(key.upper(), label(key), text, i) for i, (key, text) in enumerate(options.items())]


def only_empties(_: PropertyGroup, obj: Object) -> bool:
    """Returns whether an object is an empty. It is the `poll` of pointers to places."""
    return obj.type == "EMPTY"


class SettingsGroup(PropertyGroup):
    """A property group whose properties `from_settings` makes."""

    if TYPE_CHECKING:  # Blender would take these annotations for properties.
        settings_class: ClassVar[type[Settings]]
        generated: ClassVar[tuple[str, ...]]
        switches: ClassVar[dict[str, tuple[str, bool]]]
        zero_flags: ClassVar[dict[str, str]]

        def __getattr__(self, name: str) -> Any: ...

        def __setattr__(self, name: str, value: Any) -> None: ...


def from_settings(
    cls: type[Settings],
    skip: Collection[str] = (),
    switches: dict[str, tuple[str, bool]] | None = None,
    defaults: dict[str, Any] | None = None,
    suggest: Collection[str] = (),
    zeroable: Collection[str] = (),
    when_new: dict[str, object] | None = None,
    keyable: Collection[str] = (),
) -> Callable[[Any], Any]:
    """Gives a property group a property for each setting.

    `switches` maps a setting to a checkbox and the state in which the setting counts. Changing the
    setting flips the checkbox, so that a script's value is never ignored. The text settings in
    `suggest` offer the values that the file's other objects have. For the optional settings in
    `zeroable`, all zeros may be a value too: see `_zero_or_none`. `when_new` has the values that a
    newly made group starts with, where files saved earlier must go on reading the default.
    """

    def decorate(group: Any) -> Any:
        group.when_new = when_new or {}
        group.settings_class = cls
        group.generated = tuple(name for name in settings_of(cls) if name not in skip)
        group.switches = switches or {}
        group.zero_flags = {name: name + _IS_ZERO for name in zeroable}
        annotations: dict[str, Any] = {}
        for name in group.generated:
            common = dict(STORED)
            if name in group.switches:
                common["update"] = _flipper(*group.switches[name])
            if name in keyable:
                common["options"] = {"ANIMATABLE"}
            if name in suggest:
                common.update(search=_used_values(name), search_options={"SUGGESTION", "SORT"})
            annotations.update(make(settings_of(cls)[name], common, (defaults or {}).get(name)))
        for name in zeroable:
            annotations.update(_zero_or_none(settings_of(cls)[name]))
        group.__annotations__ = {**annotations, **group.__annotations__}
        return group

    return decorate


def _flipper(switch: str, state: bool) -> Callable[[SettingsGroup, Context], None]:
    """Returns an `update` that sets a checkbox to a state."""

    return lambda self, context: setattr(self, switch, state)


def _zero_or_none(setting: Setting) -> _Properties:
    """Yields a checkbox that is on when the setting has a value, and the flag behind it.

    In released files and scripts, zeros alone mean none. So the checkbox is on for any other value,
    and all that is stored is whether zeros count.
    """
    name, flag = setting.name, setting.name + _IS_ZERO

    def get(self: SettingsGroup) -> bool:
        return bool(getattr(self, flag) or any(getattr(self, name)))

    def put(self: SettingsGroup, on: bool) -> None:
        setattr(self, flag, on)
        if not on:
            setattr(self, name, [0.0] * len(getattr(self, name)))

    words = label(name).lower()
    hidden = {**STORED, "options": {"HIDDEN"}}
    yield flag, props.BoolProperty(description=f"Whether zero counts as its {words}", **hidden)
    description = f"Give it its own {words}, even of zero"
    checkbox = props.BoolProperty(
        name=label("use_" + name), description=description, options=set(), get=get, set=put
    )
    yield "use_" + name, checkbox


def _used_values(name: str) -> Callable[[SettingsGroup, Context, str], list[str]]:
    """Returns a `search` that offers the values that objects of the same kind have for a setting."""

    def search(self: SettingsGroup, context: Context, typed_so_far: str) -> list[str]:
        kind = self.id_data.hitchpoint.kind
        ours = (obj.hitchpoint for obj in bpy.data.objects if obj.is_property_set("hitchpoint"))
        found = {getattr(getattr(data, kind.lower()), name) for data in ours if data.kind == kind}
        return sorted(found - {""})

    return search


def make(setting: Setting, common: dict[str, Any], default: Any = None) -> _Properties:
    """Yields the properties that hold a setting. `common` has the arguments that they all take."""
    value_type, name = setting.value_type, setting.name
    if default is None and setting.default is not REQUIRED:
        default = setting.default
    common = {**common, "name": label(name), "description": setting.help}
    match value_type:
        case value_types.Number(whole=True):
            span: dict[str, Any] = {"min": int(value_type.low), "max": int(value_type.high)}
            yield name, props.IntProperty(default=default or 0, **span, **common)
        case value_types.Number() | value_types.Vector() | value_types.Interval():
            yield from _floats(setting, default, common)
        case value_types.Flag():
            yield name, props.BoolProperty(default=bool(default), **common)
        case value_types.Choice():
            first = (default or next(iter(value_type.options))).upper()
            items = enum_items(value_type.options)
            yield name, props.EnumProperty(items=items, default=first, **common)
        case value_types.Name():
            yield name, props.PointerProperty(type=Object, **common)
        case Nested() if value_type.cls is Place:
            yield name, props.PointerProperty(type=Object, poll=only_empties, **common)
        case value_types.Text():
            yield name, props.StringProperty(default=default or "", **common)
        case value_types.LAYERS:
            on = [layer in default for layer in range(value_types.LAYER_COUNT)]
            common.update(size=len(on), default=on, subtype="LAYER")
            yield name, props.BoolVectorProperty(**common)
        case value_types.ListOf(item=value_types.Choice() as choice):
            items = [(*item[:3], 1 << item[3]) for item in enum_items(choice.options)]
            yield name, props.EnumProperty(items=items, **{**common, "options": {"ENUM_FLAG"}})
        case value_types.ListOf(item=value_types.Text()):
            common["description"] += ", separated by commas"
            yield name, props.StringProperty(**common)
        case _:
            raise TypeError(f"no Blender property for the setting {name}")


def _floats(setting: Setting, default: Any, common: dict[str, Any]) -> _Properties:
    value_type: Any = setting.value_type
    if isinstance(value_type, value_types.Interval):
        unit, low, high = value_type.unit, -value_type.limit, value_type.limit
    else:
        unit, low, high = value_type.unit, value_type.low, value_type.high
    blender_unit, power = _UNITS.get(unit, ("NONE", 0))
    factor = math.pi / 180 if blender_unit == "ROTATION" else 1.0
    if unit and (blender_unit == "NONE" or unit == "°/s"):
        common["name"] += " (per second)" if unit == "°/s" else f" ({unit})"
    precision = 1 if factor != 1 else _PRECISIONS.get(unit, 3)
    arguments = {**common, "unit": blender_unit, "precision": precision}
    make_property: Any = props.FloatVectorProperty
    if isinstance(value_type, value_types.Number):
        make_property = props.FloatProperty
        if setting.optional and default is None:
            low = min(low, 0.0) if value_type is AXIS_VALUE else 0.0
            if (value_type.above or value_type.low > 0) and "by default" not in setting.help:
                arguments["description"] += "; 0 for no limit"
        elif value_type.above:
            low += 1e-4
        subtype = "FACTOR" if (low, high) == (0, 1) else "NONE"
        arguments["subtype"] = "ANGLE" if unit == "°" else subtype
        arguments["default"] = (default or 0.0) * factor
    else:
        size = 2 if isinstance(value_type, value_types.Interval) else 3
        values = [value * factor for value in default or (0.0,) * size]
        arguments.update(size=size, default=values, subtype="XYZ" if size == 3 else "NONE")
    if factor != 1:
        arguments["step"] = 100
    yield setting.name, make_property(min=low * factor, max=high * factor, **arguments)
    if isinstance(value_type, value_types.Interval) and setting.optional:
        span = {} if power else {"min": low * factor, "max": high * factor}
        arguments.update(_limiting_twin(setting.name, power), **span)
        yield setting.name + SHOWN, make_property(**arguments)
    elif power:
        arguments.pop("update", None)
        yield setting.name + SHOWN, make_property(**_twin(setting.name, power), **arguments)


def _limiting_twin(name: str, power: int) -> dict[str, Any]:
    """Returns the accessors of the limits that panels show.

    Limits that an artist closes to nothing lock the joint, where a script's zeros free it.
    """
    twin = _twin(name, power)

    def put(self: SettingsGroup, value: tuple[float, float]) -> None:
        twin["set"](self, value)
        setattr(self, name + _IS_ZERO, True)

    return {**twin, "set": put}


def _twin(name: str, power: int) -> dict[str, Any]:
    """Returns the accessors of a twin that undoes the unit scale that Blender applies for show."""

    def convert(value: float | Iterable[float], direction: int) -> float | list[float]:
        factor = metres_per_unit(bpy.context.scene) ** (power * direction)
        return value * factor if isinstance(value, float | int) else [v * factor for v in value]

    def put(self: SettingsGroup, value: float | Iterable[float]) -> None:
        setattr(self, name, convert(value, 1))

    return {"get": lambda self: convert(getattr(self, name), -1), "set": put}


def values_of(group: SettingsGroup) -> dict[str, Any]:
    """Returns a group's settings in core's terms. Object pointers are left for the caller."""
    switches = group.switches
    values = {}
    for setting, stored_default in _defaults(group.__class__):  # type: ignore[arg-type]
        name = setting.name
        if name in switches and getattr(group, switches[name][0]) != switches[name][1]:
            continue
        value = getattr(group, name)
        # Most are at their defaults, which need neither converting nor checking.
        usual = (value[:] if type(stored_default) is tuple else value) == stored_default
        values[name] = setting.default if usual else value_of(setting, value, name in switches)
        if name in group.zero_flags and getattr(group, group.zero_flags[name]):
            values[name] = value_of(setting, value, switched=True)
    return values


@functools.cache
def _defaults(group: Any) -> list[tuple[Setting, Any]]:
    """Returns each setting with what Blender stores for core's default, or REQUIRED if nothing does."""
    found = []
    for name in group.generated:
        setting = settings_of(group.settings_class)[name]
        prop = group.bl_rna.properties[name]
        stored = REQUIRED
        is_choice = prop.type == "ENUM" and not prop.is_enum_flag
        if is_choice or prop.type in ("FLOAT", "INT", "BOOLEAN", "STRING"):
            default = prop.default_array[:] if getattr(prop, "is_array", False) else prop.default
            if value_of(setting, default, name in group.switches) == setting.default:
                stored = default
        found.append((setting, stored))
    return found


def value_of(setting: Setting, value: Any, switched: bool = False) -> Any:
    """Returns a stored value in core's terms. If `switched`, a checkbox says that even zero counts."""
    value_type = setting.value_type
    convert = _degrees if getattr(value_type, "unit", "°") in ("°", "°/s") else typed
    # Zero means none, unless a checkbox says so instead.
    zero_is_none = setting.optional and not switched
    match value_type:
        case value_types.Number(whole=False):
            return None if zero_is_none and not value else convert(value)
        case value_types.Vector() | value_types.Interval():
            parts = value[:]
            return None if zero_is_none and not any(parts) else tuple(map(convert, parts))
        case value_types.Choice():
            return value.lower()
        case value_types.Name():
            return value
        case value_types.Text():
            return None if zero_is_none and not value else value
        case value_types.ListOf(item=value_types.Number()):
            return tuple(layer for layer, on in enumerate(value[:]) if on)
        case value_types.ListOf(item=value_types.Choice()):
            return tuple(sorted(word.lower() for word in value))
        case value_types.ListOf(item=value_types.Text()):
            return tuple(word.strip() for word in value.split(",") if word.strip())
    return value


def _degrees(radians: float) -> float:
    return float(f"{math.degrees(radians):.6g}")


def store_values(group: SettingsGroup, settings: Settings) -> None:
    """Writes core's settings to a group, as `values_of` reads them. Pointers are left for the caller."""
    declared = settings_of(group.settings_class)
    switches = {switch: getattr(group, switch) for switch, _ in group.switches.values()}
    for name in group.generated:
        value_type, value = declared[name].value_type, getattr(settings, name)
        if isinstance(value_type, value_types.Name | Nested):
            continue
        setattr(group, name, _stored(value_type, value))
        if name in group.zero_flags:
            setattr(group, group.zero_flags[name], value is not None and not any(value))
        if name in group.switches and declared[name].optional:
            switches[group.switches[name][0]] = value is not None
    for switch, state in switches.items():
        setattr(group, switch, state)


def _stored(value_type: value_types.ValueType, value: Any) -> object:
    factor = math.pi / 180 if getattr(value_type, "unit", "°") in ("°", "°/s") else 1
    match value_type:
        case value_types.Number():
            return (value or 0) * factor
        case value_types.Vector() | value_types.Interval():
            size = 2 if isinstance(value_type, value_types.Interval) else 3
            return [part * factor for part in value or [0] * size]
        case value_types.Choice():
            return value.upper()
        case value_types.Text():
            return value or ""
        case value_types.ListOf(item=value_types.Number()):
            return [layer in value for layer in range(value_types.LAYER_COUNT)]
        case value_types.ListOf(item=value_types.Choice()):
            return {word.upper() for word in value}
        case value_types.ListOf():
            return ", ".join(value)
    return value
