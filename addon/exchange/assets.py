"""Finds a kit's assets, and the origin of each."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene, ViewLayer

from ...core.export.attachments import listed, plain_name
from ...core.math import transform as tf
from ...core.math.transform import UP, Pose, vec
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ...core.scenario.problems import Problem
from ..blender.objects import ancestors
from ..kits.pieces import instanced_by, shown_in
from ..properties.generate import values_of
from ..properties.objects import kind_of
from ..reading.socket_pairs import sockets_of, starting_joints
from ..scene.geometry import SURFACE_TYPES
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot


class Asset(NamedTuple):
    """What goes into one model file. `origin` is in the scene, in metres."""

    name: str
    objects: set[Object]
    origin: Pose


def find_assets(scene: Scene, view_layer: ViewLayer) -> tuple[list[Asset], list[Problem]]:
    """Returns the assets in order of name, and notes on the bodies that are in none."""
    everything = SceneSnapshot(scene, view_layer, of=scene.collection)
    # The scene's own objects include those of its excluded collections.
    items = [item for item in everything.items.all if not item.instancer]
    assets = [_of_collection(everything, each) for each in _collections(everything)]
    taken = {obj for asset in assets for obj in asset.objects}
    marked = [item for item in items if item.obj.asset_data and item.obj not in taken]
    assets += [_of_model(everything, [item]) for item in marked]
    taken.update(obj for asset in assets for obj in asset.objects)
    models = [group for group in _models(everything) if taken.isdisjoint(i.obj for i in group)]
    problems = []
    if not assets:
        unique = {_likeness(group): group for group in reversed(models)}
        assets = [_of_model(everything, group) for group in unique.values()]
        copies = sorted({g[0].name for g in models} - {g[0].name for g in unique.values()})
        message = f"no files are written for {listed(copies)}, being copies of other assets"
        problems = [Problem(copies[0], message)] if copies else []
        taken.update(item.obj for group in models for item in _family(group))
    drawn = (item for item in items if item.kind in ACTOR_KINDS or item.obj.type in SURFACE_TYPES)
    others = (item for item in drawn if item.obj not in taken and not item.actor())
    if names := [item.name for item in others if not item.obj.hide_render]:
        message = (
            f"the kit leaves out {listed(names)}, in no asset; make a model a body in a collection "
            "of its own, or use Mark as Asset"
        )
        problems.append(Problem(names[0], message))
    return sorted(assets, key=lambda asset: asset.name), problems


def _collections(everything: SceneSnapshot) -> list[Collection]:
    """Returns the collections that are assets: by their use, or by holding bodies and nothing further."""
    own = everything.scene.collection.children_recursive
    instanced = {instanced_by(item.obj) for item in everything.items.all}
    marked = [each for each in bpy.data.collections if each.asset_data and not each.library]
    instanced.update(instanced_by(o) for c in marked for x in shown_in(c) for o in x.objects)
    found = {*filter(None, instanced), *marked, *(each for each in own if len(each.exporters))}
    inside = {child for each in found for child in each.children_recursive}
    plain = [each for each in own if each not in found and each not in inside and _is_plain(each)]
    if len(plain) == 1 and not found:
        within = set(plain[0].all_objects)
        if sum(group[0].obj in within for group in _models(everything)) > 1:
            return []  # One collection with the whole kit in it.
    return [each for each in {*found, *plain} if each.all_objects]


def _is_plain(collection: Collection) -> bool:
    def has_bodies(objects: Iterable[Object]) -> bool:
        return any(kind_of(obj) in ACTOR_KINDS for obj in objects)

    is_unnamed = plain_name(collection.name).rstrip(" 0123456789") == "Collection"
    is_level = any(map(instanced_by, collection.objects))
    is_folder = any(has_bodies(child.all_objects) for child in collection.children)
    return has_bodies(collection.objects) and not (is_unnamed or is_level or is_folder)


def _models(everything: SceneSnapshot) -> list[list[ObjectInstance]]:
    """Returns the outermost bodies and characters. Those that start joined are in one list, anchor first."""

    def outermost(item: ObjectInstance) -> ObjectInstance:
        return [item, *(up for up in item.ancestors() if up.kind in ACTOR_KINDS)][-1]

    actors = (item for item in everything.of_kind(*ACTOR_KINDS) if not item.instancer)
    groups = {item: [item] for item in actors if outermost(item) is item}
    for pairs in starting_joints(sockets_of(everything)):
        female, male = (groups.get(outermost(end.body)) for end in reversed(pairs[0]))
        if female and male and female is not male:
            female += male
            groups.update(dict.fromkeys(male, female))
    return [sorted(group, key=_is_loose) for item, group in groups.items() if group[0] is item]


def _is_loose(item: ObjectInstance) -> bool:
    return item.kind == Kind.BODY and item.settings.motion == "DYNAMIC"


def _of_collection(everything: SceneSnapshot, collection: Collection) -> Asset:
    objects = set(collection.all_objects)
    # A body's points and parts are its own, in whichever collection they were made.
    bodies = (everything.items.find(obj) for obj in list(objects) if kind_of(obj) in ACTOR_KINDS)
    objects.update(p.obj for body in bodies if body for p in body.parts() if not p.instancer)
    origin = vec(np.array(collection.instance_offset) * everything.unit)
    # An instance is placed by the offset, even one that was never set.
    if not any(origin) and not collection.users_dupli_group:
        tops = [obj for obj in objects if objects.isdisjoint(ancestors(obj))]
        found = [
            everything.items.find(obj) or ObjectInstance(obj, obj.name, kind_of(obj), None)
            for obj in tops
        ]
        main = min(
            found, key=lambda i: (i.kind not in ACTOR_KINDS, not i.children, _is_loose(i), i.name)
        )
        origin = vec(everything.authored(main)[:3, 3] * everything.unit)
    return Asset(collection.name, objects, Pose(origin))


def _family(group: list[ObjectInstance]) -> list[ObjectInstance]:
    family = list(group)
    for item in family:
        family += [child for child in item.children if not child.instancer]
    return family


def _of_model(everything: SceneSnapshot, group: list[ObjectInstance]) -> Asset:
    position, rotation = everything.pose(group[0], Kind.BODY)
    # A model that is a quarter turn over, as from a Y-up file, is upright only because of that.
    if abs(tf.rotate(rotation, UP)[2]) < 1e-3:
        rotation = tf.about_z(math.radians(tf.to_euler(rotation)[2]))
    return Asset(group[0].name, {item.obj for item in _family(group)}, Pose(position, rotation))


def _likeness(group: list[ObjectInstance]) -> Hashable:
    """Returns what is equal for a model and its linked duplicates, unless one has been changed."""
    family = _family(group)
    if len(group) > 1 or any(item.obj.modifiers for item in family):
        return group[0]
    parts = []
    for item in family:
        obj = item.obj
        local = obj.scale if item is group[0] else obj.matrix_parent_inverse @ obj.matrix_basis
        values = values_of(item.settings) if item.kind != Kind.NONE else {}
        settings = {
            k: plain_name(v.name) if isinstance(v, Object) else v for k, v in values.items()
        }
        looks = obj.data, obj.instance_collection, *(slot.material for slot in obj.material_slots)
        place = (np.array(local).round(4) + 0.0).tobytes()
        parts.append((plain_name(obj.name), looks, place, repr(settings)))
    return tuple(parts)
