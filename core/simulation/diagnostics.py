"""Problems that take the engine to find: bodies that start inside others, sink, or fall for ever."""

from __future__ import annotations

import math

import numpy as np

from ..math.transform import dot, length, unit
from ..physics.rigid_body import RigidBody
from .entities.context import SimulationContext

_LOOKS_A_SECOND = 2
# How far (m) below everything a body must be: with scenery, and with none.
_PAST_SCENERY, _PAST_THE_START = 1.0, 25.0
# Any more of one fault are counted, and not named.
_MOST_NAMED = 5
_FALLS_PAST = (
    "falls past all the scenery; put a static or kinematic body under it, on one of its layers"
)
_FALLS_FREELY = "falls with nothing to land on; set the Motion of its floor to Static"


class Diagnostics:
    def __init__(self, context: SimulationContext) -> None:
        self._context = context
        self._down = unit(context.settings.gravity)
        self._fallen: dict[RigidBody, None] = {}
        self._scenery: list[RigidBody] = []
        self._lowest_start = self._lowest_static = -math.inf

    def add(self, body: RigidBody) -> None:
        """Notes a new body, for telling later what has fallen past everything."""
        if body.dynamic:
            self._lowest_start = max(self._lowest_start, dot(body.pose.position, self._down))
        elif body.pieces:
            self._scenery.append(body)
            self._lowest_static = -math.inf

    def look_at_start(self, bodies: list[RigidBody]) -> None:
        """Reports dynamic bodies that start inside others. Sockets built mated must have connected."""
        pairs: dict[frozenset[RigidBody], tuple[RigidBody, RigidBody]] = {}
        for body in sorted(bodies, key=lambda each: each.reach):
            if other := self._context.physics.contacts.around(body):
                pairs.setdefault(frozenset((body, other)), (body, other))
        for number, (body, other) in enumerate(pairs.values(), 1):
            words = (
                f'starts inside the shape of "{other.name}", and is pushed out of it; move it or, if '
                "that is hollow, set its shape to Mesh or Compound"
            )
            self._report("inside", number, body, words)

    def advance(self) -> None:
        """Looks for problems now and then. Call it after each tick."""
        if self._context.tick % max(round(self._context.settings.rate / _LOOKS_A_SECOND), 1) == 0:
            self.look()

    def look(self) -> None:
        """Reports the bodies that sink into others, or fall for ever."""
        for number, (upper, lower) in enumerate(self._context.physics.stiffness.sinking, 1):
            words = (
                f'sinks into "{lower.name}", which is too thin or too light for the load on it; make '
                "their masses more alike, thicken them, or join them into one body"
            )
            self._report("sinks", number, upper, words)
        for body in self._newly_fallen():
            self._fallen[body] = None
            words = _FALLS_PAST if self._scenery else _FALLS_FREELY
            self._report("falls", len(self._fallen), body, words)

    def _report(self, fault: str, number: int, body: RigidBody, words: str) -> None:
        others = number - _MOST_NAMED - 1
        name = f'body "{body.name}"' + (f" (and {others:,} more)" if others > 0 else "")
        self._context.report((fault, min(number, _MOST_NAMED + 1)), body.name, f"{name} {words}")

    def _newly_fallen(self) -> list[RigidBody]:
        physics = self._context.physics
        awake = [body for body in physics.states.awake if body not in self._fallen]
        if not (awake and length(self._down)):
            return []
        motion = physics.states.motion[[body.index for body in awake]]
        below = (motion[:, :3] @ self._down > self._bottom()) & (motion[:, 7:] @ self._down > 0)
        low = [awake[row] for row in np.flatnonzero(below)]
        is_loose: dict[RigidBody, bool] = {}
        for body in low:
            if body not in is_loose:
                parts = physics.joints.assembly(body)
                is_loose |= dict.fromkeys([body, *parts], self._are_loose(parts))
        return [body for body in low if is_loose[body]]

    def _bottom(self) -> float:
        """Returns the depth (m), along gravity, beyond which nothing can catch a body."""
        if not self._scenery:
            return self._lowest_start + _PAST_THE_START
        if self._lowest_static == -math.inf:
            static = [each for each in self._scenery if each.settings.motion == "static"]
            self._lowest_static = max((each.extent(self._down) for each in static), default=-1e30)
        moving = (each for each in self._scenery if each.settings.motion == "kinematic")
        lowest = max([self._lowest_static, *(each.extent(self._down) for each in moving)])
        return lowest + _PAST_SCENERY

    def _are_loose(self, parts: list[RigidBody]) -> bool:
        """Returns whether all of an assembly's parts feel gravity, and none hangs from anything."""
        return not self._context.physics.joints.is_anchored(parts) and all(
            part.engine_body.gravity_scale > 0 for part in parts
        )
