"""Problems with single objects, with cues, and with the installation."""

from __future__ import annotations

import functools
import importlib.util
import math
from collections.abc import Hashable, Iterator

import bpy
import numpy as np
from bpy.types import Context

from ...core.errors import InvalidValueError
from ...core.math import arrays
from ...core.scenario.kinds import ACTOR_KINDS, POINT_KINDS, RAILWAY_KINDS, Kind
from ..blender.changes import Memo
from ..cues import cue_list
from ..editing import authoring
from ..properties import cue_index
from ..reading.cues import cue_title, resolve_roles
from ..reading.local import local_settings
from ..scene.control import (
    IGNORED_ANIMATION,
    IGNORED_TRAVEL,
    NO_BODY,
    check_control,
    check_no_cycle,
    is_keyed,
)
from ..scene.geometry import SURFACE_TYPES, colliders_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import check_matrices
from ..scene.snapshot import SceneSnapshot
from .finding import Finding, Fix, fix_for, setter

# A loose point belongs to a body whose box is this near (m), and clearly the nearest.
_NEAR, _MOST_COMPARED = 0.5, 200
_SHAPES = {"CONVEX_HULL": "HULL", "CONE": "HULL"}

_broken: Memo[list[Finding]] = Memo()


def check(snapshot: SceneSnapshot) -> Iterator[Finding]:
    """Yields the problems with the installation, with each object, and with the cues."""
    if snapshot.ours and importlib.util.find_spec("rapier3d") is None:
        message = (
            "the physics engine's wheel is missing, so nothing can be baked; placing points and "
            "exporting still work. Install the Hitchpoint zip that was made for this platform"
        )
        yield Finding("NO_ENGINE", "", message)
    try:
        check_no_cycle(snapshot.ours)
    except InvalidValueError as error:
        yield Finding("CYCLE", "", str(error))
    for item in snapshot.ours:
        try:
            check_matrices(item, snapshot.authored(item))
            if item.kind in ACTOR_KINDS:
                yield from _actor(snapshot, item)
            elif item.kind in POINT_KINDS:
                yield from _point(snapshot, item)
            elif item.kind == Kind.GRABBER:
                local_settings(snapshot, item)
            elif item.kind not in RAILWAY_KINDS:  # Those have checks of their own.
                raise NotImplementedError(f"there are no checks for a {item.kind.noun}")
        except InvalidValueError as error:
            yield Finding("WRONG_VALUE", item.name, str(error))
    if snapshot.scene.is_property_set("hitchpoint"):
        yield from _cues(snapshot)


def _point(snapshot: SceneSnapshot, item: ObjectInstance) -> Iterator[Finding]:
    if item.actor() is None:
        yield Finding("NO_BODY", item.name, f"{item.label} {NO_BODY}", _find_home(snapshot, item))
    local_settings(snapshot, item)


def _find_home(snapshot: SceneSnapshot, item: ObjectInstance) -> Fix | None:
    """Returns a fix that gives a loose point a body, if there is one obvious body to give it."""
    meshes = (up for up in item.ancestors() if up.kind == Kind.NONE and up.obj.type == "MESH")
    if above := next(meshes, None):
        model, label = above.obj, f'Make "{above.name}" a Body'
        return fix_for(
            above, label, lambda context: authoring.make_still_bodies(context.scene, [model])
        )
    in_scene = (body for body in snapshot.of_kind(Kind.BODY) if not body.instancer)
    bodies = [body for body in in_scene if item not in body.ancestors()]
    gaps = {body: _gap(snapshot, body, item) for body in bodies[:_MOST_COMPARED]}
    near = sorted(gaps, key=gaps.__getitem__)
    if not near or item.instancer or len(bodies) > _MOST_COMPARED:
        return None
    if len(near) > 1 and gaps[near[0]] > min(_NEAR, gaps[near[1]] / 1.5 - 0.01):
        return None
    return fix_for(
        item,
        f'Parent to "{near[0].name}"',
        lambda context: authoring.make_points(context, [item.obj], item.kind, near[0].obj),
    )


def _gap(snapshot: SceneSnapshot, body: ObjectInstance, item: ObjectInstance) -> float:
    """Returns how far a point is from the box around a body, in metres."""
    boxes = ((snapshot.authored(part), part.obj.bound_box) for part in (body, *body.parts()))
    corners = np.concatenate([arrays.transformed(matrix, np.array(box)) for matrix, box in boxes])
    point = snapshot.authored(item)[:3, 3]
    return math.dist(point, np.clip(point, corners.min(0), corners.max(0))) * snapshot.unit


def _actor(snapshot: SceneSnapshot, item: ObjectInstance) -> Iterator[Finding]:
    rigid = item.obj.rigid_body
    if rigid and rigid.type == "ACTIVE" and not rigid.kinematic:
        message = (
            f"{item.label} is also an active Blender rigid body, so two simulations would move it"
        )
        fix = fix_for(item, "Convert to Hitchpoint", lambda context: _convert(context, item))
        yield Finding("RIGID_BODY", item.name, message + "; convert it, or remove one", fix)
        return
    check_control(item, snapshot.items)
    if item.kind == Kind.BODY and item.settings.motion != "KINEMATIC" and is_keyed(item):
        message = f"{item.label} {IGNORED_ANIMATION.format(item.settings.motion.lower())}"
        fix = setter(item, "Make Kinematic", motion="KINEMATIC")
        yield Finding("IGNORED_ANIMATION", item.name, message, fix)
    if item.kind == Kind.CHARACTER and item.settings.control == "SIMULATED" and is_keyed(item):
        fix = setter(item, "Follow Its Animation", control="AUTO")
        yield Finding("IGNORED_ANIMATION", item.name, f"{item.label} {IGNORED_TRAVEL}", fix)
    solid = any(part.obj.type in SURFACE_TYPES for part in (item, *item.parts()))
    if item.kind == Kind.BODY and item.settings.shape != "NONE" and not solid:
        message = f"{item.label} has no geometry to fit a shape to; parent a mesh to it, or give it no shape"
        motion = item.settings.motion.replace("DYNAMIC", "KINEMATIC")
        fix = setter(item, "Give It No Shape", shape="NONE", motion=motion)
        yield Finding("NO_GEOMETRY", item.name, message, fix)
    elif item.kind == Kind.BODY and item.settings.shape == "COLLIDERS" and not colliders_of(item):
        message = f"{item.label} has no colliders; set Collider on a mesh under it, or choose another shape"
        fix = setter(item, "Use Convex Hull", shape="HULL")
        yield Finding("NO_GEOMETRY", item.name, message, fix)


def _convert(context: Context, item: ObjectInstance) -> None:
    """Replaces a Blender rigid body with the same settings of our own."""
    obj, rigid = item.obj, item.obj.rigid_body
    if item.kind == Kind.BODY:
        body = item.settings
        body.motion = "DYNAMIC"
        body.shape = _SHAPES.get(rigid.collision_shape, rigid.collision_shape)
        body.mass, body.friction, body.restitution = rigid.mass, rigid.friction, rigid.restitution
        body.layers = rigid.collision_collections[:]
        # Blender's is the fraction of the speed that is lost in a second.
        for name in ("linear_damping", "angular_damping"):
            setattr(body, name, -math.log(max(1 - getattr(rigid, name), 1e-6)))
    with context.temp_override(object=obj, active_object=obj):
        bpy.ops.rigidbody.object_remove()


def _cues(snapshot: SceneSnapshot) -> Iterator[Finding]:
    scene = snapshot.scene
    # Whether a cue is sound goes by the cue, and by the scene's structure.
    stamp = cue_index.list_stamp(scene), snapshot.items
    yield from _broken.get(scene.session_uid, stamp, lambda: list(_broken_cues(snapshot)))


def _broken_cues(snapshot: SceneSnapshot) -> Iterator[Finding]:
    sound: set[Hashable] = set()
    for index, cue in enumerate(snapshot.scene.hitchpoint.cues):
        roles = cue.action, cue.subject, cue.subject_part, cue.target, cue.target_part, cue.aimed
        if roles in sound or cue.mute:
            continue
        try:
            resolve_roles(snapshot.items, cue)
            sound.add(roles)
        except InvalidValueError as error:
            fix = Fix("Remove Cue", functools.partial(_remove_cue, index))
            subject = cue.subject.name if cue.subject else ""
            message = f"{cue_title(index + 1, cue)}: {error}"
            yield Finding("BROKEN_CUE", subject, message, fix, f"#{index}")


def _remove_cue(index: int, context: Context) -> None:
    cue_list.remove_cue(context.scene, index)
