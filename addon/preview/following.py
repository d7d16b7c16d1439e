"""Takes an object out of the preview when the artist moves or copies it, so that the edit shows."""

from __future__ import annotations

from typing import Any

import bpy

from ..changes import Memo, clock
from ..reading.inputs import placement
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
    for obj in objects:
        for owner, constraint in links.previewed([obj]) if obj.is_editable else ():
            proxy = constraint.target
            if proxy is None:
                continue
            if _is_copy(obj, proxy):
                if not constraint.mute:
                    constraint.mute = True
            elif owner == obj and _PLACEMENT in proxy and constraint.type == "COPY_TRANSFORMS":
                moved = placement(obj) != proxy[_PLACEMENT]
                if moved != bool(proxy.get(_PAUSED)):
                    proxy[_PAUSED] = constraint.mute = moved


def release_copies(scene: Any) -> None:
    """For when nothing is being moved."""
    found = [
        (owner, constraint)
        for owner, constraint in links.previewed(scene.objects)
        if constraint.mute and constraint.target and owner.id_data.is_editable
        if _is_copy(owner.id_data, constraint.target) and not owner.id_data.override_library
    ]
    links.unlink(found)


def _is_copy(obj: Any, proxy: Any) -> bool:
    stamp = clock.structure, len(bpy.data.objects)
    owner = _owners.get(None, stamp, _find_owners).get(proxy.session_uid, obj.session_uid)
    return bool(owner != obj.session_uid)


def _find_owners() -> dict[int, int]:
    """Of the objects that follow one proxy, the oldest that hasn't been found to be a copy."""
    ranks: dict[int, tuple[bool, int]] = {}
    for owner, constraint in links.previewed(bpy.data.objects):
        if proxy := constraint.target:
            rank = bool(constraint.mute and not proxy.get(_PAUSED)), owner.id_data.session_uid
            ranks[proxy.session_uid] = min(rank, ranks.get(proxy.session_uid, rank))
    return {proxy: uid for proxy, (_, uid) in ranks.items()}
