"""The report as one page that needs no other file. Every name passes through `escape`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ..math.arrays import Array
from ..recording.event_text import Narrator
from ..recording.frame_range import FrameRange
from ..recording.model import JointLoad
from . import signals
from .forces import Forces
from .guides import BRIEF, DISCLAIMER, FEELS, LIMITS
from .notes import Note, pressing, rows_in
from .plots import Line, plot
from .trains import CarRun

if TYPE_CHECKING:
    from .report import RideReport

_MOST_ROWS, _MOST_JOINTS, _MOST_CARS = 500, 24, 24
_KINDS = {"limit": "Force", "pop": "Pop", "strike": "Strike", "fit": "Fit"}
_STYLE = """
:root { color-scheme: light dark; --ink: #1c2330; --soft: #5b6677; --rule: #dde2ea; --paper: #fff;
  --bad: #c5281c; --s0: #0b6bcb; --s1: #c26a00; --s2: #128a60; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6eaf0; --soft: #9aa6b8; --rule: #333b48;
  --paper: #171b22; --bad: #ff7b6e; --s0: #63b0ff; --s1: #ffb454; --s2: #4fd6a3; } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 920px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
h1 { margin-bottom: 0; } h2 { margin: 1.8em 0 .4em; }
h2 small, p.soft { color: var(--soft); font-weight: 400; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .3em .8em .3em 0; border-bottom: 1px solid var(--rule);
  vertical-align: top; }
th { color: var(--soft); font-weight: 500; font-size: 13px; } td:first-child, th { overflow-wrap: normal; }
figure { margin: 1em 0 0; break-inside: avoid; } figcaption { font-size: 13px; }
details { margin-top: 1em; } figcaption svg { margin-left: 1em; }
text { fill: var(--soft); font-size: 11px; } .grid { stroke: var(--rule); } .zero { stroke: var(--soft); }
.limit { stroke: var(--bad); stroke-dasharray: 6 4; } .band { fill: var(--bad); opacity: .16; }
.line { fill: none; stroke-width: 1.6; stroke-linejoin: round; } .s0 { stroke: var(--s0); }
.s1 { stroke: var(--s1); stroke-dasharray: 7 3; } .s2 { stroke: var(--s2); stroke-dasharray: 2 3; }
"""


def _table(
    title: str, head: Sequence[str], rows: Iterable[Sequence[str]], otherwise: str = ""
) -> str:
    rows, heading = list(rows), f"<h2>{title}</h2>" if title else ""
    if not rows:
        return f"{heading}<p>{otherwise}</p>" if otherwise else ""
    lines = ["".join(f"<th>{escape(cell)}</th>" for cell in head)]
    lines += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows[:_MOST_ROWS]]
    left_out = len(rows) - _MOST_ROWS
    more = f'<p class="soft">And {left_out:,} more.</p>' if left_out > 0 else ""
    return f"{heading}<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>{more}"


class Page:
    def __init__(self, report: RideReport, frames: FrameRange) -> None:
        self._report, self._frames = report, frames
        self._rate = report.recording.rate

    def html(self, title: str, warnings: Sequence[str]) -> str:
        report, narrator = self._report, Narrator(self._report.scenario)
        found = [(_KINDS[n.kind], self._when(n), n.text) for n in report.notes if n.kind != "clear"]
        found += [("Bake", "", text) for text in warnings]
        frame = self._frames.frame_showing
        events = ((str(frame(each.time)), narrator.tell(each)) for each in report.recording.events)
        closest = ((self._when(note), note.text) for note in report.notes if note.kind == "clear")
        length, fps = (report.recording.ticks - 1) / self._rate, self._frames.fps
        parts = [
            f"<h1>{escape(title)}</h1>",
            f'<p class="soft">{length:.1f} s at {fps:.4g} frames a second. {escape(DISCLAIMER)}</p>',
            _table("Warnings", ("Sort", "Frames", "What"), found, "None."),
            _table(
                f"Peaks <small>held for {BRIEF:g} s</small>",
                ("Rider", "Top speed", "Up (g)", "Side (g)", "Forward (g)", "Jerk", "Airtime"),
                map(self._peaks, report.rides),
            ),
            _table("Closest passes", ("Frame", "What"), closest),
            *(part for ride in report.rides for part in self._ride(ride)),
            *self._cars(),
            *self._joints(),
            _table("Events", ("Frame", "What"), events),
            self._guides(),
        ]
        return (
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body>\n"
            + "\n".join(parts)
            + "\n</body></html>\n"
        )

    def _when(self, note: Note) -> str:
        times = (time for time in (note.start, note.end) if time is not None)
        ends = (str(self._frames.frame_showing(time)) for time in times)
        return "–".join(dict.fromkeys(ends))

    def _peaks(self, ride: Forces) -> list[str]:
        rows = rows_in(BRIEF, self._rate)
        airtime = np.count_nonzero(ride.g[:, 2] < self._report.guides.airtime_below) / self._rate
        return [
            ride.rider,
            f"{ride.speed.max():.1f} m/s",
            *self._peak_forces(ride.g),
            f"{signals.held_peak(ride.jerk, rows)[0]:.1f} g/s",
            f"{airtime:.1f} s",
        ]

    def _ride(self, ride: Forces) -> Iterator[str]:
        guides, frames = self._report.guides, self._frames.frame_of(ride.ticks / self._rate)
        first, last = self._frames.frames_during(*ride.ticks[[0, -1]] / self._rate)
        where = f"on {ride.seat or ride.body}, frames {first} to {last}"
        yield f"<h2>{escape(ride.rider)} <small>{escape(where)}</small></h2>"
        for axis, title in ((2, "Up (g)"), (1, "Side (g, left is positive)"), (0, "Forward (g)")):
            names = [name for name, (own, _) in LIMITS.items() if own == axis]
            limits = [guides.limit(name) * (LIMITS[name][1] or 1) for name in names]
            limits += [-guides.limit(name) for name in names if not LIMITS[name][1]]
            bands = [
                (self._frames.frame_of(note.start or 0), self._frames.frame_of(note.end or 0))
                for note in self._report.notes
                if (note.kind, note.subject) == ("limit", ride.rider) and note.object in names
                if frames[0] - 1e-6 <= self._frames.frame_of(note.start or 0) <= frames[-1]
            ]
            yield plot(title, [Line(title, frames, ride.g[:, axis])], limits, bands)
        yield plot("Speed (m/s)", [Line("Speed", frames, ride.speed)], height=110)
        axes = enumerate(("Roll", "Pitch", "Yaw"))
        turns = [Line(name, frames, ride.turn[:, axis]) for axis, name in axes]
        yield plot("Turn rate (°/s)", turns, least_span=20, height=120)
        yield plot("Jerk (g/s)", [Line("Jerk", frames, ride.jerk)], height=100)

    def _cars(self) -> Iterator[str]:
        cars = self._report.cars
        head = "Car", "Train", "Top speed", "Height", "Up (g)", "Side (g)", "Forward (g)"
        yield _table(
            f"Cars <small>peaks held for {BRIEF:g} s</small>", head, map(self._car_row, cars)
        )
        for number, car in enumerate(cars[:_MOST_CARS]):
            at = car.distance
            felt = [
                Line(name, at, car.g[:, axis])
                for axis, name in ((2, "Up"), (1, "Side"), (0, "Forward"))
            ]
            is_front = not number or cars[number - 1].train != car.train
            yield f"<details{' open' * is_front}><summary><b>{escape(car.car)}</b> of "
            yield f"{escape(car.train)}, against its distance along the rail (m)</summary>"
            yield plot("Speed (m/s)", [Line("Speed", at, car.speed)], height=110)
            yield plot("Height (m)", [Line("Height", at, car.height)], height=110)
            yield plot("Force (g)", felt) + "</details>"
        if left_out := len(cars[_MOST_CARS:]):
            yield f'<p class="soft">And {left_out:,} more cars, which the CSV report has.</p>'

    def _car_row(self, car: CarRun) -> list[str]:
        heights = f"{car.height.min():.1f} to {car.height.max():.1f} m"
        speed = f"{np.abs(car.speed).max():.1f} m/s"
        return [car.car, car.train, speed, heights, *self._peak_forces(car.g)]

    def _peak_forces(self, g: Array) -> list[str]:
        rows = rows_in(BRIEF, self._rate)
        peak = {n: round(signals.held_peak(pressing(g, n), rows)[0], 2) for n in LIMITS}
        return [
            f"{0 - peak['down']:.2f} to {peak['up'] + 0:.2f}",
            f"{peak['side']:.2f}",
            f"{0 - peak['backward']:.2f} to {peak['forward'] + 0:.2f}",
        ]

    def _joints(self) -> Iterator[str]:
        loads = sorted(self._report.recording.loads, key=lambda load: -_load_factor(load))
        head = "Joint", "Peak force (N)", "Peak torque (N·m)", "Of its limit"
        yield _table("Joint loads", head, map(_load_row, loads))
        for load in loads[:_MOST_JOINTS]:
            frames = self._frames.frame_of((load.first + np.arange(len(load.force))) / self._rate)
            for name, values, limit in _sides(load):
                if limit or values is load.force:
                    lines, limits = [Line(name, frames, values)], [limit] if limit else []
                    span = (limit or 1) / 1.5
                    yield plot(f"{load.male}: {name}", lines, limits, least_span=span, height=110)

    def _guides(self) -> str:
        guides = self._report.guides
        rows = []
        for name in LIMITS:
            brief, sustained = getattr(guides, name), getattr(guides, name + "_sustained")
            rows.append((FEELS[name].capitalize(), f"{brief:g} g", f"{sustained:g} g"))
        method = (
            "Forces are at the seat, in the rider's axes, with gravity: sitting still is +1 g up. They are "
            f"low-passed at {signals.CUTOFF:g} Hz. Dashed lines are the limits for {BRIEF:g} s, and "
            f"stretches beyond a limit are shaded. The reach envelope's radius is {guides.reach:g} m."
        )
        head = "Pressed", f"For {BRIEF:g} s", f"For {guides.sustained_time:g} s"
        return _table("Guides", head, rows) + f'<p class="soft">{escape(method)}</p>'


def _sides(load: JointLoad) -> tuple[tuple[str, Array, float | None], ...]:
    return ("force (N)", load.force, load.max_force), ("torque (N·m)", load.torque, load.max_torque)


def _load_row(load: JointLoad) -> list[str]:
    row, factor = [f"{load.male} on {load.female}"], _load_factor(load)
    for _, values, limit in _sides(load):
        row.append(f"{values.max():,.0f}" + (f" of {limit:,.0f}" if limit else ""))
    verdict = f"{factor:.0%}" + (", broke" if factor > 1 else "")
    return [*row, verdict if load.max_force or load.max_torque else "No limit"]


def _load_factor(load: JointLoad) -> float:
    factors = (float(values.max()) / limit for _, values, limit in _sides(load) if limit)
    return max(factors, default=0.0)
