"""The operator that writes FBX for Unreal and Unity."""

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Object

from ..addon.exchange.fbx.saving import json_beside, save_fbx
from ..core.errors import RefusedError
from .base import FRESH, SWITCH_MODE
from .on_file import Export


class HITCHPOINT_OT_export_fbx(Export):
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
    use_selection: BoolProperty(
        name="Selected Only",
        description="Only what is selected or under it, and the bodies of selected points",
    )
    collection: StringProperty(name="Collection", description="Only this collection", **FRESH)

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        # A rig's bones and a skin's weights are out of date while they are being edited.
        return SWITCH_MODE if context.mode.startswith("EDIT") else None

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "target")
        if context.space_data.type == "FILE_BROWSER":  # And not a collection's exporter.
            layout.prop(self, "use_selection")

    def run(self, context: Context) -> None:
        path, only = self.path(), self._only(context)
        problems = save_fbx(context.scene, context.view_layer, path, self.target, only)
        self.report({"INFO"}, f"Wrote {path} and {json_beside(path).name}")
        self.warn(problem.message for problem in problems)

    def _only(self, context: Context) -> set[Object] | None:
        if self.collection:
            if self.collection not in bpy.data.collections:
                raise RefusedError(f'there is no collection "{self.collection}"')
            return set(bpy.data.collections[self.collection].all_objects)
        if self.use_selection and not context.selected_objects:
            raise RefusedError("nothing is selected; select a model, or turn off Selected Only")
        return set(context.selected_objects) if self.use_selection else None


class HITCHPOINT_FH_fbx(bpy.types.FileHandler):
    """Makes the export available as a collection's exporter."""

    bl_label = "Hitchpoint FBX"
    bl_export_operator = "hitchpoint.export_fbx"
    bl_file_extensions = ".fbx"
