"""Writing a scene as an FBX file for an engine, with its attachments file beside it."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path

import bpy
from bpy.types import Object, Scene, ViewLayer

from ....core import files
from ....core.errors import FileError, InvalidValueError, RefusedError
from ....core.export.attachments import attachments_document
from ....core.export.left_out import only_frames
from ....core.math.transform import IDENTITY, Pose
from ....core.scenario.problems import Problem
from ...blender.units import Timeline
from ...blender.unkeyed import UnkeyedValues
from ...reading.attachments import read_attachments
from ...scene.control import NO_BODY
from ...scene.sampler import Sampler
from ...scene.snapshot import SceneSnapshot
from . import takes
from .document import Y_UP, Z_UP, fbx_bytes
from .source import Source, chosen_items
from .unity import UnityNodes
from .unreal import UnrealNodes

_TARGETS = {"UNREAL": (UnrealNodes, Z_UP), "UNITY": (UnityNodes, Y_UP)}


def json_beside(path: files.FilePath) -> Path:
    """Returns the path of the attachments file that goes with an FBX file."""
    stem, ending = os.path.splitext(path)
    if ending.lower() == ".json":
        raise FileError(f"{path} is the name of the file written beside it; end it with .fbx")
    return Path((stem if ending.lower() == ".fbx" else os.fspath(path)) + ".json")


def save_fbx(
    scene: Scene,
    view_layer: ViewLayer,
    path: files.FilePath,
    target: str,
    only: Collection[Object] | None = None,
) -> list[Problem]:
    """Writes the authored scene for `UNREAL` or `UNITY`, and returns what the files couldn't carry.

    With `only`, they have just those objects, what is under them, and the bodies of those that are
    points. Both files are written, or neither.
    """
    # The first evaluation of another scene wipes what isn't keyed on the objects that it shares.
    unkeyed = None if scene == bpy.context.scene else UnkeyedValues()
    try:
        contents, problems = make_fbx(scene, view_layer, Path(path), target, only)
    finally:
        if unkeyed:
            unkeyed.restore()
    files.write_files(dict(contents.items()))
    return problems


def make_fbx(
    scene: Scene,
    view_layer: ViewLayer,
    path: Path,
    target: str,
    only: Collection[Object] | None = None,
    origin: Pose = IDENTITY,
) -> tuple[dict[Path, bytes], list[Problem]]:
    """Returns the contents of the two files that `save_fbx` writes, measured from `origin`."""
    if target not in _TARGETS:
        raise InvalidValueError(f'target must be UNREAL or UNITY, not "{target}"')
    layout, axes = _TARGETS[target]
    beside = json_beside(path)
    only = None if only is None else set(only)
    attachments, problems = read_attachments(scene, view_layer, only, origin)
    # A point on a bone needs no body here.
    on_bones = {point.name for point in attachments.on_bones}
    problems = [p for p in problems if not (p.subject in on_bones and p.message.endswith(NO_BODY))]
    document, clashes = attachments_document(attachments, target)
    snapshot, timeline = SceneSnapshot(scene, view_layer), Timeline.of(scene)
    items = chosen_items(snapshot, attachments, only)
    needed = [each for item in items for each in (item, *item.ancestors())]
    with Sampler(scene, view_layer, needed, origin=origin) as sampler:
        sampler.go(timeline.first)
        source = Source(snapshot, sampler, items)
        nodes = layout(source, attachments).build()
        take = takes.sampled_take(source, nodes)
        takes.report_left_out(source, nodes)
    if not (nodes or attachments.bodies):
        where = f'the scene "{scene.name}"' if only is None else "what was chosen"
        raise RefusedError(f"{where} has no model to export; add one, or tick its collection")
    folder = os.path.dirname(os.path.abspath(path))
    content, missing = fbx_bytes(nodes, take, axes, timeline.fps, folder)
    contents = {path: content, beside: files.readable_json(document).encode()}
    settings = only_frames(attachments, "the FBX", f"they are in {beside.name}")
    return contents, [*problems, *clashes, *source.problems, *missing, *settings]
