"""Who and what a one-click cue is for: the selection or, where there is no choice, the scene."""

from __future__ import annotations

from typing import Any

from ...core.errors import RefusedError
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot


def roles(context: Any, action: str, fresh: bool = True) -> tuple[str, str]:
    """The names of the subject and the target."""
    snapshot = SceneSnapshot(context.scene, context.view_layer, fresh)
    selected = _selected(context, snapshot)
    if action == "SIT":
        seat = _one(snapshot, selected, Kind.SEAT, "place one first")
        return _one(
            snapshot, selected, Kind.CHARACTER, "use Make Character, or add a Mannequin"
        ).name, seat.name
    if action == "DETACH":
        sitter = _last_sitter(snapshot, selected)
        return (sitter or _one(snapshot, selected, Kind.CHARACTER, "seat one first")).name, ""
    return _one(snapshot, selected, Kind.GRABBER, "use Make Grabber first").name, ""


def player(context: Any, fresh: bool = True) -> ObjectInstance:
    snapshot = SceneSnapshot(context.scene, context.view_layer, fresh)
    return _one(snapshot, _selected(context, snapshot), Kind.CHARACTER, "add a Mannequin first")


def selected_of(context: Any, snapshot: SceneSnapshot, kind: Kind) -> list[ObjectInstance]:
    return _standing_for(_selected(context, snapshot), kind)


def _selected(context: Any, snapshot: SceneSnapshot) -> list[ObjectInstance]:
    objects = sorted(context.selected_objects, key=lambda obj: obj != context.active_object)
    return [item for obj in objects if (item := snapshot.items.find(obj))]


def _standing_for(selected: list[ObjectInstance], kind: Kind) -> list[ObjectInstance]:
    """A click on a rider lands on its skin, and a pin stands for its seat."""
    return [
        found for item in selected if (found := item if item.kind == kind else item.nearest(kind))
    ]


def _one(
    snapshot: SceneSnapshot, selected: list[ObjectInstance], kind: Kind, advice: str
) -> ObjectInstance:
    noun = kind.noun
    if found := _standing_for(selected, kind):
        return found[0]
    every, chosen = snapshot.of_kind(kind), set(selected)
    if not every:
        raise RefusedError(f"the scene has no {noun}; {advice}")
    owners = chosen | {owner for item in selected if (owner := item.nearest(*ACTOR_KINDS))}
    under = (
        [item for item in every if owners.intersection(item.ancestors())]
        if len(every) > 1
        else every
    )
    if len(under) != 1:
        raise RefusedError(f"there is more than one {noun}; select the one that you mean")
    return under[0]


def _last_sitter(snapshot: SceneSnapshot, selected: list[ObjectInstance]) -> ObjectInstance | None:
    if _standing_for(selected, Kind.CHARACTER):
        return None
    scene, seats = snapshot.scene, {item.obj for item in selected if item.kind == Kind.SEAT}
    cues = [
        cue
        for cue in scene.hitchpoint.cues
        if cue.action == "SIT"
        and cue.target in seats
        and cue.subject
        and cue.frame <= scene.frame_current
    ]
    return snapshot.items.find(max(cues, key=lambda cue: cue.frame).subject) if cues else None
