"""Hashes that saved files hold, and that must therefore never change."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object, bpy_struct
from mathutils import Euler, Quaternion, Vector

from ..blender.animation import all_curves
from ..blender.preview_parts import PROXY_MARK, is_preview_driver
from ..properties.generate import SHOWN
from .walk import column

TRANSFORM = (
    "location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale",
    "delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale",
)  # fmt: skip
# These say how something is shown, or are worked out from the rest.
_BESIDE_THE_POINT = {
    "name", "active", "is_active", "select", "show_expanded", "active_filter_index", "uid",
    "export_name",
    "use_pin_to_last", "show_in_editmode", "show_on_cage", "show_render", "tag", "use_fake_user",
    "use_extra_user", "is_runtime_data", "preview", "texspace_location", "texspace_size",
}  # fmt: skip
# Settings that version 0.1 didn't have.
_LATER = {
    pattern.format(name)
    for name in ("hinge_limits", "slider_limits", "linear_velocity", "angular_velocity")
    for pattern in ("use_{}", "{}_may_be_zero")
} | {"sit_back", "side_offset", "stand_clear", "symmetry", "ground_clearance"}
_LATER |= {"gait"}
_LATER |= {"control"}
_LATER |= {"avoid", "approach", "step_out", "entry"}
_LATER |= {"sway", "grip", "adapt"}
_LATER |= {"max_g", "hand", "hold", "aimed", "flight_time"}
_LATER |= {"weighted", "slider_limits", "joint_friction", "use_motor", "use_motor_target"}
_LATER |= {"motor", "motor_target", "motor_max", "spring_frequency", "spring_rest"}
# A grabber had a setting of this name.
_LATER_IN = {"HitchpointSocket": {"spring_damping"}}
_FOLLOWED = {
    "OBJECT", "COLLECTION", "MESH", "CURVE", "ARMATURE", "NODETREE", "KEY", "LATTICE", "ACTION",
}  # fmt: skip
_SIMPLE = {type(None), bool, int, float, str, bytes}
_ROWS = {Vector, Euler, Quaternion}


def editable(struct: bpy_struct) -> list[str]:
    """Returns the names of a struct's fields that version 0.1 hashed."""
    left_out = _BESIDE_THE_POINT | _LATER | _LATER_IN.get(type(struct).__name__, set())
    return [
        prop.identifier
        for prop in struct.bl_rna.properties
        if not (prop.is_readonly or prop.type == "COLLECTION" or prop.identifier.endswith(SHOWN))
        and prop.identifier not in left_out
    ]


class Digest:
    """Takes in a block's values, except those that its animation sets, and notes the blocks it uses."""

    _names: dict[type, list[str]] = {}

    def __init__(self, block: ID) -> None:
        self.hash = hashlib.blake2b(digest_size=16)
        self.uses: list[ID] = []
        self._block = block
        self._animated: dict[str, set[int]] = {}
        for curve in all_curves(block):
            if not is_preview_driver(curve):
                self._animated.setdefault(curve.data_path, set()).add(curve.array_index)

    def add(self, *values: object) -> None:
        """Hashes values. A data block counts by its name."""
        self.hash.update(repr([self._plain(value) for value in values]).encode(errors="replace"))

    def _plain(self, value: Any) -> Any:
        if type(value) in _SIMPLE:
            return value
        if type(value) in _ROWS:
            return value[:]
        if isinstance(value, ID):
            if value.id_type in _FOLLOWED and not value.get(PROXY_MARK):
                self.uses.append(value)
            return value.name
        if isinstance(value, set):
            return sorted(value)
        if not hasattr(value, "foreach_get") and not hasattr(value, "__len__"):
            return []
        parts = value[:] if hasattr(value, "foreach_get") else value
        return [part if type(part) in _SIMPLE else self._plain(part) for part in parts]

    def fields(self, struct: bpy_struct, names: Sequence[str]) -> None:
        """Hashes these fields of a struct."""
        start = self._path_to(struct)
        self.add(*(self._unanimated(getattr(struct, name), start + name) for name in names))

    def struct(self, struct: bpy_struct) -> None:
        """Hashes a struct's editable fields, and its filters and bones if it has any."""
        cls = type(struct)
        if cls not in self._names or not cls.__name__.startswith("Hitchpoint"):
            self._names[cls] = editable(struct)
        self.fields(struct, self._names[cls])
        for inner in getattr(struct, "filters", ()):
            self.struct(inner)
        if bones := getattr(struct, "bones", None):
            self.struct(bones)

    def custom(self, struct: bpy_struct) -> None:
        """Hashes a struct's custom properties, which drivers may read."""
        start = self._path_to(struct).removesuffix(".")
        for key, value in sorted(struct.items()):
            if not isinstance(value, dict) and not hasattr(value, "to_dict"):
                path = f'{start}["{bpy.utils.escape_identifier(key)}"]'
                self.add(self._unanimated(value, path))

    def rows(self, items: Any, name: str, width: int, dtype: type = np.float32) -> None:
        """Hashes one field, of `width` numbers, of each member of a collection."""
        self.hash.update(column(items, name, width, dtype).tobytes())

    def _path_to(self, struct: bpy_struct) -> str:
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


def placement(obj: Object | None) -> str:
    """Returns a digest that changes when the artist moves an object or its parents, but not with time."""
    digests = []
    while obj is not None:
        reader = Digest(obj)
        reader.fields(obj, (*TRANSFORM, "matrix_parent_inverse"))
        digests.append(reader.hash.hexdigest()[:12])
        obj = obj.parent
    return "".join(digests)
