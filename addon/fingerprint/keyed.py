"""Which of a block's values its animation sets, and so which change with the frame."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

import bpy

from ..blender.animation import action_curves
from .fields import ALIASES

_LAST_STEP = re.compile(r'(?:(.*)\.)?(\w+)(?:\[\d+\])?|(.*?)(\["(?:[^"\\]|\\.)*"\])(?:\[\d+\])?')


def holder_of(start: Any, path: str) -> tuple[Any, str] | None:
    """The struct that a data path ends on, and the last step: a field's name, or `["key"]`."""
    if not (step := _LAST_STEP.fullmatch(path)):
        return None
    way = step[1] or step[3]
    try:
        holder = start.path_resolve(way) if way else start
    except ValueError:  # A curve left over from a bone or modifier that is gone.
        return None
    return None if holder is None else (holder, step[2] or step[4])


class Keyed:
    """A muted curve sets nothing, so the value under it counts as the artist's."""

    def __init__(self, block: bpy.types.ID) -> None:
        # By the struct's type, its address and the field's name: the indices that are set.
        self.by_type: dict[type, dict[int, dict[str, set[int]]]] = {}
        data = getattr(block, "animation_data", None)
        holders: dict[str, tuple[Any, str] | None] = {}
        for curve in filter(is_live, _curves(data)) if data else ():
            if (path := curve.data_path) not in holders:
                holders[path] = holder_of(block, path)
            if found := holders[path]:
                self._note(*found, curve.array_index)

    def _note(self, holder: Any, name: str, index: int) -> None:
        if not hasattr(holder, "as_pointer"):  # In a group of custom properties.
            return
        names = self.by_type.setdefault(type(holder), {}).setdefault(holder.as_pointer(), {})
        twins = ALIASES.get(type(holder).__name__, ())
        if isinstance(holder, bpy.types.Constraint) and name == "enabled":
            name = "mute"
        for each in twins if name in twins else (name,):
            names.setdefault(each, set()).add(index)

    def on(self, struct: Any) -> dict[str, set[int]]:
        found = self.by_type.get(type(struct))
        return found.get(struct.as_pointer(), {}) if found else {}


def unkeyed(value: Any, indices: set[int] | None) -> Any:
    """A flat array without those parts, or nothing of a single value."""
    if not indices:
        return value
    parts = value if isinstance(value, tuple | list) else ()
    return [part for index, part in enumerate(parts) if index not in indices]


def is_live(curve: bpy.types.FCurve) -> bool:
    if curve.mute or (curve.group and curve.group.mute):
        return False
    return bool(curve.driver or curve.keyframe_points or curve.sampled_points or curve.modifiers)


def _curves(data: Any) -> Iterator[Any]:
    yield from action_curves(data.action, data.action_slot)
    yield from data.drivers
    solo = [track for track in data.nla_tracks if track.is_solo]
    tracks = solo or [track for track in data.nla_tracks if not track.mute]
    strips = list(_nested(strip for track in tracks for strip in track.strips))
    # While any strip plays, Blender resets what the muted ones would set.
    if data.use_nla and not all(strip.mute for strip in strips):
        for strip in strips:
            yield from action_curves(strip.action, strip.action_slot)


def _nested(strips: Iterable[Any]) -> Iterator[Any]:
    for strip in strips:
        yield strip
        yield from _nested(strip.strips)
