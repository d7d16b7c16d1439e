"""Takes the manual's screenshots, by running the scripts in `window/` that act them out."""

from __future__ import annotations

import importlib
import tempfile
from pathlib import Path
from typing import Any

import extension
import window
from environment import ROOT

SCRIPTS = ("tutorial", "gallery", "riding", "kits", "furnishing", "driving", "handling", "coasting")


def main(arguments: list[str]) -> int:
    for name in arguments or SCRIPTS:
        if name not in SCRIPTS:
            print(f"There is no script called {name}. They are: {', '.join(SCRIPTS)}.")
            return 2
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            archive = extension.zip_for_this_platform(extension.build(folder / "dist"))
            output = window.run(ROOT / "tools" / "window" / f"{name}.py", archive, folder)
            if not window.went_well(output):
                print(output)
                return 1
            for picture in sorted(folder.glob("*.png")):
                print(as_jpeg(picture, ROOT / "docs" / "images" / f"{picture.stem}.jpg"))
    return 0


def as_jpeg(source: Path, target: Path) -> Path:
    bpy: Any = importlib.import_module("bpy")
    image = bpy.data.images.load(str(source))
    image.scale(1280, round(1280 * image.size[1] / image.size[0]))
    image.file_format = "JPEG"
    image.save(filepath=str(target), quality=85)
    return target
