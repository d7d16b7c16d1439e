"""A character's size, its nodes and where its feet are, wherever its origin is."""

from __future__ import annotations

import functools
from collections.abc import Sequence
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
from ..rigs import detection, doubts, segments, stance
from ..rigs.bindings import BoneBinding, bindings_for, spine_of
from ..rigs.fingers import HandBones, find_hands
from ..rigs.flesh import measure_flesh, measure_sole
from ..rigs.skeleton import Roles, Skeleton
from .geometry import Geometry, SceneState, Surface
from .instances import ObjectInstance
from .matrices import as_array, check_matrices, point_pose, world_to_local
from .rig_rest import RestSurface, raising, resizings


@dataclass(frozen=True, eq=False)
class Rig:
    """A character's armature, and which of its bones is which."""

    item: ObjectInstance
    found: Roles  # As stored or detected, before checking.
    roles: Roles
    faults: list[str]
    bindings: dict[str, list[BoneBinding]]
    to_character: Array  # From the armature's space to metres from the feet.
    skeleton: Skeleton  # Upright, facing -Y, and in metres.
    moves: dict[str, Array]  # From each bone's rest, if the pose resizes the rig or stands it up.
    refusal: str  # Why it is no humanoid, if it isn't.
    hands: dict[str, HandBones] = field(default_factory=dict)  # By their fingers' name in a pose.

    def rest(self, bone: str) -> Array:
        """Returns a bone's matrix at rest, in metres from the feet."""
        matrix = as_array(self.item.obj.data.bones[bone].matrix_local)
        return np.asarray(self.to_character @ (self.moves[bone] @ matrix if self.moves else matrix))

    @property
    def from_rest(self) -> Array:
        """The matrix from the skin as it was modelled, in the armature's space, to metres from the feet."""
        return np.asarray(self.to_character @ self.moves.get(self.roles.get("hips", ""), np.eye(4)))

    @property
    def can_pose(self) -> bool:
        """Whether it can be posed. A collection's instances share a pose, and a linked rig is locked."""
        return self.item.instancer is None and bool(self.item.obj.is_editable)

    @functools.cached_property
    def posed_bones(self) -> dict[str, str]:
        """The segment of each bone that a pose puts in place."""
        return segments.posed_bones(self.roles, self.bindings)

    def segment_of(self, bone: str) -> str | None:
        """Returns the segment that carries a bone, if any does."""
        return segments.segment_of(self.skeleton, self.posed_bones, bone)

    def bone_of(self, segment: str) -> str | None:
        """Returns the bone that shows how a segment is moved, if it has one."""
        if segment == "spine":
            return next(
                (b.bone for b in self.bindings.get("torso", ()) if b.follows == segment), None
            )
        return self.roles.get("hips" if segment == "torso" else segment)

    @functools.cached_property
    def doubts(self) -> list[str]:
        """Why each bone that is used, but may be the wrong one, is doubted."""
        return doubts.about_rig(self.skeleton, self.roles)

    @functools.cached_property
    def finding_helps(self) -> bool:
        """Whether finding its bones afresh would leave no fault and no doubt."""
        mirrored = bool(np.linalg.det(self.to_character) < 0)
        roles, faults = detection.checked(
            self.skeleton, detection.detect(self.skeleton, mirrored).roles
        )
        upright = stance.seen_along(self.skeleton, stance.axes(self.skeleton, roles, mirrored))
        return not (faults or doubts.about_rig(upright, roles))

    def warning(self, character: str, more: Sequence[str] = ()) -> str:
        """Returns what is wrong with it and what to do, or "". `more` adds to its faults."""
        rig, where = f'the rig of "{character}"', "in the Physics tab, under Hitchpoint > Bones"
        if self.refusal:
            return (
                f"{rig} is no humanoid, since {self.refusal}, so it rides and moves unbent. To bend "
                f"it anyway, pick its bones {where}"
            )
        if faults := [*self.faults, *more]:
            causes = "; ".join(faults[:3])
            return f"{rig} can't fully bend to a seat: {causes}. Pick its bones {where}"
        if self.doubts:
            return f"{rig} may bend wrongly: {'; '.join(self.doubts[:3])}. Pick its bones {where}"
        return ""


def last_of_arm(rig: Rig, side: str) -> str | None:
    """Returns the last segment of the left or the right arm that has a bone."""
    arm = next(arm for arm, name in SIDES.items() if name == side)
    return next((segment for segment in arm.segments[::-1] if segment in rig.roles), None)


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
    body, moves = RestSurface(item, rig, sampler, geometry), resizings(rig.obj)
    bare = Skeleton.of(rig.obj, body.flesh())
    skeleton, mirrored = bare.moved(into @ world, moves), bool(np.linalg.det(world) < 0)
    stored = {} if afresh else _stored(item.obj)
    found, refusal = detection.Guess(stored) if stored else detection.detect(skeleton, mirrored)
    roles, faults = detection.checked(skeleton, found)
    axes = stance.axes(skeleton, roles, mirrored)
    ups = arrays.normalised(
        np.array([axes[:, 2], transform.UP]) @ np.linalg.inv(into @ world)[:3, :3].T
    )
    if roles and (turn := raising(rig.obj, roles["hips"], *ups)) is not None:
        moves = {name: turn @ moves.get(name, np.eye(4)) for name in bare.parents}
        axes = stance.axes(bare.moved(into @ world, moves), roles, mirrored)
    origin = origin @ Pose(rotation=quat(arrays.from_matrix(axes)))
    into = world_to_local(origin, unit)
    skeleton = bare.moved(into @ world, moves)
    skin = [arrays.transformed(into @ world, points) for points in body.points()]
    if moves and skeleton.flesh:
        skin = list(skeleton.flesh.values())
    elif not skin:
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
    if refusal:  # With no hips to sit on, it stands on the cushion.
        nodes["hips"] = transform.ZERO
    bindings = bindings_for(rig.obj, skeleton, roles)
    to_character = world_to_local(pose, unit) @ world
    measured = Rig(rig, found, roles, faults, bindings, to_character, skeleton, moves, refusal)
    measured.hands.update(find_hands(skeleton, roles))
    flesh = measure_flesh(nodes, points - feet, height) | measure_sole(nodes, points - feet, height)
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


def _nodes(skeleton: Skeleton, roles: Roles, skin: Array, height: float) -> dict[str, Array]:
    heads = skeleton.heads
    nodes: dict[str, Array] = {}
    for limb in LIMBS:
        if limb.segments[0] in roles:
            joints = skeleton.joints(limb, roles)
            nodes.update(zip(limb.nodes, joints, strict=True))
    if roles.get("chest", roles.get("hips")) != roles.get("hips"):
        nodes["chest"] = heads[roles["chest"]]
        nodes["waist"] = heads[[*spine_of(skeleton, roles), roles["chest"]][0]]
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
    if roles and "chest" not in nodes:  # With no spine, it can bend only just above its legs.
        pelvis = (nodes["left_hip"] + nodes["right_hip"]) / 2
        nodes["waist"] = nodes["chest"] = pelvis + np.array([0, 0, 0.005 * height])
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
