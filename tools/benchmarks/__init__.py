"""Speed, as ratios measured side by side in one run. Each has a target, and a miss fails the run."""

from __future__ import annotations

import importlib
import platform
import time
from collections.abc import Callable
from dataclasses import dataclass

NAMES = (
    "contests",
    "pile",
    "levels",
    "sockets",
    "crowds",
    "riders",
    "walkers",
    "ragdolls",
    "rails",
    "export",
    "shipping",
    "authoring",
    "analysis",
    "growth",
    "building",
    "kit",
    "applying",
    "seated",
    "edits",
)


@dataclass
class Result:
    what: str
    ratio: float
    detail: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.ratio and (
            self.at_most is None or self.ratio <= self.at_most
        )

    def __str__(self) -> str:
        if self.at_least is None and self.at_most is None:
            return f"{self.what}: {self.ratio:.2f} ({self.detail})"
        target = f"at least {self.at_least:g}" if self.at_least else f"at most {self.at_most:g}"
        verdict = "met" if self.met else "MISSED"
        return f"{self.what}: {self.ratio:.2f} ({self.detail}); target {target}, {verdict}"


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def main(arguments: list[str]) -> int:
    unknown = [name for name in arguments if name not in NAMES]
    if unknown:
        print(f"There is no benchmark called {unknown[0]}. They are: {', '.join(NAMES)}.")
        return 2
    results: list[Result] = []
    for name in arguments or NAMES:
        results += importlib.import_module(f"{__name__}.{name}").run()
    version = importlib.import_module("bpy").app.version_string
    print(f"\nBlender {version}, {platform.system()} {platform.machine()}", *results, sep="\n")
    return int(not all(result.met for result in results))
