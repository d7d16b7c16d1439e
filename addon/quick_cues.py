"""Who and what a one-click cue is for: the selection or, where there is no choice, the scene."""

from __future__ import annotations

from typing import Any

from ..core.errors import RefusedError
from .properties.objects import noun_of
from .reading.items import Item
from .reading.survey import Survey


def roles(context: Any, action: str, fresh: bool = True) -> tuple[str, str]:
    """The names of the subject and the target."""
    survey = Survey(context.scene, context.view_layer, fresh)
    objects = sorted(context.selected_objects, key=lambda obj: obj != context.active_object)
    selected = [item for obj in objects if (item := survey.items.find(obj))]
    if action == "SIT":
        seat = _one(survey, selected, "SEAT", "place one first")
        return _one(
            survey, selected, "CHARACTER", "use Make Character, or add a Mannequin"
        ).name, seat.name
    if action == "DETACH":
        sitter = _last_sitter(survey, selected)
        return (sitter or _one(survey, selected, "CHARACTER", "seat one first")).name, ""
    return _one(survey, selected, "GRABBER", "use Make Grabber first").name, ""


def _one(survey: Survey, selected: list[Item], kind: str, advice: str) -> Item:
    noun = noun_of(kind)
    # A click on a rider lands on its skin, and a pin stands for its seat.
    for item in selected:
        if found := item if item.kind == kind else item.nearest(kind):
            return found
    every, chosen = survey.of_kind(kind), set(selected)
    if not every:
        raise RefusedError(f"the scene has no {noun}; {advice}")
    owners = chosen | {owner for item in selected if (owner := item.nearest("BODY", "CHARACTER"))}
    under = (
        [item for item in every if owners.intersection(item.ancestors())]
        if len(every) > 1
        else every
    )
    if len(under) != 1:
        raise RefusedError(f"there is more than one {noun}; select the one that you mean")
    return under[0]


def _last_sitter(survey: Survey, selected: list[Item]) -> Item | None:
    if any(item.kind == "CHARACTER" or item.nearest("CHARACTER") for item in selected):
        return None
    scene, seats = survey.scene, {item.obj for item in selected if item.kind == "SEAT"}
    cues = [
        cue
        for cue in scene.hitchpoint.cues
        if cue.action == "SIT"
        and cue.target in seats
        and cue.subject
        and cue.frame <= scene.frame_current
    ]
    return survey.items.find(max(cues, key=lambda cue: cue.frame).subject) if cues else None
