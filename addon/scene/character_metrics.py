"""A character's size, its nodes and where its feet are, wherever its origin is."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.math import arrays, transform
from ...core.math.arrays import Array
from ...core.math.transform import Pose, Vec, quat, vec
from ...core.scenario.characters import HEIGHT, CharacterSettings
from ...core.skeleton.limbs import LIMBS, ROLES
from ..properties.generate import values_of
from ..rigs import detection
from ..rigs.bindings import BoneBinding, bindings_for
from ..rigs.skeleton import Roles, Skeleton
from .geometry import Geometry, Source, surface_of
from .instances import ObjectInstance
from .matrices import check_matrices, point_pose, world_to_local


@dataclass(frozen=True, eq=False)
class Rig:
    item: ObjectInstance
    found: Roles  # As stored or detected, before checking.
    roles: Roles
    faults: list[str]
    bindings: dict[str, list[BoneBinding]]
    to_character: Array  # From the armature's space to metres from the feet.


@dataclass(frozen=True)
class CharacterMetrics:
    feet: Pose  # In the world, in metres.
    height: float | None = None  # None if there is nothing to measure.
    radius: float | None = None
    nodes: dict[str, Vec] = field(default_factory=dict)
    rig: Rig | None = None


def measure(
    item: ObjectInstance, sampler: Source, geometry: Geometry, unit: float, afresh: bool = False
) -> CharacterMetrics:
    """A rig's bones are those stored on the character, unless there are none or `afresh` is set."""
    drawn = point_pose(sampler.matrix(item), item.kind, unit)
    origin = Pose(drawn.position, transform.about_z(transform.heading(drawn.rotation)))
    rigs = [
        part
        for part in (item, *item.parts())
        if part.obj.type == "ARMATURE" and part.obj.data.bones
    ]
    if not rigs:
        parts = geometry.gather(item, world_to_local(origin, unit), everything=True)
        return (
            _plain(origin, np.concatenate([part.vertices for part in parts]))
            if parts
            else CharacterMetrics(origin)
        )
    rig = max(rigs, key=lambda part: len(part.obj.data.bones))
    world = sampler.matrix(rig)
    check_matrices(rig, world)
    found = ({} if afresh else _stored(item.obj)) or detection.detect(
        rig.obj, world_to_local(origin, unit) @ world
    )
    skeleton = Skeleton.of(rig.obj, world_to_local(origin, unit) @ world)
    roles, faults = detection.checked(skeleton, found)
    origin = origin @ Pose(
        rotation=_stance(skeleton, roles, mirrored=bool(np.linalg.det(world) < 0))
    )
    into = world_to_local(origin, unit)
    skeleton = Skeleton.of(rig.obj, into @ world)
    # The skin is measured at rest, and without what the rig holds, such as a raised sword.
    skin = _skin(item, rig, sampler, into) or [
        *(part.vertices for part in geometry.gather(item, into, everything=True)),
        skeleton.points(),
    ]
    points = np.concatenate(
        [*skin, np.reshape([skeleton.heads[name] for name in roles.values()], (-1, 3))]
    )
    low, high = points.min(0), points.max(0)
    thighs = [
        skeleton.heads[roles[role]] for role in ("left_thigh", "right_thigh") if role in roles
    ]
    feet = np.array(
        [*(np.mean(thighs, axis=0) if len(thighs) == 2 else (low + high) / 2)[:2], low[2]]
    )
    height, pose = max(float(high[2] - low[2]), HEIGHT.low), origin @ Pose(vec(feet))
    nodes = {
        name: vec(point - feet) for name, point in _nodes(skeleton, roles, points, height).items()
    }
    bindings = bindings_for(rig.obj, skeleton, roles)
    return CharacterMetrics(
        pose,
        height,
        height / 6,
        nodes,
        Rig(rig, found, roles, faults, bindings, world_to_local(pose, unit) @ world),
    )


def character_settings(item: ObjectInstance, metrics: CharacterMetrics) -> CharacterSettings:
    """Returns a character's stored settings, completed by what was measured."""
    stored, values = item.settings, values_of(item.settings)
    if stored.measure and metrics.height:
        values.update(height=metrics.height, radius=metrics.radius)
    elif not stored.measure:
        values["radius"] = min(values["radius"], values["height"] / 2)
    return CharacterSettings(
        name=item.name, nodes=metrics.nodes, **metrics.feet._asdict(), **values
    )


def _plain(origin: Pose, points: Array) -> CharacterMetrics:
    low, high = points.min(0), points.max(0)
    height = max(float(high[2] - low[2]), HEIGHT.low)
    radius = float(np.clip(min((high - low)[:2]) / 2, height / 10, height / 2))
    return CharacterMetrics(origin @ Pose(vec((*((low + high) / 2)[:2], low[2]))), height, radius)


def _stored(obj: Any) -> Roles:
    bones = obj.hitchpoint.character.bones
    return {role: getattr(bones, role) for role in ROLES if getattr(bones, role)}


def _stance(skeleton: Skeleton, roles: Roles, mirrored: bool) -> transform.Quat:
    """How the skeleton is turned from upright and facing -Y, going by its legs."""
    if not {"left_thigh", "right_thigh"} <= set(roles):
        return transform.NO_ROTATION
    heads = skeleton.heads
    left = (heads[roles["left_thigh"]] - heads[roles["right_thigh"]]) * (-1 if mirrored else 1)
    up = arrays.normalised(
        sum(heads[roles[f"{s}_thigh"]] - heads[roles[f"{s}_shin"]] for s in ("left", "right"))
        + np.zeros(3)
    )
    if top := roles.get("head"):
        up = arrays.normalised(
            heads[top] - (heads[roles["left_thigh"]] + heads[roles["right_thigh"]]) / 2
        )
    up = np.array(transform.UP) if up[2] > 0.85 else up
    left = arrays.normalised(left - up * (up @ left))
    if not left.any() or (left[0] > 0.999 and up[2] == 1):
        return transform.NO_ROTATION
    return quat(arrays.from_matrix(np.column_stack([left, arrays.cross(up, left), up])))


def _skin(item: ObjectInstance, rig: ObjectInstance, sampler: Source, into: Array) -> list[Array]:
    return [
        arrays.transformed(into @ sampler.matrix(part), surface_of(part.obj.data).vertices)
        for part in (item, *item.parts())
        if part.obj.type == "MESH"
        and part.obj.data.vertices
        and part.obj.find_armature() == rig.obj
    ]


def _nodes(skeleton: Skeleton, roles: Roles, skin: Array, height: float) -> dict[str, Array]:
    heads, nodes = skeleton.heads, dict[str, Array]()
    for limb in LIMBS:
        if limb.segments[0] in roles:
            upper, lower, end = (roles.get(role, "") for role in limb.segments)
            joints = heads[upper], heads[lower], heads[end] if end else skeleton.tails[lower]
            nodes.update(zip(limb.nodes, joints, strict=True))
    if "chest" in roles:
        nodes["chest"] = heads[roles["chest"]]
    if "head" in roles:
        neck = nodes["neck"] = heads[roles["head"]]
        nodes["head"] = neck + np.array([0, 0, (skin[:, 2].max() - neck[2]) / 2])
        nodes["view"] = nodes["head"] + np.array([0, -0.05 * height, 0])
    if "left_hip" in nodes and "right_hip" in nodes:
        flesh = _thigh_depth(nodes["left_hip"], nodes["left_knee"], skin, height)
        nodes["hips"] = (nodes["left_hip"] + nodes["right_hip"]) / 2 - np.array([0, 0, flesh])
    elif "hips" in roles:
        nodes["left_hip"] = nodes["right_hip"] = heads[roles["hips"]]
        nodes["hips"] = heads[roles["hips"]] - np.array([0, 0, 0.045 * height])
    return nodes


def _thigh_depth(hip: Array, knee: Array, skin: Array, height: float) -> float:
    """Seated, it is the back of the thigh that rests on the cushion."""
    offsets = skin - hip
    along = offsets[:, 2] / min(knee[2] - hip[2], -1e-6)
    behind = offsets[(along > -0.1) & (along < 0.7) & (np.abs(offsets[:, 0]) < 0.05 * height), 1]
    behind = behind[behind > 0.01 * height]
    # Bounded, since a skirt or a cape says nothing about the leg inside.
    return (
        float(np.clip(np.percentile(behind, 90) / height, 0.03, 0.055) * height)
        if len(behind)
        else 0.045 * height
    )
