"""A seat's pointers and filter list, in core's terms."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...core.errors import InvalidValueError
from ...core.math.transform import from_euler, vec
from ...core.scenario.bodies import Owner, Place
from ..properties.generate import label, values_of
from ..scene.instances import ObjectInstance

if TYPE_CHECKING:
    from .reader import SceneReader

PLACES = ("position_reference", "rotation_reference", "restore_reference")


def pointers(seat: Any) -> list[Any]:
    """The empties that a stored seat uses as places."""
    found = [*(getattr(seat, name) for name in PLACES), *(entry.place for entry in seat.filters)]
    return [obj for obj in found if obj]


def body_under(item: ObjectInstance) -> ObjectInstance | None:
    return item if item.kind == "BODY" else item.nearest("BODY")


def seat_values(reader: SceneReader, seat: ObjectInstance, body: str | None) -> dict[str, Any]:
    def place(obj: Any, role: str) -> Place:
        empty = reader.items.pointed_at(obj, f"{role} of {seat.label}", seat)
        on, pose = reader.anchor(body_under(empty), empty, "SEAT")
        return Place(body=Owner.BODY if on == body else on, **pose._asdict())

    values = placed_values(seat, place)
    if values["parent_space"] is not None:
        parent = reader.items.pointed_at(
            values["parent_space"], f"the parent space of {seat.label}", seat
        )
        if parent.kind != "BODY":
            raise InvalidValueError(
                f'{seat.label}: its parent space, "{parent.name}", isn\'t a body; make it one'
            )
        values["parent_space"] = parent.name
    return values


def placed_values(seat: ObjectInstance, locate: Callable[[Any, str], Place]) -> dict[str, Any]:
    """`locate` gives the place for an empty, which has the role named. `parent_space` is as stored."""

    def place(obj: Any, role: str) -> Place | None:
        return None if obj is None else locate(obj, role)

    values = values_of(seat.settings)
    for name in PLACES:
        values[name] = place(values[name], f"the {label(name).lower()}")
    entries: dict[tuple[str, bool], list[dict[str, Any]]] = {}
    for stored in seat.settings.filters:
        fields, node = values_of(stored), stored.node.lower()
        uses_place = stored.type in ("PIN", "BOX", "ROTATION")
        fields["place"] = place(
            stored.place if uses_place else None, f"the {label(node).lower()} {fields['type']}"
        )
        if fields["place"] is None and stored.type in ("PIN", "BOX"):
            raise InvalidValueError(
                f"{seat.label}: its {label(node).lower()} {fields['type']} has no place; "
                "pick an empty, or remove it"
            )
        fields["rotation"] = from_euler(vec(map(math.degrees, stored.rotation_euler)))
        entries.setdefault((node, stored.required), []).append(fields)
    filters = [
        {"node": node, "required": required, "filters": chain}
        for (node, required), chain in entries.items()
    ]
    return {**values, "filters": filters}
