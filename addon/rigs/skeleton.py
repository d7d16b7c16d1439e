"""An armature at rest, as plain data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array

Roles = dict[str, str]


@dataclass(frozen=True, eq=False)
class Skeleton:
    parents: dict[str, str | None]
    heads: dict[str, Array]
    tails: dict[str, Array]
    deforming: list[str]

    @classmethod
    def of(cls, armature: Any, matrix: Array) -> Skeleton:
        """With its joints taken through `matrix`."""
        bones = armature.data.bones
        names, ends = bones.keys(), []
        for key in ("head_local", "tail_local"):
            values = np.empty(len(bones) * 3, np.float32)
            bones.foreach_get(key, values)
            ends.append(
                dict(zip(names, arrays.transformed(matrix, values.reshape(-1, 3)), strict=True))
            )
        parents = {bone.name: bone.parent.name if bone.parent else None for bone in bones}
        return cls(
            parents, ends[0], ends[1], [bone.name for bone in bones if bone.use_deform] or names
        )

    def lineage(self, name: str) -> list[str]:
        """From the root down to this bone."""
        chain = [name]
        while parent := self.parents[chain[-1]]:
            chain.append(parent)
        return chain[::-1]

    def between(self, upper: str, lower: str) -> list[str]:
        """The bones after `upper` and before `lower`; none if the one isn't above the other."""
        chain = self.lineage(lower)
        return chain[chain.index(upper) + 1 : -1] if upper in chain else []

    def is_under(self, lower: str, upper: str) -> bool:
        return upper in self.lineage(lower)[:-1]

    def fork(self, first: str, second: str) -> str | None:
        """The last bone that two have above them in common."""
        shared = [
            a for a, b in zip(self.lineage(first), self.lineage(second), strict=False) if a == b
        ]
        return shared[-1] if shared else None

    def leaves(self) -> list[str]:
        parents = set(self.parents.values())
        return [name for name in self.parents if name not in parents]

    def points(self) -> Array:
        return np.array(
            [ends[name] for ends in (self.heads, self.tails) for name in self.deforming]
        )
