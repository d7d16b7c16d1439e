"""Has Blender's glTF exporter make a model as an engine wants it: in metres, and with all our data."""

from __future__ import annotations

import tempfile
from contextlib import ExitStack
from itertools import filterfalse
from pathlib import Path

import bpy
from bpy.types import Object, Scene, ViewLayer

from ....core.errors import FileError, RefusedError
from ....core.math.transform import IDENTITY, Pose
from ....core.scenario.kinds import Kind
from ....core.scenario.problems import Problem
from ...blender.animation import all_curves
from ...blender.objects import rendered_objects
from ...blender.preview_parts import is_ours, is_preview_driver, with_bones
from ...scene.instances import ObjectInstance, ObjectInstances
from ...scene.sampler import Sampler
from .exporting import Order, orders


def make_glb(
    scene: Scene, view_layer: ViewLayer, origin: Pose = IDENTITY, only: set[Object] | None = None
) -> tuple[bytes, list[Problem]]:
    """Returns a .glb of a view layer's objects or `only` some, measured from `origin`; and problems."""
    if "io_scene_gltf2" not in bpy.context.preferences.addons:
        raise RefusedError("Blender's glTF 2.0 add-on is off; turn it on in Preferences > Add-ons")
    view_layer.update()
    items = ObjectInstances(view_layer).all
    items = [item for item in items if only is None or item.outermost.obj in only]
    order = Order({item.outermost.obj for item in items}, origin)
    order.unrendered = _unrendered(items, view_layer)
    deforming = [item for item in items if _deforms(item)]
    # A character's clips are for the game to play, but a machine's rig is part of the timeline.
    order.with_rigs = not all(item.owner(Kind.CHARACTER) for item in deforming)
    with ExitStack() as undo:
        path = Path(undo.enter_context(tempfile.TemporaryDirectory()), "model.glb")
        sampler = undo.enter_context(Sampler(scene, view_layer, items))
        if deforming or scene.frame_float != scene.frame_start:
            sampler.go(scene.frame_start)
        orders.append(order)
        undo.callback(orders.clear)
        undo.enter_context(bpy.context.temp_override(scene=scene, view_layer=view_layer))
        try:
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                use_active_scene=True,
                export_apply=True,
                export_gn_mesh=True,
                export_extras=True,
                export_current_frame=True,
                export_cameras=any(_is_camera_grabber(item) for item in items),
                export_animations=bool(deforming),
                export_animation_mode="SCENE" if order.with_rigs else "ACTIONS",
                export_anim_scene_split_object=False,
                export_anim_slide_to_zero=True,
                # Sampling a rig's 70 clips takes a minute, and plain keys don't need it.
                export_force_sampling=order.with_rigs or any(map(_is_solved, deforming)),
                export_anim_single_armature=False,
            )
        except RuntimeError as error:
            raise FileError(f"Blender's glTF exporter failed: {str(error).strip()}") from error
        if order.error:
            raise order.error
        return path.read_bytes(), order.problems


def _unrendered(items: list[ObjectInstance], view_layer: ViewLayer) -> set[Object]:
    """Returns the objects that are disabled in renders, other than by keys."""
    shown = set(rendered_objects(view_layer.layer_collection))
    off = (i for i in items if i.obj.hide_render or not (i.instancer or i.obj in shown))
    return {item.obj for item in off if not has_keyed_visibility(item.obj)}


def has_keyed_visibility(obj: Object) -> bool:
    """Returns whether an object comes and goes in renders."""
    return any(curve.data_path == "hide_render" for curve in all_curves(obj))


def _is_camera_grabber(item: ObjectInstance) -> bool:
    return item.kind == Kind.GRABBER and item.obj.type == "CAMERA"


def _is_solved(item: ObjectInstance) -> bool:
    """Returns whether an object's keys aren't the whole story, as with IK or drivers."""
    obj = item.obj
    constraints = (each for owner in with_bones(obj) for each in owner.constraints)
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    own = [*filterfalse(is_ours, constraints), *filterfalse(is_preview_driver, drivers)]
    return bool(own) or not obj.pose


def _deforms(item: ObjectInstance) -> bool:
    """Returns whether an object has keys on its bones or its shape keys."""
    keys = getattr(item.obj.data, "shape_keys", None)
    on_bones = item.obj.pose and any(c.data_path.startswith("pose.") for c in all_curves(item.obj))
    return bool(on_bones or (keys and keys.animation_data))
