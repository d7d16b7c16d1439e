"""Things that happened."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Event:
    time: float
    type: str
    subject: str
    target: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        head = {"time": self.time, "type": self.type, "subject": self.subject}
        return {**head, "target": self.target, **self.details}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Event:
        details = {k: v for k, v in data.items() if k not in ("time", "type", "subject", "target")}
        return cls(data["time"], data["type"], data["subject"], data["target"], details)
