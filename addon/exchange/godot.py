"""Writes a scene into a Godot project, and says what won't behave there as in the preview."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from bpy.types import Object, Scene, ViewLayer

from ...core.errors import FileError
from ...core.export.attachments import listed
from ...core.export.godot_project import GodotProject, check_imported, find_project
from ...core.export.godot_settings import left_out
from ...core.scenario.bodies import WorldSettings
from ...core.scenario.kinds import Kind
from ...core.scenario.problems import Problem
from ..blender.units import Timeline, gravity
from ..reading.attachments import read_attachments
from ..reading.socket_pairs import sockets_of, starting_joints
from ..scene.control import is_simulated, simulated_leader
from ..scene.snapshot import SceneSnapshot
from .fbx.source import chosen_items
from .gltf.saving import has_keyed_visibility, make_glb


def export_godot(
    scene: Scene, view_layer: ViewLayer, path: Path, only: set[Object] | None = None
) -> list[Problem]:
    """Writes a .glb, and the runtime into the project that it is in. Returns the problems found."""
    folder = find_project(path.parent)
    if folder is None:
        raise FileError(
            f"{path.parent} isn't in a Godot project, as neither it nor a folder above it has a "
            "project.godot; make a project in Godot, and export into that"
        )
    check_imported(folder, path.parent)
    project = GodotProject(folder)
    attachments, problems = read_attachments(scene, view_layer, only)
    snapshot = SceneSnapshot(scene, view_layer)
    if only is not None:
        only = {item.outermost.obj for item in chosen_items(snapshot, attachments, only)}
    model, more = make_glb(scene, view_layer, only=only)
    problems += [
        *more,
        *left_out(attachments),
        *_differences(snapshot),
        *_not_carried(snapshot, only),
    ]
    problems += project.save({path: model}, world_of(scene))
    return list(dict.fromkeys(problems))


def world_of(scene: Scene) -> WorldSettings:
    """Returns a scene's rate and gravity."""
    return WorldSettings(rate=Timeline.of(scene).rate, duration=0.0, gravity=gravity(scene))


def _not_carried(snapshot: SceneSnapshot, only: set[Object] | None) -> Iterator[Problem]:
    items = [item for item in snapshot.items.all if only is None or item.outermost.obj in only]
    followers = (item for item in items if item.obj.constraints and not is_simulated(item))
    pairs = (pairs[0] for pairs in starting_joints(sockets_of(snapshot))) if only else ()
    ends = ([end for end in pair if end.item.outermost.obj in (only or ())] for pair in pairs)
    found = {
        "lights and cameras aren't exported, so there is no {}; add them in Godot": [
            item
            for item in items
            if item.obj.type in ("LIGHT", "CAMERA") and item.kind == Kind.NONE
        ],
        "{} will always show, as keys on visibility aren't exported; hide it from code": [
            item for item in items if has_keyed_visibility(item.obj)
        ],
        "{} won't follow what is simulated, as constraints aren't exported; parent it instead": [
            item for item in followers if simulated_leader(item, snapshot.items)
        ],
        "{} will be loose, as what it is joined to isn't selected; select that too": [
            inside[0].body for inside in ends if len(inside) == 1
        ],
    }
    for message, named in found.items():
        if names := [item.name for item in named]:
            yield Problem(names[0], message.replace("{}", listed(names)))


def _differences(snapshot: SceneSnapshot) -> Iterator[Problem]:
    if snapshot.scene.hitchpoint.cues:
        yield Problem(
            "", "cues aren't exported; in the game, the player or your code does those things"
        )
    bodies = snapshot.of_kind(Kind.BODY)
    loose = [body for body in bodies if body.settings.motion == "DYNAMIC"]
    if loose and len({round(body.settings.friction, 3) for body in bodies}) > 1:
        yield Problem(
            loose[0].name,
            "where two frictions differ, Godot uses the smaller and the preview their geometric "
            "mean, so things will slide further; give bodies that rub the same Friction",
        )
    bouncy = [body.name for body in bodies if body.settings.restitution]
    if loose and len(bouncy) > 1:
        yield Problem(
            bouncy[0],
            f"where {listed(bouncy)} meet, Godot adds their bounces and the preview uses the larger; "
            "give only one of each pair a bounce",
        )
