"""Whether a character could walk a straight line: what it would stand on, and what would stop it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...math.transform import UP, ZERO, Vec, add, lerp, level, scaled, sub, unit
from ...physics.capsule import CharacterProxy
from ...physics.probe import CLEARANCE, Obstacle, Probe, Touch
from ...physics.rigid_body import RigidBody
from ...scenario.characters import CharacterSettings

# In radii: how often the floor is looked at, where it is smooth and where it isn't.
STRIDE, _SHORT_STRIDE = 1.3, 0.5
# In heights: a step that it would rather go round, and the furthest that it hops down.
_TALL_STEP, _HOP = 1 / 7, 0.45
# The detours that it would make to spare itself one: in the step's heights, and in its own.
_TALL_STEP_TOLL, _HOP_TOLL = 10.0, 3.0


class Foothold(NamedTuple):
    """A place to stand."""

    feet: Vec
    floor: float  # The height of what bears it, which on an edge isn't that of the feet.
    ground: RigidBody
    slope: float = 0.0  # Rise over run.


class Stop(NamedTuple):
    """What ends a walk: an obstacle or, with none, a drop."""

    obstacle: Obstacle | None
    normal: Vec = ZERO  # Level, out of the obstacle. Zero if there is no sliding along it.


class RouteLeg(NamedTuple):
    """How far a straight walk gets. Its `toll` is the detour (m) that would be as much trouble."""

    end: Foothold
    toll: float = 0.0
    stop: Stop | None = None


class WalkTester:
    """Tries walks in the world as it is in this tick.

    `toll_through` gives the toll for a stride through an obstacle that will give way, or else None.
    `snags` are places where the character has stuck, though they looked passable.
    """

    def __init__(
        self,
        probe: Probe,
        capsule: CharacterProxy,
        settings: CharacterSettings,
        toll_through: Callable[[Obstacle], float | None],
        snags: Sequence[tuple[Vec, Obstacle | None]] = (),
    ) -> None:
        self.probe, self._toll_through, self._snags = probe, toll_through, snags
        self.radius, self.height, self._skin = capsule.radius, capsule.height, capsule.skin
        self.step = settings.step_height + 1e-3
        self._steepest = math.tan(math.radians(settings.max_slope))
        self._flattest = math.cos(math.radians(settings.max_slope)) - 1e-3
        self.hops = True
        self.met: dict[Obstacle, None] = {}  # All that has stopped a walk, in order.

    def walk(self, start: Foothold, to: Vec) -> RouteLeg:
        """Walks straight toward a point, whose height doesn't matter."""
        x, y, _ = start.feet
        dx, dy = to[0] - x, to[1] - y
        count = math.ceil(math.hypot(dx, dy) / (STRIDE * self.radius) - 1e-6)
        spot, total = start, 0.0
        for done in range(1, count + 1):
            spot, toll, stop = self._stride_through(
                spot, x + dx * done / count, y + dy * done / count
            )
            total += toll
            if stop:
                if stop.obstacle:
                    self.met[stop.obstacle] = None
                return RouteLeg(spot, total, stop)
        return RouteLeg(spot, total)

    def slide(self, leg: RouteLeg, to: Vec) -> RouteLeg | None:
        """Goes on from a walk that was stopped, along the obstacle. Returns None if that leads nowhere."""
        if leg.stop is None or leg.stop.normal == ZERO:
            return None
        (x, y, z), (nx, ny, _) = leg.end.feet, leg.stop.normal
        along = (to[1] - y) * nx - (to[0] - x) * ny
        if abs(along) < self._skin:
            return None
        out = self._skin / 4
        return self.walk(leg.end, (x - ny * along + nx * out, y + nx * along + ny * out, z))

    def spot_under(self, point: Vec, depth: float) -> Foothold | None:
        """Returns the floor at most `depth` (m) below a point, whether or not there is room on it."""
        found = self.probe.ray(point, (0.0, 0.0, -depth))
        if not (found and found.fraction and isinstance(found.obstacle, RigidBody)):
            return None
        flat = abs(found.normal[2])
        if flat < self._flattest:
            return None
        x, y, z = found.point
        slope = math.sqrt(max(1 - flat * flat, 0.0)) / flat
        return Foothold((x, y, z + self.radius * (1 / flat - 1)), z, found.obstacle, slope)

    def _stride_through(self, spot: Foothold, x: float, y: float) -> RouteLeg:
        for snag, obstacle in self._snags:
            gap = math.dist(snag, (x, y, spot.feet[2]))
            if gap < self.radius and gap < math.dist(snag, spot.feet):
                return RouteLeg(spot, 0.0, Stop(obstacle))
        leg = self._stride(spot, x, y)
        if leg.stop is None:
            return leg
        skipped, total = self.probe.skipped, 0.0
        while leg.stop and (obstacle := leg.stop.obstacle) and obstacle not in skipped:
            if (toll := self._toll_through(obstacle)) is None:
                break
            skipped.add(obstacle)
            leg, total = self._stride(spot, x, y), total + toll
        skipped.clear()
        return leg._replace(toll=leg.toll + total)

    def _stride(self, spot: Foothold, x: float, y: float) -> RouteLeg:
        feet, radius = spot.feet, self.radius
        run = math.hypot(x - feet[0], y - feet[1])
        reach = min(run * self._steepest, self.height / 2) + radius / 2
        ahead = self.spot_under((x, y, spot.floor + reach), 2 * reach)
        if ahead:
            smooth = run * max(spot.slope, ahead.slope) + CLEARANCE * radius
            ahead = ahead if abs(ahead.floor - spot.floor) <= smooth else None
        end = ahead.feet if ahead else (x, y, feet[2])
        touch = self.probe.sweep(feet, sub(end, feet))
        if touch is None and ahead:
            return RouteLeg(ahead)
        if touch is None or not self._is_wall(touch, spot.floor):
            return self._clamber(spot, x, y)
        stop = Stop(touch.obstacle, unit(level(touch.normal)))
        part = max(touch.fraction - self._skin / 2 / run, 0.0)
        short = lerp(feet, end, part)
        if ahead or not part:
            floor = spot.floor + short[2] - feet[2]
            return RouteLeg(Foothold(short, floor, spot.ground, spot.slope), 0.0, stop)
        leg = self._clamber(spot, short[0], short[1])
        return leg if leg.stop else leg._replace(stop=stop)

    def _is_wall(self, touch: Touch, floor: float) -> bool:
        """Returns whether something is plainly not to be stepped onto."""
        obstacle = touch.obstacle
        if not isinstance(obstacle, RigidBody) or self._toll_through(obstacle):
            return True
        if touch.normal[2] > 0.1:
            return False
        if touch.point[2] > floor + self.step + self.radius:
            return True
        out = scaled(unit(level(touch.normal)), 2 * self._skin)
        above = touch.point[0] + out[0], touch.point[1] + out[1], floor + self.step + self._skin
        return self.probe.ray(above, scaled(out, -2.0)) is not None

    def _clamber(self, spot: Foothold, x: float, y: float) -> RouteLeg:
        start, total = spot.feet, 0.0
        count = math.ceil(math.hypot(x - start[0], y - start[1]) / (_SHORT_STRIDE * self.radius))
        for done in range(1, count + 1):
            spot, toll, stop = self._step(spot, lerp(start, (x, y, 0.0), done / count))
            total += toll
            if stop:
                return RouteLeg(spot, total, stop)
        return RouteLeg(spot, total)

    def _step(self, spot: Foothold, to: Vec) -> RouteLeg:
        """Goes up, forward and down, as the character does."""
        probe, radius, feet = self.probe, self.radius, spot.feet
        motion = level(sub(to, feet))
        run, lift = math.hypot(*motion), CLEARANCE * radius
        rise = max(spot.floor + self.step - feet[2], min(run * self._steepest, radius))
        if roof := probe.sweep(feet, (0.0, 0.0, rise)):
            rise = max(rise * roof.fraction - self._skin, 0.0)
        above = add(feet, UP, rise)
        if wall := probe.sweep(above, motion):
            return RouteLeg(spot, 0.0, Stop(wall.obstacle, unit(level(wall.normal))))
        deepest = max(self.step, _HOP * self.height if self.hops else 0.0)
        above, fall = add(above, motion), rise + deepest + radius
        touch = probe.sweep(above, (0.0, 0.0, -fall))
        if touch is None:
            return RouteLeg(spot, 0.0, Stop(None))
        outward, climb = unit(level(touch.normal)), touch.point[2] - spot.floor
        top = self.spot_under(add(add(touch.point, outward, -self._skin), UP, 2 * lift), 4 * lift)
        incline = (run + radius) * max(top.slope, spot.slope) if top else 0.0
        if top is None or climb > max(self.step, incline):
            return RouteLeg(spot, 0.0, Stop(touch.obstacle, outward) if climb > 0 else Stop(None))
        height = above[2] - fall * touch.fraction + lift - self._skin / 2
        end = Foothold((to[0], to[1], height), touch.point[2], top.ground, top.slope)
        under = self._bearing(end, deepest + incline)
        drop = max(end.floor - under, -climb) - incline
        if drop > deepest:
            return RouteLeg(spot, 0.0, Stop(None))
        if drop > self.step:
            return RouteLeg(end, _HOP_TOLL * self.height)
        is_tall = abs(climb) - incline > _TALL_STEP * self.height
        return RouteLeg(end, _TALL_STEP_TOLL * abs(climb) if is_tall else 0.0)

    def _bearing(self, spot: Foothold, depth: float) -> float:
        """Returns the height of the floor under the middle of a spot, or on both sides of a crack there."""
        start, depth = add(spot.feet, UP, self.radius), depth + 2 * self.radius
        under = self.spot_under(start, depth)
        best = under.floor if under else -math.inf
        if best < spot.floor - self.step:
            for way in ((0.4, 0.3, 0.0), (-0.3, 0.4, 0.0)):
                sides = (add(start, way, by * self.radius) for by in (1, -1))
                found = [self.spot_under(side, depth) for side in sides]
                best = max(best, min(each.floor if each else -math.inf for each in found))
        return best
