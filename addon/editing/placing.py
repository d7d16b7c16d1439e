"""Putting points on surfaces and bones, with the bodies that they need to work."""

from __future__ import annotations

import dataclasses
import math

from bpy.types import Context, Object
from mathutils import Matrix

from ...core.scenario.kinds import Kind
from ..blender.preview_parts import previews_muted
from ..blender.selection import select_only
from ..blender.state import until_close
from ..furniture import store_fit
from ..properties.objects import kind_of
from ..properties.scene import adopt_scene
from ..reading.socket_pairs import SceneSocket, sockets_of
from ..scene.matrices import as_array, point_pose, to_matrix
from ..scene.snapshot import SceneSnapshot
from . import authoring, bones, carriers, couplings, joining, surfaces
from .aiming import DOORS, PlacementOptions, PointPlacement, aim
from .bones import Bone
from .carriers import carrier_for
from .outcome import Outcome
from .presets import apply_settings
from .storing import Writer
from .surfaces import SurfaceHit, item_of

TOOL = "hitchpoint.place"
MAX_NEW_POINTS = 10_000
# A socket within this many metres of a new end of a joint is meant as its other end.
_SAME_PLACE = 0.05

# The point that the tool is turning, while the button is down.
turning: list[tuple[SurfaceHit, PlacementOptions]] = until_close.keep([])


def tool_is_in_hand(context: Context) -> bool:
    """Returns whether Place Point is the active tool of Object Mode."""
    tool = context.workspace and context.workspace.tools.from_space_view3d_mode("OBJECT")
    return bool(tool and tool.idname == TOOL)


def place_points(context: Context, hits: list[SurfaceHit], options: PlacementOptions) -> Outcome:
    """Makes a point at each hit. A door hinge or a tow ball gets its other socket too."""
    surfaces.refresh(context)
    for hit in hits:
        authoring.check_scale(hit.obj)
    homes = [_home(context, hit, options) for hit in hits]
    if options.is_joint and len(hits) == 1 and isinstance(homes[0], Object):
        return _place_joint(context, hits[0], homes[0], options)
    return _place(context, homes, [aim(context, hit, options) for hit in hits], options)


def place_on_bones(context: Context, chosen: list[Bone], options: PlacementOptions) -> Outcome:
    """Makes a point at each bone's head."""
    context.view_layer.update()
    for bone in chosen:
        bone.check_scale()
    aims = [PointPlacement(bones.head_matrix(bone, options.kind)) for bone in chosen]
    return _place(context, [*chosen], aims, options, name_for_bones=True)


def _home(context: Context, hit: SurfaceHit, options: PlacementOptions) -> Object | Bone:
    """Returns the bone or the object that is to carry a point."""
    bone = bones.bone_under(context, hit)
    # What is picked up is a whole model, unless that is a character.
    if bone and (options.kind != Kind.GRAB or bones.is_on_a_character(bone.rig)):
        bone.check_scale()
        return bone
    return carrier_for(bone.rig if bone and carriers.is_undecided(bone.rig) else hit.obj)


def _place(
    context: Context,
    homes: list[Object | Bone],
    aims: list[PointPlacement],
    options: PlacementOptions,
    name_for_bones: bool = False,
) -> Outcome:
    outcome = Outcome()
    models = list(dict.fromkeys(home for home in homes if isinstance(home, Object)))
    carriers.check_carriers(context, models)
    bodies = _make_bodies(context, models, options.kind, outcome)
    writer, name = Writer(context, {}), options.name or options.kind.noun.title()
    for home, (matrix, _) in zip(homes, aims, strict=True):
        if isinstance(home, Bone):
            own = f"{name} {home.name}" if name_for_bones else name
            outcome.points.append(bones.add_point(context, home, own, matrix, options.kind))
        else:
            outcome.points.append(_add_point(writer, bodies[home], name, matrix, options.kind))
    _set_up(context, outcome.points, options)
    for point, (_, fit) in zip(outcome.points, aims, strict=True):
        if fit:
            store_fit(point, fit)
    select_only(context, *outcome.points)
    return outcome


def _make_bodies(
    context: Context, models: list[Object], kind: Kind, outcome: Outcome
) -> dict[Object, Object]:
    """Returns the body for each model, and makes those that are missing: dynamic for a grab point."""
    bodies = {obj: obj for obj in models}
    loose = [obj for obj in models if kind == Kind.GRAB and carriers.is_undecided(obj)]
    if loose:
        snapshot = SceneSnapshot(context.scene, context.view_layer)
        solid = [obj for obj in loose if carriers.meshes_of(item_of(snapshot, obj))]
        bodies |= {obj: carriers.portable_model(snapshot, obj) for obj in solid}
        for body in dict.fromkeys(bodies[obj] for obj in solid):
            carriers.make_dynamic(snapshot, item_of(snapshot, body))
            outcome.changes.append(f'"{body.name}" is now a dynamic body')
    adopt_scene(context.scene)
    plain = [obj for obj in bodies.values() if kind_of(obj) == Kind.NONE]
    authoring.make_still_bodies(context.scene, plain)
    outcome.changes += [f'"{obj.name}" is now a body' for obj in plain]
    for body in bodies.values():
        if kind == Kind.GRAB and (motion := body.hitchpoint.body.motion) != "DYNAMIC":
            outcome.warnings.append(
                f'"{body.name}" is {motion.lower()}, so it can\'t be picked up until its Motion is '
                "Dynamic"
            )
    return bodies


def _add_point(writer: Writer, body: Object, name: str, matrix: Matrix, kind: Kind) -> Object:
    point = authoring.new_empty(writer.context, name, body)
    base, pose = writer.pose_of(body), point_pose(as_array(matrix), kind, writer.unit)
    writer.put(point, base, base.inverse() @ pose, kind, is_new=True)
    return point


def _set_up(context: Context, points: list[Object], options: PlacementOptions) -> None:
    for point in points:
        point.hitchpoint.kind = options.kind
    if options.preset:
        apply_settings(context, points, options.preset.settings)
    if options.kind == Kind.SOCKET:
        for point in points:
            point.hitchpoint.socket.polarity = options.polarity
            if options.type:
                point.hitchpoint.socket.type = options.type


def _place_joint(
    context: Context, hit: SurfaceHit, carrier: Object, options: PlacementOptions
) -> Outcome:
    """Places a hinge or a tow ball on the models as they were built, wherever a preview has them."""
    shown = hit.obj.matrix_world.copy()
    try:
        with previews_muted():
            surfaces.refresh(context)
            back = hit.obj.matrix_world @ shown.inverted()
            hit = SurfaceHit(hit.obj, back @ hit.location, back.to_3x3() @ hit.normal)
            return _join(context, hit, carrier, options)
    finally:
        surfaces.refresh(context)


def _join(context: Context, hit: SurfaceHit, carrier: Object, options: PlacementOptions) -> Outcome:
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    is_door = options.preset in DOORS
    meant = couplings.on_the_door(snapshot, hit) if is_door else hit
    matrix = aim(context, meant, options).matrix
    near = _sockets_at(snapshot, hit, options)
    alike = [each for each in near if each.settings.polarity == options.polarity.lower()]
    # A script may place the two ends one after the other.
    if there := next((each for each in alike if each.body.obj == carrier), None):
        select_only(context, there.item.obj)
        return Outcome(changes=[f'"{there.item.name}" is there already'])
    other = next((each for each in near if each not in alike and each.body.obj != carrier), None)
    if other:
        matrix = Matrix(to_matrix(other.pose, snapshot.unit).tolist())
    if options.polarity == "FEMALE":
        return _place(context, [carrier], [PointPlacement(matrix)], options)
    find = couplings.door_and_frame if is_door else couplings.trailer_and_vehicle
    coupling = find(snapshot, meant)
    if other and other.body is not coupling.swinging:
        coupling = coupling._replace(holder=other.body)
    outcome = Outcome()
    swinging, holder = joining.make_bodies(context, coupling, is_door, outcome)
    if holder and holder == carrier_for(hit.obj):
        swinging, holder = holder, swinging  # The male goes on what was clicked.
        if is_door and not other:
            matrix @= Matrix.Rotation(math.pi, 4, "Y")  # Its limits count the other way round.
    outcome.points += add_pair(context, swinging, None if other else holder, matrix, options)
    return outcome


def add_pair(
    context: Context,
    first: Object,
    second: Object | None,
    matrix: Matrix,
    options: PlacementOptions,
) -> list[Object]:
    """Puts a socket on one body and its female on any second, both at a matrix. Selects the first."""
    writer, name = Writer(context, {}), options.name or Kind.SOCKET.noun.title()
    points = [_add_point(writer, first, name, matrix, Kind.SOCKET)]
    _set_up(context, points, options)
    if second:
        points.append(_add_point(writer, second, f"{points[0].name} Mate", matrix, Kind.SOCKET))
        _set_up(context, points[1:], dataclasses.replace(options, polarity="FEMALE"))
    select_only(context, points[0])
    return points


def _sockets_at(
    snapshot: SceneSnapshot, hit: SurfaceHit, options: PlacementOptions
) -> list[SceneSocket]:
    """Returns the males and females of the new socket's type that are where it would be."""
    wanted = options.type or getattr(options.preset and options.preset.settings, "type", "")
    place = hit.location * snapshot.unit
    return [
        socket
        for socket in sockets_of(snapshot)
        if socket.settings.type == wanted
        and socket.settings.polarity != "neutral"
        and not socket.item.instancer
        and math.dist(socket.pose.position, place[:]) <= _SAME_PLACE
    ]
