"""Plans one walk's routes, from what the character knows of its surroundings."""

from __future__ import annotations

import functools
import math

from ...math.transform import DOWN, UP, Pose, Vec, add, length, rotation_between, sub
from ...physics.capsule import CharacterProxy
from ...physics.probe import Obstacle, Probe
from ...physics.rigid_body import RigidBody
from ...physics.world import PhysicsWorld
from ..routes.destination import Destination, level_distance
from ..routes.route import Route
from ..routes.search import find_lay_by, find_way, find_way_quickly
from ..routes.shaping import shaped, shortened
from ..routes.survey import Foothold, Stop, WalkTester
from .controller import CharacterController
from .crowd import Crowd, Pedestrian
from .steering import AT_HAND, MoveGoal

# Faster than this part of the walker's speed, a body is dodged, and not planned round.
_ON_THE_MOVE = 0.2
_PUSH_TOLL = 2.5  # Heights of detour, for each stride through something that it has to push.
_FAR = 50.0  # Heights.


def storey_of(goal: MoveGoal, capsule: CharacterProxy) -> tuple[float, float]:
    """Returns the lowest and highest floor (m) that count as at a goal: that is on the floor below it."""
    point, height = goal.where(), capsule.height
    without = goal.body if goal.is_body else None
    below = capsule.rays(add(point, UP, height / 4), DOWN, _FAR * height, without)
    if not below:
        return point[2] - _FAR * height, point[2] + _FAR * height
    floor = below[0].point[2]
    # What is under a seat may be its own cushion.
    low = floor - (height if goal.body and below[0].body is goal.body else height / 2)
    return low, max(floor, point[2]) + 0.95 * height


class Planner:
    """Makes routes to one goal, and remembers what has proved to be in the way."""

    def __init__(
        self,
        physics: PhysicsWorld,
        controller: CharacterController,
        crowd: Crowd,
        goal: MoveGoal,
    ) -> None:
        self._physics, self._controller, self._crowd, self._goal = physics, controller, crowd, goal
        self._own = crowd.members[controller.capsule]
        self.firm: list[RigidBody] = []  # Bodies that were expected to give way, and didn't.
        self._snags: list[tuple[RigidBody, Vec, Obstacle | None]] = []
        # What was in the way of the last route and might move, with where it was.
        self.gates: list[tuple[Obstacle, Pose]] = []

    def survey(
        self, ground: RigidBody, also: Pedestrian | None = None, everyone: bool = False
    ) -> WalkTester:
        """Returns a survey for this tick. It meets those who stand still, and `also` one, or `everyone`."""
        controller = self._controller

        def counts(obstacle: Obstacle) -> bool:
            if isinstance(obstacle, RigidBody):
                return not controller.terrain.is_ignored(obstacle) or obstacle is ground
            other = self._crowd.members[obstacle]
            return everyone or other is also or other.is_standing(ground)

        probe = Probe(self._physics, controller.capsule, counts)
        snags = [(body.pose.point(at), obstacle) for body, at, obstacle in self._snags]
        toll = functools.partial(self._toll_through, ground)
        return WalkTester(probe, controller.capsule, controller.settings, toll, snags)

    def _toll_through(self, ground: RigidBody, obstacle: Obstacle) -> float | None:
        if not isinstance(obstacle, RigidBody) or obstacle in self.firm:
            return None
        if self.drift(obstacle, ground) or self._controller.terrain.is_ignored(obstacle):
            return 0.0
        is_loose = self._controller.can_shove(obstacle) and obstacle is not self._goal.body
        return _PUSH_TOLL * self._controller.capsule.height if is_loose else None

    def drift(self, body: RigidBody, ground: RigidBody) -> Vec | None:
        """Returns the velocity (m/s) over the ground of a body that is on the move, and isn't the goal."""
        if body is ground or body is self._goal.body:
            return None
        feet = self._controller.feet
        # Only a long body has a part where the walker is.
        at = feet if math.dist(feet, body.pose.position) < 2 * body.reach else body.pose.position
        velocity = sub(body.velocity_at(at), ground.velocity_at(at))
        return velocity if length(velocity) > _ON_THE_MOVE * self._goal.speed else None

    def note_snag(self, ground: RigidBody, point: Vec, obstacle: Obstacle | None) -> int:
        """Keeps later routes away from a point. Returns how many such there are."""
        self._snags.append((ground, ground.pose.inverse().point(point), obstacle))
        return len(self._snags)

    def route_to_goal(self, survey: WalkTester, start: Foothold) -> tuple[Route, Stop | None]:
        """Returns a route and, if it ends short of the goal, why."""
        goal, radius = self._destination(start.ground), survey.radius
        legs, stop = find_way(survey, start, goal)
        last = legs[-1].stop
        legs = shaped(survey, legs)
        if stop:
            legs = shortened(legs, radius * (0.5 if stop.obstacle else 1.5))
            stop = stop if last else Stop(stop.obstacle or self._floor_of(survey, goal))
        elif last and isinstance(last.obstacle, CharacterProxy):
            legs = shortened(legs, radius / 2)
        loose = [each for each in survey.met if not _is_static(each)] if stop else []
        # Whoever stands on the goal may yet leave it.
        loose += [each for each in goal.touching if isinstance(each, CharacterProxy)]
        self.gates = [(each, _pose_of(each)) for each in loose]
        return Route(legs, self._controller.settings.acceleration), stop

    def detour(
        self, survey: WalkTester, start: Foothold, route: Route, slack: float
    ) -> Route | None:
        """Returns another route all the way to the goal, if one is at most `slack` (m) longer."""
        way = find_way_quickly(survey, start, self._destination(start.ground))
        if way is None:
            return None
        found = Route(shaped(survey, way.legs), self._controller.settings.acceleration)
        return found if found.left < route.left + slack else None

    def _floor_of(self, survey: WalkTester, goal: Destination) -> RigidBody | None:
        """Returns what a goal is on, if the walker could get only over or under it."""
        spot = survey.spot_under(add(goal.point, UP, survey.height / 4), survey.height)
        return spot.ground if spot else None

    def _destination(self, ground: RigidBody) -> Destination:
        goal = self._goal
        point, (low, high) = goal.where(), storey_of(goal, self._controller.capsule)
        if goal.place or goal.clearance:
            return Destination(point, low, high, goal.clearance)
        if gathered := self._crowd.gathered_at(self._own, point, ground):
            return Destination(point, low, high, touching=gathered)
        if goal.body and goal.body.pieces:
            reach = math.inf if goal.is_body else AT_HAND
            return Destination(point, low, high, touching=[goal.body], touch_reach=reach)
        return Destination(point, low, high)

    def has_a_gate_moved(self) -> bool:
        """Returns whether something that was in the way of the last route is elsewhere, or gone."""
        for obstacle, was in self.gates:
            now = _pose_of(obstacle)
            moved = math.dist(was.position, now.position)
            if isinstance(obstacle, RigidBody):
                moved += obstacle.reach * length(rotation_between(was.rotation, now.rotation))
            there = obstacle.alive if isinstance(obstacle, RigidBody) else obstacle.is_enabled
            if moved > self._controller.capsule.radius / 2 or not there:
                return True
        return False

    def route_out_of_way(self, start: Foothold, other: Pedestrian) -> Route | None:
        """Returns a route to the nearest place that is clear of another's, if there is one."""
        height = self._controller.capsule.height
        apart = 1.3 * (self._controller.capsule.radius + other.capsule.radius)
        ahead = other.route.ahead(10 * height) if other.route else ()
        points = [other.capsule.feet, *(point for point, _ in ahead)]

        def is_clear(feet: Vec) -> bool:
            level = (point for point in points if abs(point[2] - feet[2]) < height)
            return all(level_distance(point, feet) > apart for point in level)

        # Failing a way between the others, they will be asked to move in their turn.
        for everyone in (True, False):
            survey = self.survey(start.ground, other, everyone)
            survey.hops = False
            if way := find_lay_by(survey, start, is_clear):
                return Route(shaped(survey, way.legs), self._controller.settings.acceleration)
        return None


def _is_static(obstacle: Obstacle) -> bool:
    return isinstance(obstacle, RigidBody) and obstacle.settings.motion == "static"


def _pose_of(obstacle: Obstacle) -> Pose:
    return obstacle.pose if isinstance(obstacle, RigidBody) else Pose(obstacle.feet)
