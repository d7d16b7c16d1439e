"""Which snapshots of a run are kept, so that a change to a late cue needn't start it again."""

from __future__ import annotations

from ..physics.snapshots import Snapshot
from ..physics.world import PhysicsWorld

# Denser toward the end, where they save the most.
_FRACTIONS = (0.25, 0.5, 0.7, 0.8, 0.899, 0.95)
_FEWEST_TICKS = 1000
_MOST_BYTES = 128 << 20
# The engine copies its meshes into each snapshot, which for more takes longer than resuming saves.
_MOST_TRIANGLES = 200_000


class Checkpoints:
    def __init__(self, last_tick: int) -> None:
        fractions = _FRACTIONS if last_tick >= _FEWEST_TICKS else ()
        self._wanted = {int(fraction * last_tick) for fraction in fractions}
        self._kept: dict[int, Snapshot] = {}

    def offer(self, tick: int, physics: PhysicsWorld, contents: object) -> None:
        """Keeps a snapshot if this tick is one that is wanted. Call it at the end of each tick."""
        if tick not in self._wanted:
            return
        if sum(body.prepared.triangles for body in physics.states.bodies) > _MOST_TRIANGLES:
            self._wanted = set()
            return
        try:
            self._kept[tick] = Snapshot(physics, contents)
        except RecursionError:  # A very long chain of parts. Its runs will start afresh.
            self._wanted = set()
        while sum(each.size for each in self._kept.values()) > _MOST_BYTES:
            del self._kept[min(self._kept)]
            self._wanted = self._wanted if self._kept else set()

    def inherit(self, earlier: Checkpoints, before: int) -> Snapshot | None:
        """Takes over those from before a tick, and returns the last of them."""
        self._kept = {tick: each for tick, each in earlier._kept.items() if tick < before}
        return self._kept[max(self._kept)] if self._kept else None
