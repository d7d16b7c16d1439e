"""Adds one scene's bodies and points to the nodes that Blender's glTF exporter has gathered."""

from __future__ import annotations

import dataclasses
from typing import Any, NamedTuple, cast

import numpy as np
from bpy.types import Object, Scene

from ....core.export.attachments import export_names
from ....core.export.spaces import SPACES
from ....core.math import arrays
from ....core.math.arrays import Array
from ....core.math.transform import UP, Pose, Vec, X, Y, from_euler, vec
from ....core.scenario.bodies import BodySettings, Named, Point
from ....core.scenario.kinds import Kind
from ....core.scenario.problems import Problem
from ....core.scenario.seats import SeatSettings
from ....core.scenario.shapes import Cylinder, Mesh
from ...properties.objects import kind_of
from ...reading.reader import SceneReader
from ...scene.instances import ObjectInstance
from ...scene.matrices import as_array, body_pose, point_pose, to_matrix
from . import extras, omi
from .nodes import Tree, local_matrix, set_local


class Parts(NamedTuple):
    """Which parts of our data go in the file."""

    seats: bool
    physics: bool
    extras: bool

    @classmethod
    def chosen_in(cls, scene: Scene | None) -> Parts:
        """Returns the parts that a scene's glTF options ask for."""
        options = scene.hitchpoint.gltf  # type: ignore[union-attr]
        return cls(*(options.enabled and getattr(options, name) for name in cls._fields))


def _is_kept(entity: Named) -> bool:
    return getattr(entity, "persistent", True)


def _depth(item: ObjectInstance) -> int:
    return sum(1 for _ in item.ancestors())


def _on_a_bone(item: ObjectInstance) -> bool:
    lineage = (each.obj for each in (item, *item.ancestors()))
    return any(obj.parent and obj.parent_type == "BONE" for obj in lineage)


class NodeWriter:
    """Writes one scene's bodies and points onto the exporter's nodes."""

    def __init__(self, reader: SceneReader, tree: Tree, y_up: bool, centre: Vec) -> None:
        self._reader = reader
        self._entities = reader.entities
        self._tree = tree
        # The exporter ignores the unit scale, and our numbers must agree with the mesh's.
        space = SPACES["GLTF" if y_up else "BLENDER"]
        self._space = dataclasses.replace(space, per_metre=1 / reader.unit)
        self._shift = np.array(space.direction(centre))
        self._axes = np.eye(4)
        self._axes[:3, :3] = np.array([space.direction(axis) for axis in (X, Y, UP)]).T
        self._nodes: dict[ObjectInstance, Any] = {}
        self._displaced: set[ObjectInstance] = set()
        self.problems: list[Problem] = []

    def match(self, vnodes: list[Any]) -> None:
        """Gives each entity its node, and a new one to a point whose body alone was exported."""
        waiting: dict[Object, list[ObjectInstance]] = {}
        for item in self._entities:
            waiting.setdefault(item.obj, []).append(item)
        for vnode in vnodes:
            if found := waiting.get(vnode.blender_object.original):
                self._pair(vnode, found)
        self._report_unread(vnodes)
        for item in (item for items in waiting.values() for item in items):
            entity, body = self._entities[item], item.actor()
            if not (
                isinstance(entity, Point) and _is_kept(entity) and body and body in self._nodes
            ):
                continue
            if body.kind == Kind.CHARACTER:
                self._add_to_character(item, entity, body)
            else:
                node = self._nodes[item] = self._tree.new_child(self._nodes[body], item.name)
                wanted = self._matrix(self._entities[body].pose @ entity.pose)
                set_local(node, np.linalg.inv(self._tree.world(self._nodes[body])) @ wanted)

    def _add_to_character(
        self, item: ObjectInstance, point: Point, character: ObjectInstance
    ) -> None:
        tree, matrix_of, hung = self._tree, self._reader.sampler.matrix, item.bone()
        parent = (
            tree.find_under(self._nodes[character], hung[1]) if hung else self._nodes[character]
        )
        if parent is None:
            message = (
                f'{item.label} is left out, as its bone "{point.bone}" is; export that bone too'
            )
            self.problems.append(Problem(item.name, message))
            return
        # An object's node has the file's axes, but a bone's keeps its own.
        space = (
            self._reader.sampler.bone_matrix(*hung) if hung else matrix_of(character) @ self._axes.T
        )
        self._nodes[item] = node = tree.new_child(parent, item.name)
        set_local(node, np.linalg.inv(space) @ matrix_of(item) @ self._axes.T)

    def _pair(self, vnode: Any, candidates: list[ObjectInstance]) -> None:
        """Gives a node to one of an object's instances, which are told apart by where they are."""
        matrix_of, item = self._reader.sampler.matrix, candidates[0]
        if len(candidates) > 1:
            drawn = self._in_scene(vnode.node)
            item = min(candidates, key=lambda each: float(np.abs(matrix_of(each) - drawn).sum()))
        candidates.remove(item)
        self._nodes[item] = vnode.node
        # The exporter has a hidden object's last known matrix, and our data must stay with the mesh.
        if item.kind == Kind.BODY and not vnode.node.skin:
            found = as_array(vnode.matrix_world)
            if not np.allclose(found, matrix_of(item), atol=1e-4):
                self._displaced.add(item)

    def _report_unread(self, vnodes: list[Any]) -> None:
        """Reports our objects that the exporter wrote, though they take no part in the view layer."""
        read = {item.obj for item in self._reader.items.all}
        exported = dict.fromkeys(vnode.blender_object.original for vnode in vnodes)
        if unread := [obj for obj in exported if obj not in read]:
            names = ", ".join(f'{kind_of(obj).noun} "{obj.name}"' for obj in unread[:5])
            more = f" and {len(unread) - 5} more" if len(unread) > 5 else ""
            message = (
                f"no data is written for {names}{more}, whose collection is excluded from the "
                "view layer; include that collection or, to leave out a kit's originals, tick "
                "Include > Visible Objects, and export again"
            )
            self.problems.append(Problem(unread[0].name, message))

    def write(self, options: Parts) -> None:
        """Adds the chosen parts to the nodes that `match` has found."""
        points: dict[ObjectInstance | None, list[ObjectInstance]] = {}
        for item in self._nodes:
            entity = self._entities[item]
            if isinstance(entity, Point) and _is_kept(entity):
                points.setdefault(item.actor(), []).append(item)
        # Parents first, since a child is placed from where its parent has ended up.
        for item in sorted(self._nodes, key=_depth):
            entity, node = self._entities[item], self._nodes[item]
            if isinstance(entity, BodySettings):
                self._body(item, entity, points.get(item, []), options.physics)
            if item.kind == Kind.CHARACTER:
                self._worn(item, points.get(item, []))
            if isinstance(entity, SeatSettings) and entity.persistent and options.seats:
                omi.extend(node, "OMI_seat", omi.seat(entity, self._space))
            if options.extras and _is_kept(entity):
                shape = item.settings.shape if item.kind == Kind.BODY else None
                ours = extras.extras_of(entity, self._space, shape)
                node.extras = {**(node.extras or {}), extras.KEY: ours}

    def _matrix(self, pose: Pose) -> Array:
        """Returns a pose in Blender's world as a matrix in the file's."""
        space = self._space
        matrix = to_matrix(Pose(space.position(pose.position), space.rotation(pose.rotation)), 1.0)
        matrix[:3, 3] -= self._shift
        return matrix

    def _in_scene(self, node: Any) -> Array:
        """Returns where the file has a node, as a matrix in Blender's world."""
        matrix = self._tree.world(node)
        matrix[:3, 3] += self._shift
        return np.asarray(self._axes.T @ matrix @ self._axes)

    def _as_written(self, item: ObjectInstance) -> Pose:
        matrix = self._in_scene(self._nodes[item])
        if item.kind != Kind.BODY:
            return point_pose(matrix, item.kind, self._reader.unit)
        return body_pose(item, matrix, self._reader.unit)

    def _body(
        self, item: ObjectInstance, body: BodySettings, points: list[ObjectInstance], physics: bool
    ) -> None:
        tree, node = self._tree, self._nodes[item]
        # The exporter writes a rig at rest, so what hangs from a bone is taken from where it has put it.
        poses_now = {p: self._as_written(p) for p in points if _on_a_bone(p)}
        if _on_a_bone(item) or item in self._displaced:
            body = dataclasses.replace(body, **self._as_written(item)._asdict())
        children = (child for point in points for child in self._nodes[point].children or ())
        before = {id(child): tree.world(child) for child in children}
        if (physics and node.mesh) or (node.scale and (physics or points)):
            inner = tree.push_down(node, {id(self._nodes[point]) for point in points})
            authored = np.linalg.inv(tree.world(tree.parent(node))) @ self._matrix(body.pose)
            mirrored = inner.scale and inner.scale[0] < 0
            if mirrored and not tree.is_animated(node) and not tree.parent(node):
                # The exporter writes a mirror as half a turn, which would leave the body upside down.
                drawn = local_matrix(node) @ local_matrix(inner)
                set_local(node, authored)
                set_local(inner, np.linalg.inv(local_matrix(node)) @ drawn)
        settings = (cast(Point, self._entities[point]) for point in points)
        names = export_names(settings, item.name, self.problems)
        for point in sorted(points, key=_depth):
            pose = poses_now.get(point) or body.pose @ self._entities[point].pose
            self._point(point, node, pose, before)
            self._nodes[point].name = names[point.name]
        if physics:
            self._physics(body, node)

    def _worn(self, character: ObjectInstance, points: list[ObjectInstance]) -> None:
        """Names a character's points and takes off their scale. They are under their bones already."""
        children = (child for point in points for child in self._nodes[point].children or ())
        before = {id(child): self._tree.world(child) for child in children}
        poses = {point: self._as_written(point) for point in points}
        names = export_names(
            (cast(Point, self._entities[p]) for p in points), character.name, self.problems
        )
        for point in sorted(points, key=_depth):
            self._point(point, self._tree.parent(self._nodes[point]), poses[point], before)
            self._nodes[point].name = names[point.name]

    def _point(
        self, item: ObjectInstance, body_node: Any, pose: Pose, before: dict[int, Array]
    ) -> None:
        """Gives a point's node a pose with orthonormal axes. What is under it stays where it was."""
        tree, node, wanted = self._tree, self._nodes[item], self._matrix(pose)
        exact = set_local(node, np.linalg.inv(tree.world(tree.parent(node))) @ wanted)
        if not exact and tree.parent(node) and not tree.is_animated(node):
            tree.move(node, body_node)
            exact = set_local(node, np.linalg.inv(tree.world(body_node)) @ wanted)
        if not exact:
            message = f"{item.label} is skewed by a stretched parent of its body; apply that parent's scale"
            self.problems.append(Problem(item.name, message))
        for child in node.children or ():
            if id(child) in before and not tree.is_animated(child):
                set_local(child, np.linalg.inv(tree.world(node)) @ before[id(child)])

    def _physics(self, body: BodySettings, node: Any) -> None:
        back = np.linalg.inv(self._tree.world(node))
        centre = None
        if body.center_of_mass:
            in_file = self._matrix(body.pose @ Pose(body.center_of_mass))[:3, 3]
            centre = vec(arrays.transformed(back, in_file))
        omi.extend(node, "OMI_physics_body", omi.motion(body, self._space, centre))
        for piece, pose in body.shape.pieces():
            if isinstance(piece, Cylinder) and self._space.name == "BLENDER":
                pose = pose @ Pose(rotation=from_euler((90.0, 0.0, 0.0)))  # OMI's is along Y.
            if isinstance(piece, Mesh) and body.motion == "dynamic":
                message = (
                    f'body "{body.name}" is a dynamic mesh, so it is written as its convex hull; '
                    "use Compound to keep its hollows"
                )
                self.problems.append(Problem(body.name, message))
            collider = self._tree.new_child(node, f"{node.name} Collider")
            set_local(collider, back @ self._matrix(body.pose @ pose))
            omi.extend(collider, "OMI_physics_body", omi.collider(body, piece, self._space))
