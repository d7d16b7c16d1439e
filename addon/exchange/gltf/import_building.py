"""Makes the bodies, colliders and sockets that `read_physics` has found."""

from __future__ import annotations

import bpy
import numpy as np
from bpy.types import CopyLocationConstraint, CopyRotationConstraint, Mesh, Object
from mathutils import Matrix

from ....core.math.arrays import Array
from ....core.scenario.kinds import Kind
from ....core.scenario.sockets import SocketSettings
from ...blender.objects import bone_mount
from ...editing import authoring
from ...editing.storing import Writer
from ...properties.objects import body_of
from ...scene.matrices import as_array, to_matrix
from ...scene.snapshot import authored_matrix
from .import_bodies import ImportedBody
from .import_joints import PlannedPair
from .import_nodes import Document, FileNode
from .import_physics import Physics
from .import_shapes import Form

# Blender's glTF exporter passes over all that is in a collection of this name.
_NOT_EXPORTED = "glTF_not_exported"


class Builder:
    """Builds one scene's physics on the objects that the importer has made."""

    def __init__(self, document: Document, writer: Writer) -> None:
        self._document, self._writer = document, writer
        self._meshes: dict[Form, Mesh] = {}
        self.objects: dict[ImportedBody, Object] = {}
        self.sockets: dict[PlannedPair, list[Object]] = {}

    def build(self, physics: Physics) -> None:
        """Makes it all, but for the settings of bodies that carry our extras."""
        self._document.remove(physics.spent)
        spent = set(physics.spent)
        for body, settings in physics.bodies.items():
            obj = self.objects[body] = self._object(body, spent)
            if settings:
                self._writer.store(obj, Kind.BODY, settings)
                obj.hitchpoint.body.shape = "COLLIDERS" if body.pieces or body.ball else "NONE"
        for body, obj in self.objects.items():
            if obj.hitchpoint.body.shape == "COLLIDERS":
                self._add_colliders(body, obj, spent)
        for link, ends in physics.links.items():
            self._add_sockets(link, ends)

    def _object(self, body: ImportedBody, spent: set[FileNode]) -> Object:
        if body.node and body.node.obj:
            return body.node.obj
        lineage = above.lineage() if (above := body.node or body.under) else ()
        node = next((each for each in lineage if each not in spent), None)
        parent, bone = (node.obj, "") if node else (None, "")
        if node and not node.obj:
            parent, bone = self._document.bone_of(node)
        obj = self._new(body.name, body.home)
        leads_bone = body.node is not None and body.is_dynamic
        self._place(obj, parent, to_matrix(body.pose, 1.0), "" if leads_bone else bone)
        if parent and leads_bone:
            assert parent.pose
            for kind in ("COPY_LOCATION", "COPY_ROTATION"):
                constraint = parent.pose.bones[bone].constraints.new(kind)
                assert isinstance(constraint, CopyLocationConstraint | CopyRotationConstraint)
                constraint.target = obj
        return obj

    def _new(self, name: str, beside: FileNode, mesh: Mesh | None = None) -> Object:
        obj = bpy.data.objects.new(name, mesh)
        obj.empty_display_size = authoring.POINT_SIZE / self._writer.unit
        for collection in self._document.collections_of(beside):
            collection.objects.link(obj)
        return obj

    def _place(self, obj: Object, parent: Object | None, world: Array, bone: str = "") -> None:
        """Parents an object, and gives it a world matrix whose translation is in metres."""
        world = world.copy()
        world[:3, 3] /= self._writer.unit
        space, obj.parent = authored_matrix(parent), parent
        if parent and (mount := bone and bone_mount(parent, bone)):
            obj.parent_type, obj.parent_bone = "BONE", bone
            space = space @ as_array(mount)
        local = np.linalg.pinv(space) @ world
        obj.matrix_basis = Matrix(local.tolist())
        if not np.allclose(as_array(obj.matrix_basis), local, atol=1e-5 * np.abs(local).max()):
            # Its own values can't hold the shear.
            obj.matrix_basis = Matrix.Identity(4)
            obj.matrix_parent_inverse = Matrix(local.tolist())

    def _add_colliders(self, body: ImportedBody, obj: Object, spent: set[FileNode]) -> None:
        if body.ball:
            self._add_collider(
                body, f"{obj.name} Collider", body.ball, obj, to_matrix(body.pose, 1.0)
            )
        for node, form, is_drawn in body.pieces:
            parent = next((each.obj for each in node.lineage() if each.obj), None)
            # The importer gives other parents to skinned meshes, and to what hangs from a bone.
            if parent is None or body_of(parent) != obj:
                parent = obj
            if is_drawn and parent == node.obj:
                parent.hitchpoint.collider = form.type
                continue
            name = node.name if node in spent else f"{node.name} Collider"
            self._add_collider(body, name, form, parent, node.world)

    def _add_collider(
        self, body: ImportedBody, name: str, form: Form, parent: Object, world: Array
    ) -> None:
        if form not in self._meshes:
            mesh = self._meshes[form] = bpy.data.meshes.new(name)
            vertices, triangles = form.surface
            points = (vertices / self._writer.unit).tolist()
            mesh.from_pydata(points, form.edges.tolist(), triangles.tolist())
            mesh.validate()
        obj = self._new(name, body.home, self._meshes[form])
        self._place(obj, parent, world)
        obj.display_type, obj.hide_render = "WIRE", True
        obj.hitchpoint.collider = form.type
        # An export has it as a shape, and shouldn't have it as a model too.
        if (hidden := bpy.data.collections.get(_NOT_EXPORTED)) is None:
            hidden = bpy.data.collections.new(_NOT_EXPORTED)
            hidden.hide_viewport = hidden.hide_render = True
            self._writer.context.scene.collection.children.link(hidden)
        if hidden.is_editable:
            hidden.objects.link(obj)

    def _add_sockets(self, link: PlannedPair, ends: tuple[SocketSettings, SocketSettings]) -> None:
        empties = self.sockets[link] = list[Object]()
        poses = link.stage.female, link.stage.male
        for body, pose, settings in zip(link.bodies, poses, ends, strict=True):
            parent = self.objects[body]
            empty = self._new(settings.name, body.home)
            empty.empty_display_type = "ARROWS"
            self._place(empty, parent, to_matrix(pose, 1.0))
            self._writer.store(empty, Kind.SOCKET, settings)
            empties.append(empty)
        # No other object has this name, so the pair can't mate with another's, even of a second import.
        for empty in empties:
            empty.hitchpoint.socket.type = empties[1].name
