"""Makes room on top of an object's NLA stack with as few changes as will do, and takes them back."""

from __future__ import annotations

from collections.abc import Iterator

import bpy
from bpy.types import Action, ActionSlot, AnimData, FCurve, NlaStrip, NlaTrack, Object

from ..blender.animation import action_curves, animation_of, is_set_aside, strips_of, tracks_of
from ..fingerprint.keyed import is_live
from ..scene import applied
from ..scene.applied import Changes

# How far (frames) a strip goes on before and after keys that repeat or run on for ever.
_BEFORE, _AFTER = 1_000, 100_000


def make_room(
    obj: Object, paths: set[str], times: tuple[float, float], changes: Changes
) -> list[str]:
    """Has a new top track decide these channels, while all else plays as it did.

    What it does goes into `changes` at once. Returns the same in words, to follow the object's name.
    """
    data = animation_of(obj)
    tracks, notes = tracks_of(data), []
    solo = next((track for track in tracks if track.is_solo), None) if data.use_nla else None
    was_blended = data.use_nla and any(track.strips and not track.mute for track in tracks)
    if solo or not data.use_nla:
        for track in tracks:
            if track.is_solo:
                changes.solo, track.is_solo = track.name, False
            if track != solo and track.strips and not track.mute:
                changes.muted_tracks.append(track.name)
                track.mute = True
        if solo:
            solo.mute = False
            notes.append(f'had "{solo.name}" soloed; its other tracks are muted instead')
        else:
            changes.nla_was_off, data.use_nla = True, True
            notes.append("had its NLA off; that is now on, with your tracks muted")
    curves = list(filter(is_live, action_curves(data.action, data.action_slot)))
    blending = data.action_blend_type, data.action_extrapolation, data.action_influence
    # With no strip under it, an action plays whole whatever those say.
    would_change = solo or (not was_blended and blending != ("REPLACE", "HOLD", 1))
    if curves and (would_change or any(curve.data_path in paths for curve in curves)):
        track = _push_down(data, curves, times, bool(was_blended))
        changes.pushed_down.append(track.name)
        if solo:
            track.mute = True
        notes.append(
            f'had its action "{track.strips[0].name}" pushed down, unchanged, to play under the bake; '
            "press Tab on its strip in the NLA editor to edit it"
        )
    if drivers := [each for each in data.drivers if each.data_path in paths and not each.mute]:
        for driver in drivers:
            changes.muted_drivers.append((driver.data_path, driver.array_index))
            driver.mute = True
        notes.append("had drivers that would override the keys; they are muted, on every frame")
    return notes


def playing_curves(data: AnimData) -> Iterator[FCurve]:
    """Yields the curves that the action and the tracks set, once there is room."""
    yield from filter(is_live, action_curves(data.action, data.action_slot))
    for strip in strips_of(track for track in data.nla_tracks if not track.mute):
        yield from filter(is_live, action_curves(strip.action, strip.action_slot))


def add_strip(
    track: NlaTrack, action: Action, slot: ActionSlot, first: float, last: float
) -> NlaStrip:
    """Adds a strip that plays a part of an action at the action's own times."""
    strip = track.strips.new(action.name, int(first), action)
    if strip.action_slot != slot:
        strip.action_slot = slot
    strip.use_sync_length = strip.select = track.select = False
    if (strip.action_frame_start, strip.action_frame_end, strip.frame_start) != (
        first,
        last,
        first,
    ):
        # Each end is kept on its own side of the other.
        strip.action_frame_end = max(last, strip.action_frame_end)
        strip.action_frame_start, strip.action_frame_end = first, last
        strip.frame_start_ui = first
    return strip


def _push_down(
    data: AnimData, curves: list[FCurve], times: tuple[float, float], blended: bool
) -> NlaTrack:
    action, slot = data.action, data.action_slot
    assert action is not None and slot is not None
    ranges = [curve.range() for curve in curves]
    first, last = min(each[0] for each in ranges), max(each[1] for each in ranges)
    extrapolation = data.action_extrapolation if blended else "HOLD"
    endless = any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves)
    if extrapolation != "HOLD" and action.use_frame_range:
        first, last = action.frame_start, action.frame_end
    if endless and extrapolation != "NOTHING":
        last = max(last, times[1]) + _AFTER
        if extrapolation == "HOLD":
            first = min(first, times[0]) - _BEFORE
    track = data.nla_tracks.new()
    track.name = _free_name(data, action.name)
    strip = add_strip(track, action, slot, first, max(last, first + 1))
    strip.extrapolation = extrapolation
    strip.use_sync_length = not (endless or action.use_frame_range)
    if blended:
        strip.blend_type = data.action_blend_type
        if data.action_influence < 1:
            strip.influence = data.action_influence
            strip.use_animated_influence = True
    data.action = None
    return track


def _free_name(data: AnimData, wanted: str) -> str:
    names = (
        f"{wanted[:50]} {number}" if number else wanted
        for number in range(len(data.nla_tracks) + 1)
    )
    return next(name for name in names if name not in data.nla_tracks)


def remove_tracks(obj: Object, tracks: list[NlaTrack]) -> tuple[Changes, set[Action]]:
    """Removes applied tracks, and returns the changes that were made for them and their actions.

    The values and drivers that they overrode are given back.
    """
    changes, actions = Changes(), set()
    for track in tracks:
        if not is_set_aside(track) and (track.is_solo or not track.mute):
            applied.silence(obj, track)
        for _, action, note in applied.notes_on(track):
            changes = note.changes
            actions.add(action)
        animation_of(obj).nla_tracks.remove(track)
    return changes, actions


def delete_unused(actions: set[Action]) -> None:
    """Deletes those of the actions that nothing else uses."""
    bpy.data.batch_remove([action for action in actions if not action.users])


def take_back(obj: Object, changes: Changes) -> None:
    """Undoes `make_room`, as far as the artist hasn't built on it."""
    if not (data := obj.animation_data):
        return
    tracks = data.nla_tracks
    for path, index in changes.muted_drivers:
        if driver := data.drivers.find(path, index=index):
            driver.mute = False
    track = tracks.get(changes.pushed_down[-1]) if changes.pushed_down else None
    if track and not data.action and len(track.strips) == 1 and track == tracks_of(data)[-1]:
        strip = track.strips[0]
        untimed = strip.frame_start == strip.action_frame_start and strip.scale == strip.repeat == 1
        if untimed and strip.action:
            data.action = strip.action
            data.action_slot = strip.action_slot
            tracks.remove(track)
    for name in changes.muted_tracks:
        if name in tracks:
            tracks[name].mute = False
    if changes.solo in tracks:
        tracks[changes.solo].is_solo = True
    if changes.nla_was_off:
        data.use_nla = False
    if not (data.action or data.drivers or tracks):
        obj.animation_data_clear()
