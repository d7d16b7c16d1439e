"""Warns of the edits that the preview may have spoilt, and that can't be worked out again."""

from __future__ import annotations

import bpy

from ..blender.preview_parts import is_ours
from .edit import Edit, is_deleted
from .placement import is_hidden


def warn_of_followers(edit: Edit) -> None:
    """Where a constraint takes an object with no preview, only Blender could say."""
    for obj, was, now in edit.changes:
        if (was.parent, was.parent_inverse) == (now.parent, now.parent_inverse):
            continue
        lineage = [now]
        for above in (edit.parent_was(was), edit.parent_was(now)):
            while above:
                lineage.append(above)
                above = edit.parent_was(above)
        living = (each.obj for each in lineage if each.constrained and not is_deleted(each.obj))
        if follower := next((each for each in living if _follows_preview(edit, each, set())), None):
            edit.warnings.append(
                f'"{obj.name}" was edited while a constraint had "{follower.name}" follow the '
                "preview, which may have misplaced it"
            )


def _follows_preview(edit: Edit, obj: bpy.types.Object, seen: set[bpy.types.Object]) -> bool:
    seen.add(obj)
    own = (each for each in obj.constraints if not (each.mute or is_ours(each)))
    targets = {getattr(each, "target", None) for each in own} - seen
    return any(
        edit.is_previewed(edit.was(target)) or _follows_preview(edit, target, seen)
        for target in targets
        if target
    )


def warn_of_hidden(edit: Edit) -> None:
    """What is destroyed is shown with no size, from which some edits can't be told or worked out again."""
    for obj, was, now in edit.changes:
        under_hidden = obj.parent is not None and is_hidden(edit.was(obj.parent).shown)
        moved = (now.basis, now.parent_inverse) != (was.basis, was.parent_inverse)
        reshaped = now.shape.samples != was.shape.samples
        if (moved and under_hidden) or (reshaped and is_hidden(was.shown)):
            edit.warnings.append(
                f'"{obj.name}" was edited while the preview had it destroyed, which may have misplaced it'
            )
