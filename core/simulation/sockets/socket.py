"""A live socket, its group, and the connection that it shares with its partner."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...physics.joints import Joint
from ...scenario.sockets import SocketSettings
from ...settings.value_types import Flag
from ..bodies.body import OnBody
from ..entities.entity import SimulationContext, command

if TYPE_CHECKING:
    from .matcher import Matcher


@dataclass(eq=False)
class Group:
    """Sockets on one body that connect all together or not at all."""

    name: str
    members: list[Socket] = field(default_factory=list)


class Connection:
    """One joint, and the pairs (male, female) that share it. It is made at the first."""

    def __init__(
        self, context: SimulationContext, pairs: list[tuple[Socket, Socket]], joint: Joint
    ) -> None:
        self.pairs = tuple(pairs)
        self.male, self.female = pairs[0]
        self._context, self._joint = context, joint
        self._last: tuple[float, float] | None = None

    @property
    def is_valid(self) -> bool:
        return self._last is None

    @property
    def force(self) -> float:
        """Its load in N. Once it has parted, the last that it carried."""
        return self._load()[0]

    @property
    def torque(self) -> float:
        return self._load()[1]

    def _load(self) -> tuple[float, float]:
        force, torque = (
            self._last or self._context.physics.meter.readings[self._joint.slot].tolist()
        )
        return force, torque


class Socket(OnBody):
    noun = "socket"

    def __init__(
        self, context: SimulationContext, settings: SocketSettings, matcher: Matcher
    ) -> None:
        super().__init__(context, settings)
        self._settings, self._matcher = settings, matcher
        self._enabled = settings.enabled
        self._connection: Connection | None = None
        self._group: Group | None = None
        self._cool_at = 0  # The first tick at which it can match again.
        self._index = matcher.add(self)

    @property
    def settings(self) -> SocketSettings:
        return self._settings

    @property
    def polarity(self) -> str:
        return self._settings.polarity

    @property
    def compatibility_type(self) -> str:
        return self._settings.type

    type = compatibility_type

    @property
    def enabled(self) -> bool:
        return self._enabled

    @property
    def group(self) -> Group | None:
        return self._group

    @property
    def candidate(self) -> Socket | None:
        """The partner that is reserved for it, but not connected yet."""
        self._matcher.start()
        return self._matcher.candidate_of(self)

    @property
    def connection(self) -> Connection | None:
        self._matcher.start()
        return self._connection

    @property
    def is_connected(self) -> bool:
        return self.connection is not None

    @property
    def is_cooling(self) -> bool:
        return self._context.tick < self._cool_at

    @command
    def set_enabled(self, value: bool) -> None:
        """Turning it off drops a candidate, but never a connection."""
        self._enabled = self._read("value", Flag(), value)
        self._matcher.refresh(self)

    def disconnect(self) -> None:
        """Parts it and the rest of its group, and starts the cooldown. Always harmless."""
        with self._context.operation():
            if connection := self.connection:
                self._matcher.part(connection, "disconnect")

    def _remove(self) -> None:
        self._matcher.remove(self)
        super()._remove()
