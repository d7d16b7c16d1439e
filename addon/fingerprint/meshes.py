"""A mesh's part of the fingerprint, which is the same in Edit Mode as out of it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh

from .walk import StructHasher, column

# The fields that `read_geometry` stands for.
GEOMETRY = ("vertices", "edges", "loops", "polygons", "attributes", "skin_vertices")
_TOPOLOGY = (".edge_verts", ".corner_vert")
# Leaving Edit Mode drops these if they are all zero.
_OPTIONAL = ("sharp_face", "sharp_edge", "uv_seam", "material_index")


def read_geometry(walk: StructHasher, mesh: Mesh) -> None:
    """Hashes a mesh's vertices, topology and attributes."""
    with _as_edited(mesh) as edited:
        # In Edit Mode the vertices are those of the active shape key.
        placed = mesh if mesh.shape_keys else edited
        if position := placed.attributes.get("position"):  # Many times faster than the vertices.
            walk.array(column(position.data, "vector", 3, np.float32))
        else:
            walk.array(column(placed.vertices, "co", 3, np.float32))
        walk.array(column(edited.polygons, "loop_start", 0, np.int32))
        walk.table(edited.skin_vertices)
        for name, attribute in sorted(edited.attributes.items()):
            if name in _OPTIONAL:
                dtype = np.int32 if attribute.data_type == "INT" else np.bool_
                if (values := column(attribute.data, "value", 0, dtype)).any():
                    walk.add(name)
                    walk.array(values)
            # The rest of Blender's own, with a dot, say what is selected, hidden or masked.
            elif name in _TOPOLOGY or not (name.startswith(".") or name == "position"):
                walk.add(name, attribute.domain, attribute.data_type)
                walk.table(attribute.data, skip=("color_srgb",))


def read_weights(walk: StructHasher, mesh: Mesh) -> None:
    """Hashes a mesh's vertex weights. A BMesh is several times faster than each vertex's groups."""
    edited = bmesh.from_edit_mesh(mesh) if mesh.is_editmode else bmesh.new()
    counts: list[int] = []
    parts: list[float] = []
    try:
        if not mesh.is_editmode:
            edited.from_mesh(mesh, face_normals=False, vertex_normals=False)
        layer = edited.verts.layers.deform.active
        # Only numbers are kept: a list for each vertex would keep the garbage collector busy.
        for vertex in edited.verts if layer else ():
            pairs = vertex[layer].items()
            counts.append(len(pairs))
            for pair in pairs:
                parts += pair
    finally:
        if not mesh.is_editmode:
            edited.free()
    if parts:
        walk.array(np.array(counts, np.int32))
        walk.array(np.array(parts, np.float32))


@contextmanager
def _as_edited(mesh: Mesh) -> Iterator[Any]:
    """Gives a mesh with its edits so far, which Blender writes to it only on leaving Edit Mode."""
    if not mesh.is_editmode:
        yield mesh
        return
    with bpy.data.temp_data() as scratch:  # type: ignore[attr-defined]
        copy = scratch.meshes.new("Edited")
        edited = bmesh.from_edit_mesh(mesh).copy()
        edited.to_mesh(copy)
        edited.free()
        yield copy
