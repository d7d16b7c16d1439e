"""Steers a character along a route, and changes the route when the world changes."""

from __future__ import annotations

import math

from ...math.transform import UP, ZERO, Vec, add, capped, dot, length, level, scaled, sub, unit
from ...physics.probe import Obstacle
from ...physics.rigid_body import RigidBody
from ..entities.context import SimulationContext
from ..routes.destination import UNDERFOOT, level_distance
from ..routes.route import Route
from ..routes.survey import Foothold, Stop, WalkTester
from .controller import CharacterController, Stance
from .crowd import Crowd, Pedestrian
from .dodging import HORIZON, Threat, body_threat, dodge, person_threat
from .planner import Planner
from .steering import MoveGoal

# In seconds: between looks at what moves, and between looks along the route or new routes.
_GLANCE, _REVIEW = 0.1, 0.3
# How long (s) without headway makes a hold-up, a mover an obstacle, and the walk hopeless.
_HELD_UP, _WAITS_FOR_MOVER, _HOPELESS = 0.7, 3.0, 20.0
# How long (s) it waits for a way to open, and for another to pass.
_WAITS_FOR_GATE, _WAITS_ASIDE = 3.0, 5.0
# A long search puts the next one off, by a second for this many sweeps and rays.
_CASTS_A_SECOND = 8_000
_MOST_SNAGS, _MOST_SETBACKS = 4, 12
_DETOUR = 4.0  # How many heights further it would go, to get round a jam.
_BETWEEN_DETOURS = 1.5  # s
_SIGHT = 7.0  # Heights.


class Navigator:
    """One walk that avoids obstacles. It has ended once the goal `is_reached`, or there is a `failure`."""

    def __init__(
        self,
        context: SimulationContext,
        controller: CharacterController,
        crowd: Crowd,
        goal: MoveGoal,
    ) -> None:
        self._context, self._controller, self._crowd, self._goal = context, controller, crowd, goal
        self._own = crowd.members[controller.capsule]
        self._planner = Planner(context.physics, controller, crowd, goal)
        self.failure: Stop | None = None
        self._short: Stop | None = None  # Why the route ends short of the goal, if it does.
        self._end_offset = ZERO  # From the goal, or on its body, to where the route ends.
        self._end_was: tuple[RigidBody, Vec] | None = None  # A tick ago, on the ground.
        self._dodge: Vec | None = None
        self._velocity = ZERO
        self._next_glance = self._next_review = self._next_plan = self._next_detour = 0.0
        self._least = self._least_ever = math.inf  # Left to walk: on this route, and on any.
        self._headway_at = self._gained_at = self._acted_at = context.time
        self._waiting_since: float | None = None
        self._setbacks = 0

    def close(self) -> None:
        """Tells the others that it is no longer on its way."""
        own = self._own
        own.route = own.held_by = own.gives_way_to = own.asked_by = None
        own.is_waiting, own.rank = False, (own.character.id, 0)

    def velocity(self, stance: Stance) -> Vec:
        """Returns the velocity (m/s) to walk at over the ground, in the coming tick."""
        now = self._context.time
        glancing = now >= self._next_glance - 1e-9
        if glancing:
            self._next_glance = now + _GLANCE
            survey = self._planner.survey(stance.body)
            spot = self._spot(survey, stance)
            self._reconsider(survey, spot)
        route = self._own.route
        assert route is not None
        wanted = self._pursue(route, stance.body)
        if glancing:
            self._look_out(survey, spot, wanted, route.left)
        self._velocity = wanted if self._dodge is None or wanted == ZERO else self._dodge
        return self._velocity

    def _spot(self, survey: WalkTester, stance: Stance) -> Foothold:
        feet, radius = self._controller.feet, survey.radius
        under = survey.spot_under(add(feet, UP, radius), 2 * radius)
        if under and abs(under.feet[2] - feet[2]) < radius / 20:
            return under._replace(feet=feet)
        return Foothold(feet, stance.body.pose.point(stance.contact)[2], stance.body)

    def _end(self) -> Vec:
        """Returns where the route should end, now that the goal may have moved."""
        goal = self._goal
        if goal.target and goal.body:
            return goal.body.pose.point(self._end_offset)
        return add(goal.where(), self._end_offset)

    def _pursue(self, route: Route, ground: RigidBody) -> Vec:
        controller, goal, dt = self._controller, self._goal, self._context.dt
        feet, radius = controller.feet, controller.capsule.radius
        aim = route.follow(feet, max(radius, 2 * goal.speed * dt))
        leads_there = not (self._short or self._own.gives_way_to)
        left, carried = route.left, ZERO
        if aim is None or left < 4 * radius:
            end = self._end() if leads_there else route.end
            was, self._end_was = self._end_was, (ground, ground.pose.inverse().point(end))
            if was and was[0] is ground:
                carried = scaled(level(sub(end, ground.pose.point(was[1]))), 1 / dt)
            if aim is None:
                aim, left = end, level_distance(feet, end)
            beside = goal.clearance and level_distance(feet, goal.where()) <= goal.clearance
            if beside or left < radius / (150 if leads_there else 5) + length(carried) * dt:
                goal.is_reached, self._own.is_waiting = leads_there, not leads_there
                return ZERO
        else:
            self._end_was = None
        self._own.is_waiting = False
        braking = min(math.sqrt(controller.settings.acceleration * left), left / (3 * dt))
        speed = min(goal.speed, route.top_speed)
        if braking >= speed:
            return scaled(unit(level(sub(aim, feet))), speed)
        return capped(add(carried, unit(level(sub(aim, feet))), braking), goal.speed)

    def _look_out(self, survey: WalkTester, spot: Foothold, wanted: Vec, left: float) -> None:
        speed = length(wanted)
        threats = self._threats(survey, spot, wanted) if speed else []
        found = None
        if threats:
            horizon = min(HORIZON, left / self._goal.speed + _GLANCE)
            found = dodge(survey, spot, wanted, self._velocity, threats, horizon)
        self._dodge = found[0] if found and found[0] != wanted else None
        self._own.held_by = found[1].who if found else None

    def _threats(self, survey: WalkTester, spot: Foothold, wanted: Vec) -> list[Threat]:
        feet, ground, threats = spot.feet, spot.ground, []
        reach = 2 * HORIZON * self._goal.speed + survey.radius
        for other, at in self._crowd.near(self._own, feet, reach):
            offset = sub(at, feet)
            # Those behind look out for it.
            is_ahead = dot(offset, wanted) > 0 and other.character is not self._goal.target
            if is_ahead and not other.is_standing(ground):
                threats.append(person_threat(other, offset, other.stride(ground), survey.radius))
        physics = self._context.physics
        if physics.moved_from or physics.states.awake:
            for body in survey.probe.movable_near(feet, max(reach, _SIGHT * survey.height)):
                if velocity := self._planner.drift(body, ground):
                    threats.append(body_threat(survey, body, feet, velocity))
        return threats

    def _reconsider(self, survey: WalkTester, spot: Foothold) -> None:
        own, now = self._own, self._context.time
        asker, own.asked_by = own.asked_by, None
        if own.route is None:
            self._plan(survey, spot)
            return
        if asker and asker.route and self._give_way(spot, asker):
            return
        self._note_headway(own.route.left)
        if now - self._gained_at > _HOPELESS:
            self.failure = Stop(self._obstacle())
        elif own.is_waiting:
            self._wait(survey, spot)
        elif now - max(self._headway_at, self._acted_at) > _HELD_UP:
            self._acted_at = now
            self._get_unstuck(survey, spot, own.route)
        elif now >= max(self._next_review, self._next_plan):
            self._next_review = now + _REVIEW
            if self._is_out_of_date(own.route) or not self._is_passable(survey, spot, own.route):
                self._plan(survey, spot)

    def _note_headway(self, left: float) -> None:
        now = self._context.time
        enough = min(self._controller.capsule.radius / 2, self._goal.speed * _HELD_UP / 5, left / 2)
        if left < self._least - enough or self._own.is_waiting:
            self._least, self._headway_at = left, now
        if left < self._least_ever - enough and not self._own.gives_way_to:
            self._least_ever, self._gained_at = left, now

    def _plan(self, survey: WalkTester, spot: Foothold) -> None:
        own, goal, now = self._own, self._goal, self._context.time
        chasing = own.route and not own.gives_way_to and self._has_goal_moved(own.route)
        route, self._short = self._planner.route_to_goal(survey, spot)
        self._next_plan = now + max(_REVIEW, survey.probe.casts / _CASTS_A_SECOND)
        if goal.target and goal.body:
            self._end_offset = goal.body.pose.inverse().point(route.end)
        else:
            self._end_offset = sub(route.end, goal.where())
        # A longer way round is a fresh start, but not for ever, or two gates could keep it pacing.
        is_longer = route.left > self._least_ever + survey.height
        if chasing or (is_longer and self._setbacks < _MOST_SETBACKS):
            self._setbacks += not chasing
            self._least_ever, self._gained_at = route.left, now
        if not self._short or route.left > 2 * survey.radius:
            self._waiting_since = None
        own.gives_way_to, own.rank = None, (own.character.id, 0)
        self._take(route)

    def _take(self, route: Route) -> None:
        self._own.route, self._own.is_waiting = route, False
        self._least, self._end_was = route.left, None

    def _has_goal_moved(self, route: Route) -> bool:
        slack = max(self._controller.capsule.radius / 2, route.left / 4)
        return math.dist(self._end(), route.end) > slack

    def _is_out_of_date(self, route: Route) -> bool:
        if self._own.gives_way_to:
            return self._own.gives_way_to.route is None
        return self._has_goal_moved(route) or self._planner.has_a_gate_moved()

    def _is_passable(self, survey: WalkTester, spot: Foothold, route: Route) -> bool:
        for point, toll in route.ahead(max(3 * survey.radius, self._goal.speed)):
            leg = survey.walk(spot, point)
            is_short = leg.stop and level_distance(leg.end.feet, point) > survey.radius / 2
            is_elsewhere = abs(leg.end.feet[2] - point[2]) > survey.height / 2
            if is_short or is_elsewhere or leg.toll > 2 * toll + survey.height:
                return False
            spot = leg.end
        return True

    def _wait(self, survey: WalkTester, spot: Foothold) -> None:
        """Stands at the end of a route that is short of the goal, until it goes on or gives up."""
        own, now = self._own, self._context.time
        assert own.route is not None
        if self._waiting_since is None:
            self._waiting_since = now
        waited = now - self._waiting_since
        if other := own.gives_way_to:
            if waited > _WAITS_ASIDE or _has_passed(other, spot.feet):
                self._waiting_since = None
                self._plan(survey, spot)
        elif self._is_out_of_date(own.route) and waited < _WAITS_FOR_GATE:
            if now >= self._next_plan:
                self._plan(survey, spot)
        elif waited >= _WAITS_FOR_GATE or not (self._planner.gates or self._may_goal_move()):
            self.failure = self._short

    def _may_goal_move(self) -> bool:
        goal = self._goal
        if goal.body:
            return goal.body.settings.motion != "static"
        return bool(goal.target or goal.place)

    def _get_unstuck(self, survey: WalkTester, spot: Foothold, route: Route) -> None:
        own, planner, held_for = self._own, self._planner, self._context.time - self._headway_at
        holder, obstacle = own.held_by, self._obstacle()
        if isinstance(holder, Pedestrian) and holder.route:
            if self._go_round_jam(spot, route):
                return
            if holder.is_waiting or (holder.waits_for(own) and own.rank < holder.rank):
                holder.asked_by = own
            elif holder.held_by is own or held_for > _WAITS_FOR_MOVER:
                self._give_way(spot, holder)
            return
        if isinstance(holder, Pedestrian) or (holder and held_for < _WAITS_FOR_MOVER):
            return
        is_near = not (self._short or own.gives_way_to) and route.left < UNDERFOOT * survey.radius
        if is_near and isinstance(obstacle, RigidBody):
            self._goal.is_reached = True
            return
        is_loose = isinstance(obstacle, RigidBody) and (holder or obstacle.dynamic)
        if is_loose and isinstance(obstacle, RigidBody) and obstacle not in planner.firm:
            planner.firm.append(obstacle)
        elif obstacle and not holder and self._is_passable(survey, spot, route):
            ahead = add(spot.feet, unit(self._velocity), survey.radius)
            if planner.note_snag(spot.ground, ahead, obstacle) > _MOST_SNAGS:
                self.failure = Stop(obstacle)
                return
        if self._context.time >= self._next_plan:
            self._plan(planner.survey(spot.ground), spot)

    def _go_round_jam(self, spot: Foothold, route: Route) -> bool:
        """Takes a way past all the others as they stand now, if there is one that is little longer."""
        own, now = self._own, self._context.time
        if own.gives_way_to or self._short or now < self._next_detour:
            return False
        survey = self._planner.survey(spot.ground, everyone=True)
        detour = self._planner.detour(survey, spot, route, _DETOUR * survey.height)
        self._next_detour = now + max(_BETWEEN_DETOURS, survey.probe.casts / _CASTS_A_SECOND)
        if detour:
            self._take(detour)
            self._headway_at = now
        return detour is not None

    def _give_way(self, spot: Foothold, other: Pedestrian) -> bool:
        """Makes for a place that is out of another's way or, with none, asks the other to."""
        own = self._own
        route = self._planner.route_out_of_way(spot, other)
        if route is None:
            other.asked_by, own.rank = own, min(own.rank, (other.rank[0] - 0.5, 0))
            return False
        own.gives_way_to, own.rank = other, (other.rank[0], other.rank[1] + 1)
        self._take(route)
        self._waiting_since, self._headway_at = None, self._context.time
        return True

    def _obstacle(self) -> Obstacle | None:
        holder = self._own.held_by
        if isinstance(holder, Pedestrian):
            return holder.capsule
        return holder or self._crowd.bumped_by(self._own, self._controller.bumped)


def _has_passed(other: Pedestrian, feet: Vec) -> bool:
    """Returns whether another is as near to a point as its route will bring it."""
    if other.route is None or other.is_waiting:
        return True
    now = level_distance(other.capsule.feet, feet)
    ahead = other.route.ahead(10 * other.capsule.height)
    return all(level_distance(point, feet) > now for point, _ in ahead)
