"""Imports and bakes each glTF file under some folders, and prints how many came through.

Run it with a Python that has `bpy`: python tools/count_imports.py [-v] FOLDER...
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import io
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import extension

OUTCOMES = ("whole", "with a report", "nothing to bake", "failed")
_FRAMES = 48


def try_file(path: Path) -> tuple[str, list[str]]:
    """Returns one of `OUTCOMES`, and all that the import and the bake said."""
    installed = importlib.import_module("installed")
    bpy = installed.bpy
    installed.start()
    bpy.context.scene.frame_end = _FRAMES
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            bpy.ops.import_scene.gltf(filepath=str(path))
            has_bodies = any(obj.hitchpoint.kind == "BODY" for obj in bpy.context.scene.objects)
            if has_bodies:
                installed.ops.bake()
    except RuntimeError as error:
        return "failed", [str(error).strip().splitlines()[-1]]
    start = "Warning: Hitchpoint"
    said = [
        line[len(start) :] for line in printed.getvalue().splitlines() if line.startswith(start)
    ]
    outcome = "nothing to bake" if not has_bodies else "with a report" if said else "whole"
    baked = [f"bake: {message.text}" for message in bpy.context.scene.hitchpoint.messages]
    return outcome, [f"import{line}" for line in said] + baked


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="say what each file gave")
    options = parser.parse_args()
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        extension.install(Path(scratch))
        for folder in options.folders:
            counts = Counter[str]()
            for path in sorted(p for p in folder.rglob("*") if p.suffix in (".gltf", ".glb")):
                outcome, said = try_file(path)
                counts[outcome] += 1
                if options.verbose or outcome == "failed":
                    print(f"{path.name}: {outcome}", *said, sep="\n    ")
            told = ", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES)
            print(f"{folder}: {counts.total()} files: {told}")
            failed += counts["failed"]
    return 1 if failed else 0


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # Blender's module can hang on the way out.
