"""Takes an object out of the preview when the artist moves or copies it, so that the edit shows."""

from __future__ import annotations

from collections.abc import Iterable

import bpy
from bpy.types import Constraint, Object, Scene

from ..blender.changes import Memo, clock
from ..blender.preview_parts import preview_constraint, previewed, source_of
from ..fingerprint.digests import placement
from . import links

# Custom properties of a link's source: where its object was put when it was baked, and whether it has moved.
_PLACEMENT, _PAUSED = "placement", "paused"

_owners: Memo[dict[int, int]] = Memo()


def remember_placements(made: list[links.Link]) -> None:
    """Notes where each linked object is put, so that a later move can be noticed."""
    for link in made:
        if isinstance(link.owner, Object):
            source_of(link)[_PLACEMENT] = _placement(link.owner, link.type)
    _owners.clear()


def _placement(obj: Object, constraint_type: str) -> str:
    """Returns a digest of where an object is put.

    An action is right only for the rotation mode that it was written in, so that counts too.
    """
    return placement(obj) + (str(obj.rotation_mode) if constraint_type == "ACTION" else "")


def is_paused(obj: Object) -> bool:
    """Returns whether an object is out of the preview because it has been moved since the bake."""
    constraint = preview_constraint(obj)
    source = constraint and constraint.mute and source_of(constraint)
    return bool(source and source.get(_PAUSED))


def follow_edits(objects: list[Object]) -> bool:
    """Takes those that have been moved or copied out of the preview. Returns whether it changed any.

    It only mutes: Blender's transform tool holds on to the constraints of what it is moving.
    """
    changed = False
    for owner, constraint, is_copy in _followers(objects):
        source = source_of(constraint)
        if is_copy and not constraint.mute:
            constraint.mute = changed = True
        elif not is_copy and _PLACEMENT in source and constraint.type != "COPY_SCALE":
            moved = _placement(owner.id_data, constraint.type) != source[_PLACEMENT]
            if moved != bool(source.get(_PAUSED)):
                source[_PAUSED] = constraint.mute = moved
                changed = True
    return changed


def release_copies(scene: Scene) -> None:
    """Removes the muted constraints that copies came with. Call it only when nothing is being moved."""
    muted = [(owner, each) for owner, each, copy in _followers(scene.objects) if copy and each.mute]
    links.unlink(link for link in muted if not link[0].id_data.override_library)


def _followers(objects: Iterable[Object]) -> list[tuple[links.Owner, Constraint, bool]]:
    """Returns each previewed object or bone, its constraint, and whether it follows another's source."""
    found = [
        (owner, each, source.session_uid)
        for owner, each in previewed(objects)
        if (source := source_of(each)) and owner.id_data.is_editable
    ]
    if not found:
        return []
    owners = _owners.get(None, (clock.structure, len(bpy.data.objects)), _find_owners)
    return [
        (owner, each, owners.get(source) not in (None, _identity(owner.id_data)))
        for owner, each, source in found
    ]


def _identity(obj: Object) -> int:
    """Returns an object's session_uid or, since a library override is no copy, that of its original."""
    override = obj.override_library
    return int((override.reference if override and override.reference else obj).session_uid)


def _find_owners() -> dict[int, int]:
    """Returns each source's owner: its oldest follower that hasn't been found to be a copy."""
    ranks: dict[int, tuple[bool, int]] = {}
    for owner, constraint in previewed(bpy.data.objects):
        if source := source_of(constraint):
            rank = bool(constraint.mute and not source.get(_PAUSED)), _identity(owner.id_data)
            ranks[source.session_uid] = min(rank, ranks.get(source.session_uid, rank))
    return {source: uid for source, (_, uid) in ranks.items()}
