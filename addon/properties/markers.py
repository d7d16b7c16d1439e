"""Cues as markers on the timeline. A marker is ours only if it carries a cue's ID."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Scene, TimelineMarker

from ...core.scenario.cues import cue_label
from ..blender.changes import Memo, clock
from ..blender.columns import integers
from . import cue_index
from .generate import SHOWN

if TYPE_CHECKING:
    from .cues import HitchpointCue


@dataclass
class _Seen:
    """How many markers a scene had at the last look, and where each cue's was among them."""

    count: int = 0
    indices: dict[int, int] = field(default_factory=dict)


_seen: Memo[_Seen] = Memo()
_dragged: Memo[bool] = Memo()
_synced: Memo[None] = Memo()


def title(cue: HitchpointCue) -> str:
    """Returns the name of a cue's marker."""
    action = cue_label(cue.action.lower())
    who = f": {cue.subject.name}" if cue.subject else ""
    off = " (off)" if cue.mute else ""
    # Blender keeps 63 bytes of a marker's name.
    return f"{action}{who}{off}".encode()[:63].decode(errors="ignore")


def _ours(scene: Scene) -> list[TimelineMarker]:
    return [marker for marker in scene.timeline_markers if marker.hitchpoint_cue]


def _is_shown(scene: Scene) -> bool:
    return bool(scene.hitchpoint.show_markers and scene.is_editable)


def _highest_id(scene: Scene) -> int:
    cues, markers = scene.hitchpoint.cues, scene.timeline_markers
    ids = integers(cues, "uid"), integers(markers, "hitchpoint_cue")
    return int(np.concatenate(ids).max(initial=0))


def add(cue: HitchpointCue) -> None:
    """Gives a new cue its marker, if the scene shows them."""
    if _is_shown(cue.id_data):
        _mark(cue.id_data, [cue])


def _mark(scene: Scene, cues: list[HitchpointCue]) -> None:
    for uid, cue in enumerate(cues, _highest_id(scene) + 1):
        marker = scene.timeline_markers.new(title(cue), frame=cue.frame)
        cue.uid = marker.hitchpoint_cue = uid
        marker.select, marker.hitchpoint_frame = False, cue.frame
    _seen.clear()


def follow(cue: HitchpointCue) -> None:
    """Moves a cue's marker to the cue's frame."""
    if cue.uid and (marker := _marker_of(cue)):
        marker.frame = marker.hitchpoint_frame = cue.frame


def _marker_of(cue: HitchpointCue) -> TimelineMarker | None:
    """Finds a cue's marker. Markers are a linked list, so even counting them is left until needed."""
    scene: Scene = cue.id_data
    markers = scene.timeline_markers
    seen = _seen.get(scene.session_uid, None, _Seen)
    if (index := seen.indices.get(cue.uid)) is not None:
        with contextlib.suppress(IndexError):  # Markers have been removed, so look again.
            if (marker := markers[index]).hitchpoint_cue == cue.uid:
                return marker
    elif seen.count == len(markers):
        return None
    ids = integers(markers, "hitchpoint_cue").tolist()
    seen.count, seen.indices = len(ids), {ids[at]: at for at in reversed(range(len(ids)))}
    return markers[seen.indices[cue.uid]] if cue.uid in seen.indices else None


def were_dragged(scene: Scene) -> bool:
    """Returns whether any of our markers has left the frame at which it last agreed with its cue."""
    markers = scene.timeline_markers
    frames = integers(markers, "frame")

    def look() -> bool:
        moved = frames != integers(markers, "hitchpoint_frame")
        return bool(integers(markers, "hitchpoint_cue")[moved].any())

    # Panels ask at each redraw. Our own fields are slow to read, and change only along with a cue.
    stamp = frames.tobytes(), clock.settings.get(scene.session_uid)
    return _dragged.get(scene.session_uid, stamp, look) and look()


def were_edited(scene: Scene) -> bool:
    """Returns whether a marker was moved, copied or deleted, of which Blender tells no one."""
    if were_dragged(scene):
        return True
    shown = scene.is_property_set("hitchpoint") and _is_shown(scene)
    if not shown:
        return False
    marked = np.count_nonzero(integers(scene.timeline_markers, "hitchpoint_cue"))
    return bool(marked != np.count_nonzero(integers(scene.hitchpoint.cues, "uid")))


def take_drags(scene: Scene) -> None:
    """Moves each cue whose marker was dragged, and copies each whose marker was copied."""
    if not scene.is_editable:
        return
    by_cue: dict[int, list[TimelineMarker]] = {}
    for marker in _ours(scene):
        by_cue.setdefault(marker.hitchpoint_cue, []).append(marker)
    if not by_cue:
        return
    data = scene.hitchpoint
    copies = []
    for index, cue in enumerate(data.cues):  # Blender finds a cue by its index only by counting.
        found = by_cue.pop(cue.uid, [])
        found.sort(key=lambda marker: marker.frame != marker.hitchpoint_frame)
        copies += [(index, marker) for marker in found[1:]]
        if found and found[0].frame != found[0].hitchpoint_frame:
            _move_to(cue, found[0])
            data.active_cue_index = index
    for uid, (index, marker) in enumerate(copies, _highest_id(scene) + 1):
        marker.hitchpoint_cue = uid
        _move_to(_copy_cue(scene, index), marker)
        _seen.clear()


def _move_to(cue: HitchpointCue, marker: TimelineMarker) -> None:
    cue.uid = 0  # Its marker is at hand, so `follow` needn't look for it.
    cue.frame = marker.hitchpoint_frame = marker.frame
    cue.uid = marker.hitchpoint_cue


def _copy_cue(scene: Scene, index: int) -> HitchpointCue:
    copy: HitchpointCue = scene.hitchpoint.cues.add()
    source = scene.hitchpoint.cues[index]  # Adding may have moved it.
    names = [name for name in source.bl_rna.properties.keys() if source.is_property_set(name)]  # noqa: SIM118
    switches = [switch for switch, _ in source.switches.values()]
    for name in (*names, *switches):
        if name not in ("rna_type", "uid") and not name.endswith(SHOWN):
            setattr(copy, name, getattr(source, name))
    return copy


def settle(scene: Scene) -> None:
    """Syncs the markers if they have been edited, or if they or the cues have changed since last time."""

    def sync_if_marked() -> None:
        if integers(scene.hitchpoint.cues, "uid").any():
            sync(scene)

    if were_edited(scene):
        sync(scene)
    elif scene.is_property_set("hitchpoint"):
        names = scene.timeline_markers.keys()
        _synced.get(scene.session_uid, (cue_index.stamp(scene), *names), sync_if_marked)
        if names != scene.timeline_markers.keys():  # Or the same renaming again would go unseen.
            _synced.clear()


def sync(scene: Scene) -> None:
    """Leaves each cue with one marker. Deleting a marker doesn't delete its cue: it comes back."""
    if not (scene.is_property_set("hitchpoint") and scene.is_editable):
        return
    take_drags(scene)
    markers = {marker.hitchpoint_cue: marker for marker in _ours(scene)}
    shown = scene.hitchpoint.cues if _is_shown(scene) else ()
    unmarked = []
    for cue in shown:
        marker = markers.pop(cue.uid, None)
        if marker is None:
            unmarked.append(cue)
        elif (marker.name, marker.frame) != (title(cue), cue.frame):
            marker.name = title(cue)
            marker.frame = marker.hitchpoint_frame = cue.frame
    for marker in markers.values():
        scene.timeline_markers.remove(marker)
    if unmarked:
        _mark(scene, unmarked)
