"""Adds one scene's bodies and points to the nodes that Blender's glTF exporter has gathered."""

from __future__ import annotations

import dataclasses
from typing import Any, NamedTuple, cast

import numpy as np
from bpy.types import Object, Scene

from ....core.export.attachments import export_names
from ....core.export.conversion import tidy
from ....core.math.arrays import Array
from ....core.math.transform import IDENTITY, Pose
from ....core.scenario.bodies import BodySettings, Named, Point
from ....core.scenario.characters import CharacterSettings
from ....core.scenario.kinds import Kind
from ....core.scenario.problems import Problem
from ....core.scenario.seats import SeatSettings
from ...properties.objects import kind_of
from ...reading.attachments import ExportReader, asset_of
from ...scene.instances import ObjectInstance
from ...scene.matrices import as_array, body_pose, point_pose
from . import extras, omi
from .file_space import FileSpace
from .nodes import Node, Tree, local_matrix, set_local
from .physics_writing import PhysicsWriter


class Parts(NamedTuple):
    """Which parts of our data go in the file."""

    seats: bool = True
    physics: bool = True
    extras: bool = True
    motion: bool = False

    @classmethod
    def chosen_in(cls, scene: Scene) -> Parts:
        """Returns the parts that a scene's glTF options ask for."""
        if not scene.is_property_set("hitchpoint"):  # Reading them would store them.
            return cls()
        options = scene.hitchpoint.gltf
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

    def __init__(
        self, reader: ExportReader, tree: Tree, file: FileSpace, physics: PhysicsWriter
    ) -> None:
        self._reader, self._entities = reader, reader.entities
        self._tree, self._file, self._physics = tree, file, physics
        self._space, self._axes, self._matrix = file.space, file.axes, file.matrix
        self._nodes: dict[ObjectInstance, Any] = {}
        self._displaced: set[ObjectInstance] = set()
        self.problems: list[Problem] = []

    @property
    def items(self) -> list[ObjectInstance]:
        """The entities that have nodes."""
        return list(self._nodes)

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

    def follow_rest_pose(self) -> None:
        """Moves what is socketed on a posed bone to where the file, with the rig at rest, has that."""
        joints = [pairs[0] for pairs in self._reader.joints()]
        joints = [pair for pair in joints if all(end.item in self._nodes for end in pair)]
        ends = (end for pair in joints for end in pair if _on_a_bone(end.item))
        shifts = [(end, self._as_written(end.item) @ end.pose.inverse()) for end in ends]
        placed = {end.body for end, _ in shifts}
        for socket, shift in shifts:
            other = next(a if b is socket else b for a, b in joints if socket in (a, b))
            if (
                other.body in placed
                or other.body.kind != Kind.BODY
                or other.body.settings.motion != "DYNAMIC"
            ):
                continue
            placed.add(other.body)
            node, matrix = self._nodes[other.body], self._matrix
            change = matrix(shift) @ np.linalg.inv(matrix(IDENTITY))
            back = np.linalg.inv(self._tree.world(self._tree.parent(node)))
            set_local(
                node, back @ change @ self._tree.world(node), np.sign(node.scale or np.ones(3))
            )
            self._displaced.add(other.body)
            shifts += [
                (e, shift)
                for pair in joints
                for e in pair
                if e.body is other.body and e is not other
            ]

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
                self._body(item, entity, points.get(item, []), options)
            if item.kind == Kind.CHARACTER:
                self._worn(item, points.get(item, []))
            if isinstance(entity, SeatSettings) and entity.persistent and options.seats:
                omi.extend(node, "OMI_seat", omi.seat(entity, self._space))
            if options.extras and _is_kept(entity):
                node.extras = {**(node.extras or {}), extras.KEY: self._extras(item)}
        for pairs in self._reader.joints() if options.physics else ():
            self._physics.joint(pairs[0], options.extras)

    def _extras(self, item: ObjectInstance) -> dict[str, object]:
        entity, node = self._entities[item], self._nodes[item]
        shape = item.settings.shape if item.kind == Kind.BODY else None
        ours = extras.extras_of(self._file.with_places_moved(entity), self._space, shape)
        # An engine changes nodes' names, and seats and grabbers refer to bodies by theirs.
        ours["name"] = node.name if isinstance(entity, Point) else item.name
        if not isinstance(entity, Point) and (asset := asset_of(item)):
            ours["asset"] = asset._asdict()
        if isinstance(entity, CharacterSettings):
            feet = np.linalg.inv(self._tree.world(node)) @ self._matrix(entity.pose)
            ours["feet"] = tidy(feet[:3].T.ravel().tolist())
            ours["hips"] = tidy(entity.node("hips")[2] * entity.scale * self._space.per_metre)
        return ours

    def _in_scene(self, node: Node) -> Array:
        """Returns where the file has a node, as a matrix in Blender's world."""
        return self._file.in_scene(self._tree.world(node))

    def _as_written(self, item: ObjectInstance) -> Pose:
        matrix = self._in_scene(self._nodes[item])
        if item.kind != Kind.BODY:
            return point_pose(matrix, item.kind, self._reader.unit)
        return body_pose(item, matrix, self._reader.unit)

    def _body(
        self, item: ObjectInstance, body: BodySettings, points: list[ObjectInstance], parts: Parts
    ) -> None:
        tree, node, physics = self._tree, self._nodes[item], parts.physics
        # The exporter writes a rig at rest, so what hangs from a bone is taken from where it has put it.
        poses_now = {p: self._as_written(p) for p in points if _on_a_bone(p)}
        if _on_a_bone(item) or item in self._displaced:
            body = dataclasses.replace(body, **self._as_written(item)._asdict())
        children = (child for point in points for child in self._nodes[point].children or ())
        before = {id(child): tree.world(child) for child in children}
        if (physics and node.mesh) or (node.scale and (physics or points)):
            # An animated point's keys are in the body's scaled space, so it goes along with that.
            own = (self._nodes[point] for point in points)
            inner = tree.push_down(node, {id(each) for each in own if not tree.is_animated(each)})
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
            if parts.motion and body.motion == "dynamic":  # The file's animation moves it.
                body = dataclasses.replace(
                    body, motion="kinematic", linear_velocity=None, angular_velocity=None
                )
            self._physics.body(item, body, node)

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
