"""Entries in Blender's Add, Object, Mesh, Pose, File > Export and File > Import menus."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Context, Menu

from ..addon.exchange.fbx import stock
from ..core.scenario.kinds import KINDS, POINT_KINDS, Kind
from . import gltf


class HITCHPOINT_MT_add(Menu):
    bl_label = "Hitchpoint"
    bl_description = "Add a point at the 3D cursor, a mannequin or a demo"

    def draw(self, context: Context) -> None:
        layout = self.layout
        for kind in POINT_KINDS:
            text = kind.noun.title()
            layout.operator("hitchpoint.add_point", text=text, icon=KINDS[kind].icon).kind = kind
        layout.operator("hitchpoint.add_mannequin", text="Mannequin", icon="ARMATURE_DATA")
        layout.separator()
        layout.operator_menu_enum("hitchpoint.add_demo", "demo", text="Demo", icon="SCENE_DATA")


class HITCHPOINT_MT_points(Menu):
    bl_label = "Hitchpoint"
    bl_description = "Add, copy and convert points"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator_menu_enum("hitchpoint.mirror_points", "axis", icon="MOD_MIRROR")
        layout.operator("hitchpoint.array_points", icon="MOD_ARRAY")
        layout.operator("hitchpoint.copy_settings", icon="COPYDOWN")
        layout.operator("hitchpoint.flip_socket", icon="ARROW_LEFTRIGHT")
        layout.operator("hitchpoint.add_side_sockets", icon="MOD_BUILD")
        layout.operator("hitchpoint.copy_sockets", icon="DUPLICATE")
        layout.operator("hitchpoint.snap_together", icon="SNAP_ON")
        layout.operator_menu_enum("hitchpoint.make_joint", "type", icon="CONSTRAINT")
        layout.menu("HITCHPOINT_MT_kit", icon="MOD_BUILD")
        layout.separator()
        layout.operator_menu_enum(
            "hitchpoint.add_point", "kind", text="Add Point at Cursor", icon="CURSOR"
        )
        layout.operator_menu_enum(
            "hitchpoint.make_point", "kind", text="Make Empty a Point", icon="EMPTY_AXIS"
        )
        layout.operator("hitchpoint.adopt_empties", icon="IMPORT")
        layout.operator("hitchpoint.find_seats", icon="VIEWZOOM")
        layout.operator("hitchpoint.fit_seats", icon="SNAP_FACE")
        layout.separator()
        for kind in (Kind.BODY, Kind.CHARACTER, Kind.GRABBER, Kind.RAIL, Kind.TRAIN):
            layout.operator(f"hitchpoint.make_{kind.lower()}", icon=KINDS[kind].icon)


def _add_entry(self: Menu, context: Context) -> None:
    self.layout.menu("HITCHPOINT_MT_add", icon="SNAP_ON")


def _object_entry(self: Menu, context: Context) -> None:
    self.layout.menu("HITCHPOINT_MT_points")


def _selection_entry(self: Menu, context: Context) -> None:
    self.layout.operator_menu_enum(
        "hitchpoint.points_from_selection", "kind", text="Hitchpoint Points"
    )


def _export_entries(self: Menu, context: Context) -> None:
    # In case their add-ons were enabled after ours.
    gltf.register()
    stock.register()
    self.layout.operator("hitchpoint.export_attachments", text="Hitchpoint Attachments")
    self.layout.operator("hitchpoint.export_godot", text="Hitchpoint Model for Godot (.glb)")
    self.layout.operator("hitchpoint.export_fbx", text="Hitchpoint FBX for Unreal, Unity (.fbx)")
    self.layout.operator("hitchpoint.export_kit", text="Hitchpoint Kit")
    self.layout.operator("hitchpoint.export_scenario", text="Hitchpoint Scenario (.json)")
    self.layout.operator(
        "hitchpoint.export_ride_report", text="Hitchpoint Ride Report (.html, .csv)"
    )


def _import_entry(self: Menu, context: Context) -> None:
    self.layout.operator("hitchpoint.import_attachments", text="Hitchpoint Attachments (.json)")


# Each of Blender's menus, and the function that draws our part of it.
ENTRIES: list[tuple[Any, Callable[[Menu, Context], None]]] = [
    (bpy.types.VIEW3D_MT_add, _add_entry),
    (bpy.types.VIEW3D_MT_object, _object_entry),
    (bpy.types.VIEW3D_MT_edit_mesh, _selection_entry),
    (bpy.types.VIEW3D_MT_pose, _selection_entry),
    (bpy.types.TOPBAR_MT_file_export, _export_entries),
    (bpy.types.TOPBAR_MT_file_import, _import_entry),
]
