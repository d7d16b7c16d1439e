"""An armature at rest, as plain data."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.math import arrays
from ...core.math.arrays import Array

Roles = dict[str, str]  # A bone's name for each of `limbs.ROLES`.


@dataclass(frozen=True, eq=False)
class Skeleton:
    """An armature's hierarchy and its bones' ends at rest, by the bones' names."""

    parents: dict[str, str | None]
    heads: dict[str, Array]
    tails: dict[str, Array]
    deforming: list[str]

    @classmethod
    def of(cls, armature: Object, matrix: Array) -> Skeleton:
        """Returns an armature's skeleton, with its joints taken through `matrix`."""
        bones = armature.data.bones
        names = bones.keys()

        def ends(field: str) -> dict[str, Array]:
            values = np.empty(len(bones) * 3, np.float32)
            bones.foreach_get(field, values)
            return dict(zip(names, arrays.transformed(matrix, values.reshape(-1, 3)), strict=True))

        parents = {bone.name: bone.parent.name if bone.parent else None for bone in bones}
        deforming = [bone.name for bone in bones if bone.use_deform] or names
        return cls(parents, ends("head_local"), ends("tail_local"), deforming)

    def lineage(self, name: str) -> list[str]:
        """Returns the bones from the root down to this one."""
        chain = [name]
        while parent := self.parents[chain[-1]]:
            chain.append(parent)
        return chain[::-1]

    def between(self, upper: str, lower: str) -> list[str]:
        """Returns the bones after `upper` and before `lower`; none if the one isn't above the other."""
        chain = self.lineage(lower)
        return chain[chain.index(upper) + 1 : -1] if upper in chain else []

    def is_under(self, lower: str, upper: str) -> bool:
        return upper in self.lineage(lower)[:-1]

    def fork(self, first: str, second: str) -> str | None:
        """Returns the last bone that the lineages of two have in common."""
        pairs = zip(self.lineage(first), self.lineage(second), strict=False)
        shared = [a for a, b in pairs if a == b]
        return shared[-1] if shared else None

    def leaves(self) -> list[str]:
        parents = set(self.parents.values())
        return [name for name in self.parents if name not in parents]

    def points(self) -> Array:
        """Returns the heads and tails of the deforming bones."""
        return np.array([ends[n] for ends in (self.heads, self.tails) for n in self.deforming])
