"""Finding and writing F-curves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.math.arrays import Array
from ...core.math.keyframes import changing

TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")
CONSTANT, LINEAR = 0, 1  # Blender's numbers for these interpolations.


def action_curves(action: Any, slot: Any) -> Iterator[Any]:
    if action is not None and slot is not None:
        for layer in action.layers:
            for strip in layer.strips:
                if bag := strip.channelbag(slot):
                    yield from bag.fcurves


def all_curves(owner: Any) -> Iterator[Any]:
    """From its action, its NLA strips and its drivers."""
    data = owner.animation_data
    if data is None:
        return
    yield from action_curves(data.action, data.action_slot)
    yield from data.drivers
    for strip in strips_of(data):
        yield from action_curves(strip.action, strip.action_slot)


def strips_of(data: Any) -> Iterator[Any]:
    strips = [strip for track in data.nla_tracks for strip in track.strips]
    while strips:
        strip = strips.pop()
        strips.extend(strip.strips)
        yield strip


def moves_itself(obj: Any, preview: Any = None) -> bool:
    """Whether it may move within its parent. `preview` is a constraint of ours, to overlook."""
    if any(constraint != preview for constraint in obj.constraints):
        return True
    if obj.rigid_body and obj.rigid_body.type == "ACTIVE":
        return True
    if obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE"):
        return True
    return any(curve.data_path.startswith(TRANSFORM_PATHS) for curve in all_curves(obj))


def channel_bag(owner: Any, action: Any) -> Any:
    """Where `owner`'s curves go in `action`, which it is given."""
    data = owner.animation_data or owner.animation_data_create()
    handle = data.action_slot_handle if data.action else None
    data.action = action
    slot = next((slot for slot in action.slots if slot.handle == handle), None)
    data.action_slot = slot or action.slots.new("OBJECT", owner.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(data.action_slot, ensure=True)


def write_curves(
    bag: Any, path: str, frames: Array, values: Array, hold: Array, needed: Array | None = None
) -> list[Any]:
    """A curve for each column of `values`, with the keys that are `needed`, or else where it changes."""
    values = values.astype(np.float32)
    needed = changing(values) if needed is None else needed
    modes = np.where(hold, CONSTANT, LINEAR).astype(np.int32)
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
