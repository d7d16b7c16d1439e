"""Bodies and pieces of a kit that lie inside their own copies, as after a cancelled Duplicate."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Context
from mathutils.kdtree import KDTree

from ...core.errors import InvalidValueError
from ...core.export.attachments import plain_name
from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.bodies import BodySettings
from ...core.scenario.copies import NEAR, SAME_PLACE, copies_among, near_each_other
from ...core.scenario.kinds import Kind
from ...core.scenario.problems import copies_problem
from ..properties.generate import values_of
from ..reading.kit_sources import KitSources
from ..scene.control import is_dynamic, is_simulated
from ..scene.geometry import Geometry
from ..scene.instances import ObjectInstance
from ..scene.matrices import are_sound
from ..scene.snapshot import SceneSnapshot
from .finding import Finding, Fix
from .pieces import drawn_parts, family, own_box, sizes_of

# A piece with no thickness is in its copy's place when it is this near (m).
_LEAST_GAP = 1e-3


class Pile(NamedTuple):
    """A problem, and the objects in the scene that are the copies."""

    finding: Finding
    copies: list[ObjectInstance]


def piles(snapshot: SceneSnapshot, sources: KitSources) -> list[Pile]:
    """Returns each set of copies that are in one place."""
    found = list(_dynamic_piles(snapshot))
    told = {copy for pile in found for copy in pile.copies}
    alike: dict[Hashable, list[ObjectInstance]] = {}
    for piece in dict.fromkeys(body.outermost for body in snapshot.of_kind(Kind.BODY)):
        if not (piece in told or is_simulated(piece) or piece.may_move()):
            alike.setdefault((_likeness(piece), sources.of(piece)), []).append(piece)
    geometry = Geometry(snapshot)
    for pieces in (each for each in alike.values() if len(each) > 1):
        found += [_pile(snapshot, each) for each in _in_one_place(snapshot, geometry, pieces)]
    return found


def _dynamic_piles(snapshot: SceneSnapshot) -> Iterator[Pile]:
    """Yields the dynamic bodies that a bake would warn of."""
    bodies = [item for item in snapshot.of_kind(Kind.BODY) if is_dynamic(item)]
    origins = np.array([snapshot.authored(item)[:3, 3] for item in bodies]).reshape(-1, 3)
    places = origins * snapshot.unit
    sockets = snapshot.of_kind(Kind.SOCKET) if bodies else []
    jointed = {item.nearest(Kind.BODY) for item in sockets if not item.settings.collision}
    near = (bodies[row] for rows in near_each_other(np.nan_to_num(places), NEAR) for row in rows)
    settings = filter(None, (_as_placed(snapshot, item) for item in near if item not in jointed))
    for alike in copies_among(list(settings)):
        subject, message = copies_problem(alike)
        first, *copies = (snapshot.by_name[body.name].outermost for body in alike)
        # Bodies of one size may still be different things, which mustn't be deleted.
        same = first not in copies and all(_likeness(each) == _likeness(first) for each in copies)
        fix = _removal(snapshot, first, copies) if same else None
        yield Pile(Finding("STACKED", subject, message, fix, alike[0].name), copies if same else [])


def _as_placed(snapshot: SceneSnapshot, body: ObjectInstance) -> BodySettings | None:
    """Returns a body's shape, layers and pose; None if it can't be read, which is its own problem."""
    try:
        layers = values_of(body.settings)["layers"]
        shape, pose = snapshot.shape(body), snapshot.pose(body)
        return BodySettings(name=body.name, shape=shape, layers=layers, **pose._asdict())
    except InvalidValueError:
        return None


def _likeness(piece: ObjectInstance) -> Hashable:
    """Returns what a piece shares with its copies, even those with meshes of their own."""
    if piece.kind != Kind.BODY or piece.obj.instance_collection:
        return (piece.obj.instance_collection,)
    looks = sorted(
        (
            len(part.obj.data.vertices) if part.obj.type == "MESH" else 0,
            [plain_name(slot.name) for slot in part.obj.material_slots],
        )
        for part in drawn_parts(piece)
    )
    return piece.settings.motion, piece.settings.layers[:], repr(looks)


def _in_one_place(
    snapshot: SceneSnapshot, geometry: Geometry, pieces: list[ObjectInstance]
) -> Iterator[list[ObjectInstance]]:
    """Yields the sets of these like pieces that fill the same box the same way."""
    boxes = _boxes(snapshot, pieces)
    if len(pieces := list(boxes)) < 2:
        return
    corners = np.array(list(boxes.values()))
    sizes = sizes_of(corners)
    gaps = np.maximum(sizes.min(1) * SAME_PLACE, _LEAST_GAP / snapshot.unit).tolist()
    # The tree is in single precision, so positions are taken from a point nearby.
    middles = (corners.mean(1) - corners[0, 0]).tolist()
    tree = KDTree(len(pieces))
    for row, middle in enumerate(middles):
        tree.insert(middle, row)
    tree.balance()

    def is_copy(row: int, other: int) -> bool:
        apart = np.linalg.norm(corners[row][:, None] - corners[other], axis=2)
        if max(apart.min(0).max(), apart.min(1).max()) > gaps[row]:
            return False
        # Two corners or wedges can share a box, turned so that each fills what the other leaves.
        a, b = (_centre_of_area(snapshot, geometry, pieces[each]) for each in (row, other))
        return bool(np.linalg.norm(a - b) <= sizes[row].max() * SAME_PLACE)

    claimed: set[int] = set()
    for row, middle in enumerate(middles):
        if row not in claimed:
            near = sorted(other for _, other, _ in tree.find_range(middle, gaps[row]))
            copies = [each for each in near if each > row and each not in claimed]
            if copies := [each for each in copies if is_copy(row, each)]:
                claimed.update(copies)
                yield [pieces[each] for each in (row, *copies)]


def _boxes(snapshot: SceneSnapshot, pieces: list[ObjectInstance]) -> dict[ObjectInstance, Array]:
    """Returns the corners, in the world, of the box of each piece that has one."""
    own: dict[Hashable, Array | None] = {}
    boxes = {}
    for piece in pieces:
        matrix, key = snapshot.authored(piece), piece.obj.instance_collection or piece
        if are_sound(matrix):
            if key not in own:
                own[key] = own_box(snapshot, piece)
            if (box := own[key]) is not None:
                boxes[piece] = arrays.transformed(matrix, box)
    return boxes


def _centre_of_area(snapshot: SceneSnapshot, geometry: Geometry, piece: ObjectInstance) -> Array:
    """Returns the middle of a piece's surface, in the world."""
    total, area = np.zeros(3), 0.0
    for part in drawn_parts(piece):
        for surface in geometry.own(part):
            a, b, c = surface.moved(snapshot.authored(part)).vertices[surface.triangles.T]
            areas = np.linalg.norm(arrays.cross(b - a, c - a), axis=1)
            total, area = total + areas @ (a + b + c) / 3, area + areas.sum()
    return total / area if area else snapshot.authored(piece)[:3, 3]


def _pile(snapshot: SceneSnapshot, pieces: list[ObjectInstance]) -> Pile:
    # A model that was duplicated without its sockets is the copy, whatever its name.
    first, *copies = sorted(pieces, key=lambda piece: -len(family(piece)))
    others = f" and {len(copies) - 1:,} more are" if len(copies) > 1 else " is"
    message = (
        f'"{copies[0].name}"{others} in the same place as "{first.name}", and alike; delete the '
        "copies, or move them apart"
    )
    fix = _removal(snapshot, first, copies)
    return Pile(Finding("STACKED", copies[0].name, message, fix, first.name), copies)


def _removal(
    snapshot: SceneSnapshot, kept: ObjectInstance, copies: list[ObjectInstance]
) -> Fix | None:
    """Returns a fix that deletes the copies; None if that would lose anything but a copy."""
    own, families = family(kept), [family(copy) for copy in copies]
    doomed = {item.obj for each in families for item in each if not item.instancer}
    cues = snapshot.scene.hitchpoint.cues if snapshot.scene.is_property_set("hitchpoint") else ()
    kinds = {item.kind for item in own}
    if (
        any(len(each) > len(own) for each in families)
        or any(item.kind not in kinds for each in families for item in each)
        or any(cue.subject in doomed or cue.target in doomed for cue in cues)
        or any(not obj.is_editable or obj.override_library for obj in doomed)
        or kept.obj in doomed
        or (len(bpy.data.scenes) > 1 and any(len(copy.obj.users_scene) > 1 for copy in copies))
    ):
        return None

    def remove(context: Context) -> None:
        bpy.data.batch_remove(list(doomed))

    return Fix("Delete the Copy" if len(copies) == 1 else f"Delete {len(copies):,} Copies", remove)
