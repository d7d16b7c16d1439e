"""What a bake depends on: the blocks of data, and a digest that changes when any of them does."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Euler, Quaternion, Vector

from ..animation import all_curves, strips_of
from ..changes import Memo, clock
from ..preview.links import PROXY_MARK, is_ours
from ..properties.generate import SHOWN
from ..properties.objects import kind_of
from ..units import gravity, metres_per_unit
from .geometry import SURFACE_TYPES
from .items import Item
from .survey import Survey

TRANSFORM = (
    "location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale",
    "delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale",
)  # fmt: skip
_OBJECT = (
    *TRANSFORM, "rotation_mode", "parent", "parent_type", "parent_bone", "matrix_parent_inverse",
    "instance_type", "instance_collection", "data",
)  # fmt: skip
_SCENE = ("frame_start", "frame_end")
_RENDER = ("fps", "fps_base", "frame_map_old", "frame_map_new")
_STRIP = (
    "frame_start", "frame_end", "action_frame_start", "action_frame_end", "scale", "repeat", "mute",
    "blend_type", "extrapolation", "use_reverse", "blend_in", "blend_out", "action",
)  # fmt: skip
# These say how something is shown, or are worked out from the rest.
_BESIDE_THE_POINT = {
    "name", "active", "is_active", "select", "show_expanded", "active_filter_index", "uid",
    "use_pin_to_last", "show_in_editmode", "show_on_cage", "show_render", "tag", "use_fake_user",
    "use_extra_user", "is_runtime_data", "preview", "texspace_location", "texspace_size",
}  # fmt: skip
_FOLLOWED = {
    "OBJECT",
    "COLLECTION",
    "MESH",
    "CURVE",
    "ARMATURE",
    "NODETREE",
    "KEY",
    "LATTICE",
    "ACTION",
}


_OF_THE_SCENE = {
    "CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "MESH_SEQUENCE_CACHE", "MESH_CACHE", "TRANSFORM_CACHE",
    "FOLLOW_TRACK", "CAMERA_SOLVER", "OBJECT_SOLVER", "SIMULATION_OUTPUT",
}  # fmt: skip


_SIMPLE = {type(None), bool, int, float, str, bytes}
_ROWS = {Vector, Euler, Quaternion}


class _Block(NamedTuple):
    digest: bytes
    uses: list[Any]
    # Whether it may come out differently in another scene, or unless every frame is played in order.
    needs_scene: bool


_blocks: Memo[_Block] = Memo()
_wholes: Memo[str] = Memo()


def fingerprint(survey: Survey) -> str:
    """The same at any frame, with or without a preview, and after saving and opening."""
    scene = survey.scene
    own = _Reader(scene)
    own.fields(scene, _SCENE)
    own.fields(scene.render, _RENDER)
    own.add(gravity(scene), metres_per_unit(scene), scene.hitchpoint.rate)

    def whole() -> str:
        for cue in scene.hitchpoint.cues:
            own.struct(cue)
        for take in scene.hitchpoint.takes:
            own.struct(take)
            own.add(np.array(take.get("steering", ()), float).tobytes())
        roots = [item.obj for item in _taking_part(survey.ours)]
        own.add(
            [item.name for item in survey.ours],
            sorted(b.digest for b in _closure(roots + own.uses)),
        )
        return own.hash.hexdigest()

    stamp = own.hash.digest(), len(scene.hitchpoint.cues), len(scene.hitchpoint.takes), clock.edits
    return _wholes.get((scene.session_uid, survey.view_layer.name), stamp, whole)


def dependencies(objects: Iterable[Any]) -> tuple[list[bytes], bool]:
    """The digests of all that their motion may depend on, and whether any of it needs its own scene."""
    blocks = list(_closure(objects))
    return sorted(block.digest for block in blocks), any(block.needs_scene for block in blocks)


def paths_behind(objects: list[Any]) -> list[Any]:
    """The curves, other than their own, that their motion may depend on."""
    used = {each for block in _closure(objects) for each in block.uses if each.id_type == "OBJECT"}
    return list({obj.data for obj in used if obj.type == "CURVE" and obj.data.use_path})


def forget() -> None:
    """Blender doesn't tell of every change to a hidden object."""
    _blocks.clear()
    _wholes.clear()


def _taking_part(ours: list[Item]) -> Iterator[Item]:
    for item in ours:
        yield item
        yield item.outermost
        if item.kind in ("BODY", "CHARACTER"):
            for part in item.parts():
                if part.obj.type in (*SURFACE_TYPES, "ARMATURE") or part.obj.instance_collection:
                    yield part


def _closure(roots: Iterable[Any]) -> Iterator[_Block]:
    pending, seen = list(roots), set()
    while pending:
        block = pending.pop()
        if (uid := block.session_uid) not in seen:
            seen.add(uid)
            stamp = clock.blocks.get(uid), clock.structure
            found = _blocks.get(uid, stamp, functools.partial(_read, block))
            pending += found.uses
            yield found


def _read(block: Any) -> _Block:
    reader, sort = _Reader(block), block.id_type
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
    return _Block(reader.hash.digest(), reader.uses, reader.needs_scene)


def _read_object(reader: _Reader, obj: Any) -> None:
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


def _read_node_inputs(reader: _Reader, modifier: Any) -> None:
    if not hasattr(modifier, "properties"):  # Before Blender 5.2.
        reader.custom(modifier)
    elif inputs := getattr(modifier.properties, "inputs", None):
        for prop in inputs.bl_rna.properties:
            if prop.type == "POINTER" and prop.identifier != "rna_type":
                reader.struct(getattr(inputs, prop.identifier))


def _read_curve(reader: _Reader, curve: Any) -> None:
    reader.struct(curve)
    for spline in curve.splines:
        reader.fields(spline, ("type", "use_cyclic_u", "use_endpoint_u", "order_u", "resolution_u"))
        for name, width in (("co", 3), ("handle_left", 3), ("handle_right", 3), ("tilt", 1)):
            reader.rows(spline.bezier_points, name, width)
        reader.rows(spline.points, "co", 4)
        reader.rows(spline.points, "tilt", 1)


def _read_nodes(reader: _Reader, tree: Any) -> None:
    shared = set(bpy.types.Node.bl_rna.properties.keys()) - {"mute"}
    for node in tree.nodes:
        reader.fields(node, [name for name in _editable(node) if name not in shared])
        for socket in (*node.inputs, *node.outputs):
            reader.fields(socket, ["default_value"] if hasattr(socket, "default_value") else [])
    reader.needs_scene |= any(node.type in _OF_THE_SCENE for node in tree.nodes)
    for link in tree.links:
        reader.add(
            link.from_node.name, link.from_socket.name, link.to_node.name, link.to_socket.name
        )


def _read_animation(reader: _Reader, data: Any) -> None:
    drivers = [curve for curve in data.drivers if not _is_preview_driver(curve)]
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
            reader.needs_scene |= bool(target.id and target.id.id_type not in _FOLLOWED)
            reader.add(target.id, target.data_path, target.bone_target, target.transform_type)


def _is_preview_driver(curve: Any) -> bool:
    targets = (target.id for variable in curve.driver.variables for target in variable.targets)
    return any(target and PROXY_MARK in target for target in targets)


def _read_fcurve(reader: _Reader, curve: Any) -> None:
    reader.add(curve.data_path, curve.array_index, curve.mute, curve.extrapolation)
    for name in ("co", "handle_left", "handle_right"):
        reader.rows(curve.keyframe_points, name, 2)
    for name in ("interpolation", "easing"):
        reader.rows(curve.keyframe_points, name, 1, np.int32)
    for modifier in curve.modifiers:
        reader.struct(modifier)


def _editable(struct: Any) -> list[str]:
    return [
        prop.identifier
        for prop in struct.bl_rna.properties
        if not (prop.is_readonly or prop.type == "COLLECTION" or prop.identifier.endswith(SHOWN))
        and prop.identifier not in _BESIDE_THE_POINT
    ]


class _Reader:
    """Takes in a block's values, except those that its animation sets, and notes the blocks it uses."""

    _names: dict[type, list[str]] = {}

    def __init__(self, block: Any) -> None:
        self.hash = hashlib.blake2b(digest_size=16)
        self.uses: list[Any] = []
        self.needs_scene = False
        self._block = block
        self._animated: dict[str, set[int]] = {}
        for curve in all_curves(block) if hasattr(block, "animation_data") else ():
            if not (curve.driver and _is_preview_driver(curve)):
                self._animated.setdefault(curve.data_path, set()).add(curve.array_index)

    def add(self, *values: Any) -> None:
        self.hash.update(repr([self._plain(value) for value in values]).encode(errors="replace"))

    def _plain(self, value: Any) -> Any:
        if type(value) in _SIMPLE:
            return value
        if type(value) in _ROWS:
            return value[:]
        if isinstance(value, bpy.types.ID):
            if value.id_type in _FOLLOWED and not value.get(PROXY_MARK):
                self.uses.append(value)
            return value.name
        if isinstance(value, set):
            return sorted(value)
        parts = (
            value[:]
            if hasattr(value, "foreach_get")
            else value
            if hasattr(value, "__len__")
            else ()
        )
        return [part if type(part) in _SIMPLE else self._plain(part) for part in parts]

    def fields(self, struct: Any, names: Sequence[str]) -> None:
        start = self._path_to(struct)
        values = [getattr(struct, name) for name in names]
        if self._animated:
            values = [
                self._unanimated(v, start + name) for name, v in zip(names, values, strict=True)
            ]
        self.add(*values)

    def struct(self, struct: Any) -> None:
        sort = type(struct)
        if sort not in self._names or not sort.__name__.startswith("Hitchpoint"):
            self._names[sort] = _editable(struct)
        self.fields(struct, self._names[sort])
        for inner in (
            *getattr(struct, "filters", ()),
            *filter(None, [getattr(struct, "bones", None)]),
        ):
            self.struct(inner)

    def custom(self, struct: Any) -> None:
        """Drivers may read these."""
        start = self._path_to(struct).removesuffix(".")
        for key, value in sorted(struct.items()):
            if not isinstance(value, dict) and not hasattr(value, "to_dict"):
                path = f'{start}["{bpy.utils.escape_identifier(key)}"]'
                self.add(self._unanimated(value, path))

    def rows(self, collection: Any, name: str, width: int, sort: Any = np.float32) -> None:
        values = np.empty(len(collection) * width, sort)
        collection.foreach_get(name, values)
        self.hash.update(values.tobytes())

    def _path_to(self, struct: Any) -> str:
        if not self._animated or struct == self._block:
            return ""
        try:
            return str(struct.path_from_id()) + "."
        except ValueError:  # What has no path can't be animated.
            return "?"

    def _unanimated(self, value: Any, path: str) -> Any:
        if path not in self._animated:
            return value
        parts = value if hasattr(value, "__len__") else ()
        return [part for index, part in enumerate(parts) if index not in self._animated[path]]


def placement(obj: Any) -> str:
    """Changes when the artist moves the object or a parent of it, but not with the frame."""
    digests = []
    while obj is not None:
        reader = _Reader(obj)
        reader.fields(obj, (*TRANSFORM, "matrix_parent_inverse"))
        digests.append(reader.hash.hexdigest()[:12])
        obj = obj.parent
    return "".join(digests)
