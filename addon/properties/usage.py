"""Whether a file uses Hitchpoint at all. Until it does, nothing follows its edits."""

from __future__ import annotations

from collections.abc import Iterable

import bpy
from bpy.types import Depsgraph, Object, Scene

from ..blender.changes import clock
from ..blender.preview_parts import is_proxy
from ..blender.state import until_close


class _Usage:
    """Once a file is in use it stays so, since an undo can bring back what has been removed."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._found = self._searched = False

    def is_in_use(self) -> bool:
        """Returns whether the file has, or has had, anything of ours. It is safe while drawing."""
        if not self._found:
            self._found = bool(clock.settings) or any(map(_has_work, bpy.data.scenes))
        if not (self._found or self._searched):
            self._searched = True
            self._found = _any_is_ours(bpy.data.objects)
        return self._found

    def search_again(self) -> None:
        """Has every object looked at again, after some have come from another file."""
        self._searched = False

    def note_updates(self, depsgraph: Depsgraph) -> None:
        """Looks at the objects that have come into the scene, in case a library has been reloaded."""
        if not self._found and bpy.data.libraries and depsgraph.id_type_updated("COLLECTION"):
            blocks = (update.id for update in depsgraph.updates)
            self._found = _any_is_ours(each for each in blocks if isinstance(each, Object))


def _any_is_ours(objects: Iterable[Object]) -> bool:
    return any(obj.is_property_set("hitchpoint") or is_proxy(obj) for obj in objects)


def _has_work(scene: Scene) -> bool:
    """Returns whether a scene has more than the empty group that drawing our sidebar leaves."""
    if not scene.is_property_set("hitchpoint"):
        return False
    data = scene.hitchpoint
    return bool(data.version or data.cues or data.takes or data.bake_summary or data.auto_update)


usage = until_close.keep(_Usage())
