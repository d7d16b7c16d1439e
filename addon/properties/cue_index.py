"""What is known of a scene's cues without going through them all again after every edit."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from bpy.types import Scene

from ..blender.changes import Memo, clock
from ..blender.columns import integers

if TYPE_CHECKING:
    from .cues import HitchpointCue

_lists: Memo[Hashable] = Memo()
_objects: Memo[Hashable] = Memo()
_by_action: Memo[dict[str, list[int]]] = Memo()


def list_stamp(scene: Scene) -> Hashable:
    """Returns a stamp that changes with any cue, and with which cues there are."""
    if not scene.is_property_set("hitchpoint"):
        return None
    cues, uid = scene.hitchpoint.cues, scene.session_uid

    def read() -> Hashable:
        # A script can reorder the list, or set it with `foreach_set`, with no word to anyone.
        return tuple(integers(cues, name).tobytes() for name in ("uid", "frame", "action", "mute"))

    told = clock.settings.get(uid), len(cues)
    return told, _lists.get(uid, (told, clock.edits), read)


def stamp(scene: Scene) -> Hashable:
    """Returns a stamp that also changes when a cue's subject or target is renamed or deleted."""
    if (listed := list_stamp(scene)) is None:
        return None

    def read() -> Hashable:
        cues = scene.hitchpoint.cues
        subjects, targets = [cue.subject for cue in cues], [cue.target for cue in cues]
        named = {obj: (obj.session_uid, obj.name) for obj in {*subjects, *targets} if obj}
        return tuple(map(named.get, subjects + targets))

    return listed, _objects.get(scene.session_uid, (listed, clock.structure), read)


def cues_that(scene: Scene, *actions: str) -> list[tuple[int, HitchpointCue]]:
    """Returns the index and the cue of each that has one of these actions, in the list's order."""
    if not scene.is_property_set("hitchpoint"):
        return []
    cues = scene.hitchpoint.cues

    def sort() -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for index, cue in enumerate(cues):
            found.setdefault(cue.action, []).append(index)
        return found

    known = _by_action.get(scene.session_uid, list_stamp(scene), sort)
    wanted = {index for action in actions for index in known.get(action, ())}
    # Blender finds a cue by its index only by counting, so this goes through them once.
    return [(index, cue) for index, cue in enumerate(cues) if index in wanted] if wanted else []
