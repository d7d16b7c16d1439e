"""A rig at rest: the flesh on its bones, and the size and the way up that its pose gives it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

import bpy
import numpy as np
from bpy.types import Mesh, Object, PoseBone
from mathutils import Matrix

from ...core.math import arrays
from ...core.math.arrays import Array
from ..blender.animation import all_curves
from ..blender.changes import Memo, clock
from ..rigs.skeleton import SkinPoints
from .geometry import Geometry, SceneState
from .instances import ObjectInstance
from .matrices import as_array

# Weights are slow to read, so a mesh is sampled: on a grid this fine, and at this many vertices more.
_CELLS, _SPREAD = 24, 200
_LEAST_WEIGHT = 0.3
_ENOUGH = 0.6  # Of the skeleton, for a skin to be the body and not a part of it.

_weighted: Memo[dict[str, list[int]]] = Memo()


class RestSurface:
    """What a character shows, at rest and in its armature's space."""

    def __init__(
        self, item: ObjectInstance, rig: ObjectInstance, state: SceneState, geometry: Geometry
    ) -> None:
        self.skins: list[Array] = []
        self._armature = rig.obj
        self._rigid: list[Array] = []
        self._flesh: dict[str, list[Array]] = defaultdict(list)
        to_rig = np.linalg.inv(state.matrix(rig))
        for part in (item, *item.parts()):
            if part.obj.type == "MESH" and part.obj.find_armature() == rig.obj:
                if part.obj.data.vertices:
                    self._add_skin(part.obj, to_rig @ state.matrix(part))
            elif hung := _hung_from(part, rig):
                for surface in geometry.own(part):
                    self._rigid.append(points := arrays.transformed(hung[1], surface.vertices))
                    self._flesh[hung[0]].append(points[_sample(points)])

    def _add_skin(self, obj: Object, matrix: Array) -> None:
        own = _vertices_of(obj.data)
        self.skins.append(points := arrays.transformed(matrix, own))
        bones, mesh = self._armature.data.bones, obj.data
        groups = (group.name for group in obj.vertex_groups)
        names = tuple(name if name in bones and bones[name].use_deform else "" for name in groups)
        edits = clock.blocks.get(mesh.session_uid), clock.geometry.get(obj.session_uid)
        stamp = mesh.session_uid, len(own), names, edits
        rows = _weighted.get(obj.session_uid, stamp, lambda: _rows_by_bone(mesh, own, names))
        is_half = any(each.type == "MIRROR" and each.show_viewport for each in obj.modifiers)
        for name, found in rows.items():
            self._flesh[name].append(points[found])
            if is_half and (other := bpy.utils.flip_name(name)) in bones:
                self._flesh[other].append(arrays.transformed(matrix, own[found] * (-1, 1, 1)))

    def flesh(self) -> SkinPoints:
        """Returns some of each bone's points, or none if they cover too little to judge bones by."""
        flesh = {name: np.concatenate(parts) for name, parts in self._flesh.items()}
        return flesh if len(flesh) > 2 and self._covers([*flesh.values()]) else {}

    def points(self) -> list[Array]:
        """Returns its skin, without what it holds, such as a raised sword; or else its rigid parts."""
        if self._covers(self.skins):
            return self.skins
        return self.skins + self._rigid if self.flesh() else self.skins

    def _covers(self, parts: list[Array]) -> bool:
        """Returns whether points span most of the skeleton, along its two longest sides."""
        if not parts:
            return False
        bones = self._armature.data.bones
        joints = [bone.head_local[:] for bone in bones if bone.use_deform and bone.children]
        spans = np.ptp(joints or [(0, 0, 0)], axis=0)
        is_covered = np.ptp(np.concatenate(parts), axis=0) >= _ENOUGH * spans
        return bool(is_covered[spans.argsort()[1:]].all())


def _vertices_of(mesh: Mesh) -> Array:
    points = np.empty(len(mesh.vertices) * 3, np.float32)
    mesh.vertices.foreach_get("co", points)
    return points.reshape(-1, 3).astype(float)


def _rows_by_bone(mesh: Mesh, points: Array, names: tuple[str, ...]) -> dict[str, list[int]]:
    """Returns some of the vertices that each bone moves. `names` has each group's bone, or ""."""
    rows, vertices = defaultdict(list), mesh.vertices
    deforming = {index for index, name in enumerate(names) if name}
    for row in _sample(points).tolist():
        weights = [(g.weight, g.group) for g in vertices[row].groups if g.group in deforming]
        least = min(max(weights, default=(0, 0))[0], _LEAST_WEIGHT)
        for weight, group in weights:
            if weight and weight >= least:
                rows[names[group]].append(row)
    return rows


def _sample(points: Array) -> Array:
    """Returns the indices of a few points, spread evenly in space however dense the mesh is."""
    low, cell = points.min(0), max(float(np.ptp(points, axis=0).max()), 1e-9) / _CELLS
    cells = np.nan_to_num((points - low) / cell).astype(int) @ (1, _CELLS + 1, (_CELLS + 1) ** 2)
    spread = np.arange(0, len(points), len(points) // _SPREAD + 1)
    firsts = np.unique(cells, return_index=True)[1]
    return np.asarray(
        np.unique(np.concatenate([firsts, spread, points.argmin(0), points.argmax(0)]))
    )


def _hung_from(part: ObjectInstance, rig: ObjectInstance) -> tuple[str, Array] | None:
    """Returns the bone that carries a part, and the part's matrix in the armature's space at rest."""
    matrix = Matrix()
    for each in (part, *part.ancestors()):
        if each.obj.parent is None:
            break
        matrix = each.obj.matrix_parent_inverse @ each.obj.matrix_basis @ matrix
        if each.parent is rig:
            bone = rig.obj.data.bones.get(each.obj.parent_bone)
            if each.obj.parent_type != "BONE" or bone is None:
                break
            if not bone.use_relative_parent:
                matrix = bone.matrix_local @ Matrix.Translation((0, bone.length, 0)) @ matrix
            return bone.name, as_array(matrix)
    return None


def _moves(armature: Object, basis: Callable[[str], Matrix]) -> Iterator[tuple[str, Array]]:
    """Yields each bone's move from rest when bones have these local matrices. Constraints don't count."""
    posed: dict[str, Matrix] = {}
    pending = [bone for bone in armature.data.bones if not bone.parent]
    for bone in pending:
        pending += bone.children
        above = {}
        if parent := bone.parent:
            above = {
                "parent_matrix": posed[parent.name],
                "parent_matrix_local": parent.matrix_local,
            }
        posed[bone.name] = bone.convert_local_to_pose(basis(bone.name), bone.matrix_local, **above)
        yield bone.name, as_array(posed[bone.name] @ bone.matrix_local.inverted_safe())


def resizings(armature: Object) -> dict[str, Array]:
    """Returns each bone's move from rest by the scale of the pose. It is empty if nothing is scaled."""
    bones = armature.pose.bones if armature.pose else ()
    scaled = [bone for bone in bones if _stretch(bone) > 0.005 and min(bone.scale[:]) > 1e-4]
    if scaled:
        keys: dict[tuple[str, int], list[float]] = defaultdict(list)
        paths = {bone.path_from_id("scale") for bone in scaled}
        for curve in (each for each in all_curves(armature) if each.data_path in paths):
            keys[curve.data_path, curve.array_index] += [key.co.y for key in curve.keyframe_points]
        scaled = [bone for bone in scaled if _is_steady(bone, keys)]
    sizes = {bone.name: Matrix.Diagonal((*bone.scale[:], 1)) for bone in scaled}
    return dict(_moves(armature, lambda name: sizes.get(name, Matrix()))) if sizes else {}


def _stretch(bone: PoseBone) -> float:
    return max(abs(value - 1) for value in bone.scale[:])


def _is_steady(bone: PoseBone, keys: dict[tuple[str, int], list[float]]) -> bool:
    """Returns whether a bone's scale is its size, and not an animation's squash and stretch."""
    keyed = [values for axis in range(3) if (values := keys[bone.path_from_id("scale"), axis])]
    return not keyed or (_stretch(bone) > 0.05 and all(max(v) < 1.02 * min(v) for v in keyed))


def raising(armature: Object, hips: str, up: Array, world_up: Array) -> Array | None:
    """Returns the move by which its pose stands up a rig that lies down at rest, if it does.

    `up` is from its hips to its head at rest. Both directions are in the armature's space.
    """
    if up @ world_up > 0.5 or not armature.pose:
        return None
    bones = armature.pose.bones
    move = dict(_moves(armature, lambda name: bones[name].matrix_basis))[hips]
    sized = resizings(armature).get(hips, np.eye(4))
    turn = move[:3, :3] @ np.linalg.inv(sized[:3, :3])
    # The rest of its turn is only what it is doing at the moment.
    quarters = np.eye(4)
    quarters[:3, :3] = np.round(turn / np.abs(turn).max(0).clip(1e-9) * 0.501)
    if abs(np.linalg.det(quarters) - 1) > 1e-6 or (quarters[:3, :3] @ up) @ world_up < 0.85:
        return None
    head = (*armature.data.bones[hips].head_local, 1)
    shift = (move @ head - quarters @ sized @ head)[:3]
    if np.linalg.norm(shift) > 0.3 * np.linalg.norm((sized @ head)[:3]):
        quarters[:3, 3] = shift  # It wasn't turned about its origin.
    return quarters
