"""The extension's modules, once `extension.install` has run."""

import importlib
from typing import Any

from extension import MODULE

bpy: Any = importlib.import_module("bpy")
ops = bpy.ops.hitchpoint


def module(name: str) -> Any:
    return importlib.import_module(f"{MODULE}.{name}")


demos, kit = module("addon.demos"), module("addon.demos.parts")


def start() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
