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
    slider="Slides along the socket's Z axis",
)
# Those that move about or along one axis, and so can have a motor, a spring and friction.
ONE_AXIS_TYPES = "hinge", "slider"
MOTOR = Choice(
    off="Nothing drives it",
    velocity="Keeps a speed; a speed of 0 is a brake",
    position="Goes to an angle or a distance, and stays there",
)
AXIS_VALUE = Number(-1e6, 1e6)


@dataclass(frozen=True, kw_only=True)
class JointSettings(Settings):
    """How a joint holds a second body (a socket's male) to a first (its female)."""

    connection_type: str = setting("fixed", CONNECTION_TYPE, "The joint that a male makes")
    hinge_limits: tuple[float, float] | None = setting(
        None, Interval(360), "How far the male turns about the female's Z"
    )
    swing_limit: float = setting(45.0, ANGLE, "How far the male's Z leans from the female's")
    twist_limits: tuple[float, float] = setting(
        (-45.0, 45.0), Interval(), "How far the male twists about Z"
    )
    collision: bool = setting(True, Flag(), "Whether the two bodies still collide while connected")
    max_force: float | None = setting(None, FORCE, "The force that breaks the joint")
    max_torque: float | None = setting(None, TORQUE, "The torque that breaks the joint")
    slider_limits: tuple[float, float] | None = setting(
        None, Interval(10_000, "m"), "How far the male slides along the female's Z"
    )
    motor: str = setting("off", MOTOR, "What drives a hinge or a slider")
    motor_target: float = setting(
        0.0, AXIS_VALUE, "The motor's speed, in °/s or m/s; or where it goes, in ° or m"
    )
    motor_max: float | None = setting(
        None, Number(0, 1e12, above=True), "The most that the motor exerts, in N·m or N"
    )
    spring_frequency: float | None = setting(
        None,
        Number(0, 100, "Hz", above=True),
        "How often a spring swings the two bodies to and fro, with nothing else on them",
    )
    spring_damping: float = setting(
        1.0, Number(0, 100), "0 swings on; 1 settles soonest without swinging; more is slower"
    )
    spring_rest: float = setting(0.0, AXIS_VALUE, "Where the spring settles, in ° or m")
    joint_friction: float = setting(
        0.0, Number(0, 1e12), "It holds still under less than this, in N·m or N"
    )

    @property
    def axis_limits(self) -> tuple[float, float] | None:
        """A hinge's limits in degrees, or a slider's in metres."""
        limits = {"hinge": self.hinge_limits, "slider": self.slider_limits}
        return limits.get(self.connection_type)

    @property
    def is_driven(self) -> bool:
        """Whether it asks for a motor, a spring or friction."""
        return bool(self.motor != "off" or self.spring_frequency or self.joint_friction)

    def _check(self) -> None:
        if self.connection_type == "point" and self.max_torque:
            raise InvalidValueError(
                "max_torque can't be set on a point joint, which carries no torque; remove it or "
                "choose another connection_type"
            )
