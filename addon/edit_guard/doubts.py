"""Warns of the edits that the preview may have spoilt, and that can't be worked out again."""

from __future__ import annotations

from bpy.types import Object

from ..blender.preview_parts import is_ours
from .edit import Edit, is_deleted
from .placement import is_hidden


def warn_of_followers(edit: Edit) -> None:
    """Warns of parenting done while a constraint of the artist's followed the preview.

    Only Blender could say where that constraint would take the object with no preview.
    """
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


def _follows_preview(edit: Edit, obj: Object, seen: set[Object]) -> bool:
    seen.add(obj)
    own = (each for each in obj.constraints if not (each.mute or is_ours(each)))
    targets = filter(None, {getattr(each, "target", None) for each in own} - seen)
    return any(
        edit.is_previewed(edit.was(target)) or _follows_preview(edit, target, seen)
        for target in targets
    )


def warn_of_hidden(edit: Edit) -> None:
    """Warns of edits to what the preview has destroyed.

    That is shown with no size, from which some edits can't be recognised or worked out again.
    """
    for obj, was, now in edit.changes:
        under_hidden = obj.parent is not None and is_hidden(edit.was(obj.parent).shown)
        moved = (now.basis, now.parent_inverse) != (was.basis, was.parent_inverse)
        reshaped = now.shape.samples != was.shape.samples
        if (moved and under_hidden) or (reshaped and is_hidden(was.shown)):
            edit.warnings.append(
                f'"{obj.name}" was edited while the preview had it destroyed, which may have misplaced it'
            )
