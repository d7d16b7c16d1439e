"""Adds our data to what Blender's glTF exporter has gathered."""

from __future__ import annotations

import dataclasses
import traceback
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ...core import poses
from ...core.errors import HitchpointError
from ...core.export.attachments import export_names
from ...core.export.spaces import SPACES
from ...core.poses import Array
from ...core.scenario.bodies import BodySettings, Named, Point
from ...core.scenario.problems import Problem
from ...core.scenario.seats import SeatSettings
from ...core.scenario.shapes import Cylinder, Mesh
from ...core.steps import finish
from ...core.transform import UP, Pose, X, Y, from_euler, quat, vec
from ..preview.links import previews_muted
from ..properties.objects import kind_of
from ..reading import frames
from ..reading.items import Item
from ..reading.layout import Layout
from ..reading.scene import read_things
from . import extras, omi
from .nodes import Tree, local_matrix, set_local


class ExportHooks:
    """The exporter makes one of these for each export, and calls the methods that it knows."""

    def __init__(self) -> None:
        self._muting = ExitStack()
        self._frame = 0.0
        # If the exporter fails part of the way, no last hook comes.
        weakref.finalize(self, self._muting.close)

    def pre_export_hook(self, settings: Any) -> None:
        scene: Any = bpy.context.scene
        self._frame = scene.frame_float if settings["gltf_current_frame"] else 0.0
        self._muting.enter_context(previews_muted())

    def post_export_hook(self, settings: Any) -> None:
        self._muting.close()
        if layer := bpy.context.view_layer:
            layer.update()

    def gather_gltf_hook(
        self, active: int, scenes: list[Any], animations: list[Any], settings: Any
    ) -> None:
        reported(
            settings["log"],
            "is missing from the glTF file",
            lambda: _add_all(scenes, animations, settings, self._frame),
        )


def reported(log: Any, outcome: str, job: Callable[[], list[str]]) -> None:
    """Blender would only print an exception from a hook, and go on as if all were well."""
    try:
        for warning in job():
            log.warning(f"Hitchpoint: {warning}", popup=True)
    except Exception as error:  # noqa: BLE001
        if not isinstance(error, HitchpointError):
            traceback.print_exc()
        log.error(f"Hitchpoint's data {outcome}: {error}", popup=True)


def _add_all(scenes: list[Any], animations: list[Any], settings: Any, frame: float) -> list[str]:
    context: Any = bpy.context
    vnodes = [v for v in settings["vtree"].nodes.values() if getattr(v, "node", None) is not None]
    # With Custom Properties on, Blender 4.5 dumps our stored data raw.
    for holder in (*scenes, *(vnode.node for vnode in vnodes)):
        (holder.extras or {}).pop(extras.KEY, None)
    ours = list(filter(_is_ours, vnodes))
    if not ours:
        return []
    options = context.scene.hitchpoint.gltf
    if not (options.enabled and (options.seats or options.physics or options.extras)):
        return []
    layout = Layout(context.scene, context.view_layer)
    with layout.sampler:
        layout.rewind(frame)  # The nodes are from that frame, but sampling animation has moved on.
        things, _ = finish(read_things(layout))
        writer = _Writer(
            layout, Tree((n for s in scenes for n in s.nodes), animations), settings, things
        )
        writer.match(ours)
        writer.write(options)
    return [problem.message for problem in layout.problems + writer.problems]


def _is_ours(vnode: Any) -> bool:
    obj = vnode.blender_object
    return (
        vnode.blender_bone is None
        and isinstance(obj, bpy.types.Object)
        and kind_of(obj.original) != "NONE"
    )


def _on_a_bone(item: Item) -> bool:
    return any(
        each.obj.parent and each.obj.parent_type == "BONE" for each in (item, *item.ancestors())
    )


class _Writer:
    def __init__(
        self, layout: Layout, tree: Tree, settings: Any, things: dict[Item, Named]
    ) -> None:
        self._layout, self._tree, self._things = layout, tree, things
        # The exporter ignores the unit scale, and our numbers must agree with the mesh's.
        space = SPACES["GLTF" if settings["gltf_yup"] else "BLENDER"]
        self._space = dataclasses.replace(space, per_metre=1 / layout.unit)
        centred = settings.get("gltf_collection") and settings.get("gltf_at_collection_center")
        self._shift = np.array(
            space.direction(vec(settings["gltf_collection_center"])) if centred else (0, 0, 0)
        )
        self._nodes: dict[Item, Any] = {}
        self.problems: list[Problem] = []

    def match(self, vnodes: list[Any]) -> None:
        """Instances share their objects, and are told apart by where they are."""
        waiting: dict[Any, list[Item]] = {}
        for item in self._things:
            waiting.setdefault(item.obj, []).append(item)
        for vnode in vnodes:
            if found := waiting.get(vnode.blender_object.original):
                matrix = frames.as_array(vnode.matrix_world)
                item = min(
                    found,
                    key=lambda each: float(
                        np.abs(self._layout.sampler.matrix(each) - matrix).sum()
                    ),
                )
                found.remove(item)
                self._nodes[item] = vnode.node
        for item in (item for items in waiting.values() for item in items):
            thing, body = self._things[item], item.nearest("BODY")
            if (
                isinstance(thing, Point)
                and body
                and body in self._nodes
                and getattr(thing, "persistent", True)
            ):
                node = self._nodes[item] = self._tree.new_child(self._nodes[body], item.name)
                wanted = self._matrix(self._things[body].pose @ thing.pose)
                set_local(node, np.linalg.inv(self._tree.world(self._nodes[body])) @ wanted)

    def write(self, options: Any) -> None:
        points: dict[Item | None, list[Item]] = {}
        for item in self._nodes:
            thing = self._things[item]
            if isinstance(thing, Point) and getattr(thing, "persistent", True):
                points.setdefault(item.nearest("BODY"), []).append(item)
        # Parents first, since a child is placed from where its parent has ended up.
        for item in sorted(self._nodes, key=lambda each: sum(1 for _ in each.ancestors())):
            thing, node = self._things[item], self._nodes[item]
            if isinstance(thing, BodySettings):
                self._body(item, thing, node, points.get(item, []), options.physics)
            if isinstance(thing, SeatSettings) and thing.persistent and options.seats:
                omi.extend(node, "OMI_seat", omi.seat(thing, self._space))
            if options.extras and getattr(thing, "persistent", True):
                shape = item.settings.shape if item.kind == "BODY" else None
                node.extras = {
                    **(node.extras or {}),
                    extras.KEY: extras.extras_of(thing, self._space, shape),
                }

    def _matrix(self, pose: Pose) -> Array:
        """A pose in Blender's world, in the file's."""
        space = self._space
        matrix = frames.to_matrix(
            Pose(space.position(pose.position), space.rotation(pose.rotation)), 1.0
        )
        matrix[:3, 3] -= self._shift
        return matrix

    def _as_written(self, item: Item) -> Pose:
        axes = np.eye(4)
        axes[:3, :3] = np.array([self._space.direction(axis) for axis in (X, Y, UP)]).T
        matrix = self._tree.world(self._nodes[item])
        matrix[:3, 3] += self._shift
        matrix = axes.T @ matrix @ axes
        if item.kind != "BODY":
            return frames.point_pose(matrix, item.kind, self._layout.unit)
        rotation, _ = frames.split(matrix, frames.mirror_signs(item))
        return Pose(vec(matrix[:3, 3] * self._layout.unit), quat(rotation))

    def _body(
        self, item: Item, body: BodySettings, node: Any, points: list[Item], physics: bool
    ) -> None:
        tree = self._tree
        # The exporter writes a rig at rest, so what hangs from a bone is taken from where it has put it.
        poses_now = {p: self._as_written(p) for p in points if _on_a_bone(p)}
        if _on_a_bone(item):
            body = dataclasses.replace(body, **self._as_written(item)._asdict())
        before = {
            id(child): tree.world(child) for p in points for child in self._nodes[p].children or ()
        }
        if (physics and node.mesh) or (node.scale and (physics or points)):
            inner = tree.push_down(node, {id(self._nodes[point]) for point in points})
            authored = np.linalg.inv(tree.world(tree.parent(node))) @ self._matrix(body.pose)
            if (
                inner.scale
                and inner.scale[0] < 0
                and not tree.is_animated(node)
                and not tree.parent(node)
            ):
                # The exporter writes a mirror as half a turn, which would leave the body upside down.
                drawn = local_matrix(node) @ local_matrix(inner)
                set_local(node, authored)
                set_local(inner, np.linalg.inv(local_matrix(node)) @ drawn)
        names = export_names([point.name for point in points], item.name, self.problems)
        for point in sorted(points, key=lambda each: sum(1 for _ in each.ancestors())):
            self._point(
                point, node, poses_now.get(point) or body.pose @ self._things[point].pose, before
            )
            self._nodes[point].name = names[point.name]
        if physics:
            self._physics(body, node)

    def _point(self, item: Item, body_node: Any, pose: Pose, before: dict[int, Array]) -> None:
        """Its frame is made orthonormal, and what is under it stays where it was."""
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
        back, centre = np.linalg.inv(self._tree.world(node)), None
        if body.center_of_mass:
            centre = vec(
                poses.transformed(back, self._matrix(body.pose @ Pose(body.center_of_mass))[:3, 3])
            )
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
