"""Operators that write models for a game engine."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event

from ..addon.exchange.godot import export_godot
from ..addon.exchange.kit import export_kit
from ..core.errors import FileError
from ..core.export.attachments import listed
from ..core.export.targets import KIT_TARGETS
from .base import Operator, Result, count
from .on_file import PartialExport, absolute, path_property


class HITCHPOINT_OT_export_godot(PartialExport):
    """Write the scene into a Godot project, with working bodies, joints, seats and grabbers"""

    bl_idname = "hitchpoint.export_godot"
    bl_label = "Export to Godot"
    filename_ext = ".glb"
    needs_object_mode = True

    filter_glob: StringProperty(
        description="The files that are listed", default="*.glb", options={"HIDDEN"}
    )

    def run(self, context: Context) -> None:
        path = Path(self.path())
        if path.is_dir():
            raise FileError(f"{path} is a folder; add a name for the model, such as level.glb")
        if path.suffix.lower() != self.filename_ext:
            path = path.with_name(path.name + self.filename_ext)
        only = self.chosen(context)
        problems = export_godot(context.scene, context.view_layer, path.with_suffix(".glb"), only)
        self.report({"INFO"}, f"Wrote {path.with_suffix('.glb')}")
        self.warn(problem.message for problem in problems)


class HITCHPOINT_OT_export_kit(Operator):
    """Write a model and an attachments file for each asset, at its own origin"""

    bl_idname = "hitchpoint.export_kit"
    bl_label = "Export Kit"
    bl_options = set()
    needs_object_mode = True

    directory: path_property("Folder", "The folder to write into", "DIR_PATH")
    filter_folder: BoolProperty(description="List folders", default=True, options={"HIDDEN"})
    target: EnumProperty(
        name="Target",
        description="What the models are for",
        items=[(key, *texts) for key, texts in KIT_TARGETS.items()],
    )

    def invoke(self, context: Context, event: Event) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(self, "target")

    def run(self, context: Context) -> None:
        if not self.directory:
            raise FileError("no folder was chosen; give a directory")
        folder = Path(absolute(self.directory))
        names, problems = export_kit(context.scene, context.view_layer, folder, self.target)
        self.report({"INFO"}, f"Wrote {count(len(names), 'asset')} to {folder}: {listed(names)}")
        self.warn(problem.message for problem in problems)


class HITCHPOINT_FH_godot(bpy.types.FileHandler):
    """Makes the export available as a collection's exporter."""

    bl_label = "Hitchpoint Godot"
    bl_export_operator = "hitchpoint.export_godot"
    bl_file_extensions = ".glb"
