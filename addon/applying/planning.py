"""Sorts an object's holds into strips. Nothing is changed here."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from bpy.types import FCurve, Object

from ...core.math.arrays import Array
from ..blender.animation import TRANSFORM_PATHS, all_curves
from ..blender.objects import ancestors
from ..blender.preview_parts import is_preview_driver
from ..scene.applied import applied_curves
from ..scene.instances import may_move
from .channels import BoneChannels, object_channels
from .holds import KeyedOwner, rivals_of
from .watching import Shown


class Strip(NamedTuple):
    """A strip that is to be made, over some rows of the frames."""

    rows: slice
    holds: list[KeyedOwner]
    extrapolation: str


@dataclass
class Plan:
    """All that one object is given."""

    obj: Object
    holds: list[KeyedOwner]
    strips: list[Strip] = field(default_factory=list)
    paths: set[str] = field(default_factory=set)
    # The artist's constraints that the strips switch off while they play, by name.
    overruled: list[str] = field(default_factory=list)

    def skewed(self) -> list[tuple[Array, str]]:
        """Returns the skew on each frame and the name of each bone that has any, the worst first."""
        found = [(hold.skew, hold.owner.name) for hold in self.holds if hold.skew is not None]
        return sorted(found, key=lambda each: -each[0].max())


def plan(
    obj: Object, holds: list[KeyedOwner], shown: Shown, reach: float, unit: float, is_animated: bool
) -> Plan:
    """Works out the holds' channels, and puts those that are held on the same frames together.

    Unless it `is_animated`, it stays as the bake leaves it.
    """
    theirs = _own_curves(obj)
    animated = {curve.data_path for curve in theirs}
    driven = {curve.data_path for curve in theirs if curve.driver and not curve.mute}
    made, count = Plan(obj, holds), len(shown.world)
    contested = []
    bones = BoneChannels(obj, shown, unit) if shown.pose else None
    for hold in sorted(holds, key=lambda each: len(getattr(each.owner, "parent_recursive", ()))):
        if bones and hold.owner != obj:
            hold.channels = bones.of(hold)
        else:
            hold.channels = object_channels(hold, shown, animated, reach, unit)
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
    groups: dict[bytes, list[KeyedOwner]] = {whole.tobytes(): []}
    for hold in holds:
        groups.setdefault((masks[hold] if hold in contested else whole).tobytes(), []).append(hold)
    placed = any(hold.is_placed for hold in holds)
    lasts = not contested and not (placed and is_animated)
    for mask, members in groups.items():
        for rows in _spans(np.frombuffer(mask, bool)) if members else ():
            after = "HOLD" if rows.start == 0 else "HOLD_FORWARD"
            made.strips.append(
                Strip(rows, members, after if lasts and rows.stop == count else "NOTHING")
            )
    return made


def animated_among(held: Collection[Object]) -> set[Object]:
    """Returns those that the artist moves: by their own keys, a parent's, or a held rig's under them."""
    found = set()
    for obj in held:
        paths = (curve.data_path for curve in _own_curves(obj))
        if any(path.startswith((*TRANSFORM_PATHS, "pose.")) for path in paths):
            found.update([obj, *ancestors(obj)] if obj.pose else [obj])
        elif may_move(obj.parent):
            found.add(obj)
    return found


def _own_curves(obj: Object) -> list[FCurve]:
    ours = applied_curves(obj)
    return [each for each in all_curves(obj) if each not in ours and not is_preview_driver(each)]


def _with_lead_ins(hold: KeyedOwner) -> Array:
    """Returns the held frames, and those next to them from which the preview blends."""
    held = hold.held.copy()
    if hold.is_placed:
        held[:-1] |= hold.held[1:] & ~hold.stepped[:-1]
        held[1:] |= hold.held[:-1] & ~hold.stepped[:-1]
    return held


def _spans(mask: Array) -> Iterator[slice]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return map(slice, edges[::2], edges[1::2])
