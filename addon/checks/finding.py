"""One problem, and its fix."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bpy.types import Context

from ..scene.instances import ObjectInstance


class Fix(NamedTuple):
    """A problem's one obvious remedy, and the text of its button."""

    label: str
    apply: Callable[[Context], object]


class Finding(NamedTuple):
    """A problem with the object named `subject`. `other` names what else is concerned."""

    code: str
    subject: str
    message: str
    fix: Fix | None = None
    other: str = ""


def fix_for(item: ObjectInstance, label: str, apply: Callable[[Context], object]) -> Fix | None:
    """Returns a fix that changes this object, or None if it belongs to a library."""
    return Fix(label, apply) if item.obj.is_editable else None


def setter(item: ObjectInstance, label: str, **values: str | bool) -> Fix | None:
    """Returns a fix that gives an object's settings these values."""

    def apply(context: Context) -> None:
        for name, value in values.items():
            setattr(item.settings, name, value)

    return fix_for(item, label, apply)
