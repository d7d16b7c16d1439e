"""The objects that are exported, as they are on the scene's first frame, in centimetres."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ....core.errors import InvalidValueError
from ....core.export.attachments import listed
from ....core.export.model import Attachments
from ....core.math.arrays import Array
from ....core.math.transform import Pose
from ....core.scenario.kinds import ACTOR_KINDS, POINT_KINDS
from ....core.scenario.problems import Problem
from ...blender.objects import rendered_objects
from ...scene.geometry import SURFACE_TYPES, drawn_meshes
from ...scene.instances import ObjectInstance
from ...scene.matrices import are_sound, body_frames, point_pose, to_matrix
from ...scene.sampler import Sampler
from ...scene.snapshot import SceneSnapshot
from .meshes import Polygons, joined, polygons_of


def rig_of(snapshot: SceneSnapshot, item: ObjectInstance) -> ObjectInstance | None:
    """Returns the armature that deforms a mesh by its vertex groups."""
    obj = item.obj
    if obj.type != "MESH":
        return None
    used = (each for each in obj.modifiers if each.type == "ARMATURE" and each.show_viewport)
    rigs = [each.object for each in used if each.object and each.use_vertex_groups]
    if obj.parent and obj.parent_type == "ARMATURE":
        rigs.append(obj.parent)
    return snapshot.items.find(rigs[0], item) if rigs else None


def chosen_items(
    snapshot: SceneSnapshot, attachments: Attachments, only: Collection[Object] | None
) -> list[ObjectInstance]:
    """Returns what is asked for, with the whole of each body and each skin's rig. Parents come first."""
    items = snapshot.items.all
    if only is not None:
        found = {i for i in items if any(up.outermost.obj in only for up in (i, *i.ancestors()))}
        for body in (snapshot.by_name[each.name] for each in attachments.bodies):
            found.update((body, *body.parts()))
        rigs = {rig_of(snapshot, item) for item in found}
        rigs |= {hung[0] for item in found if item.kind in POINT_KINDS and (hung := item.bone())}
        items = [item for item in items if item in found or item in rigs]
    return sorted(items, key=lambda item: sum(1 for _ in item.ancestors()))


class Source:
    """Reads the chosen objects through an open sampler, and gathers the warnings about them."""

    def __init__(
        self, snapshot: SceneSnapshot, sampler: Sampler, items: list[ObjectInstance]
    ) -> None:
        self.snapshot, self.sampler, self.unit = snapshot, sampler, snapshot.unit
        self.problems: list[Problem] = []
        self._rendered = set(rendered_objects(snapshot.view_layer.layer_collection))
        self._read: dict[Hashable, list[Polygons]] = {}
        self._made: dict[Hashable, Polygons | None] = {}
        flat = {item for item in items if not are_sound(sampler.matrix(item))}
        self.items = [item for item in items if item not in flat]
        self._frames = body_frames(
            self.items, sampler.matrices(self.items).reshape(-1, 4, 4), self.unit
        )
        self.warn(
            [item for item in items if item in flat and item.obj.type != "EMPTY"],
            "the FBX leaves out {}, scaled to zero on the first frame; give it a scale",
        )

    def warn(self, items: list[ObjectInstance], message: str) -> None:
        """Adds one warning for some objects, if there are any. Their names go in place of `{}`."""
        if names := [item.name for item in items]:
            self.problems.append(Problem(names[0], message.replace("{}", listed(names))))

    def is_rendered(self, item: ObjectInstance) -> bool:
        """Returns whether neither an object nor its collection nor its instancer is off in renders."""
        shown = self.is_rendered(item.instancer) if item.instancer else item.obj in self._rendered
        return shown and not item.obj.hide_render

    def pose(self, item: ObjectInstance) -> Pose:
        """Returns an object's pose in metres, with the axes that the attachments file gives it."""
        if item.kind in POINT_KINDS:
            return point_pose(self.sampler.matrix(item), item.kind, self.unit)
        return self._frames[item][0]

    def frame(self, item: ObjectInstance) -> Array:
        """Returns the matrix of an object's node, which has no scale: that goes into the vertices."""
        return to_matrix(self.pose(item), 0.01)

    def into(self, frame: Array, item: ObjectInstance) -> Array:
        """Returns the matrix from an object's own space, in scene units, to a node's."""
        size = 100 * self.unit
        world = np.diag([size, size, size, 1]) @ self.sampler.matrix(item)
        return np.asarray(np.linalg.inv(frame) @ world)

    def mesh(self, frame: Array, parts: list[ObjectInstance], share: bool) -> Polygons | None:
        """Returns what some objects draw, as one mesh in a node's space. Copies may `share` one."""
        placed = [(part, self.into(frame, part)) for part in parts if self.drawn(part)]
        key = tuple((_key(part.obj), (matrix.round(3) + 0.0).tobytes()) for part, matrix in placed)
        if key not in self._made:
            meshes = [mesh.moved(matrix) for part, matrix in placed for mesh in self.drawn(part)]
            self._made[key] = joined(meshes) if meshes else None
        mesh = self._made[key]
        return mesh if share or mesh is None else replace(mesh)

    def drawn(self, item: ObjectInstance) -> list[Polygons]:
        """Returns an object's mesh, and each that its modifiers instance, in its own space."""
        if item.obj.type not in SURFACE_TYPES:
            return []
        key = _key(item.obj)
        if key not in self._read:
            meshes = drawn_meshes(self.sampler.evaluated(item), polygons_of)
            self._read[key] = [finished(item, mesh) for mesh in meshes if len(mesh.sizes)]
        return self._read[key]

    def is_shown(self, item: ObjectInstance) -> bool:
        """Returns whether an object's mesh is wanted. A cutter's or a bone's shape isn't."""
        return item.kind in ACTOR_KINDS or self.is_rendered(item)


def _key(obj: Object) -> Hashable:
    is_plain = obj.type == "MESH" and not obj.modifiers
    return obj.data if is_plain and all(s.link == "DATA" for s in obj.material_slots) else obj


def finished(item: ObjectInstance, mesh: Polygons) -> Polygons:
    """Returns an object's mesh with the materials that the object overrides, or refuses a broken one."""
    if not np.isfinite(mesh.vertices).all():
        raise InvalidValueError(
            f'the mesh of "{item.name}" has a vertex that isn\'t a number; delete that vertex'
        )
    materials = list(mesh.materials)
    for index, slot in enumerate(item.obj.material_slots[: len(materials)]):
        if slot.link == "OBJECT":
            materials[index] = slot.material
    return replace(mesh, materials=tuple(materials))
