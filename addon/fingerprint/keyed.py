"""Which of a block's values its animation sets, and so which change with the frame."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bpy.types import ID, AnimData, Constraint, FCurve, bpy_struct

from ..blender.animation import action_curves, resolve_path, strips_of
from .fields import ALIASES


class Keyed:
    """The values that a block's animation sets.

    A muted curve sets nothing, so the value under it counts as the artist's.
    """

    def __init__(self, block: ID) -> None:
        # By the struct's type, its address and the field's name: the indices that are set.
        self.by_type: dict[type, dict[int, dict[str, set[int]]]] = {}
        if not (data := getattr(block, "animation_data", None)):
            return
        resolved: dict[str, tuple[Any, str] | None] = {}
        for curve in filter(is_live, _curves(data)):
            if (path := curve.data_path) not in resolved:
                resolved[path] = resolve_path(block, path)
            if found := resolved[path]:
                self._note(*found, curve.array_index)

    def _note(self, struct: bpy_struct, name: str, index: int) -> None:
        if not hasattr(struct, "as_pointer"):  # In a group of custom properties.
            return
        names = self.by_type.setdefault(type(struct), {}).setdefault(struct.as_pointer(), {})
        twins = ALIASES.get(type(struct).__name__, ())
        if isinstance(struct, Constraint) and name == "enabled":
            name = "mute"
        for each in twins if name in twins else (name,):
            names.setdefault(each, set()).add(index)

    def on(self, struct: bpy_struct) -> dict[str, set[int]]:
        """Returns the indices that are set in each of a struct's animated fields."""
        found = self.by_type.get(type(struct))
        return found.get(struct.as_pointer(), {}) if found else {}


def unkeyed(value: object, indices: set[int] | None) -> object:
    """Returns a flat array without the parts at those indices, or nothing of a keyed single value."""
    if not indices:
        return value
    parts = value if isinstance(value, tuple | list) else ()
    return [part for index, part in enumerate(parts) if index not in indices]


def is_live(curve: FCurve) -> bool:
    """Returns whether an F-curve sets anything: it is neither muted nor empty."""
    if curve.mute or (curve.group and curve.group.mute):
        return False
    return bool(curve.driver or curve.keyframe_points or curve.sampled_points or curve.modifiers)


def _curves(data: AnimData) -> Iterator[FCurve]:
    yield from action_curves(data.action, data.action_slot)
    yield from data.drivers
    solo = [track for track in data.nla_tracks if track.is_solo]
    tracks = solo or [track for track in data.nla_tracks if not track.mute]
    strips = list(strips_of(tracks))
    # While any strip plays, Blender resets what the muted ones would set.
    if data.use_nla and not all(strip.mute for strip in strips):
        for strip in strips:
            yield from action_curves(strip.action, strip.action_slot)
