"""What is allowed in a scenario, but probably not what its author meant."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from .bodies import BodySettings
from .copies import MOST_SIMULATED, piled_copies
from .cues import cue_label
from .joints import ONE_AXIS_TYPES
from .model import Scenario
from .seats import SeatSettings

# Beyond this (m) from the centre, single precision visibly distorts slow motion.
PRECISE_RANGE = 500.0


class Problem(NamedTuple):
    """A warning: the name of the entity concerned, and a message with the cause and the fix."""

    subject: str  # The name of the entity concerned.
    message: str


def find_problems(scenario: Scenario) -> list[Problem]:
    """Returns what is allowed in a scenario but probably a mistake, without simulating it."""
    moving = {body.name for body in scenario.bodies if body.motion != "static"}
    return [
        *fixed_exits(scenario.seats, moving),
        *map(copies_problem, piled_copies(scenario)),
        *_far_bodies(scenario),
        *_late_cues(scenario),
        *_empty_pushes(scenario),
        *_idle_drives(scenario),
        *_cut_sections(scenario),
    ]


def copies_problem(copies: list[BodySettings]) -> Problem:
    """Returns the warning for bodies that are copies of each other, in one place."""
    first, second = copies[:2]
    others = f" and {len(copies) - 2:,} more" if len(copies) > 2 else ""
    effect = "so they push each other apart"
    if len(copies) > MOST_SIMULATED:
        effect = (
            f"so only the first {MOST_SIMULATED} are simulated, and the rest stay where they are"
        )
    return Problem(
        second.name,
        f'body "{second.name}"{others} {"are" if others else "is"} in the same place as "{first.name}", '
        f"{effect}; delete the copies, or move them apart",
    )


def fixed_exits(seats: Iterable[SeatSettings], moving: Container[str]) -> Iterator[Problem]:
    """Yields a warning for each seat on a `moving` body whose exit is fixed in the world."""
    for seat in seats:
        place = seat.restore_reference
        used = seat.restore_mode in ("reference", "exit_point")
        if used and place and place.body is None and (seat.parent_space or seat.body) in moving:
            yield Problem(
                seat.name,
                f'seat "{seat.name}" moves, but its exit is fixed in the world; if the exit should '
                f'go along, put it on "{seat.body}"',
            )


def _far_bodies(scenario: Scenario) -> Iterator[Problem]:
    center = scenario.center()
    far = [
        body
        for body in scenario.bodies
        if body.motion == "dynamic" and math.dist(body.position, center) > PRECISE_RANGE
    ]
    if far:
        others = f" (and {len(far) - 1} more)" if len(far) > 1 else ""
        yield Problem(
            far[0].name,
            f'body "{far[0].name}"{others} is over {PRECISE_RANGE:g} m from the middle of the '
            "simulation, where slow motion is imprecise; simulate distant parts separately",
        )


def _late_cues(scenario: Scenario) -> Iterator[Problem]:
    world = scenario.world
    for cue in scenario.cues:
        if world.tick_at(cue.time) > world.last_tick:
            yield Problem(
                cue.subject,
                f'the {cue_label(cue.do).lower()} cue for "{cue.subject}" comes after the '
                "end, so it never happens; "
                "move it earlier or lengthen the run",
            )


def _empty_pushes(scenario: Scenario) -> Iterator[Problem]:
    pushes = (cue for cue in scenario.cues if cue.do == "push" and not any(cue.impulse or ()))
    for name in dict.fromkeys(cue.subject for cue in pushes):
        yield Problem(
            name, f'a push cue for "{name}" has no impulse, so it does nothing; set its Impulse'
        )


def _idle_drives(scenario: Scenario) -> Iterator[Problem]:
    for socket in scenario.sockets:
        is_idle = socket.is_driven and socket.connection_type not in ONE_AXIS_TYPES
        if is_idle and socket.polarity != "female":
            yield Problem(
                socket.name,
                f'the motor, spring and friction of socket "{socket.name}" do nothing on a '
                f"{socket.connection_type} joint; make it a hinge or a slider, or turn them off",
            )


def _cut_sections(scenario: Scenario) -> Iterator[Problem]:
    for rail in scenario.rails:
        for section in rail.sections:
            if not rail.closed and section.end > rail.curve.length + 0.01:
                yield Problem(
                    rail.name,
                    f'rail "{rail.name}" ends at {rail.curve.length:.5g} m, which cuts short '
                    f"{section.label}; move the section's end back",
                )
