"""The one description that every writer works from, and the attachments file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .. import files
from ..errors import InvalidValueError
from ..math.transform import Pose, Vec
from ..scenario.bodies import Point
from ..scenario.grabs import GrabPointSettings
from ..scenario.problems import Problem
from ..scenario.seats import SeatSettings
from ..scenario.sockets import SocketSettings
from ..settings.declaration import read_value
from ..settings.value_types import Text, Vector, WrongValueError, shown, suggestion, within
from .conversion import read_back, tidy, written
from .spaces import SPACES, CoordinateSpace

FORMAT = "hitchpoint.attachments"
LISTS: dict[str, type[Point]] = {
    "sockets": SocketSettings,
    "seats": SeatSettings,
    "grab_points": GrabPointSettings,
}

# A point is listed under its body, with its export name as its `name`.
NOT_WRITTEN = "body", "export_name", "node", "bone"
_COPY_SUFFIX = re.compile(r"(?<=.)\.\d{3,}$")


@dataclass(frozen=True)
class BodyPoints:
    """A body as exports see it. Its points are in its unscaled frame, in metres.

    On a character, each that has a `bone` is in the unscaled frame of that bone's head.
    """

    name: str
    scale: Vec
    points: tuple[Point, ...]
    is_character: bool = False


class BonePoint(NamedTuple):
    """A point that is parented to a bone, with its pose from that bone's head."""

    name: str
    rig: str
    bone: str
    pose: Pose
    export_name: str | None = None


@dataclass(frozen=True)
class Attachments:
    """All the points that an export can write."""

    bodies: Sequence[BodyPoints]
    on_bones: Sequence[BonePoint] = field(default_factory=tuple)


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
    bodies: Sequence[BodyPoints], target: str = "BLENDER"
) -> tuple[dict[str, Any], list[Problem]]:
    """Returns an attachments file's JSON data, in the space called `target`, and its problems."""
    space = SPACES[target]
    problems: list[Problem] = []
    entries: dict[str, list[dict[str, Any]]] = {"bodies": []}
    for body in sorted(bodies, key=lambda body: body.name):
        kept = [point for point in body.points if getattr(point, "persistent", True)]
        names = export_names(kept, body.name, problems)
        kept.sort(key=lambda point: names[point.name])
        scale = tidy(space.scale(body.scale), digits=6)
        entry: dict[str, Any] = {"name": body.name, "scale": scale}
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
    return {**files.header(FORMAT), "space": space.to_dict(), **entries}, problems


def left_on_characters(document: Mapping[str, Any], target: str, instead: str) -> list[Problem]:
    """Returns a warning for each character in a document, for a target that has no place for its points."""
    problems = []
    for character in document.get("characters", ()):
        if names := [point["name"] for key in LISTS for point in character[key]]:
            message = f'{target} leaves out {listed(names)}, on "{character["name"]}"; {instead}'
            problems.append(Problem(character["name"], message))
    return problems


def load_attachments(path: files.FilePath) -> list[BodyPoints]:
    """Reads an attachments file into Blender's axes and metres, whatever space it is in."""
    data = files.read_json(path)
    try:
        data = files.contents(data, FORMAT)
        _check_keys(data, ("space", "bodies", "characters"))
        name = data["space"].get("name") if isinstance(data.get("space"), Mapping) else None
        space = SPACES.get(name.strip().upper()) if isinstance(name, str) else None
        if space is None:
            raise InvalidValueError(
                f"space: name must be one of {', '.join(SPACES)}, not {shown(name)}"
            )
        bodies = [_body(entry, space) for entry in _entries(data, "bodies", required=True)]
        bodies += [_body(entry, space, True) for entry in _entries(data, "characters")]
        _check_unique([body.name for body in bodies], "bodies")
    except InvalidValueError as error:
        raise within(str(path), error) from None
    return bodies


def _check_keys(data: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in data:
        if key not in known:
            raise InvalidValueError(f'unknown key "{key}"{suggestion(key, known)}')


def _check_unique(names: list[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidValueError(f'{count} {what} are called "{name}"; rename all but one')


def _entries(data: Mapping[str, Any], key: str, required: bool = False) -> list[Mapping[str, Any]]:
    entries = data.get(key, None if required else [])
    if not (isinstance(entries, list) and all(isinstance(entry, Mapping) for entry in entries)):
        raise within(key, WrongValueError("a list of objects", entries))
    return entries


def _body(
    entry: Mapping[str, Any], space: CoordinateSpace, is_character: bool = False
) -> BodyPoints:
    noun = "character" if is_character else "body"
    name = read_value(f"a {noun}'s name", Text(), entry.get("name"))
    try:
        _check_keys(entry, ("name", "scale", *LISTS))
        scale = read_value("scale", Vector(""), entry.get("scale", (1, 1, 1)))
        points = tuple(
            _point(cls, each, name, space)
            for key, cls in LISTS.items()
            for each in _entries(entry, key)
        )
        _check_unique([point.name for point in points], "points")
        for point in points:
            point.check_carrier(noun)
    except InvalidValueError as error:
        raise within(f'{noun} "{name}"', error) from None
    return BodyPoints(name, space.inverse().scale(scale), points, is_character)


def _point(cls: type[Point], entry: Mapping[str, Any], body: str, space: CoordinateSpace) -> Point:
    try:
        values = read_back(cls, entry, space)
    except InvalidValueError as error:
        raise within(f"{cls.noun} {shown(entry.get('name'))}", error) from None
    return cls.from_dict({**values, "body": body})
