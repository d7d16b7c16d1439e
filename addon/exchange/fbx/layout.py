"""What the trees of nodes for Unreal and for Unity have in common."""

from __future__ import annotations

from ....core.export.attachments import export_names
from ....core.export.engine_names import on_its_body
from ....core.export.model import Attachments
from ....core.scenario.kinds import Kind
from ...scene.geometry import SURFACE_TYPES, Geometry
from ...scene.instances import ObjectInstance
from . import rigs
from .colliders import is_collision
from .model import FbxNode
from .source import Source, rig_of


def _point_names(attachments: Attachments) -> dict[str, str]:
    """Returns what each point that is exported is called on its body or rig, by its own name."""
    names = {}
    for point in attachments.on_bones:
        names[point.name] = on_its_body(point.export_name or point.name, point.rig)
    for body in attachments.bodies:
        kept = [point for point in body.points if getattr(point, "persistent", True)]
        for own, name in export_names(kept, body.name, []).items():
            names[own] = on_its_body(name, body.name, body.asset is not None)
    return names


class NodeBuilder:
    """Builds a file's nodes. A subclass gives `place`, which is called for each object, parents first."""

    def __init__(self, source: Source, attachments: Attachments) -> None:
        self.source = source
        self.nodes: list[FbxNode] = []
        self.geometry = Geometry(source.sampler)
        self.point_names = _point_names(attachments)
        self.bones: dict[ObjectInstance, rigs.Bones] = {}
        chosen = set(source.items)
        shown = (item for item in source.items if source.is_shown(item))
        self.skins = {
            i: rig for i in shown if (rig := rig_of(source.snapshot, i)) and rig in chosen
        }
        self._skin_nodes: dict[ObjectInstance, FbxNode] = {}

    def place(self, item: ObjectInstance) -> None:
        """Adds an object's nodes."""
        raise NotImplementedError

    def finish(self) -> None:
        """Does what needs every node to be there."""

    def build(self) -> list[FbxNode]:
        """Returns the nodes, with each parent before its children."""
        for item in self.source.items:
            self.place(item)
        self._report()
        if self.skins:
            spaces = {i: self.source.into(node.world, i) for i, node in self._skin_nodes.items()}
            with rigs.at_rest(self.source, self.skins):
                for item, node in self._skin_nodes.items():
                    rigs.bind(self.source, item, node, spaces[item], self.bones[self.skins[item]])
        self.finish()
        return self.nodes

    def add(self, node: FbxNode) -> FbxNode:
        self.nodes.append(node)
        return node

    def add_rig(self, item: ObjectInstance, parent: FbxNode | None) -> FbxNode:
        """Adds an armature's node, which it returns, and its bones."""
        root, self.bones[item] = rigs.skeleton(self.source, item, parent)
        self.nodes += [root, *self.bones[item].values()]
        return root

    def add_skin(self, item: ObjectInstance) -> FbxNode:
        """Adds a skin's node, which gets its mesh later. Its bones move it, so it has no parent."""
        self._skin_nodes[item] = self.add(FbxNode(item.obj.name, self.source.frame(item)))
        return self._skin_nodes[item]

    def bone_above(self, item: ObjectInstance) -> FbxNode | None:
        """Returns the node of the bone that an object hangs from, with no body between."""
        hung = item.bone()
        return self.bones[hung[0]][hung[1]] if hung and hung[0] in self.bones else None

    def _report(self) -> None:
        source, items = self.source, self.source.items
        surfaces = [item for item in items if item.obj.type in SURFACE_TYPES]
        shapes = {bone.custom_shape for rig in self.bones for bone in rig.obj.pose.bones}
        source.warn(
            [i for i in surfaces if not (source.is_shown(i) or is_collision(i) or i.obj in shapes)],
            "the FBX leaves out {}, disabled in renders; enable what should be in it",
        )
        source.warn(
            [item for item in items if item.obj.type not in (*SURFACE_TYPES, "EMPTY", "ARMATURE")],
            "the FBX has only meshes and rigs, so not what {} would show; add that in the engine",
        )
        source.warn(
            [
                i
                for i in surfaces
                if i.obj.particle_systems or i.obj.instance_type in ("VERTS", "FACES")
            ],
            "the FBX leaves out the particles or instances on {}; use Object > Apply > Make "
            "Instances Real",
        )
        keyed = (item for item in surfaces if item.obj.type == "MESH" and item.obj.data.shape_keys)
        source.warn(
            [item for item in keyed if item not in self.skins or rigs.is_modified(item.obj)],
            "the shape keys of {} are written as they are mixed now; only a skin with no other "
            "modifier keeps them",
        )
        source.warn(
            [rig for rig in self.bones if rigs.is_stretched(source, rig)],
            "a skeleton can't hold the uneven scale of {}, so its poses will differ; apply the scale",
        )
        dynamic = [i for i in items if i.kind == Kind.BODY and i.settings.motion == "DYNAMIC"]
        source.warn(
            dynamic,
            "FBX has no mass, friction or bounce, so {} won't move; turn on physics in the engine",
        )
        source.warn(
            [item for item in dynamic if item.settings.shape == "MESH"],
            "the engine can't simulate triangles, so the collision of {} is a hull; for a hollow "
            "shape, use Compound",
        )
