"""Takes a model's own `entrance*` and `exit*` empties as the exits of its seats."""

from __future__ import annotations

import re

from bpy.types import Context, Object

from ...core.scenario.kinds import Kind
from ..blender.objects import ancestors
from ..blender.units import metres_per_unit
from ..editing import authoring
from ..properties.objects import body_of, kind_of, places_of

_NAME = re.compile(r"entrance|exit", re.IGNORECASE)
_FURTHEST = 5.0  # Metres from its seat.


def unused_exits(objects: list[Object]) -> list[Object]:
    """Returns the plain empties that are named like exits, and that nothing uses as a place."""
    used = {place for obj in objects for place in places_of(obj)}
    empties = (obj for obj in objects if obj.type == "EMPTY" and obj.instance_type == "NONE")
    named = (obj for obj in empties if _NAME.match(obj.name) and kind_of(obj) == Kind.NONE)
    return [obj for obj in named if obj not in used]


def adopt_exits(
    context: Context, empties: list[Object], scope: set[Object] | None
) -> tuple[int, list[str]]:
    """Makes each empty the exit of the seat nearest to it. Returns how many, and notes on the rest.

    With a `scope`, only an empty that is in or under it, or whose seat is, is taken.
    """
    seats = [obj for obj in context.view_layer.objects if kind_of(obj) == Kind.SEAT]
    unit, pairs, notes, adopted = metres_per_unit(context.scene), [], [], 0
    for empty in empties:
        # One that is on a body belongs to a seat of that body, if it has any.
        own = [seat for seat in seats if body_of(seat) == body_of(empty)] or seats
        at = empty.matrix_world.translation
        gaps = {seat: (seat.matrix_world.translation - at).length * unit for seat in own}
        seat = min(gaps, key=gaps.__getitem__, default=None)
        lineage = [empty, *ancestors(empty), *([seat, *ancestors(seat)] if seat else [])]
        if scope is not None and scope.isdisjoint(lineage):
            continue
        if seat is None or gaps[seat] > _FURTHEST:
            notes.append(f'"{empty.name}" has no seat within {_FURTHEST:g} m')
        else:
            # Where a seat has both, it is left by the exit, and the entrance is its entry.
            pairs.append((not empty.name.lower().startswith("exit"), gaps[seat], empty, seat))
    for _, _, empty, seat in sorted(pairs, key=lambda pair: pair[:2]):
        settings, body = seat.hitchpoint.seat, body_of(seat)
        is_way_in = empty.name.lower().startswith("entrance") and not settings.entry
        if settings.restore_mode != "NONE" and not is_way_in:
            notes.append(f'"{empty.name}" was left, since "{seat.name}" has a way out already')
        elif not (seat.is_editable and empty.is_editable):
            notes.append(f'"{empty.name}" was left, since it or its seat is linked from a library')
        else:
            if body and empty not in ancestors(body):
                authoring.make_points(context, [empty], Kind.NONE, body)
            if settings.restore_mode == "NONE":
                settings.restore_mode, settings.restore_reference = "EXIT_POINT", empty
            else:
                settings.entry = empty
            adopted += 1
    return adopted, notes
