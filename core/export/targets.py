"""Everything that attachment data can be exported as."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .. import files
from ..errors import FileError
from ..scenario.problems import Problem
from . import gamemaker, godot, unreal
from .attachments import Attachments, attachments_document
from .templates import template

Output = tuple[str, list[Problem]]


@dataclass(frozen=True)
class ExportTarget:
    """One choice in Export Attachments, and how its file is written."""

    label: str
    help: str
    suffix: str
    write: Callable[[Attachments], Output]
    # Other files that it needs beside it, by name.
    companions: Callable[[], dict[str, str]] = dict
    holds_points: bool = True


def _json(space: str, attachments: Attachments) -> Output:
    document, problems = attachments_document(attachments, space)
    return files.readable_json(document), problems


def _json_target(space: str, label: str, help: str) -> tuple[str, ExportTarget]:
    return space, ExportTarget(f"JSON for {label}", help, ".json", functools.partial(_json, space))


# .blend files store a collection exporter's target by its place here: only append.
TARGETS = dict(
    [
        _json_target("BLENDER", "Blender", "Right-handed, Z up, metres"),
        _json_target("GLTF", "glTF, Godot", "Right-handed, Y up, metres"),
        _json_target("UNITY", "Unity", "Left-handed, Y up, metres"),
        _json_target("UNREAL", "Unreal", "Left-handed, Z up, centimetres"),
    ],
    GAMEMAKER=ExportTarget(
        "GameMaker Script", "Creates the sockets and seats with Jolt", ".gml", gamemaker.script
    ),
    UNREAL_SCRIPT=ExportTarget(
        "Unreal Editor Script", "Creates or updates sockets on static meshes", ".py", unreal.script
    ),
    UNREAL_BONES=ExportTarget(
        "Unreal Bone Sockets", "Text to paste into a skeleton's tree", ".txt", unreal.bone_sockets
    ),
    UNITY_COMPONENT=ExportTarget(
        "Unity Component",
        "Builds the points from the JSON for Unity",
        ".cs",
        lambda _: (template("HitchpointPoints.cs.txt"), []),
        holds_points=False,
    ),
    GODOT_SCRIPT=ExportTarget(
        "Godot Import Script",
        "Turns the points in a glTF file into typed nodes",
        ".gd",
        lambda _: (godot.import_script(), []),
        godot.node_types,
        holds_points=False,
    ),
)

# What a kit's models can be written for, with each one's label and help.
KIT_TARGETS = {
    "GODOT": (
        "Godot",
        "A .glb for each asset, and the runtime in the project that the folder is in",
    ),
    "GLTF": ("glTF", "A .glb for each asset"),
    "UNREAL": ("Unreal", "An .fbx for each asset, with sockets and collision meshes"),
    "UNITY": ("Unity", "An .fbx for each asset, with points and collision meshes"),
}


def export(attachments: Attachments, path: files.FilePath, target: str) -> list[Problem]:
    """Writes the file for one of `TARGETS`, with its companions, and returns the problems found."""
    chosen = TARGETS[target]
    text, problems = chosen.write(attachments)
    companions = chosen.companions()
    if Path(path).name.lower() in companions:  # Windows and macOS ignore case.
        raise FileError(
            f"{Path(path).name} is the name of a file written beside it; choose another"
        )
    beside = {Path(path).with_name(name): content for name, content in companions.items()}
    files.write_texts(dict([(path, text), *beside.items()]))
    return problems
