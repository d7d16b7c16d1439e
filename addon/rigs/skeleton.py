"""An armature at rest, and the flesh on its bones, as plain data."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object, PoseBone

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.skeleton.limbs import Limb
from ..blender.preview_parts import is_ours

Roles = dict[str, str]  # A bone's name for each of `limbs.ROLES`.
SkinPoints = dict[str, Array]  # Some of the points that each bone moves itself.
_NOWHERE = np.empty((0, 3))


@dataclass(frozen=True, eq=False)
class Skeleton:
    """An armature's hierarchy and its bones' ends at rest, by the bones' names."""

    parents: dict[str, str | None]
    heads: dict[str, Array]
    tails: dict[str, Array]
    deforming: list[str]
    leaders: dict[str, set[str]]  # The bones that a bone's own constraints follow.
    flesh: SkinPoints  # Empty if the rig has no skin to go by.

    @classmethod
    def of(cls, armature: Object, flesh: SkinPoints) -> Skeleton:
        """Returns an armature's skeleton in its own space, which `flesh` is in too."""
        bones = armature.data.bones
        names = bones.keys()

        def ends(field: str) -> dict[str, Array]:
            values = np.empty(len(bones) * 3, np.float32)
            bones.foreach_get(field, values)
            return dict(zip(names, values.reshape(-1, 3).astype(float), strict=True))

        parents = {bone.name: bone.parent.name if bone.parent else None for bone in bones}
        deforming = [bone.name for bone in bones if bone.use_deform] or names
        posed = armature.pose.bones if armature.pose else ()
        leaders = {bone.name: found for bone in posed if (found := _leaders(bone))}
        return cls(parents, ends("head_local"), ends("tail_local"), deforming, leaders, flesh)

    def moved(self, matrix: Array, each: dict[str, Array] | None = None) -> Skeleton:
        """Returns it taken through `matrix`, after any bone in `each` is taken through its own."""
        matrices = {name: matrix @ own for name, own in (each or {}).items()}

        def through(points: dict[str, Array]) -> dict[str, Array]:
            moves = ((name, at, matrices.get(name, matrix)) for name, at in points.items())
            return {name: at @ move[:3, :3].T + move[:3, 3] for name, at, move in moves}

        return replace(
            self, heads=through(self.heads), tails=through(self.tails), flesh=through(self.flesh)
        )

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

    @functools.cached_property
    def children(self) -> dict[str | None, list[str]]:
        """Each bone's children. Those of None are the roots."""
        found: dict[str | None, list[str]] = {name: [] for name in (None, *self.parents)}
        for name, parent in self.parents.items():
            found[parent].append(name)
        return found

    def family(self, name: str) -> list[str]:
        """Returns a bone and all those under it."""
        found = [name]
        for each in found:
            found += self.children[each]
        return found

    @functools.cached_property
    def working(self) -> list[str]:
        """The bones that have flesh or, with no skin to go by, that are set to deform."""
        return [name for name in self.parents if name in self.flesh] or self.deforming

    def leaves(self) -> list[str]:
        """Returns the working bones that have no other under them."""
        above = {name for bone in self.working for name in self.lineage(bone)[:-1]}
        return [name for name in self.working if name not in above]

    def points(self) -> Array:
        """Returns the heads and tails of the deforming bones."""
        return np.array([ends[n] for ends in (self.heads, self.tails) for n in self.deforming])

    @functools.cached_property
    def extent(self) -> Array:
        """The lowest and highest corners of its flesh or, if it has none, of its bones."""
        points = np.concatenate(list(self.flesh.values())) if self.flesh else self.points()
        return np.array([points.min(0), points.max(0)])

    @property
    def size(self) -> float:
        """Its longest side, which is about its height."""
        return max(float(np.ptp(self.extent, axis=0).max()), 1e-9)

    def carried(self, name: str) -> Array:
        """Returns the flesh that goes with a bone: by itself, by parenting, or by constraints."""
        moved = set(self.family(name))
        while led := [n for n, by in self.leaders.items() if n not in moved and by & moved]:
            moved.update(each for bone in led for each in self.family(bone))
        return np.concatenate([_NOWHERE, *(at for n, at in self.flesh.items() if n in moved)])

    def tip(self, name: str) -> Array:
        """Returns where a limb's last bone ends. Its flesh is asked, since importers invent tails."""
        head, tail = self.heads[name], self.tails[name]
        offsets = self.carried(name) - head
        if len(offsets) < 4:
            return tail
        middle = arrays.normalised(offsets.min(0) + offsets.max(0))
        onward = head - self.heads[self.parents[name] or name]
        ways = (arrays.normalised(way) for way in (tail - head, onward))
        way = next((way for way in ways if way @ middle > 0.85), middle)
        reach = float((offsets @ way).max())
        if 0.6 * reach < (tail - head) @ way < 1.15 * reach:
            return np.asarray(head + way * ((tail - head) @ way))
        fingers = [self.heads[n] - head for n in self.children[name] if n in self.flesh]
        reach = min((each @ way for each in fingers if each @ way > reach / 2), default=reach)
        return head + way * reach if reach > 0 else tail

    def joints(self, limb: Limb, roles: Roles) -> list[Array]:
        """Returns a limb's three joints. In a limb of one bone, the middle is at the end."""
        upper, lower, end = (roles.get(role, "") for role in limb.segments)
        last = self.heads[end] if end else self.tip(lower or upper)
        return [self.heads[upper], self.heads[lower] if lower else last, last]


def _leaders(bone: PoseBone) -> set[str]:
    """Returns the bones that a bone's constraints follow. Another object counts as ""."""
    return {
        getattr(source, "subtarget", "")
        for constraint in bone.constraints
        if not is_ours(constraint)
        for source in getattr(constraint, "targets", (constraint,))
        if getattr(source, "target", None)
    }
