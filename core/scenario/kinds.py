"""The kinds of entity, and the one table that describes them."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from .bodies import BodySettings, EntitySettings, Point
from .characters import CharacterSettings
from .grabs import GrabberSettings, GrabPointSettings
from .rails import RailSettings, TrainSettings
from .seats import SeatSettings
from .sockets import SocketSettings

_X, _Y, _Z = range(3)


class Kind(StrEnum):
    """What an object is to Hitchpoint. .blend files store a kind's place here: only append."""

    NONE = "NONE"
    BODY = "BODY"
    CHARACTER = "CHARACTER"
    SEAT = "SEAT"
    SOCKET = "SOCKET"
    GRAB = "GRAB"
    GRABBER = "GRABBER"
    RAIL = "RAIL"
    TRAIN = "TRAIN"

    @property
    def noun(self) -> str:
        """What messages call it, such as "grab point"."""
        return KINDS[self].settings.noun if self in KINDS else "object"


class KindInfo(NamedTuple):
    """A row of `KINDS`."""

    settings: type[EntitySettings]
    list_name: str  # Its list in a scenario.
    limit: int  # The most that a scenario may have.
    icon: str
    description: str
    # Under a mirror or a shear, the first axis is kept as it is drawn, and the second as nearly as can be.
    axes: tuple[int, int] = _Y, _Z


# In an order in which they can be made: each may name only kinds above it, and its own.
KINDS = {
    Kind.BODY: KindInfo(
        BodySettings, "bodies", 100_000, "RIGID_BODY", "Something solid, that can carry points"
    ),
    Kind.CHARACTER: KindInfo(
        CharacterSettings, "characters", 10_000, "OUTLINER_OB_ARMATURE",
        "Someone who stands, falls and rides",
    ),
    Kind.SEAT: KindInfo(
        SeatSettings, "seats", 1_000_000, "CON_FLOOR", "Where a rider's hips rest, facing -Y"
    ),
    Kind.SOCKET: KindInfo(
        SocketSettings, "sockets", 1_000_000, "PLUGIN",
        "Snaps to a matching socket; +Z is forward", (_Z, _Y),
    ),
    Kind.GRAB: KindInfo(
        GrabPointSettings, "grab_points", 1_000_000, "PINNED",
        "Where a grabber takes hold, coming along +X", (_X, _Z),
    ),
    Kind.GRABBER: KindInfo(
        GrabberSettings, "grabbers", 10_000, "VIEW_PAN",
        "Picks up what its +X points at; a camera, what it looks at", (_X, _Z),
    ),
    Kind.RAIL: KindInfo(RailSettings, "rails", 1000, "CURVE_DATA", "A curve that trains run on"),
    Kind.TRAIN: KindInfo(
        TrainSettings, "trains", 1000, "CON_FOLLOWPATH", "Cars that run along a rail as one"
    ),
}  # fmt: skip
KIND_OF_NOUN = {kind.noun: kind for kind in KINDS}
# Those that are fixed to a body, and exported with it.
POINT_KINDS = tuple(kind for kind, info in KINDS.items() if issubclass(info.settings, Point))
# Those that have geometry, and that the preview moves.
ACTOR_KINDS = Kind.BODY, Kind.CHARACTER
# Those that only a simulation has, and no export.
RAILWAY_KINDS = Kind.RAIL, Kind.TRAIN
ENTITY_LISTS = {info.list_name: info.settings for info in KINDS.values()}
