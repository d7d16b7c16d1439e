"""A tree of nodes as the records of an FBX file, in an engine's axes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ....core.export.conversion import tidy
from ....core.math import arrays
from ....core.math.arrays import Array
from ....core.math.transform import quat, to_euler
from ....core.scenario.problems import Problem
from ...scene.matrices import decompose
from . import binary
from .binary import Long, Record, Value
from .geometry import write_mesh
from .materials import Materials
from .meshes import Polygons
from .model import FbxNode, Take
from .objects import ROOT, Objects, properties

# Unreal leaves a root called Armature out of a skeleton only if the creator starts with Blender.
_CREATOR = "Blender (Hitchpoint)"
_TICKS_PER_SECOND = 46_186_158_000
_CHANNELS = {"T": "Lcl Translation", "R": "Lcl Rotation", "S": "Lcl Scaling"}
# How far each may stray before it counts as animated: in centimetres, in degrees, and as a factor.
_STILL = {"T": 1e-3, "R": 1e-3, "S": 1e-5}
_LINEAR_KEY = 4
_CUSTOM_FRAME_RATE = 14


class Axes(NamedTuple):
    """A file's axes: the turn from Blender's, and the index and sign of its up and its front."""

    turn: Array
    up: tuple[int, int]
    front: tuple[int, int]


# Each is what that engine converts to, short of its mirror, so that it turns no node.
Z_UP = Axes(np.eye(4), (2, 1), (1, -1))
Y_UP = Axes(np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]]), (1, 1), (2, 1))


def fbx_bytes(
    nodes: list[FbxNode], take: Take | None, axes: Axes, fps: float, folder: str
) -> tuple[bytes, list[Problem]]:
    """Returns a file that will be saved in `folder`, and the problems found."""
    writer = _Writer(axes, folder)
    writer.add_nodes(nodes)
    for node in nodes:
        if node.weights:
            writer.add_skin(node)
    takes = Record("Takes").fill(Current="")
    if take:
        writer.add_take(take, nodes, takes)
    records = [*_header(axes, fps), *writer.objects.records(), takes]
    return binary.encode(records), writer.materials.problems()


def _header(axes: Axes, fps: float) -> list[Record]:
    """Returns the first records. They have no date or path, so a scene always gives the same bytes."""
    header = Record("FBXHeaderExtension")
    header.fill(FBXHeaderVersion=1003, FBXVersion=binary.VERSION, EncryptionType=0)
    header.add("CreationTimeStamp").fill(
        Version=1000, Year=1970, Month=1, Day=1, Hour=10, Minute=0, Second=0, Millisecond=0
    )
    header.fill(Creator=_CREATOR)
    settings = properties(
        Record("GlobalSettings").fill(Version=1000),
        ("UpAxis", "int", axes.up[0]),
        ("UpAxisSign", "int", axes.up[1]),
        ("FrontAxis", "int", axes.front[0]),
        ("FrontAxisSign", "int", axes.front[1]),
        ("CoordAxis", "int", 0),
        ("CoordAxisSign", "int", 1),
        ("UnitScaleFactor", "double", 1.0),
        ("OriginalUnitScaleFactor", "double", 1.0),
        ("TimeMode", "enum", _CUSTOM_FRAME_RATE),
        ("CustomFrameRate", "double", fps),
    )
    documents = Record("Documents").fill(Count=1)
    documents.add("Document", Long(1), "Scene", "Scene").fill(RootNode=ROOT)
    return [
        header,
        Record("FileId", binary.FILE_ID),
        Record("CreationTime", binary.CREATION_TIME),
        Record("Creator", _CREATOR),
        settings,
        documents,
        Record("References"),
    ]


def _parts(matrices: Array) -> tuple[Array, Array, Array]:
    """Returns the positions, rotations and scales of some matrices, which may have no size."""
    sizes = np.linalg.norm(matrices[:, :3, :3], axis=1)
    is_flat = np.abs(np.linalg.det(matrices[:, :3, :3])) <= 1e-9 * sizes.prod(axis=1)
    rotations, scales = decompose(np.where(is_flat[:, None, None], np.eye(4), matrices), np.ones(3))
    return matrices[:, :3, 3], rotations, np.where(is_flat[:, None], sizes, scales)


def _channels(matrices: Array) -> dict[str, Array]:
    """Returns the positions, Euler angles in degrees, and scales of one node from frame to frame."""
    positions, rotations, scales = _parts(matrices)
    return {
        "T": positions,
        "R": np.degrees(arrays.continuous_eulers(rotations, "XYZ")),
        "S": scales,
    }


class _Writer:
    """Adds nodes, then skins, then a take, to a file's objects."""

    def __init__(self, axes: Axes, folder: str) -> None:
        self.objects = Objects()
        self.materials = Materials(self.objects, folder)
        self._turn = axes.turn
        self._models: dict[FbxNode, Long] = {}
        self._meshes: dict[Polygons, Long] = {}

    def _converted(self, node: FbxNode, world: Array) -> Array:
        """Returns a world matrix in the file's axes. A skeleton's own axes stay Blender's."""
        return self._turn @ world @ self._turn.T if node.role == "object" else self._turn @ world

    def _local(self, node: FbxNode, worlds: Array, parents: Array | None) -> Array:
        matrices = self._converted(node, worlds)
        if node.parent and parents is not None:
            above = self._converted(node.parent, parents)
            # A parent may be keyed to no size, and then any place on it will do.
            is_flat = np.linalg.det(above) == 0
            matrices = (
                np.linalg.inv(np.where(is_flat[..., None, None], np.eye(4), above)) @ matrices
            )
        return matrices

    def add_nodes(self, nodes: list[FbxNode]) -> None:
        matrices = [self._local(n, n.world, n.parent.world if n.parent else None) for n in nodes]
        parts = (each.tolist() for each in _parts(np.reshape(matrices, (-1, 4, 4))))
        for node, position, rotation, scale in zip(nodes, *parts, strict=True):
            self._add_node(node, tidy([position, to_euler(quat(rotation)), scale], 9))

    def _add_node(self, node: FbxNode, local: list[list[float]]) -> None:
        rows: list[tuple[Value, ...]] = [
            (name, name, *row) for name, row in zip(_CHANNELS.values(), local, strict=True)
        ]
        objects = self.objects
        subtype = "Mesh" if node.mesh else "LimbNode" if node.role == "bone" else "Null"
        model, record = objects.new("Model", node.name, subtype)
        self._models[node] = model
        properties(
            record.fill(Version=232),
            *rows,
            ("Visibility", "Visibility", float(node.is_visible)),
            ("DefaultAttributeIndex", "int", 0),
            ("InheritType", "enum", 1),  # A parent's scale applies as in a product of matrices.
        ).fill(Shading=True, Culling="CullingOff")
        objects.connect(model, self._models[node.parent] if node.parent else ROOT)
        if node.mesh:
            if node.mesh not in self._meshes:
                self._meshes[node.mesh] = write_mesh(
                    objects, node.name, node.mesh.moved(self._turn)
                )
            objects.connect(self._meshes[node.mesh], model)
            for material in node.mesh.materials:
                objects.connect(self.materials.id_of(material), model)
        else:
            attribute, record = objects.new("NodeAttribute", node.name, subtype)
            record.fill(TypeFlags="Skeleton" if node.role == "bone" else "Null")
            objects.connect(attribute, model)

    def add_skin(self, node: FbxNode) -> None:
        assert node.mesh
        objects, world = self.objects, self._converted(node, node.world)
        skin, record = objects.new("Deformer", node.name, "Skin")
        record.fill(Version=101, Link_DeformAcuracy=50.0)
        objects.connect(skin, self._meshes[node.mesh])
        rig = next(iter(node.weights)).parent
        assert rig
        bound = {node: world, rig: self._converted(rig, rig.world)}
        for bone, (vertices, weights) in node.weights.items():
            assert bone.rest is not None
            rest = bound[bone] = self._converted(bone, bone.rest)
            cluster, record = objects.new("Deformer", bone.name, "Cluster", "SubDeformer")
            record.fill(Version=100).add("UserData", "", "")
            if len(vertices):
                record.fill(Indexes=vertices, Weights=weights)
            record.fill(Transform=(np.linalg.inv(rest) @ world).T, TransformLink=rest.T)
            record.fill(TransformAssociateModel=bound[rig].T)
            objects.connect(cluster, skin)
            objects.connect(self._models[bone], cluster)
        _, record = objects.new("Pose", node.name, "BindPose")
        record.fill(Type="BindPose", Version=100, NbPoseNodes=len(bound))
        for each, matrix in bound.items():
            record.add("PoseNode").fill(Node=self._models[each], Matrix=matrix.T)

    def add_take(self, take: Take, nodes: list[FbxNode], takes: Record) -> None:
        """Adds the channels that change, if any do, and lists the take in `takes`."""
        moving = []
        for node in (each for each in nodes if each in take.worlds):
            parents = take.worlds.get(node.parent, node.parent.world) if node.parent else None
            size = np.linalg.norm(node.parent.world[:3, 0]) if node.parent else 1.0
            for key, values in _channels(self._local(node, take.worlds[node], parents)).items():
                factor = {"T": size, "R": 1.0, "S": 1 / (np.abs(values).max() or 1.0)}[key]
                if np.ptp(values, axis=0).max() * factor > _STILL[key]:
                    moving.append((node, key, values))
        if not moving:
            return
        objects, times = self.objects, np.round(take.times * _TICKS_PER_SECOND).astype(np.int64)
        span = Long(times[0]), Long(times[-1])
        stack, record = objects.new("AnimationStack", take.name, label="AnimStack")
        properties(record, ("LocalStop", "time", span[1]), ("ReferenceStop", "time", span[1]))
        layer, _ = objects.new("AnimationLayer", take.name, label="AnimLayer")
        objects.connect(layer, stack)
        for node, key, values in moving:
            self._add_curves(layer, node, key, times, values)
        entry = takes.add("Take", take.name).fill(FileName="Take.tak")
        entry.add("LocalTime", *span)
        entry.add("ReferenceTime", *span)

    def _add_curves(
        self, layer: Long, node: FbxNode, key: str, times: Array, values: Array
    ) -> None:
        objects, axes = self.objects, ("d|X", "d|Y", "d|Z")
        group, record = objects.new("AnimationCurveNode", key, label="AnimCurveNode")
        properties(record, *((axis, "Number", v) for axis, v in zip(axes, values[0], strict=True)))
        objects.connect(group, layer)
        objects.connect(group, self._models[node], _CHANNELS[key])
        for axis, row in zip(axes, values.T, strict=True):
            curve, record = objects.new("AnimationCurve", "", label="AnimCurve")
            record.fill(
                Default=float(row[0]),
                KeyVer=4008,
                KeyTime=times,
                KeyValueFloat=row.astype(np.float32),
                KeyAttrFlags=np.array([_LINEAR_KEY], np.int32),
                KeyAttrDataFloat=np.zeros(4, np.float32),
                KeyAttrRefCount=np.array([len(times)], np.int32),
            )
            objects.connect(curve, group, axis)
