"""What the operators that write and read files share."""

import os
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper

from ..core.errors import FileError
from .base import Operator


def _path_property() -> object:
    options: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"}
    return StringProperty(
        name="File Path", description="The file", subtype="FILE_PATH", options=options
    )


class OnFile(Operator):
    """An operator that is given one file."""

    filepath: _path_property()
    filter_glob: StringProperty(
        description="The files that are listed",
        default="*.json;*.gml;*.py;*.txt;*.cs;*.gd",
        options={"HIDDEN"},
    )

    def path(self) -> str:
        """Returns `filepath` as an absolute path."""
        if not self.filepath:
            raise FileError("no file was chosen; give a filepath")
        if self.filepath.startswith("//") and not bpy.data.filepath:
            raise FileError(f"{self.filepath} is relative to the .blend file; save that first")
        return os.path.abspath(os.path.expanduser(bpy.path.abspath(self.filepath)))


# The stubs say that ExportHelper's `check` and `invoke` return nothing, hence the ignored errors.
class Export(OnFile, ExportHelper):  # type: ignore[misc]
    """An operator that writes one file, and asks for its name."""

    bl_options = set()
    filename_ext = ".json"
    # Blender takes the last base's, which would be ExportHelper's own.
    filepath: _path_property()
