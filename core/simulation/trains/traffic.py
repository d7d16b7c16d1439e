"""All the trains of a world, and their running into each other."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from ..entities.context import SimulationContext
from .rail import Rail
from .train import Train


class Traffic:
    """Advances a world's trains together, and stops those that run into each other."""

    def __init__(self, context: SimulationContext) -> None:
        self._context = context
        self.trains: list[Train] = []
        self._crashed: set[frozenset[Train]] = set()

    def advance(self) -> None:
        """Takes every train to the tick being arrived at. Two that meet stop there for good."""
        self.trains = [train for train in self.trains if train.is_valid]
        gaps = list(self._gaps())
        before = {train: train.progress.distance for train in self.trains}
        for train in self.trains:
            train.advance()
        for behind, ahead, gap in gaps:
            gone = {train: train.progress.distance - before[train] for train in (behind, ahead)}
            closed = gone[behind] - gone[ahead]
            if max(closed, 0.0) >= gap and frozenset(gone) not in self._crashed:
                self._crashed.add(frozenset(gone))
                speed = abs(behind.speed - ahead.speed)
                for train, way in gone.items():
                    train.progress.distance = before[train] + (way * gap / closed if gap > 0 else 0)
                    train.progress.halt()
                details = {"distance": behind.distance, "speed": speed}
                self._context.emit("train_collision", behind.name, ahead.name, **details)

    def _gaps(self) -> Iterator[tuple[Train, Train, float]]:
        """Yields each train with the next on its rail, and the room (m) between them."""
        on_rails: dict[Rail, list[Train]] = {}
        for train in sorted(self.trains, key=lambda each: each.distance):
            on_rails.setdefault(train.rail, []).append(train)
        for rail, trains in on_rails.items():
            pairs = [(*pair, 0.0) for pair in itertools.pairwise(trains)]
            if pairs and rail.settings.closed:
                pairs.append((trains[-1], trains[0], rail.length))
            for behind, ahead, lap in pairs:
                tail = ahead.distance + lap - ahead.settings.length - ahead.overhangs[1]
                yield behind, ahead, tail - behind.distance - behind.overhangs[0]
