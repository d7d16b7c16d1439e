"""Planned strips as actions with thinned keys, each on a track of its own.

Blender's glTF exporter leaves out a track that has several strips.
"""

from __future__ import annotations

from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Action, ActionChannelbag, FCurve, NlaTrack, Object

from ...core.math import splines
from ...core.math.arrays import Array
from ..blender.animation import BEZIER, CONSTANT, LINEAR, animation_of
from ..scene import applied
from ..scene.applied import AppliedRecord, Changes
from . import stacking
from .planning import Plan, Strip

_TRACK, _REST_TRACK = "Hitchpoint Bake", "Hitchpoint Rest"
_BATCH = 100_000  # Samples that are thinned together.
_FREE = 0  # Blender's number for that type of handle.
# A remapped frame isn't exact, and must not fall just outside its strip.
_MARGIN = 0.01


class _Waiting(NamedTuple):
    """A channel's curves, and what goes on them."""

    curves: list[FCurve]
    times: Array
    values: Array
    stepped: Array
    tolerance: float


class StripWriter(ExitStack):
    """A context for writing strips. Their keys are complete after `flush`."""

    def __init__(self, times: Array, step: float) -> None:
        super().__init__()
        self._times, self._step = times, step
        self._waiting: dict[int, list[_Waiting]] = {}  # By the number of samples.
        self._samples = 0
        self.keys = 0
        # Each action that was made, with the name that it should have.
        self.names: dict[Action, str] = {}
        self._blank = bpy.data.actions.new(".Hitchpoint")
        self.callback(bpy.data.actions.remove, self._blank)
        strip = self._blank.layers.new("Layer").strips.new(type="KEYFRAME")
        strip.channelbags.new(self._blank.slots.new("OBJECT", "Bake"))  # type: ignore[attr-defined]

    def reserve(self, plan: Plan, made: list[NlaTrack]) -> None:
        """Adds an empty rest track to `made`, if one may be needed. Call it before making room.

        It is then under an action that is pushed down, and hides no keys that are added to that.
        """
        if any(strip.extrapolation != "HOLD" for strip in plan.strips):
            tracks = animation_of(plan.obj).nla_tracks
            made.append(tracks.new(prev=tracks.get(_REST_TRACK)))
            made[0].name = _REST_TRACK

    def write(self, plan: Plan, changes: Changes, made: list[NlaTrack]) -> None:
        """Puts an object's strips on top of its stack, and adds their tracks to `made`."""
        obj = plan.obj
        values = applied.authored_values(obj, plan.paths)
        note = AppliedRecord(applied.role_of(obj), values, changes)
        if made and not self._write_rest(obj, note, made[0]):
            animation_of(obj).nla_tracks.remove(made.pop())
        for strip in plan.strips:
            action, bag = self._new_action(f"{obj.name} Bake", note)
            self._add_curves(bag, strip)
            first, last = self._times[strip.rows][[0, -1]].tolist()
            margin = 0 if self._step.is_integer() else _MARGIN
            made.append(track := animation_of(obj).nla_tracks.new())
            track.name = _TRACK
            span = first - margin, max(last + margin, first + self._step / 2)
            added = stacking.add_strip(track, action, action.slots[0], *span)
            added.extrapolation = strip.extrapolation  # type: ignore[assignment]
        if self._samples > _BATCH:
            self.flush()

    def _write_rest(self, obj: Object, note: AppliedRecord, track: NlaTrack) -> bool:
        """Keeps unkeyed values, which the NLA would reset off the strips. Returns whether any."""
        keyed = {(c.data_path, c.array_index) for c in stacking.playing_curves(animation_of(obj))}
        wanted = [
            (path, index, float(part))
            for path, value in note.values.items()
            for index, part in enumerate(np.atleast_1d(value))
            if (path, index) not in keyed
            and part != np.atleast_1d(applied.default_at(obj, path) or 0)[index]
        ]
        if wanted:
            action, bag = self._new_action(f"{obj.name} Rest", note)
            first = float(self._times[0])
            for path, index, value in wanted:
                bag.fcurves.new(path, index=index).keyframe_points.insert(first, value)
            self.keys += len(wanted)
            strip = stacking.add_strip(track, action, action.slots[0], first, first + 1)
            strip.extrapolation = "HOLD"
        return bool(wanted)

    def _new_action(self, name: str, note: AppliedRecord) -> tuple[Action, ActionChannelbag]:
        # Making a slot searches the whole file, and copying one doesn't.
        action = self._blank.copy()
        action.name = self.names[action] = name
        action.use_fake_user = False
        note.store(action)
        return action, action.layers[0].strips[0].channelbags[0]  # type: ignore[attr-defined]

    def _add_curves(self, bag: ActionChannelbag, strip: Strip) -> None:
        rows, times = strip.rows, self._times[strip.rows]
        for hold in strip.holds:
            group = bag.groups.new(hold.owner.name if hold.prefix else "Object Transforms")
            for path, (values, tolerance) in hold.channels.items():
                curves = [bag.fcurves.new(path, index=index) for index in range(values.shape[1])]
                for curve in curves:
                    curve.group = group
                waiting = _Waiting(curves, times, values[rows], hold.stepped[rows], tolerance)
                self._waiting.setdefault(len(times), []).append(waiting)
                self._samples += waiting.values.size

    def flush(self) -> None:
        """Keys the curves that have been waiting, since many are thinned as fast as one."""
        for batch in self._waiting.values():
            owners = [each for each in batch for _ in each.curves]
            values = np.hstack([each.values for each in batch])
            stepped = np.array([each.stepped for each in owners]).T
            tolerance = np.array([each.tolerance for each in owners])
            stepped[:-1] &= np.abs(np.diff(values, axis=0)) > tolerance
            fitted = splines.fit(values, stepped, tolerance)
            modes = np.where(stepped, CONSTANT, np.where(fitted.curved, BEZIER, LINEAR))
            columns, rows = np.nonzero(fitted.keyed.T)
            times = np.array([each.times for each in owners])[columns, rows]
            slopes = (
                each[rows, columns] / self._step for each in (fitted.arriving, fitted.leaving)
            )
            fields = _key_fields(columns, times, values[rows, columns], *slopes)
            fields["interpolation"] = modes[rows, columns].astype(np.int32)
            ends = np.cumsum(fitted.keyed.sum(axis=0)).tolist()
            curves = (curve for each in batch for curve in each.curves)
            for curve, start, end in zip(curves, [0, *ends], ends, strict=False):
                keys = curve.keyframe_points
                keys.add(end - start)
                for name, table in fields.items():
                    keys.foreach_set(name, table[start:end].ravel())
            self.keys += len(rows)
        self._waiting, self._samples = {}, 0


def _key_fields(
    curves: Array, times: Array, values: Array, arriving: Array, leaving: Array
) -> dict[str, Array]:
    """Returns the points and handles of keys that are in order of curve, and then of time."""
    thirds = np.where(np.diff(curves) == 0, np.diff(times), 1) / 3
    fields = {"co": np.column_stack([times, values]).astype(np.float32)}
    sides = (
        ("left", -np.append(1 / 3, thirds), arriving),
        ("right", np.append(thirds, 1 / 3), leaving),
    )
    for side, reach, slope in sides:
        # Late frames are coarse in single precision, so the slope is kept to the rounded time.
        at = (times + reach).astype(np.float32)
        handles = np.column_stack([at, values + slope * (at - times)])
        fields[f"handle_{side}_type"] = np.full(len(times), _FREE, np.int32)
        fields[f"handle_{side}"] = handles.astype(np.float32)
    return fields
