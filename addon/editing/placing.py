"""Putting points on surfaces and bones, turned the way that each kind is used."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import cast

import bmesh
import bpy
from bpy.types import Context, Depsgraph, Object, SpaceView3D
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
_ALONG_BONE = {
    Kind.SOCKET: Matrix.Rotation(-math.pi / 2, 3, "X"),
    Kind.GRAB: Matrix.Rotation(math.pi / 2, 3, "Z"),
}


@dataclass(frozen=True)
class SurfaceHit:
    """A point on an object's surface, and the normal there, in the world."""

    obj: Object
    location: Vector
    normal: Vector


@dataclass(frozen=True)
class PlacementOptions:
    """What to place, and which way round."""

    kind: Kind
    female: bool = False
    preset: Preset | None = None
    turn: float = 0.0  # Radians about the surface's normal.


# The point that the tool is turning, while the button is down.
aiming: list[tuple[SurfaceHit, PlacementOptions]] = until_close.keep([])


def hit_along(
    context: Context, origin: Vector, direction: Vector, centred: bool = False
) -> SurfaceHit | None:
    """Returns the first surface that a ray meets; with `centred`, the centre of that face.

    What a collection instance shows counts as the instancer's.
    """
    graph = context.evaluated_depsgraph_get()
    space = context.space_data
    local_view = space if isinstance(space, SpaceView3D) and space.local_view else None
    for _ in range(32):
        result = context.scene.ray_cast(graph, origin, direction)
        found, location, normal, face, obj, matrix = result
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


def _shown_by(graph: Depsgraph, obj: Object, matrix: Matrix) -> Object:
    """Returns the object itself or, if that matrix is an instance's, the instancer."""
    if graph.view_layer and obj.name in graph.view_layer.objects and obj.matrix_world == matrix:
        return obj
    for instance in graph.object_instances:
        is_copy = instance.is_instance and instance.object and instance.object.original == obj
        if is_copy and instance.parent and instance.matrix_world == matrix:
            return cast(Object, instance.parent.original)
    return obj


def carrier_for(obj: Object) -> Object:
    """Returns an object's body, or else what should be made one: its nearest animated part, or itself."""
    lineage = obj, *ancestors(obj)
    body: Object | None = body_of(obj)
    if body:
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


def orientation(context: Context, hit: SurfaceHit, options: PlacementOptions) -> Matrix:
    """Returns a new point's rotation in the world.

    A seat stands on the surface. A male socket points out of it, and a female and a grab point into
    it.
    """
    normal = hit.normal.normalized()
    axes = hit.obj.matrix_world.to_3x3().normalized().transposed()
    ways = [axes[1], axes[2]] if abs(normal.z) > 0.7 else [_UP]
    ways.append(Vector((0, 1, 0)))
    across = next(way for way in ways if _cross(way, normal).length > 0.3)
    if options.kind == Kind.SEAT:
        across = _toward_backrest(context, hit, normal, across) or across
    across = (across - normal * across.dot(normal)).normalized()
    across.rotate(Matrix.Rotation(options.turn, 3, normal))
    if options.kind == Kind.GRAB:
        return Matrix((-normal, _cross(across, -normal), across)).transposed()  # type: ignore[arg-type]
    forward = -normal if options.kind == Kind.SOCKET and options.female else normal
    return Matrix((_cross(across, forward), across, forward)).transposed()  # type: ignore[arg-type]


def _cross(a: Vector, b: Vector) -> Vector:
    return cast(Vector, a.cross(b))  # It is a number only for two dimensions.


def turn_toward(
    context: Context, hit: SurfaceHit, options: PlacementOptions, goal: Vector
) -> float:
    """Returns the angle about the normal, in radians, that aims a new point at `goal`.

    A seat then faces it, and another kind's up axis leans to it.
    """
    axes = orientation(context, hit, PlacementOptions(options.kind, options.female)).transposed()
    start = {Kind.SEAT: -axes[1], Kind.SOCKET: axes[1], Kind.GRAB: axes[2]}[options.kind]
    wanted = goal - hit.location
    return math.atan2(_cross(start, wanted).dot(hit.normal.normalized()), start.dot(wanted))


def _toward_backrest(context: Context, hit: SurfaceHit, up: Vector, start: Vector) -> Vector | None:
    """Returns the direction to the nearest wall of the same model, looking above the armrests first."""
    graph = context.evaluated_depsgraph_get()
    metre = 1 / metres_per_unit(context.scene)
    start = (start - up * start.dot(up)).normalized()
    ways = [Matrix.Rotation(step * math.tau / 8, 3, up) @ start for step in range(8)]
    for height in (0.42, 0.3, 0.15):
        eye = hit.location + up * height * metre
        walls: list[tuple[float, int, Vector]] = []
        for index, way in enumerate(ways):
            result = context.scene.ray_cast(graph, eye, way, distance=0.6 * metre)
            found, location, normal, _, obj, _ = result
            if found and abs(normal.dot(up)) < 0.8 and _root(obj) == _root(hit.obj):
                distance = round((location - eye).length / metre, 3)
                walls.append((distance, index, normal * math.copysign(1, normal.dot(way))))
        if walls:
            return min(walls)[2]
    return None


def _root(obj: Object) -> Object:
    return [obj, *ancestors(obj)][-1]


def place_points(
    context: Context, hits: list[SurfaceHit], options: PlacementOptions
) -> tuple[list[Object], list[Object]]:
    """Makes a point at each hit. Returns them, and the objects that were made bodies to carry them."""
    context.view_layer.update()
    carriers = [carrier_for(hit.obj) for hit in hits]
    plain = [obj for obj in dict.fromkeys(carriers) if kind_of(obj) == Kind.NONE]
    _check_carriers(context, list(dict.fromkeys(carriers)), plain)
    unit = metres_per_unit(context.scene)
    wanted = []
    for hit in hits:
        matrix = Matrix.Translation(hit.location) @ orientation(context, hit, options).to_4x4()
        wanted.append(point_pose(as_array(matrix), options.kind, unit))
    adopt_scene(context.scene)
    authoring.make_still_bodies(context.scene, plain)
    writer = Writer(context, {})
    points = []
    for carrier, pose in zip(carriers, wanted, strict=True):
        point = authoring.new_empty(context, options.kind.noun.title(), carrier)
        base = writer.pose_of(carrier)
        writer.put(point, base, base.inverse() @ pose, options.kind, is_new=True)
        points.append(point)
    _finish(context, points, options)
    return points, plain


def _check_carriers(context: Context, carriers: list[Object], plain: list[Object]) -> None:
    authoring.check_editable(plain)
    for obj in carriers:
        authoring.check_scale(obj)
    instancers = [obj for obj in plain if obj.instance_collection]
    if not instancers:
        return
    for item in SceneSnapshot(context.scene, context.view_layer).of_kind(*ACTOR_KINDS):
        if item.outermost.obj in instancers:
            collection = item.outermost.obj.instance_collection
            raise RefusedError(
                f'"{item.outermost.name}" is an instance with a body of its own; place the point '
                f'in the collection "{collection.name}"'
            )


def _finish(context: Context, points: list[Object], options: PlacementOptions) -> None:
    for point in points:
        point.hitchpoint.kind = options.kind
    if options.preset:
        apply_settings(context, points, options.preset.settings)
    if options.kind == Kind.SOCKET:
        for point in points:
            point.hitchpoint.socket.polarity = "FEMALE" if options.female else "MALE"
    select_only(context, *points)


def selected_hits(context: Context) -> list[SurfaceHit]:
    """Returns each face's centre that is selected in Edit Mode or, outside face select, each vertex."""
    hits = []
    for obj in context.objects_in_mode:
        mesh, matrix = bmesh.from_edit_mesh(obj.data), obj.matrix_world
        mesh.normal_update()
        to_normal = matrix.to_3x3().inverted_safe().transposed()
        if context.tool_settings.mesh_select_mode[2]:
            found = [(face.calc_center_median(), face.normal) for face in mesh.faces if face.select]
        else:
            found = [(v.co, v.normal if v.link_faces else _UP) for v in mesh.verts if v.select]
        for at, normal in found:
            normal = to_normal @ (normal if normal.length else _UP)
            hits.append(SurfaceHit(obj, matrix @ at, normal))
    if not hits:
        raise RefusedError("nothing is selected; select some faces or vertices")
    if len(hits) > MAX_NEW_POINTS:
        raise RefusedError(
            f"that would make {len(hits):,} points; select at most {MAX_NEW_POINTS:,}"
        )
    return hits


def place_on_bones(
    context: Context, bones: list[tuple[Object, str]], options: PlacementOptions
) -> list[Object]:
    """Makes a point at each bone's head, and returns them.

    A bone that is to carry points in a bake gets a kinematic body to do it.
    """
    context.view_layer.update()
    for rig, name in bones:
        if not are_sound(as_array(_bone_matrix(rig, name))):
            raise RefusedError(
                f'the bone "{name}" of "{rig.name}" is scaled to zero; give it a scale first'
            )
    adopt_scene(context.scene)
    points = []
    for rig, name in bones:
        point = authoring.new_empty(context, f"{options.kind.noun.title()} {name}", rig)
        if any(_is_simulated(each) for each in (rig, *ancestors(rig))):
            _hang(point, rig, name)
        else:
            point.parent = _bone_body(context, rig, name)
        points.append(point)
    context.view_layer.update()
    for point, (rig, name) in zip(points, bones, strict=True):
        bone = _bone_matrix(rig, name)
        # A seat starts upright, and the others point along the bone.
        rotation = rig.matrix_world.to_3x3().normalized()
        if options.kind in _ALONG_BONE:
            rotation = bone.to_3x3().normalized() @ _ALONG_BONE[options.kind]
        point.matrix_world = Matrix.Translation(bone.translation) @ rotation.to_4x4()
    _finish(context, points, options)
    return points


def _bone_matrix(rig: Object, name: str) -> Matrix:
    return rig.matrix_world @ cast(bpy.types.Pose, rig.pose).bones[name].matrix


def _is_simulated(obj: Object) -> bool:
    kind = kind_of(obj)
    return kind == Kind.CHARACTER or (kind == Kind.BODY and obj.hitchpoint.body.motion == "DYNAMIC")


def _hang(empty: Object, rig: Object, bone: str) -> None:
    empty.parent, empty.parent_type, empty.parent_bone = rig, "BONE", bone
    empty.location.y = -rig.data.bones[bone].length  # Blender hangs children from a bone's tail.


def _bone_body(context: Context, rig: Object, bone: str) -> Object:
    for child in rig.children:
        if (child.parent_type, child.parent_bone, kind_of(child)) == ("BONE", bone, Kind.BODY):
            return child
    body = authoring.new_empty(context, f"{rig.name} {bone}", rig)
    body.empty_display_type = "CUBE"
    body.empty_display_size /= 8
    _hang(body, rig, bone)
    authoring.make_bodies(context.scene, [body], "KINEMATIC", "NONE")
    return body
