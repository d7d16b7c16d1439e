"""Setting up the two bodies of a door hinge or a tow ball, so that the joint works as it is made."""

from __future__ import annotations

import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ...core.errors import RefusedError
from ...core.scenario.kinds import Kind
from ..blender.objects import ancestors
from ..properties.objects import kind_of
from ..properties.scene import adopt_scene
from ..scene.instances import ObjectInstance, may_move
from ..scene.matrices import as_array
from ..scene.snapshot import SceneSnapshot
from . import authoring, carriers
from .couplings import Coupling
from .outcome import Outcome
from .surfaces import item_of

_DOOR_CLEARANCE = 0.04  # Of its height.


def make_bodies(
    context: Context, coupling: Coupling, is_door: bool, outcome: Outcome
) -> tuple[Object, Object | None]:
    """Returns the swinging model and its holder, as bodies. The preview must be muted.

    With no holder, an empty stands in for one, unless the model is animated. A door that is made
    dynamic gets ground clearance, so that a floor which it stands in can't jam it.
    """
    swinging: Object = coupling.swinging.obj
    misplaced = [item.obj for item in coupling.misplaced]
    holder = _holder_of(coupling)
    is_keyed = carriers.is_animated(swinging)
    is_carried = not is_keyed and may_move(swinging)
    _check(context, coupling, holder, is_carried)
    adopt_scene(context.scene)
    for obj in misplaced:
        _reparent(obj, swinging.parent)
        outcome.changes.append(f'"{obj.name}" is no longer its child')
    if holder is None and not is_keyed:
        holder = authoring.new_empty(context, f"{swinging.name} Anchor", swinging.parent)
        holder.empty_display_type = "PLAIN_AXES"
        context.view_layer.update()
        holder.matrix_world = Matrix.Translation(swinging.matrix_world.translation)
        _tell_of_anchor(coupling, holder, outcome)
    if is_carried:
        # A dynamic body can't follow a parent's animation; the joint takes it along instead.
        _reparent(swinging, next((up for up in ancestors(swinging) if not may_move(up)), None))
        outcome.changes.append(f'"{swinging.name}" has left its animated parent')
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    if is_keyed:
        outcome.warnings.append(
            f'"{swinging.name}" is animated, so it follows its keys and won\'t swing; clear them, '
            "and set its Motion to Dynamic"
        )
    elif kind_of(swinging) == Kind.NONE or swinging.hitchpoint.body.motion != "DYNAMIC":
        carriers.make_dynamic(snapshot, item_of(snapshot, swinging))
        if is_door and not swinging.hitchpoint.body.ground_clearance:
            swinging.hitchpoint.body.ground_clearance = _DOOR_CLEARANCE
        outcome.changes.insert(0, f'"{swinging.name}" is now a dynamic body')
    for obj in (swinging, holder):
        if obj and kind_of(obj) == Kind.NONE:
            _make_still(context, obj)
            outcome.changes.append(f'"{obj.name}" is now a body')
    context.view_layer.update()
    return swinging, holder


def _holder_of(coupling: Coupling) -> Object | None:
    """Returns the object to carry the female, or None if there is none that can."""
    if coupling.holder is None:
        return None
    item = coupling.holder.outermost
    if _has_bodies(item):
        return None
    # The swinging model may be above it still.
    lineage = [item.obj, *ancestors(item.obj)]
    if coupling.swinging.obj in lineage:
        lineage = lineage[: lineage.index(coupling.swinging.obj)]
    bodies = (obj for obj in lineage if kind_of(obj) == Kind.BODY)
    animated = (obj for obj in lineage if carriers.is_animated(obj))
    holder = next(bodies, None) or next(animated, item.obj)
    return holder if kind_of(holder) == Kind.BODY or holder.is_editable else None


def _has_bodies(instancer: ObjectInstance) -> bool:
    parts = (instancer, *instancer.parts())
    return any(
        child.kind == Kind.BODY for part in parts for child in part.children if child.instancer
    )


def _check(context: Context, coupling: Coupling, holder: Object | None, is_carried: bool) -> None:
    swinging = coupling.swinging
    authoring.check_editable(item.obj for item in (swinging, *coupling.misplaced))
    carriers.check_carriers(context, [swinging.obj, *filter(None, [holder])])
    if not carriers.meshes_of(swinging):
        raise RefusedError(f'"{swinging.name}" has no mesh, so it can\'t swing; pick the model')
    moving = swinging.obj if is_carried else holder if holder and may_move(holder) else None
    if moving and context.scene.frame_current != context.scene.frame_start:
        raise RefusedError(
            f'"{moving.name}" is animated, and the sockets must meet where a bake starts; go to the '
            "scene's first frame"
        )


def _tell_of_anchor(coupling: Coupling, anchor: Object, outcome: Outcome) -> None:
    if coupling.holder:
        outcome.warnings.append(
            f'"{coupling.holder.outermost.name}" is linked or instanced, so "{anchor.name}" has the '
            f'other socket. If it rubs on "{coupling.swinging.name}", give them different layers'
        )


def _make_still(context: Context, obj: Object) -> None:
    """Makes a still body, with no shape if all of its geometry is the swinging model's."""
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    has_shape = bool(carriers.meshes_of(item_of(snapshot, obj)))
    authoring.make_still_bodies(context.scene, [obj])
    if not has_shape:
        obj.hitchpoint.body.shape = "NONE"


def _reparent(obj: Object, parent: Object | None) -> None:
    """Gives an object another parent, leaving it where it is and its own values as they are."""
    world = as_array(obj.matrix_world)
    space = world @ np.linalg.pinv(as_array(obj.matrix_basis))
    obj.parent, obj.parent_type = parent, "OBJECT"
    if parent:
        back = np.linalg.pinv(as_array(parent.matrix_world))
        obj.matrix_parent_inverse = Matrix((back @ space).tolist())
    elif not np.allclose(space, np.eye(4), atol=1e-7):
        obj.matrix_basis = Matrix(world.tolist())
