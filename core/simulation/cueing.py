"""Carries out cues, and the reaches that start ahead of them."""

from __future__ import annotations

import contextlib
import functools
from typing import Any, NamedTuple

from ..errors import RefusedError, StaleError
from ..physics.engine import guarded
from ..scenario.cues import ACTIONS, REACH_EASE, Cue
from ..scenario.model import Scenario
from .characters.character import Character
from .grabs.hand import Hand
from .world import World


class Lead(NamedTuple):
    """The start of a hand's reach, `duration` seconds ahead of its cue."""

    cue: Cue
    duration: float


def cues_by_tick(scenario: Scenario) -> dict[int, list[Cue | Lead]]:
    """Returns what is due at each tick: the cues in the scenario's order, and then the leads."""
    world, due = scenario.world, dict[int, list[Cue | Lead]]()
    for cue in scenario.cues:
        due.setdefault(world.tick_at(cue.time), []).append(cue)
    hands = {grabber.name for grabber in scenario.grabbers if grabber.is_hand}
    busy_until: dict[str, int] = {}
    for cue in sorted(scenario.cues, key=lambda each: world.tick_at(each.time)):
        used = {cue.subject, cue.target or ""} if cue.do == "give" else {cue.subject}
        if used.isdisjoint(hands):
            continue
        tick, ease = world.tick_at(cue.time), REACH_EASE if cue.ease is None else cue.ease
        start = max(tick - round(ease * world.rate), *(busy_until.get(name, 0) for name in used))
        is_aimed = cue.do == "throw" and (cue.target or cue.position)
        if start < tick and (is_aimed or cue.do in ("grab", "give", "put_down")):
            due.setdefault(start, []).append(Lead(cue, (tick - start) / world.rate))
        busy_until |= dict.fromkeys(used, tick)
    return due


def carry_out(world: World, cue: Cue | Lead) -> None:
    """Carries out a cue. One that can't be done becomes a `refused` event, and the run goes on."""
    if isinstance(cue, Lead):
        _begin(world, *cue)
        return
    context = world.context
    subject = context.entities[cue.subject]
    if isinstance(subject, Character) and subject.is_busy and _can_wait(cue):
        subject.waiting.append(functools.partial(carry_out, world, cue))
        return
    with (
        context.callbacks.deferred(),
        guarded(f'carrying out the {cue.do} cue for "{cue.subject}"'),
    ):
        try:
            # Parting or destroying a socket can be repeated harmlessly.
            harmless = subject.noun == "socket" and cue.do in ("disconnect", "destroy")
            if not (subject.is_valid or harmless):
                raise StaleError(f"{subject.label} has been destroyed")
            _act(world, subject, cue)
        except RefusedError as error:
            context.emit("refused", cue.subject, cue.target, do=cue.do, reason=str(error))
            if isinstance(subject, Hand) and subject.is_valid:
                subject.recover()
        world.follow_poses()


def _begin(world: World, cue: Cue, duration: float) -> None:
    subject = world.context.entities[cue.subject]
    options = {name: value for name in ("target", "position") if (value := getattr(cue, name))}
    # The cue is tried in its own time, and says then if it still can't be done.
    with guarded(f'reaching with "{cue.subject}"'), contextlib.suppress(RefusedError):
        if subject.is_valid:
            getattr(subject, f"begin_{cue.do}")(duration, **options)


def _act(world: World, subject: Any, cue: Cue) -> None:
    """Calls the subject's method that has the action's name or, to sit, the seat's `enter`."""
    options = cue.options
    if cue.do == "sit":
        seat: Any = world.context.entities[cue.target] if cue.target else None
        (seat or world.nearest_seat(subject)).enter(subject, **options)
    elif cue.do == "attach":
        subject.attach(cue.target, **options)
    else:
        if ACTIONS[cue.do].targets:
            options["target"] = cue.target
        if isinstance(subject, Hand) and "ease" in ACTIONS[cue.do].takes:
            options["ease"] = 0.0  # Its lead has done the reaching.
        getattr(subject, cue.do)(**options)


def _can_wait(cue: Cue) -> bool:
    """Returns whether a cue waits for a character who is getting in, out or up, or cuts that short."""
    is_sudden = cue.do in ("attach", "sit", "detach", "destroy")
    is_sudden |= cue.do == "ragdoll" and cue.value is not False
    return not is_sudden or bool(cue.approach or cue.step_out)
