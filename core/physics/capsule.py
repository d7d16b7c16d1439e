"""A character's capsule: what it would hit, and the stand-in that bodies bump into."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

import rapier3d as rp

from ..transform import DOWN, UP, ZERO, Vec, add, dot, length, scaled, sub, unit
from . import colliders
from .engine import DYNAMIC_BIT, EVERY_GROUP, groups, layer_bits
from .solid import Solid
from .space import Space

_Depth = tuple[Vec, Vec, float]  # Point, normal and depth, in the engine's coordinates.


class Hit(NamedTuple):
    solid: Solid | None  # None for another character.
    point: Vec
    normal: Vec  # Out of what was hit.
    distance: float  # How far the sweep or ray went; for an overlap, how deep it is.


def _is_same(wanted: rp.ColliderHandle, handle: rp.ColliderHandle, _: rp.Collider) -> bool:
    return handle == wanted


class Capsule:
    """Upright, and placed by its feet.

    The stand-in is a dynamic body of the character's mass, put back in place every tick: a ball
    bounces off it, but unlike a kinematic one it can't stop a lorry.
    """

    def __init__(
        self,
        space: Space,
        feet: Vec,
        height: float,
        radius: float,
        mass: float,
        layers: Iterable[int],
    ) -> None:
        space.centre_on(feet)
        self._space = space
        bits = layer_bits(layers)
        self._groups = groups(EVERY_GROUP, bits)
        builder = rp.RigidBody.dynamic().gravity_scale(0.0).additional_mass(mass)
        self.handle = space.world.add_body(builder.enabled_rotations((False, False, False)))
        self._body = space.world.rigid_bodies[self.handle]
        collider = rp.Collider.ball(radius).density(0.0).friction(0.0)
        self._collider = space.world.add_collider(
            collider.friction_combine_rule(
                rp.CoefficientCombineRule.GEOMETRIC_MEAN
            ).collision_groups(groups(bits, DYNAMIC_BIT)),
            self.handle,
        )
        space.stand_ins[self._collider] = self
        self._velocity = ZERO
        self.resize(height, radius)
        self.place(feet, ZERO)
        space.changed()

    def reconnect(self) -> None:
        self._body = self._space.world.rigid_bodies[self.handle]

    def remove(self) -> None:
        del self._space.stand_ins[self._collider]
        self._space.world.remove_body(self.handle)

    def resize(self, height: float, radius: float) -> None:
        self.height, self.radius = height, min(radius, height / 2)
        # Sweeps use a capsule smaller by this, so that resting on a surface isn't overlapping it.
        self.skin = self.radius / 30
        self._shape = colliders.capsule(height - 2 * self.skin, self.radius - self.skin)
        # The stand-in clears the ground, so that it doesn't drag on a raft.
        self._clearance = min(4 * self.skin, height - 2 * self.radius)
        self._space.world.colliders[self._collider].shape = colliders.capsule(
            height - self._clearance - 2 * self.skin, self.radius - self.skin
        )

    def set_solid(self, solid: bool) -> None:
        """Whether anything can bump into it."""
        if self._body.is_enabled != solid:
            self._body.is_enabled = solid
            self._space.changed()

    def place(self, feet: Vec, velocity: Vec) -> None:
        centre = rp.Vec3(*add(self._centre(feet), UP, self._clearance / 2))
        wanted = rp.Vec3(*velocity)
        # Setting either wakes whatever it touches.
        if centre != self._body.translation or wanted != self._body.linvel:
            self._body.translation, self._body.linvel = centre, wanted
            self._body.wake_up()
        self._velocity = wanted.to_tuple()

    def knock(self) -> Vec:
        """The change in velocity that bodies gave it in the last step."""
        return sub(self._body.linvel.to_tuple(), self._velocity)

    def sweep(
        self,
        feet: Vec,
        motion: Vec,
        without: Solid | None,
        gap: float | None = None,
        only_static: bool = False,
    ) -> Hit | None:
        """The first thing that it would come within `gap` of: by default, half its skin."""
        options = rp.ShapeCastOptions(1.0, self.skin / 2 if gap is None else gap, False, True)
        chosen = self._filter(without, only_static)
        found = self._space.queries.cast_shape(
            self._pose(feet), motion, self._shape, options, chosen
        )
        if found is None:
            return None
        collider, hit = found
        return self._hit(
            collider, hit.witness1.to_tuple(), hit.normal1.to_tuple(), hit.time_of_impact
        )

    def overlaps(self, feet: Vec, without: Solid | None) -> list[Hit]:
        """One for each collider that it is inside, deepest first."""
        handles: list[rp.ColliderHandle] = []
        # This test gives no depth, and false alarms beside wide shapes, so each is looked at again.
        self._space.queries.intersect_shape(
            self._pose(feet), self._shape, handles.append, self._filter(without)
        )
        hits = []
        for handle in handles:
            only = rp.QueryFilter(predicate=functools.partial(_is_same, handle))
            hollow = self._space.world.colliders[handle].shape.shape_type == rp.ShapeType.TRIMESH
            found = (self._depth_in_mesh if hollow else self._depth_in_convex)(feet, only)
            if found and found[2] > 0:
                hits.append(self._hit(handle, *found))
        return sorted(hits, key=lambda hit: -hit.distance)

    def _depth_in_convex(self, feet: Vec, only: rp.QueryFilter) -> _Depth | None:
        options, nudge = rp.ShapeCastOptions(1.0, 0.0, True, True), scaled(DOWN, self.skin / 10)
        found = self._space.queries.cast_shape(self._pose(feet), nudge, self._shape, options, only)
        if found is None or found[1].time_of_impact > 0:
            return None
        hit = found[1]
        theirs, normal = hit.witness1.to_tuple(), hit.normal1.to_tuple()
        ours = add(hit.witness2.to_tuple(), self._centre(feet))
        return theirs, normal, dot(sub(theirs, ours), normal)

    def _depth_in_mesh(self, feet: Vec, only: rp.QueryFilter) -> _Depth | None:
        """From the nearest point to its axis: a sweep would report any triangle, not the deepest."""
        x, y, middle = self._centre(feet)
        half, radius = self.height / 2 - self.radius, self.radius - self.skin
        count = min(math.ceil(2 * half / radius), 16)
        near = []
        for step in range(count + 1):
            sample = (x, y, middle - half + 2 * half * step / max(count, 1))
            if found := self._space.queries.project_point(sample, False, only, 2 * radius):
                point = found[1].point.to_tuple()
                away = sub((x, y, min(max(point[2], middle - half), middle + half)), point)
                near.append((length(away), point, away))
        if not near:
            return None
        distance, point, away = min(near)
        if distance > self.skin / 10:
            return point, away, radius - distance
        # A sheet cuts through it: a floor if that is below its middle, else a roof.
        rise = point[2] - middle
        return point, UP if rise <= 0 else DOWN, half + radius - abs(rise)

    def rays(self, start: Vec, direction: Vec, reach: float, without: Solid | None) -> list[Hit]:
        """Where a ray enters each collider that it starts outside of, nearest first."""
        hits = []
        origin = sub(start, self._space.origin)

        def note(handle: rp.ColliderHandle, hit: rp.RayIntersection) -> bool:
            if hit.toi > 0 and handle in self._space.owners:
                hits.append(
                    self._hit(
                        handle, add(origin, direction, hit.toi), hit.normal.to_tuple(), hit.toi
                    )
                )
            return True

        ray = rp.Ray(origin, direction)
        self._space.queries.intersect_ray(ray, reach, True, note, self._filter(without))
        return sorted(hits, key=lambda hit: hit.distance)

    def _centre(self, feet: Vec) -> Vec:
        return add(sub(feet, self._space.origin), UP, self.height / 2)

    def _pose(self, feet: Vec) -> rp.Isometry3:
        return rp.Isometry3(self._centre(feet))

    def _filter(self, without: Solid | None, only_static: bool = False) -> rp.QueryFilter:
        return rp.QueryFilter(
            rp.QueryFilterFlags.ONLY_FIXED if only_static else None,
            self._groups,
            self._collider,
            without.handle if without is not None and without.alive else None,
            self._is_obstacle if self._space.contacts.ignored else None,
        )

    def _is_obstacle(self, handle: rp.ColliderHandle, _: rp.Collider) -> bool:
        """What the character holds is not."""
        return frozenset((self, self._space.owners.get(handle))) not in self._space.contacts.ignored

    def _hit(self, collider: rp.ColliderHandle, point: Vec, normal: Vec, distance: float) -> Hit:
        solid = self._space.owners.get(collider)
        return Hit(solid, add(point, self._space.origin), unit(normal), distance)
