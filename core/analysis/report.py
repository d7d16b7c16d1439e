"""A whole ride's analysis, and its files."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .. import files
from ..errors import FileError, InvalidValueError, RefusedError
from ..recording.frame_range import FrameRange
from ..recording.migration import with_poses
from ..recording.model import Recording
from ..scenario.model import Scenario
from . import notes, page
from .clearance import Pass, Sweeper, balls_of
from .fit import Misfit, misfits
from .forces import Forces, forces_of
from .guides import RideGuides
from .notes import Note
from .obstacles import Obstacle, bodies_as_obstacles
from .trains import CarRun, car_runs

COLUMNS = (
    "time", "frame", "rider", "speed", "g_forward", "g_side", "g_up", "jerk", "roll_rate", "pitch_rate",
    "yaw_rate", "airtime", "x", "y", "z", "seat", "body",
)  # fmt: skip
CAR_COLUMNS = "train", "distance", "height"  # Only in a report that has trains.
_PAGES = (".html", ".htm")


@dataclass(frozen=True, eq=False)
class RideReport:
    """What riders and `cars` feel, what riders strike or pass (`passes`), and the `notes` on it all."""

    scenario: Scenario
    recording: Recording
    guides: RideGuides
    rides: list[Forces]
    passes: list[Pass]
    misfits: list[Misfit]
    notes: list[Note]
    cars: list[CarRun] = field(default_factory=list)

    def save(
        self,
        path: files.FilePath,
        fps: float = 24.0,
        first_frame: int = 1,
        title: str = "",
        warnings: Sequence[str] = (),
        last_frame: int | None = None,
    ) -> None:
        """Writes a page if the name ends in .html, or else CSV. `first_frame` is the frame of time 0."""
        frames = FrameRange.lasting(self.scenario.world.duration, first_frame, fps)
        if last_frame is not None:
            frames = FrameRange(first_frame, last_frame, fps)
        if is_page(path):
            files.write_text(path, page.Page(self, frames).html(title or "Ride report", warnings))
        else:
            # Without a byte-order mark, Excel reads it in the system's code page.
            files.write_text(path, self._csv(frames), "utf-8-sig")

    def _csv(self, frames: FrameRange) -> str:
        rows = []
        for ride in self.rides:
            times, rider = ride.ticks / self.recording.rate, _as_text(ride.rider)
            airtime = (ride.g[:, 2] < self.guides.airtime_below).tolist()
            figures = ride.speed, ride.g, ride.jerk, ride.turn, ride.position
            numbers = np.column_stack([times, frames.frame_of(times), *figures])
            ends = _as_text(ride.seat or ""), _as_text(ride.body)
            cells = np.char.mod("%.6f", numbers.round(6) + 0.0).tolist()
            for row, light in zip(cells, airtime, strict=True):
                rows.append([*row[:2], rider, *row[2:10], int(light), *row[10:], *ends])
        table: list[Sequence[object]] = [COLUMNS, *rows]
        if self.cars:
            table = [(*COLUMNS, *CAR_COLUMNS), *([*row, "", "", ""] for row in rows)]
            table += [row for car in self.cars for row in self._rows_of(car, frames)]
        text = io.StringIO()
        csv.writer(text).writerows(table)
        return text.getvalue()

    def _rows_of(self, car: CarRun, frames: FrameRange) -> Iterator[list[str]]:
        """Yields a car's rows. They have no rider, and leave out what only a rider has."""
        times = np.arange(len(car.speed)) / self.recording.rate
        figures = {"time": times, "frame": frames.frame_of(times), "speed": car.speed}
        figures |= zip(("g_forward", "g_side", "g_up"), car.g.T, strict=True)
        figures |= zip("xyz", car.position.T, strict=True)
        figures |= {"distance": car.distance, "height": car.height}
        names = {"body": _as_text(car.car), "train": _as_text(car.train)}
        for row in np.char.mod(
            "%.6f", np.column_stack([*figures.values()]).round(6) + 0.0
        ).tolist():
            cells = names | dict(zip(figures, row, strict=True))
            yield [cells.get(column, "") for column in (*COLUMNS, *CAR_COLUMNS)]


def is_page(path: files.FilePath) -> bool:
    """Returns whether a report with that name is HTML."""
    return os.path.splitext(path)[1].lower() in _PAGES


def check_name(path: files.FilePath) -> None:
    """Refuses a report's name that could be that of a scene or a scenario."""
    if os.path.splitext(path)[1].lower() in (".blend", ".json"):
        raise FileError(f"{path} isn't a name for a report; end it in .csv or .html")


def _as_text(name: str) -> str:
    """Quotes a name that starts like a formula, which a spreadsheet would run."""
    risky = name.lstrip().startswith(("=", "+", "-", "@")) or name[:1] in ("\t", "\r")
    return "'" + name if risky else name


def check_riders(recording: Recording) -> None:
    """Refuses a recording that has neither rides nor trains."""
    if not (recording.rides or recording.trains):
        raise RefusedError("no one rides; give a character a Sit or Attach cue first")


def check_match(scenario: Scenario, recording: Recording) -> None:
    """Refuses a recording that isn't of the scenario."""
    names = {entity.name for entity in scenario.entities()}
    used = {name for r in recording.rides for name in (r.character, r.body, r.seat or r.body)}
    timing = scenario.world.rate, scenario.world.last_tick + 1
    if not used <= names or (recording.rate, recording.ticks) != timing:
        raise InvalidValueError("the recording isn't of this scenario; simulate the scenario again")


def analysis(
    scenario: Scenario,
    recording: Recording,
    guides: RideGuides,
    obstacles: Sequence[Obstacle] | None = None,
    last_sound: int | None = None,
) -> Generator[float, None, RideReport]:
    """Analyzes a recording, yielding the fraction done. By default the obstacles are the bodies' shapes."""
    recording = with_poses(scenario, recording)
    recording = replace(recording, rides=[ride.seated() for ride in recording.rides])
    rate = recording.rate
    last = recording.ticks - 1 if last_sound is None else last_sound
    obstacles = bodies_as_obstacles(scenario, recording) if obstacles is None else obstacles
    rides = [forces_of(scenario, recording, ride, last) for ride in recording.rides]
    sweeper, passes = Sweeper(obstacles), list[Pass]()
    for number, (ride, forces) in enumerate(zip(recording.rides, rides, strict=True)):
        cuts = [tick for pop in forces.pops for tick in range(pop.first + 1, pop.last + 1)]
        cuts += recording.jumps.get(ride.body, ())
        for ball in balls_of(scenario, recording, ride, guides.reach, cuts):
            for found in sweeper.sweep(ride, scenario.vehicle(ride.body), ball):
                if found:
                    passes.append(found)
                yield number / len(rides)
    unfit = list(misfits(scenario, obstacles, guides))
    timed = [note for forces in rides for note in notes.beyond_limits(forces, guides, rate)]
    timed += notes.of_pops(rides, rate)
    timed += [notes.of_pass(each, rate) for each in passes if each.clearance < 0]
    told = sorted(timed, key=lambda note: note.start or 0)
    told += map(notes.of_misfit, unfit)
    told += [notes.of_pass(each, rate) for each in passes if each.clearance >= 0]
    cars = list(car_runs(scenario, recording))
    return RideReport(scenario, recording, guides, rides, passes, unfit, told, cars)
