"""Telling a preview's constraints and proxies from what the artist made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .state import until_close

CONSTRAINT_NAME = "Hitchpoint Preview"
# Custom properties. The mark is on each proxy and its action, and holds the name that they should have.
PROXY_MARK = "hitchpoint_proxy"
_TYPES = ("COPY_TRANSFORMS", "COPY_SCALE", "COPY_ROTATION", "COPY_LOCATION", "ACTION")
_mutings: list[None] = until_close.keep([])


def source_of(constraint: Any) -> Any:
    """The block that has this one owner's motion: a proxy or an action. A `Link` will do too."""
    return constraint.action if constraint.type == "ACTION" else constraint.target


def is_ours(constraint: Any) -> bool:
    if constraint.type not in _TYPES:
        return False
    target = constraint.target
    return PROXY_MARK in target if target else bool(constraint.name.startswith(CONSTRAINT_NAME))


def preview_constraint(obj: Any) -> Any:
    return next(filter(is_ours, obj.constraints), None)


def previewed(objects: Iterable[Any]) -> list[tuple[Any, Any]]:
    """(object or pose bone, constraint) for each constraint of ours."""
    owners = [owner for obj in objects for owner in (obj, *(obj.pose.bones if obj.pose else ()))]
    # Asking whether there are any is several times faster than going through none.
    owners = [owner for owner in owners if owner.constraints]
    return [(owner, found) for owner in owners for found in owner.constraints if is_ours(found)]


def are_muted() -> bool:
    """Whether `previews_muted` is in force."""
    return bool(_mutings)


@contextmanager
def previews_muted() -> Iterator[None]:
    """Turns every preview off for a while, so that reading the scene doesn't read its own output."""
    active = [found for _, found in previewed(bpy.data.objects) if not found.mute]
    _mutings.append(None)
    try:
        for constraint in active:
            constraint.mute = True
        yield
    finally:
        _mutings.pop()
        for constraint in active:
            constraint.mute = False


def is_preview_driver(curve: Any) -> bool:
    targets = (target.id for variable in curve.driver.variables for target in variable.targets)
    return any(target and PROXY_MARK in target for target in targets)
