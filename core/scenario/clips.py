"""A character's own animation clips, as evenly spaced samples."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import InvalidValueError
from ..math.arrays import Array
from ..math.transform import Vec
from ..settings.declaration import REQUIRED, HasTables, Nested, Settings, setting
from ..settings.value_types import Choice, ListOf, Number, Table, Text, Vector, suggestion

CLIPS = {
    "idle": "Played by time while it stands",
    "walk": "Played by distance while it walks",
    "run": "Played by distance while it runs",
    "fall": "Played by time while it is in the air",
    "sit": "Played by time in a seat, with its pelvis brought onto the cushion",
    "enter": "Played while it gets into a seat",
    "leave": "Played while it gets out of a seat",
}
GAITS = ("walk", "run")
# What the key of one bone's own transform starts with, in a pose.
BONE = "bone:"
_LIMBS = [
    [f"{side}_{part}" for part in parts]
    for parts in (("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand"))
    for side in ("left", "right")
]
_ALWAYS = ["torso", "spine", "chest", *_LIMBS[0], *_LIMBS[1]]
SEGMENTS = (*_ALWAYS, "head", *_LIMBS[2], *_LIMBS[3])
MAX_CHANNELS, MAX_SAMPLES = 10_000, 1_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Channel(HasTables, Settings):
    """How one segment of the body, or one bone, moves through a clip."""

    key: str = setting(REQUIRED, Text(), f'A segment, or "{BONE}" and the name of a bone')
    moves: Array = setting(
        REQUIRED, Table(7), "A shift and a turn at its joint for each sample, or one for all"
    )
    refines: str | None = setting(
        None, Choice(**dict.fromkeys(SEGMENTS, "")), "The segment that would pose this bone"
    )

    def _check(self) -> None:
        if self.key not in SEGMENTS and not self.key.startswith(BONE):
            raise InvalidValueError(f'unknown key "{self.key}"{suggestion(self.key, SEGMENTS)}')
        if len(self.moves) > MAX_SAMPLES:
            raise InvalidValueError(
                f"moves has {len(self.moves):,} samples, and the limit is {MAX_SAMPLES:,}; shorten the clip"
            )
        if np.linalg.norm(self.moves[:, 3:], axis=1).min() < 1e-6:
            raise InvalidValueError("each of moves must end in a quaternion that isn't near zero")


@dataclass(frozen=True, kw_only=True, eq=False)
class Clip(HasTables, Settings):
    """A stretch of animation. Its first sample is at 0 s, and its last at `duration`."""

    duration: float = setting(REQUIRED, Number(0, 1e4, "s"), "How long it lasts; 0 for one pose")
    channels: tuple[Channel, ...] = setting(
        REQUIRED,
        ListOf(Nested(Channel), MAX_CHANNELS),
        "The trunk, the legs, and whatever else it poses",
    )
    ankles: Array | None = setting(
        None, Table(6), "Both ankles at each sample, if they aren't where the turns put them"
    )
    balls: tuple[Vec, ...] = setting(
        (), ListOf(Vector(), 2), "The balls of the left and the right foot at rest"
    )

    def _check(self) -> None:
        keys = [channel.key for channel in self.channels]
        if len(set(keys)) < len(keys):
            raise InvalidValueError("channels must each have a different key")
        limbs = (part for limb in _LIMBS if not set(limb).isdisjoint(keys) for part in limb)
        if missing := [key for key in (*_ALWAYS, *limbs) if key not in keys]:
            raise InvalidValueError(f'channels must have one with the key "{missing[0]}"')
        tables = [channel.moves for channel in self.channels]
        tables += [] if self.ankles is None else [self.ankles]
        if any(len(table) not in (1, self.sample_count) for table in tables):
            raise InvalidValueError(
                f"each channel's moves, and ankles, must have 1 or {self.sample_count} rows"
            )
        if len(self.balls) not in (0, 2):
            raise InvalidValueError(f"balls must have two points, not {len(self.balls)}")

    @property
    def sample_count(self) -> int:
        """How many samples it has, counting both ends."""
        return max(len(channel.moves) for channel in self.channels)

    def __hash__(self) -> int:
        return hash((self.duration, self.channels))
