"""Who and what a one-click cue is for: the selection or, where there is no choice, the scene."""

from __future__ import annotations

from bpy.types import Context

from ...core.errors import RefusedError
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ..properties.objects import is_hand
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot


def roles(context: Context, action: str, fresh: bool = True) -> tuple[str, str]:
    """Returns the names of a one-click cue's subject and target, or refuses if they are unclear."""
    snapshot = SceneSnapshot(context.scene, context.view_layer, fresh)
    selected = selection(context, snapshot)
    if action == "SIT":
        seat = the_one(snapshot, selected, Kind.SEAT, "place one first")
        rider = the_one(
            snapshot, selected, Kind.CHARACTER, "use Make Character, or add a Mannequin"
        )
        return rider.name, seat.name
    if action == "DETACH":
        seated = _last_rider(snapshot, selected)
        return (seated or the_one(snapshot, selected, Kind.CHARACTER, "seat one first")).name, ""
    if action == "RAGDOLL":
        return the_one(snapshot, selected, Kind.CHARACTER, "use Make Character first").name, ""
    return the_one(snapshot, selected, Kind.GRABBER, "use Make Grabber first").name, ""


def player(context: Context, fresh: bool = True) -> ObjectInstance:
    """Returns the character to play: the selected one, or the only one."""
    snapshot = SceneSnapshot(context.scene, context.view_layer, fresh)
    return the_one(snapshot, selection(context, snapshot), Kind.CHARACTER, "add a Mannequin first")


def selected_of(context: Context, snapshot: SceneSnapshot, kind: Kind) -> list[ObjectInstance]:
    """Returns the selected entities of a kind, and those that a selected object is under."""
    return standing_for(selection(context, snapshot), kind)


def selection(context: Context, snapshot: SceneSnapshot) -> list[ObjectInstance]:
    """Returns the selected objects, the active one first."""
    objects = sorted(context.selected_objects, key=lambda obj: obj != context.active_object)
    return [item for obj in objects if (item := snapshot.items.find(obj))]


def standing_for(selected: list[ObjectInstance], kind: Kind) -> list[ObjectInstance]:
    """Returns the entities that a selection means: a skin its rider, for one, or a pin its seat."""
    found = (item if item.kind == kind else item.nearest(kind) for item in selected)
    return [item for item in found if item]


def the_one(
    snapshot: SceneSnapshot, selected: list[ObjectInstance], kind: Kind, advice: str
) -> ObjectInstance:
    """Returns the one entity of a kind that is meant. `advice` is for a scene that has none."""
    noun = kind.noun
    if found := standing_for(selected, kind):
        return found[0]
    every = snapshot.of_kind(kind)
    every = [item for item in every if not is_hand(item.obj)] or every  # Hands are chosen for it.
    if not every:
        raise RefusedError(f"the scene has no {noun}; {advice}")
    if len(every) == 1:
        return every[0]
    owners = {*selected, *(item.nearest(*ACTOR_KINDS) for item in selected)}
    under = [item for item in every if owners.intersection(item.ancestors())]
    if len(under) != 1:
        raise RefusedError(f"there is more than one {noun}; select the one that you mean")
    return under[0]


def _last_rider(snapshot: SceneSnapshot, selected: list[ObjectInstance]) -> ObjectInstance | None:
    """Returns whoever was last cued into a selected seat, unless a character is selected."""
    if standing_for(selected, Kind.CHARACTER):
        return None
    scene = snapshot.scene
    seats = {item.obj for item in selected if item.kind == Kind.SEAT}
    sits = (cue for cue in scene.hitchpoint.cues if cue.action == "SIT" and cue.target in seats)
    cues = [cue for cue in sits if cue.subject and cue.frame <= scene.frame_current]
    return snapshot.items.find(max(cues, key=lambda cue: cue.frame).subject) if cues else None
