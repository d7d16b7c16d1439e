"""A collider's material and collision filter, and what of them a body can't keep."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

from ....core.settings.value_types import ListOf, Text
from .import_dialects import FileCollider
from .import_json import JsonObject
from .reporting import Omissions

# Of two materials' modes, the earlier here is used.
_MODES = ("average", "minimum", "maximum", "multiply")
_MOST_FRICTION = 100.0
_NOTICEABLE = 0.05


class Material(NamedTuple):
    """A surface. A mode of None is left to the engine."""

    friction: float
    static_friction: float
    restitution: float
    friction_mode: str | None
    restitution_mode: str | None
    is_capped: bool


class Filter(NamedTuple):
    """The systems that a collider is in, and the only ones that it meets or those that it doesn't."""

    systems: frozenset[str]
    only: frozenset[str] | None
    never: frozenset[str]

    def admits(self, other: Filter) -> bool:
        """Returns whether this lets the other collide with it. One that is in no system always may."""
        if not other.systems:
            return True
        return bool(
            (other.systems if self.only is None else other.systems & self.only) - self.never
        )


def material_of(collider: FileCollider) -> Material:
    """Returns a collider's material, or the default one."""
    data, usual = collider.material or JsonObject("", None), None if collider.is_khr else "average"
    friction, bounce = data.number("dynamicFriction", 0.6, 0), data.number("restitution", 0.0, 0)
    friction_mode, restitution_mode = (
        data.choice(key, *_MODES) if key in data else usual
        for key in ("frictionCombine", "restitutionCombine")
    )
    return Material(
        min(friction, _MOST_FRICTION),
        data.number("staticFriction", friction, 0),
        min(bounce, 1.0),
        friction_mode,
        restitution_mode,
        is_capped=friction > _MOST_FRICTION or bounce > 1,
    )


def filter_of(collider: FileCollider) -> Filter:
    """Returns a collider's filter, or one that meets everything."""
    data = collider.filter or JsonObject("", None)
    systems, only, never = (
        frozenset(data.value(key, ListOf(Text()), list[str]()))
        for key in ("collisionSystems", "collideWithSystems", "notCollideWithSystems")
    )
    # To OMI, an empty list is the same as none.
    is_listed = only or (collider.is_khr and "collideWithSystems" in data)
    return Filter(systems, only if is_listed else None, never)


def report_materials(
    bodies: Iterable[tuple[str, bool, list[FileCollider]]], omissions: Omissions
) -> None:
    """Reports the contacts that will differ.

    Each body is its name, whether it is dynamic, and its colliders.
    """
    users: dict[tuple[Material, bool], list[str]] = {}
    for name, is_dynamic, colliders in bodies:
        materials = [material_of(collider) for collider in colliders]
        if len(set(materials)) > 1:
            omissions.add("a body has one material, so its first collider's is used", name)
        for material in materials[:1]:
            users.setdefault((material, is_dynamic), []).append(name)
            if material.is_capped:
                omissions.add(f"friction stops at {_MOST_FRICTION:g}, and bounce at 1", name)
            elif abs(material.static_friction - material.friction) > 1e-3:
                omissions.add("static friction is left out, and the dynamic is used", name)
    for first, second in itertools.combinations_with_replacement(users, 2):
        (a, a_moves), (b, b_moves) = first, second
        if not (a_moves or b_moves) or (first == second and len(users[first]) == 1):
            continue
        frictions, bounces = (a.friction, b.friction), (a.restitution, b.restitution)
        for name in (*users[first], *users[second]):
            if _differs(
                math.sqrt(math.prod(frictions)), frictions, a.friction_mode, b.friction_mode
            ):
                omissions.add(
                    "frictions combine as their geometric mean, not by the file's mode", name
                )
            if _differs(max(bounces), bounces, a.restitution_mode, b.restitution_mode):
                omissions.add("a contact has the larger bounce, not that of the file's mode", name)


def _differs(ours: float, values: tuple[float, float], *modes: str | None) -> bool:
    results = sum(values) / 2, min(values), max(values), math.prod(values)
    theirs = (result for mode, result in zip(_MODES, results, strict=True) if mode in modes)
    return abs(next(theirs, ours) - ours) > _NOTICEABLE
