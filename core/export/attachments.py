"""The attachments file, and the names that points have in it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .. import files
from ..math.transform import Pose, vec
from ..scenario.bodies import Point
from ..scenario.problems import Problem
from ..settings.declaration import Posed
from .conversion import tidy, written
from .loading import read_attachments_file
from .model import FORMAT, LISTS, Attachments, BodyPoints, BonePoint, SocketName
from .spaces import SPACES, CoordinateSpace

__all__ = ["FORMAT", "LISTS", "Attachments", "BodyPoints", "BonePoint"]

# A point is listed under its body, with its export name as its `name`.
NOT_WRITTEN = "body", "export_name", "node", "bone"
GRABBER_NOT_WRITTEN = "track", "local_track"
_COPY_SUFFIX = re.compile(r"(?<=.)\.\d{3,}$")


def plain_name(name: str) -> str:
    """Returns a name without Blender's `.001`."""
    return _COPY_SUFFIX.sub("", name)


def listed(names: Sequence[str]) -> str:
    """Returns the first few of some names, in quotes, for a message."""
    return ", ".join(f'"{name}"' for name in names[:5]) + (" and others" if len(names) > 5 else "")


def export_names(
    points: Iterable[Point | BonePoint], owner: str, problems: list[Problem]
) -> dict[str, str]:
    """Maps points' names to what they are exported as. Two that would clash keep their own, and say so."""
    short = {point.name: point.export_name or plain_name(point.name) for point in points}
    uses = Counter(short.values())
    for name in sorted(name for name, count in uses.items() if count > 1):
        alike = sorted(full for full in short if short[full] == name)
        message = (
            f'{listed(alike)} on "{owner}" would all be called "{name}", so they keep their numbers'
        )
        problems.append(Problem(alike[-1], message + "; rename them"))
    return {full: name if uses[name] == 1 else full for full, name in short.items()}


def attachments_document(
    source: Attachments | Sequence[BodyPoints], target: str = "BLENDER"
) -> tuple[dict[str, Any], list[Problem]]:
    """Returns an attachments file's JSON data, in the space called `target`, and its problems."""
    attachments = source if isinstance(source, Attachments) else Attachments(source)
    space = SPACES[target]
    exported: dict[SocketName, str] = {}
    problems: list[Problem] = []
    entries: dict[str, list[dict[str, Any]]] = {"bodies": []}
    for body in sorted(attachments.bodies, key=lambda body: body.name):
        kept = [point for point in body.points if getattr(point, "persistent", True)]
        names = export_names(kept, body.name, problems)
        kept.sort(key=lambda point: names[point.name])
        scale = tidy(space.scale(body.scale), digits=6)
        exported.update({SocketName(body.name, own): name for own, name in names.items()})
        entry: dict[str, Any] = {"name": body.name, **_pose(body.pose, space), "scale": scale}
        if body.asset:
            entry["asset"] = body.asset._asdict()
        for key, cls in LISTS.items():
            entry[key] = [
                {
                    **written(point, space, NOT_WRITTEN),
                    "name": names[point.name],
                    **({"bone": point.bone} if body.is_character else {}),
                }
                for point in kept
                if isinstance(point, cls)
            ]
        entries.setdefault("characters" if body.is_character else "bodies", []).append(entry)
    entries["grabbers"] = [
        {**written(settings, space, GRABBER_NOT_WRITTEN), "bone": bone}
        for settings, bone in sorted(attachments.grabbers, key=lambda each: each.settings.name)
    ]
    entries["connections"] = [
        {role: {"body": end.body, "socket": exported[end]} for role, end in pair._asdict().items()}
        for pair in sorted(attachments.connections)
    ]
    entries["bone_points"] = _bone_points(attachments.on_bones, space)
    return {**files.header(FORMAT), "space": space.to_dict(), **entries}, problems


def _pose(pose: Pose, space: CoordinateSpace) -> dict[str, object]:
    # Single precision leaves noise in the sixth digit of a place in the world.
    return written(Posed(position=vec(tidy(pose.position, 5)), rotation=pose.rotation), space)


def _bone_points(points: Sequence[BonePoint], space: CoordinateSpace) -> list[dict[str, object]]:
    named = sorted((each.rig, each.export_name or plain_name(each.name), each) for each in points)
    return [
        {"name": name, "rig": rig, "bone": point.bone, **_pose(point.pose, space)}
        for rig, name, point in named
    ]


def left_on_characters(document: Mapping[str, Any], target: str, instead: str) -> list[Problem]:
    """Returns a warning for each character in a document, for a target that has no place for its points."""
    problems = []
    for character in document.get("characters", ()):
        if names := [point["name"] for key in LISTS for point in character[key]]:
            message = f'{target} leaves out {listed(names)}, on "{character["name"]}"; {instead}'
            problems.append(Problem(character["name"], message))
    return problems


def load_attachments(path: files.FilePath) -> list[BodyPoints]:
    """Returns the bodies and characters in an attachments file, in Blender's axes and metres."""
    return list(read_attachments_file(path).attachments.bodies)
