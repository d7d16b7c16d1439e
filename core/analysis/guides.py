"""What a ride is judged against. The figures are second-hand guides, and no standard."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..errors import InvalidValueError
from ..scenario.characters import HEIGHT
from ..settings.declaration import Settings, setting
from ..settings.value_types import Number

# A peak shorter than this (s) is disregarded.
BRIEF = 0.2
DISCLAIMER = "These limits are guides. They don't show compliance with any standard."
# Each limit, the axis that it is on, and the sign of the force along that axis; 0 for either.
LIMITS = {"up": (2, 1), "down": (2, -1), "side": (1, 0), "forward": (0, 1), "backward": (0, -1)}
FEELS = {
    "up": "into the seat",
    "down": "out of the seat",
    "side": "sideways",
    "forward": "into the backrest",
    "backward": "away from the backrest",
}


def _limit(default: float, where: str, sustained: bool = False) -> Any:
    length = "for the sustained time" if sustained else f"for {BRIEF:g} s"
    if where == FEELS["down"]:
        text = f"The lowest upward force {length}; below 0 lifts a rider out"
        return setting(default, Number(-100, 1, "g"), text)
    text = f"The most that a rider may be pressed {where} {length}"
    return setting(default, Number(0, 100, "g"), text)


@dataclass(frozen=True, kw_only=True)
class RideGuides(Settings):
    """The limits, in g, that a ride is judged against, and the riders that its seats are tried with."""

    noun = "ride guides"

    up: float = _limit(6.0, "into the seat")
    up_sustained: float = _limit(2.0, "into the seat", True)
    down: float = _limit(-2.0, "out of the seat")
    down_sustained: float = _limit(-1.1, "out of the seat", True)
    side: float = _limit(3.0, "sideways")
    side_sustained: float = _limit(2.0, "sideways", True)
    forward: float = _limit(6.0, "into the backrest")
    forward_sustained: float = _limit(2.5, "into the backrest", True)
    backward: float = _limit(2.0, "away from the backrest")
    backward_sustained: float = _limit(1.5, "away from the backrest", True)
    sustained_time: float = setting(
        4.0, Number(BRIEF, 1000, "s"), "How long a force lasts before it counts as sustained"
    )
    airtime_below: float = setting(
        0.25, Number(-10, 1, "g"), "Below this upward force, a rider has airtime"
    )
    reach: float = setting(
        0.85,
        Number(0, 100, "m"),
        "The radius of the reach envelope, from between the shoulders; 0 leaves it out",
    )
    shortest: float = setting(1.2, HEIGHT, "The shortest rider that each seat is checked for")
    tallest: float = setting(2.0, HEIGHT, "The tallest rider that each seat is checked for")

    def _check(self) -> None:
        if self.shortest > self.tallest:
            raise InvalidValueError(
                f"shortest must be at most tallest ({self.tallest:g} m), not {self.shortest:g}"
            )

    def limit(self, name: str, sustained: bool = False) -> float:
        """Returns one of `LIMITS`, in g, as a force in its own direction."""
        value: float = getattr(self, f"{name}_sustained" if sustained else name)
        return -value if name == "down" else value

    @classmethod
    def preset(cls, name: str) -> RideGuides:
        """Returns the guides for a "gentle", "family" or "thrill" ride."""
        if name not in PRESETS:
            raise InvalidValueError(
                f'there is no preset "{name}"; the presets are {", ".join(PRESETS)}'
            )
        return cls(**PRESETS[name])


def _pairs(*values: tuple[float, float]) -> dict[str, Any]:
    return {
        name + ending: value
        for name, pair in zip(LIMITS, values, strict=True)
        for ending, value in zip(("", "_sustained"), pair, strict=True)
    }


# The milder two are our own steps down from the thrill ride's.
PRESETS = {
    "gentle": _pairs((1.5, 1.25), (0.5, 0.7), (0.5, 0.3), (0.5, 0.3), (0.5, 0.3)),
    "family": _pairs((3.0, 1.6), (0.0, 0.2), (1.2, 0.8), (2.0, 1.2), (1.0, 0.7)),
    "thrill": _pairs((6.0, 2.0), (-2.0, -1.1), (3.0, 2.0), (6.0, 2.5), (2.0, 1.5)),
}
