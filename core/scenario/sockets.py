"""Settings of sockets."""

from __future__ import annotations

from dataclasses import dataclass

from ..settings.declaration import REQUIRED, setting
from ..settings.value_types import Choice, Flag, Number, Text
from .bodies import ANGLE, DISTANCE, FORCE, SECONDS, Point
from .joints import TORQUE, JointSettings

POLARITY = Choice(
    male="Mates with a female of its type, and says what joint they make",
    female="Mates with a male of its type",
    neutral="Mates face to face with another neutral of its type",
)


@dataclass(frozen=True, kw_only=True)
class _MatchSettings(Point):
    """How a socket finds its partner."""

    polarity: str = setting(REQUIRED, POLARITY, "Male, female or neutral")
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


# A dataclass lists its last base's fields first. Fingerprints and exports depend on that order.
@dataclass(frozen=True, kw_only=True)
class SocketSettings(JointSettings, _MatchSettings):
    """A point that snaps to a matching one on another body.

    The male's joint settings are used or, of two neutrals, the older one's.
    """

    noun = "socket"

    symmetry: int = setting(
        1,
        Number(0, 360, whole=True),
        "How many equal turns about Z mate alike: 4 is any quarter turn, and 0 any angle",
    )

    def _check(self) -> None:
        if self.polarity != "female":
            super()._check()
