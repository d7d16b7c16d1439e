"""Refuses what would be drawn in one place and simulated in another."""

from __future__ import annotations

import graphlib
from collections.abc import Iterator

import numpy as np
from bpy.types import Constraint, Object, PoseBone, Scene

from ...core.errors import InvalidValueError
from ...core.scenario.kinds import Kind
from ..blender.animation import TRANSFORM_PATHS, all_curves
from ..blender.preview_parts import is_ours, is_preview_driver, with_bones
from .applied import applied_curves
from .instances import ObjectInstance, ObjectInstances

# How far the hips may stray in a clip that is in place, as a factor of the height.
HIPS_SLACK = 0.3
# The ends of sentences that both a bake and the list of problems say.
NO_BODY = "isn't under a body, so it is left out; parent it to one"
IGNORED_ANIMATION = "is {}, so its animation is ignored; set its Motion to Kinematic to follow it"
KEYED_CAR = (
    "is also keyed, but a train moves its cars itself; clear its keys and constraints and those of "
    "its parents, or take it out of the train"
)
IGNORED_TRAVEL = (
    "is simulated, so the simulation ignores where its animation takes it (its bones still play); "
    "set its Control to Auto to follow that"
)


def is_simulated(item: ObjectInstance) -> bool:
    """Returns whether the simulation moves it: a character, a dynamic body, or a train's car."""
    return is_dynamic(item) or item.kind == Kind.CHARACTER or is_car(item)


def is_car(item: ObjectInstance) -> bool:
    """Returns whether it is a body that a train moves."""
    return item.train is not None and item.kind == Kind.BODY


def is_dynamic(item: ObjectInstance) -> bool:
    """Returns whether it is a dynamic body."""
    return item.kind == Kind.BODY and item.settings.motion == "DYNAMIC"


def handed_over(scene: Scene, items: ObjectInstances) -> set[ObjectInstance]:
    """Returns the kinematic bodies that a cue makes dynamic, and those in the instances that one names."""
    cues = scene.hitchpoint.cues if scene.is_property_set("hitchpoint") else ()
    named = {
        (cue.subject, cue.subject_part)
        for cue in cues
        if cue.action == "MAKE_DYNAMIC" and not cue.mute
    }
    bodies = (item for item in items.ours if item.kind == Kind.BODY) if named else ()
    return {
        item
        for item in bodies
        if item.settings.motion == "KINEMATIC"
        and named & {(item.outermost.obj, part) for part in ("", item.name.partition("/")[2])}
    }


def is_keyed(item: ObjectInstance) -> bool:
    """Returns whether an object, or a parent that isn't simulated, has transform keys that differ."""
    for each in (item, *item.ancestors()):
        if each is not item and is_simulated(each):
            break
        for curve in set(all_curves(each.obj)) - applied_curves(each.obj):
            if curve.data_path.startswith(TRANSFORM_PATHS) and not curve.mute:
                keys = np.empty(len(curve.keyframe_points) * 2, np.float32)
                curve.keyframe_points.foreach_get("co", keys)
                if len(keys) and np.ptp(keys[1::2]) > 1e-6:
                    return True
    return False


def carrier_of(item: ObjectInstance) -> ObjectInstance | None:
    """Returns the simulated ancestor that it goes along with, if it isn't simulated itself."""
    return None if is_simulated(item) else next(filter(is_simulated, item.ancestors()), None)


def check_control(item: ObjectInstance, items: ObjectInstances) -> None:
    """Refuses a body or character that Blender and the simulation would move differently."""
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


def may_pose_itself(armature: Object) -> bool:
    """Returns whether anything could animate a rig's bones."""
    if any(not is_preview_driver(curve) for curve in all_curves(armature)):
        return True
    return any(target != armature for target in _targets(armature, by_bones=True))


def simulated_leader(
    item: ObjectInstance, items: ObjectInstances, by_bones: bool = True
) -> ObjectInstance | None:
    """Returns something simulated, other than its carrier, on which its motion depends.

    Without `by_bones`, what only its own bones follow doesn't count.
    """
    carrier = carrier_of(item)
    pending, seen = [item.obj], {item.obj}
    for obj in pending:
        found = items.find(obj, item)
        if found and found is not item and is_simulated(found):
            if found is not carrier:
                return found
            continue
        targets = _targets(obj, by_bones or obj != item.obj)
        fresh = set(filter(None, (obj.parent, *targets, *_watched(obj)))) - seen
        seen |= fresh
        pending += sorted(fresh, key=lambda each: each.name)
    return None


def _constraints(owner: Object | PoseBone) -> Iterator[Constraint]:
    return (each for each in owner.constraints if not (each.mute or is_ours(each)))


def _targets(obj: Object, by_bones: bool) -> Iterator[Object]:
    for owner in with_bones(obj) if by_bones else (obj,):
        for constraint in _constraints(owner):
            pointers = (constraint, *getattr(constraint, "targets", ()))
            yield from filter(None, (getattr(each, "target", None) for each in pointers))


def _watched(obj: Object) -> Iterator[Object]:
    """Yields the objects whose previewed transforms are read by the drivers of this one's."""
    curves = obj.animation_data.drivers if obj.animation_data else ()
    drivers = (curve.driver for curve in curves if curve.data_path.startswith(TRANSFORM_PATHS))
    for variable in (each for driver in drivers if driver for each in driver.variables):
        for target in variable.targets:
            own = target.transform_space == "TRANSFORM_SPACE" or variable.type == "SINGLE_PROP"
            if isinstance(target.id, Object) and (not own or target.data_path.startswith("matrix")):
                yield target.id


def check_no_cycle(ours: list[ObjectInstance]) -> None:
    """Refuses objects that depend on each other by parents or constraints.

    Blender breaks a cycle where it likes, so each frame would depend on the one seen before it.
    """
    graph: dict[Object, set[Object]] = {}
    pending = [item.obj for item in ours]
    while pending:
        obj = pending.pop()
        if obj not in graph:
            # Through a bone there may be no cycle at all.
            whole = (each for each in _constraints(obj) if not getattr(each, "subtarget", ""))
            parent = obj.parent if obj.parent_type != "BONE" else None
            leaders = (parent, *(getattr(each, "target", None) for each in whole))
            graph[obj] = set(filter(None, leaders)) - {obj}
            pending += graph[obj]
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        names = " and ".join(sorted({f'"{obj.name}"' for obj in error.args[1]}))
        raise InvalidValueError(
            f"{names} depend on each other by parents or constraints; remove one of those"
        ) from None
