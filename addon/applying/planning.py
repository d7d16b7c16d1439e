"""Sorts an object's holds into strips. Nothing is changed here."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.math.arrays import Array
from ..blender.animation import TRANSFORM_PATHS, all_curves
from ..blender.preview_parts import is_preview_driver
from ..scene.applied import applied_curves
from ..scene.instances import may_move
from .channels import bone_channels, object_channels
from .holds import Hold, rivals_of
from .watching import Shown


class Strip(NamedTuple):
    """A strip that is to be made, over some rows of the frames."""

    rows: slice
    holds: list[Hold]
    extrapolation: str


@dataclass
class Plan:
    """All that one object is given."""

    obj: Object
    strips: list[Strip] = field(default_factory=list)
    paths: set[str] = field(default_factory=set)
    # The artist's constraints that the strips switch off while they play, by name.
    overruled: list[str] = field(default_factory=list)


def plan(obj: Object, holds: list[Hold], shown: Shown, reach: float, unit: float) -> Plan:
    """Works out the holds' channels, and puts those that are held on the same frames together."""
    ours = applied_curves(obj)
    theirs = [each for each in all_curves(obj) if each not in ours and not is_preview_driver(each)]
    animated = {curve.data_path for curve in theirs}
    driven = {curve.data_path for curve in theirs if curve.driver and not curve.mute}
    made, count = Plan(obj), len(shown.world)
    contested = []
    for hold in holds:
        if hold.owner == obj:
            hold.channels = object_channels(hold, shown, animated, reach, unit)
        else:
            hold.channels = bone_channels(hold, shown, unit)
        rivals = rivals_of(hold.owner, animated)
        for path, off in rivals.items():
            hold.channels[path] = np.full((count, 1), float(off)), 0.0
            made.overruled.append(obj.path_resolve(path.rpartition(".")[0]).name)
        made.paths.update(hold.channels)
        if not driven.isdisjoint(hold.channels):  # A driver can only be muted for good.
            hold.held = np.ones(count, bool)
        if rivals or hold.in_ik_chain or not animated.isdisjoint(hold.channels):
            contested.append(hold)
    # Where there is nothing of the artist's to hide, fewer strips matter more than shorter ones.
    masks = {hold: _with_lead_ins(hold) for hold in holds}
    whole = np.any(list(masks.values()), axis=0)
    groups: dict[bytes, list[Hold]] = {whole.tobytes(): []}
    for hold in holds:
        groups.setdefault((masks[hold] if hold in contested else whole).tobytes(), []).append(hold)
    moves = any(path.startswith((*TRANSFORM_PATHS, "pose.")) for path in animated)
    placed = any(hold.is_placed for hold in holds)
    lasts = not contested and not (placed and (moves or may_move(obj.parent)))
    for mask, members in groups.items():
        for rows in _spans(np.frombuffer(mask, bool)) if members else ():
            after = "HOLD" if rows.start == 0 else "HOLD_FORWARD"
            made.strips.append(
                Strip(rows, members, after if lasts and rows.stop == count else "NOTHING")
            )
    return made


def _with_lead_ins(hold: Hold) -> Array:
    """Returns the held frames, and those next to them from which the preview blends."""
    held = hold.held.copy()
    if hold.is_placed:
        held[:-1] |= hold.held[1:] & ~hold.stepped[:-1]
        held[1:] |= hold.held[:-1] & ~hold.stepped[:-1]
    return held


def _spans(mask: Array) -> Iterator[slice]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return map(slice, edges[::2], edges[1::2])
