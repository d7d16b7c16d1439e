"""Reads an attachments file, whatever space it is in, into Blender's axes and metres."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from .. import files
from ..errors import InvalidValueError
from ..math.transform import Pose
from ..scenario.bodies import Point
from ..scenario.grabs import GrabberSettings
from ..scenario.limits import MOST
from ..settings.declaration import Posed, Settings, read_value
from ..settings.value_types import Text, Vector, WrongValueError, shown, suggestion, within
from .conversion import read_back
from .model import (
    FORMAT,
    LISTS,
    AssetPart,
    Attachments,
    BodyPoints,
    BonePoint,
    ConnectedPair,
    PlacedGrabber,
    SocketName,
)
from .spaces import SPACES, CoordinateSpace

_Entry = Mapping[str, object]
_Settings = TypeVar("_Settings", bound=Settings)
_POSE = "position", "rotation", "rotation_euler"
_LAYOUT = "grabbers", "connections", "bone_points"


class AttachmentsFile(NamedTuple):
    """What a file holds. One from version 0.1 has no layout: poses, grabbers, connections or bone points."""

    attachments: Attachments
    space: str
    has_layout: bool


def read_attachments_file(path: files.FilePath) -> AttachmentsFile:
    """Returns a file's checked contents."""
    data = files.read_json(path)
    try:
        data = files.contents(data, FORMAT)
        _check_keys(data, ("space", "bodies", "characters", *_LAYOUT))
        name = data["space"].get("name") if isinstance(data.get("space"), Mapping) else None
        space = SPACES.get(name.strip().upper()) if isinstance(name, str) else None
        if space is None:
            raise InvalidValueError(
                f"space: name must be one of {', '.join(SPACES)}, not {shown(name)}"
            )
        bodies = [_body(entry, space) for entry in _entries(data, "bodies", required=True)]
        bodies += [_body(entry, space, True) for entry in _entries(data, "characters")]
        _check_unique([body.name for body in bodies], "bodies")
        grabbers = [_grabber(entry, space) for entry in _entries(data, "grabbers")]
        _check_unique([each.settings.name for each in grabbers], "grabbers")
        on_bones = [_bone_point(entry, space) for entry in _entries(data, "bone_points")]
        connections = [_connection(entry) for entry in _entries(data, "connections")]
    except InvalidValueError as error:
        raise within(str(path), error) from None
    sockets = {SocketName(body.name, point.name) for body in bodies for point in body.points}
    # Someone who deletes a socket from the file needn't look for its connection too.
    connections = [pair for pair in connections if sockets.issuperset(pair)]
    attachments = Attachments(bodies, on_bones, grabbers, connections)
    return AttachmentsFile(attachments, space.name, any(key in data for key in _LAYOUT))


def _check_keys(data: _Entry, known: Sequence[str]) -> None:
    for key in data:
        if key not in known:
            raise InvalidValueError(f'unknown key "{key}"{suggestion(key, known)}')


def _check_unique(names: list[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidValueError(f'{count} {what} are called "{name}"; rename all but one')


def _entries(data: _Entry, key: str, required: bool = False) -> list[_Entry]:
    entries = data.get(key, None if required else [])
    if not (isinstance(entries, list) and all(isinstance(entry, Mapping) for entry in entries)):
        raise within(key, WrongValueError("a list of objects", entries))
    if key in _LAYOUT and len(entries) > (most := MOST.get(key, MOST["sockets"])):
        raise InvalidValueError(
            f"there are {len(entries):,} {key}, and the limit is {most:,}; split the file"
        )
    return entries


def _texts(entry: object, label: str, keys: Sequence[str], more: Sequence[str] = ()) -> list[str]:
    """Returns the text under each of `keys`, in an object that may have `more` keys too."""
    try:
        if not isinstance(entry, Mapping):
            raise WrongValueError(f"an object with {' and '.join(keys)}", entry)
        _check_keys(entry, (*keys, *more))
        return [read_value(key, Text(), entry.get(key)) for key in keys]
    except InvalidValueError as error:
        raise within(label, error) from None


def _pose(entry: _Entry, space: CoordinateSpace) -> Pose:
    given = {key: entry[key] for key in _POSE if key in entry}
    return Posed.from_dict(read_back(Posed, given, space)).pose


def _body(entry: _Entry, space: CoordinateSpace, is_character: bool = False) -> BodyPoints:
    noun = "character" if is_character else "body"
    name = read_value(f"a {noun}'s name", Text(), entry.get("name"))
    try:
        _check_keys(entry, ("name", *_POSE, "scale", "asset", *LISTS))
        scale = read_value("scale", Vector(""), entry.get("scale", (1, 1, 1)))
        points: tuple[Point, ...] = tuple(
            _settings(cls, {**each, "body": name}, space)
            for key, cls in LISTS.items()
            for each in _entries(entry, key)
        )
        _check_unique([point.name for point in points], "points")
        for point in points:
            point.check_carrier(noun)
        asset = entry.get("asset")
        part = None if asset is None else AssetPart(*_texts(asset, "asset", AssetPart._fields))
        pose = _pose(entry, space)
    except InvalidValueError as error:
        raise within(f'{noun} "{name}"', error) from None
    return BodyPoints(name, space.inverse().scale(scale), points, is_character, pose, part)


def _settings(cls: type[_Settings], entry: _Entry, space: CoordinateSpace) -> _Settings:
    try:
        values = read_back(cls, entry, space)
    except InvalidValueError as error:
        raise within(f"{cls.noun} {shown(entry.get('name'))}", error) from None
    return cls.from_dict(values)


def _grabber(entry: _Entry, space: CoordinateSpace) -> PlacedGrabber:
    values = dict(entry)
    bone = values.pop("bone", None)
    settings = _settings(GrabberSettings, values, space)
    if bone is None:
        return PlacedGrabber(settings)
    return PlacedGrabber(settings, read_value(f'grabber "{settings.name}": bone', Text(), bone))


def _bone_point(entry: _Entry, space: CoordinateSpace) -> BonePoint:
    name, rig, bone = _texts(entry, "bone_points", ("name", "rig", "bone"), _POSE)
    try:
        return BonePoint(name, rig, bone, _pose(entry, space), name)
    except InvalidValueError as error:
        raise within(f'bone point "{name}"', error) from None


def _connection(entry: _Entry) -> ConnectedPair:
    _check_keys(entry, ConnectedPair._fields)
    male, female = (
        SocketName(*_texts(entry.get(role), f"connections: {role}", SocketName._fields))
        for role in ConnectedPair._fields
    )
    return ConnectedPair(male, female)
