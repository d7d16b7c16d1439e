"""Sees a character's walk to a goal through, and says how it ends."""

from __future__ import annotations

from ...math.transform import ZERO
from ..entities.context import SimulationContext
from .controller import CharacterController
from .steering import MoveGoal


class Walker:
    """Takes one character to its goals."""

    def __init__(
        self, context: SimulationContext, name: str, controller: CharacterController
    ) -> None:
        self._context = context
        self._name = name
        self._controller = controller
        self._goal: MoveGoal | None = None

    def start(self, goal: MoveGoal) -> None:
        """Sets off for a goal, in place of any other."""
        self._controller.head_for(ZERO, goal)
        self._goal = goal

    def advance(self) -> None:
        """Ends the walk if it is over. Call it after the controller has moved."""
        goal = self._goal
        if goal and goal.is_reached and not goal.is_over:
            self._goal = None
            if goal.target and not goal.target.is_valid:
                reason = f"{goal.target.label} has been destroyed"
                self._context.emit("blocked", self._name, None, reason=reason)
                goal.end(False)
                return
            self._context.emit("arrive", self._name, goal.target.name if goal.target else None)
            goal.end(True)
