"""Cues as markers on the timeline. A marker is ours only if it carries a cue's ID."""

from __future__ import annotations

from typing import Any

import numpy as np

from .changes import Memo
from .properties.generate import SHOWN, label

_PLAIN = {"DETACH": "Leave", "SET_ENABLED": "Switch"}

# For each scene, where each cue's marker was last seen in its list.
_places: Memo[dict[int, int]] = Memo()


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
    _places.clear()


def follow(cue: Any) -> None:
    """After a cue's frame is set."""
    if cue.uid and (marker := _marker_of(cue)):
        marker.frame = marker.hitchpoint_frame = cue.frame


def _marker_of(cue: Any) -> Any:
    markers = cue.id_data.timeline_markers

    def last_seen() -> Any:
        place = _places.get(cue.id_data.session_uid, len(markers), places).get(cue.uid)
        return None if place is None else markers[place]

    def places() -> dict[int, int]:
        ids = _ids(markers, "hitchpoint_cue")
        return {ids[place]: place for place in reversed(range(len(ids)))}

    if (marker := last_seen()) and marker.hitchpoint_cue != cue.uid:
        _places.clear()
        return last_seen()
    return marker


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
    cues, spare, moves = scene.hitchpoint.cues, _highest_id(scene), {}
    for index in range(len(cues)):
        found = by_cue.pop(cues[index].uid, [])
        found.sort(key=lambda marker: marker.frame != marker.hitchpoint_frame)
        for marker in found[1:]:
            spare += 1
            marker.hitchpoint_cue = spare
            _copy_cue(cues, index, spare)
            moves[len(cues) - 1] = marker.frame
        if found and found[0].frame != found[0].hitchpoint_frame:
            moves[index] = found[0].frame
            scene.hitchpoint.active_cue_index = index
    _places.clear()  # Each marker has an ID of its own by now.
    for index, frame in moves.items():
        cues[index].frame = frame


def _copy_cue(cues: Any, index: int, uid: int) -> None:
    copy = cues.add()
    source = cues[index]  # Adding may have moved it.
    names = [name for name in source.bl_rna.properties.keys() if source.is_property_set(name)]  # noqa: SIM118
    switches = [switch for switch, _ in source.switches.values()]
    for name in (*names, *switches):
        if name not in ("rna_type", "uid") and not name.endswith(SHOWN):
            setattr(copy, name, getattr(source, name))
    copy.uid = uid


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
