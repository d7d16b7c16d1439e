"""A character's own meshes as plain arrays, which can be posed without touching its rig."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import IDENTITY
from ...core.skeleton.limbs import LIMBS
from ...core.skeleton.pose import SkeletonPose
from ..reading.sitter import AsAuthored
from ..scene.character_metrics import CharacterMetrics, Rig
from ..scene.geometry import Geometry, Surface, joined, surface_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, to_matrix, world_to_local
from ..scene.snapshot import SceneSnapshot

_SEGMENTS = ("torso", "head", *(segment for limb in LIMBS for segment in limb.segments))
# Two dozen ghosts are drawn again at each frame, so a finer mesh is coarsened.
_MOST_TRIANGLES = 8000
_RIGIFY_DEFORM = re.compile(r"DEF-(.*?\.[LR]|.*)(\.\d+)?$")


class Skin(NamedTuple):
    """A surface at rest, in metres from the feet, and each vertex's weight for each segment."""

    surface: Surface
    weights: Array

    def posed(self, pose: SkeletonPose) -> Surface:
        """Returns the surface in a pose. What the pose doesn't hold goes with the torso."""
        torso = pose.segments.get("torso", IDENTITY)
        moves = np.array([to_matrix(pose.segments.get(name, torso), 1) for name in _SEGMENTS])
        vertices = _each_moved(np.tensordot(self.weights, moves, 1), self.surface.vertices)
        return Surface(vertices, self.surface.triangles)


def skin_of(
    snapshot: SceneSnapshot, character: ObjectInstance, metrics: CharacterMetrics
) -> Skin | None:
    """Returns all that a character shows, or None if that is nothing."""
    state, rig = AsAuthored(snapshot), metrics.rig
    geometry, into = Geometry(state), world_to_local(metrics.feet, snapshot.unit)
    if rig:  # The character may have been moved since it was measured.
        into = rig.to_character @ np.linalg.inv(state.matrix(rig.item))
    everything = [part for part in (character, *character.parts()) if part.obj.data]
    meshes = [part for part in everything if part.obj.type != "ARMATURE"]
    shown = [part for part in meshes if part.outermost.obj.visible_get()] or meshes
    skins = []
    for part in shown:
        matrix = state.matrix(part)
        if rig and part.obj.type == "MESH" and part.obj.find_armature() == rig.item.obj:
            to_rig = np.linalg.inv(state.matrix(rig.item)) @ matrix
            skins.append(_skinned(state, part, rig, to_rig))
            continue
        bone = _bone_above(part, rig) if rig else ""
        matrix = into @ matrix
        if rig and bone:
            unposed = np.linalg.inv(_deformation(rig.item.obj, bone))
            matrix = rig.from_rest @ unposed @ np.linalg.inv(rig.to_character) @ matrix
        row = np.eye(len(_SEGMENTS))[_segment_of(rig, bone) if rig else 0]
        for surface in geometry.own(part):
            skins.append(Skin(_placed(surface, matrix), np.tile(row, (len(surface.vertices), 1))))
    if not (skins := [skin for skin in skins if len(skin.surface.triangles)]):
        return None
    whole = joined([skin.surface for skin in skins])
    return _coarsened(Skin(whole, np.concatenate([skin.weights for skin in skins])))


def _each_moved(matrices: Array, points: Array) -> Array:
    return np.asarray(np.einsum("nij,nj->ni", matrices[:, :3, :3], points) + matrices[:, :3, 3])


def _placed(surface: Surface, matrix: Array) -> Surface:
    """Returns a moved surface, whose faces still point outward if it was mirrored."""
    vertices, triangles = surface.moved(matrix)
    return Surface(vertices, triangles[:, ::-1] if np.linalg.det(matrix) < 0 else triangles)


def _bone_above(part: ObjectInstance, rig: Rig) -> str:
    """Returns the bone that a part hangs from, as a helmet or a sword does, or ""."""
    for each in (part, *part.ancestors()):
        if each.parent is rig.item and each.obj.parent_type == "BONE":
            return (
                str(each.obj.parent_bone) if each.obj.parent_bone in rig.item.obj.data.bones else ""
            )
    return ""


def _deformation(armature: Object, name: str) -> Array:
    """Returns how a bone has moved from rest, in the armature's space."""
    assert armature.pose
    bone = armature.pose.bones[name]
    return as_array(bone.matrix @ bone.bone.matrix_local.inverted_safe())


def _segment_of(rig: Rig, name: str) -> int:
    """Returns the index of the segment that a bone goes with: that of the nearest above it with a role."""
    bones = rig.item.obj.data.bones
    if (match := _RIGIFY_DEFORM.match(name)) and f"ORG-{match[1]}" in bones:
        name = f"ORG-{match[1]}"
    roles = {each.bone: each.follows for found in rig.bindings.values() for each in found}
    roles |= {bone: role for role, bone in rig.roles.items() if bone not in roles}
    bone = bones.get(name)
    while bone and bone.name not in roles:
        bone = bone.parent
    role = roles[bone.name] if bone else ""
    return _SEGMENTS.index(role) if role in _SEGMENTS else 0


def _skinned(state: AsAuthored, part: ObjectInstance, rig: Rig, to_rig: Array) -> Skin:
    obj, armature = part.obj, rig.item.obj
    # Half of a mirrored mesh exists only once it is evaluated, and then it is in the rig's pose.
    is_evaluated = any(each.type == "MIRROR" and each.show_viewport for each in obj.modifiers)
    mesh: Mesh = state.evaluated(part).data if is_evaluated else obj.data
    names = [group.name for group in obj.vertex_groups]
    bones = [bone.name for bone in armature.data.bones if bone.use_deform and bone.name in names]
    columns = {names.index(name): column for column, name in enumerate(bones)}
    weights = np.zeros((len(mesh.vertices), len(bones) + 1), np.float32)
    for row, vertex in enumerate(mesh.vertices):
        for member in vertex.groups:
            if member.group in columns:
                weights[row, columns[member.group]] = member.weight
    weights[:, -1] = weights.sum(1) == 0  # What no bone moves.
    weights /= weights.sum(1, keepdims=True)
    surface = _placed(surface_of(mesh), to_rig)
    if is_evaluated:
        moves = np.array([*(_deformation(armature, name) for name in bones), np.eye(4)])
        back = np.linalg.pinv(np.tensordot(weights, moves, 1))
        surface = Surface(_each_moved(back, surface.vertices), surface.triangles)
    segments = np.eye(len(_SEGMENTS))[[*(_segment_of(rig, name) for name in bones), 0]]
    return Skin(_placed(surface, rig.from_rest), weights @ segments)


def _coarsened(skin: Skin) -> Skin:
    """Merges the vertices in each cell of a grid, ever coarser until the triangles are few enough."""
    cell = float(np.ptp(skin.surface.vertices, axis=0).max()) / 120
    while len(skin.surface.triangles) > _MOST_TRIANGLES and cell > 0:
        vertices, triangles = skin.surface
        keys = np.column_stack([np.round(vertices / cell), skin.weights.argmax(1)])
        _, kept, merged = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        triangles = merged.ravel()[triangles]
        whole = (triangles != np.roll(triangles, 1, axis=1)).all(1)
        skin = Skin(Surface(vertices[kept], triangles[whole]), skin.weights[kept])
        cell *= 1.4
    return skin


def corner_normals(surface: Surface) -> Array:
    """Returns a smooth normal for each corner of each triangle."""
    a, b, c = (surface.vertices[surface.triangles[:, corner]] for corner in range(3))
    sums = np.zeros_like(surface.vertices)
    np.add.at(sums, surface.triangles.ravel(), np.repeat(arrays.cross(b - a, c - a), 3, axis=0))
    return np.asarray(arrays.normalised(sums)[surface.triangles.ravel()])
