"""The viewport's redraw with 2,000 points, in a real window, and a small ride's re-bake."""

import tempfile
from pathlib import Path

import extension
import window
from environment import ROOT
from installed import ops, start

from . import Result, seconds
from .rides import train

_FRAMES = 481


def _redraw() -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        archive = extension.zip_for_this_platform(extension.build(Path(scratch, "dist")))
        output = window.run(ROOT / "tools" / "window" / "redraw.py", archive, Path(scratch))
    if not window.went_well(output):
        raise RuntimeError(output)
    on, off, worked = map(float, output.partition("REDRAW")[2].split()[:3])
    return [
        Result(
            "Redraw with the overlay and panels ÷ without",
            on / off,
            f"{on * 1000:.0f} ms against {off * 1000:.0f} ms",
            at_most=1.25,
        ),
        Result("Values worked out again in 40 such redraws", worked, "nothing changed", at_most=0),
    ]


def run() -> list[Result]:
    start()
    cars = train(_FRAMES)
    ops.bake()
    taken = []
    for _ in range(3):
        cars[0].delta_location.z += 0.01  # So that nothing of the last bake can be used.
        taken.append(seconds(ops.bake))
    length = (_FRAMES - 1) / 24
    detail = f"{min(taken):.2f} s for {length:.0f} s"
    return [
        Result(
            "Real time ÷ re-baking 10 bodies and 4 riders", length / min(taken), detail, at_least=25
        ),
        *_redraw(),
    ]
