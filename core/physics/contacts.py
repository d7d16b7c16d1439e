"""Pairs that pass through each other, and questions about what touches what."""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, Any

import rapier3d as rp

from ..math.transform import Pose, Vec, dot, scaled, sub
from .engine import QUERY_BIT, SCALE, from_engine, groups, isometry, layer_bits, to_engine
from .rigid_body import RigidBody

if TYPE_CHECKING:
    from .capsule import CharacterProxy
    from .world import PhysicsWorld


def _filter(layers: Collection[int], counts: Callable[..., bool]) -> rp.QueryFilter:
    return rp.QueryFilter(groups=groups(QUERY_BIT, layer_bits(layers)), predicate=counts)


def _placed(pose: rp.Isometry3, point: rp.Point3) -> Vec:
    return from_engine(pose.transform_point(point))


class Contacts:
    def __init__(self, physics: PhysicsWorld) -> None:
        self._physics = physics
        self.ignored: Counter[frozenset[RigidBody | CharacterProxy | None]] = Counter()

    def ignore(self, a: RigidBody, b: RigidBody | CharacterProxy) -> None:
        """Lets two pass through each other until `restore`. One must be dynamic, or a character's capsule."""
        self.count_ignored(a, b, 1)

    def restore(self, a: RigidBody, b: RigidBody | CharacterProxy) -> None:
        """Undoes one `ignore`."""
        self.count_ignored(a, b, -1)

    def count_ignored(self, a: RigidBody, b: RigidBody | CharacterProxy, change: int) -> None:
        """Does `ignore` for a `change` of 1, and `restore` for -1."""
        pair = frozenset((a, b))
        self.ignored[pair] += change
        if not self.ignored[pair]:
            del self.ignored[pair]
        watched = b if not a.dynamic and isinstance(b, RigidBody) else a
        watched.filters += change
        watched.refresh_contacts()
        self.hook()

    def hook(self) -> None:
        """Has the engine ask about each nearby pair, but only while there is need: it calls back into
        Python.
        """
        # Python can't see a cycle that runs through the engine, and would never free the world.
        hooks: Any = weakref.proxy(self) if self.ignored else None
        self._physics.engine.physics_hooks = hooks

    def owner(self, collider: rp.ColliderHandle) -> RigidBody | CharacterProxy | None:
        return self._physics.owners.get(collider) or self._physics.character_proxies.get(collider)

    def filter_contact_pair(self, context: rp.PairFilterContext) -> rp.SolverFlags | None:
        """Tells the engine whether a pair collides."""
        pair = frozenset((self.owner(context.collider1), self.owner(context.collider2)))
        return None if pair in self.ignored else rp.SolverFlags.COMPUTE_IMPULSES

    def first_hit(
        self, start: Vec, direction: Vec, layers: Collection[int], without: Collection[object]
    ) -> tuple[RigidBody | CharacterProxy | None, float]:
        """Returns what a ray meets first, and how far away (m): 0 if it starts inside."""
        chosen = _filter(layers, lambda handle, _: self.owner(handle) not in without)
        ray = rp.Ray(to_engine(start, self._physics.origin), direction)
        found = self._physics.queries.cast_ray(ray, 1e4 * SCALE, True, chosen)
        return (self.owner(found[0]), found[1] / SCALE) if found else (None, 0.0)

    def ray_to(self, body: RigidBody, start: Vec, direction: Vec) -> float | None:
        """Returns how far (m) a ray goes to one body: 0 if it starts inside, and None if it misses."""
        ray = rp.Ray(to_engine(start, self._physics.origin), direction)
        found = self._physics.queries.cast_ray(ray, 1e4 * SCALE, True, self._only(body))
        return found[1] / SCALE if found else None

    def _only(self, body: RigidBody) -> rp.QueryFilter:
        owners = self._physics.owners
        return _filter(body.settings.layers, lambda handle, _: owners.get(handle) is body)

    def overlap(self, body: RigidBody, pose: Pose, other: RigidBody) -> float:
        """Returns how deep (m) `body` would be in `other`, if it were at `pose`."""
        if not (other.pieces and set(body.settings.layers) & set(other.settings.layers)):
            return 0.0
        only = self._only(other)
        options, deepest = rp.ShapeCastOptions(1.0, 0.0, True, True), 0.0
        for shape, offset in body.pieces:
            at = isometry(pose @ offset, self._physics.origin)
            found = self._physics.queries.cast_shape(at, (0.0, 0.0, 1e-5), shape, options, only)
            if found:
                hit = found[1]
                between = sub(from_engine(hit.witness1), _placed(at, hit.witness2))
                deepest = max(deepest, dot(between, hit.normal1.to_tuple()))
        return deepest

    def is_deep_in(self, body: RigidBody, other: RigidBody) -> bool:
        """Returns whether a body is so far into another that it would be flung out."""
        return self.overlap(body, body.pose, other) > body.thickness / 2

    def intersects(self, body: RigidBody, other: RigidBody | CharacterProxy) -> bool:
        """Returns whether any of a body is in another, or in a capsule. It may say so of a near miss."""
        only = _filter(body.settings.layers, lambda handle, _: self.owner(handle) is other)
        found: list[rp.ColliderHandle] = []
        for shape, offset in body.pieces:
            at = isometry(body.pose @ offset, self._physics.origin)
            self._physics.queries.intersect_shape(at, shape, found.append, only)
        return bool(found)

    def drop_onto(
        self, body: RigidBody, pose: Pose, depth: float, without: Collection[object]
    ) -> tuple[RigidBody, float] | None:
        """Returns what a body would first meet if it were lowered from `pose`, and how far down (m)."""
        owners, hits = self._physics.owners, []
        chosen = _filter(
            body.settings.layers, lambda h, _: h in owners and owners[h] not in without
        )
        options = rp.ShapeCastOptions(1.0, 0.0, True, False)
        for shape, offset in body.pieces:
            at, way = isometry(pose @ offset, self._physics.origin), (0.0, 0.0, -depth * SCALE)
            if found := self._physics.queries.cast_shape(at, way, shape, options, chosen):
                hits.append((owners[found[0]], found[1].time_of_impact * depth))
        return min(hits, key=lambda hit: hit[1], default=None)

    def around(self, body: RigidBody) -> RigidBody | None:
        """Returns a body that it collides with, and whose shape has the middle of its first piece
        inside it.
        """
        physics = self._physics
        joined = {joint.other(body) for joint in physics.joints.on(body)}

        def counts(handle: rp.ColliderHandle, _: rp.Collider) -> bool:
            other = physics.owners.get(handle)
            spared = other is None or other in joined or frozenset((body, other)) in self.ignored
            return not (spared or handle in physics.hollow)

        meets = groups(QUERY_BIT, layer_bits(body.settings.layers))
        chosen = rp.QueryFilter(None, meets, None, body.handle, counts)
        middle = to_engine(body.pose.point(body.pieces[0][1].position), physics.origin)
        found = physics.queries.project_point(middle, True, chosen, 1e-6)
        return physics.owners[found[0]] if found and found[1].is_inside else None

    def touching(self, body: RigidBody) -> Iterator[tuple[RigidBody, Vec, float]]:
        """Yields each dynamic body that it touches or nearly does, the direction to that, and how deep
        (m).
        """
        engine, owners = self._physics.engine, self._physics.owners
        for handle in body.collider_handles:
            for pair in engine.narrow_phase.contact_pairs_with(handle):
                first = pair.collider1 == handle
                other = owners.get(pair.collider2 if first else pair.collider1)
                if not (other and other.dynamic and pair.has_any_active_contact):
                    continue
                # The depths that the engine keeps are those of when it last looked closely.
                one, two = (engine.colliders[h].position for h in (pair.collider1, pair.collider2))
                for manifold in pair.manifolds:
                    normal = manifold.data.normal.to_tuple()
                    points = (point for point in manifold.points if point.impulse > 0)
                    gaps = [sub(_placed(one, p.local_p1), _placed(two, p.local_p2)) for p in points]
                    depth = max((dot(gap, normal) for gap in gaps), default=0.0)
                    yield other, scaled(normal, 1 if first else -1), depth

    def pushes_on(self, body: RigidBody) -> list[tuple[Vec, Vec]]:
        """Returns the force (N) and point of each contact in the last step, without its friction."""
        engine, pushes = self._physics.engine, []
        per_second = 1 / engine.integration_parameters.dt
        for handle in body.collider_handles:
            for pair in engine.narrow_phase.contact_pairs_with(handle):
                if not pair.has_any_active_contact:
                    continue
                first, pose = pair.collider1 == handle, engine.colliders[handle].position
                for manifold in pair.manifolds:
                    normal = manifold.data.normal * (-per_second if first else per_second)
                    for point in manifold.points:
                        where = pose.transform_point(point.local_p1 if first else point.local_p2)
                        force = from_engine(normal * point.impulse)
                        pushes.append((force, from_engine(where, self._physics.origin)))
        return pushes
