"""What the operators that write and read files share."""

import os
from typing import Any, Literal

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper

from ..core.errors import FileError
from .base import Operator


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
