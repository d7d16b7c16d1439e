"""The tree for Unity: the scene's own, with hidden collision meshes that our component makes colliders of."""

from __future__ import annotations

from ....core.export.model import Attachments
from ....core.scenario.kinds import POINT_KINDS, Kind
from ...scene.instances import ObjectInstance
from .colliders import collision_meshes, is_collision
from .layout import NodeBuilder
from .model import FbxNode
from .source import Source


class UnityNodes(NodeBuilder):
    """Gives each object a node, under that of its parent or its bone."""

    def __init__(self, source: Source, attachments: Attachments) -> None:
        super().__init__(source, attachments)
        self._of: dict[ObjectInstance, FbxNode] = {}

    def place(self, item: ObjectInstance) -> None:
        source = self.source
        if item.kind in POINT_KINDS and item.name not in self.point_names:
            return
        if item.obj.type == "ARMATURE":
            node = self.add_rig(item, self._parent_of(item))
        elif item in self.skins:
            node = self.add_skin(item)
        else:
            frame, name = source.frame(item), self.point_names.get(item.name, item.obj.name)
            is_wanted = source.is_shown(item) or is_collision(item)
            mesh = source.mesh(frame, [item], share=True) if is_wanted else None
            if not (mesh or item.children or item.obj.type == "EMPTY" or item.kind != Kind.NONE):
                return
            node = self.add(FbxNode(name, frame, self._parent_of(item), mesh=mesh, follows=item))
            node.is_visible = not mesh or (source.is_rendered(item) and not is_collision(item))
        self._of[item] = node
        if item.kind == Kind.BODY and not any(map(is_collision, item.parts())):
            for number, (prefix, mesh) in enumerate(collision_meshes(source, self.geometry, item)):
                name = f"{prefix}_{item.obj.name}_{number:02}"
                self.add(FbxNode(name, source.frame(item), node, mesh=mesh, is_visible=False))

    def finish(self) -> None:
        bodies = (item for item in self.source.items if item.kind == Kind.BODY)
        self.source.warn(
            [body for body in bodies if any(map(is_collision, body.parts()))],
            "your own collision meshes stand in for the shape of {}; rename them to export that",
        )

    def _parent_of(self, item: ObjectInstance) -> FbxNode | None:
        for child in (item, *item.ancestors()):
            if (above := child.parent) in self._of:
                on_bone = child.obj.parent_type == "BONE" and child.obj.parent == above.obj
                bone = self.bones.get(above, {}).get(child.obj.parent_bone) if on_bone else None
                return bone or self._of[above]
        return None
