"""Writing core's settings onto Blender objects: the way back from `reading`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.math.transform import IDENTITY, Pose, quat, to_euler, vec
from ...core.scenario.bodies import Owner, Place
from ...core.scenario.grabs import GrabberSettings
from ...core.scenario.kinds import Kind
from ...core.scenario.seats import SeatSettings
from ...core.settings.declaration import Settings
from ..blender.objects import ancestors, home_for
from ..blender.units import metres_per_unit
from ..properties.generate import label, store_values
from ..properties.objects import PLACES, body_of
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


class Writer:
    """Works on objects as they are drawn now, so the view layer must be up to date."""

    def __init__(self, context: Any, bodies: Mapping[str, Any]) -> None:
        """`bodies` has the object for each name that settings may use."""
        self._context, self._bodies = context, bodies
        self._unit = metres_per_unit(context.scene)

    def frame_of(self, body: Any) -> Pose:
        if body is None:
            return IDENTITY
        matrix = as_array(body.matrix_world)
        rotation, _ = decompose(matrix, signs_of([body, *ancestors(body)]))
        return Pose(vec(matrix[:3, 3] * self._unit), quat(rotation))

    def new_empty(self, name: str, parent: Any) -> Any:
        empty: Any = bpy.data.objects.new(name, None)
        empty.parent, empty.empty_display_type = parent, "ARROWS"
        empty.empty_display_size = authoring.POINT_SIZE / self._unit
        home = home_for(self._context, parent) if parent else self._context.scene.collection
        home.objects.link(empty)
        return empty

    def put(self, empty: Any, frame: Pose, local: Pose, kind: Kind, is_new: bool) -> None:
        """One that is there already is left exactly as it is."""
        wanted = to_matrix(frame @ local, self._unit)
        if not is_new and are_sound(drawn := as_array(empty.matrix_world)):
            now = to_matrix(point_pose(drawn, kind, self._unit), self._unit)
            if np.allclose(now, wanted, rtol=1e-6, atol=1e-5):
                return
        if empty.parent is None or empty.parent_type != "OBJECT":
            empty.matrix_world = Matrix(wanted.tolist())
            return
        # The parent inverse cancels any stretch or mirror, which the empty's own values couldn't.
        base = Matrix(to_matrix(frame, self._unit).tolist())
        empty.matrix_parent_inverse = empty.parent.matrix_world.inverted_safe() @ base
        empty.matrix_basis = Matrix(to_matrix(local, self._unit).tolist())

    def store(self, obj: Any, kind: Kind, settings: Settings) -> None:
        obj.hitchpoint.kind = kind
        group = getattr(obj.hitchpoint, kind.lower())
        store_values(group, settings)
        if isinstance(settings, SeatSettings):
            self._store_seat(obj, group, settings)
        elif isinstance(settings, GrabberSettings):
            place = None if settings.attach_to == GrabberSettings.attach_to else settings.attach_to
            group.attach_to = self._place(obj, place, group.attach_to, "Hold Point", Kind.GRAB)

    def _store_seat(self, obj: Any, group: Any, seat: SeatSettings) -> None:
        group.parent_space = self._bodies[seat.parent_space] if seat.parent_space else None
        for name in PLACES:
            setattr(
                group,
                name,
                self._place(obj, getattr(seat, name), getattr(group, name), label(name)),
            )
        spare: dict[tuple[str, str], list[Any]] = {}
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
                entry.place = self._place(obj, each.place, old, label(chain.node))

    def _place(
        self, owner: Any, place: Place | None, old: Any, role: str, kind: Kind = Kind.SEAT
    ) -> Any:
        """The empty that was used before, if it is on the right body, or else a new one."""
        if place is None:
            return None
        on_grabber = place.body is Owner.BODY and kind == Kind.GRAB
        if place.body is Owner.BODY:
            body = owner if on_grabber else body_of(owner)
        else:
            body = self._bodies[place.body] if place.body else None
        frame = self.frame_of(body)
        if on_grabber:
            frame = aim_pose(owner, as_array(owner.matrix_world), self._unit)
        usable = (
            old is not None and old.users_collection and old.is_editable and body_of(old) == body
        )
        if usable and old.hitchpoint.kind != Kind.NONE:
            # A point or body that serves as a place is never moved for it.
            drawn = point_pose(as_array(old.matrix_world), kind, self._unit)
            if np.allclose(
                to_matrix(drawn, 1),
                to_matrix(frame @ place.pose, 1),
                atol=1e-5,
            ):
                return old
            usable = False
        empty = old if usable else self.new_empty(f"{owner.name} {role}", body)
        self.put(empty, frame, place.pose, kind, is_new=not usable)
        return empty
