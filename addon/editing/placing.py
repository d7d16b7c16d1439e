"""Putting points on surfaces and bones, turned the way that each kind is used."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import bmesh
import bpy
from mathutils import Matrix, Vector

from ...core.errors import RefusedError
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ...core.scenario.presets import Preset
from ..blender.animation import moves_itself
from ..blender.objects import ancestors
from ..blender.preview_parts import preview_constraint
from ..blender.selection import select_only
from ..blender.state import until_close
from ..blender.units import metres_per_unit
from ..properties.objects import body_of, kind_of
from ..properties.scene import adopt_scene
from ..scene.matrices import are_sound, as_array, point_pose
from ..scene.snapshot import SceneSnapshot
from . import authoring
from .presets import apply_settings
from .storing import Writer

_UP = Vector((0, 0, 1))
TOOL = "hitchpoint.place"
MAX_NEW_POINTS = 10_000


@dataclass(frozen=True)
class SurfaceHit:
    """On an object's surface, in the world."""

    obj: Any
    location: Vector
    normal: Vector


@dataclass(frozen=True)
class PlacementOptions:
    kind: Kind
    female: bool = False
    preset: Preset | None = None
    turn: float = 0.0  # Radians about the surface's normal.


# The point that the tool is turning, while the button is down.
aiming: list[tuple[SurfaceHit, PlacementOptions]] = until_close.keep([])


def hit_along(
    context: Any, origin: Vector, direction: Vector, centred: bool = False
) -> SurfaceHit | None:
    """The first surface that a ray meets. What a collection instance shows counts as the instancer's."""
    graph = context.evaluated_depsgraph_get()
    local_view = context.space_data if getattr(context.space_data, "local_view", None) else None
    for _ in range(32):
        found, location, normal, face, obj, matrix = context.scene.ray_cast(
            graph, origin, direction
        )
        if not found:
            return None
        owner = _shown_by(graph, obj, matrix)
        if owner.display_type not in ("WIRE", "BOUNDS") and owner.visible_get(viewport=local_view):
            break
        origin = location + direction * max(1e-4, location.length * 1e-6)
    mesh = obj.evaluated_get(graph).data
    if centred and isinstance(mesh, bpy.types.Mesh) and 0 <= face < len(mesh.polygons):
        location = matrix @ mesh.polygons[face].center
    return SurfaceHit(owner, location, -normal if normal.dot(direction) > 0 else normal)


def _shown_by(graph: Any, obj: Any, matrix: Matrix) -> Any:
    if obj.name in graph.view_layer.objects and obj.matrix_world == matrix:
        return obj
    for instance in graph.object_instances:
        if (
            instance.is_instance
            and instance.object.original == obj
            and instance.matrix_world == matrix
        ):
            return instance.parent.original
    return obj


def carrier_for(obj: Any) -> Any:
    """Its body or else what should be made one: the nearest part that is animated, or itself."""
    lineage = obj, *ancestors(obj)
    if body := body_of(obj):
        return body
    if rider := next((each for each in lineage if kind_of(each) == Kind.CHARACTER), None):
        raise RefusedError(
            f'"{rider.name}" is a character, which carries points only on its bones; select a bone '
            "in Pose Mode"
        )
    if kind_of(obj) != Kind.NONE:
        raise RefusedError(f'"{obj.name}" is a {kind_of(obj).noun}; pick the model instead')
    plain = [each for each in lineage if kind_of(each) == Kind.NONE]
    return next((each for each in plain if moves_itself(each, preview_constraint(each))), obj)


def orientation(context: Any, hit: SurfaceHit, options: PlacementOptions) -> Matrix:
    """A seat stands on the surface. A male socket points out of it, and a female and a grab point into it."""
    normal: Any = hit.normal.normalized()
    axes = hit.obj.matrix_world.to_3x3().normalized().transposed()
    level = abs(normal.z) > 0.7
    ways: list[Any] = [*((axes[1], axes[2]) if level else (_UP,)), Vector((0, 1, 0))]
    across = next(way for way in ways if way.cross(normal).length > 0.3)
    if options.kind == Kind.SEAT:
        across = _toward_backrest(context, hit, normal, across) or across
    across = (across - normal * across.dot(normal)).normalized()
    across.rotate(Matrix.Rotation(options.turn, 3, normal))
    if options.kind == Kind.GRAB:
        return Matrix((-normal, across.cross(-normal), across)).transposed()
    forward: Any = -normal if options.kind == Kind.SOCKET and options.female else normal
    return Matrix((across.cross(forward), across, forward)).transposed()


def turn_toward(context: Any, hit: SurfaceHit, options: PlacementOptions, goal: Vector) -> float:
    """The turn that has a seat face a point on the surface's plane, or another kind's up lean to it."""
    axes = orientation(context, hit, PlacementOptions(options.kind, options.female)).transposed()
    start: Any = {Kind.SEAT: -axes[1], Kind.SOCKET: axes[1], Kind.GRAB: axes[2]}[options.kind]
    wanted = goal - hit.location
    return math.atan2(start.cross(wanted).dot(hit.normal.normalized()), start.dot(wanted))


def _toward_backrest(context: Any, hit: SurfaceHit, up: Any, start: Any) -> Vector | None:
    """Looks above the armrests first."""
    graph, metre = context.evaluated_depsgraph_get(), 1 / metres_per_unit(context.scene)
    start = (start - up * start.dot(up)).normalized()
    ways = [Matrix.Rotation(step * math.tau / 8, 3, up) @ start for step in range(8)]
    for height in (0.42, 0.3, 0.15):
        eye = hit.location + up * height * metre
        casts = [
            (context.scene.ray_cast(graph, eye, way, distance=0.6 * metre), way) for way in ways
        ]
        walls = [
            (
                round((cast[1] - eye).length / metre, 3),
                index,
                cast[2] * math.copysign(1, cast[2].dot(way)),
            )
            for index, (cast, way) in enumerate(casts)
            if cast[0] and abs(cast[2].dot(up)) < 0.8 and _root(cast[4]) == _root(hit.obj)
        ]
        if walls:
            behind: Vector = min(walls)[2]
            return behind
    return None


def _root(obj: Any) -> Any:
    return [obj, *ancestors(obj)][-1]


def place_points(
    context: Any, hits: list[SurfaceHit], options: PlacementOptions
) -> tuple[list[Any], list[Any]]:
    """The new points, and the objects that were made bodies to carry them."""
    context.view_layer.update()
    carriers = [carrier_for(hit.obj) for hit in hits]
    plain = [obj for obj in dict.fromkeys(carriers) if kind_of(obj) == Kind.NONE]
    _check_carriers(context, list(dict.fromkeys(carriers)), plain)
    unit = metres_per_unit(context.scene)
    wanted = [
        point_pose(
            as_array(
                Matrix.Translation(hit.location) @ orientation(context, hit, options).to_4x4()
            ),
            options.kind,
            unit,
        )
        for hit in hits
    ]
    adopt_scene(context.scene)
    authoring.make_still_bodies(context.scene, plain)
    writer, points = Writer(context, {}), []
    for carrier, pose in zip(carriers, wanted, strict=True):
        points.append(writer.new_empty(options.kind.noun.title(), carrier))
        frame = writer.frame_of(carrier)
        writer.put(points[-1], frame, frame.inverse() @ pose, options.kind, is_new=True)
    _finish(context, points, options)
    return points, plain


def _check_carriers(context: Any, carriers: list[Any], plain: list[Any]) -> None:
    authoring.check_editable(plain)
    for obj in carriers:
        if not are_sound(as_array(obj.matrix_world)):
            raise RefusedError(f'"{obj.name}" is scaled to zero; give it a scale first')
    instancers = [obj for obj in plain if obj.instance_collection]
    for item in (
        SceneSnapshot(context.scene, context.view_layer).of_kind(*ACTOR_KINDS) if instancers else ()
    ):
        if item.outermost.obj in instancers:
            collection = item.outermost.obj.instance_collection
            raise RefusedError(
                f'"{item.outermost.name}" is an instance with a body of its own; place the point '
                f'in the collection "{collection.name}"'
            )


def _finish(context: Any, points: list[Any], options: PlacementOptions) -> None:
    for point in points:
        point.hitchpoint.kind = options.kind
    if options.preset:
        apply_settings(context, points, options.preset.settings)
    for point in points if options.kind == Kind.SOCKET else ():
        point.hitchpoint.socket.polarity = "FEMALE" if options.female else "MALE"
    select_only(context, *points)


def selected_hits(context: Any) -> list[SurfaceHit]:
    """In Edit Mode: each selected face's centre or, when vertices are being selected, each vertex."""
    hits = []
    for obj in context.objects_in_mode:
        mesh, matrix = bmesh.from_edit_mesh(obj.data), obj.matrix_world
        mesh.normal_update()
        to_normal = matrix.to_3x3().inverted_safe().transposed()
        if context.tool_settings.mesh_select_mode[2]:
            found = [(face.calc_center_median(), face.normal) for face in mesh.faces if face.select]
        else:
            found = [(v.co, v.normal if v.link_faces else _UP) for v in mesh.verts if v.select]
        hits += [
            SurfaceHit(obj, matrix @ at, to_normal @ (normal if normal.length else _UP))
            for at, normal in found
        ]
    if not hits:
        raise RefusedError("nothing is selected; select some faces or vertices")
    if len(hits) > MAX_NEW_POINTS:
        raise RefusedError(
            f"that would make {len(hits):,} points; select at most {MAX_NEW_POINTS:,}"
        )
    return hits


def place_on_bones(
    context: Any, bones: list[tuple[Any, str]], options: PlacementOptions
) -> list[Any]:
    """At each bone's head. A bone that is to carry points in a bake gets a kinematic body to do it."""
    context.view_layer.update()
    for rig, name in bones:
        if not are_sound(as_array(rig.matrix_world @ rig.pose.bones[name].matrix)):
            raise RefusedError(
                f'the bone "{name}" of "{rig.name}" is scaled to zero; give it a scale first'
            )
    adopt_scene(context.scene)
    writer, points = Writer(context, {}), []
    for rig, name in bones:
        point = writer.new_empty(f"{options.kind.noun.title()} {name}", rig)
        simulated = any(_is_simulated(each) for each in (rig, *ancestors(rig)))
        if simulated:
            _hang(point, rig, name)
        else:
            point.parent = _bone_body(context, writer, rig, name)
        points.append(point)
    context.view_layer.update()
    for point, (rig, name) in zip(points, bones, strict=True):
        bone = rig.matrix_world @ rig.pose.bones[name].matrix
        # A seat starts upright, and the others point along the bone.
        along = {
            Kind.SOCKET: Matrix.Rotation(-math.pi / 2, 3, "X"),
            Kind.GRAB: Matrix.Rotation(math.pi / 2, 3, "Z"),
        }
        turn = (
            bone.to_3x3().normalized() @ along[options.kind]
            if options.kind in along
            else rig.matrix_world.to_3x3().normalized()
        )
        point.matrix_world = Matrix.Translation(bone.translation) @ turn.to_4x4()
    _finish(context, points, options)
    return points


def _is_simulated(obj: Any) -> bool:
    kind = kind_of(obj)
    return kind == Kind.CHARACTER or (kind == Kind.BODY and obj.hitchpoint.body.motion == "DYNAMIC")


def _hang(empty: Any, rig: Any, bone: str) -> None:
    empty.parent, empty.parent_type, empty.parent_bone = rig, "BONE", bone
    empty.location.y = -rig.data.bones[bone].length  # Blender hangs things from a bone's tail.


def _bone_body(context: Any, writer: Writer, rig: Any, bone: str) -> Any:
    for child in rig.children:
        if (child.parent_type, child.parent_bone, kind_of(child)) == ("BONE", bone, Kind.BODY):
            return child
    body = writer.new_empty(f"{rig.name} {bone}", rig)
    body.empty_display_type, body.empty_display_size = "CUBE", body.empty_display_size / 8
    _hang(body, rig, bone)
    authoring.make_bodies(context.scene, [body], "KINEMATIC", "NONE")
    return body
