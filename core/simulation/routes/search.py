"""A* over a grid that is probed only where it is reached, with a limit on the work."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable
from typing import NamedTuple

from ...math.transform import UP, Vec, add
from ...physics.capsule import level_directions
from .destination import UNDERFOOT, Destination, level_distance
from .survey import Foothold, RouteLeg, Stop, WalkTester

_CELL = 1.25  # Radii.
_NEIGHBOURS = (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)
# Trusting the distance left a little too much finds a good route far sooner than the best.
_HASTE = 1.3
# How many sweeps and rays each stage may use.
_FIRST, _POCKET, _COARSE, _LAST, _LAY_BY, _QUICK = 8_000, 6_000, 15_000, 60_000, 4_000, 2_500
# With no way there, it walks a metre to end this much nearer.
_WORTH_A_METRE = 0.25


class _Node(NamedTuple):
    leg: RouteLeg
    cost: float
    parent: _Node | None

    def then(self, leg: RouteLeg) -> _Node:
        cost = self.cost + level_distance(self.leg.end.feet, leg.end.feet) + leg.toll
        return _Node(leg, cost, self)

    def legs(self) -> list[RouteLeg]:
        found: list[RouteLeg] = []
        node: _Node | None = self
        while node:
            found.append(node.leg)
            node = node.parent
        return found[::-1]


class Way(NamedTuple):
    """Straight legs, after a first that is only the start. With a `stop`, they end short of the goal."""

    legs: list[RouteLeg]
    stop: Stop | None = None


class _Flood:
    """A search that can be taken up again. `finish` returns the last node, given one that leads to it."""

    def __init__(
        self,
        survey: WalkTester,
        start: Foothold,
        cell: float,
        left: Callable[[Vec], float],
        finish: Callable[[_Node], _Node | None],
    ) -> None:
        self._survey, self._cell, self._left, self._finish = survey, cell, left, finish
        self._origin, self._storey = start.feet, survey.height / 2
        self._seen: set[tuple[float, float, int]] = set()
        # Each entry is a walk to try from a node to a cell or, with no cell, a node that is waiting.
        self._open: list[tuple[float, int, _Node, tuple[int, int] | None]] = []
        self._count = 0
        self.nearest = _Node(RouteLeg(start), 0.0, None)
        self._nearness = math.inf
        self._wait(self.nearest)

    @property
    def is_shut_in(self) -> bool:
        """Whether it has been everywhere that it can."""
        return not self._open

    def run(self, casts: int) -> _Node | None:
        """Searches until it is there, or has used so many more sweeps and rays."""
        survey, (x, y, _), size = self._survey, self._origin, self._cell
        limit = survey.probe.casts + casts
        while self._open and survey.probe.casts < limit:
            _, _, node, cell = heapq.heappop(self._open)
            if cell:
                if (*cell, self._layer(node)) in self._seen:
                    continue
                to = x + cell[0] * size, y + cell[1] * size, 0.0
                node = node.then(survey.walk(node.leg.end, to))
                if node.leg.stop and (found := self._finish(node)):
                    return found
                # Sliding along an obstacle leads into gaps that lie between the grid's lines.
                if slid := survey.slide(node.leg, to):
                    self._wait(node.then(slid))
                    continue
                if node.leg.stop or node.leg.toll:
                    self._wait(node)
                    continue
            if self._visit(node) and (found := self._finish(node)):
                return found
        return None

    def _layer(self, node: _Node) -> int:
        return round((node.leg.end.floor - self._origin[2]) / self._storey)

    def _wait(self, node: _Node) -> None:
        self._count += 1
        guess = node.cost + _HASTE * self._left(node.leg.end.feet)
        heapq.heappush(self._open, (guess, self._count, node, None))

    def _visit(self, node: _Node) -> bool:
        """Queues the walks from a node. Returns False if there has been one at that place."""
        (x, y, _), size, feet = self._origin, self._cell, node.leg.end.feet
        u, v, layer = (feet[0] - x) / size, (feet[1] - y) / size, self._layer(node)
        key = round(2 * u) / 2, round(2 * v) / 2, layer
        if key in self._seen:
            return False
        self._seen.add(key)
        nearness = self._left(feet) + _WORTH_A_METRE * node.cost
        if nearness < self._nearness:
            self.nearest, self._nearness = node, nearness
        column, row = round(u), round(v)
        for across, along in _NEIGHBOURS:
            i, j = column + across, row + along
            if (i, j, layer) not in self._seen:
                left = self._left((x + i * size, y + j * size, feet[2]))
                guess = node.cost + size * math.hypot(i - u, j - v) + _HASTE * left
                self._count += 1
                heapq.heappush(self._open, (guess, self._count, node, (i, j)))
        return True


def find_way(survey: WalkTester, start: Foothold, goal: Destination) -> Way:
    """Returns a way to a destination or, if none is found, to the nearest place that is worth the walk."""
    straight = survey.walk(start, goal.aim_from(start.feet))
    is_whole = not straight.stop or goal.is_touched_by(straight)
    if is_whole and not straight.toll and goal.is_met_by(straight, survey.radius):
        return Way([RouteLeg(start), straight])
    cell = _CELL * survey.radius
    fine = _toward(survey, start, goal, cell)
    found = fine.run(_FIRST)
    if not (found or fine.is_shut_in or _is_shut_off(survey, goal, start)):
        for times in (4, 16):
            found = found or _toward(survey, start, goal, times * cell).run(_COARSE)
        found = found or fine.run(_LAST)
    if found:
        return Way(found.legs())
    last = survey.walk(fine.nearest.leg.end, goal.point)
    if last.toll:  # It would push or hop for nothing.
        return Way(fine.nearest.legs(), last.stop or Stop(None))
    return Way(fine.nearest.then(last).legs(), last.stop or Stop(None))


def find_way_quickly(survey: WalkTester, start: Foothold, goal: Destination) -> Way | None:
    """Returns a way to a destination, if a short search finds one."""
    found = _toward(survey, start, goal, _CELL * survey.radius).run(_QUICK)
    return Way(found.legs()) if found else None


def find_lay_by(survey: WalkTester, start: Foothold, is_clear: Callable[[Vec], bool]) -> Way | None:
    """Returns a way to the nearest place that `is_clear`, if there is one close by."""

    def finish(node: _Node) -> _Node | None:
        return node if is_clear(node.leg.end.feet) else None

    found = _Flood(survey, start, _CELL * survey.radius, lambda _: 0.0, finish).run(_LAY_BY)
    return Way(found.legs()) if found else None


def _toward(survey: WalkTester, start: Foothold, goal: Destination, cell: float) -> _Flood:
    def finish(node: _Node) -> _Node | None:
        if goal.is_touched_by(node.leg):
            return node
        if node.leg.stop or goal.distance(node.leg.end.feet) > goal.reach + 1.5 * cell:
            return None
        for leg in goal.approach(survey, node.leg.end):
            node = node.then(leg)
        return node if goal.is_met_by(node.leg, survey.radius) else None

    return _Flood(survey, start, cell, goal.distance, finish)


def _is_shut_off(survey: WalkTester, goal: Destination, start: Foothold) -> bool:
    """Returns whether there is no room at a goal, or it is in a small space with no way out."""
    if goal.touching or goal.reach:
        return False
    radius, top = survey.radius, (goal.point[0], goal.point[1], goal.high)
    around = [top, *(add(top, way, UNDERFOOT * radius) for way in level_directions(8))]
    floors = filter(None, (survey.spot_under(each, goal.high - goal.low) for each in around))
    # On stairs, there is room only a little above the floor.
    lifts = 0.0, min(survey.step, radius / 2)
    raised = (spot._replace(feet=add(spot.feet, UP, by)) for spot in floors for by in lifts)
    inside = next((spot for spot in raised if survey.probe.fits(spot.feet)), None)
    if inside is None:
        return True
    back = Destination(start.feet, start.floor - radius, start.floor + radius)
    survey.hops = False  # It couldn't come up that way.
    flood = _toward(survey, inside, back, _CELL * radius)
    found = flood.run(_POCKET)
    survey.hops = True
    return found is None and flood.is_shut_in
