"""The fingerprint that version 0.1 stored, to tell whether a file that it baked has changed since.

It must never change. It misses some edits, so `staleness` replaces it when such a file is opened.
"""

from __future__ import annotations

import numpy as np
from bpy import types

from ...core.scenario.kinds import Kind
from ..blender.animation import strips_of
from ..blender.preview_parts import is_ours, is_preview_driver, with_bones
from ..blender.units import gravity, metres_per_unit
from ..properties.objects import kind_of
from ..scene.snapshot import SceneSnapshot
from .digests import TRANSFORM, Digest, editable
from .inputs import taking_part

_OBJECT = (
    *TRANSFORM, "rotation_mode", "parent", "parent_type", "parent_bone", "matrix_parent_inverse",
    "instance_type", "instance_collection", "data",
)  # fmt: skip
_STRIP = (
    "frame_start", "frame_end", "action_frame_start", "action_frame_end", "scale", "repeat", "mute",
    "blend_type", "extrapolation", "use_reverse", "blend_in", "blend_out", "action",
)  # fmt: skip


def first_fingerprint(snapshot: SceneSnapshot) -> str:
    """Returns the fingerprint that version 0.1 would store for this scene."""
    scene = snapshot.scene
    own = Digest(scene)
    own.fields(scene, ("frame_start", "frame_end"))
    own.fields(scene.render, ("fps", "fps_base", "frame_map_old", "frame_map_new"))
    own.add(gravity(scene), metres_per_unit(scene), scene.hitchpoint.rate)
    for cue in scene.hitchpoint.cues:
        own.struct(cue)
    for take in scene.hitchpoint.takes:
        own.struct(take)
        own.add(np.array(take.get("steering", ()), float).tobytes())
    pending = [*(item.obj for item in taking_part(snapshot.ours)), *own.uses]
    digests = {}
    while pending:
        if (block := pending.pop()) not in digests:
            reader = _read_block(block)
            digests[block] = reader.hash.digest()
            pending += reader.uses
    own.add([item.name for item in snapshot.ours], sorted(digests.values()))
    return own.hash.hexdigest()


def _read_block(block: types.ID) -> Digest:
    reader = Digest(block)
    reader.add(block.name)
    if isinstance(block, types.Object):
        _read_object(reader, block)
    elif isinstance(block, types.Collection):
        reader.add(block.instance_offset[:], *block.all_objects)
    elif isinstance(block, types.Mesh):
        reader.rows(block.vertices, "co", 3)
        reader.add(len(block.polygons), len(block.loops), block.shape_keys)
    elif isinstance(block, types.Key):
        for key in block.key_blocks:
            reader.fields(key, ("value", "mute"))
    elif isinstance(block, types.Curve):
        _read_curve(reader, block)
    elif isinstance(block, types.Armature):
        reader.fields(block, ("pose_position",))
        reader.rows(block.bones, "matrix_local", 16)
        reader.rows(block.bones, "tail_local", 3)
    elif isinstance(block, types.Lattice):
        reader.rows(block.points, "co_deform", 3)
    elif isinstance(block, types.NodeTree):
        _read_nodes(reader, block)
    elif isinstance(block, types.Action):
        strips = (strip for layer in block.layers for strip in layer.strips)
        bags = (bag for strip in strips for bag in strip.channelbags)  # type: ignore[attr-defined]
        for curve in (curve for bag in bags for curve in bag.fcurves):
            _read_fcurve(reader, curve)
    if data := getattr(block, "animation_data", None):
        _read_animation(reader, data)
    return reader


def _read_object(reader: Digest, obj: types.Object) -> None:
    kind = kind_of(obj)
    reader.fields(obj, _OBJECT)
    reader.custom(obj)
    reader.add(kind.value)
    if kind != Kind.NONE:
        reader.struct(getattr(obj.hitchpoint, kind.lower()))
    for modifier in obj.modifiers:
        reader.struct(modifier)
        if modifier.type == "NODES":
            _read_node_inputs(reader, modifier)
    owners = with_bones(obj)
    for bone in owners[1:]:
        reader.fields(bone, TRANSFORM[:5])
    for owner in owners:
        for constraint in owner.constraints:
            if not is_ours(constraint):
                reader.struct(constraint)


def _read_node_inputs(reader: Digest, modifier: types.Modifier) -> None:
    if not hasattr(modifier, "properties"):  # Before Blender 5.2.
        reader.custom(modifier)
    elif inputs := getattr(modifier.properties, "inputs", None):
        for prop in inputs.bl_rna.properties:
            if prop.type == "POINTER" and prop.identifier != "rna_type":
                reader.struct(getattr(inputs, prop.identifier))


def _read_curve(reader: Digest, curve: types.Curve) -> None:
    reader.struct(curve)
    for spline in curve.splines:
        reader.fields(spline, ("type", "use_cyclic_u", "use_endpoint_u", "order_u", "resolution_u"))
        for name, width in (("co", 3), ("handle_left", 3), ("handle_right", 3), ("tilt", 1)):
            reader.rows(spline.bezier_points, name, width)
        reader.rows(spline.points, "co", 4)
        reader.rows(spline.points, "tilt", 1)


def _read_nodes(reader: Digest, tree: types.NodeTree) -> None:
    shared = set(types.Node.bl_rna.properties.keys()) - {"mute"}
    for node in tree.nodes:
        reader.fields(node, [name for name in editable(node) if name not in shared])
        for socket in (*node.inputs, *node.outputs):
            reader.fields(socket, ["default_value"] if hasattr(socket, "default_value") else [])
    for link in tree.links:
        ends = link.from_node, link.from_socket, link.to_node, link.to_socket
        reader.add(*(end.name for end in ends if end))


def _read_animation(reader: Digest, data: types.AnimData) -> None:
    drivers = [curve for curve in data.drivers if not is_preview_driver(curve)]
    if not (data.action or drivers or data.nla_tracks):
        return
    reader.add(data.action, data.action_slot_handle, [track.mute for track in data.nla_tracks])
    for strip in strips_of(data.nla_tracks):
        reader.fields(strip, _STRIP)
    for curve in drivers:
        _read_fcurve(reader, curve)
        if driver := curve.driver:
            reader.add(driver.type, driver.expression)
            for target in (target for each in driver.variables for target in each.targets):
                reader.add(target.id, target.data_path, target.bone_target, target.transform_type)


def _read_fcurve(reader: Digest, curve: types.FCurve) -> None:
    reader.add(curve.data_path, curve.array_index, curve.mute, curve.extrapolation)
    for name in ("co", "handle_left", "handle_right"):
        reader.rows(curve.keyframe_points, name, 2)
    for name in ("interpolation", "easing"):
        reader.rows(curve.keyframe_points, name, 1, np.int32)
    for modifier in curve.modifiers:
        reader.struct(modifier)
