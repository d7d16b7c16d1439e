"""The constraints that tie objects and bones to their proxies: making, finding and removing them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy

from ..blender.preview_parts import CONSTRAINT_NAME, PROXY_MARK, previewed, source_of

# On a bone's proxy: how much it holds the bone, and whether the rig had animation data of its own.
WEIGHT, HAD_ANIMATION = "weight", "had_animation"
SPAN = "span"  # On a crowd's clock: the frames at which its X is 0 and 1.


class Link(NamedTuple):
    owner: Any  # An object or a pose bone.
    type: str
    target: Any
    action: Any = None  # For a body in a crowd, whose target is only the crowd's clock.


def had_animation(armature: Any) -> bool:
    """Apart from our own drivers."""
    for _, constraint in previewed([armature]):
        if constraint.target and HAD_ANIMATION in constraint.target:
            return bool(constraint.target[HAD_ANIMATION])
    return armature.animation_data is not None


def link(wanted: Iterable[Link]) -> None:
    first: dict[str, Any] = {}
    for owner, kind, proxy, action in wanted:
        active = owner.constraints.active
        if kind in first:
            # Naming a constraint searches the whole file, and copying one doesn't.
            constraint = owner.constraints.copy(first[kind])
        else:
            constraint = first[kind] = owner.constraints.new(kind)
            constraint.name = CONSTRAINT_NAME + " Position" * (kind == "COPY_LOCATION")
            constraint.show_expanded = False
            if kind == "COPY_SCALE":
                constraint.use_offset = True
            if kind == "ACTION":
                _follow_clock(constraint, proxy)
        constraint.target = proxy
        if action:
            constraint.action = action
            constraint.action_slot = action.slots[0]
        if WEIGHT in proxy:
            constraint.owner_space = "POSE"
            _drive_influence(constraint, proxy)
        if active:
            owner.constraints.active = active


def _follow_clock(constraint: Any, clock: Any) -> None:
    constraint.mix_mode, constraint.transform_channel = "REPLACE", "LOCATION_X"
    constraint.owner_space = constraint.target_space = "WORLD"
    constraint.min, constraint.max = 0, 1
    constraint.frame_start, constraint.frame_end = clock[SPAN]


def _drive_influence(constraint: Any, proxy: Any) -> None:
    """Keys would go in the artist's action. An average needs no Python, so it runs in any file."""
    driver = constraint.driver_add("influence").driver
    driver.type = "AVERAGE"
    source = driver.variables.new().targets[0]
    source.id, source.data_path = proxy, f'["{WEIGHT}"]'


def unlink(links: Iterable[tuple[Any, Any]]) -> None:
    bare = set()
    for owner, constraint in links:
        if owner != owner.id_data:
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


def links_of(scene: Any) -> list[tuple[Any, Any]]:
    """Those in this scene, and those on deleted objects that a cue's pointer keeps alive."""
    elsewhere = {obj for other in bpy.data.scenes if other != scene for obj in other.objects}
    elsewhere -= set(scene.objects)
    objects = [obj for obj in bpy.data.objects if obj.is_editable and obj not in elsewhere]
    return [
        (owner, constraint)
        for owner, constraint in previewed(objects)
        if not (owner.id_data.override_library and constraint.is_override_data)
    ]


def remove_unused_proxies() -> None:
    used, played = set(), set()
    for _, constraint in previewed(bpy.data.objects):
        played.add(source_of(constraint))
        proxy = constraint.target
        while proxy:
            used.add(proxy)
            proxy = proxy.parent
    used |= played | {proxy.animation_data.action for proxy in used if proxy.animation_data}
    blocks = (*bpy.data.objects, *bpy.data.actions)
    bpy.data.batch_remove(
        [b for b in blocks if PROXY_MARK in b and b not in used and not b.library]
    )


def outdate_others(scene: Any, objects: set[Any]) -> None:
    """An object has one preview, however many scenes it is in."""
    scenes: Any = bpy.data.scenes
    for other in scenes:
        baked = (
            other != scene
            and other.is_editable
            and other.is_property_set("hitchpoint")
            and other.hitchpoint.bake_summary
        )
        if baked and not objects.isdisjoint(other.objects):
            other.hitchpoint.baked_from = f"replaced in {scene.name}"
