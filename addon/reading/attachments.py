"""A scene as attachment data to export."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np

from ...core.export.attachments import Attachments, BodyPoints, BonePoint
from ...core.scenario.bodies import Point
from ...core.scenario.kinds import POINT_KINDS, Kind
from ...core.scenario.problems import Problem, fixed_exits
from ...core.scenario.seats import SeatSettings
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, check_matrices, point_pose
from ..scene.snapshot import SceneSnapshot
from .entities import read_into
from .reader import SceneReader


def read_attachments(
    scene: Any, view_layer: Any, only: Collection[Any] | None = None
) -> tuple[Attachments, list[Problem]]:
    """With `only`, just the bodies that are, or have a point, among those objects or under them."""
    reader = SceneReader(SceneSnapshot(scene, view_layer))

    def chosen(item: ObjectInstance) -> bool:
        return only is None or any(each.outermost.obj in only for each in (item, *item.ancestors()))

    points = reader.items.of_kind(*POINT_KINDS)
    bodies = {item for item in reader.items.of_kind(Kind.BODY) if chosen(item)}
    bodies |= {body for item in points if chosen(item) and (body := item.nearest(Kind.BODY))}
    points = [item for item in points if chosen(item) or item.nearest(Kind.BODY) in bodies]
    # A character carries no points in the simulation, but its bones may have them in an engine.
    on_bones = [
        item for item in points if _bone_of(item) and getattr(item.settings, "persistent", True)
    ]
    with reader.sampler:
        reader.rewind()
        on_body: dict[str, list[Point]] = {}
        read_into(reader, points)
        for point in reader.entities.values():
            assert isinstance(point, Point)
            on_body.setdefault(point.body, []).append(point)
        found = [
            BodyPoints(item.name, reader.body_frame(item)[1], tuple(on_body.get(item.name, ())))
            for item in bodies
        ]
        attachments = Attachments(found, [_bone_point(reader, item) for item in on_bones])
    seats = [
        point for group in on_body.values() for point in group if isinstance(point, SeatSettings)
    ]
    moving = {
        item.name for item in reader.items.of_kind(Kind.BODY) if item.settings.motion != "STATIC"
    }
    return attachments, [*reader.problems, *fixed_exits(seats, moving)]


def _bone_of(item: ObjectInstance) -> tuple[ObjectInstance, str] | None:
    """The rig and the bone that it hangs from: itself, or by an empty between them."""
    for each in (item, *filter(None, [item.parent])):
        obj, rig = each.obj, each.parent
        if obj.type == "EMPTY" and obj.parent_type == "BONE" and rig and rig.obj.type == "ARMATURE":
            return (rig, obj.parent_bone) if obj.parent_bone in rig.obj.data.bones else None
    return None


def _bone_point(reader: SceneReader, item: ObjectInstance) -> BonePoint:
    found, sampler = _bone_of(item), reader.sampler
    assert found is not None
    rig, name = found
    bone = sampler.matrix(rig) @ as_array(sampler.evaluated(rig).pose.bones[name].matrix)
    check_matrices(item, bone)
    frame = point_pose(np.asarray(bone), Kind.SEAT, reader.unit)
    return BonePoint(
        item.name, rig.name, name, frame.inverse() @ reader.pose_on(None, item, item.kind)
    )
