"""Pairs that pass through each other, and questions about what touches what."""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import rapier3d as rp

from ..transform import Pose, Vec, add, dot, sub
from .engine import EVERY_GROUP, groups, isometry, layer_bits
from .solid import Solid

if TYPE_CHECKING:
    from .capsule import Capsule
    from .space import Space


class Contacts:
    def __init__(self, space: Space) -> None:
        self._space = space
        self.ignored: Counter[frozenset[Solid | Capsule | None]] = Counter()

    def ignore(self, a: Solid, b: Solid | Capsule) -> None:
        """Until `restore`. One of the two must be dynamic."""
        self._count(a, b, 1)

    def restore(self, a: Solid, b: Solid | Capsule) -> None:
        self._count(a, b, -1)

    def _count(self, a: Solid, b: Solid | Capsule, change: int) -> None:
        pair = frozenset((a, b))
        self.ignored[pair] += change
        if not self.ignored[pair]:
            del self.ignored[pair]
        watched = b if not a.dynamic and isinstance(b, Solid) else a
        watched.filters += change
        watched.refresh_contacts()
        self.hook()

    def hook(self) -> None:
        """The engine calls back into Python for each nearby pair, so only while there is need."""
        # Python can't see a cycle that runs through the engine, and would never free the world.
        hooks: Any = weakref.proxy(self) if self.ignored else None
        self._space.world.physics_hooks = hooks

    def owner(self, collider: rp.ColliderHandle) -> Solid | Capsule | None:
        return self._space.owners.get(collider) or self._space.stand_ins.get(collider)

    def filter_contact_pair(self, context: rp.PairFilterContext) -> rp.SolverFlags | None:
        pair = frozenset((self.owner(context.collider1), self.owner(context.collider2)))
        return None if pair in self.ignored else rp.SolverFlags.COMPUTE_IMPULSES

    def first_hit(
        self, start: Vec, direction: Vec, layers: Collection[int], without: Collection[object]
    ) -> tuple[Solid | Capsule | None, float]:
        """What a ray meets first, and how far away: 0 if it starts inside."""
        chosen = rp.QueryFilter(
            groups=groups(EVERY_GROUP, layer_bits(layers)),
            predicate=lambda handle, _: self.owner(handle) not in without,
        )
        ray = rp.Ray(sub(start, self._space.origin), direction)
        found = self._space.queries.cast_ray(ray, 1e4, True, chosen)
        return (self.owner(found[0]), found[1]) if found else (None, 0.0)

    def overlap(self, solid: Solid, pose: Pose, other: Solid) -> float:
        """How deep `solid` would be in `other`, if it were at `pose`."""
        if not (other.pieces and set(solid.settings.layers) & set(other.settings.layers)):
            return 0.0
        only = rp.QueryFilter(predicate=lambda handle, _: self._space.owners.get(handle) is other)
        options, deepest = rp.ShapeCastOptions(1.0, 0.0, True, True), 0.0
        for shape, offset in solid.pieces:
            at = isometry(pose @ offset, self._space.origin)
            if found := self._space.queries.cast_shape(at, (0.0, 0.0, 1e-5), shape, options, only):
                hit = found[1]
                between = sub(hit.witness1.to_tuple(), at.transform_point(hit.witness2).to_tuple())
                deepest = max(deepest, dot(between, hit.normal1.to_tuple()))
        return deepest

    def pushes_on(self, solid: Solid) -> list[tuple[Vec, Vec]]:
        """(force, point) of each contact in the last step, without its friction."""
        world, pushes = self._space.world, []
        per_second = 1 / world.integration_parameters.dt
        for handle in solid.collider_handles:
            for pair in world.narrow_phase.contact_pairs_with(handle):
                if not pair.has_any_active_contact:
                    continue
                first, pose = pair.collider1 == handle, world.colliders[handle].position
                for manifold in pair.manifolds:
                    normal = manifold.data.normal * (-per_second if first else per_second)
                    for point in manifold.points:
                        where = pose.transform_point(point.local_p1 if first else point.local_p2)
                        force = (normal * point.impulse).to_tuple()
                        pushes.append((force, add(where.to_tuple(), self._space.origin)))
        return pushes
