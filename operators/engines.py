"""Operators that write models for a game engine."""

from pathlib import Path

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ..addon.exchange.godot import export_godot
from ..core.errors import FileError, RefusedError
from .on_file import Export


class HITCHPOINT_OT_export_godot(Export):
    """Write the scene into a Godot project, with working bodies, joints, seats and grabbers"""

    bl_idname = "hitchpoint.export_godot"
    bl_label = "Export to Godot"
    filename_ext = ".glb"
    needs_object_mode = True

    filter_glob: StringProperty(
        description="The files that are listed", default="*.glb", options={"HIDDEN"}
    )
    use_selection: BoolProperty(
        name="Selected Only", description="Only the selected objects, and what is under them"
    )

    def run(self, context: Context) -> None:
        path = Path(self.path())
        if path.is_dir():
            raise FileError(f"{path} is a folder; add a name for the model, such as level.glb")
        if path.suffix.lower() != self.filename_ext:
            path = path.with_name(path.name + self.filename_ext)
        only = None
        if self.use_selection:
            if not context.selected_objects:
                raise RefusedError("nothing is selected; select a model, or turn off Selected Only")
            only = {o for obj in context.selected_objects for o in (obj, *obj.children_recursive)}
        problems = export_godot(context.scene, context.view_layer, path.with_suffix(".glb"), only)
        self.report({"INFO"}, f"Wrote {path.with_suffix('.glb')}")
        self.warn(problem.message for problem in problems)
