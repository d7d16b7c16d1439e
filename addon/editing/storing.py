"""Writing core's settings onto Blender objects: the way back from `reading`."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ...core.math.transform import IDENTITY, Pose, quat, to_euler, vec
from ...core.scenario.bodies import Owner, Place
from ...core.scenario.grabs import GrabberSettings
from ...core.scenario.kinds import Kind
from ...core.scenario.seats import SeatSettings
from ...core.settings.declaration import Settings
from ..blender.objects import ancestors
from ..blender.units import metres_per_unit
from ..properties.generate import label, store_values
from ..properties.objects import PLACES, PUT_AT, HitchpointSeat, actor_of, body_of, kind_of
from ..scene.matrices import (
    aim_pose,
    are_sound,
    as_array,
    decompose,
    point_pose,
    signs_of,
    to_matrix,
)
from . import authoring, pins
from .bones import hung_from


class Writer:
    """Places empties and stores settings on them.

    It works on objects as they are drawn now, so the view layer must be up to date.
    """

    def __init__(self, context: Context, bodies: Mapping[str, Object]) -> None:
        """`bodies` has the object for each name that settings may use."""
        self.context = context
        self._bodies = bodies
        self.unit = metres_per_unit(context.scene)

    def pose_of(self, body: Object | None) -> Pose:
        """Returns a body's pose in the world, in metres. None stands for the world."""
        if body is None:
            return IDENTITY
        matrix = as_array(body.matrix_world)
        rotation, _ = decompose(matrix, signs_of([body, *ancestors(body)]))
        return Pose(vec(matrix[:3, 3] * self.unit), quat(rotation))

    def frame_of(self, point: Object) -> Pose:
        """Returns what a point on a character is exported from: its bone's head, or else the character."""
        if hung := hung_from(point):
            return point_pose(as_array(hung.matrix), Kind.SEAT, self.unit)
        return self.pose_of(actor_of(point))

    def put(self, empty: Object, base: Pose, local: Pose, kind: Kind, is_new: bool) -> None:
        """Puts an empty at `base @ local`, in metres.

        One that is there already is left exactly as it is.
        """
        wanted = to_matrix(base @ local, self.unit)
        if not is_new and are_sound(drawn := as_array(empty.matrix_world)):
            now = to_matrix(point_pose(drawn, kind, self.unit), self.unit)
            if np.allclose(now, wanted, rtol=1e-6, atol=1e-5):
                return
        if empty.parent is None or empty.parent_type != "OBJECT":
            empty.matrix_world = Matrix(wanted.tolist())
            return
        # The parent inverse cancels any stretch or mirror, which the empty's own values couldn't.
        space = Matrix(to_matrix(base, self.unit).tolist())
        empty.matrix_parent_inverse = empty.parent.matrix_world.inverted_safe() @ space
        empty.matrix_basis = Matrix(to_matrix(local, self.unit).tolist())

    def store(self, obj: Object, kind: Kind, settings: Settings) -> None:
        """Gives an object a kind and its settings, with an empty for each of their places."""
        obj.hitchpoint.kind = kind
        group = getattr(obj.hitchpoint, kind.lower())
        store_values(group, settings)
        if isinstance(settings, SeatSettings):
            self._store_seat(obj, group, settings)
        elif isinstance(settings, GrabberSettings):
            place, empty = settings.attach_to, None
            if place != GrabberSettings.attach_to:
                empty = self.store_place(obj, place, group.attach_to, "Hold Point", Kind.GRAB)
            group.attach_to = empty

    def _store_seat(self, obj: Object, group: HitchpointSeat, seat: SeatSettings) -> None:
        group.parent_space = self._bodies[seat.parent_space] if seat.parent_space else None
        for name in PLACES:
            place, old = getattr(seat, name), getattr(group, name)
            setattr(group, name, self.store_place(obj, place, old, label(name)) if place else None)
        spare: dict[tuple[str, str], list[Object]] = {}
        for entry in group.filters:
            spare.setdefault((entry.node, entry.type), []).append(entry.place)
        group.filters.clear()
        for chain in seat.filters:
            for each in chain.filters:
                key = chain.node.upper(), each.type.upper()
                old = spare[key].pop(0) if spare.get(key) else None
                entry = pins.add_filter(obj, *key)
                store_values(entry, each)
                entry.required = chain.required
                entry.rotation_euler = [math.radians(angle) for angle in to_euler(each.rotation)]
                if each.place:
                    entry.place = self.store_place(obj, each.place, old, label(chain.node))
                    if each.adapt:
                        entry.place[PUT_AT] = entry.place.location[:]

    def store_place(
        self, owner: Object, place: Place, old: Object | None, role: str, kind: Kind = Kind.SEAT
    ) -> Object:
        """Returns the empty for a place: `old`, if that is on the right body, or else a new one.

        A new one is named for its `role`, and has the axes of `kind`. A subclass overrides this to
        measure places from something other than their bodies.
        """
        on_grabber = place.body is Owner.BODY and kind == Kind.GRAB
        carrier = actor_of(owner)
        if place.body is Owner.BODY and not on_grabber and carrier and carrier != body_of(owner):
            usable = (
                old and is_usable(old) and actor_of(old) == carrier and kind_of(old) == Kind.NONE
            )
            empty = (
                old
                if old and usable
                else authoring.new_empty(self.context, f"{owner.name} {role}", owner)
            )
            self.context.view_layer.update()
            self.put(empty, self.frame_of(owner), place.pose, kind, is_new=not usable)
            return empty
        if place.body is Owner.BODY:
            body = owner if on_grabber else body_of(owner)
        else:
            body = self._bodies[place.body] if place.body else None
        base = self.pose_of(body)
        if on_grabber:
            base = aim_pose(owner, as_array(owner.matrix_world), self.unit)
        if old and is_usable(old) and body_of(old) == body:
            if old.hitchpoint.kind == Kind.NONE:
                self.put(old, base, place.pose, kind, is_new=False)
                return old
            # A point or body that serves as a place is never moved for it.
            drawn = point_pose(as_array(old.matrix_world), kind, self.unit)
            if np.allclose(to_matrix(drawn, 1), to_matrix(base @ place.pose, 1), atol=1e-5):
                return old
        empty = authoring.new_empty(self.context, f"{owner.name} {role}", body)
        self.put(empty, base, place.pose, kind, is_new=True)
        return empty


def is_usable(empty: Object) -> bool:
    """Returns whether a place's old empty can be used again: it isn't deleted, or a library's."""
    return bool(empty.users_collection) and empty.is_editable
