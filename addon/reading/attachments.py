"""A scene as attachment data to export."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterable

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...core.export.attachments import listed
from ...core.export.model import (
    AssetPart,
    Attachments,
    BodyPoints,
    BonePoint,
    ConnectedPair,
    PlacedGrabber,
    SocketName,
)
from ...core.math.arrays import Array
from ...core.math.transform import IDENTITY, Pose
from ...core.scenario.bodies import Point
from ...core.scenario.kinds import POINT_KINDS, Kind
from ...core.scenario.problems import Problem, fixed_exits
from ...core.scenario.seats import SeatSettings
from ...core.scenario.sockets import SocketSettings
from ..blender.animation import all_curves
from ..properties.objects import MOTOR_TARGET, kind_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import aim_pose, check_matrices, point_pose
from ..scene.snapshot import SceneSnapshot
from .entities import read_into
from .grabbers import read_grabber
from .reader import OnCharacter, SceneReader
from .socket_pairs import SceneSocket, SocketPair, starting_joints


class ExportReader(SceneReader):
    """Measures what is on a character from its bone, as an engine wants it, or else from its object."""

    def on_character(self, character: ObjectInstance, item: ObjectInstance) -> OnCharacter:
        if hung := item.bone():
            return OnCharacter(None, hung[1], pose_on_bone(self, item, *hung))
        return OnCharacter(None, None, self.pose_on(character, item, item.kind))

    def palm_of(self, hand: ObjectInstance, side: str) -> None:
        return None

    def grabber_anchor(self, grabber: ObjectInstance) -> tuple[str | None, Pose]:
        parent, hung = grabber.actor(), grabber.bone()
        aim = aim_pose(grabber.obj, self.sampler.matrix(grabber), self.unit)
        if parent is None:
            return None, aim
        base = _bone_pose(self, grabber, *hung) if hung else self.body_frame(parent)[0]
        return parent.name, base.inverse() @ aim

    def joints(self) -> list[list[SocketPair]]:
        """Returns `starting_joints` among the sockets that have been read."""
        sockets = [
            SceneSocket(item, body, settings, self.pose_on(None, item, item.kind))
            for item, settings in self.entities.items()
            if isinstance(settings, SocketSettings) and (body := item.actor())
        ]
        return starting_joints(sockets)


def read_attachments(
    scene: Scene,
    view_layer: ViewLayer,
    only: Collection[Object] | None = None,
    origin: Pose = IDENTITY,
) -> tuple[Attachments, list[Problem]]:
    """Returns a scene's bodies with their points, and the problems that were found.

    With `only`, it has just the bodies that are, or have a point, among those objects or under them.
    Poses in the world are measured from `origin`.
    """
    snapshot = SceneSnapshot(scene, view_layer)
    reader = ExportReader(snapshot, origin)

    def chosen(item: ObjectInstance) -> bool:
        return only is None or any(each.outermost.obj in only for each in (item, *item.ancestors()))

    points = snapshot.of_kind(*POINT_KINDS)
    bodies = {item for item in snapshot.of_kind(Kind.BODY) if chosen(item)}
    bodies |= {body for item in points if chosen(item) and (body := item.actor())}
    points = [item for item in points if chosen(item) or item.actor() in bodies]
    grabbers = [g for g in snapshot.of_kind(Kind.GRABBER) if chosen(g) or g.actor() in bodies]
    with reader.sampler:
        reader.rewind()
        on_body: dict[str, list[Point]] = {}
        read_into(reader, points)
        for point in reader.entities.values():
            assert isinstance(point, Point)
            on_body.setdefault(point.body, []).append(point)
        found = [
            BodyPoints(
                item.name,
                reader.body_frame(item)[1],
                tuple(on_body.get(item.name, ())),
                item.kind == Kind.CHARACTER,
                reader.body_frame(item)[0],
                asset_of(item),
                _to_asset(reader, item),
            )
            for item in bodies
        ]
        # A rig needn't be a character for its bones to have points in an engine.
        persistent = [item for item in points if getattr(item.settings, "persistent", True)]
        on_bones = [_bone_point(reader, p, *bone) for p in persistent if (bone := _bone_of(p))]
        placed = [_grabber(reader, item) for item in grabbers]
        connections = [
            ConnectedPair(*(SocketName(end.body.name, end.item.name) for end in pair))
            for pairs in reader.joints()
            for pair in pairs
        ]
    seats = [each for group in on_body.values() for each in group if isinstance(each, SeatSettings)]
    moving = {body.name for body in snapshot.of_kind(Kind.BODY) if body.settings.motion != "STATIC"}
    problems = [*reader.problems, *fixed_exits(seats, moving), *keyed_motors(points)]
    problems += map(train_left_out, sorted({body.train.name for body in bodies if body.train}))
    attachments = Attachments(found, on_bones, placed, connections)
    return attachments, problems + _left_out(snapshot, only or ())


def asset_of(item: ObjectInstance) -> AssetPart | None:
    """Returns what an object in a collection instance is a copy of."""
    if item.instancer is None:
        return None
    return AssetPart(item.instancer.obj.instance_collection.name, item.obj.name)


def _to_asset(reader: SceneReader, item: ObjectInstance) -> Array | None:
    if item.instancer is None:
        return None
    matrix = np.linalg.inv(reader.sampler.matrix(item.instancer))
    matrix[:3, 3] *= reader.unit
    return matrix


def _grabber(reader: ExportReader, item: ObjectInstance) -> PlacedGrabber:
    parent, pose = reader.grabber_anchor(item)
    settings = dataclasses.replace(read_grabber(reader, item), **pose._asdict())
    hung = item.bone() if parent else None
    return PlacedGrabber(settings, hung[1] if hung else None)


def train_left_out(name: str) -> Problem:
    """Returns the warning that an export has a train's cars, but not what moves them."""
    return Problem(
        name,
        f'train "{name}" and its rail aren\'t exported, only its cars; press Apply to key its '
        "motion, or Export Scenario for the rail",
    )


def keyed_motors(items: Iterable[ObjectInstance]) -> list[Problem]:
    """Returns a warning if any of these has keys on its Motor Target, which no export carries."""
    sockets = (item for item in items if item.kind == Kind.SOCKET)
    keyed = [s.name for s in sockets if any(c.data_path == MOTOR_TARGET for c in all_curves(s.obj))]
    message = (
        f"the keys on the Motor Target of {listed(keyed)} aren't exported, only its first value; "
        "set it from the game's code"
    )
    return [Problem(keyed[0], message)] if keyed else []


def _left_out(snapshot: SceneSnapshot, asked_for: Collection[Object]) -> list[Problem]:
    """Reports points that were asked for but take no part in the view layer, as a kit's originals don't."""
    read = {item.obj for item in snapshot.of_kind(*POINT_KINDS) if not item.instancer}
    names = sorted(obj.name for obj in asked_for if kind_of(obj) in POINT_KINDS and obj not in read)
    if not names:
        return []
    more = f" and {len(names) - 1:,} more" if names[1:] else ""
    message = (
        f'nothing is written for "{names[0]}"{more}, outside the view layer; '
        "tick its collection in the Outliner"
    )
    return [Problem(names[0], message)]


def _bone_of(item: ObjectInstance) -> tuple[ObjectInstance, str] | None:
    """Returns the rig and the bone that a point hangs from, directly or by an empty between them."""
    for each in (item, *filter(None, [item.parent])):
        obj, rig = each.obj, each.parent
        if obj.type == "EMPTY" and obj.parent_type == "BONE" and rig and rig.obj.type == "ARMATURE":
            return (rig, obj.parent_bone) if obj.parent_bone in rig.obj.data.bones else None
    return None


def _bone_point(
    reader: SceneReader, item: ObjectInstance, rig: ObjectInstance, bone: str
) -> BonePoint:
    pose = pose_on_bone(reader, item, rig, bone)
    unit = reader.unit * float(abs(np.linalg.det(reader.sampler.matrix(rig)))) ** (1 / 3)
    return BonePoint(rig=rig.name, bone=bone, pose=pose, rig_unit=unit, **reader.names_of(item))


def pose_on_bone(reader: SceneReader, item: ObjectInstance, rig: ObjectInstance, bone: str) -> Pose:
    """Returns a point's pose from a bone's head, in metres."""
    return _bone_pose(reader, item, rig, bone).inverse() @ reader.pose_on(None, item, item.kind)


def _bone_pose(reader: SceneReader, item: ObjectInstance, rig: ObjectInstance, bone: str) -> Pose:
    matrix = reader.sampler.bone_matrix(rig, bone)
    check_matrices(item, matrix)
    return point_pose(matrix, Kind.SEAT, reader.unit)
