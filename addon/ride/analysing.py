"""Runs the ride analysis on the scene, and stores its numbers for each frame."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Scene, ViewLayer

from ...core.analysis import signals
from ...core.analysis.forces import Forces
from ...core.analysis.guides import BRIEF, RideGuides
from ...core.analysis.notes import rows_in
from ...core.analysis.report import RideReport, analysis, check_riders
from ...core.jobs import Progress, stage
from ...core.math.arrays import Array
from ...core.scenario.kinds import Kind
from ..bake import baking, results
from ..blender.changes import Memo, clock
from ..blender.units import Timeline
from ..properties import markers
from ..properties.generate import values_of
from ..properties.objects import kind_of
from ..properties.ride import HitchpointRider
from ..properties.versions import write_all
from ..reading.scenario import Reading, read_scenario
from ..reading.scenery import read_scenery

# The columns of a rider's stored table. The last three are its position, in scene units.
FIGURES = (
    "speed", "g_forward", "g_side", "g_up", "jerk", "roll_rate", "pitch_rate", "yaw_rate",
    "x", "y", "z",
)  # fmt: skip


_trains: Memo[bool] = Memo()


class Analysed(NamedTuple):
    """A ride report, with the reading of the scene that it is of, and that bake's warnings."""

    report: RideReport
    reading: Reading
    warnings: list[str]

    def save(self, path: str, scene: Scene) -> None:
        """Writes the report as CSV or a page, titled after the .blend file or else the scene."""
        timeline = self.reading.timeline
        title = bpy.path.display_name_from_filepath(bpy.data.filepath) or scene.name
        self.report.save(path, timeline.fps, timeline.first, title, self.warnings, timeline.last)


def what_to_do_first(scene: Scene) -> str | None:
    """Returns what the artist must do before there is a ride to analyse, or None if there is one."""
    data = scene.hitchpoint
    if data.bake_summary:
        is_ridden = any(event.type == "attach" for event in data.events)
        if is_ridden or not data.baked_from or _has_train(scene):
            return None
        return "No one rides in this bake. Add a cue with Sit Here Now, and bake again"
    if any(cue.action in ("SIT", "ATTACH") for cue in data.cues) or _has_train(scene):
        return "There is no preview. Bake first"
    return "There is no ride yet. Seat a character with Sit Here Now, and bake"


def _has_train(scene: Scene) -> bool:
    def look() -> bool:
        return any(kind_of(obj) == Kind.TRAIN for obj in scene.objects)

    return _trains.get(scene.session_uid, (clock.structure, len(scene.objects)), look)


def analyse(
    scene: Scene, view_layer: ViewLayer, guides: RideGuides | None = None
) -> Generator[Progress, None, Analysed]:
    """Analyses the ride, changing nothing. It simulates unless the last bake is of this scenario."""
    from ...core.simulation.runner import Run

    guides = guides or RideGuides(**values_of(scene.hitchpoint.ride))
    markers.take_drags(scene)
    reading = yield from stage("Reading", 0.0, 0.15, read_scenario(scene, view_layer, smooth=True))
    run = baking.last_run.get(scene.session_uid)
    if run is None or run.scenario != reading.scenario:
        run = Run(reading.scenario, run)
        yield from stage(baking.SIMULATING, 0.15, 0.3, baking.simulated(run, reading.timeline))
    check_riders(run.recording)
    scenery = yield from stage(
        "Reading the scenery", 0.45, 0.15, read_scenery(scene, view_layer, run.recording)
    )
    timeline = reading.timeline
    # Past the last frame, the animation has usually stopped dead.
    last_sound = reading.scenario.world.tick_at(timeline.time_of(timeline.last))
    steps = analysis(reading.scenario, run.recording, guides, scenery, last_sound)
    report = yield from stage("Sweeping", 0.6, 0.4, steps)
    warnings = results.warnings_of(reading, run.recording)
    return Analysed(report, reading, [results.sentence(each) for each in warnings])


def _stamp(scene: Scene) -> str:
    ride = scene.hitchpoint.ride
    ignored = ride.ignore and ride.ignore.name
    return repr((scene.hitchpoint.baked_from, *values_of(ride).values(), ignored))


def matches_preview(scene: Scene) -> bool:
    """Returns whether the stored analysis is of the bake that the preview shows."""
    return bool(scene.hitchpoint.ride.analysed_from.startswith(f"({scene.hitchpoint.baked_from!r}"))


def is_current(scene: Scene) -> bool:
    """Returns whether the stored analysis is of this bake, with the guides as they are now."""
    return bool(scene.hitchpoint.ride.analysed_from == _stamp(scene))


def remember(scene: Scene, analysed: Analysed) -> None:
    """Stores an analysis's riders and notes in the scene."""
    ride = scene.hitchpoint.ride
    timeline, unit = analysed.reading.timeline, analysed.reading.unit
    write_all(ride)
    ride.riders.clear()
    for forces in analysed.report.rides:
        _remember_rider(ride.riders.add(), forces, timeline, unit)
    ride.active_rider_index = min(ride.active_rider_index, len(ride.riders) - 1)
    ride.notes.clear()
    ride.property_unset("active_note_index")
    for note in analysed.report.notes:
        entry = ride.notes.add()
        entry.kind, entry.text = note.kind, note.text
        entry.subject, entry.object = note.subject, note.object
        entry.first_frame = timeline.frame_showing(note.start or 0)
        entry.last_frame = timeline.frame_showing(note.end or 0)
        entry.position, entry.radius = np.divide(note.ball[0], unit), note.ball[1] / unit
    ride.analysed_from = _stamp(scene)


def _remember_rider(
    entry: HitchpointRider, forces: Forces, timeline: Timeline, unit: float
) -> None:
    at = timeline.frame_of(forces.ticks / timeline.rate)
    first, last = timeline.frames_during(*forces.ticks[[0, -1]] / timeline.rate)
    frames = np.arange(first, last + 1)
    table = np.column_stack(
        [forces.speed, forces.g, forces.jerk, forces.turn, forces.position / unit]
    )
    by_frame = np.column_stack([np.interp(frames, at, column) for column in table.T])
    entry["figures"] = by_frame.ravel().tolist()
    entry.name, entry.seat = forces.rider, forces.seat or forces.body
    entry.first_frame, entry.last_frame = first, last
    low, high = (
        sign * signals.held_peak(sign * forces.g[:, 2], rows_in(BRIEF, timeline.rate))[0]
        for sign in (-1, 1)
    )
    entry.summary = f"{low:.1f} to {high:.1f} g"


def figures_of(rider: HitchpointRider) -> Array:
    """Returns a stored rider's table: a row for each frame, and a column for each of `FIGURES`."""
    return np.array(rider.get("figures", ()), float).reshape(-1, len(FIGURES))


def active_rider(scene: Scene) -> Any:
    """Returns the ride chosen in the list or, if its rider has another at this frame, that one."""
    ride = scene.hitchpoint.ride
    if not ride.riders:
        return None
    chosen = ride.riders[min(ride.active_rider_index, len(ride.riders) - 1)]
    own = (each for each in ride.riders if each.name == chosen.name)
    now = (each for each in own if each.first_frame <= scene.frame_current <= each.last_frame)
    return next(now, chosen)
