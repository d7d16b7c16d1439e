"""The reader of seats."""

from __future__ import annotations

import math
from collections.abc import Callable

from bpy.types import Object

from ...core.errors import InvalidValueError
from ...core.math.transform import Pose, from_euler, vec
from ...core.scenario.bodies import Owner, Place
from ...core.scenario.kinds import Kind
from ...core.scenario.seats import SeatSettings
from ..properties.generate import label, values_of
from ..properties.objects import PLACES, is_moved_pin
from ..scene.instances import ObjectInstance
from .reader import SceneReader


def read_seat(reader: SceneReader, seat: ObjectInstance) -> SeatSettings:
    """Returns a seat's settings, with each empty that it points at as a place."""
    placement, character = reader.placement(seat), seat.character()

    def place(obj: Object | None, role: str) -> Place | None:
        if obj is None:
            return None
        empty = reader.items.pointed_at(obj, f"{role} of {seat.label}", seat)
        if character and empty.character() is character:  # It goes with the seat's own bone.
            own = Pose(placement["position"], placement["rotation"])
            return Place(**(own @ reader.seen_from(seat, empty))._asdict())
        on, local = reader.anchor(empty.owner(Kind.BODY), empty, Kind.SEAT)
        return Place(body=Owner.BODY if on == placement["body"] else on, **local._asdict())

    values = {**values_of(seat.settings), **placement}
    for name in PLACES:
        values[name] = place(values[name], f"the {label(name).lower()}")
    values["filters"] = _filters(seat, place)
    if values["parent_space"] is not None:
        values["parent_space"] = reader.body_named(values["parent_space"], "parent space", seat)
    return SeatSettings(**reader.names_of(seat), **values)


def _filters(
    seat: ObjectInstance, place: Callable[[Object | None, str], Place | None]
) -> list[dict[str, object]]:
    """Sorts the seat's flat list of filters into a list for each node."""
    entries: dict[tuple[str, bool], list[dict[str, object]]] = {}
    for stored in seat.settings.filters:
        fields = values_of(stored)
        node = stored.node.lower()
        name = f"{label(node).lower()} {fields['type']}"
        uses_place = stored.type in ("PIN", "BOX", "ROTATION")
        fields["place"] = place(stored.place if uses_place else None, f"the {name}")
        if fields["place"] is None and stored.type in ("PIN", "BOX"):
            raise InvalidValueError(
                f"{seat.label}: its {name} has no place; pick an empty, or remove it"
            )
        if fields["adapt"] and stored.place and is_moved_pin(seat.obj, stored.place):
            fields["adapt"] = False
        fields["rotation"] = from_euler(vec(map(math.degrees, stored.rotation_euler)))
        entries.setdefault((node, stored.required), []).append(fields)
    return [
        {"node": node, "required": required, "filters": chain}
        for (node, required), chain in entries.items()
    ]
