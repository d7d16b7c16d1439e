"""Finding the snap while a piece is dragged through a large level, in a real window."""

from . import Result, in_window


def run() -> list[Result]:
    search, redraw, taking_hold = in_window("dragging.py", "DRAGGING")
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
