"""A character's size, its nodes and where its feet are, wherever its origin is."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object

from ...core.math import arrays, transform
from ...core.math.arrays import Array
from ...core.math.transform import Pose, Vec, quat, vec
from ...core.scenario.characters import HEIGHT, CharacterSettings
from ...core.skeleton.hands import FINGERS, SIDES
from ...core.skeleton.limbs import LIMBS, ROLES
from ..properties.generate import values_of
from ..rigs import detection
from ..rigs.bindings import BoneBinding, bindings_for
from ..rigs.fingers import Hand, find_hands
from ..rigs.flesh import measure_flesh
from ..rigs.skeleton import Roles, Skeleton
from .geometry import Geometry, SceneState, Surface, surface_of
from .instances import ObjectInstance
from .matrices import check_matrices, point_pose, world_to_local


@dataclass(frozen=True, eq=False)
class Rig:
    """A character's armature, and which of its bones is which."""

    item: ObjectInstance
    found: Roles  # As stored or detected, before checking.
    roles: Roles
    faults: list[str]
    bindings: dict[str, list[BoneBinding]]
    to_character: Array  # From the armature's space to metres from the feet.
    hands: dict[str, Hand] = field(default_factory=dict)  # By their fingers' name in a pose.


@dataclass(frozen=True)
class CharacterMetrics:
    """What was measured of a character, in metres. Nodes are relative to its feet."""

    feet: Pose  # In the world, in metres.
    height: float | None = None  # None if there is nothing to measure.
    radius: float | None = None
    nodes: dict[str, Vec] = field(default_factory=dict)
    rig: Rig | None = None
    flesh: dict[str, float] = field(default_factory=dict)


def measure(
    item: ObjectInstance, sampler: SceneState, geometry: Geometry, unit: float, afresh: bool = False
) -> CharacterMetrics:
    """Measures a character. `unit` is metres per scene unit.

    A rig's bones are those stored on the character, unless there are none or `afresh` is set.
    """
    drawn = point_pose(sampler.matrix(item), item.kind, unit)
    origin = Pose(drawn.position, transform.about_z(transform.heading(drawn.rotation)))
    into = world_to_local(origin, unit)
    armatures = [part for part in (item, *item.parts()) if part.obj.type == "ARMATURE"]
    rig = max(armatures, key=lambda part: len(part.obj.data.bones), default=None)
    if rig is None or not rig.obj.data.bones:
        return _unrigged(origin, geometry.gather(item, into, everything=True))
    world = sampler.matrix(rig)
    check_matrices(rig, world)
    found = ({} if afresh else _stored(item.obj)) or detection.detect(rig.obj, into @ world)
    skeleton = Skeleton.of(rig.obj, into @ world)
    roles, faults = detection.checked(skeleton, found)
    mirrored = bool(np.linalg.det(world) < 0)
    origin = origin @ Pose(rotation=_stance(skeleton, roles, mirrored))
    into = world_to_local(origin, unit)
    skeleton = Skeleton.of(rig.obj, into @ world)
    # The skin is measured at rest, and without what the rig holds, such as a raised sword.
    skin = _skin(item, rig, sampler, into)
    if not skin:
        skin = [part.vertices for part in geometry.gather(item, into, everything=True)]
        skin.append(skeleton.points())
    joints = {role: skeleton.heads[name] for role, name in roles.items()}
    points = np.concatenate([*skin, np.reshape(list(joints.values()), (-1, 3))])
    low, high = points.min(0), points.max(0)
    thighs = [joints[role] for role in ("left_thigh", "right_thigh") if role in joints]
    centre = np.mean(thighs, axis=0) if len(thighs) == 2 else (low + high) / 2
    feet = np.array([*centre[:2], low[2]])
    height = max(float(high[2] - low[2]), HEIGHT.low)
    pose = origin @ Pose(vec(feet))
    nodes = {name: vec(at - feet) for name, at in _nodes(skeleton, roles, points, height).items()}
    bindings = bindings_for(rig.obj, skeleton, roles)
    measured = Rig(rig, found, roles, faults, bindings, world_to_local(pose, unit) @ world)
    measured.hands.update(find_hands(skeleton, roles))
    flesh = measure_flesh(nodes, points - feet, height)
    return CharacterMetrics(pose, height, height / 6, nodes, measured, flesh)


def character_settings(item: ObjectInstance, metrics: CharacterMetrics) -> CharacterSettings:
    """Returns a character's stored settings, completed by what was measured."""
    stored, values = item.settings, values_of(item.settings)
    if stored.measure and metrics.height:
        values.update(height=metrics.height, radius=metrics.radius)
    elif not stored.measure:
        values["radius"] = min(values["radius"], values["height"] / 2)
    hands = metrics.rig.hands if metrics.rig else {}
    palms = {SIDES[arm]: hands[name].palm for arm, name in FINGERS.items() if name in hands}
    values.update(flesh=metrics.flesh, palms=palms)
    return CharacterSettings(
        name=item.name, nodes=metrics.nodes, **metrics.feet._asdict(), **values
    )


def _unrigged(origin: Pose, surfaces: list[Surface]) -> CharacterMetrics:
    if not surfaces:
        return CharacterMetrics(origin)
    points = np.concatenate([surface.vertices for surface in surfaces])
    low, high = points.min(0), points.max(0)
    height = max(float(high[2] - low[2]), HEIGHT.low)
    radius = float(np.clip(min((high - low)[:2]) / 2, height / 10, height / 2))
    return CharacterMetrics(origin @ Pose(vec((*((low + high) / 2)[:2], low[2]))), height, radius)


def _stored(obj: Object) -> Roles:
    bones = obj.hitchpoint.character.bones
    return {role: getattr(bones, role) for role in ROLES if getattr(bones, role)}


def _stance(skeleton: Skeleton, roles: Roles, mirrored: bool) -> transform.Quat:
    """Returns the skeleton's rotation from upright and facing -Y, going by its legs and head."""
    if not {"left_thigh", "right_thigh"} <= set(roles):
        return transform.NO_ROTATION
    joints = {role: skeleton.heads[name] for role, name in roles.items()}
    left_hip, right_hip = joints["left_thigh"], joints["right_thigh"]
    left = (left_hip - right_hip) * (-1 if mirrored else 1)
    if "head" in joints:
        up = arrays.normalised(joints["head"] - (left_hip + right_hip) / 2)
    else:
        thighs = (left_hip - joints["left_shin"]) + (right_hip - joints["right_shin"])
        up = arrays.normalised(thighs)
    up = np.array(transform.UP) if up[2] > 0.85 else up
    left = arrays.normalised(left - up * (up @ left))
    if not left.any() or (left[0] > 0.999 and up[2] == 1):
        return transform.NO_ROTATION
    return quat(arrays.from_matrix(np.column_stack([left, arrays.cross(up, left), up])))


def _skin(
    item: ObjectInstance, rig: ObjectInstance, sampler: SceneState, into: Array
) -> list[Array]:
    meshes = (part for part in (item, *item.parts()) if part.obj.type == "MESH")
    return [
        arrays.transformed(into @ sampler.matrix(part), surface_of(part.obj.data).vertices)
        for part in meshes
        if part.obj.data.vertices and part.obj.find_armature() == rig.obj
    ]


def _nodes(skeleton: Skeleton, roles: Roles, skin: Array, height: float) -> dict[str, Array]:
    heads = skeleton.heads
    nodes: dict[str, Array] = {}
    for limb in LIMBS:
        if limb.segments[0] in roles:
            upper, lower, end = (roles.get(role, "") for role in limb.segments)
            joints = heads[upper], heads[lower], heads[end] if end else skeleton.tails[lower]
            nodes.update(zip(limb.nodes, joints, strict=True))
    if "chest" in roles:
        nodes["chest"] = heads[roles["chest"]]
        nodes["waist"] = heads[
            [*skeleton.between(roles["hips"], roles["chest"]), roles["chest"]][0]
        ]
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
    """Returns how far the back of the thigh, which rests on a cushion, is behind the hip, in metres."""
    offsets = skin - hip
    along = offsets[:, 2] / min(knee[2] - hip[2], -1e-6)
    behind = offsets[(along > -0.1) & (along < 0.7) & (np.abs(offsets[:, 0]) < 0.05 * height), 1]
    behind = behind[behind > 0.01 * height]
    if not len(behind):
        return 0.045 * height
    # Bounded, since a skirt or a cape says nothing about the leg inside.
    return float(np.clip(np.percentile(behind, 90) / height, 0.03, 0.055) * height)
