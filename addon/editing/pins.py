"""Editing a seat's pose filters."""

from __future__ import annotations

from typing import Any

from mathutils import Vector

from ...core.errors import RefusedError
from ...core.scenario.kinds import Kind
from ..blender.selection import select_only
from ..blender.units import metres_per_unit
from ..properties.generate import label
from ..properties.versions import write_all
from ..scene.matrices import as_array, point_pose
from . import authoring

# A custom property on the empties that we made as places, which a preset may tidy away.
MADE_AS_PLACE = "_hitchpoint_place"


def mark_as_pin(empty: Any, unit: float) -> None:
    empty.empty_display_type, empty.empty_display_size = "SPHERE", 0.05 / unit
    empty[MADE_AS_PLACE] = empty.show_in_front = True


def add_filter(seat: Any, node: str = "LEFT_HAND", kind: str = "PIN") -> Any:
    authoring.check_editable([seat])
    settings = seat.hitchpoint.seat
    entry = settings.filters.add()
    write_all(entry)
    entry.node, entry.type = node, kind
    settings.active_filter_index = len(settings.filters) - 1
    return entry


def add_pins(context: Any, seat: Any) -> None:
    """An empty for each hand and foot that has no pin yet, where a driver's would about be."""
    authoring.check_editable([seat])
    settings, unit = seat.hitchpoint.seat, metres_per_unit(context.scene)
    pinned = {entry.node: entry for entry in settings.filters if entry.type == "PIN"}
    x, y, z = settings.foot
    places = {
        f"{side}_{part}": Vector(at)
        for side, sign in (("LEFT", 1), ("RIGHT", -1))
        for part, at in (
            ("HAND", (0.17 * sign, -0.35, 0.38)),
            ("FOOT", (x + 0.1 * sign, y - 0.15, z + 0.08)),
        )
    }
    wanted = [node for node in places if node not in pinned or not _is_placed(pinned[node].place)]
    if not wanted:
        raise RefusedError(f'"{seat.name}" has a pin for each hand and foot already; move those')
    context.view_layer.update()
    pose = point_pose(as_array(seat.matrix_world), Kind.SEAT, unit)
    for node in wanted:
        where = Vector(pose.point((places[node].x, places[node].y, places[node].z))) / unit
        empty = authoring.add_empty(
            context, seat, Kind.NONE, where, f"{seat.name} {label(node.lower())}"
        )
        mark_as_pin(empty, unit)
        (pinned.get(node) or add_filter(seat, node)).place = empty
        pinned = {entry.node: entry for entry in settings.filters if entry.type == "PIN"}
    select_only(context, seat)


def _is_placed(obj: Any) -> bool:
    return obj is not None and bool(obj.users_collection)
