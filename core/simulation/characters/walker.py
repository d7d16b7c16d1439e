"""Sees a character's walk to a goal through, and says how it ends."""

from __future__ import annotations

import math

from ...math.transform import ZERO, Vec
from ...physics.probe import Obstacle
from ...physics.rigid_body import RigidBody
from ..entities.context import SimulationContext
from ..entities.grabber_parent import GrabberParent
from ..routes.destination import UNDERFOOT, level_distance
from .controller import CharacterController, Stance
from .crowd import Crowd, Pedestrian
from .navigator import Navigator
from .planner import storey_of
from .steering import MoveGoal

# How long (s) a straight walk presses against scenery, and against what might move, to be blocked.
_AGAINST_SCENERY, _AGAINST_THE_REST = 1.0, 3.0
_LONGEST_FALL = 5.0  # s
_TURN_ON_AVOID = "turn on Avoid in its Walk To cue"


class GoalFollower:
    """Takes one character to its goals. Each that isn't replaced ends in one `arrive` or `blocked`."""

    def __init__(
        self,
        context: SimulationContext,
        character: GrabberParent,
        controller: CharacterController,
        crowd: Crowd,
    ) -> None:
        self._context, self._character, self._controller = context, character, controller
        self._crowd = crowd
        self._own = crowd.members[controller.capsule] = Pedestrian(character, controller.capsule)
        self._goal: MoveGoal | None = None
        self._navigator: Navigator | None = None
        self._stood_at = 0.0
        # Where on what ground it first met what it is pressing against, and when.
        self._pressing: tuple[RigidBody, Vec, float] | None = None

    def start(self, goal: MoveGoal) -> None:
        """Sets off for a goal, in place of any other."""
        self._controller.head_for(ZERO, goal)
        self._goal, goal.on_over = goal, self._forget
        self._stood_at, self._pressing = self._context.time, None
        if goal.avoid:
            self._navigator = Navigator(self._context, self._controller, self._crowd, goal)

    def _forget(self) -> None:
        if self._navigator:
            self._navigator.close()
        self._goal = self._navigator = None

    def remove(self) -> None:
        """Drops its goal, and leaves the crowd."""
        self._controller.head_for(ZERO)
        del self._crowd.members[self._controller.capsule]

    def prepare(self) -> None:
        """Steers for the coming tick. Call it before the controller prepares."""
        goal, controller = self._goal, self._controller
        if goal and self._navigator and not (goal.target and not goal.target.is_valid):
            controller.settle()
            if controller.stance:
                controller.steer(self._navigator.velocity(controller.stance))

    def advance(self) -> None:
        """Ends the walk if it is over. Call it after the controller has moved."""
        goal, stance, now = self._goal, self._controller.stance, self._context.time
        if goal is None:
            return
        if stance:
            self._stood_at = now
        if goal.target and not goal.target.is_valid:
            self._fail(
                goal, None, f"{goal.target.label} has been destroyed", "give it another goal"
            )
        elif goal.is_reached:
            self._finish(goal)
        elif now - self._stood_at > _LONGEST_FALL:
            fix = "put a static body under it" + ("" if goal.avoid else f", or {_TURN_ON_AVOID}")
            self._fail(goal, None, "it has nothing to stand on", fix)
        elif self._navigator:
            if stop := self._navigator.failure:
                self._give_up(goal, stop.obstacle)
        elif stance:
            self._watch_for_block(goal, stance)

    def _watch_for_block(self, goal: MoveGoal, stance: Stance) -> None:
        controller, now = self._controller, self._context.time
        if controller.bumped is None:
            return
        radius, was = controller.capsule.radius, self._pressing
        headway = min(radius / 5, goal.speed / 20)
        if (
            was is None
            or was[0] is not stance.body
            or level_distance(was[1], stance.feet) > headway
        ):
            self._pressing = stance.body, stance.feet, now
            return
        body = controller.bumped.body
        is_scenery = body is not None and body.settings.motion == "static"
        if now - was[2] < (_AGAINST_SCENERY if is_scenery else _AGAINST_THE_REST):
            return
        if level_distance(controller.feet, goal.where()) < goal.clearance + UNDERFOOT * radius:
            self._finish(goal)
        else:
            self._give_up(goal, self._crowd.bumped_by(self._own, controller.bumped))

    def _finish(self, goal: MoveGoal) -> None:
        controller = self._controller
        low, high = storey_of(goal, controller.capsule)
        touched = goal.is_body and level_distance(controller.feet, goal.where()) > 0.01
        if not (goal.avoid or touched or low <= controller.feet[2] <= high):
            self._fail(goal, None, "its goal is on another floor", _TURN_ON_AVOID)
            return
        if goal.avoid:
            controller.steer(ZERO)
        self._context.emit(
            "arrive", self._character.name, goal.target.name if goal.target else None
        )
        goal.end(True)

    def _give_up(self, goal: MoveGoal, obstacle: Obstacle | None) -> None:
        if obstacle is None:
            fix = "give it a floor, a ramp or steps all the way there, or move the goal"
            self._fail(goal, None, "it finds no way past a drop", fix)
            return
        name: str | None
        if isinstance(obstacle, RigidBody):
            name, label = obstacle.name, f'body "{obstacle.name}"'
        else:
            other = self._crowd.members.get(obstacle)
            name, label = (
                (other.character.name, other.character.label) if other else (None, "someone")
            )
        if not goal.avoid:
            self._fail(goal, name, f"{label} is in the way", f"{_TURN_ON_AVOID}, or move that")
            return
        width = math.ceil(210 * self._controller.capsule.radius) / 100
        fix = f"move that or the goal, or leave a way to it that is over {width:g} m wide"
        if isinstance(obstacle, RigidBody):
            fix += "; if that is hollow, set its shape to Mesh"
        self._fail(goal, name, f"it finds no way past {label}", fix)

    def _fail(self, goal: MoveGoal, obstacle: str | None, reason: str, fix: str) -> None:
        context, character = self._context, self._character
        # A straight walk presses on, as it always has, in case the way clears.
        if goal.avoid:
            self._controller.steer(ZERO)
        context.emit("blocked", character.name, obstacle, reason=reason)
        where = goal.target.label if goal.target else "its goal"
        message = f"{character.label} is blocked on its way to {where}: {reason}; {fix}"
        context.report(("blocked", character.name, reason), character.name, message)
        goal.end(False)
