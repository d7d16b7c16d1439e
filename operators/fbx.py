"""The operator that writes FBX for Unreal and Unity."""

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context

from ..addon.exchange.fbx.saving import json_beside, save_fbx
from .base import SWITCH_MODE
from .on_file import PartialExport


class HITCHPOINT_OT_export_fbx(PartialExport):
    """Write the models with their points and collision shapes as FBX, and the attachments file beside it"""

    bl_idname = "hitchpoint.export_fbx"
    bl_label = "Export FBX"
    filename_ext = ".fbx"

    filter_glob: StringProperty(
        description="The files that are listed", default="*.fbx", options={"HIDDEN"}
    )
    target: EnumProperty(
        name="Target",
        description="The engine that will import it",
        items=[
            ("UNREAL", "Unreal", "A static mesh for each body, with its sockets and collision"),
            ("UNITY", "Unity", "The scene's own tree, with points and shapes for our component"),
        ],
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        # A rig's bones and a skin's weights are out of date while they are being edited.
        return SWITCH_MODE if context.mode.startswith("EDIT") else None

    def run(self, context: Context) -> None:
        path, only = self.path(), self.chosen(context)
        problems = save_fbx(context.scene, context.view_layer, path, self.target, only)
        self.report({"INFO"}, f"Wrote {path} and {json_beside(path).name}")
        self.warn(problem.message for problem in problems)


class HITCHPOINT_FH_fbx(bpy.types.FileHandler):
    """Makes the export available as a collection's exporter."""

    bl_label = "Hitchpoint FBX"
    bl_export_operator = "hitchpoint.export_fbx"
    bl_file_extensions = ".fbx"
