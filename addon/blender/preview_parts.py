"""Telling a preview's constraints and proxies from what the artist made."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import ID, Constraint, FCurve, Object, PoseBone

from .state import until_close

CONSTRAINT_NAME = "Hitchpoint Preview"
# Custom properties. The mark is on each proxy and its action, and holds the name that they should have.
PROXY_MARK = "hitchpoint_proxy"
_TYPES = ("COPY_TRANSFORMS", "COPY_SCALE", "COPY_ROTATION", "COPY_LOCATION", "ACTION")
_mutings: list[None] = until_close.keep([])


def source_of(constraint: Any) -> Any:
    """Returns the proxy or action that has the motion of a constraint's owner. A `Link` will do too."""
    return constraint.action if constraint.type == "ACTION" else constraint.target


def is_proxy(block: ID) -> bool:
    """Returns whether a block is one of a preview's proxies, or the action of one."""
    return PROXY_MARK in block  # type: ignore[operator]


def is_ours(constraint: Constraint) -> bool:
    """Returns whether a constraint belongs to a preview."""
    if constraint.type not in _TYPES:
        return False
    target: Object | None = constraint.target  # type: ignore[attr-defined]
    return is_proxy(target) if target else constraint.name.startswith(CONSTRAINT_NAME)


def in_force(obj: Object) -> list[Constraint]:
    """Returns an object's constraints, less the muted, and ours while it plays its own animation."""
    live = (each for each in obj.constraints if not each.mute)
    return [each for each in live if each.influence or not is_ours(each)]


def preview_constraint(obj: Object) -> Any:
    """Returns the constraint by which an object follows a preview, or None."""
    return next(filter(is_ours, obj.constraints), None)


def with_bones(obj: Object) -> tuple[Object | PoseBone, ...]:
    """Returns an object and its pose bones: all of it that can have constraints."""
    return (obj, *obj.pose.bones) if obj.pose else (obj,)


def previewed(objects: Iterable[Object]) -> list[tuple[Any, Any]]:
    """Returns (object or pose bone, constraint) for each constraint of ours on these objects."""
    # Asking whether there are any is several times faster than going through none.
    owners = [owner for obj in objects for owner in with_bones(obj) if owner.constraints]
    return [(owner, found) for owner in owners for found in owner.constraints if is_ours(found)]


def are_muted() -> bool:
    """Returns whether `previews_muted` is in force."""
    return bool(_mutings)


@contextmanager
def previews_muted(but: Container[Object] = ()) -> Iterator[None]:
    """Turns every preview off for a while, so that reading the scene doesn't read its own output."""
    objects = (obj for obj in bpy.data.objects if obj not in but)
    active = [found for _, found in previewed(objects) if not found.mute]
    _mutings.append(None)
    try:
        for constraint in active:
            constraint.mute = True
        yield
    finally:
        _mutings.pop()
        for constraint in active:
            constraint.mute = False


def is_preview_driver(curve: FCurve) -> bool:
    """Returns whether a driver reads one of a preview's proxies."""
    variables = curve.driver.variables if curve.driver else ()
    return any(each.id and is_proxy(each.id) for variable in variables for each in variable.targets)
