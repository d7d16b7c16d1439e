"""The reader of each kind that has a pose, and reading all that a scene has."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable

from ...core.scenario.bodies import Named
from ...core.scenario.kinds import ACTOR_KINDS, POINT_KINDS, Kind
from ..scene.control import NO_BODY
from ..scene.instances import ObjectInstance
from .bodies import read_body
from .characters import read_character
from .grabbers import read_grabber
from .points import read_point
from .reader import SceneReader
from .seats import read_seat

READERS: dict[Kind, Callable[[SceneReader, ObjectInstance], Named]] = {
    Kind.BODY: read_body,
    Kind.CHARACTER: read_character,
    Kind.SEAT: read_seat,
    Kind.SOCKET: read_point,
    Kind.GRAB: read_point,
    Kind.GRABBER: read_grabber,
}


def read_entities(reader: SceneReader) -> Generator[float, None, None]:
    """Fills `reader.entities` at one frame, with no tracks. Yields between the slow ones."""
    for item in reader.snapshot.of_kind(*ACTOR_KINDS):
        read_into(reader, [item])
        yield 0.0
    read_into(reader, reader.snapshot.of_kind(*POINT_KINDS))
    read_into(reader, reader.snapshot.of_kind(Kind.GRABBER))


def read_into(reader: SceneReader, items: Iterable[ObjectInstance]) -> None:
    """Adds their settings to `reader.entities`. A point with no body is left out, with a warning."""
    for item in items:
        if item.kind in POINT_KINDS and item.actor() is None:
            reader.warn(item, NO_BODY)
        else:
            reader.entities[item] = READERS[item.kind](reader, item)
