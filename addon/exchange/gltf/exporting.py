"""The hooks that Blender's glTF exporter calls, for each scene and then for the whole file."""

from __future__ import annotations

import functools
import weakref
from contextlib import ExitStack
from typing import Any, NamedTuple, Protocol

import bpy
from bpy.types import Object, Scene, ViewLayer

from ....core.jobs import finish
from ....core.math.transform import ZERO, Vec, vec
from ....core.scenario.kinds import RAILWAY_KINDS, Kind
from ...blender.preview_parts import previews_muted
from ...properties.objects import kind_of
from ...reading.attachments import ExportReader, train_left_out
from ...reading.entities import read_entities
from ...scene.snapshot import SceneSnapshot
from . import extras
from .nodes import Tree
from .reporting import reported
from .writing import NodeWriter, Parts


class _Gathered(NamedTuple):
    """One scene as the exporter found it. It keeps only the last one's, and moves the frame on."""

    scene: Scene
    view_layer: ViewLayer
    frame: float
    centre: Vec  # The point in the scene that becomes the file's origin.
    written: Any  # The exporter's own scene, and its record of each node.
    vnodes: list[Any]


class _Node(Protocol):
    """What the exporter keeps for an object."""

    blender_object: Object


class ExportHooks:
    """The exporter makes one of these for each export, and calls the methods that it knows."""

    def __init__(self) -> None:
        self._muting = ExitStack()
        self._gathered: list[_Gathered] = []
        # If the exporter fails part of the way, no last hook comes.
        weakref.finalize(self, self._muting.close)

    def pre_export_hook(self, settings: Any) -> None:
        """Mutes the previews, so that the file has the scene as it is authored."""
        self._active = bpy.context.scene
        self._muting.enter_context(previews_muted())

    def post_export_hook(self, settings: Any) -> None:
        """Turns the previews on again."""
        self._gathered.clear()
        self._muting.close()
        if layer := bpy.context.view_layer:
            layer.update()

    def gather_scene_hook(self, written: Any, scene: Scene, settings: Any) -> None:
        """Notes a scene's nodes, for when the whole file has been gathered."""
        vnodes = [v for v in settings["vtree"].nodes.values() if getattr(v, "node", None)]
        # Each Blender has its own options for centring a collection, but all leave the result here.
        centre = vec(settings.get("gltf_collection_center", ZERO))
        # The exporter shows each scene in turn in the window, whatever the context overrides.
        window = bpy.context.window
        assert window is not None
        layer = window.view_layer
        self._gathered.append(_Gathered(scene, layer, scene.frame_float, centre, written, vnodes))

    def gather_gltf_hook(
        self, active: int, scenes: list[Any], animations: list[Any], settings: Any
    ) -> None:
        """Adds our data to each scene, now that its animations are known."""
        for each in self._gathered:
            name = each.scene.name if len(scenes) > 1 else None
            job = functools.partial(self._add_to, each, animations, settings["gltf_yup"])
            reported(settings["log"], name, "is missing from the glTF file", job)

    def _add_to(self, gathered: _Gathered, animations: list[Any], y_up: bool) -> list[str]:
        scene, view_layer, frame, centre, written, vnodes = gathered
        # With Custom Properties on, Blender 4.5 dumps our stored data raw.
        for holder in (written, *(vnode.node for vnode in vnodes)):
            (holder.extras or {}).pop(extras.KEY, None)
        ours = list(filter(_is_ours, vnodes))
        if not ours or not any(parts := Parts.chosen_in(self._active)):
            return []
        reader = ExportReader(SceneSnapshot(scene, view_layer))
        with reader.sampler:
            reader.rewind(frame)
            finish(read_entities(reader))
            writer = NodeWriter(reader, Tree(written.nodes, animations), y_up, centre)
            writer.match([each for each in ours if _kind_of(each) not in RAILWAY_KINDS])
            writer.write(parts)
        trains = (each.blender_object.name for each in ours if _kind_of(each) == Kind.TRAIN)
        reader.problems += map(train_left_out, trains)
        return [problem.message for problem in reader.problems + writer.problems]


def _is_ours(vnode: Any) -> bool:
    obj = vnode.blender_object
    is_object = vnode.blender_bone is None and isinstance(obj, Object)
    return is_object and _kind_of(vnode) != Kind.NONE


def _kind_of(vnode: _Node) -> Kind:
    return kind_of(vnode.blender_object.original or vnode.blender_object)
