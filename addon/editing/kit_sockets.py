"""Giving many pieces of a kit their sockets at once: on their sides, or as another piece has them."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object

from ...core.errors import RefusedError
from ...core.export.attachments import plain_name
from ...core.math import transform
from ...core.math.transform import UP, Pose
from ...core.scenario.kinds import Kind
from ...core.scenario.sockets import SocketSettings
from ..reading.local import local_settings
from ..scene.geometry import SURFACE_TYPES, Geometry, joined
from ..scene.instances import ObjectInstance
from ..scene.matrices import body_frames, check_matrices, point_pose, world_to_local
from ..scene.snapshot import SceneSnapshot
from . import authoring
from .ends import Ends
from .sides import Outline, Side
from .storing import Writer

# Sockets this near (m), whose axes have this cosine, are in one place.
_SAME_PLACE, _SAME_WAY = 1e-3, 0.9998
# A side socket is drawn at this factor of its model's longest side, to be seen along with it.
_DRAWN_SIZE = 0.15


class SideOptions(NamedTuple):
    """What Add Side Sockets is asked for. No `sides` means each model's own ends."""

    sides: Collection[Side]
    type: str
    symmetry: int
    align: str  # "AUTO", "ORIGIN" or "MIDDLE".
    bumps: float  # Metres.


class SocketsAdded(NamedTuple):
    """How many sockets were added, how many were there already, on how many models; and warnings."""

    added: int
    kept: int
    models: int
    notes: list[str]


class _Planned(NamedTuple):
    """A socket to make, or to change if it is `old`. Its settings have its pose on the model."""

    model: ObjectInstance
    settings: SocketSettings
    old: Object | None
    drawn_size: float  # In scene units, for a new one.


def add_side_sockets(context: Context, options: SideOptions) -> SocketsAdded:
    """Puts a neutral socket on these sides of each selected model, unless one is there."""
    if not options.type.strip():
        raise RefusedError('the sockets need a type; type one, such as "wall"')
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    models, notes = _models(snapshot, context.selected_objects)
    geometry = Geometry(snapshot)
    plan, count = [], 0
    for model in models:
        frame, scale = _frame(snapshot, model)
        surfaces = geometry.gather(model, world_to_local(frame, snapshot.unit), everything=True)
        if not surfaces:
            raise RefusedError(f'"{model.name}" has no faces to find its sides from; deselect it')
        surface, up = joined(surfaces), _up(snapshot, model)
        if not np.isfinite(surface.vertices).all():
            raise RefusedError(f'"{model.name}" has a vertex that is not a number; delete that')
        outline = Outline(surface, up, options.bumps)
        # The unscaled frame has no mirror, so a mirrored model's +X side is on that frame's -X.
        signs = [1 if factor > 0 else -1 for factor in scale]
        sides = [Side(axis, sign * signs[axis]) for axis, sign in options.sides]
        ends = None if sides else Ends(surface, outline, up, np.abs(scale) * snapshot.unit)
        if ends and options.align == "AUTO":
            poses = {side: ends.pose(side) for side in ends.sides}
        else:
            centred = options.align == "MIDDLE"
            poses = {side: outline.pose(side, centred) for side in (ends.sides if ends else sides)}
            if outline.is_far_from_origin and not centred:
                notes.append(
                    f'the origin of "{model.name}" is far outside it, and its sockets are in line '
                    "with that; use Object > Set Origin, or place them at the Middle"
                )
        present = _sockets_on(snapshot, model)
        for side, pose in poses.items():
            count += 1
            label = Side(side.axis, side.sign * signs[side.axis]).label
            settings = SocketSettings(
                name=f"{model.name} {label}",
                body=model.name,
                polarity="neutral",
                type=options.type,
                symmetry=options.symmetry,
                **pose._asdict(),
            )
            size = outline.longest_side * _DRAWN_SIZE / snapshot.unit
            if planned := _plan_side(_Planned(model, settings, None, size), present):
                plan.append(planned)
    added = _carry_out(context, models, plan)
    return SocketsAdded(added, count - added, len(models), notes)


def _plan_side(new: _Planned, present: dict[ObjectInstance, SocketSettings]) -> _Planned | None:
    """Returns what to do for one side; None if it has a socket of the artist's own already."""
    wanted = new.settings
    for item, old in present.items():
        offset = wanted.pose.inverse() @ old.pose
        faces_out = transform.rotate(offset.rotation, UP)[2] > _SAME_WAY
        if not (faces_out and (old.polarity, old.type) == (wanted.polarity, wanted.type)):
            continue
        # One that was made here before follows the model, and keeps its other settings.
        if plain_name(item.obj.name).endswith(wanted.name[-3:]) and not item.instancer:
            symmetry = old.symmetry if wanted.symmetry == 1 else wanted.symmetry
            moved = dataclasses.replace(old, symmetry=symmetry, **wanted.pose._asdict())
            return new._replace(settings=moved, old=item.obj)
        if abs(offset.position[2]) <= _SAME_PLACE:
            return None
    return new


def copy_sockets(context: Context, active: Object) -> SocketsAdded:
    """Gives the selected models the active one's sockets, at the same offsets from their origins."""
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    item = snapshot.items.find(active)
    source = item and (item if active.instance_collection else item.owner(Kind.BODY))
    if source is None or not (originals := _sockets_on(snapshot, source)):
        raise RefusedError(
            f'"{active.name}" has no sockets to copy; Shift-click a piece that has, to make it active'
        )
    selected = filter(None, map(snapshot.items.find, context.selected_objects))
    others = [each.obj for each in selected if source not in (each, each.owner(Kind.BODY))]
    if not others:
        raise RefusedError(f'select the pieces to copy to, then Shift-click "{source.name}"')
    models, notes = _models(snapshot, others)
    plan = []
    for model in models:
        present = _sockets_on(snapshot, model)
        for original, settings in originals.items():
            own_name = plain_name(original.obj.name).removeprefix(source.name).lstrip(" ._")
            named = dataclasses.replace(settings, name=f"{model.name} {own_name or 'Socket'}")
            old = next((each for each in present if _is_twin(present[each], settings)), None)
            if not (old and old.instancer):
                stretch = float(np.linalg.norm(snapshot.matrix(original)[:3, 2]))
                size = original.obj.empty_display_size * stretch
                plan.append(_Planned(model, named, old.obj if old else None, size))
    added = _carry_out(context, models, plan)
    return SocketsAdded(added, len(models) * len(originals) - added, len(models), notes)


def _is_twin(a: SocketSettings, b: SocketSettings) -> bool:
    """Returns whether two sockets are of one type and polarity, in one place and facing one way."""
    offset = a.pose.inverse() @ b.pose
    return (
        (a.type, a.polarity) == (b.type, b.polarity)
        and math.hypot(*offset.position) <= _SAME_PLACE
        and transform.rotate(offset.rotation, UP)[2] > _SAME_WAY
    )


def _models(
    snapshot: SceneSnapshot, objects: Collection[Object]
) -> tuple[list[ObjectInstance], list[str]]:
    """Returns the models that some objects stand for, and warnings about those left out.

    A part stands for its body, and what is under another model belongs to that one.
    """
    items = filter(None, map(snapshot.items.find, objects))
    owners = {item.owner(Kind.BODY, Kind.CHARACTER) or item for item in items}
    models, notes = set(), []
    for item in sorted(owners, key=lambda each: each.name):
        solid = any(part.obj.type in SURFACE_TYPES for part in (item, *item.parts()))
        if item.kind == Kind.CHARACTER:
            notes.append(f"{item.label} isn't a piece of a kit, so it is left out")
        elif solid and item.kind in (Kind.NONE, Kind.BODY):
            models.add(item)
        elif collection := item.obj.instance_collection:
            notes.append(
                f'"{item.name}" is an instance, so it is left out; select the model in the '
                f'collection "{collection.name}", whose sockets all its instances share'
            )
    tops = [item for item in models if models.isdisjoint(item.ancestors())]
    if not tops:
        raise RefusedError(notes[0] if notes else "nothing selected has a mesh; select the pieces")
    authoring.check_editable(item.obj for item in tops)
    return sorted(tops, key=lambda item: item.name), notes


def _frame(snapshot: SceneSnapshot, model: ObjectInstance) -> tuple[Pose, transform.Vec]:
    """Returns a model's unscaled frame as it is drawn, in metres, and its signed scale."""
    return body_frames([model], snapshot.matrix(model)[None], snapshot.unit)[model]


def _up(snapshot: SceneSnapshot, model: ObjectInstance) -> Side:
    """Returns the side that is straight up, as for a model that came in Y up, or else +Z."""
    rotation = snapshot.pose(model, Kind.BODY).rotation
    up = transform.rotate(transform.inverse(rotation), UP)
    axis = int(np.abs(up).argmax())
    return Side(axis, 1 if up[axis] > 0 else -1) if abs(up[axis]) > _SAME_WAY else Side(2, 1)


def _sockets_on(
    snapshot: SceneSnapshot, model: ObjectInstance
) -> dict[ObjectInstance, SocketSettings]:
    """Returns the sockets of a model or an instance, with their poses in its unscaled frame."""
    back = _frame(snapshot, model)[0].inverse()
    bodies = [model, *(each for each in model.children if each.instancer is model)]
    parts = dict.fromkeys(part for body in bodies for part in body.parts())
    found = {}
    for item in (part for part in parts if part.kind == Kind.SOCKET):
        check_matrices(item, snapshot.matrix(item))
        pose = back @ point_pose(snapshot.matrix(item), Kind.SOCKET, snapshot.unit)
        found[item] = dataclasses.replace(local_settings(snapshot, item), **pose._asdict())
    return found


def _carry_out(context: Context, models: list[ObjectInstance], plan: list[_Planned]) -> int:
    """Makes the models bodies, and writes their sockets. Returns how many are new."""
    authoring.check_editable(each.old for each in plan if each.old)
    authoring.make_still_bodies(context.scene, [m.obj for m in models if m.kind != Kind.BODY])
    writer = Writer(context, {})
    for model, settings, old, size in plan:
        empty = old or _new_socket(context, settings.name, model.obj, size)
        writer.put(empty, writer.pose_of(model.obj), settings.pose, Kind.SOCKET, is_new=not old)
        writer.store(empty, Kind.SOCKET, settings)
    context.view_layer.update()
    return sum(each.old is None for each in plan)


def _new_socket(context: Context, name: str, model: Object, size: float) -> Object:
    """Returns an empty that is in every collection that its model is, so that instances have it."""
    empty = authoring.new_empty(context, name, model)
    # Lettered arrows on every instance would hide the overlay's open ends.
    empty.empty_display_type, empty.empty_display_size = "PLAIN_AXES", size
    empty.show_in_front = True
    world = context.scene.rigidbody_world
    skipped = (*empty.users_collection, world.collection if world else None)
    for collection in model.users_collection:
        if collection not in skipped and collection.is_editable and not collection.override_library:
            collection.objects.link(empty)
    return empty
