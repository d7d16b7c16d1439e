"""The hooks that Blender's glTF importer calls. They read our extras, OMI_seat, and OMI and KHR physics."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import bpy
from bpy.types import Object, Scene

from ....core.errors import InvalidValueError
from ....core.scenario.bodies import Point
from ....core.scenario.kinds import KIND_OF_NOUN
from ...blender.units import metres_per_unit
from ...editing.storing import Writer
from ...properties import export_names
from ...properties.scene import adopt_scene
from ...scene.geometry import has_geometry
from . import extras
from .import_animation import follow_animation
from .import_building import Builder
from .import_dialects import READ, UNREAD
from .import_nodes import Document, FileNode
from .import_physics import Physics, read_physics
from .import_seats import add_seat, read_seat
from .reporting import Omissions, reported

_LEFT_OUT = "was left out of the import"


class _Declared(NamedTuple):
    """An extension that a file may require. The importer refuses any that no add-on declares."""

    name: str
    required: bool = True


class ImportHooks:
    """The importer makes one of these for each import, and calls the methods that it knows."""

    extensions = tuple(map(_Declared, (*READ, *UNREAD)))

    def __init__(self) -> None:
        self._ours: dict[int, object] = {}
        self._after_animation: list[Callable[[], list[str]]] = []

    def gather_import_gltf_before_hook(self, gltf: Any) -> None:
        """Takes our extras away, since Blender 4.5 would copy them raw over our stored properties."""
        self._ours, self._after_animation = {}, []
        for index, node in enumerate(gltf.data.nodes or ()):
            if isinstance(node.extras, dict) and extras.KEY in node.extras:
                self._ours[index] = node.extras.pop(extras.KEY) or {}
        for scene in gltf.data.scenes or ():
            if isinstance(scene.extras, dict):
                scene.extras.pop(extras.KEY, None)

    def gather_import_scene_after_nodes_hook(
        self, gltf_scene: object, scene: Scene, gltf: Any
    ) -> None:
        """Applies our data scene by scene, since each has its own copy of a shared body, under one name."""
        used = {*(gltf.data.extensions_used or ()), *(gltf.data.extensions or ())}
        used.update(name for node in gltf.data.nodes or () for name in node.extensions or ())
        if self._ours or any(name in (*READ, *UNREAD) or name.startswith("OMI_") for name in used):
            reported(gltf.log, None, _LEFT_OUT, functools.partial(self._apply_all, gltf, scene))

    def gather_import_scene_after_animation_hook(
        self, gltf_scene: object, scene: Scene, gltf: Any
    ) -> None:
        """Does what had to wait until the importer had made the file's animation."""
        for job in self._after_animation:
            reported(gltf.log, None, "doesn't suit the file's animation", job)

    def _apply_all(self, gltf: Any, active: Scene) -> list[str]:
        document = Document(gltf, self._ours, metres_per_unit(active))
        scenes: dict[int | None, list[FileNode]] = {}
        for node in document.nodes:
            scenes.setdefault(node.scene, []).append(node)
        for index, nodes in scenes.items():
            name = None
            if index is not None and len(gltf.data.scenes) > 1:
                name = gltf.data.scenes[index].name or f"Scene {index}"
            job = functools.partial(self._apply_at_home, document, nodes, active)
            reported(gltf.log, name, _LEFT_OUT, job)
        return []

    def _apply_at_home(self, document: Document, nodes: list[FileNode], active: Scene) -> list[str]:
        """Applies our data in the scene that has the objects.

        The importer puts the file's other scenes in collections, or else in new scenes.
        """
        homes = next((node.obj.users_scene for node in nodes if node.obj), ())
        if active in homes or not homes:
            return self._apply(document, nodes)
        home = homes[0]
        # The importer has sized the objects of every scene for the active one's unit.
        home.unit_settings.scale_length = active.unit_settings.scale_length
        with bpy.context.temp_override(scene=home, view_layer=home.view_layers[0]):
            return self._apply(document, nodes)

    def _apply(self, document: Document, nodes: list[FileNode]) -> list[str]:
        context, omissions = bpy.context, Omissions()
        context.view_layer.update()
        # Everything is read and checked before anything is changed.
        objects = {node: node.obj for node in nodes if node.obj}
        ours = [node for node in objects if node.ours is not None]
        frames = [node for node in ours if _is_joint_frame(node)]
        stored = {n: extras.read_extras(n.name, n.ours) for n in ours if not _is_joint_frame(n)}
        named = _named(objects, stored)
        with document.decoding():
            physics = read_physics(document, nodes, stored, omissions)
        seats = {
            obj: read_seat(obj, node.extensions["OMI_seat"], document.unit)
            for node, obj in objects.items()
            if "OMI_seat" in node.extensions and node not in stored
        }
        for node in nodes:
            if node not in objects and (node.ours is not None or "OMI_seat" in node.extensions):
                omissions.add("seats and settings on bones are left out", node.name)
        if stored or physics.bodies or seats:
            adopt_scene(context.scene)
        writer = Writer(context, named)
        _restore(writer, objects, stored)
        document.remove([node for node in frames if node.is_bare])
        builder = Builder(document, writer)
        builder.build(physics)
        _refit_bodies_without_colliders(physics, builder, omissions)
        if seats:
            context.view_layer.update()
        for obj, (pose, settings) in seats.items():
            add_seat(context, writer, obj, pose, settings)
        job = functools.partial(follow_animation, context.scene, context.view_layer, builder)
        self._after_animation.append(job)
        context.view_layer.update()
        return omissions.lines()


def _is_joint_frame(node: FileNode) -> bool:
    """Returns whether we wrote a node as one end of a joint, of which its sockets say all."""
    return isinstance(node.ours, Mapping) and node.ours.get("kind") == "joint"


def _named(
    objects: Mapping[FileNode, Object], stored: Mapping[FileNode, extras.Stored]
) -> dict[str, Object]:
    """Returns the object for each name that our extras may use, and checks those that they do."""
    names = {node.name_in_file or "": obj for node, obj in objects.items()}
    # A point loses its .001 on export, so it may have the name of a body.
    names |= {node.name_in_file or "": objects[node] for node in stored if stored[node].shape}
    for node, (settings, _) in stored.items():
        for field, name, _ in settings.references():
            if field != "body" and name not in names:
                raise InvalidValueError(
                    f'"{node.name}" refers to a body "{name}" that isn\'t in the file'
                )
    return names


def _restore(
    writer: Writer, objects: Mapping[FileNode, Object], stored: Mapping[FileNode, extras.Stored]
) -> None:
    """Stores the settings from our extras, bodies first."""
    for node, (settings, shape) in sorted(stored.items(), key=lambda each: each[1].shape is None):
        writer.store(objects[node], KIND_OF_NOUN[settings.noun], settings)
        if shape:
            objects[node].hitchpoint.body.shape = shape
    for node, (settings, _) in stored.items():
        if node.name_in_file and isinstance(settings, Point):
            export_names.give(objects[node], node.name_in_file)


def _refit_bodies_without_colliders(
    physics: Physics, builder: Builder, omissions: Omissions
) -> None:
    """Gives another shape to bodies of ours whose colliders were exported without physics."""
    for body in physics.bodies:
        obj = builder.objects[body]
        settings = obj.hitchpoint.body
        if body.is_ours and settings.shape == "COLLIDERS" and not body.pieces:
            omissions.add(
                "colliders aren't in a file without physics, so the model is used", obj.name
            )
            settings.shape = "COMPOUND" if has_geometry(obj) else "NONE"
            if body.is_dynamic and settings.shape == "NONE":
                settings.motion = "KINEMATIC"
