"""Runs a scenario: builds its world, carries out its cues and records every tick."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..caching import Cache
from ..physics.engine import guarded
from ..recording.model import Recording
from ..scenario.copies import MOST_SIMULATED, piled_copies
from ..scenario.kinds import KIND_OF_NOUN, Kind
from ..scenario.model import Scenario
from ..scenario.problems import copies_problem
from .checkpoints import Checkpoints
from .cueing import carry_out, cues_by_tick
from .entities.entity import Entity
from .recorder import Recorder
from .world import World

# How an entity of each kind is added to a world.
ADDERS: Mapping[Kind, Callable[[World, Any], Entity]] = {
    Kind.BODY: World.add_body,
    Kind.CHARACTER: World.add_character,
    Kind.SEAT: World.add_seat,
    Kind.SOCKET: World.add_socket,
    Kind.GRAB: World.add_grab_point,
    Kind.GRABBER: World.add_grabber,
    Kind.RAIL: World.add_rail,
    Kind.TRAIN: World.add_train,
}


def build_world(scenario: Scenario, cache: Cache | None = None) -> World:
    """Returns a scenario's world at tick 0, before any cue."""
    world = World(scenario.world, center=scenario.center())
    if cache:
        world.context.physics.cache = cache
    for entity in scenario.entities():
        ADDERS[KIND_OF_NOUN[entity.noun]](world, entity)
    reported = set()
    for copies in piled_copies(scenario):
        reported |= {body.name for body in copies}
        world.context.problems["copies", copies[0].name] = copies_problem(copies)
        for body in copies[MOST_SIMULATED:]:
            world[body.name].rigid_body.leave_out()
    dynamic = (body for body in world.bodies if body.motion == "dynamic")
    world.start([body for body in dynamic if body.name not in reported])
    return world


class Run:
    """A simulation that can be done a little at a time. Iterating gives the fraction done.

    With `checkpoints`, a later run that differs only in its cues can take this one as `earlier`, and
    start from just before the first difference. Any later run reuses the shapes that are the same.
    The result is the same as from the start.
    """

    def __init__(
        self, scenario: Scenario, earlier: Run | None = None, checkpoints: bool = False
    ) -> None:
        self.scenario = scenario
        self._earlier = earlier
        self._cache: Cache = earlier._cache if earlier else Cache()
        self._due = cues_by_tick(scenario)
        self._checkpoints = Checkpoints(scenario.world.last_tick if checkpoints else 0)
        self.resumed_at = 0
        self.recording: Recording
        self._recorder: Recorder

    def __iter__(self) -> Iterator[float]:
        ticks = self.scenario.world.last_tick + 1
        with guarded("setting up"):
            world, recorder = self._start(ticks)
        for tick in range(self.resumed_at, ticks):
            if tick:
                world.step()
            for cue in self._due.get(tick, ()):
                carry_out(world, cue)
            recorder.record()
            self._checkpoints.offer(tick, world.context.physics, (world, recorder))
            yield tick / ticks
        world.finish()
        self.recording = recorder.finish()
        self._recorder = recorder
        world.context.dismantle()
        if not self.resumed_at:
            self._cache.sweep()

    def _start(self, ticks: int) -> tuple[World, Recorder]:
        earlier, self._earlier = self._earlier, None
        if earlier and self.scenario.differs_only_in_cues(earlier.scenario):
            before, now = earlier._due, self._due
            changed = (tick for tick in {*before, *now} if before.get(tick) != now.get(tick))
            if kept := self._checkpoints.inherit(earlier._checkpoints, min(changed, default=ticks)):
                world, recorder = kept.thaw()
                recorder.resume(earlier._recorder)
                self.resumed_at = world.tick + 1
                return world, recorder
        world = build_world(self.scenario, self._cache)
        return world, Recorder(world, ticks)
