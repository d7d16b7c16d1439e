"""A camera at a rider's eyes."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.errors import RefusedError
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


def rider_for(context: Any, name: str) -> ObjectInstance:
    """The one that is named, or selected, or chosen in the analysis, or the first to get on."""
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


def add_camera(context: Any, rider: ObjectInstance, level: bool) -> Any:
    """A rider has one: asking again only changes its horizon."""
    holder, bone, eye, metre = _eyes(context, rider)
    camera: Any = next(
        (
            child
            for child in holder.children
            if child.get(_MARK) == rider.name and child.users_collection
        ),
        None,
    )
    if camera is None:
        data: Any = bpy.data
        camera = data.objects.new(f"{rider.name} View", bpy.data.cameras.new(f"{rider.name} View"))
        # Its own face is nearer than this.
        camera.data.lens, camera.data.clip_start, camera.data.clip_end = (
            18,
            0.12 * metre,
            2000 * metre,
        )
        camera.data.display_size, camera[_MARK] = 0.2 * metre, rider.name
        _hang(context, camera, holder, bone, eye)
    if old := camera.constraints.get(_LEVEL):
        aim = old.target
        camera.constraints.remove(old)
        if aim and _MARK in aim:
            bpy.data.objects.remove(aim)
    if level:
        aim = bpy.data.objects.new(f"{rider.name} View Aim", None)
        aim.empty_display_size, aim[_MARK] = 0.01 * metre, ""
        _hang(context, aim, holder, bone, eye @ to_matrix(Pose((0.0, 0.0, -10 * metre)), 1))
        constraint = camera.constraints.new("TRACK_TO")
        constraint.name, constraint.target = _LEVEL, aim
        constraint.track_axis, constraint.up_axis = "TRACK_NEGATIVE_Z", "UP_Y"
    context.view_layer.update()
    return camera


def _hang(context: Any, obj: Any, holder: Any, bone: str, local: Any) -> None:
    obj.parent = holder
    if bone:
        obj.parent_type, obj.parent_bone = "BONE", bone
    # There, it leaves the object's own transform for the artist to adjust.
    obj.matrix_parent_inverse = Matrix(local.tolist())
    home_for(context, holder).objects.link(obj)


def _eyes(context: Any, rider: ObjectInstance) -> tuple[Any, str, Any, float]:
    """The object and bone to hang a camera on, its matrix from there, and a metre at the rider's size."""
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    with Sampler(
        context.scene, context.view_layer, [rider, *rider.parts(), rider.outermost]
    ) as sampler:
        check_matrices(rider, sampler.matrix(rider))
        metrics = measure(rider, sampler, Geometry(sampler), snapshot.unit)
        settings = character_settings(rider, metrics)
        height, view = settings.height, settings.node("view")
        eye, rig = (
            to_matrix(metrics.feet @ Pose(view) @ _LOOKING, snapshot.unit),
            metrics.rig,
        )
        metre = height / 1.8 / snapshot.unit
        if not (rig and "head" in rig.roles and rig.item.instancer is None):
            return (
                rider.outermost.obj,
                "",
                np.linalg.inv(sampler.matrix(rider.outermost)) @ eye,
                metre,
            )
        head = rig.item.obj.data.bones[rig.roles["head"]]
        tail = (
            Matrix()
            if head.use_relative_parent
            else head.matrix_local @ Matrix.Translation((0, head.length, 0))
        )
        return (
            rig.item.obj,
            head.name,
            np.linalg.inv(sampler.matrix(rig.item) @ as_array(tail)) @ eye,
            metre,
        )
