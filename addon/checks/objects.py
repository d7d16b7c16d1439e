"""Problems with single objects, with cues, and with the installation."""

from __future__ import annotations

import importlib.util
import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...core.errors import InvalidValueError
from ...core.math import arrays
from ...core.scenario.bodies import BodySettings
from ...core.scenario.copies import NEAR, copies_among, near_each_other
from ...core.scenario.cues import ACTIONS
from ...core.scenario.problems import copies_problem
from ..blender.animation import TRANSFORM_PATHS, all_curves
from ..cues import cue_list
from ..editing import authoring
from ..properties.cues import can_be_subject, can_be_target
from ..properties.generate import label, values_of
from ..properties.objects import POINT_KINDS
from ..scene.control import check_control, check_no_cycle, is_simulated
from ..scene.geometry import SURFACE_TYPES
from ..scene.instances import ObjectInstance
from ..scene.matrices import check_matrices
from ..scene.snapshot import SceneSnapshot
from .finding import Finding, Fix, fix_for, setter

# A loose point belongs to a body whose box is this near (m), and clearly the nearest.
_NEAR, _MOST_COMPARED = 0.5, 200
_SHAPES = {"CONVEX_HULL": "HULL", "CONE": "HULL"}


def check(snapshot: SceneSnapshot) -> Iterator[Finding]:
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
            yield from (_actor if item.kind in ("BODY", "CHARACTER") else _point)(snapshot, item)
        except InvalidValueError as error:
            yield Finding("WRONG_VALUE", item.name, str(error))
    yield from _stacked(snapshot)
    if snapshot.scene.is_property_set("hitchpoint"):
        yield from _cues(snapshot)


def _stacked(snapshot: SceneSnapshot) -> Iterator[Finding]:
    """Dynamic bodies that are copies left in one place, as after a cancelled Duplicate."""
    bodies = [item for item in snapshot.of_kind("BODY") if is_simulated(item)]
    places = (
        np.array([snapshot.authored(item)[:3, 3] for item in bodies]).reshape(-1, 3) * snapshot.unit
    )
    jointed = {
        item.nearest("BODY") for item in snapshot.of_kind("SOCKET") if not item.settings.collision
    }
    near = (bodies[row] for rows in near_each_other(np.nan_to_num(places), NEAR) for row in rows)
    settings = filter(None, (_as_placed(snapshot, item) for item in near if item not in jointed))
    for copies in copies_among(list(settings)):
        subject, message = copies_problem(copies)
        yield Finding("STACKED", subject, message, other=copies[0].name)


def _as_placed(snapshot: SceneSnapshot, body: ObjectInstance) -> BodySettings | None:
    """None if it can't be read, which is a problem of its own."""
    try:
        layers = values_of(body.settings)["layers"]
        return BodySettings(
            name=body.name,
            shape=snapshot.shape(body),
            layers=layers,
            **snapshot.pose(body)._asdict(),
        )
    except InvalidValueError:
        return None


def _point(snapshot: SceneSnapshot, item: ObjectInstance) -> Iterator[Finding]:
    for_export = item.obj.parent_type == "BONE" and item.nearest("CHARACTER")
    if item.kind in POINT_KINDS and item.nearest("BODY") is None and not for_export:
        message = f"{item.label} isn't under a body, so it is left out; parent it to one"
        yield Finding("NO_BODY", item.name, message, _find_home(snapshot, item))
    snapshot.settings(item)


def _find_home(snapshot: SceneSnapshot, item: ObjectInstance) -> Fix | None:
    above = next(
        (up for up in item.ancestors() if up.kind == "NONE" and up.obj.type == "MESH"), None
    )
    if above and not item.nearest("CHARACTER"):
        model = above.obj
        return fix_for(
            above,
            f'Make "{above.name}" a Body',
            lambda context: authoring.make_still_bodies(context.scene, [model]),
        )
    bodies = [
        body
        for body in snapshot.of_kind("BODY")
        if not body.instancer and item not in body.ancestors()
    ]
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
    corners = np.concatenate(
        [
            arrays.transformed(snapshot.authored(part), np.array(part.obj.bound_box))
            for part in (body, *body.parts())
        ]
    )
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
    if item.kind == "BODY" and item.settings.motion != "KINEMATIC" and _is_keyed(item):
        message = (
            f"{item.label} is {item.settings.motion.lower()}, so its animation is ignored; set its "
            "Motion to Kinematic to follow it"
        )
        yield Finding(
            "IGNORED_ANIMATION",
            item.name,
            message,
            setter(item, "Make Kinematic", motion="KINEMATIC"),
        )
    solid = any(part.obj.type in SURFACE_TYPES for part in (item, *item.parts()))
    if item.kind == "BODY" and item.settings.shape != "NONE" and not solid:
        message = f"{item.label} has no geometry to fit a shape to; parent a mesh to it, or give it no shape"
        motion = item.settings.motion.replace("DYNAMIC", "KINEMATIC")
        yield Finding(
            "NO_GEOMETRY",
            item.name,
            message,
            setter(item, "Give It No Shape", shape="NONE", motion=motion),
        )


def _is_keyed(item: ObjectInstance) -> bool:
    """Whether it, or a plain parent, has keys that differ."""
    for each in (item, *item.ancestors()):
        if each is not item and is_simulated(each):
            break
        for curve in all_curves(each.obj):
            if curve.data_path.startswith(TRANSFORM_PATHS) and not curve.mute:
                keys = np.empty(len(curve.keyframe_points) * 2, np.float32)
                curve.keyframe_points.foreach_get("co", keys)
                if len(keys) and np.ptp(keys[1::2]) > 1e-6:
                    return True
    return False


def _convert(context: Any, item: ObjectInstance) -> None:
    obj, rigid = item.obj, item.obj.rigid_body
    if item.kind == "BODY":
        body = item.settings
        body.motion = "DYNAMIC"
        body.shape = _SHAPES.get(rigid.collision_shape, rigid.collision_shape)
        body.mass, body.friction, body.restitution = rigid.mass, rigid.friction, rigid.restitution
        body.layers = rigid.collision_collections[:]
        # Blender's is the share of the speed that is lost in a second.
        for name in ("linear_damping", "angular_damping"):
            setattr(body, name, -math.log(max(1 - getattr(rigid, name), 1e-6)))
    with context.temp_override(object=obj, active_object=obj):
        bpy.ops.rigidbody.object_remove()


def _cues(snapshot: SceneSnapshot) -> Iterator[Finding]:
    scene = snapshot.scene
    for index, cue in enumerate(scene.hitchpoint.cues):
        if cue.mute or not (fault := _cue_fault(snapshot, cue)):
            continue
        title = f"cue {index + 1} ({label(cue.action.lower())} at frame {cue.frame})"
        fix = Fix("Remove Cue", lambda context, at=index: cue_list.remove_cue(scene, at))  # type: ignore[misc]
        subject = cue.subject.name if cue.subject else ""
        yield Finding(
            "BROKEN_CUE",
            subject,
            f"{title} {fault}; pick another, or remove the cue",
            fix,
            f"#{index}",
        )


def _cue_fault(snapshot: SceneSnapshot, cue: Any) -> str:
    if role := cue_list.points_at_nothing(cue, snapshot.view_layer):
        obj = getattr(cue, role)
        return (
            f'has a {role}, "{obj.name}", that is deleted or excluded' if obj else f"has no {role}"
        )
    action = ACTIONS[cue.action.lower()]
    for role, fits, nouns in (
        ("subject", can_be_subject, action.subjects),
        ("target", can_be_target, action.targets),
    ):
        obj = getattr(cue, role)
        if obj and nouns and not fits(cue.action, obj):
            return f'has a {role}, "{obj.name}", that isn\'t a {" or ".join(nouns)}'
    return ""
