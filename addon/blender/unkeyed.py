"""Changing frame wipes out a pose that hasn't been keyed yet. This puts it back."""

from __future__ import annotations

import re
from typing import Any

import bpy

from .animation import all_curves

_ANIMATED = ("objects", "shape_keys", "curves", "armatures", "cameras", "lights", "scenes")
_SHADED = ("materials", "worlds", "node_groups")
_LAST_STEP = re.compile(r'(?:(.*)\.)?(\w+)|(.*)\["((?:[^"\\]|\\.)*)"\]')


class UnkeyedValues:
    def __init__(self) -> None:
        self._values: list[tuple[Any, str, Any]] = []
        for name in (*_ANIMATED, *_SHADED):
            for owner in getattr(bpy.data, name):
                self._remember(owner)
                if tree := getattr(owner, "node_tree", None):
                    self._remember(tree)

    def _remember(self, owner: Any) -> None:
        if owner.animation_data is None or not owner.is_editable:
            return
        for path in {curve.data_path for curve in all_curves(owner)}:
            value = _value(owner, path)
            if value is not None:
                self._values.append((owner, path, value))

    def restore(self) -> None:
        for owner, path, value in self._values:
            if _value(owner, path) not in (value, None) and (step := _LAST_STEP.fullmatch(path)):
                holder_path = step[1] or step[3]
                holder = owner.path_resolve(holder_path) if holder_path else owner
                if step[2]:
                    setattr(holder, step[2], value)
                else:
                    holder[bpy.utils.unescape_identifier(step[4])] = value
                    owner.update_tag()


def _value(owner: Any, path: str) -> Any:
    try:
        value = owner.path_resolve(path)
    except ValueError:  # A curve left over from a bone or modifier that is gone.
        return None
    return value if isinstance(value, bool | int | float | str | None) else tuple(value)
