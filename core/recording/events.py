"""Things that happened."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# Every type of event, and how it is told. A text can use the event's details, and what `Narrator` adds.
EVENT_TYPES = {
    "attach": "{subject} {boards} {target}",
    "detach": "{subject} leaves {target}",
    "destroy": "{subject} is destroyed",
    "refused": '{action} for "{subject}" was refused: {reason}',
    "connect": "{subject} connects to {target}",
    "disconnect": "{subject} parts from {target}",
    "break": "{subject} breaks from {target} at {force:,.0f} N and {torque:,.0f} N·m",
    "near_miss": '"{subject}" missed "{target}": came within {gap} and {angle:.0f}°; {needs}',
    "grab": "{subject} grabs {target}",
    "drop": "{subject} drops {target}",
    "throw": "{subject} throws {target}",
    "grab_break": "{subject} loses hold of {target}",
    "give": "{subject} gives {item} to {target}",
    "ragdoll": "{subject} goes limp",
    "get_up": "{subject} gets up",
    "eject": "{subject} is thrown out of {target} at {g:.1f} g",
    "make_dynamic": "{subject} is handed to the simulation",
    "stall": "{subject} stalls at {distance:.1f} m, {height:.2f} m of height short",
    "end_of_rail": "{subject} runs out of rail",
    "train_collision": "{subject} runs into {target} at {speed:.1f} m/s",
    "crush": "{subject} is crushed by {target}, which passes through",
    "arrive": "{subject} arrives",
    "blocked": "{subject} is blocked: {reason}",
}


@dataclass(frozen=True)
class Event:
    """Something that happened to `subject` at `time` (s). `type` is a key of `EVENT_TYPES`."""

    time: float
    type: str
    subject: str
    target: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """Returns its entry in a file, with the details beside the other keys."""
        head = {"time": self.time, "type": self.type, "subject": self.subject}
        return {**head, "target": self.target, **self.details}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Event:
        """Reads a file's entry."""
        details = {k: v for k, v in data.items() if k not in ("time", "type", "subject", "target")}
        return cls(data["time"], data["type"], data["subject"], data["target"], details)
