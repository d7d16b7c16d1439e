"""Finding the snap while a piece is dragged through a large level, in a real window."""

import tempfile
from pathlib import Path

import extension
import window
from environment import ROOT

from . import Result


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        archive = extension.zip_for_this_platform(extension.build(Path(scratch, "dist")))
        output = window.run(ROOT / "tools" / "window" / "dragging.py", archive, Path(scratch))
    if not window.went_well(output):
        raise RuntimeError(output)
    search, redraw, taking_hold = map(float, output.partition("DRAGGING")[2].split()[:3])
    return [
        Result(
            "Finding a drag's snap among 2,000 pieces ÷ a redraw",
            search / redraw,
            f"{search * 1000:.1f} ms against {redraw * 1000:.0f} ms",
            at_most=0.25,
        ),
        Result(
            "Starting that drag ÷ a redraw", taking_hold / redraw, f"{taking_hold * 1000:.0f} ms"
        ),
    ]
