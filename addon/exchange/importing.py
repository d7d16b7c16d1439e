"""Brings an attachments file onto the bodies of the same names, and adopts a model's own empties."""

from __future__ import annotations

import re
from typing import Any

from ...core.errors import InvalidValueError, RefusedError
from ...core.export.attachments import BodyPoints, plain_name
from ...core.scenario.bodies import Point
from ...core.scenario.kinds import KIND_OF_NOUN, Kind
from ..blender.objects import ancestors
from ..editing import authoring
from ..editing.storing import Writer
from ..properties.objects import body_of, kind_of
from ..properties.scene import adopt_scene
from ..scene.matrices import are_sound, as_array

_ADOPTED = {
    Kind.SOCKET: re.compile(r"socket[_.\s-]", re.IGNORECASE),
    Kind.SEAT: re.compile(r"seat", re.IGNORECASE),
    Kind.GRAB: re.compile(r"(grab|grip)([_.\s-]|$)", re.IGNORECASE),
}


def import_points(context: Any, bodies: list[BodyPoints]) -> tuple[int, list[str]]:
    """How many points were made or updated, and what was left out. A refusal changes nothing."""
    context.view_layer.update()
    objects = {
        obj.name: obj
        for obj in context.view_layer.objects
        if kind_of(obj) in (Kind.NONE, Kind.BODY)
    }
    missing = [body.name for body in bodies if body.points and body.name not in objects]
    present = [body for body in bodies if body.points and body.name in objects]
    if not present:
        wanted = ", ".join(f'"{name}"' for name in missing[:5])
        raise RefusedError(
            f"the scene has none of the file's bodies ({wanted}); import the model, or rename it, first"
            if missing
            else "the file has no points"
        )
    children: dict[Any, list[Any]] = {}
    for obj in context.view_layer.objects:
        children.setdefault(obj.parent, []).append(obj)
    plan = {body.name: _matches(objects[body.name], body, children) for body in present}
    named = {name for body in present for point in body.points for _, name, _ in point.references()}
    for name in sorted(named):
        if name not in objects:
            raise InvalidValueError(
                f'the file refers to a body "{name}" that the scene lacks; add it first'
            )
        if not are_sound(as_array(objects[name].matrix_world)):
            raise InvalidValueError(f'"{name}" is scaled to zero; give it a scale first')
    plain = [objects[name] for name in sorted(named) if kind_of(objects[name]) == "NONE"]
    authoring.check_editable([*plain, *(old for found in plan.values() for _, old in found if old)])

    adopt_scene(context.scene)
    authoring.make_still_bodies(context.scene, plain)
    writer, placed = Writer(context, objects), []
    for name, found in plan.items():
        frame = writer.frame_of(objects[name])
        for point, old in found:
            empty = old or writer.new_empty(point.name, objects[name])
            writer.put(empty, frame, point.pose, KIND_OF_NOUN[point.noun], is_new=old is None)
            placed.append((empty, point))
    context.view_layer.update()  # A place may be under a point that has just moved.
    for empty, point in placed:
        writer.store(empty, KIND_OF_NOUN[point.noun], point)
    context.view_layer.update()
    notes = [f'there is no body "{name}" here, so its points were left out' for name in missing]
    return len(placed), notes + [f'"{obj.name}" was made a body' for obj in plain]


def _matches(
    body: Any, entry: BodyPoints, children: dict[Any, list[Any]]
) -> list[tuple[Point, Any]]:
    """Each point with the empty that it updates: the one of its name, with or without a `.001`."""
    family = list(children.get(body, ()))
    for obj in family:
        family += children.get(obj, ()) if kind_of(obj) != Kind.BODY else ()
    free = {
        obj.name: obj
        for obj in family
        if obj.type == "EMPTY" and kind_of(obj) in (Kind.NONE, *_ADOPTED)
    }
    exact = [free.pop(point.name, None) for point in entry.points]
    numbered = {plain_name(name): free[name] for name in sorted(free, reverse=True)}
    return [
        (point, old or numbered.pop(plain_name(point.name), None))
        for point, old in zip(entry.points, exact, strict=True)
    ]


def adopt_empties(context: Any) -> tuple[int, list[str]]:
    """Among the selection and what is under it or, if that has none, in the whole scene."""
    context.view_layer.update()
    selected, everything = set(context.selected_objects), list(context.view_layer.objects)
    kinds = {
        obj: kind
        for obj in everything
        if obj.type == "EMPTY" and kind_of(obj) == Kind.NONE and obj.instance_type == "NONE"
        for kind, pattern in _ADOPTED.items()
        if pattern.match(obj.name)
    }
    chosen = [obj for obj in kinds if selected & {obj, *ancestors(obj)}] or list(kinds)
    if not chosen:
        raise RefusedError(
            "no plain empty has a name like SOCKET_*, seat* or grab_*; rename one first"
        )
    bodies = [obj for obj in everything if kind_of(obj) == Kind.BODY]
    active = context.active_object
    fallback = body_of(active) or (
        active if active and active.type == "MESH" and kind_of(active) == Kind.NONE else None
    )
    fallback = fallback or (bodies[0] if len(bodies) == 1 else None)
    owners: dict[Any, Any] = {}
    for obj in chosen:
        solid = (up for up in ancestors(obj) if up.type != "EMPTY" and kind_of(up) == Kind.NONE)
        owners[obj] = body_of(obj) or next(solid, None) or fallback
        if owners[obj] is None:
            raise RefusedError(
                f'"{obj.name}" has no parent to be its body; make the model the active object first'
            )
        if owners[obj].matrix_world.determinant() == 0:
            raise InvalidValueError(
                f'"{owners[obj].name}" is scaled to zero; give it a scale first'
            )
    plain = [obj for obj in dict.fromkeys(owners.values()) if kind_of(obj) == Kind.NONE]
    authoring.check_editable([*chosen, *plain])
    authoring.make_still_bodies(context.scene, plain)
    for kind in _ADOPTED:
        authoring.make_points(
            context, [obj for obj in chosen if kinds[obj] == kind], kind, fallback
        )
    return len(chosen), [f'"{obj.name}" was made a body' for obj in plain]
