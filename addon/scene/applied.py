"""The NLA tracks that Apply has made, and setting them aside so that a bake reads the artist's work.

Playing a strip overwrites the values under it, so each of its actions has a note of what they were.
The note is on the action because a library override can't be given custom properties.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

import numpy as np
from bpy.types import Action, FCurve, NlaStrip, NlaTrack, Object, Scene, ViewLayer

from ...core.errors import RefusedError
from ...core.scenario.kinds import Kind
from ..blender.animation import (
    SET_ASIDE,
    action_curves,
    animation_of,
    is_set_aside,
    resolve_path,
    strips_of,
)
from ..properties.objects import kind_of
from . import first_applied

_NOTE = "_hitchpoint_applied"

Value = list[float] | bool


@dataclass
class Changes:
    """What Apply changed on an object so that its strips would show. Tracks go by their names."""

    pushed_down: list[str] = field(default_factory=list)
    muted_tracks: list[str] = field(default_factory=list)
    solo: str = ""
    nla_was_off: bool = False
    muted_drivers: list[tuple[str, int]] = field(default_factory=list)


@dataclass
class AppliedRecord:
    """What an applied action remembers."""

    role: str
    values: dict[str, Value]  # The artist's, by data path. Defaults are left out.
    changes: Changes

    @classmethod
    def on(cls, action: Action) -> AppliedRecord:
        stored = json.loads(action[_NOTE])
        return cls(stored["role"], stored["values"], Changes(**stored["changes"]))

    def store(self, action: Action) -> None:
        action[_NOTE] = json.dumps({**vars(self), "changes": asdict(self.changes)})


def notes_on(track: NlaTrack) -> Iterator[tuple[NlaStrip, Action, AppliedRecord]]:
    """Yields each of a track's strips that Apply made, with its action and its note."""
    for strip in track.strips:
        if strip.action and strip.action.get(_NOTE):
            yield strip, strip.action, AppliedRecord.on(strip.action)


def role_of(obj: Object) -> str:
    """Returns how an object takes part. If that changes, its applied strips become the artist's."""
    kind = kind_of(obj)
    return str(obj.hitchpoint.body.motion if kind == Kind.BODY else kind.value)


def is_applied(obj: Object, strip: NlaStrip) -> bool:
    """Returns whether a strip is one that the next Apply would replace."""
    action = strip.action
    return bool(action and action.get(_NOTE) and AppliedRecord.on(action).role == role_of(obj))


def applied_tracks(obj: Object) -> list[NlaTrack]:
    """Returns the tracks that have such strips."""
    data = obj.animation_data
    if not (data and data.nla_tracks and obj.is_editable):
        return []
    tracks = data.nla_tracks
    return [each for each in tracks if any(is_applied(obj, strip) for strip in strips_of([each]))]


def applied_curves(obj: Object) -> set[FCurve]:
    """Returns the F-curves of an object's applied strips."""
    return {curve for strip in strips_of(applied_tracks(obj)) for curve in _curves(strip)}


def value_at(obj: Object, path: str) -> Value:
    """Returns the value of a channel, or of a constraint's switch."""
    value = obj.path_resolve(path)
    return value if isinstance(value, bool) else list(value[:])


def default_at(obj: Object, path: str) -> Value | None:
    """Returns the value that the NLA gives a channel where no strip plays, if it still exists."""
    if not (found := resolve_path(obj, path)) or found[1] not in found[0].bl_rna.properties:
        return None
    prop = found[0].bl_rna.properties[found[1]]
    if prop.type == "BOOLEAN":
        return bool(prop.default)
    return list(prop.default_array[:]) if prop.type == "FLOAT" and prop.is_array else None


def authored_values(obj: Object, paths: Iterable[str]) -> dict[str, Value]:
    """Returns those of the channels' values that aren't defaults."""
    return {
        path: value
        for path in paths
        if (default := default_at(obj, path)) is not None
        and (value := value_at(obj, path)) != default
    }


def check_separate(obj: Object) -> None:
    """Refuses applied strips that can't be muted without the artist's own."""
    for track in applied_tracks(obj):
        data = animation_of(obj)
        if not all(is_applied(obj, strip) for strip in track.strips):
            raise RefusedError(
                f'"{obj.name}" has a strip of your own on the applied track "{track.name}"; '
                "move it to another track, or take ours out of its meta strip"
            )
        if data.use_tweak_mode and any(strip.action == data.action for strip in track.strips):
            raise RefusedError(
                f'the applied strip of "{obj.name}" is being tweaked; leave tweak mode'
            )


def set_aside(scene: Scene, view_layer: ViewLayer) -> set[int]:
    """Mutes the applied tracks, and gives back the values and drivers that were there before.

    Returns the session_uid of each object that it did this to.
    """
    playing = {}
    for obj in scene.objects:
        if tracks := [each for each in applied_tracks(obj) if each.is_solo or not each.mute]:
            check_separate(obj)
            playing[obj] = tracks
    for obj, tracks in playing.items():
        at_start = scene.frame_current == scene.frame_start and not scene.frame_subframe
        moved = _moved(obj, tracks) if at_start and obj.visible_get(view_layer=view_layer) else {}
        for track in tracks:
            silence(obj, track, moved)
    return {obj.session_uid for obj in (*playing, *filter(first_applied.set_aside, scene.objects))}


def silence(obj: Object, track: NlaTrack, kept: dict[str, Value] | None = None) -> None:
    """Sets one track aside. The values that are `kept` stay as they are."""
    if track.is_solo:
        track.is_solo = False
    track.mute = True
    for strip, action, note in notes_on(track):
        action[SET_ASIDE] = True
        values = note.values | (kept or {})
        for path in _paths(strip):
            if (default := default_at(obj, path)) is not None and (at := resolve_path(obj, path)):
                setattr(*at, values.get(path, default))
        _mute_drivers(obj, note, False)


def bring_back(objects: Iterable[Object]) -> None:
    """Has the tracks that were set aside play again, over whatever values are there now."""
    objects = list(objects)
    for obj in objects:
        first_applied.bring_back(obj)
    _unmute(objects)


def _unmute(objects: Iterable[Object]) -> None:
    found = [
        (obj, track)
        for obj in objects
        if obj.animation_data and obj.is_editable
        for track in filter(is_set_aside, obj.animation_data.nla_tracks)
    ]
    for obj, track in found:
        for strip, action, note in notes_on(track):
            note.values = authored_values(obj, _paths(strip))
            note.store(action)
            action.pop(SET_ASIDE, None)
            _mute_drivers(obj, note, True)
        track.mute = False


@contextmanager
def aside(scene: Scene, view_layer: ViewLayer, for_good: bool = False) -> Iterator[None]:
    """Sets the applied tracks aside for a while or, unless there is an error, `for_good`."""
    if for_good:  # Those that have become the artist's since the last bake.
        _unmute(obj for obj in scene.objects if not applied_tracks(obj))
    changed = set_aside(scene, view_layer)
    try:
        if changed:
            view_layer.update()
        yield
        if for_good:
            changed.clear()
    finally:
        if changed:
            bring_back(obj for obj in scene.objects if obj.session_uid in changed)
            view_layer.update()


def _curves(strip: NlaStrip) -> Iterator[FCurve]:
    return action_curves(strip.action, strip.action_slot)


def _paths(strip: NlaStrip) -> set[str]:
    return {curve.data_path for curve in _curves(strip)}


def _moved(obj: Object, tracks: list[NlaTrack]) -> dict[str, Value]:
    """Returns the object's own channels that the artist has changed from their first keys."""
    moved = {}
    for strip in tracks[-1].strips:
        if strip.extrapolation == "HOLD" and strip.frame_start == strip.action_frame_start:
            for curve in _curves(strip):
                path = curve.data_path
                if "." not in path and isinstance(default_at(obj, path), list):
                    now = value_at(obj, path)
                    shown = curve.evaluate(strip.action_frame_start)
                    if abs(np.asarray(now)[curve.array_index] - shown) > 1e-5 * (1 + abs(shown)):
                        moved[path] = now
    return moved


def _mute_drivers(obj: Object, note: AppliedRecord, mute: bool) -> None:
    for path, index in note.changes.muted_drivers:
        if driver := animation_of(obj).drivers.find(path, index=index):
            driver.mute = mute
