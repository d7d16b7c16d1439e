"""Finding and writing F-curves."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from bpy import types

from ...core.math.arrays import Array
from ...core.math.keyframes import changing

TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")
CONSTANT, LINEAR, BEZIER = 0, 1, 2  # Blender's numbers for these interpolations.
# On an action that Apply made, while a newer bake has its track muted.
SET_ASIDE = "_hitchpoint_set_aside"
_LAST_STEP = re.compile(r'(?:(.*)\.)?(\w+)(?:\[\d+\])?|(.*?)(\["(?:[^"\\]|\\.)*"\])(?:\[\d+\])?')


def action_curves(
    action: types.Action | None, slot: types.ActionSlot | None
) -> Iterator[types.FCurve]:
    """Yields the F-curves that an action has for a slot."""
    if action is not None and slot is not None:
        for layer in action.layers:
            for strip in layer.strips:
                if bag := strip.channelbag(slot):  # type: ignore[attr-defined]
                    yield from bag.fcurves


def all_curves(owner: types.ID) -> Iterator[types.FCurve]:
    """Yields a block's F-curves: those of its action, its drivers and its NLA strips."""
    data: types.AnimData | None = getattr(owner, "animation_data", None)
    if data is None:
        return
    yield from action_curves(data.action, data.action_slot)
    yield from data.drivers
    for strip in strips_of(tracks_of(data)):
        yield from action_curves(strip.action, strip.action_slot)


def animation_of(obj: types.Object) -> types.AnimData:
    """Returns an object's animation data, which is made if it has none."""
    return obj.animation_data or obj.animation_data_create()


def tracks_of(data: types.AnimData) -> list[types.NlaTrack]:
    """Returns the NLA tracks, but for those of an applied bake that a newer one stands in for."""
    return [track for track in data.nla_tracks if not is_set_aside(track)]


def is_set_aside(track: types.NlaTrack) -> bool:
    """Returns whether a track is an applied bake's, and is muted for the sake of a newer bake."""
    return track.mute and any(each.action and each.action.get(SET_ASIDE) for each in track.strips)


def strips_of(tracks: Iterable[types.NlaTrack]) -> Iterator[types.NlaStrip]:
    """Yields the tracks' strips, and those inside meta strips. `first_fingerprint` hashes this order."""
    strips = [strip for track in tracks for strip in track.strips]
    while strips:
        strip = strips.pop()
        strips.extend(strip.strips)
        yield strip


def resolve_path(start: types.bpy_struct, path: str) -> tuple[Any, str] | None:
    """Returns the struct that a data path ends on, and the last step: a field's name, or `["key"]`."""
    if not (step := _LAST_STEP.fullmatch(path)):
        return None
    prefix = step[1] or step[3]
    try:
        struct = start.path_resolve(prefix) if prefix else start
    except ValueError:  # A curve left over from a bone or modifier that is gone.
        return None
    return None if struct is None else (struct, step[2] or step[4])


def moves_itself(obj: types.Object, preview: types.Constraint | None = None) -> bool:
    """Returns whether an object may move within its parent.

    `preview` is a constraint of ours, to overlook.
    """
    if any(constraint != preview for constraint in obj.constraints):
        return True
    if obj.rigid_body and obj.rigid_body.type == "ACTIVE":
        return True
    if obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE"):
        return True
    return any(curve.data_path.startswith(TRANSFORM_PATHS) for curve in all_curves(obj))


def channel_bag(owner: types.Object, action: types.Action) -> types.ActionChannelbag:
    """Assigns an action to an object, and returns where the object's curves go in it."""
    data = animation_of(owner)
    handle = data.action_slot_handle if data.action else None
    data.action = action
    slot = next((slot for slot in action.slots if slot.handle == handle), None)
    data.action_slot = slot or action.slots.new("OBJECT", owner.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    bag: types.ActionChannelbag = strip.channelbag(data.action_slot, ensure=True)  # type: ignore[attr-defined]
    return bag


def write_curves(
    bag: types.ActionChannelbag,
    path: str,
    frames: Array,
    values: Array,
    constant: Array,
    needed: Array | None = None,
) -> list[types.FCurve]:
    """Adds an F-curve for each column of `values`, and returns them.

    Each gets the keys that are `needed`, or else those where it changes. Keys are linear, except in
    the rows where `constant` is set.
    """
    values = values.astype(np.float32)
    needed = changing(values) if needed is None else needed
    modes = np.where(constant, CONSTANT, LINEAR).astype(np.int32)
    curves = []
    for index in range(values.shape[1]):
        rows = np.flatnonzero(needed[:, index])
        points = np.empty((len(rows), 2), np.float32)
        points[:, 0], points[:, 1] = frames[rows], values[rows, index]
        curves.append(bag.fcurves.new(path, index=index))
        keys = curves[-1].keyframe_points
        keys.add(len(rows))
        keys.foreach_set("co", points.ravel())
        keys.foreach_set("interpolation", modes[rows])
    return curves
