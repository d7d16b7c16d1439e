"""The base of everything in a world that has a name."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ClassVar, Concatenate, ParamSpec, Self, TypeVar

from ...errors import InvalidValueError, StaleError
from ...math.transform import Pose, Quat, Vec
from ...scenario.bodies import EntitySettings
from ...settings.declaration import Posed, read_value
from ...settings.value_types import ValueType, shown, suggestion
from .context import SimulationContext

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T", bound="Entity")


def command(method: Callable[Concatenate[T, P], R]) -> Callable[Concatenate[T, P], R]:
    """Decorates a public method that changes the world, so that it is refused on a destroyed entity."""

    @functools.wraps(method)
    def checked(self: T, /, *args: P.args, **kwargs: P.kwargs) -> R:
        if not self.is_valid:
            raise StaleError(f"{self.label} has been destroyed")
        with self._context.callbacks.deferred():
            return method(self, *args, **kwargs)

    return checked


class Entity:
    """Anything in a world that has a name."""

    noun: ClassVar[str] = "thing"
    is_listed: ClassVar[bool] = True  # Whether its name finds it. A part goes by its owner's name.

    def __init__(self, context: SimulationContext, settings: EntitySettings) -> None:
        self._context = context
        self._alive = True
        # What must go, or let go, before this does. Riders are put first.
        self.on_discard: list[Callable[[], None]] = []
        self._settings = settings
        self._last: Pose | None = None  # Its transform, once it is destroyed.
        self._id = context.made
        if self.is_listed:
            context.made += 1
            context.entities[settings.name] = self

    @classmethod
    def find_in(cls, context: SimulationContext, wanted: object, role: str) -> Self:
        """Returns the live entity of this class that an object or a name stands for. Errors name `role`."""
        entity = context.entities.get(wanted) if isinstance(wanted, str) else wanted
        if entity is None and isinstance(wanted, str):
            names = [name for name, other in context.entities.items() if isinstance(other, cls)]
            hint = suggestion(wanted, names)
            raise InvalidValueError(f'{role}: there is no {cls.noun} "{wanted}"{hint}')
        if not isinstance(entity, cls):
            given = entity.label if isinstance(entity, Entity) else shown(entity)
            raise InvalidValueError(f"{role} must be a {cls.noun}, not {given}")
        if entity._context is not context:
            raise StaleError(f"{role}: {entity.label} belongs to another world")
        if not entity.is_valid:
            raise StaleError(f"{role}: {entity.label} has been destroyed")
        return entity

    def __repr__(self) -> str:
        return f"<{self.label}{'' if self._alive else ', destroyed'}>"

    @property
    def name(self) -> str:
        """Its name, which no other live entity of its world has."""
        return self._settings.name

    @property
    def settings(self) -> EntitySettings:
        """The settings that it was made with. Each subclass declares their type."""
        return self._settings

    @property
    def id(self) -> int:
        """Its place in the order of creation."""
        return self._id

    @property
    def label(self) -> str:
        """What messages call it, such as `body "cart"`."""
        return f'{self.noun} "{self.name}"'

    @property
    def is_valid(self) -> bool:
        """Whether it hasn't been destroyed."""
        return self._alive

    @property
    def transform(self) -> Pose:
        """Its position (m) and rotation in the world. A destroyed entity keeps its last."""
        raise NotImplementedError

    @property
    def position(self) -> Vec:
        """Its origin in the world, in m."""
        return self.transform.position

    @property
    def rotation(self) -> Quat:
        """Its rotation in the world, as (x, y, z, w)."""
        return self.transform.rotation

    def forecast(self, time: float) -> Pose:
        """Returns where it will be at a later time (s): on its track, or going on as it is."""
        return self.transform

    def destroy(self) -> None:
        """Removes it for good. Doing so again is harmless."""
        if self._alive:
            with self._context.callbacks.deferred():
                self._discard()
                self._context.emit("destroy", self.name)

    def _discard(self) -> None:
        if self._alive:
            for let_go in list(self.on_discard):
                let_go()
            self._last = self.transform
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
        """Returns a pose with a caller's position, and `rotation` or `rotation_euler`, if they gave any."""
        fields = rotation or {"rotation": pose.rotation}
        where = pose.position if position is None else position
        try:
            return Posed.from_dict({"position": where, **fields}).pose
        except InvalidValueError as error:
            raise self._invalid(error) from None
