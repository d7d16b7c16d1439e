"""The tree for Unreal: a static mesh with sockets and collision for each body, and each rig's skeleton.

Unreal gives a mesh every socket below it, even those of another mesh, and takes a rig's parents for
bones. So bodies and rigs are all at the top.
"""

from __future__ import annotations

import itertools
from collections import Counter

from ....core.export import engine_names
from ....core.export.attachments import listed
from ....core.export.model import Attachments
from ....core.scenario.kinds import ACTOR_KINDS, POINT_KINDS, Kind
from ....core.scenario.problems import Problem
from ...scene.instances import ObjectInstance
from .colliders import TRIANGLES, collision_meshes, is_collision
from .layout import NodeBuilder
from .model import FbxNode
from .source import Source


class UnrealNodes(NodeBuilder):
    """Joins each body's parts into one mesh, and names things as Unreal's importer looks for them."""

    def __init__(self, source: Source, attachments: Attachments) -> None:
        super().__init__(source, attachments)
        self._chosen = set(source.items)
        self._static: dict[ObjectInstance, FbxNode] = {}
        self._meshes: list[tuple[ObjectInstance, FbxNode]] = []
        self._sockets: list[tuple[ObjectInstance, FbxNode]] = []
        self._homeless: list[ObjectInstance] = []

    def place(self, item: ObjectInstance) -> None:
        source = self.source
        if item.obj.type == "ARMATURE":
            self.add_rig(item, None)
        if item in self.skins:
            self._meshes.append((item, self.add_skin(item)))
        if item.kind in ACTOR_KINDS:
            parts = [part for part in (item, *item.parts()) if self._joins(part, item)]
            if node := self._add_mesh(item, parts, None):
                self._static[item] = node
        elif item.name in self.point_names:
            self._add_socket(item, self.point_names[item.name])
        elif item.obj.type == "EMPTY" and item.obj.name.startswith(engine_names.SOCKET):
            if item.kind not in POINT_KINDS:
                self._add_socket(item, item.obj.name)
        elif is_collision(item):
            if item.actor() not in self._chosen:
                self._add_own_collision(item, engine_names.as_node(item.obj.name), None)
        elif source.is_shown(item) and item not in self.skins:
            bone = self.bone_above(item)
            is_alone = bone or item.actor() not in self._chosen
            if is_alone and (node := self._add_mesh(item, [item], bone)) and not bone:
                self._static[item] = node

    def _joins(self, part: ObjectInstance, actor: ObjectInstance) -> bool:
        """Returns whether an object is part of the static mesh of its body or character."""
        if part not in self._chosen or part in self.skins or not self.source.is_shown(part):
            return False
        hung = part.bone() if part is not actor else None
        return part is actor or not (is_collision(part) or (hung and hung[0] in self._chosen))

    def _add_mesh(
        self, item: ObjectInstance, parts: list[ObjectInstance], bone: FbxNode | None
    ) -> FbxNode | None:
        frame = self.source.frame(item)
        # Unreal gathers the sockets of all the nodes that share a mesh.
        if mesh := self.source.mesh(frame, parts, share=False):
            node = self.add(
                FbxNode(item.name, frame, bone, mesh=mesh, follows=item if bone else None)
            )
            self._meshes.append((item, node))
            return node
        return None

    def _add_socket(self, item: ObjectInstance, name: str) -> None:
        bone = self.bone_above(item)
        owners = [item.actor()] if item.actor() else item.ancestors()
        parent = bone or next((self._static[up] for up in owners if up in self._static), None)
        if parent is None:
            self._homeless.append(item)
            return
        name = engine_names.socket_name(name)
        node = FbxNode(name, self.source.frame(item), parent, follows=item if bone else None)
        self._sockets.append((item, self.add(node)))

    def _add_own_collision(self, item: ObjectInstance, name: str, parent: FbxNode | None) -> None:
        frame = self.source.frame(item)
        if mesh := self.source.mesh(frame, [item], share=False):
            self.add(FbxNode(name, frame, parent, mesh=mesh))

    def finish(self) -> None:
        taken = self._name_meshes()
        self._add_collision(taken)
        self.source.warn(
            self._homeless,
            "Unreal's sockets need a static mesh or a bone, so the FBX leaves out {}; give the body "
            "a mesh, or parent the point to a bone",
        )
        self._report_names()

    def _name_meshes(self) -> set[str]:
        """Gives each mesh a name of its own that Unreal keeps. Returns the names in use, in lower case."""
        taken = {node.name.casefold() for node in self.nodes if node.role != "object"}
        clashing = []
        for item, node in sorted(self._meshes, key=lambda each: each[0].kind != Kind.BODY):
            plain = engine_names.mesh_name(item.name)
            numbered = (f"{plain}_{number}" for number in itertools.count(2))
            choices = itertools.chain([plain], numbered)
            node.name = next(name for name in choices if name.casefold() not in taken)
            taken.add(node.name.casefold())
            if node.name != plain and item.kind == Kind.BODY:
                clashing.append(item)
        self.source.warn(
            clashing,
            "in Unreal {} would have the name of something else, so gets a number; rename it",
        )
        return taken

    def _add_collision(self, taken: set[str]) -> None:
        source = self.source
        bare, concave = [], []
        custom: list[ObjectInstance] = []
        unshaped: list[ObjectInstance] = []
        for item in (each for each in source.items if each.kind in ACTOR_KINDS):
            node, is_body = self._static.get(item), item.kind == Kind.BODY
            if node is None:
                if is_body and item.settings.shape != "NONE":
                    bare.append(item)
                continue
            # UCX_Wall_01 would also be given to a mesh that is called Wall_01.
            numbered = (f"{node.name}_{number:02}" for number in itertools.count())
            names = (name for name in numbered if name.casefold() not in taken)
            own = [part for part in item.parts() if part in self._chosen and is_collision(part)]
            for part in own:
                self._add_own_collision(part, part.obj.name[:4] + next(names), node)
            if not is_body:
                continue
            pieces = [] if own else collision_meshes(source, self.geometry, item)
            if not pieces:
                (custom if own else unshaped).append(item)
            for prefix, mesh in pieces:
                if prefix == TRIANGLES:
                    concave.append(item)
                else:
                    self.add(FbxNode(f"{prefix}_{next(names)}", node.world, node, mesh=mesh))
        source.warn(
            bare,
            "Unreal takes collision only for a static mesh, and there is none for {}; add it there",
        )
        source.warn(
            concave,
            "Unreal's collision meshes are convex, so there is none for {}; set Collision Complexity "
            "to Use Complex Collision As Simple there",
        )
        source.warn(
            custom,
            "your own collision meshes stand in for the shape of {}; rename them to export that",
        )
        source.warn(
            unshaped,
            "Unreal would make up a shape for {}; turn off Generate Missing Collision there",
        )

    def _report_names(self) -> None:
        source = self.source
        uses = Counter(node.name.casefold() for _, node in self._sockets)
        source.warn(
            [item for item, node in self._sockets if uses[node.name.casefold()] > 1],
            "Unreal numbers the sockets in one file that share a name, as {} do; export each body "
            "by itself or as a kit, or run the Unreal Editor Script after importing",
        )
        points = ((i, node) for i, node in self._sockets if i.name in self.point_names)
        source.warn(
            [i for i, node in points if not node.name.endswith(self.point_names[i.name])],
            "Unreal would cut the name of {} at its colon, so the socket has _ there, unlike the "
            "JSON; change the Export Name",
        )
        bones = [name for each in self.bones.values() for name in each]
        uses = Counter(engine_names.bone_name(name).casefold() for name in bones)
        if alike := sorted({b for b in bones if uses[engine_names.bone_name(b).casefold()] > 1}):
            message = (
                f"Unreal can't tell the bones {listed(alike)} from others in the file; export one "
                "rig at a time, and rename bones that differ only in case or punctuation"
            )
            source.problems.append(Problem(next(iter(self.bones)).name, message))
