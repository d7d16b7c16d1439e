"""A live socket, its group, and the connection that it shares with its partner."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypedDict

from ...errors import RefusedError
from ...scenario.joints import AXIS_VALUE, MOTOR, ONE_AXIS_TYPES
from ...scenario.sockets import SocketSettings
from ...settings.value_types import Flag
from ..bodies.body import OnBody
from ..entities.context import SimulationContext
from ..entities.entity import command
from ..joints.joint import LiveJoint

if TYPE_CHECKING:
    from .matcher import Matcher


@dataclass(eq=False)
class Group:
    """Sockets on one body that connect all together or not at all."""

    name: str
    members: list[Socket] = field(default_factory=list)


class Connection:
    """One joint, and the `pairs` of sockets (male, female) that share it. It is made at the first.

    Of two neutrals, the older counts as the male.
    """

    def __init__(self, pairs: list[tuple[Socket, Socket]], joint: LiveJoint) -> None:
        self.pairs = tuple(pairs)
        self.male, self.female = pairs[0]
        self.joint = joint

    @property
    def is_valid(self) -> bool:
        """Whether the sockets are still connected."""
        return self.joint.is_valid

    @property
    def force(self) -> float:
        """The force in its joint, in N. Once it has parted, the last that it carried."""
        return self.joint.load[0]

    @property
    def torque(self) -> float:
        """The torque in its joint, in N·m. Once it has parted, the last that it carried."""
        return self.joint.load[1]

    @property
    def travel(self) -> float | None:
        """How far a hinge has turned (°) or a slider has slid (m). None for any other, or once parted."""
        state = self.joint.axis_state()
        return state[0] if state else None

    @property
    def speed(self) -> float | None:
        """How fast its `travel` is rising, in °/s or m/s."""
        state = self.joint.axis_state()
        return state[1] if state else None

    def apply_motor(self) -> None:
        """Gives its joint the motor that its sockets were last told to have."""
        male, settings = self.male.state, self.male.settings
        for socket in (each for pair in self.pairs for each in pair if each is not self.male):
            male.motor |= socket.state.motor
            socket.state.motor = {}
        if male.motor and settings.connection_type in ONE_AXIS_TYPES:
            target = male.motor.get("motor_target", settings.motor_target)
            self.joint.set_motor(male.motor.get("motor", settings.motor), target)


class MotorOrders(TypedDict, total=False):
    """What `set_motor` has put in place of a socket's settings."""

    motor: str
    motor_target: float


@dataclass
class MatchState:
    """What the matcher keeps for one socket."""

    index: int  # Its row in the search.
    enabled: bool
    group: Group | None = None
    connection: Connection | None = None
    cool_at: int = 0  # The first tick at which it can match again.
    motor: MotorOrders = field(default_factory=MotorOrders)


class Socket(OnBody):
    """A point on a body that snaps to a matching socket on another."""

    noun = "socket"
    settings: SocketSettings

    def __init__(
        self, context: SimulationContext, settings: SocketSettings, matcher: Matcher
    ) -> None:
        super().__init__(context, settings)
        self._matcher = matcher
        self.state: MatchState = matcher.add(self)

    @property
    def polarity(self) -> str:
        """Whether it is "male", "female" or "neutral"."""
        return self.settings.polarity

    @property
    def symmetry(self) -> int:
        """How many equal turns about Z mate alike; 0 for any angle."""
        return self.settings.symmetry

    @property
    def compatibility_type(self) -> str:
        """Its type. Only sockets of exactly the same type mate."""
        return self.settings.type

    type = compatibility_type

    @property
    def enabled(self) -> bool:
        """Whether it looks for a partner."""
        return self.state.enabled

    @property
    def group(self) -> Group | None:
        """The sockets that it connects together with, if any."""
        return self.state.group

    @property
    def candidate(self) -> Socket | None:
        """The partner that is reserved for it, but not connected yet."""
        self._matcher.start()
        return self._matcher.candidate_of(self)

    @property
    def connection(self) -> Connection | None:
        """Its connection, if it has one."""
        self._matcher.start()
        return self.state.connection

    @property
    def is_connected(self) -> bool:
        """Whether it has a connection."""
        return self.connection is not None

    @property
    def is_cooling(self) -> bool:
        """Whether it has parted too recently to match again."""
        return self._context.tick < self.state.cool_at

    @command
    def set_enabled(self, value: bool) -> None:
        """Turns it on or off. Turning it off drops a candidate, but never a connection."""
        self.state.enabled = self._read("value", Flag(), value)
        self._matcher.refresh(self)

    @command
    def set_motor(self, motor: str | None = None, motor_target: float | None = None) -> None:
        """Sets its hinge's or slider's motor, now or once it connects. What is left out stays as it is.

        `motor` is "off", "velocity" or "position". The target is in °/s or °, or in m/s or m.
        """
        orders = MotorOrders()
        if motor is not None:
            orders["motor"] = self._read("motor", MOTOR, motor)
        if motor_target is not None:
            orders["motor_target"] = self._read("motor_target", AXIS_VALUE, motor_target)
        connection = self.connection
        male = connection.male if connection else self
        if male.polarity != "female" and male.settings.connection_type not in ONE_AXIS_TYPES:
            raise RefusedError(
                f"{male.label} makes a {male.settings.connection_type} joint, which has no motor; "
                "make it a hinge or a slider"
            )
        self.state.motor |= orders
        if connection:
            connection.apply_motor()

    def disconnect(self) -> None:
        """Parts it and the rest of its group, and starts the cooldown. Always harmless."""
        with self._context.callbacks.deferred():
            if connection := self.connection:
                self._matcher.part(connection, "disconnect")

    def _remove(self) -> None:
        self._matcher.remove(self)
        super()._remove()
