"""Stored data carries the version of its layout."""

from __future__ import annotations

from bpy import props
from bpy.types import Object, PropertyGroup, Scene

from ...core.errors import InvalidValueError
from .generate import SHOWN

DATA_VERSION = 1
_OLDEST = 5  # So many of each group's settings were in version 0.1.


def version_property() -> object:
    """Returns the declaration of a group's `version`, which is 0 until Hitchpoint uses the group."""
    return props.IntProperty(
        name="Data Version",
        description="The layout of this data, for later versions of Hitchpoint to upgrade from",
        options={"HIDDEN"},
    )


def write_all(group: PropertyGroup) -> None:
    """Stores every value of a group explicitly.

    Blender doesn't save a value left at its default, so a new default would change old files.
    """
    declared = getattr(group, "switches", {})
    switches = {switch: getattr(group, switch) for switch, _ in declared.values()}
    for prop in group.bl_rna.properties:
        name = prop.identifier
        plain = prop.is_runtime and prop.type not in ("POINTER", "COLLECTION")
        stored = plain and name != "name" and not name.endswith(SHOWN)
        if stored and not group.is_property_set(name):
            value = getattr(group, name)
            setattr(group, name, value[:] if getattr(prop, "is_array", False) else value)
    for switch, state in switches.items():
        setattr(group, switch, state)


def start_group(group: PropertyGroup) -> None:
    """Stores every value of a group that is coming into use, and its `when_new` ones if it is new."""
    # Every version has stored the whole of a group, and the first settings are the oldest.
    if not all(map(group.is_property_set, getattr(group, "generated", ())[:_OLDEST])):
        for name, value in getattr(group, "when_new", {}).items():
            if not group.is_property_set(name):
                setattr(group, name, value)
    write_all(group)


def check_version(owner: Object | Scene) -> None:
    """Refuses an object or scene whose data comes from a newer Hitchpoint."""
    if owner.hitchpoint.version > DATA_VERSION:
        raise InvalidValueError(
            f'"{owner.name}" was set up with a newer Hitchpoint (data version '
            f"{owner.hitchpoint.version}); update the extension. Its data has been left as it is"
        )
