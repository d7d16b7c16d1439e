"""Armatures and their skins.

A skeleton has the scale and the axes that Blender's own exporter gives it: the armature is scaled to
centimetres, and its bones are in its own units. So clips and pasted sockets fit either file.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from bpy.types import Mesh, Object

from ....core.math.arrays import Array
from ....core.scenario.kinds import Kind
from ...scene.instances import ObjectInstance
from ...scene.matrices import are_sound, as_array, point_matrices
from .meshes import Polygons, column, joined, polygons_of
from .model import FbxNode, in_centimetres
from .source import Source, finished

Bones = dict[str, FbxNode]


def skeleton(source: Source, rig: ObjectInstance, parent: FbxNode | None) -> tuple[FbxNode, Bones]:
    """Returns an armature's node, and its bones' nodes by name, with parents first."""
    matrix = in_centimetres(source.sampler.matrix(rig), source.unit)
    # A stretch or a mirror goes into where the bones are, since a skeleton can't hold one.
    size = 100 * source.unit * abs(np.linalg.det(matrix)) ** (1 / 3)
    world = source.frame(rig) * [size, size, size, 1]
    root = FbxNode(rig.obj.name, world, parent, "rig", follows=rig)
    bones: Bones = {}
    for bone in rig.obj.data.bones:
        at_rest = matrix @ in_centimetres(as_array(bone.matrix_local), source.unit)
        posed = in_centimetres(source.sampler.bone_matrix(rig, bone.name), source.unit)
        posed = posed if are_sound(posed) else at_rest
        growth = np.linalg.norm(np.linalg.solve(matrix, posed)[:3, :3], axis=0)
        rest, now = point_matrices(np.array([at_rest, posed]), Kind.SEAT, 1 / size)
        now = now * [*growth, 1]
        bones[bone.name] = FbxNode(
            bone.name,
            now,
            bones[bone.parent.name] if bone.parent else root,
            "bone",
            follows=(rig, bone.name),
            offset=np.linalg.inv(posed) @ now,
            rest=rest,
        )
    return root, bones


def is_stretched(source: Source, rig: ObjectInstance) -> bool:
    """Returns whether an armature is scaled more along one axis than another."""
    sizes = np.linalg.svd(source.sampler.matrix(rig)[:3, :3], compute_uv=False)
    return bool(sizes[0] > 1.001 * sizes[2])


def is_modified(obj: Object) -> bool:
    """Returns whether a modifier other than an armature changes a mesh."""
    return any(each.show_viewport and each.type != "ARMATURE" for each in obj.modifiers)


@contextmanager
def at_rest(source: Source, skins: dict[ObjectInstance, ObjectInstance]) -> Iterator[None]:
    """Puts in their rest pose the rigs of those skins that only Blender can evaluate."""
    armatures = {rig.obj.data for skin, rig in skins.items() if is_modified(skin.obj)}
    posed = [each for each in armatures if each.pose_position == "POSE"]
    try:
        for armature in posed:
            armature.pose_position = "REST"
        source.snapshot.view_layer.update()
        yield
    finally:
        for armature in posed:
            armature.pose_position = "POSE"
        source.snapshot.view_layer.update()


def bind(source: Source, item: ObjectInstance, node: FbxNode, into: Array, bones: Bones) -> None:
    """Gives a skin's node its mesh and its weights. Call it inside `at_rest`."""
    evaluated = source.sampler.evaluated(item)
    depsgraph = source.snapshot.view_layer.depsgraph
    try:
        if is_modified(item.obj):
            mesh = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=depsgraph)
            polygons = polygons_of(mesh)
        else:
            mesh = item.obj.data
            polygons = _with_shapes(mesh)
        if len(polygons.sizes):
            node.mesh = joined([finished(item, polygons).moved(into)])
            node.weights = _weights(item.obj, mesh, bones)
    finally:
        evaluated.to_mesh_clear()


def _with_shapes(mesh: Mesh) -> Polygons:
    keys = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else []
    moves = {k.name: column(k.data, "co", 3) - column(k.relative_key.data, "co", 3) for k in keys}
    return replace(polygons_of(mesh), shapes=moves)


def _weights(obj: Object, mesh: Mesh, bones: Bones) -> dict[FbxNode, tuple[Array, Array]]:
    """Returns each bone's vertices and its share of each. A bone with none still needs its rest pose."""
    rows = [(each.group, v.index, each.weight) for v in mesh.vertices for each in v.groups]
    groups, vertices, weights = np.array(rows, float).reshape(-1, 3).T
    index = {group.name: group.index for group in obj.vertex_groups}
    deforming = {}
    for name, node in bones.items():
        assert isinstance(node.follows, tuple)
        deforms = node.follows[0].obj.data.bones[name].use_deform
        deforming[node] = (groups == index.get(name, -1)) & (weights > 0) & deforms
    used = np.any([np.zeros(len(groups), bool), *deforming.values()], axis=0)
    vertices = vertices.astype(np.int32)
    # Blender divides by the total, and not every engine does.
    totals = np.bincount(vertices[used], weights[used], len(mesh.vertices))
    return {
        n: (vertices[own], weights[own] / totals[vertices[own]]) for n, own in deforming.items()
    }
