"""The constraints that tie objects and bones to their proxies: making, finding and removing them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, ActionConstraint, Constraint, Driver, Object, PoseBone, Scene

from ..blender.preview_parts import (
    CONSTRAINT_NAME,
    PROXY_MARK,
    is_preview_driver,
    previewed,
    source_of,
)

# On the target of a bone, or of an animated character: how much it holds that, and whether the object
# had animation data of its own. Bones that come in and out together have one weight, on a parent that
# their targets share. With no weight, the hold is complete.
WEIGHT, HAD_ANIMATION = "weight", "had_animation"
SPACE = (
    "space"  # On a bone's proxy: the space that it poses the bone in. Without it, the armature's.
)
SPAN = "span"  # On a crowd's clock: the frames at which its X is 0 and 1.


Owner = Object | PoseBone


class Link(NamedTuple):
    """A constraint that is to be made."""

    owner: Owner
    type: str
    target: Object
    action: Action | None = None  # For a body in a crowd, whose target is only the crowd's clock.


def had_animation(armature: Object) -> bool:
    """Returns whether an object has animation data, apart from our own drivers."""
    for _, constraint in previewed([armature]):
        if constraint.target and HAD_ANIMATION in constraint.target:
            return bool(constraint.target[HAD_ANIMATION])
    return armature.animation_data is not None


def weight_holder(target: Object) -> Object | None:
    """Returns the proxy that has the weight of a constraint's target, or None if that is always 1."""
    lineage = filter(None, (target, target.parent))
    return next((each for each in lineage if each.get(WEIGHT) is not None), None)


def link(wanted: Iterable[Link]) -> None:
    """Makes the constraints, and leaves each owner's active one active."""
    first: dict[str, Any] = {}
    constraint: Any  # Its class depends on its type.
    for owner, type, proxy, action in wanted:
        active = owner.constraints.active
        if type in first:
            # Naming a constraint searches the whole file, and copying one doesn't.
            constraint = owner.constraints.copy(first[type])
        else:
            constraint = first[type] = owner.constraints.new(type)  # type: ignore[arg-type]
            suffix = " Position" if type == "COPY_LOCATION" else ""
            constraint.name = CONSTRAINT_NAME + suffix
            constraint.show_expanded = False
            if type == "COPY_SCALE":
                constraint.use_offset = True
            if type == "ACTION":
                _follow_clock(constraint, proxy)
        constraint.target = proxy
        if action:
            constraint.action = action
            constraint.action_slot = action.slots[0]
        if isinstance(owner, PoseBone):
            constraint.owner_space = proxy.get(SPACE, "POSE")
        if weight_holder(proxy):
            _drive_influence(constraint, proxy)
        if active:
            owner.constraints.active = active


def _follow_clock(constraint: ActionConstraint, clock: Object) -> None:
    constraint.mix_mode, constraint.transform_channel = "REPLACE", "LOCATION_X"
    constraint.owner_space = constraint.target_space = "WORLD"
    constraint.min, constraint.max = 0, 1
    constraint.frame_start, constraint.frame_end = clock[SPAN]


def _drive_influence(constraint: Constraint, proxy: Object) -> None:
    """Drives a constraint's influence by its proxy's weight.

    Keys would go in the artist's action. An average needs no Python, so it runs in any file.
    """
    driver: Driver = constraint.driver_add("influence").driver  # type: ignore[union-attr, assignment]
    driver.type = "AVERAGE"
    source = driver.variables.new().targets[0]
    source.id, source.data_path = weight_holder(proxy), f'["{WEIGHT}"]'


def unlink(links: Iterable[tuple[Owner, Any]]) -> None:
    """Removes constraints, and any animation data that was there only for their drivers."""
    bare = set()
    for owner, constraint in links:
        if owner != owner.id_data or _is_driven(owner.id_data, constraint):
            constraint.driver_remove("influence")
            if constraint.target and not constraint.target.get(HAD_ANIMATION, True):
                bare.add(owner.id_data)
        active = owner.constraints.active
        keep = active if active != constraint else None
        owner.constraints.remove(constraint)
        if keep:
            owner.constraints.active = keep
    for obj in bare:
        data = obj.animation_data
        if data and not (data.action or data.drivers or data.nla_tracks):
            obj.animation_data_clear()


@contextmanager
def drivers_set_aside(objects: Iterable[Object]) -> Iterator[None]:
    """Takes away, for a while, the animation data that objects have only for our drivers."""
    driven = [
        (owner.id_data, constraint)
        for owner, constraint in previewed(filter(_has_only_our_drivers, objects))
        if constraint.target and _is_driven(owner.id_data, constraint)
    ]
    try:
        for obj, _ in driven:
            obj.animation_data_clear()
        yield
    finally:
        for obj, constraint in driven:
            if not _is_driven(obj, constraint):
                _drive_influence(constraint, constraint.target)


def _has_only_our_drivers(obj: Object) -> bool:
    data = obj.animation_data
    if not data or data.action or data.nla_tracks or not obj.is_editable or obj.override_library:
        return False
    return all(map(is_preview_driver, data.drivers)) and not had_animation(obj)


def _is_driven(obj: Object, constraint: Constraint) -> bool:
    data = obj.animation_data
    return bool(data and data.drivers.find(constraint.path_from_id("influence")))


def links_of(scene: Scene) -> list[tuple[Owner, Any]]:
    """Returns our constraints in a scene, and on deleted objects that a cue's pointer keeps alive."""
    elsewhere = {obj for other in bpy.data.scenes if other != scene for obj in other.objects}
    elsewhere -= set(scene.objects)
    objects = [obj for obj in bpy.data.objects if obj.is_editable and obj not in elsewhere]
    return [
        (owner, constraint)
        for owner, constraint in previewed(objects)
        if not (owner.id_data.override_library and constraint.is_override_data)
    ]


def remove_unused_proxies() -> None:
    """Deletes the proxies and actions that no constraint plays."""
    used, played = set(), set()
    for _, constraint in previewed(bpy.data.objects):
        played.add(source_of(constraint))
        proxy = constraint.target
        while proxy:
            used.add(proxy)
            proxy = proxy.parent
    used |= played | {proxy.animation_data.action for proxy in used if proxy.animation_data}
    ours = (block for block in (*bpy.data.objects, *bpy.data.actions) if PROXY_MARK in block)
    bpy.data.batch_remove([block for block in ours if block not in used and not block.library])


def outdate_others(scene: Scene, objects: set[Object]) -> None:
    """Marks as out of date the bakes of other scenes that have any of these objects.

    An object has one preview, however many scenes it is in.
    """
    for other in bpy.data.scenes:
        used = other != scene and other.is_editable and other.is_property_set("hitchpoint")
        if used and other.hitchpoint.bake_summary and not objects.isdisjoint(other.objects):
            other.hitchpoint.baked_from = f"replaced in {scene.name}"
