"""What the analysis has to say, in plain words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..math.arrays import Array
from ..math.transform import ZERO, Vec
from ..recording.event_text import centimetres
from . import signals
from .clearance import Pass
from .fit import Misfit
from .forces import Forces
from .guides import BRIEF, FEELS, LIMITS, RideGuides


class Note(NamedTuple):
    """One finding of the analysis, with its `text`."""

    # "limit", "pop", "strike", "fit", or "clear" for a closest pass, which is no warning.
    kind: str
    subject: str
    object: str  # What is struck or passed, or the name of the limit.
    start: float | None  # Seconds; none for a seat's fit.
    end: float | None
    text: str
    ball: tuple[Vec, float] = (ZERO, 0.0)  # The head or the envelope, where it strikes or passes.


def pressing(g: Array, limit: str) -> Array:
    """Returns the force, in g, in the direction that a limit is about."""
    axis, sign = LIMITS[limit]
    return np.asarray(g[:, axis] * sign if sign else np.abs(g[:, axis]))


def rows_in(seconds: float, rate: float) -> int:
    """Returns how many ticks a duration takes: at least one."""
    return max(round(seconds * rate), 1)


def beyond_limits(forces: Forces, guides: RideGuides, rate: float) -> Iterator[Note]:
    """Yields a note for each stretch of a ride that is beyond a limit for long enough."""
    for name in LIMITS:
        values = pressing(forces.g, name)
        # Shown as the readout shows it, in which being lifted out of the seat is below zero.
        sign = -1 if name == "down" else 1
        for limit, least, words in (
            (guides.limit(name), BRIEF, ""),
            (guides.limit(name, sustained=True), guides.sustained_time, " sustained"),
        ):
            for first, last in signals.stretches(values > limit + 1e-6):
                if last - first + 1 >= rows_in(least, rate):
                    peak = signals.held_peak(values[first : last + 1], rows_in(BRIEF, rate))[0]
                    felt = f"is pressed {FEELS[name]} at"
                    if name == "down":
                        felt = (
                            "is light in the seat, at"
                            if peak < 0
                            else "is lifted out of the seat at"
                        )
                    text = (
                        f"{forces.rider} {felt} {sign * peak:.1f} g, beyond the{words} guide of "
                        f"{sign * limit + 0:g} g for {(last - first + 1) / rate:.1f} s"
                    )
                    start, end = (forces.first + first) / rate, (forces.first + last) / rate
                    yield Note("limit", forces.rider, name, start, end, text)


def of_pops(rides: list[Forces], rate: float) -> Iterator[Note]:
    """Yields a note for each pop, however many riders feel it."""
    seen: dict[str, set[int]] = {}
    for forces in rides:
        told = seen.setdefault(forces.body, set())
        for pop in forces.pops:
            if told.isdisjoint(range(pop.first, pop.last + 1)):
                told.update(range(pop.first, pop.last + 1))
                sizes = [centimetres(pop.distance)] if pop.distance >= 0.005 else []
                if pop.angle >= 0.5:
                    sizes.append(f"{pop.angle:.0f}°")
                text = (
                    f"{forces.body} pops by {' and '.join(sizes)}; check its keys or its path. The "
                    "figures leave it out"
                )
                yield Note("pop", forces.body, "", pop.first / rate, pop.last / rate, text)


def of_pass(each: Pass, rate: float) -> Note:
    """Returns the note for a strike or a closest pass."""
    whose, size = f"{each.rider}'s {each.part}", centimetres(round(abs(each.clearance), 3))
    who, ball = (each.rider, each.object), (each.position, each.radius)
    if each.clearance < 0:
        text = f"{whose} strikes {each.object}, {size} deep"
        return Note("strike", *who, each.first / rate, each.last / rate, text, ball)
    text = f"{whose} is closest to {each.object}: {size} clear"
    return Note("clear", *who, each.tick / rate, each.tick / rate, text, ball)


def of_misfit(each: Misfit) -> Note:
    """Returns the note for a seat that some riders don't fit."""
    heights = f"{each.shortest:.2f}"
    if each.tallest > each.shortest:
        heights += f" to {each.tallest:.2f}"
    faults = {
        "pin": f"can't reach the {each.what} pins",
        "dangle": "dangle their feet",
        "roof": f"hit their heads on {each.what}",
    }
    worst = centimetres(round(each.worst, 3))
    text = f"In {each.seat}, riders of {heights} m {faults[each.fault]}, by up to {worst}"
    return Note("fit", each.seat, each.what if each.fault == "roof" else "", None, None, text)
