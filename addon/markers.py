"""Cues as markers on the timeline. A marker is ours only if it carries a cue's ID."""

from __future__ import annotations

from typing import Any

from .properties.generate import label

_PLAIN = {"DETACH": "Leave", "SET_ENABLED": "Switch"}


def title(cue: Any) -> str:
    action = _PLAIN.get(cue.action) or label(cue.action.lower())
    who = f": {cue.subject.name}" if cue.subject else ""
    # Blender keeps 63 bytes of a marker's name.
    return f"{action}{who}{' (off)' * cue.mute}".encode()[:63].decode(errors="ignore")


def _ours(scene: Any) -> list[Any]:
    return [marker for marker in scene.timeline_markers if marker.hitchpoint_cue]


def _is_shown(scene: Any) -> bool:
    return bool(scene.hitchpoint.show_markers and scene.is_editable)


def add(cue: Any) -> None:
    scene = cue.id_data
    if _is_shown(scene):
        taken = [each.uid for each in scene.hitchpoint.cues]
        cue.uid = max(*taken, *(marker.hitchpoint_cue for marker in scene.timeline_markers), 0) + 1
        marker = scene.timeline_markers.new(title(cue), frame=cue.frame)
        marker.select, marker.hitchpoint_cue, marker.hitchpoint_frame = False, cue.uid, cue.frame


def follow(cue: Any) -> None:
    """After a cue's frame is set."""
    for marker in cue.id_data.timeline_markers if cue.uid else ():
        if marker.hitchpoint_cue == cue.uid:
            marker.frame = marker.hitchpoint_frame = cue.frame


def were_edited(scene: Any) -> bool:
    """Blender tells no one when a marker is moved, copied or deleted."""
    ours = _ours(scene)
    if any(marker.frame != marker.hitchpoint_frame for marker in ours):
        return True
    shown = scene.is_property_set("hitchpoint") and _is_shown(scene)
    return shown and len(ours) != sum(bool(cue.uid) for cue in scene.hitchpoint.cues)


def take_drags(scene: Any) -> None:
    """A dragged marker moves its cue, and a copy of a marker copies its cue."""
    by_cue: dict[int, list[Any]] = {}
    for marker in _ours(scene) if scene.is_editable else ():
        by_cue.setdefault(marker.hitchpoint_cue, []).append(marker)
    if not by_cue:
        return
    cues = scene.hitchpoint.cues
    spare = max(*by_cue, *(cue.uid for cue in cues), 0)
    for index in range(len(cues)):
        found = by_cue.pop(cues[index].uid, [])
        found.sort(key=lambda marker: marker.frame != marker.hitchpoint_frame)
        for marker in found[1:]:
            spare += 1
            marker.hitchpoint_cue = spare
            _copy_cue(cues, index, spare).frame = marker.frame
        if found and found[0].frame != found[0].hitchpoint_frame:
            cues[index].frame = found[0].frame
            scene.hitchpoint.active_cue_index = index


def _copy_cue(cues: Any, index: int, uid: int) -> Any:
    copy = cues.add()
    source = cues[index]  # Adding may have moved it.
    names = [name for name in source.bl_rna.properties.keys() if source.is_property_set(name)]  # noqa: SIM118
    switches = [switch for switch, _ in source.switches.values()]
    for name in (*names, *switches):
        if name not in ("rna_type", "uid") and not name.endswith("_shown"):
            setattr(copy, name, getattr(source, name))
    copy.uid = uid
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
        elif marker.name != title(cue):
            marker.name = title(cue)
    for marker in markers.values():
        scene.timeline_markers.remove(marker)
    for cue in bare:
        add(cue)
