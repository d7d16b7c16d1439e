"""Problems between sockets."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...core.errors import InvalidValueError
from ...core.math.transform import Pose
from ...core.recording.event_text import centimetres
from ..editing import moving, snapping
from ..reading.socket_pairs import Fit, Plug, near_fits, plugs_of
from ..scene.snapshot import Survey
from .finding import Finding, Fix, fix_for, setter
from .overlap import overlap

# Sockets further apart than this (m), or turned further, weren't meant to be built mated.
_NEARLY, _NEARLY_ANGLE, _OPPOSITE = 0.05, 30.0, 150.0


def check(survey: Survey) -> Iterator[Finding]:
    plugs = plugs_of(survey)
    misspelt = list(_spellings(plugs))
    yield from misspelt
    yield from _lonely(plugs, {_folded(finding.other) for finding in misspelt})
    at_start = survey.scene.frame_current == survey.scene.frame_start
    moves = functools.cache(lambda body: body.may_move())
    fits = list(near_fits([p for p in plugs if at_start or not moves(p.body)], _NEARLY))
    mated = {end for fit in fits if fit.is_seated for end in fit}
    joined = set()
    for fit in fits:
        bodies = frozenset(end.body for end in fit)
        if fit.connects and bodies not in joined:
            joined.add(bodies)
            yield from _overlapping(survey, fit)
        elif fit.is_seated and not fit.connects and _is_simulated(fit):
            yield _nearly(survey, fit)
        elif not mated & set(fit) and not any(end.settings.attraction for end in fit):
            if fit.lean > _OPPOSITE and fit.least("rotation_tolerance") < fit.lean:
                mated |= set(fit)
                yield _opposite(survey, fit)
            elif fit.angle <= max(_NEARLY_ANGLE, fit.least("rotation_tolerance")) or fit.touches:
                mated |= set(fit)
                yield _nearly(survey, fit)


def _is_simulated(fit: Fit) -> bool:
    return any(end.body.settings.motion == "DYNAMIC" for end in fit)


def _folded(name: str) -> str:
    return "".join(name.split()).casefold()


def _spellings(plugs: list[Plug]) -> Iterator[Finding]:
    counts: dict[str, Counter[str]] = {}
    for plug in plugs:
        counts.setdefault(_folded(plug.settings.type), Counter())[plug.settings.type] += 1
    for plug in plugs:
        own = plug.settings.type
        spellings = counts[_folded(own)].items()
        usual = min(
            spellings,
            key=lambda each: (-each[1], each[0] != each[0].strip(), not each[0].islower()),
        )[0]
        if own != usual:
            message = (
                f'{plug.item.label} has the type "{own}", which differs from "{usual}" only in case or '
                "spaces, so they won't mate; spell them alike"
            )
            fix = setter(plug.item, f'Change to "{usual}"', type=usual)
            yield Finding("TYPE_SPELLING", plug.item.name, message, fix, usual)


def _lonely(plugs: list[Plug], explained: set[str]) -> Iterator[Finding]:
    by_type: dict[str, list[Plug]] = {}
    bodies: dict[tuple[str, bool], set[object]] = {}
    for plug in plugs:
        by_type.setdefault(plug.settings.type, []).append(plug)
        bodies.setdefault((plug.settings.type, plug.is_male), set()).add(plug.body)
    for name, alike in by_type.items():
        for plug in alike if _folded(name) not in explained else ():
            others = bodies.get((name, not plug.is_male), set())
            if len(others) > (plug.body in others):
                continue
            wanted = "female" if plug.is_male else "male"
            message = (
                f"{plug.item.label} has no possible partner: no other body has a {wanted} socket "
                f'of type "{name}"'
            )
            pair = len(alike) == 2 and alike[0].body is not alike[1].body
            fix = (
                setter(plug.item, f"Make It {wanted.title()}", polarity=wanted.upper())
                if pair
                else None
            )
            yield Finding("NO_PARTNER", plug.item.name, message + "; add one", fix)


def _looser_first(fit: Fit) -> tuple[Plug, Plug]:
    """The end that is the likelier one to move, then the other."""
    first, second = sorted(
        fit, key=lambda end: (end.body.settings.motion != "DYNAMIC", end.body.may_move())
    )
    return first, second


def _nearly(survey: Survey, fit: Fit) -> Finding:
    mover, anchor = _looser_first(fit)
    message = (
        f'{mover.item.label} nearly mates with "{anchor.item.name}": they are '
        f"{centimetres(round(fit.distance, 4))} and {fit.angle:.0f}° apart, and need "
        f"{centimetres(fit.least('position_tolerance'))} and {fit.least('rotation_tolerance'):.3g}°"
    )
    fix = fix_for(
        mover.body.outermost, "Snap Together", lambda context: snapping.snap(survey, mover, anchor)
    )
    return Finding("NEARLY_MATED", mover.item.name, message, fix, anchor.item.name)


def _opposite(survey: Survey, fit: Fit) -> Finding:
    male, female = fit
    message = (
        f'{female.item.label} faces the opposite way to "{male.item.name}"; mated sockets point '
        "the same way, so flip one"
    )

    def flip(context: Any) -> None:
        turned = Pose(female.pose.position, male.pose.rotation)
        moving.carry(survey, [female.item], turned @ female.pose.inverse())

    fix = (
        None if female.item.instancer else fix_for(female.item, f'Flip "{female.item.name}"', flip)
    )
    return Finding("OPPOSITE", female.item.name, message, fix, male.item.name)


def _overlapping(survey: Survey, fit: Fit) -> Iterator[Finding]:
    male, female = fit
    layers = (end.body.settings.layers for end in fit)
    if not (
        male.settings.collision and _is_simulated(fit) and any(map(min, zip(*layers, strict=True)))
    ):
        return
    try:
        found = overlap(survey, male.body, female.body)
    except InvalidValueError:  # Its shape can't be fitted just now, which is told elsewhere.
        return
    if found:
        message = (
            f'"{male.body.name}" and "{female.body.name}" overlap when mated, which loads their '
            f"joint; turn off collision on {male.item.label}, or move it"
        )
        fix: Fix | None = setter(male.item, "Turn Off Collision", collision=False)
        yield Finding("OVERLAP", male.item.name, message, fix, female.item.name)
