"""All the trains of a world, and their running into each other."""

from __future__ import annotations

import itertools

from ..entities.context import SimulationContext
from .train import Train


class Traffic:
    def __init__(self, context: SimulationContext) -> None:
        self._context = context
        self.trains: list[Train] = []
        self._crashed: set[frozenset[Train]] = set()

    def advance(self) -> None:
        """Takes every train to the tick being arrived at. Two that meet stop there for good."""
        self.trains = [train for train in self.trains if train.is_valid]
        pairs = [(a, b) for a, b in itertools.permutations(self.trains, 2) if a.rail is b.rail]
        before = {train: train.progress.distance for train in self.trains}
        leads = [_lead(*pair) for pair in pairs]
        for train in self.trains:
            train.advance()
        for (behind, ahead), lead in zip(pairs, leads, strict=True):
            gone = {train: train.progress.distance - before[train] for train in (behind, ahead)}
            closed = gone[behind] - gone[ahead]
            room = lead - ahead.settings.length - ahead.overhangs[1] - behind.overhangs[0]
            if lead >= 0 and closed >= room and frozenset(gone) not in self._crashed:
                self._crashed.add(frozenset(gone))
                speed = abs(behind.speed - ahead.speed)
                for train, way in gone.items():
                    train.progress.distance = before[train] + (
                        way * room / closed if room > 0 else 0
                    )
                    train.progress.halt()
                details = {"distance": behind.distance, "speed": speed}
                self._context.emit("train_collision", behind.name, ahead.name, **details)


def _lead(behind: Train, ahead: Train) -> float:
    """Returns how far one's front car is ahead of the other's. It is negative if that is no way at all."""
    lead = ahead.distance - behind.distance
    return lead % behind.rail.length if behind.rail.settings.closed else lead
