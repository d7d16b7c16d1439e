"""The hooks that Blender's glTF exporter calls, for each scene and then for the whole file."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import bpy
from bpy.types import Object, Scene, ViewLayer

from ....core.jobs import finish
from ....core.math.transform import ZERO, Pose, Vec, scaled, vec
from ....core.scenario.kinds import RAILWAY_KINDS, Kind
from ....core.scenario.problems import Problem
from ...blender.preview_parts import previewed, previews_muted
from ...blender.state import until_close
from ...properties.objects import collider_of, kind_of
from ...reading.attachments import ExportReader, keyed_motors, train_left_out
from ...reading.entities import read_entities
from ...scene.snapshot import SceneSnapshot
from . import extras
from .file_space import FileSpace
from .nodes import Tree
from .physics_writing import PhysicsWriter
from .reporting import reported
from .timeline import Animation, VNode, add_motion
from .writing import NodeWriter, Parts


@dataclass
class Order:
    """What one of our own exports wants of the hooks, and what they found. Blender passes them nothing."""

    objects: set[Object]
    origin: Pose
    unrendered: set[Object] = field(default_factory=set)  # Those whose meshes are left out.
    with_rigs: bool = False  # Whether the exporter's own animation is of the whole timeline.
    problems: list[Problem] = field(default_factory=list)
    error: Exception | None = None


orders: list[Order] = until_close.keep([])


class _Gathered(NamedTuple):
    """One scene as the exporter found it. It keeps only the last one's, and moves the frame on."""

    scene: Scene
    view_layer: ViewLayer
    frame: float
    centre: Vec  # The point in the scene that becomes the file's origin.
    written: Any  # The exporter's own scene, and its record of each node.
    vnodes: dict[str, VNode]


class _VTree(Protocol):
    """The exporter's record of a scene's objects."""

    nodes: dict[str, VNode]
    roots: list[str]


class ExportHooks:
    """The exporter makes one of these for each export, and calls the methods that it knows."""

    def __init__(self) -> None:
        self._muting = ExitStack()
        self._gathered: list[_Gathered] = []
        self._unrendered: list[VNode] = []
        self._order = orders[-1] if orders else None
        # If the exporter fails part of the way, no last hook comes.
        weakref.finalize(self, self._muting.close)

    def pre_export_hook(self, settings: dict[str, object]) -> None:
        """Mutes the previews, so that the file has the scene as it is authored."""
        self._parts = Parts() if self._order else Parts.chosen_in(bpy.context.scene)
        self._is_animated = bool(settings["gltf_animations"])
        if self._parts.motion and self._is_animated:
            settings.update(
                gltf_animation_mode="SCENE",
                gltf_anim_scene_split_object=False,
                gltf_force_sampling=True,
            )
        # Our own exports have muted them, and searching the file again would slow a large kit.
        if not self._order:
            self._muting.enter_context(previews_muted())

    def post_export_hook(self, settings: object) -> None:
        """Turns the previews on again."""
        self._gathered.clear()
        self._muting.close()
        if layer := bpy.context.view_layer:
            layer.update()

    def gather_tree_filter_tag_hook(self, vtree: _VTree, settings: object) -> None:
        """Leaves out meshes that are only colliders, and what one of our own exports doesn't want."""
        for vnode in vtree.nodes.values():
            obj = vnode.blender_object
            if isinstance(obj, Object) and obj.hide_render and self._parts.physics:
                is_shape = collider_of(obj) and _kind_of(vnode) == Kind.NONE
                vnode.keep_tag = vnode.keep_tag and not is_shape
        if self._order is None:
            return
        # Each with whether what instances it, if anything does, is wanted and is unrendered.
        pending = [(vtree.nodes[root], False, False) for root in vtree.roots]
        for vnode, *inherited in pending:
            obj = vnode.blender_object
            original = obj.original if isinstance(obj, Object) else None
            is_wanted = inherited[0] or original in self._order.objects
            is_unrendered = inherited[1] or original in self._order.unrendered
            vnode.keep_tag = vnode.keep_tag and is_wanted
            if is_unrendered:
                self._unrendered.append(vnode)
            for child in (vtree.nodes[each] for each in vnode.children):
                own = child.blender_object
                if isinstance(own, Object) and obj in (own, own.parent):  # A bone, or a true child.
                    pending.append((child, inherited[0], inherited[1]))
                else:
                    pending.append((child, is_wanted, is_unrendered))

    def gather_scene_hook(self, written: Any, scene: Scene, settings: Any) -> None:
        """Notes a scene's nodes, for when the whole file has been gathered. Its animation comes next."""
        # Each Blender has its own options for centring a collection, but all leave the result here.
        centre = vec(settings.get("gltf_collection_center", ZERO))
        # The exporter shows each scene in turn in the window, whatever the context overrides.
        window = bpy.context.window
        assert window is not None
        layer = bpy.context.view_layer if self._order else window.view_layer
        vnodes = dict(settings["vtree"].nodes)
        self._gathered.append(_Gathered(scene, layer, scene.frame_float, centre, written, vnodes))
        if self._parts.motion and self._is_animated:
            self._muting.close()
            # The exporter has this scene's nodes, but not yet those of any scene after it.
            self._muting.enter_context(previews_muted(but=set(scene.objects)))

    def gather_gltf_hook(
        self, active: int, scenes: list[object], animations: list[Animation], settings: Any
    ) -> None:
        """Adds our data to each scene, now that its animations are known."""
        for each in self._gathered:
            job = functools.partial(self._add_to, each, animations, settings["gltf_yup"])
            if self._order:
                _fill(self._order, job)
                continue
            name = each.scene.name if len(scenes) > 1 else None
            reported(settings["log"], name, "is missing from the glTF file", _messages(job))

    def _add_to(
        self, gathered: _Gathered, animations: list[Animation], y_up: bool
    ) -> list[Problem]:
        scene, view_layer, frame, centre, written, everything = gathered
        order, parts = self._order, self._parts
        vnodes = [each for each in everything.values() if getattr(each, "node", None)]
        # With Custom Properties on, Blender 4.5 dumps our stored data raw.
        for holder in (written, *(vnode.node for vnode in vnodes)):
            (holder.extras or {}).pop(extras.KEY, None)
        ours = [each for each in vnodes if _kind_of(each) != Kind.NONE]
        if not order and not (ours and any(parts)):
            return []
        problems = self._about_motion(scene, ours)
        is_played = self._is_animated and bool(scene.hitchpoint.bake_summary)
        parts = parts._replace(motion=parts.motion and is_played)
        reader = ExportReader(SceneSnapshot(scene, view_layer))
        origin = order.origin if order else Pose(scaled(centre, reader.unit))
        file = FileSpace(y_up, reader.unit, origin, in_metres=bool(order))
        if order:
            baked = animations.pop() if order.with_rigs and animations else None
            animations += filter(None, [add_motion(reader.snapshot, everything, file, baked)])
        tree = Tree(written.nodes, animations)
        if order:
            written.nodes = [tree.place(root, file.placing) for root in written.nodes]
        for vnode in (each for each in self._unrendered if getattr(each, "node", None)):
            vnode.node.mesh = vnode.node.skin = None
        physics = PhysicsWriter(tree, file, split_meshes=bool(order))
        with reader.sampler:
            reader.rewind(frame)
            finish(read_entities(reader))
            writer = NodeWriter(reader, tree, file, physics)
            writer.match([each for each in ours if _kind_of(each) not in RAILWAY_KINDS])
            if order:
                writer.follow_rest_pose()
            writer.write(parts)
        found = [*problems, *reader.problems, *writer.problems, *physics.problems]
        if parts.motion:
            return found
        trains = (_object_of(each).name for each in ours if _kind_of(each) == Kind.TRAIN)
        return [*found, *map(train_left_out, trains), *keyed_motors(writer.items)]

    def _about_motion(self, scene: Scene, ours: list[VNode]) -> list[Problem]:
        """Returns what there is to say about a preview that is in the file, or might have been."""
        message, is_offered = "", self._is_animated and not (self._parts.motion or self._order)
        if self._parts.motion and not (self._is_animated and scene.hitchpoint.bake_summary):
            fix = "bake first" if self._is_animated else "tick Animation"
            message = f"there is no simulated motion to write; {fix}"
        elif self._parts.motion and scene.hitchpoint.is_out_of_date:
            message = (
                "the simulated motion is that of the last bake, which is out of date; bake again"
            )
        elif is_offered and previewed(map(_object_of, ours)):
            message = (
                "the preview's motion isn't in the file, only your own animation; to write it, "
                "tick Hitchpoint > Simulated Motion"
            )
        return [Problem("", message)] if message else []


def _fill(order: Order, job: Callable[[], list[Problem]]) -> None:
    try:
        order.problems += job()
    except Exception as error:  # noqa: BLE001  Blender would swallow it, so `make_glb` raises it.
        order.error = error


def _messages(job: Callable[[], list[Problem]]) -> Callable[[], list[str]]:
    return lambda: [problem.message for problem in job()]


def _object_of(vnode: VNode) -> Object:
    obj = vnode.blender_object
    assert obj is not None
    return obj.original or obj


def _kind_of(vnode: VNode) -> Kind:
    is_object = vnode.blender_bone is None and isinstance(vnode.blender_object, Object)
    return kind_of(_object_of(vnode)) if is_object else Kind.NONE
