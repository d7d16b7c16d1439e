"""A camera at a rider's eyes."""

from __future__ import annotations

from typing import cast

import bpy
import numpy as np
from bpy.types import Context, Object, TrackToConstraint
from mathutils import Matrix

from ...core.errors import RefusedError
from ...core.math.arrays import Array
from ...core.math.transform import Pose, from_euler
from ...core.scenario.kinds import Kind
from ..blender.objects import home_for
from ..cues import quick_cues
from ..scene.character_metrics import character_settings, measure
from ..scene.geometry import Geometry
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, check_matrices, to_matrix
from ..scene.sampler import Sampler
from ..scene.snapshot import SceneSnapshot

_MARK = "_hitchpoint_ride_camera"
_LEVEL = "Level Horizon"
# From facing -Y with Z up, to looking along -Z with Y up.
_LOOKING = Pose(rotation=from_euler((90.0, 0.0, 180.0)))


def rider_for(context: Context, name: str) -> ObjectInstance:
    """Returns the character that is named, or selected, or chosen in the analysis, or first on."""
    snapshot, data = SceneSnapshot(context.scene, context.view_layer), context.scene.hitchpoint
    people = {item.name: item for item in snapshot.of_kind(Kind.CHARACTER)}
    if name and name not in people:
        raise RefusedError(
            f'there is no character "{name}"; the characters are {", ".join(people) or "none"}'
        )
    chosen = [item.name for item in quick_cues.selected_of(context, snapshot, Kind.CHARACTER)]
    listed = [rider.name for rider in data.ride.riders[data.ride.active_rider_index :]]
    boarded = [event.subject for event in data.events if event.type == "attach"]
    for each in (name, *chosen, *listed, *boarded):
        if each in people:
            return people[each]
    raise RefusedError("no rider was found; select a character")


def add_camera(context: Context, rider: ObjectInstance, level: bool) -> Object:
    """Returns a rider's camera, making it if need be. Asking again only changes its horizon."""
    parent, bone, eye, metre = _eyes(context, rider)
    own = (child for child in parent.children if child.get(_MARK) == rider.name)
    camera = next((child for child in own if child.users_collection), None)
    if camera is None:
        name = f"{rider.name} View"
        camera = bpy.data.objects.new(name, bpy.data.cameras.new(name))
        camera.data.lens = 18
        # Its own face is nearer than this.
        camera.data.clip_start, camera.data.clip_end = 0.12 * metre, 2000 * metre
        camera.data.display_size = 0.2 * metre
        camera[_MARK] = rider.name
        _link_under(context, camera, parent, bone, eye)
    if old := camera.constraints.get(_LEVEL):
        aim = old.target
        camera.constraints.remove(old)
        if aim and _MARK in aim:
            bpy.data.objects.remove(aim)
    if level:
        aim = bpy.data.objects.new(f"{rider.name} View Aim", None)
        aim.empty_display_size = 0.01 * metre
        aim[_MARK] = ""
        _link_under(context, aim, parent, bone, eye @ to_matrix(Pose((0.0, 0.0, -10 * metre)), 1))
        constraint = cast(TrackToConstraint, camera.constraints.new("TRACK_TO"))
        constraint.name, constraint.target = _LEVEL, aim
        constraint.track_axis, constraint.up_axis = "TRACK_NEGATIVE_Z", "UP_Y"
    context.view_layer.update()
    return camera


def _link_under(context: Context, obj: Object, parent: Object, bone: str, local: Array) -> None:
    obj.parent = parent
    if bone:
        obj.parent_type, obj.parent_bone = "BONE", bone
    # There, it leaves the object's own transform for the artist to adjust.
    obj.matrix_parent_inverse = Matrix(local.tolist())
    home_for(context, parent).objects.link(obj)


def _eyes(context: Context, rider: ObjectInstance) -> tuple[Object, str, Array, float]:
    """Returns a camera's parent and bone, its matrix from there, and a metre at the rider's size."""
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    outermost = rider.outermost
    with Sampler(context.scene, context.view_layer, [rider, *rider.parts(), outermost]) as sampler:
        check_matrices(rider, sampler.matrix(rider))
        metrics = measure(rider, sampler, Geometry(sampler), snapshot.unit)
        settings = character_settings(rider, metrics)
        eye = to_matrix(metrics.feet @ Pose(settings.node("view")) @ _LOOKING, snapshot.unit)
        metre = settings.height / 1.8 / snapshot.unit
        rig = metrics.rig
        if not (rig and "head" in rig.roles and rig.item.instancer is None):
            return outermost.obj, "", np.linalg.inv(sampler.matrix(outermost)) @ eye, metre
        head = rig.item.obj.data.bones[rig.roles["head"]]
        tail = Matrix()
        if not head.use_relative_parent:
            tail = head.matrix_local @ Matrix.Translation((0, head.length, 0))
        at_rest = sampler.matrix(rig.item) @ rig.moves.get(head.name, np.eye(4))
        local = np.linalg.inv(at_rest @ as_array(tail)) @ eye
        return rig.item.obj, head.name, local, metre
