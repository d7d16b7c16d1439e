"""Takes an object out of the preview when the artist moves or copies it, so that the edit shows."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import bpy

from ..changes import Memo, clock
from ..reading.digests import placement
from . import links

# Custom properties of a proxy: where its object was put when it was baked, and whether it has moved.
_PLACEMENT, _PAUSED = "placement", "paused"

_owners: Memo[dict[int, int]] = Memo()


def remember_placements(made: list[links.Link]) -> None:
    for owner, _, proxy in made:
        if owner == owner.id_data:
            proxy[_PLACEMENT] = placement(owner)
    _owners.clear()


def is_paused(obj: Any) -> bool:
    constraint = links.preview_constraint(obj)
    return bool(
        constraint and constraint.mute and constraint.target and constraint.target.get(_PAUSED)
    )


def follow_edits(objects: list[Any]) -> None:
    """It only mutes: Blender's transform tool holds on to the constraints of what it is moving."""
    for owner, constraint, is_copy in _followers(objects):
        proxy = constraint.target
        if is_copy and not constraint.mute:
            constraint.mute = True
        elif not is_copy and _PLACEMENT in proxy and constraint.type == "COPY_TRANSFORMS":
            moved = placement(owner) != proxy[_PLACEMENT]
            if moved != bool(proxy.get(_PAUSED)):
                proxy[_PAUSED] = constraint.mute = moved


def release_copies(scene: Any) -> None:
    """For when nothing is being moved."""
    copies = [
        (owner, each) for owner, each, is_copy in _followers(scene.objects) if is_copy and each.mute
    ]
    links.unlink(link for link in copies if not link[0].id_data.override_library)


def _followers(objects: Iterable[Any]) -> list[tuple[Any, Any, bool]]:
    """Each object or bone, its constraint, and whether it follows another's proxy."""
    found = [
        (o, each) for o, each in links.previewed(objects) if each.target and o.id_data.is_editable
    ]
    owners = (
        _owners.get(None, (clock.structure, len(bpy.data.objects)), _find_owners) if found else {}
    )
    return [
        (owner, each, owners.get(each.target.session_uid) not in (None, owner.id_data.session_uid))
        for owner, each in found
    ]


def _find_owners() -> dict[int, int]:
    """Of the objects that follow one proxy, the oldest that hasn't been found to be a copy."""
    ranks: dict[int, tuple[bool, int]] = {}
    for owner, constraint in links.previewed(bpy.data.objects):
        if proxy := constraint.target:
            rank = bool(constraint.mute and not proxy.get(_PAUSED)), owner.id_data.session_uid
            ranks[proxy.session_uid] = min(rank, ranks.get(proxy.session_uid, rank))
    return {proxy: uid for proxy, (_, uid) in ranks.items()}
