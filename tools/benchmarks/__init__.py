"""Speed, as ratios measured side by side in one run. Each has a target, and a miss fails the run."""

from __future__ import annotations

import importlib
import platform
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import extension
import window
from environment import ROOT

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


def in_window(script: str, word: str) -> list[float]:
    """Runs a script of `tools/window` on a new zip, and returns the numbers that it prints after a word."""
    with tempfile.TemporaryDirectory() as scratch:
        archive = extension.zip_for_this_platform(extension.build(Path(scratch, "dist")))
        output = window.run(ROOT / "tools" / "window" / script, archive, Path(scratch))
    if not window.went_well(output):
        raise RuntimeError(output)
    return [float(each) for each in output.partition(word)[2].splitlines()[0].split()]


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
