"""A mesh as FBX records: its polygons, the layers on them, and its blend shapes."""

from __future__ import annotations

import numpy as np

from ....core.math.arrays import Array
from .binary import Long, Record
from .meshes import Polygons
from .objects import Objects


def write_mesh(objects: Objects, name: str, mesh: Polygons) -> Long:
    """Adds a mesh that is in the file's axes, and returns its id."""
    number, record = objects.new("Geometry", name, "Mesh")
    corners = mesh.corners.astype(np.int32)
    # A polygon's last corner is marked by its complement.
    corners[np.cumsum(mesh.sizes) - 1] ^= -1
    record.fill(GeometryVersion=124, Vertices=mesh.vertices, PolygonVertexIndex=corners)
    each_corner = np.arange(len(corners), dtype=np.int32)
    layers: list[list[str]] = [[] for _ in range(max(len(mesh.uvs), 1))]

    def layer(type: str, mapping: str, reference: str, index: int = 0, label: str = "") -> Record:
        layers[index].append("LayerElement" + type)
        element = record.add("LayerElement" + type, index).fill(Version=101, Name=label)
        return element.fill(MappingInformationType=mapping, ReferenceInformationType=reference)

    layer("Normal", "ByPolygonVertex", "Direct").fill(Normals=mesh.normals)
    # Unreal warns of a mesh with no smoothing groups, though it goes by the normals.
    layer("Smoothing", "ByPolygon", "Direct").fill(Smoothing=mesh.smooth.astype(np.int32))
    if mesh.colours is not None:
        element = layer("Color", "ByPolygonVertex", "IndexToDirect", label="Color")
        element.fill(Colors=mesh.colours, ColorIndex=each_corner)
    for index, (label, values) in enumerate(mesh.uvs):
        element = layer("UV", "ByPolygonVertex", "IndexToDirect", index, label)
        element.fill(UV=values, UVIndex=each_corner)
    if mesh.materials:
        layer("Material", "ByPolygon", "IndexToDirect").fill(Materials=mesh.slots.astype(np.int32))
    for index, types in enumerate(layers):
        listing = record.add("Layer", index).fill(Version=100)
        for type in types:
            listing.add("LayerElement").fill(Type=type, TypedIndex=index)
    if mesh.shapes:
        _write_shapes(objects, name, mesh.shapes, number)
    return number


def _write_shapes(objects: Objects, name: str, shapes: dict[str, Array], mesh: Long) -> None:
    deformer, record = objects.new("Deformer", name, "BlendShape")
    record.fill(Version=100)
    objects.connect(deformer, mesh)
    for key, moves in shapes.items():
        # A shape with no vertices crashes some importers.
        used = np.flatnonzero(moves.any(axis=1)) if moves.any() else np.zeros(1, int)
        shape, record = objects.new("Geometry", key, "Shape")
        record.fill(Version=100, Indexes=used.astype(np.int32), Vertices=moves[used])
        record.fill(Normals=np.zeros((len(used), 3)))
        channel, record = objects.new("Deformer", key, "BlendShapeChannel", "SubDeformer")
        record.fill(Version=100, DeformPercent=0.0, FullWeights=np.array([100.0]))
        objects.connect(channel, deformer)
        objects.connect(shape, channel)
