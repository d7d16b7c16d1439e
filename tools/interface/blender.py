"""The facts about the registered operators and stored properties, as Blender reports them."""

from __future__ import annotations

import operator

import bpy
from bpy import types

from . import Facts, Value

# The window manager has ours too, but they are never saved.
_OWNERS = (types.Object, types.Scene, types.TimelineMarker)


def operators() -> Facts:
    for name in dir(operator.attrgetter("hitchpoint")(bpy.ops)):
        yield f"operator {name}", "operator"
        struct = operator.attrgetter(f"hitchpoint.{name}")(bpy.ops).get_rna_type()
        yield from _members(f"operator {name}", struct)


def properties() -> Facts:
    """Lists properties by their path from the data that owns them, since files hold no class names."""
    for owner in _OWNERS:
        for prop in owner.bl_rna.properties:
            if prop.identifier.startswith("hitchpoint"):
                yield from _property(f"property {owner.__name__}.{prop.identifier}", prop)


def _members(path: str, struct: types.Struct) -> Facts:
    for prop in struct.properties:
        if prop.identifier != "rna_type":
            yield from _property(f"{path}.{prop.identifier}", prop)


def _property(path: str, prop: types.Property) -> Facts:
    if isinstance(prop, types.PointerProperty | types.CollectionProperty):
        target = prop.fixed_type
        assert target is not None, path
        if isinstance(target, types.PropertyGroup):
            yield path, prop.type
            yield from _members(path, target)
        else:
            yield path, f"{prop.type} to {target.identifier}"
    elif isinstance(prop, types.EnumProperty):
        yield path, "ENUM_FLAG" if prop.is_enum_flag else "ENUM"
        yield f"{path} default", [*sorted(prop.default_flag)] if prop.is_enum_flag else prop.default
        for item in prop.enum_items:
            yield f"{path} choice {item.identifier}", item.value
    elif isinstance(prop, types.StringProperty):
        yield path, prop.type
        yield f"{path} default", prop.default
    elif isinstance(prop, types.BoolProperty | types.IntProperty | types.FloatProperty):
        if prop.is_array:
            yield path, f"{prop.type}[{prop.array_length}]"
            yield f"{path} default", [_short(part) for part in prop.default_array]
        else:
            yield path, prop.type
            yield f"{path} default", _short(prop.default)
        if not isinstance(prop, types.BoolProperty):
            yield f"{path} range", [_short(float(end)) for end in (prop.hard_min, prop.hard_max)]
    else:
        raise TypeError(f"{path} is a {prop.type}, which can't be listed")


def _short(number: float) -> Value:
    """Without the digits that single precision made up."""
    return float(f"{number:.7g}") if isinstance(number, float) else number
