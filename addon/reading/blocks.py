"""What matters to a bake in each sort of data block, and which other blocks it uses."""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy
import numpy as np

from ..animation import strips_of
from ..preview.links import is_ours
from ..properties.objects import kind_of
from .digests import FOLLOWED, TRANSFORM, Digest, editable, is_preview_driver

_OBJECT = (
    *TRANSFORM, "rotation_mode", "parent", "parent_type", "parent_bone", "matrix_parent_inverse",
    "instance_type", "instance_collection", "data",
)  # fmt: skip
_STRIP = (
    "frame_start", "frame_end", "action_frame_start", "action_frame_end", "scale", "repeat", "mute",
    "blend_type", "extrapolation", "use_reverse", "blend_in", "blend_out", "action",
)  # fmt: skip
_OF_THE_SCENE = {
    "CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "MESH_SEQUENCE_CACHE", "MESH_CACHE", "TRANSFORM_CACHE",
    "FOLLOW_TRACK", "CAMERA_SOLVER", "OBJECT_SOLVER", "SIMULATION_OUTPUT",
}  # fmt: skip


class Block(NamedTuple):
    digest: bytes
    uses: list[Any]
    # Whether it may come out differently in another scene, or unless every frame is played in order.
    needs_scene: bool


def read_block(block: Any) -> Block:
    reader, sort = Digest(block), block.id_type
    reader.add(block.name)
    if sort == "OBJECT":
        _read_object(reader, block)
    elif sort == "COLLECTION":
        reader.add(block.instance_offset[:], *block.all_objects)
    elif sort == "MESH":
        reader.rows(block.vertices, "co", 3)
        reader.add(len(block.polygons), len(block.loops), block.shape_keys)
    elif sort == "KEY":
        for key in block.key_blocks:
            reader.fields(key, ("value", "mute"))
    elif sort == "CURVE":
        _read_curve(reader, block)
    elif sort == "ARMATURE":
        reader.fields(block, ("pose_position",))
        reader.rows(block.bones, "matrix_local", 16)
        reader.rows(block.bones, "tail_local", 3)
    elif sort == "LATTICE":
        reader.rows(block.points, "co_deform", 3)
    elif sort == "NODETREE":
        _read_nodes(reader, block)
    elif sort == "ACTION":
        strips = (strip for layer in block.layers for strip in layer.strips)
        for curve in (c for strip in strips for bag in strip.channelbags for c in bag.fcurves):
            _read_fcurve(reader, curve)
    if data := getattr(block, "animation_data", None):
        _read_animation(reader, data)
    return Block(reader.hash.digest(), reader.uses, reader.needs_scene)


def _read_object(reader: Digest, obj: Any) -> None:
    kind = kind_of(obj)
    reader.fields(obj, _OBJECT)
    reader.custom(obj)
    reader.add(kind)
    reader.needs_scene |= bool(obj.rigid_body and obj.rigid_body.type == "ACTIVE")
    reader.needs_scene |= any(
        each.type in _OF_THE_SCENE for each in (*obj.modifiers, *obj.constraints)
    )
    if kind != "NONE":
        reader.struct(getattr(obj.hitchpoint, kind.lower()))
    for modifier in obj.modifiers:
        reader.struct(modifier)
        if modifier.type == "NODES":
            _read_node_inputs(reader, modifier)
    for bone in obj.pose.bones if obj.pose else ():
        reader.fields(bone, TRANSFORM[:5])
    for owner in (obj, *(obj.pose.bones if obj.pose else ())):
        for constraint in owner.constraints:
            if not is_ours(constraint):
                reader.struct(constraint)


def _read_node_inputs(reader: Digest, modifier: Any) -> None:
    if not hasattr(modifier, "properties"):  # Before Blender 5.2.
        reader.custom(modifier)
    elif inputs := getattr(modifier.properties, "inputs", None):
        for prop in inputs.bl_rna.properties:
            if prop.type == "POINTER" and prop.identifier != "rna_type":
                reader.struct(getattr(inputs, prop.identifier))


def _read_curve(reader: Digest, curve: Any) -> None:
    reader.struct(curve)
    for spline in curve.splines:
        reader.fields(spline, ("type", "use_cyclic_u", "use_endpoint_u", "order_u", "resolution_u"))
        for name, width in (("co", 3), ("handle_left", 3), ("handle_right", 3), ("tilt", 1)):
            reader.rows(spline.bezier_points, name, width)
        reader.rows(spline.points, "co", 4)
        reader.rows(spline.points, "tilt", 1)


def _read_nodes(reader: Digest, tree: Any) -> None:
    shared = set(bpy.types.Node.bl_rna.properties.keys()) - {"mute"}
    for node in tree.nodes:
        reader.fields(node, [name for name in editable(node) if name not in shared])
        for socket in (*node.inputs, *node.outputs):
            reader.fields(socket, ["default_value"] if hasattr(socket, "default_value") else [])
    reader.needs_scene |= any(node.type in _OF_THE_SCENE for node in tree.nodes)
    for link in tree.links:
        reader.add(
            link.from_node.name, link.from_socket.name, link.to_node.name, link.to_socket.name
        )


def _read_animation(reader: Digest, data: Any) -> None:
    drivers = [curve for curve in data.drivers if not is_preview_driver(curve)]
    if not (data.action or drivers or data.nla_tracks):
        return
    reader.add(data.action, data.action_slot_handle, [track.mute for track in data.nla_tracks])
    for strip in strips_of(data):
        reader.fields(strip, _STRIP)
    for curve in drivers:
        _read_fcurve(reader, curve)
        driver = curve.driver
        reader.add(driver.type, driver.expression)
        reader.needs_scene |= driver.type == "SCRIPTED" and not driver.is_simple_expression
        reader.needs_scene |= any(each.type == "CONTEXT_PROP" for each in driver.variables)
        for target in (target for each in driver.variables for target in each.targets):
            reader.needs_scene |= bool(target.id and target.id.id_type not in FOLLOWED)
            reader.add(target.id, target.data_path, target.bone_target, target.transform_type)


def _read_fcurve(reader: Digest, curve: Any) -> None:
    reader.add(curve.data_path, curve.array_index, curve.mute, curve.extrapolation)
    for name in ("co", "handle_left", "handle_right"):
        reader.rows(curve.keyframe_points, name, 2)
    for name in ("interpolation", "easing"):
        reader.rows(curve.keyframe_points, name, 1, np.int32)
    for modifier in curve.modifiers:
        reader.struct(modifier)
