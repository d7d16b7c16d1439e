"""The live world and its fixed step: who runs when."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

from ..errors import EngineError, InvalidValueError
from ..math.transform import Vec
from ..physics.engine import guarded
from ..recording.events import Event
from ..scenario.bodies import MAX_TICKS, BodySettings, Named, WorldSettings
from ..scenario.characters import CharacterSettings
from ..scenario.grabs import GrabberSettings, GrabPointSettings
from ..scenario.problems import Problem
from ..scenario.seats import SeatSettings
from ..scenario.sockets import SocketSettings
from ..settings.declaration import read_value
from ..settings.value_types import Number, Vector
from .bodies.body import Body
from .bodies.carried import CarriedBody
from .characters.character import Character
from .diagnostics import Diagnostics
from .entities.entity import Entity, Signal, SimulationContext
from .grabs.grabber import Grabber, GrabPoint, Hands
from .seats.approach import AutoEntry, nearest_seat
from .seats.seat import Seat
from .sockets.matcher import Matcher
from .sockets.socket import Connection, Socket

S = TypeVar("S", bound=Named)
T = TypeVar("T", bound=Entity)
Given: TypeAlias = "S | Mapping[str, Any] | str | None"


class World:
    """Takes `rate` and `gravity`, and a `center` near which the engine is most precise.

    Each `add_` method takes a name, a settings object or a scenario file's entry, and then any of
    the file's keys. Where the file has a name, the live object will do.
    """

    def __init__(
        self,
        settings: WorldSettings | Mapping[str, Any] | None = None,
        *,
        center: Vec | None = None,
        **fields: Any,
    ) -> None:
        self._context = SimulationContext(WorldSettings.merged(settings, fields))
        if center is not None:
            self._context.physics.centre_on(read_value("center", Vector(), center))
        self._bodies: list[Body] = []
        self._kinematic: list[Body] = []
        self._characters: list[Character] = []
        self._seats: list[Seat] = []
        self._matcher = Matcher(self._context)
        self._hands, self._auto_entry = Hands(), AutoEntry()
        self._grabbers: list[Grabber] = []
        self._diagnostics = Diagnostics(self._context)
        self._failure: EngineError | None = None

    @property
    def settings(self) -> WorldSettings:
        return self._context.settings

    @property
    def tick(self) -> int:
        return self._context.tick

    @property
    def time(self) -> float:
        return self._context.time

    @property
    def events(self) -> list[Event]:
        """All so far, oldest first. A long-running program may clear it."""
        return self._context.events

    @property
    def on_event(self) -> Signal[Event]:
        return self._context.on_event

    @property
    def bodies(self) -> list[Body]:
        return _living(self._bodies)

    @property
    def characters(self) -> list[Character]:
        return _living(self._characters)

    @property
    def seats(self) -> list[Seat]:
        return _living(self._seats)

    @property
    def sockets(self) -> list[Socket]:
        return _living(self._matcher.sockets)

    @property
    def connections(self) -> list[Connection]:
        self._matcher.start()
        return list(self._matcher.connections.values())

    @property
    def grabbers(self) -> list[Grabber]:
        return _living(self._grabbers)

    @property
    def problems(self) -> list[Problem]:
        """What has turned out, while running, to be probably a mistake."""
        return list(self._context.problems.values())

    def __getitem__(self, name: str) -> Any:
        return self._context.find(name, Entity, "world")

    def add_body(self, settings: Given[BodySettings] = None, /, **fields: Any) -> Body:
        chosen = self._settings(BodySettings, settings, fields)
        body = (CarriedBody if chosen.parent else Body)(self._context, chosen)
        self._bodies.append(body)
        self._diagnostics.add(body.rigid_body)
        if body.motion == "kinematic":
            self._kinematic.append(body)
        return body

    def add_character(
        self, settings: Given[CharacterSettings] = None, /, **fields: Any
    ) -> Character:
        chosen = self._settings(CharacterSettings, settings, fields)
        self._characters.append(Character(self._context, chosen))
        return self._characters[-1]

    def add_seat(self, settings: Given[SeatSettings] = None, /, **fields: Any) -> Seat:
        chosen = self._settings(SeatSettings, settings, fields)
        self._seats.append(
            Seat(self._context, chosen, functools.partial(getattr, self, "characters"))
        )
        self._auto_entry.seats += self._seats[-1:] * chosen.auto_enter
        return self._seats[-1]

    def add_socket(self, settings: Given[SocketSettings] = None, /, **fields: Any) -> Socket:
        return Socket(
            self._context, self._settings(SocketSettings, settings, fields), self._matcher
        )

    def add_grab_point(
        self, settings: Given[GrabPointSettings] = None, /, **fields: Any
    ) -> GrabPoint:
        point = GrabPoint(self._context, self._settings(GrabPointSettings, settings, fields))
        self._hands.points.setdefault(point.body, []).append(point)
        return point

    def add_grabber(self, settings: Given[GrabberSettings] = None, /, **fields: Any) -> Grabber:
        chosen = self._settings(GrabberSettings, settings, fields)
        self._grabbers.append(Grabber(self._context, chosen, self._hands))
        return self._grabbers[-1]

    def finish(self) -> None:
        """Ends a run: pairs of sockets that are still waiting report their `near_miss`."""
        with self._context.operation():
            self._matcher.finish()
            self._diagnostics.look()

    def nearest_seat(self, character: Character | str) -> Seat:
        """The nearest seat that the character could enter from where it is."""
        return nearest_seat(self.seats, self._context.find(character, Character, "character"))

    def step(self, ticks: int = 1) -> None:
        for _ in range(int(read_value("ticks", Number(0, MAX_TICKS, whole=True), ticks))):
            if self._failure:
                raise EngineError(f"this world can't go on, since {self._failure}")
            with self._context.operation():
                try:
                    with guarded("stepping"):
                        self._advance()
                except EngineError as error:
                    self._failure, error.time = error, self.time
                    raise

    def _advance(self) -> None:
        context = self._context
        self._kinematic, self._characters = _living(self._kinematic), self.characters
        self._matcher.start()
        self._matcher.pull()
        for character in self._characters:
            character._prepare()
        grabbers = self._grabbers = self.grabbers
        for grabber in grabbers:
            grabber._prepare()
        context.tick += 1
        for body in self._kinematic:
            body._drive()
        for grabber in grabbers:
            grabber._pull()
        context.physics.step(context.time)
        for body in self._kinematic:
            if isinstance(body, CarriedBody):
                body._catch_up()
        self._matcher.advance()
        for character in self._characters:
            character._advance()
        for grabber in grabbers:
            grabber._advance()
        for seat in sorted(
            filter(None, (each.seat for each in self._characters)), key=lambda seat: seat.id
        ):
            seat._stay()
        self._auto_entry.run(self._characters)
        self._diagnostics.advance()

    def _settings(self, cls: type[S], given: Given[S], fields: dict[str, Any]) -> S:
        context = self._context
        if isinstance(given, str):
            given, fields = None, {"name": given, **fields}
        if "name" not in fields and (
            given is None or (isinstance(given, Mapping) and "name" not in given)
        ):
            number = context.made + 1
            while f"{cls.noun} {number}" in context.entities:
                number += 1
            fields = {"name": f"{cls.noun} {number}", **fields}
        settings = cls.merged(self._named(given), self._named(fields))
        other = context.entities.get(settings.name)
        if other is not None and other.is_valid:
            raise InvalidValueError(
                f'{cls.noun} "{settings.name}": name is already used by a {other.noun}; '
                "every name must be unique"
            )
        return settings

    def _named(self, value: Any) -> Any:
        """The same fields, with the name of each live object in its place."""
        if isinstance(value, Entity):
            return self._context.find(value, Entity, "a setting").name
        if isinstance(value, Mapping):
            return {key: self._named(item) for key, item in value.items()}
        if isinstance(value, list | tuple) and value and isinstance(value[0], Mapping):
            return [self._named(item) for item in value]
        return value


def _living(entities: list[T]) -> list[T]:
    return [entity for entity in entities if entity.is_valid]
