"""What the mechanisms share: the clock, the physics, the names and the events."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...math.arrays import Array
from ...physics.world import PhysicsWorld
from ...recording.events import Event
from ...scenario.bodies import WorldSettings
from ...scenario.problems import Problem
from ...scenario.track import Track
from .signals import CallbackQueue, Signal

if TYPE_CHECKING:
    from .entity import Entity


class SimulationContext:
    """The state that all of a world's mechanisms share."""

    def __init__(self, settings: WorldSettings) -> None:
        self.settings = settings
        self.dt = 1 / settings.rate
        self.tick = 0
        self.time = 0.0  # The current tick's, in seconds.
        self.physics = PhysicsWorld(settings)
        self.entities: dict[str, Entity] = {}
        self.made = 0
        self.events: list[Event] = []
        self.callbacks = CallbackQueue()
        self.on_event: Signal[Event] = Signal(self.callbacks)
        # Ticks at which an entity's pose doesn't follow on from the one before.
        self.teleports: dict[str, list[int]] = {}
        self.problems: dict[object, Problem] = {}

    def next_tick(self) -> None:
        """Moves the clock on."""
        self.tick += 1
        self.time = self.tick / self.settings.rate

    def motion_of(self, indices: Array) -> Array:
        """Returns a row of position (m), rotation and velocity (m/s) for each rigid body's `index`."""
        return self.physics.states.motion[indices]

    def emit(self, type: str, subject: str, target: str | None = None, **details: object) -> None:
        """Adds an event at the current time, and queues the callbacks that listen for events."""
        self.events.append(Event(self.time, type, subject, target, details))
        self.on_event.send(self.events[-1])

    def report(self, key: object, subject: str, message: str) -> None:
        """Adds a problem, in place of any earlier one with that key."""
        self.problems[key] = Problem(subject, message)

    def teleports_now(self, track: Track | None) -> bool:
        """Returns whether a track goes somewhere at once in the step that ends at this tick."""
        if track is None or not track.has_teleports:
            return False
        return track.teleports_between(self.time - self.dt, self.time)

    def mark_teleport(self, name: str) -> None:
        """Notes that an entity's transform at this tick doesn't follow on from the one before."""
        ticks = self.teleports.setdefault(name, [])
        if self.tick not in ticks[-1:]:
            ticks.append(self.tick)

    def dismantle(self) -> None:
        """Empties a finished world, to free its memory.

        Its parts refer to each other, and would last until Python looked for cycles.
        """
        for part in (*self.entities.values(), *self.physics.states.bodies, self.physics):
            vars(part).clear()
