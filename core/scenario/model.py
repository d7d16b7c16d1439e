"""A whole scenario, and its file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .. import files
from ..errors import InvalidValueError
from ..math.transform import ZERO, Vec, vec
from ..settings.declaration import Nested, Settings, setting, settings_of
from ..settings.value_types import ListOf, WrongValueError, is_list, suggestion, within
from .bodies import BodySettings, EntitySettings, Point, WorldSettings
from .characters import CharacterSettings
from .cues import Cue
from .grabs import GrabberSettings, GrabPointSettings
from .kinds import ENTITY_LISTS
from .limits import check_count, check_recording
from .rails import RailSettings, TrainSettings
from .seats import SeatSettings
from .shapes import MAX_NESTING, NoShape
from .sockets import SocketSettings

FORMAT = "hitchpoint.scenario"


def _list_of(cls: type[Settings], help: str) -> Any:
    return setting((), ListOf(Nested(cls)), help)


@dataclass(frozen=True, kw_only=True)
class Scenario(Settings):
    """Everything to simulate: a world, its entities and their cues. It is checked when made."""

    world: WorldSettings = setting(WorldSettings(), Nested(WorldSettings), "Time and gravity")
    bodies: tuple[BodySettings, ...] = _list_of(BodySettings, "Rigid bodies")
    characters: tuple[CharacterSettings, ...] = _list_of(CharacterSettings, "Those who ride")
    seats: tuple[SeatSettings, ...] = _list_of(SeatSettings, "Places for one rider each")
    sockets: tuple[SocketSettings, ...] = _list_of(SocketSettings, "Points that snap together")
    grab_points: tuple[GrabPointSettings, ...] = _list_of(GrabPointSettings, "Where to take hold")
    grabbers: tuple[GrabberSettings, ...] = _list_of(GrabberSettings, "Hands that pick things up")
    cues: tuple[Cue, ...] = _list_of(Cue, "What happens when; in this order within a tick")
    rails: tuple[RailSettings, ...] = _list_of(RailSettings, "Curves that trains run on")
    trains: tuple[TrainSettings, ...] = _list_of(TrainSettings, "Cars that run along a rail")

    @classmethod
    def of(
        cls, world: WorldSettings, entities: Iterable[EntitySettings], cues: Iterable[Cue]
    ) -> Self:
        """Makes a scenario from entities of any kind, each of which goes in its own list."""
        entities = list(entities)
        lists: dict[str, Any] = {
            key: [entity for entity in entities if isinstance(entity, settings_class)]
            for key, settings_class in ENTITY_LISTS.items()
        }
        return cls(world=world, cues=tuple(cues), **lists)

    def entities(self) -> Iterator[EntitySettings]:
        """Yields the settings of every entity, in an order in which they can be made."""
        parents = {body.name: body.parent for body in self.bodies}
        yield from sorted(self.bodies, key=lambda body: _depth(body.name, parents))
        for key in list(ENTITY_LISTS)[1:]:
            yield from getattr(self, key)

    def vehicle(self, name: str) -> set[str]:
        """Returns the name of a body and, if it has no shape, those of the bodies that carry it."""
        bodies = {body.name: body for body in self.bodies}
        names = {name}
        while (body := bodies.get(name)) and body.parent and isinstance(body.shape, NoShape):
            names.add(name := body.parent)
        return names

    def rail_of(self, train: TrainSettings) -> RailSettings:
        """Returns the rail that one of its trains runs on."""
        return next(rail for rail in self.rails if rail.name == train.rail)

    def differs_only_in_cues(self, other: Scenario) -> bool:
        """Returns whether another scenario has the same world and entities, whatever its cues."""
        return all(getattr(self, key) == getattr(other, key) for key in ("world", *ENTITY_LISTS))

    def center(self) -> Vec:
        """Returns the median position (m) of what the engine moves, where it should be most precise."""
        free: list[CharacterSettings | BodySettings] = [*self.characters]
        free += [body for body in self.bodies if body.motion == "dynamic"]
        positions = [each.track.positions[0] if each.track else each.position for each in free]
        positions = positions or [body.position for body in self.bodies]
        return vec(np.median(positions, axis=0)) if positions else ZERO

    def _check(self) -> None:
        nouns: dict[str, str] = {}
        for entity in self.entities():
            if entity.name in nouns:
                raise InvalidValueError(
                    f'{entity.noun} "{entity.name}": name is already used by a '
                    f"{nouns[entity.name]}; every name must be unique"
                )
            nouns[entity.name] = entity.noun
        for entity in self.entities():
            check_references(f'{entity.noun} "{entity.name}"', entity, nouns)
            if isinstance(entity, Point):
                entity.check_carrier(nouns[entity.body])
        for number, cue in enumerate(self.cues, 1):
            check_references(f"cue {number} ({cue.do} at {cue.time:g} s)", cue, nouns)
        motions: dict[object, str] = {body.name: body.motion for body in self.bodies}
        for grabber in self.grabbers:
            grabber.check_fit(self.world.rate, motions.get(grabber.attach_to.body))
            grabber.check_parent(nouns.get(grabber.parent or ""))
        self._check_trains()
        for key in (*ENTITY_LISTS, "cues"):
            check_count(key, len(getattr(self, key)))
        movers = len(self.characters) + sum(body.motion != "static" for body in self.bodies)
        check_recording(movers, self.world.last_tick)
        pieces = (piece for body in self.bodies for piece, _ in body.shape.pieces())
        check_count("triangles", sum(len(getattr(piece, "triangles", ())) for piece in pieces))

    def _check_trains(self) -> None:
        bodies, taken = {body.name: body for body in self.bodies}, dict[str, str]()
        for train in self.trains:
            train.check_rail(self.rail_of(train))
            for car in train.cars:
                train.check_car(bodies[car], taken.get(car))
                taken[car] = train.name

    @classmethod
    def _completed(cls, values: dict[str, Any]) -> dict[str, Any]:
        # Read here, so that a message starts with the entity's name and not its place in a list.
        for key, value in values.items():
            value_type = settings_of(cls)[key].value_type
            if isinstance(value_type, ListOf) and isinstance(value_type.item, Nested):
                if not is_list(value):
                    raise within(key, WrongValueError("a list", value))
                check_count(key, len(value))
                values[key] = [
                    _entry(value_type.item, item, f"{key}: item {number}")
                    for number, item in enumerate(value, 1)
                ]
            elif isinstance(value_type, Nested) and isinstance(value, Mapping):
                values[key] = value_type.read(value)
        return values

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Makes a scenario from the contents of its file. In code, the header may be left out."""
        if isinstance(data, Mapping) and "format" not in data and "version" not in data:
            return super().from_dict(data)
        return super().from_dict(files.contents(data, FORMAT))

    def to_dict(self) -> dict[str, Any]:
        """Returns the contents of the scenario's file, with its header."""
        return {**files.header(FORMAT), **super().to_dict()}

    @classmethod
    def load(cls, path: files.FilePath) -> Self:
        """Reads a scenario file. Raises a `FileError` or an `InvalidValueError` that names the file."""
        data = files.read_json(path)
        try:
            return cls.from_dict(files.contents(data, FORMAT))
        except InvalidValueError as error:
            raise within(str(path), error) from None

    def save(self, path: files.FilePath) -> None:
        """Writes the scenario as a JSON file, whole or not at all."""
        files.write_text(path, files.readable_json(self.to_dict()))


def _entry(value_type: Nested, item: object, position: str) -> Settings:
    try:
        return value_type.read(item)
    except InvalidValueError as error:
        if not isinstance(item, Mapping):
            raise within(position, error) from None
        if value_type.cls is Cue and isinstance(item.get("subject"), str):
            raise within(f'{position} (for "{item["subject"]}")', error) from None
        if isinstance(item.get("name"), str) and item["name"]:
            raise
        raise within(position, error) from None


def check_references(label: str, settings: Settings, nouns: Mapping[str, str]) -> None:
    """Checks that every name in `settings` is in `nouns`, as an entity of a kind that it allows."""
    for field, name, allowed in settings.references():
        if nouns.get(name) in allowed:
            continue
        wanted = " or ".join(allowed)
        if name in nouns:
            problem = f'"{name}" is a {nouns[name]}'
        else:
            fitting = [other for other, noun in nouns.items() if noun in allowed]
            problem = f'there is no "{name}"{suggestion(name, fitting)}'
        raise InvalidValueError(f"{label}: {field} must name a {wanted}, but {problem}")


def _depth(name: str, parents: Mapping[str, str | None]) -> int:
    depth, above = 0, parents[name]
    while above is not None:
        depth, above = depth + 1, parents.get(above)
        if depth > MAX_NESTING:
            raise InvalidValueError(
                f'body "{name}": its parents go round in a circle, or over {MAX_NESTING} deep'
            )
    return depth
