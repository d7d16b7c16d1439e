"""What scripts and saved files rely on, as a flat listing of facts that a later version must keep."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

Value: TypeAlias = "bool | int | float | str | list[Value] | None"
Facts: TypeAlias = Iterator[tuple[str, Value]]
Listing: TypeAlias = dict[str, Value]


def broken(released: Listing, current: Listing) -> list[str]:
    """A line for each released fact that no longer holds. Additions break nothing."""
    return [
        f"{key}: was {was!r}, " + (f"is {current[key]!r}" if key in current else "is gone")
        for key, was in released.items()
        if key not in current or not _holds(key, was, current[key])
    ]


def _holds(key: str, was: Value, now: Value) -> bool:
    """A range may widen and fewer arguments may be required. Anything else must stay."""
    match key.rpartition(" ")[2], was, now:
        case "requires", list(before), list(after):
            return all(name in before for name in after)
        case "range", [float(low), float(high)], [float(new_low), float(new_high)]:
            return new_low <= low and new_high >= high
    return was == now
