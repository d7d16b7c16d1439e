"""Jobs that are done a little at a time: generators that yield their progress and return their result."""

from __future__ import annotations

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Progress = tuple[str, float]


def finish(steps: Generator[object, None, T]) -> T:
    """Runs a stepwise job to its end."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result


def part(start: float, span: float, steps: Generator[float, None, T]) -> Generator[float, None, T]:
    """Runs `steps` as part of a stage, mapping its 0 to 1 onto `start` to `start + span`."""
    try:
        while True:
            yield start + span * next(steps)
    except StopIteration as end:
        result: T = end.value
        return result
    finally:
        steps.close()


def stage(
    name: str, start: float, span: float, steps: Generator[float, None, T]
) -> Generator[Progress, None, T]:
    """Runs `steps` as a named stage of a job, mapping its 0 to 1 onto `start` to `start + span`."""
    try:
        while True:
            yield name, start + span * next(steps)
    except StopIteration as end:
        result: T = end.value
        return result
    finally:
        steps.close()
