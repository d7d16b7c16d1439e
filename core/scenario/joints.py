"""Settings of joints."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import InvalidValueError
from ..settings.declaration import Settings, setting
from ..settings.value_types import Choice, Flag, Interval, Number
from .bodies import ANGLE, FORCE

TORQUE = Number(0, 1e12, "N·m", above=True)
CONNECTION_TYPE = Choice(
    fixed="Holds the two bodies as one",
    hinge="Turns about the socket's Z axis",
    point="Turns freely in every direction",
    swing_twist="Swings within a cone around Z, and twists about it",
)


@dataclass(frozen=True, kw_only=True)
class JointSettings(Settings):
    """How a joint holds a second body (a socket's male) to a first (its female)."""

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
        if self.connection_type == "point" and self.max_torque:
            raise InvalidValueError(
                "max_torque can't be set on a point joint, which carries no torque; remove it or "
                "choose another connection_type"
            )
