"""Moving a capsule among obstacles, and finding what it stands on."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...math.transform import DOWN, UP, ZERO, Vec, add, cross, dot, length, level, scaled, sub, unit
from ...physics.capsule import Among, CharacterProxy, Hit
from ...physics.rigid_body import RigidBody
from ...physics.world import PhysicsWorld

_SLIDES = 4
_PUSH_OUTS = 6
_LAST_WORDS = 2  # Further pushes, for what is still alone.


class GroundHit(NamedTuple):
    """Where the feet would be on a body, and the point that would bear them, in the world."""

    body: RigidBody
    feet: Vec
    contact: Vec


class Terrain:
    """The world as one capsule meets it.

    The `ignored` is a body that the character has just left. It is no obstacle, but if `ignored_supports`
    its floors are still found, by a ray under the feet.
    """

    def __init__(self, physics: PhysicsWorld, capsule: CharacterProxy, max_slope: float) -> None:
        self._physics = physics
        self.capsule = capsule
        self.ignored: RigidBody | None = None
        self.ignored_supports = False
        self._flattest = math.cos(math.radians(max_slope)) - 1e-3

    def is_floor(self, normal: Vec) -> bool:
        """Returns whether a surface with that normal is flat enough to stand on."""
        return normal[2] >= self._flattest

    def is_still(self, body: RigidBody | None) -> bool:
        """Returns whether it is scenery, or a kinematic body that didn't move in the last tick."""
        return body is not None and not body.dynamic and body not in self._physics.moved_from

    def is_ignored(self, body: RigidBody | None) -> bool:
        """Returns whether a body is the one just left, or is welded to it."""
        return body is not None and self.ignored is not None and body.handle == self.ignored.handle

    def stop_ignoring_once_clear(self, feet: Vec) -> None:
        """Makes the body just left an obstacle again, once the capsule is out of it."""
        inside = self.ignored and self.ignored.alive and self.capsule.overlaps(feet, None)
        if not (inside and any(self.is_ignored(hit.body) for hit in inside)):
            self.ignored = None

    def slide(
        self, feet: Vec, motion: Vec, walking: bool = False, among: Among | None = None
    ) -> tuple[Vec, list[Hit]]:
        """Moves as far as it can, along whatever it meets. Walking, it won't be lifted by a wall."""
        hits: list[Hit] = []
        wanted, planes = motion, list[Vec]()
        for _ in range(_SLIDES):
            if length(motion) < 1e-7:
                break
            hit = self.capsule.sweep(feet, motion, self.ignored, among=among)
            if hit is None:
                return add(feet, motion), hits
            hits.append(hit)
            normal = hit.normal
            if walking and not self.is_floor(normal):
                normal = unit(level(normal)) if normal[2] > -0.999 else normal
            away = UP if self.is_floor(normal) else normal
            feet = add(add(feet, motion, hit.distance), away, self.capsule.skin / 20)
            motion = scaled(motion, 1 - hit.distance)
            if self.is_floor(normal):
                motion = (motion[0], motion[1], -dot(level(motion), normal) / normal[2])
                continue
            motion = _along(motion, normal, planes)
            planes.append(normal)
            if walking and dot(motion, wanted) <= 0:
                break
        return feet, hits

    def push_out(self, feet: Vec) -> tuple[Vec, list[Hit]]:
        """Frees the capsule from what has moved into it, as far as what doesn't give allows."""
        hits = []
        for attempt in range(_PUSH_OUTS + _LAST_WORDS):
            overlaps = self.capsule.overlaps(feet, self.ignored)
            if attempt >= _PUSH_OUTS:
                overlaps = [hit for hit in overlaps if self.is_still(hit.body)]
            if not overlaps:
                break
            # A dynamic body may yet get out of the way, so the others come first.
            firm = (each for each in overlaps if each.body and not each.body.dynamic)
            hit = next(firm, overlaps[0])
            hits.append(hit)
            depth = hit.distance + self.capsule.skin
            # Straight up from a floor, or a character would creep down every slope.
            floor = self.is_floor(hit.normal)
            push = scaled(UP, depth / hit.normal[2]) if floor else scaled(hit.normal, depth)
            feet = self.shoved(feet, push, hit.body)
        return feet, hits

    def shoved(self, feet: Vec, push: Vec, pusher: RigidBody | None) -> Vec:
        """Returns where a push leaves the feet.

        Dynamic bodies and other characters are expected to make room, and what is still outranks what
        moves.
        """

        def is_firm(body: RigidBody | None) -> bool:
            if body is None or body is pusher or body.dynamic:
                return False
            return self.is_still(body) or not self.is_still(pusher)

        moved, _ = self.slide(feet, push, among=is_firm)
        return moved if dot(sub(moved, feet), push) > 0 else feet

    def find_ground(self, feet: Vec, drop: float, top_edge: float = math.inf) -> GroundHit | None:
        """Returns where it would stand if lowered by at most `drop` (m). No edge above `top_edge` counts."""
        best, other = self._swept_ground(feet, drop, top_edge), self.ground_on_ignored(feet, drop)
        if other and not (best and best.feet[2] >= other.feet[2]):
            best = other
        if best and best.feet[2] > feet[2] + self.capsule.skin / 100:
            # Ground that has risen doesn't lift it into a roof.
            return best._replace(feet=self.shoved(feet, sub(best.feet, feet), best.body))
        return best

    def step_up(self, feet: Vec, motion: Vec, floor: float, step_height: float) -> GroundHit | None:
        """Tries going up, forward and down, onto a floor at most `step_height` (m) above the one at
        `floor`.
        """
        skin = self.capsule.skin
        rise = max(floor + step_height - feet[2], 0.0) + skin
        if roof := self.capsule.sweep(feet, scaled(UP, rise), self.ignored):
            rise *= roof.distance
        # Far enough to get over the edge, even from a standstill.
        ahead = scaled(unit(motion), max(length(motion), 2 * skin))
        above, _ = self.slide(add(feet, UP, rise), ahead, walking=True)
        found = self._swept_ground(above, rise)
        climbed = found.contact[2] - floor if found else math.inf
        on_an_edge = found is not None and length(level(sub(found.contact, found.feet))) > skin
        return found if climbed <= step_height + 1e-3 and (climbed > skin or on_an_edge) else None

    def ground_on_ignored(self, feet: Vec, drop: float, rise: float = 0.0) -> GroundHit | None:
        """Returns the floor of the body just left, from `rise` (m) above the feet to `drop` below."""
        if not (self.ignored and self.ignored_supports):
            return None
        rise += self.capsule.radius / 3
        for hit in self.capsule.rays(add(feet, UP, rise), DOWN, rise + drop, None):
            if hit.body and self.is_ignored(hit.body) and self.is_floor(hit.normal):
                return GroundHit(hit.body, (feet[0], feet[1], hit.point[2]), hit.point)
        return None

    def _swept_ground(self, feet: Vec, drop: float, top_edge: float = math.inf) -> GroundHit | None:
        capsule = self.capsule
        start, reach = add(feet, UP, capsule.skin), drop + 2 * capsule.skin
        # A narrower gap than walls are kept at, so that a wall beside it isn't taken for ground.
        hit = capsule.sweep(start, scaled(DOWN, reach), self.ignored, gap=capsule.skin / 4)
        if hit and hit.point[2] > top_edge and not self.is_floor(hit.normal):
            hit = None  # It only brushes the rim of a step that is too high.
        if hit and hit.point[2] > start[2] + capsule.height / 2:
            hit = None  # Starting a little higher has put its head in a roof.
        if hit is None:
            # Now and then a sweep goes straight through a wide, curved shape. A ray doesn't.
            top = add(feet, UP, capsule.radius)
            below = capsule.rays(top, DOWN, capsule.radius + drop, self.ignored)
            if below and below[0].body and self.is_floor(below[0].normal):
                point = below[0].point
                return GroundHit(below[0].body, (feet[0], feet[1], point[2]), point)
        if hit is None or hit.body is None or hit.normal[2] < 0.05:
            return None
        height = start[2] - reach * hit.distance + 0.75 * capsule.skin * hit.normal[2]
        surface = self._surface_at(hit)
        if surface and dot(surface.normal, hit.normal) > 0.999:
            # On a face, its plane gives the height more exactly than the sweep does.
            n = surface.normal
            under = surface.point[2] - dot(level(sub(feet, surface.point)), n) / n[2]
            height = under + capsule.radius * (1 / n[2] - 1)
        elif not surface and not self.is_floor(hit.normal):
            return self._floor_beside(feet, height, drop)
        return GroundHit(hit.body, (feet[0], feet[1], height), hit.point)

    def _floor_beside(self, feet: Vec, height: float, drop: float) -> GroundHit | None:
        """Finds the floor at the foot of a steep bank, where the sweep meets the bank first."""
        near = 4 * self.capsule.skin
        start = (feet[0], feet[1], height + near)
        for hit in self.capsule.rays(start, DOWN, 2 * near, self.ignored):
            if hit.body and self.is_floor(hit.normal) and feet[2] - height <= drop:
                return GroundHit(hit.body, (feet[0], feet[1], hit.point[2]), hit.point)
        return None

    def _surface_at(self, hit: Hit) -> Hit | None:
        """Returns the floor at a contact. On an edge, the contact's own normal says nothing about it."""
        near = 2 * self.capsule.skin
        inward = scaled(unit(level(hit.normal)), -near / 2) if hit.normal[2] < 0.999 else ZERO
        start = add(add(hit.point, inward), UP, 2 * near)
        for found in self.capsule.rays(start, DOWN, 3 * near, self.ignored):
            return found if self.is_floor(found.normal) else None
        return None


def _along(motion: Vec, normal: Vec, earlier: list[Vec]) -> Vec:
    motion = add(motion, normal, -min(dot(motion, normal), 0.0))
    for other in earlier:
        if dot(motion, other) < -1e-9 and dot(normal, other) < 0.999:
            crease = unit(cross(normal, other))
            motion = scaled(crease, dot(motion, crease))
    return motion
