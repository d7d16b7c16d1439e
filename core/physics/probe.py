"""Quick sweeps and rays with a copy of a character's capsule, for finding routes."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import rapier3d as rp

from ..math.transform import Vec, add
from . import colliders
from .capsule import CharacterProxy
from .engine import QUERY_BIT, SCALE, groups, to_engine
from .rigid_body import RigidBody
from .world import PhysicsWorld

Obstacle = RigidBody | CharacterProxy
# The copy's foot is raised by this many radii, so that it clears a rough floor.
CLEARANCE = 0.12


class Touch(NamedTuple):
    """What a sweep or a ray met, and how far through its motion, from 0 to 1."""

    obstacle: Obstacle
    point: Vec
    normal: Vec
    fraction: float


class Probe:
    """Asks about the world as it is in this tick. It can't be kept for another, or pickled.

    It meets what the capsule would, if that `counts` and isn't among the `skipped`.
    """

    def __init__(
        self, physics: PhysicsWorld, capsule: CharacterProxy, counts: Callable[[Obstacle], bool]
    ) -> None:
        self._physics, self._capsule = physics, capsule
        self._queries, self._origin = physics.queries, physics.origin
        self._shape, self._middle = _copy_of(capsule)
        self._groups = groups(QUERY_BIT, capsule.layer_bits)
        self._known: dict[rp.ColliderHandle, Obstacle | None] = {}
        self.skipped: set[Obstacle] = set()
        self.casts = 0
        known, skipped, ignored = self._known, self.skipped, physics.contacts.ignored

        # Not a method: Python can't see a cycle that runs through the engine, and would never free it.
        def meets(handle: rp.ColliderHandle, _: rp.Collider) -> bool:
            if handle not in known:
                owner = physics.contacts.owner(handle)
                solid = (
                    owner and owner is not capsule and frozenset((capsule, owner)) not in ignored
                )
                known[handle] = owner if owner and solid and counts(owner) else None
            return (found := known[handle]) is not None and found not in skipped

        self._filter = rp.QueryFilter(None, self._groups, None, None, meets)
        self._options = rp.ShapeCastOptions(1.0, capsule.skin / 2 * SCALE, False, True)

    def sweep(self, feet: Vec, motion: Vec) -> Touch | None:
        """Returns the first thing that the capsule would meet."""
        return self._cast(feet, motion, self._options, self._filter)

    def sweep_at(self, body: RigidBody, feet: Vec, motion: Vec, gap: float) -> Touch | None:
        """Returns where the capsule would come within `gap` (m) of one body."""
        owners = self._physics.owners
        only = rp.QueryFilter(None, self._groups, None, None, lambda h, _: owners.get(h) is body)
        return self._cast(feet, motion, rp.ShapeCastOptions(1.0, gap * SCALE, False, True), only)

    def fits(self, feet: Vec) -> bool:
        """Returns whether the capsule would be clear of everything."""
        options = rp.ShapeCastOptions(1.0, 0.0, True, False)
        return self._cast(feet, (0.0, 0.0, 1e-5), options, self._filter) is None

    def ray(self, start: Vec, motion: Vec) -> Touch | None:
        """Returns the first thing on a line, which is at its start if that is inside something."""
        self.casts += 1
        (x, y, z), (dx, dy, dz), (ox, oy, oz) = start, motion, self._origin
        origin = (x - ox) * SCALE, (y - oy) * SCALE, (z - oz) * SCALE
        ray = rp.Ray(origin, (dx * SCALE, dy * SCALE, dz * SCALE))
        found = self._queries.cast_ray_and_get_normal(ray, 1.0, True, self._filter)
        if found is None:
            return None
        part = found[1].toi
        point = x + dx * part, y + dy * part, z + dz * part
        return Touch(self._owner(found[0]), point, found[1].normal.to_tuple(), part)

    def movable_near(self, point: Vec, reach: float) -> list[RigidBody]:
        """Returns the bodies that aren't static and may be within `reach` (m), oldest first."""
        low, high = (to_engine(add(point, (1, 1, 1), by), self._origin) for by in (-reach, reach))
        handles: list[rp.ColliderHandle] = []
        chosen = rp.QueryFilter.exclude_fixed().groups(self._groups)
        self._queries.intersect_aabb_conservative(rp.Aabb(low, high), handles.append, chosen)
        owners, ignored = self._physics.owners, self._physics.contacts.ignored
        found = {owners[handle] for handle in handles if handle in owners}
        solid = (body for body in found if frozenset((self._capsule, body)) not in ignored)
        return sorted(solid, key=lambda body: body.index)

    def _cast(
        self, feet: Vec, motion: Vec, options: rp.ShapeCastOptions, chosen: rp.QueryFilter
    ) -> Touch | None:
        self.casts += 1
        (x, y, z), (dx, dy, dz), (ox, oy, oz) = feet, motion, self._origin
        start = rp.Isometry3(((x - ox) * SCALE, (y - oy) * SCALE, (z + self._middle - oz) * SCALE))
        way = dx * SCALE, dy * SCALE, dz * SCALE
        found = self._queries.cast_shape(start, way, self._shape, options, chosen)
        if found is None:
            return None
        hit = found[1]
        point = add(self._origin, hit.witness1.to_tuple(), 1 / SCALE)
        return Touch(self._owner(found[0]), point, hit.normal1.to_tuple(), hit.time_of_impact)

    def _owner(self, handle: rp.ColliderHandle) -> Obstacle:
        physics = self._physics
        return physics.owners.get(handle) or physics.character_proxies[handle]


def _copy_of(capsule: CharacterProxy) -> tuple[rp.SharedShape, float]:
    """Returns the shape to sweep, and how high (m) its middle is above the feet."""
    bottom, top = CLEARANCE * capsule.radius, capsule.height - capsule.skin
    radius = min(capsule.radius - capsule.skin, (top - bottom) / 2)
    return colliders.capsule(top - bottom, radius), (top + bottom) / 2
