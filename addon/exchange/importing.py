"""Brings an attachments file onto the bodies of the same names, and adopts a model's own empties."""

from __future__ import annotations

import re

from bpy.types import Context, Object

from ...core.errors import InvalidValueError, RefusedError
from ...core.export.attachments import Attachments, BodyPoints, plain_name
from ...core.scenario.bodies import Point
from ...core.scenario.kinds import ACTOR_KINDS, KIND_OF_NOUN, Kind
from ..blender.objects import ancestors
from ..editing import authoring, bones
from ..editing.storing import Writer
from ..properties import export_names
from ..properties.objects import actor_of, body_of, kind_of
from ..properties.scene import adopt_scene
from .exits import adopt_exits, unused_exits
from .grabbers import GrabberImport

_ADOPTED = {
    Kind.SOCKET: re.compile(r"socket[_.\s-]", re.IGNORECASE),
    Kind.SEAT: re.compile(r"seat", re.IGNORECASE),
    Kind.GRAB: re.compile(r"(grab|grip)([_.\s-]|$)", re.IGNORECASE),
}


def import_points(context: Context, attachments: Attachments) -> tuple[int, list[str]]:
    """Makes or updates a file's points and grabbers. Returns how many, and notes on what was left out.

    A refusal changes nothing.
    """
    context.view_layer.update()
    bodies, everything = attachments.bodies, list(context.view_layer.objects)
    objects = {obj.name: obj for obj in everything if kind_of(obj) in (Kind.NONE, Kind.BODY)}
    people = {body.name for body in bodies if body.is_character}
    objects = {name: obj for name, obj in objects.items() if name not in people}
    objects |= {
        obj.name: obj
        for obj in everything
        if obj.name in people and kind_of(obj) in (Kind.NONE, Kind.CHARACTER)
    }
    missing = [body.name for body in bodies if body.points and body.name not in objects]
    present = [body for body in bodies if body.points and body.name in objects]
    pieces = {obj.name: piece.name for obj in everything if (piece := obj.instance_collection)}
    shared = _left_in_instances(missing, pieces)
    missing = [name for name in missing if not _piece_of(name, pieces)]
    grabbers = GrabberImport(attachments.grabbers, everything, objects)
    if shared and not (present or missing):
        raise RefusedError(shared[0])
    if not present and (missing or not grabbers.plan):
        wanted = ", ".join(f'"{name}"' for name in missing[:5])
        raise RefusedError(
            f"the scene has none of the file's bodies ({wanted}); import the model, or rename it, first"
            if missing
            else "the file has no points"
        )
    children: dict[Object | None, list[Object]] = {}
    for obj in everything:
        children.setdefault(obj.parent, []).append(obj)
    plan = {body.name: _matches(objects[body.name], body, children) for body in present}
    named = {name for body in present for point in body.points for _, name, _ in point.references()}
    named |= grabbers.bodies()
    for name in sorted(named):
        if name not in objects:
            raise InvalidValueError(
                f'the file refers to a body "{name}" that the scene lacks; add it first'
            )
        authoring.check_scale(objects[name])
    plain = [objects[name] for name in sorted(named) if kind_of(objects[name]) == Kind.NONE]
    authoring.check_editable([*plain, *(old for found in plan.values() for _, old in found if old)])
    hung = {
        point: _bone_for(objects[name], point) for name, found in plan.items() for point, _ in found
    }

    adopt_scene(context.scene)
    authoring.make_characters(
        context.scene, context.view_layer, [o for o in plain if o.name in people]
    )
    authoring.make_still_bodies(context.scene, [obj for obj in plain if obj.name not in people])
    writer = Writer(context, objects)
    placed = []
    for name, found in plan.items():
        base = writer.pose_of(objects[name])
        for point, old in found:
            empty = old or authoring.new_empty(context, point.name, objects[name])
            if (bone := hung[point]) and bones.hung_from(empty) != bone:
                bones.hang(empty, bone)
                context.view_layer.update()
            frame = writer.frame_of(empty) if bone else base
            writer.put(empty, frame, point.pose, KIND_OF_NOUN[point.noun], is_new=old is None)
            placed.append((empty, point))
    context.view_layer.update()  # A place may be under a point that has just moved.
    for empty, point in placed:
        writer.store(empty, KIND_OF_NOUN[point.noun], point)
        export_names.give(empty, point.name)
    grabbers.store(writer)
    context.view_layer.update()
    notes = [f'there is no body "{name}" here, so its points were left out' for name in missing]
    made = [f'"{obj.name}" was made a {kind_of(obj).noun}' for obj in plain]
    return len(placed) + len(grabbers.plan), notes + shared + grabbers.notes + made


def _bone_for(owner: Object, point: Point) -> bones.Bone | None:
    if point.bone is None:
        return None
    if bone := bones.find(owner, point.bone):
        return bone
    raise InvalidValueError(
        f'{point.noun} "{point.name}" is on the bone "{point.bone}", which "{owner.name}" lacks; '
        "rename the bone, or correct the file"
    )


def _piece_of(name: str, pieces: dict[str, str]) -> str | None:
    """Returns the collection of the instance that a body of this name would be in."""
    prefixes = (name[:index] for index, letter in enumerate(name) if letter == "/")
    return next((pieces[each] for each in prefixes if each in pieces), None)


def _left_in_instances(names: list[str], pieces: dict[str, str]) -> list[str]:
    """Returns one note for all the bodies that are in collection instances, if there are any."""
    inside = [(name, piece) for name in names if (piece := _piece_of(name, pieces))]
    if not inside:
        return []
    (name, piece), more = inside[0], f" and {len(inside) - 1:,} more" if inside[1:] else ""
    return [
        f'the points of "{name}"{more} were left as they are, since an instance shares its '
        f'collection\'s; export the model in "{piece}" itself, and import that'
    ]


def _matches(
    body: Object, entry: BodyPoints, children: dict[Object | None, list[Object]]
) -> list[tuple[Point, Object | None]]:
    """Returns each point with the empty that it updates: the one that is exported, or called, so."""
    family = list(children.get(body, ()))
    for obj in family:
        if kind_of(obj) not in ACTOR_KINDS:
            family += children.get(obj, ())
    empties = (obj for obj in family if obj.type == "EMPTY")
    free = {obj.name: obj for obj in empties if kind_of(obj) in (Kind.NONE, *_ADOPTED)}
    points = (obj for obj in free.values() if kind_of(obj) != Kind.NONE)
    exported = {name: obj.name for obj, name in export_names.resolve(points).items()}
    same = [free.pop(exported.get(point.name, ""), None) for point in entry.points]
    exact = [old or free.pop(each.name, None) for each, old in zip(entry.points, same, strict=True)]
    numbered = {plain_name(name): free[name] for name in sorted(free, reverse=True)}
    return [
        (point, old or numbered.pop(plain_name(point.name), None))
        for point, old in zip(entry.points, exact, strict=True)
    ]


def adopt_empties(context: Context) -> tuple[int, list[str]]:
    """Makes points of the empties that are named like them, and exits of others. Returns how many, and notes.

    It looks among the selection and what is under it or, if that has none, in the whole scene.
    """
    context.view_layer.update()
    selected = set(context.selected_objects)
    everything = list(context.view_layer.objects)
    kinds = {
        obj: kind
        for obj in everything
        if obj.type == "EMPTY" and kind_of(obj) == Kind.NONE and obj.instance_type == "NONE"
        for kind, pattern in _ADOPTED.items()
        if pattern.match(obj.name)
    }
    exits = unused_exits(everything)
    in_selection = [obj for obj in kinds if selected & {obj, *ancestors(obj)}]
    chosen = in_selection or list(kinds)
    if not (chosen or exits):
        raise RefusedError(
            "no plain empty has a name like SOCKET_*, seat*, grab_* or exit*; rename one first"
        )
    bodies = [obj for obj in everything if kind_of(obj) == Kind.BODY]
    active = context.active_object
    fallback = body_of(active)
    if not fallback and active and active.type == "MESH" and kind_of(active) == Kind.NONE:
        fallback = active
    fallback = fallback or (bodies[0] if len(bodies) == 1 else None)
    owners = []
    for obj in chosen:
        solid = (up for up in ancestors(obj) if up.type != "EMPTY" and kind_of(up) == Kind.NONE)
        owner = actor_of(obj) or next(solid, None) or fallback
        if owner is None:
            raise RefusedError(
                f'"{obj.name}" has no parent to be its body; make the model the active object first'
            )
        authoring.check_scale(owner)
        owners.append(owner)
    plain = [obj for obj in dict.fromkeys(owners) if kind_of(obj) == Kind.NONE]
    authoring.check_editable([*chosen, *plain])
    authoring.make_still_bodies(context.scene, plain)
    for kind in _ADOPTED:
        empties = [obj for obj in chosen if kinds[obj] == kind]
        authoring.make_points(context, empties, kind, fallback)
    taken, notes = adopt_exits(context, exits, selected if in_selection else None)
    return len(chosen) + taken, [*(f'"{obj.name}" was made a body' for obj in plain), *notes]
