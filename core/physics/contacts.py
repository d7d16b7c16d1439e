"""Pairs that pass through each other, and questions about what touches what."""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

import rapier3d as rp

from ..math.transform import Pose, Vec, dot, scaled, sub
from .engine import QUERY_BIT, SCALE, from_engine, groups, isometry, layer_bits, to_engine
from .rigid_body import Solid

if TYPE_CHECKING:
    from .capsule import Capsule
    from .world import Space


class Contacts:
    def __init__(self, space: Space) -> None:
        self._space = space
        self.ignored: Counter[frozenset[Solid | Capsule | None]] = Counter()

    def ignore(self, a: Solid, b: Solid | Capsule) -> None:
        """Until `restore`. One of the two must be dynamic, or a character's capsule."""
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
            groups=groups(QUERY_BIT, layer_bits(layers)),
            predicate=lambda handle, _: self.owner(handle) not in without,
        )
        ray = rp.Ray(to_engine(start, self._space.origin), direction)
        found = self._space.queries.cast_ray(ray, 1e4 * SCALE, True, chosen)
        return (self.owner(found[0]), found[1] / SCALE) if found else (None, 0.0)

    def ray_to(self, solid: Solid, start: Vec, direction: Vec) -> float | None:
        """How far a ray goes to one solid: 0 if it starts inside, and None if it misses."""
        ray = rp.Ray(to_engine(start, self._space.origin), direction)
        found = self._space.queries.cast_ray(ray, 1e4 * SCALE, True, self._only(solid))
        return found[1] / SCALE if found else None

    def _only(self, solid: Solid) -> rp.QueryFilter:
        return rp.QueryFilter(
            groups=groups(QUERY_BIT, layer_bits(solid.settings.layers)),
            predicate=lambda handle, _: self._space.owners.get(handle) is solid,
        )

    def overlap(self, solid: Solid, pose: Pose, other: Solid) -> float:
        """How deep `solid` would be in `other`, if it were at `pose`."""
        if not (other.pieces and set(solid.settings.layers) & set(other.settings.layers)):
            return 0.0
        only = self._only(other)
        options, deepest = rp.ShapeCastOptions(1.0, 0.0, True, True), 0.0
        for shape, offset in solid.pieces:
            at = isometry(pose @ offset, self._space.origin)
            if found := self._space.queries.cast_shape(at, (0.0, 0.0, 1e-5), shape, options, only):
                hit = found[1]
                between = sub(
                    from_engine(hit.witness1), from_engine(at.transform_point(hit.witness2))
                )
                deepest = max(deepest, dot(between, hit.normal1.to_tuple()))
        return deepest

    def around(self, solid: Solid) -> Solid | None:
        """A solid that it collides with, and whose shape has the middle of its first piece inside it."""
        space = self._space
        joined = {joint.other(solid) for joint in space.joints.on(solid)}

        def counts(handle: rp.ColliderHandle, _: rp.Collider) -> bool:
            other = space.owners.get(handle)
            spared = other is None or other in joined or frozenset((solid, other)) in self.ignored
            return not (spared or handle in space.hollow)

        meets = groups(QUERY_BIT, layer_bits(solid.settings.layers))
        chosen = rp.QueryFilter(None, meets, None, solid.handle, counts)
        middle = to_engine(solid.pose.point(solid.pieces[0][1].position), space.origin)
        found = space.queries.project_point(middle, True, chosen, 1e-6)
        return space.owners[found[0]] if found and found[1].is_inside else None

    def touching(self, solid: Solid) -> Iterator[tuple[Solid, Vec, float]]:
        """Each dynamic solid that it touches or nearly does, the direction to that, and how deep (m)."""
        world, owners = self._space.world, self._space.owners
        for handle in solid.collider_handles:
            for pair in world.narrow_phase.contact_pairs_with(handle):
                first = pair.collider1 == handle
                other = owners.get(pair.collider2 if first else pair.collider1)
                if not (other and other.dynamic and pair.has_any_active_contact):
                    continue
                # The depths that the engine keeps are those of when it last looked closely.
                one, two = (world.colliders[h].position for h in (pair.collider1, pair.collider2))
                for manifold in pair.manifolds:
                    normal = manifold.data.normal.to_tuple()
                    gaps = [
                        sub(
                            from_engine(one.transform_point(point.local_p1)),
                            from_engine(two.transform_point(point.local_p2)),
                        )
                        for point in manifold.points
                        if point.impulse > 0
                    ]
                    depth = max((dot(gap, normal) for gap in gaps), default=0.0)
                    yield other, scaled(normal, 1 if first else -1), depth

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
                        force = from_engine(normal * point.impulse)
                        pushes.append((force, from_engine(where, self._space.origin)))
        return pushes
