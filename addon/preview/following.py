"""Takes an object out of the preview when the artist moves or copies it, so that the edit shows."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import bpy

from ..blender.changes import Memo, clock
from ..blender.preview_parts import preview_constraint, previewed, source_of
from ..fingerprint.digests import placement
from . import links

# Custom properties of a link's source: where its object was put when it was baked, and whether it has moved.
_PLACEMENT, _PAUSED = "placement", "paused"

_owners: Memo[dict[int, int]] = Memo()


def remember_placements(made: list[links.Link]) -> None:
    for link in made:
        if link.owner == link.owner.id_data:
            source_of(link)[_PLACEMENT] = _placement(link.owner, link.type)
    _owners.clear()


def _placement(obj: Any, constraint_type: str) -> str:
    """An action is right only for the rotation mode that it was written in."""
    return placement(obj) + (str(obj.rotation_mode) if constraint_type == "ACTION" else "")


def is_paused(obj: Any) -> bool:
    constraint = preview_constraint(obj)
    source = constraint and constraint.mute and source_of(constraint)
    return bool(source and source.get(_PAUSED))


def follow_edits(objects: list[Any]) -> bool:
    """Takes those that have been moved or copied out of the preview. Returns whether it changed any.

    It only mutes: Blender's transform tool holds on to the constraints of what it is moving.
    """
    changed = False
    for owner, constraint, is_copy in _followers(objects):
        source = source_of(constraint)
        if is_copy and not constraint.mute:
            constraint.mute = changed = True
        elif not is_copy and _PLACEMENT in source and constraint.type != "COPY_SCALE":
            moved = _placement(owner, constraint.type) != source[_PLACEMENT]
            if moved != bool(source.get(_PAUSED)):
                source[_PAUSED] = constraint.mute = moved
                changed = True
    return changed


def release_copies(scene: Any) -> None:
    """For when nothing is being moved."""
    copies = [
        (owner, each) for owner, each, is_copy in _followers(scene.objects) if is_copy and each.mute
    ]
    links.unlink(link for link in copies if not link[0].id_data.override_library)


def _followers(objects: Iterable[Any]) -> list[tuple[Any, Any, bool]]:
    """Each object or bone, its constraint, and whether it follows another's source."""
    found = [
        (owner, each, source.session_uid)
        for owner, each in previewed(objects)
        if (source := source_of(each)) and owner.id_data.is_editable
    ]
    owners = (
        _owners.get(None, (clock.structure, len(bpy.data.objects)), _find_owners) if found else {}
    )
    return [
        (owner, each, owners.get(source) not in (None, _identity(owner.id_data)))
        for owner, each, source in found
    ]


def _identity(obj: Any) -> int:
    """A library override is no copy: it stands for the object that it overrides."""
    override = obj.override_library
    return int((override.reference if override and override.reference else obj).session_uid)


def _find_owners() -> dict[int, int]:
    """Of the objects that follow one source, the oldest that hasn't been found to be a copy."""
    ranks: dict[int, tuple[bool, int]] = {}
    for owner, constraint in previewed(bpy.data.objects):
        if source := source_of(constraint):
            rank = bool(constraint.mute and not source.get(_PAUSED)), _identity(owner.id_data)
            ranks[source.session_uid] = min(rank, ranks.get(source.session_uid, rank))
    return {source: uid for source, (_, uid) in ranks.items()}
