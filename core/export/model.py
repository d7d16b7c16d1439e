"""The one description of a scene that every writer works from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..math.arrays import Array
from ..math.transform import IDENTITY, Pose, Vec
from ..scenario.bodies import Point
from ..scenario.grabs import GrabberSettings, GrabPointSettings
from ..scenario.seats import SeatSettings
from ..scenario.sockets import SocketSettings

FORMAT = "hitchpoint.attachments"
LISTS: dict[str, type[Point]] = {
    "sockets": SocketSettings,
    "seats": SeatSettings,
    "grab_points": GrabPointSettings,
}


class AssetPart(NamedTuple):
    """What a body in a collection instance is a copy of: the collection's name, and its own there."""

    name: str
    body: str


@dataclass(frozen=True)
class BodyPoints:
    """A body as exports see it. Its points are in its unscaled frame, in metres.

    On a character, each that has a `bone` is in the unscaled frame of that bone's head.
    """

    name: str
    scale: Vec
    points: tuple[Point, ...]
    is_character: bool = False
    pose: Pose = IDENTITY  # In the world.
    asset: AssetPart | None = None
    # With `asset`: the matrix from the world to that asset's own space, in metres. No file has it.
    to_asset: Array | None = field(default=None, compare=False)


class BonePoint(NamedTuple):
    """A point that is parented to a bone, with its pose from that bone's head."""

    name: str
    rig: str
    bone: str
    pose: Pose
    export_name: str | None = None
    rig_unit: float = 1.0  # Metres in one of its rig's own units. No file has it.


class PlacedGrabber(NamedTuple):
    """A grabber, whose pose is from its bone's head, or else on its parent, or else in the world."""

    settings: GrabberSettings
    bone: str | None = None


class SocketName(NamedTuple):
    """A socket's body, and its own `name`."""

    body: str
    socket: str


class ConnectedPair(NamedTuple):
    """Two sockets that start connected. Of two neutrals, `male` is the one that makes the joint."""

    male: SocketName
    female: SocketName


@dataclass(frozen=True)
class Attachments:
    """All that an export can write."""

    bodies: Sequence[BodyPoints]
    on_bones: Sequence[BonePoint] = field(default_factory=tuple)
    grabbers: Sequence[PlacedGrabber] = field(default_factory=tuple)
    connections: Sequence[ConnectedPair] = field(default_factory=tuple)
