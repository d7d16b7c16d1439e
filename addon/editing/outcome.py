"""What placing points did to the scene."""

from __future__ import annotations

from dataclasses import dataclass, field

from bpy.types import Object


@dataclass
class Outcome:
    """The new points, and clauses that tell the artist what else changed and what won't work."""

    points: list[Object] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
