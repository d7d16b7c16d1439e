"""Runs the analysis on the scene, and keeps its figures by frame."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.analysis import signals
from ...core.analysis.forces import Forces
from ...core.analysis.guides import BRIEF, RideGuides
from ...core.analysis.notes import rows_in
from ...core.analysis.report import RideReport, analysis, check_riders
from ...core.jobs import Progress, stage
from ...core.math.arrays import Array
from ..bake import baking, results
from ..blender.units import Timeline
from ..properties import markers
from ..properties.generate import values_of
from ..properties.versions import write_all
from ..reading.scenario import Reading, read_scenario
from ..reading.scenery import read_scenery

FIGURES = (
    "speed",
    "g_forward",
    "g_side",
    "g_up",
    "jerk",
    "roll_rate",
    "pitch_rate",
    "yaw_rate",
    "x",
    "y",
    "z",
)


class Analysed(NamedTuple):
    report: RideReport
    reading: Reading
    warnings: list[str]

    def save(self, path: str, scene: Any) -> None:
        timeline = self.reading.timeline
        title = bpy.path.display_name_from_filepath(bpy.data.filepath) or scene.name
        self.report.save(path, timeline.fps, timeline.first, title, self.warnings, timeline.last)


def what_to_do_first(scene: Any) -> str | None:
    data = scene.hitchpoint
    if data.bake_summary:
        rides = any(event.type == "attach" for event in data.events) or not data.baked_from
        return (
            None
            if rides
            else "No one rides in this bake. Add a cue with Sit Here Now, and bake again"
        )
    if any(cue.action in ("SIT", "ATTACH") for cue in data.cues):
        return "There is no preview. Bake first"
    return "There is no ride yet. Seat a character with Sit Here Now, and bake"


def analyse(
    scene: Any, view_layer: Any, guides: RideGuides | None = None
) -> Generator[Progress, None, Analysed]:
    """Changes nothing. It simulates again unless the last bake is of the very same scenario."""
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
    return Analysed(
        report,
        reading,
        [results.sentence(each) for each in results.warnings_of(reading, run.recording)],
    )


def _stamp(scene: Any) -> str:
    ride = scene.hitchpoint.ride
    return repr(
        (scene.hitchpoint.baked_from, *values_of(ride).values(), ride.ignore and ride.ignore.name)
    )


def matches_preview(scene: Any) -> bool:
    return bool(scene.hitchpoint.ride.analysed_from.startswith(f"({scene.hitchpoint.baked_from!r}"))


def is_current(scene: Any) -> bool:
    return bool(scene.hitchpoint.ride.analysed_from == _stamp(scene))


def remember(scene: Any, analysed: Analysed) -> None:
    ride, timeline = scene.hitchpoint.ride, analysed.reading.timeline
    write_all(ride)
    ride.riders.clear()
    for forces in analysed.report.rides:
        _remember_rider(ride.riders.add(), forces, timeline, analysed.reading.unit)
    ride.active_rider_index = min(ride.active_rider_index, len(ride.riders) - 1)
    ride.notes.clear()
    ride.property_unset("active_note_index")
    for note in analysed.report.notes:
        entry = ride.notes.add()
        entry.kind, entry.subject, entry.object, entry.text = (
            note.kind,
            note.subject,
            note.object,
            note.text,
        )
        entry.first_frame, entry.last_frame = (
            timeline.frame_showing(time or 0) for time in (note.start, note.end)
        )
        entry.position, entry.radius = (
            np.divide(note.ball[0], analysed.reading.unit),
            note.ball[1] / analysed.reading.unit,
        )
    ride.analysed_from = _stamp(scene)


def _remember_rider(entry: Any, forces: Forces, timeline: Timeline, unit: float) -> None:
    at = timeline.frame_of(forces.ticks / timeline.rate)
    first, last = timeline.frames_during(*forces.ticks[[0, -1]] / timeline.rate)
    frames = np.arange(first, last + 1)
    table = np.column_stack(
        [forces.speed, forces.g, forces.jerk, forces.turn, forces.position / unit]
    )
    entry["figures"] = (
        np.column_stack([np.interp(frames, at, column) for column in table.T]).ravel().tolist()
    )
    entry.name, entry.seat = forces.rider, forces.seat or forces.body
    entry.first_frame, entry.last_frame = first, last
    low, high = (
        sign * signals.held_peak(sign * forces.g[:, 2], rows_in(BRIEF, timeline.rate))[0]
        for sign in (-1, 1)
    )
    entry.summary = f"{low:.1f} to {high:.1f} g"


def figures_of(rider: Any) -> Array:
    return np.array(rider.get("figures", ()), float).reshape(-1, len(FIGURES))


def active_rider(scene: Any) -> Any:
    """The one that is chosen in the list or, if that has another ride at this frame, that ride."""
    ride = scene.hitchpoint.ride
    if not ride.riders:
        return None
    chosen = ride.riders[min(ride.active_rider_index, len(ride.riders) - 1)]
    now = (
        r
        for r in ride.riders
        if r.name == chosen.name and r.first_frame <= scene.frame_current <= r.last_frame
    )
    return next(now, chosen)
