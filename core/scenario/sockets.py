"""Settings of sockets."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import InvalidValueError
from ..settings.declaration import REQUIRED, setting
from ..settings.value_types import Choice, Flag, Interval, Number, Text
from .bodies import ANGLE, DISTANCE, FORCE, SECONDS, Point

TORQUE = Number(0, 1e12, "N·m", above=True)
POLARITY = Choice(
    male="Mates with a female of its type, and says what joint they make",
    female="Mates with a male of its type",
)
CONNECTION_TYPE = Choice(
    fixed="Holds the two bodies as one",
    hinge="Turns about the socket's Z axis",
    point="Turns freely in every direction",
    swing_twist="Swings within a cone around Z, and twists about it",
)


@dataclass(frozen=True, kw_only=True)
class SocketSettings(Point):
    noun = "socket"
    polarity: str = setting(REQUIRED, POLARITY, "Male or female")
    type: str = setting(REQUIRED, Text(), "Only sockets of exactly the same type mate")
    enabled: bool = setting(True, Flag(), "Whether it looks for a partner")
    search_distance: float = setting(0.5, DISTANCE, "How near a partner must be to be considered")
    position_tolerance: float = setting(0.01, DISTANCE, "How near a partner must be to connect")
    rotation_tolerance: float = setting(
        5.0, ANGLE, "How aligned a partner must be to connect; 180° on both ignores orientation"
    )
    cooldown: float = setting(0.25, SECONDS, "How long both ends are blocked after they part")
    attraction: bool = setting(False, Flag(), "Pull and turn a nearby partner into place")
    attraction_max_force: float | None = setting(None, FORCE, "The hardest that it pulls")
    attraction_max_torque: float | None = setting(None, TORQUE, "The hardest that it turns")
    group: str | None = setting(
        None, Text(), "Sockets on one body with the same group connect together or not at all"
    )
    connection_type: str = setting("fixed", CONNECTION_TYPE, "The joint that a male makes")
    hinge_limits: tuple[float, float] | None = setting(
        None, Interval(), "How far the male turns about the female's Z"
    )
    swing_limit: float = setting(45.0, ANGLE, "How far the male's Z leans from the female's")
    twist_limits: tuple[float, float] = setting(
        (-45.0, 45.0), Interval(), "How far the male twists about Z"
    )
    collision: bool = setting(True, Flag(), "Whether the two bodies still collide while connected")
    max_force: float | None = setting(None, FORCE, "The force that breaks the joint")
    max_torque: float | None = setting(None, TORQUE, "The torque that breaks the joint")

    def _check(self) -> None:
        if (self.polarity, self.connection_type) == ("male", "point") and self.max_torque:
            raise InvalidValueError(
                "max_torque can't be set on a point joint, which carries no torque; remove it or "
                "choose another connection_type"
            )
