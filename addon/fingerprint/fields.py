"""Which fields of Blender's structs count toward the fingerprint: all that aren't listed here."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from bpy.types import BlenderRNA, Property, PropertyGroup, bpy_struct

from ..blender.state import until_close
from ..properties.generate import SHOWN

# Each table has patterns of names, for a struct and those derived from it. "" stands for any struct.

# Worked out from other fields or from the frame, or another view of what is read elsewhere.
_DERIVED = {
    "": f"rna_type *_ui *_raw action_suitable_slots last_slot_identifier texspace_* *{SHOWN}",
    "ID": "original tag is_runtime_data",
    "Object": "matrix_world matrix_local matrix_basis dimensions",
    "PoseBone": "matrix matrix_basis bone child",
    "Bone": "children",
    "Armature": "edit_bones",
    "Mesh": "*_normals loop_triangle* uv_layer* vertex_colors color_attributes",
    "Curves": "curves points position_data normals color_attributes",
    "PointCloud": "points color_attributes",
    "Key": "user reference_key",
    "Collection": "all_objects collection_*",
    "Action": "fcurves groups frame_range id_root",
    "ActionGroup": "channels",
    "Constraint": "enabled",
    "Node": "internal_links",
    "NodeSocket": "node",
    "NodesModifier": "node_warnings",
    "ParticleSystem": "particles child_particles",
    "PointCache": "point_caches",
    "Scene": "frame_current* frame_subframe frame_float",
}
# How something is selected, drawn, rendered, edited or filed. Hidden objects take part like any other.
_INTERFACE = {
    "": "select select_* hide hide_* active active_* is_active show_expanded* lock lock_[!i]* "
    "use_pin* color_tag materials material_slots motion_path animation_visualization",
    "ID": "use_fake_user use_extra_user library* asset_data override_library preview",
    "Object": "show_* display* empty_* use_empty_* image_user color pass_index visible_* is_* light* "
    "lineart shader_effects shadow_* use_grease_pencil_lights use_mesh_mirror_* "
    "use_shape_key_edit_mode",
    "Mesh": "remesh_* use_remesh_* use_mirror_* use_paint_* radial_symmetry",
    "Collection": "lineart_* use_lineart_* exporters importer",
    "Armature": "show_* display_type *_position collections* use_mirror_x",
    "Bone": "show_* display_type color collections",
    "Pose": "use_mirror_* use_auto_ik",
    "PoseBone": "*custom_shape* color",
    "Action": "pose_markers",
    "ActionGroup": "color*",
    "FCurve": "color*",
    "Keyframe": "type",
    "Modifier": "show_render show_in_editmode show_on_cage show_*_selector show_*_panel open_* panels",
    "GeometryNodesModifierInterface": "panels",
    "NodeTree": "bl_* description default_group_node_width grease_pencil annotation",
    "NodeTreeInterface": "root_panel",
    "Node": "bl_* location* width height label parent color use_custom_color show_* panel_states",
    "NodeSocket": "bl_* description display_shape pin_gizmo",
    "PropertyGroup": "export_name",
    "HitchpointCue": "uid",
    "HitchpointSection": "put_at",
}
# Too large to read at each check.
_BULK = {"Image": "pixels render_slots packed_files"}
# These count, though they match a pattern above or can only be set by an operator or in Edit Mode.
_COUNTED = {
    "Object": "show_only_shape_key",
    "Armature": "pose_position",
    "Bone": "head_local tail_local use_connect",
    "ActionSlot": "handle",
    "NlaStrip": "type",
    "NodeLink": "multi_input_sort_id",
    "Modifier": "is_bound is_bind vertex_indices",
    "Attribute": "domain",
}
# Read-only pointers to a struct that something else owns.
_REFERENCES = {
    "": "parent",
    "PoseBone": "bbone_custom_handle_*",
    "ActionChannelbag": "slot",
    "NodeLink": "from_* to_*",
    "Node": "paired_output",
}
# Two names for one stored value, so that animating either changes both.
ALIASES = {
    "SimpleDeformModifier": ("angle", "factor"),
    "BevelModifier": ("width", "width_pct"),
    "CopyRotationConstraint": ("use_offset", "mix_mode"),
}


class Field(NamedTuple):
    """How to read one field of a struct."""

    name: str
    # A value: BOOLEAN, INT, FLOAT, ENUM, FLAGS or STRING. Or ID, REFERENCE, STRUCT or COLLECTION.
    type: str
    width: int  # Of an array, with its rows together; otherwise 0.
    is_flat: bool
    item_type: str = ""  # Of a collection: the type that its items are, or derive from.


_fields: dict[type, tuple[Field, ...]] = until_close.keep({})


def fields_of(struct: bpy_struct) -> tuple[Field, ...]:
    """Returns the fields of a struct that count toward the fingerprint."""
    if (found := _fields.get(type(struct))) is None:
        rna = struct.bl_rna
        ours = isinstance(struct, PropertyGroup)
        # Blender makes a type for each node group's inputs, and again whenever they change.
        passing = not ours and all(prop.is_runtime or prop.is_readonly for prop in rna.properties)
        # What other add-ons put on Blender's structs does nothing, unless a driver reads it.
        props = (prop for prop in rna.properties if ours or passing or not prop.is_runtime)
        found = tuple(_field(rna, prop) for prop in props if _counts(rna, prop))
        if not (passing and any(prop.is_runtime for prop in rna.properties)):
            _fields[type(struct)] = found
    return found


def is_derived(struct: bpy_struct, name: str) -> bool:
    """Returns whether Blender works a field out from others, or from the frame."""
    return _listed(_DERIVED, struct.bl_rna, name)


def _counts(rna: BlenderRNA, prop: Property) -> bool:
    name = prop.identifier
    if _listed(_COUNTED, rna, name):
        return True
    editable = not prop.is_readonly or prop.type in ("POINTER", "COLLECTION")
    return editable and not any(_listed(each, rna, name) for each in (_DERIVED, _INTERFACE, _BULK))


def _field(rna: BlenderRNA, prop: Any) -> Field:
    name, type_ = prop.identifier, prop.type
    if type_ == "POINTER":
        owned = prop.is_readonly and not _listed(_REFERENCES, rna, name)
        type_ = "STRUCT" if owned else "REFERENCE"
        if "ID" in _lineage(prop.fixed_type):
            type_ = "ID"
    elif type_ == "COLLECTION":
        return Field(name, type_, 0, True, prop.fixed_type.identifier if prop.fixed_type else "")
    elif type_ == "ENUM" and prop.is_enum_flag:
        type_ = "FLAGS"
    if not getattr(prop, "is_array", False):
        return Field(name, type_, 0, True)
    return Field(name, type_, prop.array_length or -1, not prop.array_dimensions[1])


def _listed(table: Mapping[str, str], rna: BlenderRNA, name: str) -> bool:
    patterns = (each for type_ in ("", *_lineage(rna)) for each in table.get(type_, "").split())
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _lineage(rna: Any) -> Iterator[str]:
    while rna is not None:
        yield rna.identifier
        rna = rna.base
