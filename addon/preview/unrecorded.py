"""Previews that no undo step holds: those of Auto Update, and those baked in Edit Mode.

Undo keeps an object as it is if two steps agree about it, and frees whatever the older step lacks. A
constraint made since the last step would then point at a freed proxy, and crash Blender. So such a
preview is taken off before an undo, and baked again after it.
"""

from __future__ import annotations

import bpy
from bpy.types import Context, Scene

from ..blender.state import until_close
from ..scene import applied
from . import links

# Scenes, by session_uid.
_unrecorded: set[int] = until_close.keep(set())
_taken_off: set[int] = until_close.keep(set())


def undo_holds_objects(context: Context) -> bool:
    """Returns whether an undo step made now has the objects.

    In other modes, it has only what is being edited.
    """
    return context.mode in ("OBJECT", "POSE")


def note_bake(scene: Scene, recorded: bool) -> None:
    """Notes that a scene has been baked, and whether an undo step has the result."""
    _taken_off.discard(scene.session_uid)
    if recorded:
        _unrecorded.discard(scene.session_uid)
    else:
        _unrecorded.add(scene.session_uid)


def take_off() -> None:
    """Removes the previews that no undo step has. Call it before an undo."""
    scenes = [scene for scene in bpy.data.scenes if scene.session_uid in _unrecorded]
    for scene in scenes:
        links.unlink(links.links_of(scene))
        applied.bring_back(scene.objects)
        _taken_off.add(scene.session_uid)
    if scenes:
        links.remove_unused_proxies()


def is_owed(scene: Scene) -> bool:
    """Returns whether a scene's preview was taken off for an undo, and should be baked again."""
    return scene.session_uid in _taken_off and bool(scene.hitchpoint.bake_summary)
