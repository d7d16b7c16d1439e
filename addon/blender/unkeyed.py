"""Changing frame wipes out a pose that hasn't been keyed yet. This puts it back."""

from __future__ import annotations

import bpy
from bpy.types import ID

from .animation import all_curves, resolve_path

_ANIMATED = ("objects", "shape_keys", "curves", "armatures", "cameras", "lights", "scenes")
_SHADED = ("materials", "worlds", "node_groups")


class UnkeyedValues:
    """The present value of every animated property in the file, keyed or not."""

    def __init__(self, remember: bool = True) -> None:
        self._values: list[tuple[ID, str, object]] = []
        for name in (*_ANIMATED, *_SHADED) if remember else ():
            for owner in getattr(bpy.data, name):
                self._remember(owner)
                if tree := getattr(owner, "node_tree", None):
                    self._remember(tree)

    def _remember(self, owner: ID) -> None:
        if not owner.is_editable:
            return
        for path in {curve.data_path for curve in all_curves(owner)}:
            value = _value(owner, path)
            if value is not None:
                self._values.append((owner, path, value))

    def restore(self) -> None:
        """Sets each value that has changed since back to what it was."""
        for owner, path, value in self._values:
            if _value(owner, path) in (value, None) or not (found := resolve_path(owner, path)):
                continue
            struct, name = found
            if path.endswith('"]'):
                struct[bpy.utils.unescape_identifier(name[2:-2])] = value
                owner.update_tag()
            elif path.endswith(name):  # A path that ends on an index is left alone.
                setattr(struct, name, value)


def _value(owner: ID, path: str) -> object:
    try:
        value = owner.path_resolve(path)
    except ValueError:  # A curve left over from a bone or modifier that is gone.
        return None
    return value if isinstance(value, bool | int | float | str | None) else tuple(value)
