"""Editing a seat's pose filters."""

from __future__ import annotations

from bpy.types import Context, Object
from mathutils import Vector

from ...core.errors import RefusedError
from ...core.scenario.kinds import Kind
from ..blender.selection import select_only
from ..blender.units import metres_per_unit
from ..properties.generate import label
from ..properties.objects import HitchpointFilter
from ..properties.versions import write_all
from ..scene.matrices import as_array, point_pose
from . import authoring

# A custom property on the empties that we made as places, which a preset may tidy away.
MADE_AS_PLACE = "_hitchpoint_place"


def mark_as_pin(empty: Object, unit: float) -> None:
    """Has an empty drawn as a pin, and notes that we made it. `unit` is in metres."""
    empty.empty_display_type = "SPHERE"
    empty.empty_display_size = 0.05 / unit
    empty.show_in_front = True
    empty[MADE_AS_PLACE] = True


def add_filter(seat: Object, node: str = "LEFT_HAND", type: str = "PIN") -> HitchpointFilter:
    """Adds a pose filter to a seat, makes it the active one, and returns it."""
    authoring.check_editable([seat])
    settings = seat.hitchpoint.seat
    entry: HitchpointFilter = settings.filters.add()
    write_all(entry)
    entry.node, entry.type = node, type
    settings.active_filter_index = len(settings.filters) - 1
    return entry


def add_pins(context: Context, seat: Object) -> None:
    """Adds a pin for each hand and foot that has none, about where a driver's would be."""
    authoring.check_editable([seat])
    settings = seat.hitchpoint.seat
    unit = metres_per_unit(context.scene)
    pinned = {entry.node: entry for entry in settings.filters if entry.type == "PIN"}
    x, y, z = settings.foot
    places = {}
    for side, sign in (("LEFT", 1), ("RIGHT", -1)):
        places[f"{side}_HAND"] = Vector((0.17 * sign, -0.35, 0.38))
        places[f"{side}_FOOT"] = Vector((x + 0.1 * sign, y - 0.15, z + 0.08))
    wanted = [node for node in places if node not in pinned or not _is_placed(pinned[node].place)]
    if not wanted:
        raise RefusedError(f'"{seat.name}" has a pin for each hand and foot already; move those')
    context.view_layer.update()
    pose = point_pose(as_array(seat.matrix_world), Kind.SEAT, unit)
    for node in wanted:
        where = Vector(pose.point((places[node].x, places[node].y, places[node].z))) / unit
        name = f"{seat.name} {label(node.lower())}"
        empty = authoring.add_empty(context, seat, Kind.NONE, where, name)
        mark_as_pin(empty, unit)
        (pinned.get(node) or add_filter(seat, node)).place = empty
        # Adding a filter may have moved the others in memory.
        pinned = {entry.node: entry for entry in settings.filters if entry.type == "PIN"}
    select_only(context, seat)


def _is_placed(obj: Object | None) -> bool:
    return obj is not None and bool(obj.users_collection)
