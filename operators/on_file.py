"""What the operators that write and read files share."""

import os
from typing import Any, Literal

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Object
from bpy_extras.io_utils import ExportHelper

from ..core.errors import FileError, RefusedError
from .base import FRESH, Operator


def path_property(
    name: str = "File Path",
    description: str = "The file",
    subtype: Literal["FILE_PATH", "DIR_PATH"] = "FILE_PATH",
) -> object:
    """Returns an operator's property for a path, which may be relative to the .blend file."""
    options: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"}
    return StringProperty(name=name, description=description, subtype=subtype, options=options)


def absolute(path: str) -> str:
    """Returns a path as an artist may type it, made absolute."""
    if path.startswith("//") and not bpy.data.filepath:
        raise FileError(f"{path} is relative to the .blend file; save that first")
    return os.path.abspath(os.path.expanduser(bpy.path.abspath(path)))


class OnFile(Operator):
    """An operator that is given one file."""

    filepath: path_property()
    filter_glob: StringProperty(
        description="The files that are listed",
        default="*.json;*.gml;*.py;*.txt;*.cs;*.gd",
        options={"HIDDEN"},
    )

    def path(self) -> str:
        """Returns `filepath` as an absolute path."""
        if not self.filepath:
            raise FileError("no file was chosen; give a filepath")
        return absolute(self.filepath)


# The stubs say that ExportHelper's `check` and `invoke` return nothing, hence the ignored errors.
class Export(OnFile, ExportHelper):  # type: ignore[misc]
    """An operator that writes one file, and asks for its name."""

    bl_options = set()
    filename_ext = ".json"
    # Blender takes the last base's, which would be ExportHelper's own.
    filepath: path_property()


class PartialExport(Export):
    """An export of the whole scene, of the selection, or of the collection whose exporter it is."""

    use_selection: BoolProperty(
        name="Selected Only",
        description="Only what is selected or under it, and the bodies of selected points",
    )
    collection: StringProperty(name="Collection", description="Only this collection", **FRESH)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        if "target" in self.properties.bl_rna.properties:
            layout.prop(self, "target")
        if context.space_data.type == "FILE_BROWSER":  # And not a collection's exporter.
            layout.prop(self, "use_selection")

    def chosen(self, context: Context) -> set[Object] | None:
        """Returns the objects that were asked for, or None for the whole scene."""
        if self.collection:
            if self.collection not in bpy.data.collections:
                raise RefusedError(f'there is no collection "{self.collection}"')
            return set(bpy.data.collections[self.collection].all_objects)
        if self.use_selection and not context.selected_objects:
            raise RefusedError("nothing is selected; select a body, or turn off Selected Only")
        return set(context.selected_objects) if self.use_selection else None
