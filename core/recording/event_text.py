"""Events in plain words."""

from __future__ import annotations

from ..scenario.cues import cue_label
from ..scenario.mating import Tolerance
from ..scenario.model import Scenario
from .events import EVENT_TYPES, Event


def centimetres(metres: float) -> str:
    """Returns a length as text, in cm."""
    return f"{metres * 100:.0f} cm" if metres >= 0.1 else f"{metres * 100:.2g} cm"


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self._sockets = {socket.name: socket for socket in scenario.sockets}
        self._seats = {seat.name for seat in scenario.seats}

    def tell(self, event: Event) -> str:
        """Returns an event as a sentence, with no full stop."""
        words = {"subject": event.subject, "target": event.target, **event.details}
        if event.type == "attach":
            words["boards"] = "sits in" if event.target in self._seats else "gets on"
        elif event.type == "refused":
            words["action"] = cue_label(event.details["do"])
        elif event.type == "near_miss":
            words["gap"] = centimetres(round(event.details["distance"], 4))
            words["needs"] = self._needs(event)
        return EVENT_TYPES[event.type].format_map(words)

    def _needs(self, miss: Event) -> str:
        """Returns why a pair of sockets didn't connect."""
        tolerance = Tolerance.between(self._sockets[miss.subject], self._sockets[miss.target or ""])
        if tolerance.allows(miss.details["distance"], miss.details["angle"]):
            return "the rest of their group wasn't in place"
        return f"needs {centimetres(tolerance.distance)} and {tolerance.angle:.3g}°"
