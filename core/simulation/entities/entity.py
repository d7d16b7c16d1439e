"""What the mechanisms share: the clock, the physics, the names and the events."""

from __future__ import annotations

import functools
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec, TypeVar

from ...errors import InvalidValueError, StaleError
from ...math.transform import IDENTITY, Pose, Quat, Vec
from ...physics.capsule import CharacterProxy
from ...physics.rigid_body import RigidBody
from ...physics.world import PhysicsWorld
from ...recording.events import Event
from ...scenario.bodies import Named, WorldSettings
from ...scenario.problems import Problem
from ...settings.declaration import Posed, read_value
from ...settings.value_types import ValueType, shown, suggestion

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T", bound="Entity")


class SimulationContext:
    def __init__(self, settings: WorldSettings) -> None:
        self.settings = settings
        self.dt = 1 / settings.rate
        self.tick = 0
        self.physics = PhysicsWorld(settings)
        self.entities: dict[str, Entity] = {}
        self.made = 0
        self.events: list[Event] = []
        self.on_event: Signal[Event] = Signal(self)
        # Ticks at which a thing's pose doesn't follow on from the one before.
        self.teleports: dict[str, list[int]] = {}
        self.problems: dict[object, Problem] = {}
        self._calls: deque[Callable[[], object]] = deque()
        self._depth = 0

    @property
    def time(self) -> float:
        return self.tick / self.settings.rate

    def emit(self, type: str, subject: str, target: str | None = None, **details: Any) -> None:
        self.events.append(Event(self.time, type, subject, target, details))
        self.on_event.send(self.events[-1])

    def mark_teleport(self, name: str) -> None:
        ticks = self.teleports.setdefault(name, [])
        if self.tick not in ticks[-1:]:
            ticks.append(self.tick)

    def dismantle(self) -> None:
        """Its parts refer to each other, and would hold their memory until Python looked for cycles."""
        for part in (*self.entities.values(), *self.physics.states.bodies, self.physics):
            vars(part).clear()

    def later(self, call: Callable[[], object]) -> None:
        self._calls.append(call)

    @contextmanager
    def operation(self) -> Iterator[None]:
        """Holds callbacks until the outermost operation is done, so they see a settled world."""
        self._depth += 1
        try:
            yield
            while self._depth == 1 and self._calls:
                self._calls.popleft()()
        finally:
            self._depth -= 1

    def find(self, wanted: object, sort: type[T], role: str) -> T:
        """The live thing of this world that an object or a name stands for."""
        entity = self.entities.get(wanted) if isinstance(wanted, str) else wanted
        if entity is None and isinstance(wanted, str):
            names = [name for name, other in self.entities.items() if isinstance(other, sort)]
            hint = suggestion(wanted, names)
            raise InvalidValueError(f'{role}: there is no {sort.noun} "{wanted}"{hint}')
        if not isinstance(entity, sort):
            given = entity.label if isinstance(entity, Entity) else shown(entity)
            raise InvalidValueError(f"{role} must be a {sort.noun}, not {given}")
        if entity._context is not self:
            raise StaleError(f"{role}: {entity.label} belongs to another world")
        if not entity.is_valid:
            raise StaleError(f"{role}: {entity.label} has been destroyed")
        return entity


class Signal(Generic[R]):
    """Callbacks. Call it with a function to add one; it also works as a decorator."""

    def __init__(self, context: SimulationContext) -> None:
        self._context = context
        self._callbacks: list[Callable[[R], object]] = []

    def __call__(self, callback: Callable[[R], object]) -> Callable[[R], object]:
        if not callable(callback):
            raise InvalidValueError(f"a callback must be a function, not {shown(callback)}")
        self._callbacks.append(callback)
        return callback

    def remove(self, callback: Callable[[R], object]) -> None:
        self._callbacks = [other for other in self._callbacks if other != callback]

    def send(self, value: R) -> None:
        for callback in self._callbacks:
            self._context.later(functools.partial(callback, value))


def command(method: Callable[Concatenate[T, P], R]) -> Callable[Concatenate[T, P], R]:
    """For a public method that changes the world: refused once its thing is destroyed."""

    @functools.wraps(method)
    def checked(self: T, /, *args: P.args, **kwargs: P.kwargs) -> R:
        if not self.is_valid:
            raise StaleError(f"{self.label} has been destroyed")
        with self._context.operation():
            return method(self, *args, **kwargs)

    return checked


class Entity:
    """Anything in a world that has a name."""

    noun: ClassVar[str] = "thing"

    def __init__(self, context: SimulationContext, settings: Named) -> None:
        self._context = context
        self._alive = True
        # What must go, or let go, before this does. Riders are put first.
        self._dependants: list[Callable[[], None]] = []
        self._name, self._id = settings.name, context.made
        context.made += 1
        context.entities[settings.name] = self

    def __repr__(self) -> str:
        return f"<{self.label}{'' if self._alive else ', destroyed'}>"

    @property
    def name(self) -> str:
        return self._name

    @property
    def id(self) -> int:
        """Its place in the order of creation."""
        return self._id

    @property
    def label(self) -> str:
        return f'{self.noun} "{self.name}"'

    @property
    def is_valid(self) -> bool:
        return self._alive

    @property
    def transform(self) -> Pose:
        """Its pose in the world. A destroyed thing keeps its last."""
        raise NotImplementedError

    @property
    def position(self) -> Vec:
        return self.transform.position

    @property
    def rotation(self) -> Quat:
        return self.transform.rotation

    def destroy(self) -> None:
        """Removes it for good. Doing so again is harmless."""
        if self._alive:
            with self._context.operation():
                self._discard()
                self._context.emit("destroy", self.name)

    def _discard(self) -> None:
        if self._alive:
            for let_go in list(self._dependants):
                let_go()
            self._remove()
            self._alive = False

    def _remove(self) -> None:
        """Takes it out of its mechanism."""

    def _invalid(self, error: InvalidValueError) -> InvalidValueError:
        return InvalidValueError(f"{self.label}: {error}")

    def _read(self, name: str, value_type: ValueType, value: Any) -> Any:
        try:
            return read_value(name, value_type, value)
        except InvalidValueError as error:
            raise self._invalid(error) from None

    def _moved(self, pose: Pose, position: Vec | None, rotation: dict[str, Any]) -> Pose:
        """A pose with a caller's position, and `rotation` or `rotation_euler`, if they gave any."""
        where = pose.position if position is None else position
        try:
            return Posed.from_dict(
                {"position": where, **(rotation or {"rotation": pose.rotation})}
            ).pose
        except InvalidValueError as error:
            raise self._invalid(error) from None


class GrabberParent(Entity):
    """A body or a character, as a grabber on it sees it."""

    noun = "body or character"

    def __init__(self, context: SimulationContext, settings: Named) -> None:
        super().__init__(context, settings)
        # Called when it is put somewhere at once, between two steps.
        self.on_teleport: list[Callable[[], None]] = []

    def _was_cut(self) -> bool:
        """Whether a track takes it somewhere at once in the step under way."""
        return self._context.teleports.get(self.name, [])[-1:] == [self._context.tick]

    def _collider(self) -> RigidBody | CharacterProxy:
        raise NotImplementedError

    def _next_pose(self) -> Pose:
        """Where it will be once the step under way is over."""
        raise NotImplementedError

    def _velocity_at(self, point: Vec) -> Vec:
        raise NotImplementedError

    def _grabber_pose(self) -> Pose:
        return IDENTITY

    def _gaze_pose(self) -> Pose:
        """How what it carries is turned by where it looks."""
        return IDENTITY

    def _support(self) -> RigidBody | None:
        """What it stands or rides on."""
        return None
