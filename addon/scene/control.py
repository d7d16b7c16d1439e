"""Refuses what would be drawn in one place and simulated in another."""

from __future__ import annotations

import graphlib
from collections.abc import Iterator
from typing import Any

from ...core.errors import InvalidValueError
from ...core.scenario.kinds import Kind
from ..blender.animation import TRANSFORM_PATHS
from ..blender.preview_parts import is_ours
from .instances import ObjectInstance, ObjectInstances

# The ends of sentences that both a bake and the list of problems say.
NO_BODY = "isn't under a body, so it is left out; parent it to one"
IGNORED_ANIMATION = "is {}, so its animation is ignored; set its Motion to Kinematic to follow it"


def is_simulated(item: ObjectInstance) -> bool:
    return item.kind == Kind.CHARACTER or (
        item.kind == Kind.BODY and item.settings.motion == "DYNAMIC"
    )


def carrier_of(item: ObjectInstance) -> ObjectInstance | None:
    """The simulated ancestor that it goes along with, if it isn't simulated itself."""
    return None if is_simulated(item) else next(filter(is_simulated, item.ancestors()), None)


def check_control(item: ObjectInstance, items: ObjectInstances) -> None:
    """For a body or a character."""
    rigid, carrier = item.obj.rigid_body, carrier_of(item)
    if is_simulated(item) and rigid and rigid.type == "ACTIVE" and not rigid.kinematic:
        raise InvalidValueError(
            f"{item.label} is also an active Blender rigid body, which would override the "
            "preview; convert it under Problems, or remove that in the Physics tab"
        )
    if carrier and carrier.kind == Kind.CHARACTER:
        raise InvalidValueError(
            f"{item.label} is {item.settings.motion.lower()}, but its parent, {carrier.label}, can't "
            "carry a body. Clear its parent, or set its kind to None to make it a part"
        )
    if not is_simulated(item) and (leader := simulated_leader(item, items)):
        raise InvalidValueError(
            f"{item.label} follows {leader.label} by a constraint or driver, but animation is read "
            "before the simulation moves that. Parent it to a dynamic body instead, or join them with sockets"
        )


def simulated_leader(item: ObjectInstance, items: ObjectInstances) -> ObjectInstance | None:
    """Something simulated, other than what carries it, on which its motion depends."""
    carrier, pending, seen = carrier_of(item), [item.obj], {item.obj}
    for obj in pending:
        found = items.find(obj, item)
        if found and found is not item and is_simulated(found):
            if found is not carrier:
                return found
            continue
        fresh = {obj.parent, *_targets(obj), *_watched(obj)} - seen - {None}
        seen |= fresh
        pending += sorted(fresh, key=lambda each: each.name)
    return None


def _constraints(owner: Any) -> Iterator[Any]:
    return (each for each in owner.constraints if not (each.mute or is_ours(each)))


def _targets(obj: Any) -> Iterator[Any]:
    for owner in (obj, *(obj.pose.bones if obj.pose else ())):
        for constraint in _constraints(owner):
            for holder in (constraint, *getattr(constraint, "targets", ())):
                yield getattr(holder, "target", None)


def _watched(obj: Any) -> Iterator[Any]:
    """By the drivers of its transform, as far as they see the preview."""
    for curve in obj.animation_data.drivers if obj.animation_data else ():
        for variable in (
            curve.driver.variables if curve.data_path.startswith(TRANSFORM_PATHS) else ()
        ):
            for target in variable.targets:
                own = target.transform_space == "TRANSFORM_SPACE" or variable.type == "SINGLE_PROP"
                if getattr(target.id, "id_type", "") == "OBJECT" and (
                    not own or target.data_path.startswith("matrix")
                ):
                    yield target.id


def check_no_cycle(ours: list[ObjectInstance]) -> None:
    """Blender breaks a cycle where it likes, so each frame would depend on the one seen before it."""
    graph: dict[Any, set[Any]] = {}
    pending = [item.obj for item in ours]
    while pending:
        obj = pending.pop()
        if obj not in graph:
            # Through a bone there may be no cycle at all.
            whole = (each for each in _constraints(obj) if not getattr(each, "subtarget", ""))
            parent = obj.parent if obj.parent_type != "BONE" else None
            graph[obj] = {parent, *(getattr(each, "target", None) for each in whole)} - {None, obj}
            pending += graph[obj]
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        names = " and ".join(sorted({f'"{obj.name}"' for obj in error.args[1]}))
        raise InvalidValueError(
            f"{names} depend on each other by parents or constraints; remove one of those"
        ) from None
