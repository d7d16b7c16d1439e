"""A character's capsule: what it would hit, and the proxy that bodies bump into."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import rapier3d as rp

from ..math.transform import DOWN, UP, ZERO, Vec, add, length, scaled, sub, unit
from . import colliders
from .engine import DYNAMIC_BIT, QUERY_BIT, SCALE, from_engine, groups, layer_bits, to_engine
from .rigid_body import RigidBody
from .world import PhysicsWorld


def level_directions(count: int) -> list[Vec]:
    """Returns so many horizontal directions, evenly spaced, starting with +X."""
    angles = (n * math.tau / count for n in range(count))
    return [(math.cos(angle), math.sin(angle), 0.0) for angle in angles]


# Says whether a body counts. It is given None for another character.
Among = Callable[[RigidBody | None], bool]
_Depth = tuple[Vec, Vec, float]  # Point, normal and depth, in metres from the engine's origin.
_LEVEL_DIRECTIONS = level_directions(8)
_AXES = (UP, DOWN, *_LEVEL_DIRECTIONS[::2])
_FAR = 1e3


class Hit(NamedTuple):
    body: RigidBody | None  # None for another character.
    point: Vec
    normal: Vec  # Out of what was hit.
    distance: float  # How far the sweep or ray went; for an overlap, how deep it is.
    side: int | None = None  # For a ray on a mesh: which of the triangle's two sides it met.


def _is_same(wanted: rp.ColliderHandle, handle: rp.ColliderHandle, _: rp.Collider) -> bool:
    return handle == wanted


class CharacterProxy:
    """A character's upright capsule, placed by its feet.

    The proxy is a dynamic body of the character's mass, put back in place every tick: a ball bounces
    off it, but unlike a kinematic one it can't stop a lorry.
    """

    def __init__(
        self,
        physics: PhysicsWorld,
        feet: Vec,
        height: float,
        radius: float,
        mass: float,
        layers: Iterable[int],
    ) -> None:
        physics.centre_on(feet)
        self._physics = physics
        bits = self.layer_bits = layer_bits(layers)
        self.feet, self.is_enabled = feet, True
        self._groups = groups(QUERY_BIT, bits)
        builder = rp.RigidBody.dynamic().gravity_scale(0.0).additional_mass(mass)
        self.handle = physics.engine.add_body(builder.enabled_rotations((False, False, False)))
        self._engine_body = physics.engine.rigid_bodies[self.handle]
        collider = rp.Collider.ball(radius).density(0.0).friction(0.0)
        collider = collider.friction_combine_rule(rp.CoefficientCombineRule.GEOMETRIC_MEAN)
        collider = collider.collision_groups(groups(bits, DYNAMIC_BIT | QUERY_BIT))
        self._collider = physics.engine.add_collider(collider, self.handle)
        physics.character_proxies[self._collider] = self
        self._velocity = ZERO
        self.resize(height, radius)
        self.place(feet, ZERO)
        physics.changed()

    def reconnect(self) -> None:
        self._engine_body = self._physics.engine.rigid_bodies[self.handle]

    def remove(self) -> None:
        self.is_enabled = False
        del self._physics.character_proxies[self._collider]
        self._physics.engine.remove_body(self.handle)

    def resize(self, height: float, radius: float) -> None:
        self.height, self.radius = height, min(radius, height / 2)
        # Sweeps use a capsule smaller by this, so that resting on a surface isn't overlapping it.
        self.skin = self.radius / 30
        self._shape = colliders.capsule(height - 2 * self.skin, self.radius - self.skin)
        # The proxy clears the ground, so that it doesn't drag on a raft.
        self._clearance = min(4 * self.skin, height - 2 * self.radius)
        shape = colliders.capsule(height - self._clearance - 2 * self.skin, self.radius - self.skin)
        self._physics.engine.colliders[self._collider].shape = shape

    def set_enabled(self, enabled: bool) -> None:
        """Sets whether anything can bump into it."""
        if self._engine_body.is_enabled != enabled:
            self._engine_body.is_enabled = self.is_enabled = enabled
            self._physics.changed()

    def set_yielding(self, yielding: bool) -> None:
        """Sets whether bodies can hold it up. If not, it pushes them as a kinematic body would."""
        self._engine_body.dominance_group = 0 if yielding else 1

    def place(self, feet: Vec, velocity: Vec) -> None:
        """Puts the proxy where the feet are, with a velocity (m/s)."""
        self.feet = feet
        centre = rp.Vec3(*to_engine(add(self._centre(feet), UP, self._clearance / 2)))
        wanted = rp.Vec3(*to_engine(velocity))
        # Setting either wakes whatever it touches.
        if centre != self._engine_body.translation or wanted != self._engine_body.linvel:
            self._engine_body.translation, self._engine_body.linvel = centre, wanted
            self._engine_body.wake_up()
        self._velocity = from_engine(wanted)

    def knock(self) -> Vec:
        """Returns the change in velocity (m/s) that bodies gave it in the last step."""
        return sub(from_engine(self._engine_body.linvel), self._velocity)

    def sweep(
        self,
        feet: Vec,
        motion: Vec,
        without: RigidBody | None,
        gap: float | None = None,
        among: Among | None = None,
    ) -> Hit | None:
        """Returns the first thing that it would come within `gap` (m) of: by default, half its skin."""
        gap = self.skin / 2 if gap is None else gap
        options = rp.ShapeCastOptions(1.0, gap * SCALE, False, True)
        chosen = self._filter(without, among)
        start, way = self._pose(feet), to_engine(motion)
        found = self._physics.queries.cast_shape(start, way, self._shape, options, chosen)
        if found is None:
            return None
        collider, hit = found
        point, normal = from_engine(hit.witness1), hit.normal1.to_tuple()
        return self._hit(collider, point, normal, hit.time_of_impact)

    def overlaps(self, feet: Vec, without: RigidBody | None) -> list[Hit]:
        """Returns a hit for each collider that it is inside, deepest first."""
        handles: list[rp.ColliderHandle] = []
        # This test gives no depth, and false alarms beside wide shapes, so each is looked at again.
        chosen = self._filter(without)
        self._physics.queries.intersect_shape(self._pose(feet), self._shape, handles.append, chosen)
        hits = []
        for handle in handles:
            found = self._depth(feet, handle)
            if found and found[2] > 0:
                hits.append(self._hit(handle, *found))
        return sorted(hits, key=lambda hit: -hit.distance)

    def gap_at(self, point: Vec, within: float, without: RigidBody | None) -> float:
        """Returns how far (m) a point is from anything that it could bump into, up to `within`."""
        sample = to_engine(sub(point, self._physics.origin))
        found = self._physics.queries.project_point(
            sample, True, self._filter(without), within * SCALE
        )
        if found is None or found[0] not in self._physics.owners:
            return within
        return min(math.dist(add(from_engine(found[1].point), self._physics.origin), point), within)

    def is_inside(self, feet: Vec, body: RigidBody) -> bool:
        """Returns whether any of it is in a body, even a hollow one or one that it passes through."""
        depths = (self._depth(feet, handle) for handle in body.collider_handles)
        if any(found and found[2] > 0 for found in depths):
            return True
        return self._surrounds(body, add(feet, UP, self.height / 2))

    def enclosing(self, point: Vec) -> list[RigidBody]:
        """Returns the bodies that are on all six sides of a point."""
        above = dict.fromkeys(hit.body for hit in self.rays(point, UP, _FAR, None))
        return [body for body in above if body and self._surrounds(body, point)]

    def _surrounds(self, body: RigidBody, point: Vec) -> bool:
        return all(self._physics.contacts.ray_to(body, point, way) is not None for way in _AXES)

    def crossings(self, start: Vec, end: Vec, body: RigidBody) -> int:
        """Returns how many of a hollow body's faces lie between two points."""
        way, left, count = unit(sub(end, start)), math.dist(start, end), 0
        while (distance := self._physics.contacts.ray_to(body, start, way)) and distance < left:
            step = distance + self.skin / 10
            start, left, count = add(start, way, step), left - step, count + 1
        return count

    def _depth(self, feet: Vec, handle: rp.ColliderHandle) -> _Depth | None:
        """Returns how deep it is in one collider, from the point of that nearest to its axis.

        The engine's own answer, from a sweep that starts inside, is missing or wrong a quarter of the time.
        """
        only = rp.QueryFilter(predicate=functools.partial(_is_same, handle))
        queries, hollow = self._physics.queries, handle in self._physics.hollow
        x, y, middle = self._centre(feet)
        half, radius = self.height / 2 - self.radius, self.radius - self.skin
        count = min(math.ceil(2 * half / radius), 16)
        heights = [middle - half + 2 * half * step / max(count, 1) for step in range(count + 1)]

        def nearest(height: float) -> tuple[float, Vec, Vec] | None:
            sample = to_engine((x, y, height))
            found = queries.project_point(sample, not hollow, only, 2 * radius * SCALE)
            if found is None:
                return None
            point = from_engine(found[1].point)
            away = sub((x, y, min(max(point[2], middle - half), middle + half)), point)
            return length(away), point, away

        near = min(filter(None, map(nearest, heights)), default=None)
        if near is None:
            return None
        # A second look, from level with that point, finds an edge that lies between two samples.
        distance, point, away = min(near, nearest(near[1][2] + near[2][2]) or near)
        if distance > self.skin / 10:
            return point, away, radius - distance
        if not hollow and (way_out := self._way_out(feet, point, only)):
            return way_out
        # A sheet cuts through it: a floor if that is below its middle, else a roof.
        rise = point[2] - middle
        return point, UP if rise <= 0 else DOWN, half + radius - abs(rise)

    def _way_out(self, feet: Vec, inside: Vec, only: rp.QueryFilter) -> _Depth | None:
        """Returns the shortest way out of a convex shape that its axis is in, by sweeping back from
        outside.
        """
        queries = self._physics.queries
        ways = [(direction, 0.0) for direction in (UP, DOWN, *_LEVEL_DIRECTIONS)]
        for start in (inside, self._centre(feet)):
            if found := queries.project_point(to_engine(start), False, only):
                outward = sub(from_engine(found[1].point), start)
                if found[1].is_inside and length(outward) > self.skin / 10:
                    ways.append((unit(outward), length(outward)))
        options, exits = rp.ShapeCastOptions(1.0, 0.0, True, False), []
        for direction, depth in ways:
            far = depth + 2 * self.height
            outside, back = self._pose(add(feet, direction, far)), scaled(direction, -far * SCALE)
            swept = queries.cast_shape(outside, back, self._shape, options, only)
            if swept and swept[1].time_of_impact > 0:
                hit = swept[1]
                exits.append((from_engine(hit.witness1), direction, far * (1 - hit.time_of_impact)))
        return min(exits, key=lambda way: way[2], default=None)

    def rays(
        self, start: Vec, direction: Vec, reach: float, without: RigidBody | None
    ) -> list[Hit]:
        """Returns where a ray enters each collider that it starts outside of, nearest first."""
        hits = []
        origin = sub(start, self._physics.origin)

        def note(handle: rp.ColliderHandle, hit: rp.RayIntersection) -> bool:
            if hit.toi > 0 and handle in self._physics.owners:
                distance = hit.toi / SCALE
                point = add(origin, direction, distance)
                side = hit.feature.id if handle in self._physics.hollow else None
                hits.append(self._hit(handle, point, hit.normal.to_tuple(), distance, side))
            return True

        ray = rp.Ray(to_engine(origin), direction)
        self._physics.queries.intersect_ray(ray, reach * SCALE, True, note, self._filter(without))
        return sorted(hits, key=lambda hit: hit.distance)

    def _centre(self, feet: Vec) -> Vec:
        (x, y, z), (a, b, c) = feet, self._physics.origin
        return x - a, y - b, z - c + self.height / 2

    def _pose(self, feet: Vec) -> rp.Isometry3:
        return rp.Isometry3(to_engine(self._centre(feet)))

    def _filter(self, without: RigidBody | None, among: Among | None = None) -> rp.QueryFilter:
        choosy = among or self._physics.contacts.ignored
        left_out = without.handle if without is not None and without.alive else None
        counts = functools.partial(self._is_obstacle, among) if choosy else None
        return rp.QueryFilter(None, self._groups, self._collider, left_out, counts)

    def _is_obstacle(self, among: Among | None, handle: rp.ColliderHandle, _: rp.Collider) -> bool:
        """Returns whether a collider counts. What the character holds doesn't, nor what passes through it."""
        body = self._physics.owners.get(handle)
        if frozenset((self, body)) in self._physics.contacts.ignored:
            return False
        return among is None or among(body)

    def _hit(
        self,
        collider: rp.ColliderHandle,
        point: Vec,
        normal: Vec,
        distance: float,
        side: int | None = None,
    ) -> Hit:
        body = self._physics.owners.get(collider)
        return Hit(body, add(point, self._physics.origin), unit(normal), distance, side)
