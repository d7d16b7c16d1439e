"""Bodies that move into a character: they push it aside or, if it has nowhere to go, pass through it."""

from __future__ import annotations

import math

from ...math.transform import ZERO, Vec, dot, length, level, scaled, sub
from ...physics.capsule import Hit
from ...physics.rigid_body import RigidBody
from ...physics.world import PhysicsWorld
from .ground import Terrain

# How far a body may be in a character that can't get away, as fractions of its radius. A dynamic one is
# allowed further, since the character may yet stop it.
_KINEMATIC_DEPTH, _DYNAMIC_DEPTH = 0.1, 0.5
_MOVING = 0.01  # m/s
_TIME_TO_GIVE = 0.2  # s


class Squeezes:
    def __init__(self, physics: PhysicsWorld, terrain: Terrain) -> None:
        self._physics, self._terrain, self._capsule = physics, terrain, terrain.capsule
        self._passing: list[RigidBody] = []
        self._unreported: list[RigidBody] = []
        self._jammer: RigidBody | None = None
        self._jammed_for = 0.0
        self.pushed_at = ZERO  # How fast a kinematic body shoved it along in the last tick.

    def take_new(self) -> list[RigidBody]:
        """Returns the bodies that have begun to pass through it since the last call."""
        new, self._unreported = self._unreported, []
        return new

    def release(self, feet: Vec | None = None) -> None:
        """Has each body be solid to it again: all of them, or those that are clear of it at `feet`."""
        for body in list(self._passing):
            if feet is None or not (body.alive and self._capsule.is_inside(feet, body)):
                self._passing.remove(body)
                self._physics.contacts.restore(body, self._capsule)

    def carried_by_movers(self, start: Vec, stride: float) -> dict[RigidBody, Vec]:
        """Returns where each kinematic body nearby would have carried `start` in the last tick.

        `stride` is how far the character itself may have gone.
        """
        carried = {}
        for body, before in self._physics.moved_from.items():
            now = body.pose
            reach = body.reach + self._capsule.height + stride
            reach += math.dist(now.position, before.position)
            if body.pieces and math.dist(start, now.position) < reach:
                carried[body] = now.point(before.inverse().point(start))
        return carried

    def give_way(
        self, feet: Vec, carried: dict[RigidBody, Vec], ground: RigidBody | None
    ) -> tuple[Vec, list[Hit]]:
        """Returns where the bodies that have moved leave the feet, and what pushed them there."""
        start = feet
        while True:
            feet, hits, depths = self._swept_aside(feet, carried, ground)
            feet, pushes = self._terrain.push_out(feet)
            hits += pushes
            overlaps = self._capsule.overlaps(feet, self._terrain.ignored) if pushes else []
            for hit in overlaps:
                if hit.body:
                    depths.setdefault(hit.body, hit.distance)
            pushers = (hit.body for hit in hits if hit.body is not None)
            pusher = next((s for s in pushers if s in self._physics.moved_from), self._jammer)
            self.pushed_at = scaled(level(sub(feet, start)), self._physics.rate) if pusher else ZERO
            firm = {body: depth for body, depth in depths.items() if not (pusher and body.dynamic)}
            mover = self._jams(depths, pusher) or self._crusher(feet, firm, ground)
            if mover is None:
                return feet, hits
            self._jammer = None
            self._passing.append(mover)
            self._unreported.append(mover)
            self._physics.contacts.ignore(mover, self._capsule)

    def _jams(self, depths: dict[RigidBody, float], pusher: RigidBody | None) -> RigidBody | None:
        """Returns the pusher, once it has kept the character in a dynamic body that fails to give."""
        deepest = max((depth for body, depth in depths.items() if body.dynamic), default=0.0)
        self._jammer = pusher if deepest > _DYNAMIC_DEPTH * self._capsule.radius else None
        self._jammed_for = self._jammed_for + 1 / self._physics.rate if self._jammer else 0.0
        return self._jammer if self._jammed_for > _TIME_TO_GIVE else None

    def _swept_aside(
        self, feet: Vec, carried: dict[RigidBody, Vec], ground: RigidBody | None
    ) -> tuple[Vec, list[Hit], dict[RigidBody, float]]:
        """Keeps it ahead of what would have gone right through it between two ticks.

        Also returns the hits, and for each body how far short of clear the character was stopped.
        """
        hits, shortfalls = [], {}
        for body, start in carried.items():
            motion = sub(feet, start)
            if body is ground or length(motion) < self._capsule.radius / 2:
                continue
            only = {body}.__contains__
            if hit := self._capsule.sweep(start, motion, self._terrain.ignored, among=only):
                depth = -dot(motion, hit.normal) * (1 - hit.distance)
                moved = self._terrain.shoved(feet, scaled(hit.normal, depth), body)
                shortfalls[body] = depth - dot(sub(moved, feet), hit.normal)
                feet = moved
                hits.append(hit)
        return feet, hits, shortfalls

    def _crusher(
        self, feet: Vec, depths: dict[RigidBody, float], ground: RigidBody | None
    ) -> RigidBody | None:
        """Returns, of the moving bodies that it is caught in, the one that moves most against the ground."""
        own = ground.velocity_at(feet) if ground else ZERO
        caught = [
            body
            for body, depth in depths.items()
            if depth > self._capsule.radius * (_DYNAMIC_DEPTH if body.dynamic else _KINEMATIC_DEPTH)
            and (body in self._physics.moved_from or length(body.velocity_at(feet)) > _MOVING)
        ]
        return max(caught, key=lambda body: math.dist(body.velocity_at(feet), own), default=None)
