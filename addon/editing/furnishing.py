"""Fitting seats to their furniture, and finding the seats on models."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ...core.errors import RefusedError
from ...core.math.arrays import Array
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ..furniture.finding import FoundSeat, places_on
from ..furniture.measuring import SeatFit, store_fit
from ..furniture.model import Model, Models
from ..furniture.names import model_named
from ..furniture.refitting import refit
from ..properties.objects import kind_of
from ..properties.scene import adopt_scene
from ..reading.local import local_settings
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, check_matrices, point_pose
from ..scene.snapshot import SceneSnapshot
from . import authoring
from .carriers import carrier_for
from .placing import MAX_NEW_POINTS
from .storing import Writer


class Furnished(NamedTuple):
    """What Find Seats did."""

    seats: list[Object]
    bodies: list[Object]  # What was made a body, to carry them.
    taken: int  # The places that had a seat already.
    bare: list[str]  # The models that have nowhere to sit.


def fit_seats(context: Context, seats: list[Object], keep_heading: bool = False) -> list[str]:
    """Stands seats upright on their cushions and measures them. Returns notes on those it couldn't.

    It refuses, and changes nothing, if that is all of them.
    """
    if not seats:
        raise RefusedError("the selection has no seats; select some, or use Find Seats")
    authoring.check_editable(seats)
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    models, plan, notes = Models(snapshot), [], []
    for obj in seats:
        item = snapshot.items.pointed_at(obj, "the seat")
        check_matrices(item, snapshot.matrix(item))
        model = models.under(item)
        settings = local_settings(snapshot, item)
        if found := model and refit(snapshot, item, settings, model, keep_heading):
            plan.append((obj, found))
        else:
            notes.append(
                f"{item.label} has no cushion under it; parent it to its furniture, and move it there"
            )
    if not plan:
        raise RefusedError(notes[0])
    writer = Writer(context, {})
    for obj, (location, fit, moves) in plan:
        if moves:
            _put(writer, obj, location, fit, is_new=False)
        store_fit(obj, fit)
    context.view_layer.update()
    return notes


def _put(writer: Writer, seat: Object, location: Array, fit: SeatFit, is_new: bool) -> None:
    matrix = Matrix.Translation(location.tolist()) @ fit.rotation.to_4x4()
    base, pose = writer.pose_of(seat.parent), point_pose(as_array(matrix), Kind.SEAT, writer.unit)
    writer.put(seat, base, base.inverse() @ pose, Kind.SEAT, is_new)


def find_seats(context: Context, objects: list[Object], width: float) -> Furnished:
    """Puts measured seats on models, each with `width` (m) of a bench. A refusal changes nothing."""
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    models = Models(snapshot)
    chosen = (item for obj in objects if (item := snapshot.items.find(obj)))
    pieces = {model.root: model for item in chosen for model in _pieces(models, item)}
    seated: dict[ObjectInstance, list[Array]] = {}
    for seat in snapshot.of_kind(Kind.SEAT):
        for above in seat.ancestors():
            seated.setdefault(above, []).append(snapshot.matrix(seat)[:3, 3])
    plan: list[tuple[Object, FoundSeat]] = []
    taken, bare = 0, []
    for root, model in pieces.items():
        places = places_on(model, width, model_named(root))
        free = _free(places, seated.get(root, []), 0.7 * width / snapshot.unit)
        taken += len(places) - len(free)
        bare += [] if places else [root.name]
        plan += [(_carrier(root), place) for place in free]
    if len(plan) > MAX_NEW_POINTS:
        raise RefusedError(f"that would make {len(plan):,} seats; select fewer models")
    plain = [obj for obj in dict.fromkeys(obj for obj, _ in plan) if kind_of(obj) == Kind.NONE]
    authoring.check_editable(plain)
    return Furnished(_make(context, plan, plain) if plan else [], plain, taken, bare)


def _pieces(models: Models, item: ObjectInstance) -> Iterator[Model]:
    """Yields the model that an object is part of or, if it only groups some, each of those."""
    if any(each.kind == Kind.CHARACTER for each in (item, *item.ancestors())):
        return
    if item.obj.type == "EMPTY":
        for child in item.children:
            yield from _pieces(models, child)
    elif model := models.around(item):
        yield model


def _free(places: list[FoundSeat], seats: list[Array], room: float) -> list[FoundSeat]:
    """Returns the places that have no seat: each seat takes the one nearest to it, and any that it crowds."""
    if not (places and seats):
        return places
    spots = np.array([place.location for place in places])
    distances = np.linalg.norm(spots[:, None] - np.array(seats), axis=2)
    taken = {*distances.argmin(0).tolist(), *np.flatnonzero(distances.min(1) < room).tolist()}
    return [place for index, place in enumerate(places) if index not in taken]


def _carrier(root: ObjectInstance) -> Object:
    outer = root.outermost
    inner = (each for each in (root, *root.ancestors(), *root.children) if each.instancer)
    if any(each.kind in ACTOR_KINDS for each in inner):
        raise RefusedError(
            f'"{outer.name}" is an instance with a body of its own; find the seats in the collection '
            f'"{outer.obj.instance_collection.name}"'
        )
    # A part that a click has made a body carries the rest of the seats too.
    bodies = (each for each in root.children if each.kind == Kind.BODY and not each.instancer)
    part = next(bodies, None) if outer.kind == Kind.NONE else None
    return carrier_for((part or outer).obj)


def _make(
    context: Context, plan: list[tuple[Object, FoundSeat]], plain: list[Object]
) -> list[Object]:
    adopt_scene(context.scene)
    authoring.make_still_bodies(context.scene, plain)
    writer, seats = Writer(context, {}), []
    for carrier, (location, fit) in plan:
        seat = authoring.new_empty(context, Kind.SEAT.noun.title(), carrier)
        _put(writer, seat, location, fit, is_new=True)
        seat.hitchpoint.kind = Kind.SEAT
        store_fit(seat, fit)
        seats.append(seat)
    return seats
