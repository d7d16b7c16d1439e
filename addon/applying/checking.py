"""The preview as it was shown, and whether the strips that were made from it show the same."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...core.errors import InvalidValueError, RefusedError
from ...core.math.arrays import Array
from ..blender.units import Timeline, metres_per_unit
from ..reading.paths import others_watch_the_frame
from ..scene.instances import ObjectInstance, ObjectInstances
from ..scene.snapshot import SceneSnapshot
from . import keyed_objects, loose
from .holds import KeyedOwner
from .planning import Plan
from .watching import Shown, Watcher

_DISTANCE = 1e-3  # m
_TURN = 3e-3  # Of an axis, as a part of its length.
# How many frames are compared, from all over the range. Little can go wrong for a loose body.
_SPREAD, _LOOSE_SPREAD = 24, 3


class Preview(ExitStack):
    """A context in which to `watch` the preview, swap it for keys, and `check_unchanged`."""

    def __init__(
        self, scene: Scene, view_layer: ViewLayer, holds: Mapping[Object, list[KeyedOwner]]
    ) -> None:
        super().__init__()
        self._scene, self._view_layer = scene, view_layer
        self._timeline, self._unit = Timeline.of(scene), metres_per_unit(scene)
        self._frames = self._timeline.frames()
        instances = SceneSnapshot(scene, view_layer).items
        self._loose: list[ObjectInstance] = []
        self._others: list[ObjectInstance] = []
        for obj in holds:
            among = self._loose if loose.is_loose(obj, holds) else self._others
            among.append(_item_for(instances, obj))
        self._rigs = {obj for obj, own in holds.items() if any(hold.owner != obj for hold in own)}
        self._holds = holds
        self._watcher: Watcher | None = None
        self._watched: dict[Object, Shown] = {}
        self._spotted: dict[Object, Shown] = {}

    def watch(self) -> dict[Object, Shown]:
        """Returns each held object on every frame."""
        frames = self._frames
        self._spotted = self._spot_check()
        if self._others:
            watcher = Watcher(self._scene, self._view_layer, self._others, self._rigs)
            self._watcher = self.enter_context(watcher)
            watcher.start(frames[int(len(frames) * 0.618)])
            self._watched = self._watch_others(watcher)
        times = frames * self._timeline.remap
        keyed = {obj: loose.from_keys(obj, spot, times) for obj, spot in self._spotted.items()}
        return self._watched | keyed

    def _watch_others(self, watcher: Watcher) -> dict[Object, Shown]:
        """Has Blender evaluate those that can't be read from the preview's keys."""
        frames, keyed = self._frames, self._keyed(watcher)
        if not keyed:
            return watcher.sample(frames)
        if not (left := [item for item in self._others if item.obj not in keyed]):
            return keyed
        with Watcher(self._scene, self._view_layer, left, self._rigs) as rest:
            rest.start(frames[int(len(frames) * 0.618)])
            return keyed | rest.sample(frames)

    def _keyed(self, watcher: Watcher) -> dict[Object, Shown]:
        """Returns those that are read from keys, and come out as Blender shows them on some frames."""
        times = self._frames * self._timeline.remap
        keyed = {
            item.obj: shown
            for item in (() if others_watch_the_frame() else self._others)
            if (shown := keyed_objects.from_keys(item.obj, item.obj in self._rigs, times))
        }
        if not keyed:
            return {}
        # A blend is the likeliest to differ, and one follows the start of each hold.
        held = (hold.held for obj in keyed for hold in self._holds[obj])
        blends = np.unique([min(each.argmax() + 2, len(times) - 1) for each in held])
        rows = np.union1d(self._spread(_SPREAD), blends[:: len(blends) // _SPREAD + 1])
        seen = watcher.sample(self._frames[rows])
        return {obj: own for obj, own in keyed.items() if keyed_objects.agree(own, rows, seen[obj])}

    def check_unchanged(self, plans: Sequence[Plan]) -> None:
        """Refuses if an object, or any of its bones, is no longer where it was watched to be."""
        if self._watcher:
            spans = [strip.rows for plan in plans for strip in plan.strips]
            ends = np.array([(s.start - 1, s.start, s.stop - 1, s.stop) for s in spans], int)
            rows = np.union1d(self._spread(_SPREAD), ends.clip(0, len(self._frames) - 1))
            skews = {plan.obj: [skew for skew, _ in plan.skewed()] for plan in plans}
            rows = np.union1d(rows, [own[0].argmax() for own in skews.values() if own]).astype(int)
            for obj, now in self._watcher.sample(self._frames[rows]).items():
                before = _matrices(self._watched[obj], rows)
                skew = sum((each[rows, None] for each in skews[obj]), np.zeros((len(rows), 1)))
                self._compare(obj, before, _matrices(now), rows, skew)
        for obj, now in self._spot_check().items():
            rows = self._spread(_LOOSE_SPREAD)
            self._compare(obj, _matrices(self._spotted[obj]), _matrices(now), rows)

    def _spread(self, count: int) -> Array:
        return np.arange(count) * (len(self._frames) - 1) // (count - 1)

    def _spot_check(self) -> dict[Object, Shown]:
        frames = self._frames[self._spread(_LOOSE_SPREAD)]
        return loose.spot_check(self._scene, self._view_layer, self._loose, frames)

    def _compare(
        self, obj: Object, wanted: Array, found: Array, rows: Array, skew: Array | float = 0.0
    ) -> None:
        """`skew` is what keys are known to leave out on each row. It moves what is a metre away."""
        size = np.abs(wanted[..., :3, :3]).max(axis=(2, 3))
        off = np.abs(found - wanted)
        # Single precision is coarse far from the origin. What has no size is nowhere.
        allowed = (_DISTANCE + skew) / self._unit + 1e-6 * np.abs(wanted[..., :3, 3]).max()
        placed = (off[..., :3, 3].max(axis=2) <= allowed) | (size == 0)
        wrong = ~(placed & (off[..., :3, :3].max(axis=(2, 3)) <= (_TURN + 3 * skew) * size + 1e-9))
        if wrong.any():
            row, part = np.argwhere(wrong)[0].tolist()
            bone = f'the bone "{obj.pose.bones[part - 1].name}" of ' if part and obj.pose else ""
            raise RefusedError(
                f'keys would not put {bone}"{obj.name}" where the preview does on frame '
                f"{self._frames[rows[row]]:.0f}, so nothing was applied. Look for uneven scale above "
                "it, or a driver or script that moves it; the preview plays and renders as it is"
            )


def _matrices(shown: Shown, rows: Array | slice = slice(None)) -> Array:
    """Returns, for each of those rows, the world matrices of an object and then of its bones."""
    world = shown.world[rows, None]
    return np.hstack([world, world @ shown.pose.matrix[rows]]) if shown.pose else world


def _item_for(items: ObjectInstances, obj: Object) -> ObjectInstance:
    if item := items.find(obj):
        return item
    raise InvalidValueError(
        f'"{obj.name}" can\'t be given keys: it is in an excluded collection. Include that, or bake '
        "again first"
    )
