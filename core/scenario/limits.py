"""How large a scenario may be: well above real use, and low enough that it is refused, and doesn't hang."""

from __future__ import annotations

from ..errors import InvalidValueError
from .kinds import KINDS

MOST = {
    **{info.list_name: info.limit for info in KINDS.values()},
    "cues": 1_000_000,
    "triangles": 20_000_000,
}
# Moving entities × ticks. A recording takes 80 bytes for each.
MAX_RECORDED_POSES = 50_000_000


def check_count(what: str, count: int) -> None:
    """Refuses more of something than `MOST` allows."""
    if count > MOST[what]:
        raise InvalidValueError(
            f"there are {count:,} {what.replace('_', ' ')}, and the limit is {MOST[what]:,}; "
            "simulate a part at a time"
        )


def check_recording(movers: int, ticks: int) -> None:
    """Refuses a run whose recording would be too large."""
    if movers * ticks > MAX_RECORDED_POSES:
        raise InvalidValueError(
            f"{movers:,} moving things for {ticks:,} ticks is more than the {MAX_RECORDED_POSES:,} "
            "poses that a recording holds; shorten the duration or lower the rate"
        )
