"""Adding a rail's sections, and keeping them at their places on a curve that is being edited."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace

import numpy as np
from bpy.types import Context, Object, Scene, ViewLayer

from ...core.errors import HitchpointError, RefusedError
from ...core.math.arrays import Array
from ...core.scenario.kinds import Kind
from ...core.scenario.rails import RailSettings, Section
from ..blender.units import typed
from ..properties.generate import store_values
from ..properties.objects import kind_of
from ..properties.rails import HitchpointSection, HitchpointTrain, follows_curve, place_on_curve
from ..properties.versions import write_all
from ..reading import rails
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from . import authoring
from .surfaces import item_of

_NEW_LENGTH = 10.0  # Of a section, in m.
_SPEEDS = {"lift": 3.0, "launch": 20.0, "brake": 3.0, "station": 2.0}
_WAIT = 2.0
SAME_PLACE = 0.011  # Metres.
# A custom property of a rail's settings: the distances of some places between its control points.
_MARKS, _MARKS_A_POINT = "marks", 4


def rail_settings(snapshot: SceneSnapshot, rail: Object) -> RailSettings:
    """Returns a rail's settings, with its sections."""
    item = item_of(snapshot, rail)
    return rails.rail_at(snapshot, item, snapshot.authored(item))


def bare_rail(snapshot: SceneSnapshot, rail: Object) -> RailSettings:
    """Returns a rail's settings without its sections, which may not fit its curve any more."""
    item = item_of(snapshot, rail)
    controls = rails.controls_of(snapshot, item)
    return rails.drawn_rail(item, controls, snapshot.authored(item), snapshot.unit).settings


def trains_on(snapshot: SceneSnapshot, rail: Object) -> list[ObjectInstance]:
    return [each for each in snapshot.of_kind(Kind.TRAIN) if each.settings.rail == rail]


def add_section(context: Context, rail: Object, kind: str, given: Mapping[str, float]) -> Section:
    """Adds a section, by default in the widest gap. Those that were laid out or dragged give way."""
    authoring.check_editable([rail])
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    track = rail_settings(snapshot, rail)
    start, end = (
        _widest_gap(track) if "start" not in given else (given["start"], track.curve.length)
    )
    values = {"start": start, "end": min(start + _NEW_LENGTH, end), "speed": _SPEEDS[kind], **given}
    if "end" in given and "start" not in given:
        values["start"] = max(given["end"] - _NEW_LENGTH, 0.0)
    new = Section.from_dict({"type": kind, "wait": _WAIT * (kind == "station"), **values})
    placed, kept = set[Section](), list[Section]()
    for old, stored in zip(track.sections, rail.hitchpoint.rail.sections, strict=True):
        left = _clear_of(track, old, new) if follows_curve(stored) else [old]
        placed.update(left if follows_curve(stored) else ())
        kept += left
    track.with_sections([*kept, new])
    store(snapshot, rail, [*kept, new], placed)
    rail.hitchpoint.rail.active_section_index = len(kept)
    return new


def _widest_gap(rail: RailSettings) -> tuple[float, float]:
    length, spans = rail.curve.length, sorted(map(rail.span, rail.sections))
    wrapped = max([0.0, *(end - length for _, end in spans)])
    ends, starts = [wrapped, *(end for _, end in spans)], [*(start for start, _ in spans), length]
    start, end = max(zip(ends, starts, strict=True), key=lambda gap: gap[1] - gap[0])
    if end - start < 0.01:
        raise RefusedError(f'rail "{rail.name}" has no room for another section; shorten one')
    middle = max((start + end - _NEW_LENGTH) / 2, start)
    return middle, end


def _clear_of(rail: RailSettings, old: Section, new: Section) -> list[Section]:
    """Returns what is left of a section, where another is put. A station keeps only its end."""
    length, pieces = rail.curve.length, [rail.span(old)]
    for lap in (-length, 0.0, length) if rail.closed else (0.0,):
        low, high = (end + lap for end in rail.span(new))
        pieces = [part for a, b in pieces for part in ((a, min(b, low)), (max(a, high), b))]
        pieces = [(a, b) for a, b in pieces if b - a > 0.01]
    left = [
        replace(old, start=typed(a % length), end=typed(b if b <= length else b - length))
        for a, b in pieces
    ]
    return left[-1:] if old.type == "station" else left


def store(
    snapshot: SceneSnapshot, rail: Object, sections: Iterable[Section], placed: Container[Section]
) -> None:
    """Gives a rail these sections in place of its own. Those `placed` will follow its curve."""
    group = rail.hitchpoint.rail
    group.sections.clear()
    for section in sections:
        stored = group.sections.add()
        write_all(stored)
        store_values(stored, section)
        if section in placed:
            place_on_curve(stored, stored.start, stored.end)
    group.active_section_index = 0
    group[_MARKS] = _marks(snapshot, rail).tolist()


def waiting_at(
    snapshot: SceneSnapshot, rail: Object, section: HitchpointSection
) -> list[HitchpointTrain]:
    """Returns the trains that start at a section's end, if it is a station."""
    trains = (each.settings for each in trains_on(snapshot, rail) if each.obj.is_editable)
    return [
        t for t in trains if section.type == "STATION" and abs(t.start - section.end) < SAME_PLACE
    ]


def _marks(snapshot: SceneSnapshot, rail: Object) -> Array:
    curve, count = (
        bare_rail(snapshot, rail).curve,
        rails.controls_of(snapshot, item_of(snapshot, rail)).size,
    )
    distances = np.append(curve.point_distances, [curve.length] * curve.closed)
    rows = np.linspace(0, len(distances) - 1, _MARKS_A_POINT * count + 1)
    return np.asarray(np.interp(rows, np.arange(len(distances)), distances))


def follow_curves(scene: Scene, view_layer: ViewLayer, updated: Iterable[Object]) -> None:
    """Gives the sections that have a place on an edited rail the distances that this now has."""
    for rail in updated:
        if kind_of(rail) != Kind.RAIL or not (rail.is_editable and rail.hitchpoint.rail.sections):
            continue
        group = rail.hitchpoint.rail
        try:
            snapshot = SceneSnapshot(scene, view_layer, fresh=False)
            before, now = np.array(group.get(_MARKS, ()), float), _marks(snapshot, rail)
        except HitchpointError:  # The list of problems has it.
            continue
        if len(before) == len(now) and np.allclose(before, now, rtol=0, atol=1e-4):
            continue
        group[_MARKS] = now.tolist()
        # When points are added or deleted, nothing says which of the marks is which.
        for section in filter(follows_curve, group.sections) if len(before) == len(now) else ():
            trains = waiting_at(snapshot, rail, section)
            place_on_curve(section, *np.interp((section.start, section.end), before, now).tolist())
            for train in trains:
                train.start = section.end
