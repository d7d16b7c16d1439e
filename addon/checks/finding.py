"""One problem, and its fix."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ..scene.instances import ObjectInstance


class Fix(NamedTuple):
    label: str
    apply: Callable[[Any], object]  # Takes the context.


class Finding(NamedTuple):
    code: str
    subject: str
    message: str
    fix: Fix | None = None
    other: str = ""


def fix_for(item: ObjectInstance, label: str, apply: Callable[[Any], object]) -> Fix | None:
    """None for what belongs to a library."""
    return Fix(label, apply) if item.obj.is_editable else None


def setter(item: ObjectInstance, label: str, **values: Any) -> Fix | None:
    def apply(context: Any) -> None:
        for name, value in values.items():
            setattr(item.settings, name, value)

    return fix_for(item, label, apply)
