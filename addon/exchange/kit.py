"""Writes each of a kit's assets by itself, at its own origin."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
from bpy.types import Scene, ViewLayer

from ...core import files
from ...core.errors import FileError, HitchpointError, RefusedError
from ...core.export.attachments import attachments_document
from ...core.export.file_names import file_stems
from ...core.export.godot_project import GodotProject, check_imported, find_project
from ...core.export.godot_settings import left_out
from ...core.scenario.problems import Problem
from ..blender.objects import ancestors
from ..reading.attachments import read_attachments
from ..scene.sampler import Sampler
from .assets import Asset, find_assets
from .fbx.saving import make_fbx
from .gltf.saving import make_glb
from .godot import world_of

MAX_ASSETS = 10_000
_SHARED = ("frame_start", "frame_end", "frame_current", "use_gravity", "gravity")


def export_kit(
    scene: Scene, view_layer: ViewLayer, folder: Path, target: str
) -> tuple[list[str], list[Problem]]:
    """Writes a model and an attachments file for each asset, or else nothing.

    `target` is one of `KIT_TARGETS`. Returns the files' names without their endings, and the problems.
    """
    if folder.exists() and not folder.is_dir():
        raise FileError(f"{folder} is a file; choose a folder")
    root = find_project(folder) if target == "GODOT" else None
    if root:
        check_imported(root, folder)
    project = GodotProject(root) if root else None
    contents: dict[Path, bytes] = {}
    with Sampler(scene, view_layer, []) as sampler:
        sampler.go(scene.frame_start)
        assets, problems = find_assets(scene, view_layer)
        if not assets:
            raise RefusedError(
                "the scene has no assets; make each model a body, or use Mark as Asset on its collection"
            )
        if len(assets) > MAX_ASSETS:
            raise RefusedError(
                f"the scene has {len(assets):,} assets, and the limit is {MAX_ASSETS:,}; split it into "
                "several files"
            )
        stems = file_stems(asset.name for asset in assets)
        with _stage(scene) as stage, sampler.covering():
            for asset, stem in zip(assets, stems, strict=True):
                made, found = _files_of(stage, asset, folder / stem, target)
                contents.update(made)
                if stem != asset.name:
                    found.append(Problem(asset.name, f'its files are called "{stem}"'))
                problems += _of_asset(asset, found)
    if project:
        return stems, problems + project.save(contents, world_of(scene))
    files.make_folder(folder)
    files.write_files(dict(contents.items()))
    if target == "GODOT":
        message = (
            f"{folder} isn't in a Godot project, so the runtime wasn't installed, and seats and "
            "joints will do nothing; export into a project"
        )
        problems.append(Problem("", message))
    return stems, problems


def _of_asset(asset: Asset, problems: list[Problem]) -> Iterator[Problem]:
    for subject, message in dict.fromkeys(problems):
        yield Problem(subject, f'asset "{asset.name}": {message}')


@contextmanager
def _stage(scene: Scene) -> Iterator[Scene]:
    """Yields an empty scene with this one's units and timing, so that an export costs only its asset."""
    with ExitStack() as undo:
        stage = bpy.data.scenes.new(".Hitchpoint Kit")
        undo.callback(bpy.data.scenes.remove, stage)
        for name in _SHARED:
            setattr(stage, name, getattr(scene, name))
        for name in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
            setattr(stage.render, name, getattr(scene.render, name))
        stage.unit_settings.system = scene.unit_settings.system
        stage.unit_settings.scale_length = scene.unit_settings.scale_length
        stage.hitchpoint.rate = scene.hitchpoint.rate
        if window := bpy.context.window:  # The glTF exporter shows its scene there.
            undo.callback(setattr, window, "view_layer", window.view_layer)
            undo.callback(setattr, window, "scene", window.scene)
        yield stage


def _files_of(
    stage: Scene, asset: Asset, stem: Path, target: str
) -> tuple[dict[Path, bytes], list[Problem]]:
    layer, shown = stage.view_layers[0], stage.collection.objects
    for obj in list(shown):
        shown.unlink(obj)
    for obj in {each for own in asset.objects for each in (own, *ancestors(own))}:
        shown.link(obj)
    stage.name = asset.name  # Engines name the model's root after its scene.
    path, beside = (stem.with_name(stem.name + ending) for ending in (".fbx", ".json"))
    try:
        if target in ("UNREAL", "UNITY"):
            return make_fbx(stage, layer, path, target, asset.objects, asset.origin)
        attachments, problems = read_attachments(stage, layer, asset.objects, asset.origin)
        document, clashes = attachments_document(attachments, "GLTF")
        model, more = make_glb(stage, layer, asset.origin, asset.objects)
    except HitchpointError as error:
        raise type(error)(f'asset "{asset.name}": {error}') from error
    problems += [*clashes, *more, *(left_out(attachments) if target == "GODOT" else ())]
    return {
        path.with_suffix(".glb"): model,
        beside: files.readable_json(document).encode(),
    }, problems
