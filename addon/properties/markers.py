"""Cues as markers on the timeline. A marker is ours only if it carries a cue's ID."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..blender.changes import Memo
from .generate import SHOWN, label

_PLAIN = {"DETACH": "Leave", "SET_ENABLED": "Switch"}


@dataclass
class _Seen:
    """How many markers a scene had at the last look, and where each cue's was among them."""

    count: int = 0
    places: dict[int, int] = field(default_factory=dict)


_seen: Memo[_Seen] = Memo()


def title(cue: Any) -> str:
    action = _PLAIN.get(cue.action) or label(cue.action.lower())
    who = f": {cue.subject.name}" if cue.subject else ""
    # Blender keeps 63 bytes of a marker's name.
    return f"{action}{who}{' (off)' * cue.mute}".encode()[:63].decode(errors="ignore")


def _ours(scene: Any) -> list[Any]:
    return [marker for marker in scene.timeline_markers if marker.hitchpoint_cue]


def _is_shown(scene: Any) -> bool:
    return bool(scene.hitchpoint.show_markers and scene.is_editable)


def _ids(items: Any, name: str) -> list[int]:
    values = np.empty(len(items), np.int32)
    items.foreach_get(name, values)
    return list(values.tolist())


def _highest_id(scene: Any) -> int:
    cues, markers = scene.hitchpoint.cues, scene.timeline_markers
    return max(_ids(cues, "uid") + _ids(markers, "hitchpoint_cue"), default=0)


def add(cue: Any) -> None:
    if _is_shown(cue.id_data):
        _mark(cue.id_data, [cue])


def _mark(scene: Any, cues: list[Any]) -> None:
    for uid, cue in enumerate(cues, _highest_id(scene) + 1):
        marker = scene.timeline_markers.new(title(cue), frame=cue.frame)
        cue.uid = marker.hitchpoint_cue = uid
        marker.select, marker.hitchpoint_frame = False, cue.frame
    _seen.clear()


def follow(cue: Any) -> None:
    """After a cue's frame is set."""
    if cue.uid and (marker := _marker_of(cue)):
        marker.frame = marker.hitchpoint_frame = cue.frame


def _marker_of(cue: Any) -> Any:
    """Markers are a linked list, so even counting them is left until it is needed."""
    markers = cue.id_data.timeline_markers
    seen = _seen.get(cue.id_data.session_uid, None, _Seen)
    if (place := seen.places.get(cue.uid)) is not None:
        with contextlib.suppress(IndexError):  # Markers have been removed, so look again.
            if (marker := markers[place]).hitchpoint_cue == cue.uid:
                return marker
    elif seen.count == len(markers):
        return None
    ids = _ids(markers, "hitchpoint_cue")
    seen.count, seen.places = len(ids), {ids[at]: at for at in reversed(range(len(ids)))}
    return markers[seen.places[cue.uid]] if cue.uid in seen.places else None


def were_dragged(scene: Any) -> bool:
    return any(marker.frame != marker.hitchpoint_frame for marker in _ours(scene))


def were_edited(scene: Any) -> bool:
    """Blender tells no one when a marker is moved, copied or deleted."""
    if were_dragged(scene):
        return True
    shown = scene.is_property_set("hitchpoint") and _is_shown(scene)
    return shown and len(_ours(scene)) != sum(bool(cue.uid) for cue in scene.hitchpoint.cues)


def take_drags(scene: Any) -> None:
    """A dragged marker moves its cue, and a copy of a marker copies its cue."""
    by_cue: dict[int, list[Any]] = {}
    for marker in _ours(scene) if scene.is_editable else ():
        by_cue.setdefault(marker.hitchpoint_cue, []).append(marker)
    if not by_cue:
        return
    data, copies = scene.hitchpoint, []
    for index, cue in enumerate(data.cues):  # Blender finds a cue by its index only by counting.
        found = by_cue.pop(cue.uid, [])
        found.sort(key=lambda marker: marker.frame != marker.hitchpoint_frame)
        copies += [(index, marker) for marker in found[1:]]
        if found and found[0].frame != found[0].hitchpoint_frame:
            _move_to(cue, found[0])
            data.active_cue_index = index
    for uid, (index, marker) in enumerate(copies, _highest_id(scene) + 1):
        marker.hitchpoint_cue = uid
        _move_to(_copy_cue(data.cues, index), marker)
        _seen.clear()


def _move_to(cue: Any, marker: Any) -> None:
    cue.uid = 0  # Its marker is at hand, so `follow` needn't look for it.
    cue.frame = marker.hitchpoint_frame = marker.frame
    cue.uid = marker.hitchpoint_cue


def _copy_cue(cues: Any, index: int) -> Any:
    copy = cues.add()
    source = cues[index]  # Adding may have moved it.
    names = [name for name in source.bl_rna.properties.keys() if source.is_property_set(name)]  # noqa: SIM118
    switches = [switch for switch, _ in source.switches.values()]
    for name in (*names, *switches):
        if name not in ("rna_type", "uid") and not name.endswith(SHOWN):
            setattr(copy, name, getattr(source, name))
    return copy


def sync(scene: Any) -> None:
    """Leaves each cue with one marker. Deleting a marker doesn't delete its cue: it comes back."""
    if not (scene.is_property_set("hitchpoint") and scene.is_editable):
        return
    take_drags(scene)
    markers, bare = {marker.hitchpoint_cue: marker for marker in _ours(scene)}, []
    for cue in scene.hitchpoint.cues if _is_shown(scene) else ():
        marker = markers.pop(cue.uid, None)
        if marker is None:
            bare.append(cue)
        elif (marker.name, marker.frame) != (title(cue), cue.frame):
            marker.name = title(cue)
            marker.frame = marker.hitchpoint_frame = cue.frame
    for marker in markers.values():
        scene.timeline_markers.remove(marker)
    if bare:
        _mark(scene, bare)
