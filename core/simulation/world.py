"""The live world and its fixed step: who runs when."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

from ..errors import EngineError, InvalidValueError
from ..math.transform import Vec
from ..physics.engine import guarded
from ..physics.rigid_body import RigidBody
from ..recording.events import Event
from ..scenario.bodies import MAX_TICKS, BodySettings, EntitySettings, WorldSettings
from ..scenario.characters import CharacterSettings
from ..scenario.grabs import GrabberSettings, GrabPointSettings
from ..scenario.problems import Problem
from ..scenario.rails import RailSettings, TrainSettings
from ..scenario.seats import SeatSettings
from ..scenario.sockets import SocketSettings
from ..settings.declaration import read_value
from ..settings.value_types import Number, Vector
from .bodies.body import Body
from .bodies.carried import CarriedBody
from .characters.character import Character
from .characters.crowd import Crowd
from .diagnostics import Diagnostics
from .entities.context import SimulationContext
from .entities.entity import Entity
from .entities.signals import Signal
from .grabs.grabber import Grabber
from .grabs.grips import GrabPoint
from .grabs.hand import Hand
from .grabs.holdings import Holdings
from .grabs.mount import Mount
from .joints.joint import JointSet
from .seats.approach import AutoEntry, nearest_seat
from .seats.seat import Seat
from .sockets.matcher import Matcher
from .sockets.pairing import Pair
from .sockets.socket import Connection, Socket
from .sockets.wearing import Wearing
from .trains.rail import Rail
from .trains.traffic import Traffic
from .trains.train import Train

S = TypeVar("S", bound=EntitySettings)
T = TypeVar("T", bound=Entity)
Given: TypeAlias = "S | Mapping[str, Any] | str | None"


class World:
    """A live simulation. Takes `rate` (Hz), `gravity` (m/s²), and a `center` where it is most precise.

    Each `add_` method takes a name, a settings object or a scenario file's entry, and then any of the
    file's keys. Where the file has a name, the live object will do.
    """

    def __init__(
        self,
        settings: WorldSettings | Mapping[str, Any] | None = None,
        *,
        center: Vec | None = None,
        **fields: Any,
    ) -> None:
        self.context = SimulationContext(WorldSettings.merged(settings, fields))
        if center is not None:
            self.context.physics.centre_on(read_value("center", Vector(), center))
        self._bodies: list[Body] = []
        self._kinematic: list[Body] = []
        self._characters: list[Character] = []
        self._crowd = Crowd()
        self._seats: list[Seat] = []
        self.joints = JointSet(self.context.physics)
        self._matcher = Matcher(self.context, self.joints)
        self._wearing = Wearing(self.context, self._matcher)
        self._holdings = Holdings(self.context, self._matcher, self._wearing)
        self._auto_entry = AutoEntry()
        self._grabbers: list[Grabber] = []
        self._traffic = Traffic(self.context)
        self._diagnostics = Diagnostics(self.context)
        self._failure: EngineError | None = None

    @property
    def settings(self) -> WorldSettings:
        """The settings that it was made with."""
        return self.context.settings

    @property
    def tick(self) -> int:
        """How many ticks it has been stepped."""
        return self.context.tick

    @property
    def time(self) -> float:
        """The current tick's time, in seconds."""
        return self.context.time

    @property
    def events(self) -> list[Event]:
        """All the events so far, oldest first. A long-running program may clear the list."""
        return self.context.events

    @property
    def on_event(self) -> Signal[Event]:
        """Call this with a function, to have that given each new event."""
        return self.context.on_event

    @property
    def bodies(self) -> list[Body]:
        """Its live bodies, oldest first."""
        return _living(self._bodies)

    @property
    def characters(self) -> list[Character]:
        """Its live characters, oldest first."""
        return _living(self._characters)

    @property
    def seats(self) -> list[Seat]:
        """Its live seats, oldest first."""
        return _living(self._seats)

    @property
    def sockets(self) -> list[Socket]:
        """Its live sockets, oldest first."""
        return _living(self._matcher.sockets)

    @property
    def connections(self) -> list[Connection]:
        """The connections between its sockets, oldest first."""
        self._matcher.start()
        return list(self._matcher.connections.values())

    @property
    def grabbers(self) -> list[Grabber]:
        """Its live grabbers, oldest first."""
        return _living(self._grabbers)

    @property
    def trains(self) -> list[Train]:
        """Its live trains, oldest first."""
        return _living(self._traffic.trains)

    @property
    def problems(self) -> list[Problem]:
        """What has turned out, while running, to be probably a mistake."""
        return list(self.context.problems.values())

    def __getitem__(self, name: str) -> Any:
        """Returns the live entity with that name."""
        return Entity.find_in(self.context, name, "world")

    def add_body(self, settings: Given[BodySettings] = None, /, **fields: Any) -> Body:
        """Adds a rigid body, and returns it."""
        chosen = self._settings(BodySettings, settings, fields)
        body = (CarriedBody if chosen.parent else Body)(self.context, chosen)
        self._bodies.append(body)
        self._diagnostics.add(body.rigid_body)
        if body.motion == "kinematic":
            self._kinematic.append(body)
        return body

    def add_character(
        self, settings: Given[CharacterSettings] = None, /, **fields: Any
    ) -> Character:
        """Adds a character, and returns it."""
        chosen = self._settings(CharacterSettings, settings, fields)
        self._characters.append(Character(self.context, chosen, self._crowd))
        return self._characters[-1]

    def add_seat(self, settings: Given[SeatSettings] = None, /, **fields: Any) -> Seat:
        """Adds a seat to a body, and returns it."""
        chosen = self._settings(SeatSettings, settings, fields)
        seat = Seat(self.context, chosen, functools.partial(getattr, self, "characters"))
        self._seats.append(seat)
        if chosen.auto_enter:
            self._auto_entry.seats.append(seat)
        return seat

    def add_socket(self, settings: Given[SocketSettings] = None, /, **fields: Any) -> Socket:
        """Adds a socket to a body, and returns it."""
        chosen = self._settings(SocketSettings, settings, fields)
        return Socket(self.context, chosen, self._matcher)

    def add_grab_point(
        self, settings: Given[GrabPointSettings] = None, /, **fields: Any
    ) -> GrabPoint:
        """Adds a grab point to a body, and returns it."""
        point = GrabPoint(self.context, self._settings(GrabPointSettings, settings, fields))
        self._holdings.points.setdefault(point.body, []).append(point)
        return point

    def add_grabber(self, settings: Given[GrabberSettings] = None, /, **fields: Any) -> Grabber:
        """Adds a grabber, and returns it."""
        chosen = self._settings(GrabberSettings, settings, fields)
        context, holdings = self.context, self._holdings
        if chosen.is_hand:
            self._grabbers.append(Hand(context, chosen, holdings))
        else:
            self._grabbers.append(Grabber(context, chosen, holdings, Mount(context, chosen)))
        return self._grabbers[-1]

    def add_rail(self, settings: Given[RailSettings] = None, /, **fields: Any) -> Rail:
        """Adds a rail, and returns it."""
        return Rail(self.context, self._settings(RailSettings, settings, fields))

    def add_train(self, settings: Given[TrainSettings] = None, /, **fields: Any) -> Train:
        """Adds a train, and returns it. Its cars go to the rail at once, with all that is mated to them."""
        chosen = self._settings(TrainSettings, settings, fields)
        self._matcher.start()
        self._traffic.trains.append(Train(self.context, chosen))
        self._matcher.restart()
        return self._traffic.trains[-1]

    def start(self, bodies: list[Body]) -> None:
        """Connects the sockets that are built mated, and reports any of `bodies` that is inside another."""
        self._matcher.start()
        self.follow_poses()
        if any(character.parts for character in self.characters):
            # What is worn may have been put on in the pose that a preview showed, and not in its own.
            self._matcher.match_now()
            self.follow_poses()
        self._diagnostics.look_at_start([body.rigid_body for body in bodies])

    def follow_poses(self) -> None:
        """Brings what is on characters' bones, and what is held rigidly, to where the poses now have it."""
        posed = [each for each in self.characters if each.parts or each.arms.moves]
        holdings = self._holdings
        if not (posed or holdings.holds):
            return
        self._matcher.start()
        posed.sort(key=lambda character: len(character.carriers))
        for character in posed:
            character.plant_feet()
        self._follow_bones(posed)
        # A hand that leads comes before one that reaches for the same item, or stays on it.
        leaders = dict.fromkeys(grabber for _, grabber in holdings.carried())
        others = [each for each in self.grabbers if each not in leaders]
        for grabber in (*leaders, *others):
            grabber.aim()
            grabber.follow()
        if any(hand.mount.purpose for hand in holdings.hands):  # A reach bends the whole body.
            self._follow_bones(posed)
            for grabber in (*leaders, *others):
                grabber.aim()
                grabber.follow()

    def _follow_bones(self, characters: list[Character]) -> None:
        for character in characters:
            for part in character.parts.values():
                part.catch_up()
        self._wearing.follow()

    def carried(self) -> dict[RigidBody, Entity]:
        """Returns each body that goes exactly with a grabber, or with a socket on a character."""
        return {**dict(self._wearing.carried()), **dict(self._holdings.carried())}

    def candidate_pairs(self) -> dict[Pair, None]:
        """Returns the pairs of sockets that are reserved for each other but not connected, in order."""
        return self._matcher.taken_pairs()

    def finish(self) -> None:
        """Ends a run: pairs of sockets that are still waiting report their `near_miss`."""
        with self.context.callbacks.deferred():
            self._matcher.finish()
            self._diagnostics.look()

    def nearest_seat(self, character: Character | str) -> Seat:
        """Returns the nearest seat that the character could enter from where it is."""
        return nearest_seat(self.seats, Character.find_in(self.context, character, "character"))

    def step(self, ticks: int = 1) -> None:
        """Advances by so many ticks, of 1 / `rate` seconds each. Callbacks run after each."""
        for _ in range(int(read_value("ticks", Number(0, MAX_TICKS, whole=True), ticks))):
            if self._failure:
                raise EngineError(f"this world can't go on, since {self._failure}")
            with self.context.callbacks.deferred():
                try:
                    with guarded("stepping"):
                        self._advance()
                except EngineError as error:
                    self._failure, error.time = error, self.time
                    raise

    def _advance(self) -> None:
        """Runs one tick. Each part reads what the parts before it have left."""
        context = self.context
        self._kinematic = [body for body in _living(self._kinematic) if body.motion == "kinematic"]
        characters = self._characters = self.characters
        grabbers = self._grabbers = self.grabbers
        # While everything is still where the last tick left it, forces are set up.
        self._matcher.start()
        if not context.tick:
            self.follow_poses()
        self._wearing.take_stock()
        self.joints.settle()
        self._matcher.pull()
        for character in characters:
            character.prepare()
        for grabber in grabbers:
            grabber.prepare()
        # Kinematic bodies go first, so that a grabber on one pulls toward where it will be.
        context.next_tick()
        self._traffic.advance()
        for body in (*self._kinematic, *(p for each in characters for p in each.parts.values())):
            body.drive()
        for grabber in grabbers:
            grabber.pull()
        context.physics.step(context.time)
        # Then whatever follows a body does so: carried bodies, which sockets and riders may be on.
        for body in self._kinematic:
            if isinstance(body, CarriedBody):
                body.catch_up()
        # Joints break before sockets match, so that a new joint isn't judged on a tick that it missed.
        self.joints.break_overloaded()
        self._matcher.advance()
        # Characters come before the grabbers that they carry and the seats that pose or take them.
        for character in characters:
            character.advance()
        for grabber in grabbers:
            grabber.advance()
        taken = [seat for each in characters if isinstance(seat := each.seat, Seat)]
        for seat in sorted(taken, key=lambda seat: seat.id):
            seat.stay()
        for character in characters:
            if character.task and character.is_valid:
                character.task.advance()
        self._auto_entry.run([each for each in characters if not each.task])
        # Last comes what follows a pose.
        self.follow_poses()
        for hand in list(self._holdings.hands):
            hand.carry_on()
        self._holdings.advance()
        self._diagnostics.advance()

    def _settings(self, cls: type[S], given: Given[S], fields: dict[str, Any]) -> S:
        context = self.context
        if isinstance(given, str):
            given, fields = None, {"name": given, **fields}
        unnamed = given is None or (isinstance(given, Mapping) and "name" not in given)
        if unnamed and "name" not in fields:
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
        """Returns the same fields, with the name of each live object in its place."""
        if isinstance(value, Entity):
            return Entity.find_in(self.context, value, "a setting").name
        if isinstance(value, Mapping):
            return {key: self._named(item) for key, item in value.items()}
        if isinstance(value, list | tuple) and value and isinstance(value[0], Mapping | Entity):
            return [self._named(item) for item in value]
        return value


def _living(entities: list[T]) -> list[T]:
    return [entity for entity in entities if entity.is_valid]
