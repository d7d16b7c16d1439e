"""Events in plain words."""

from __future__ import annotations

from ..scenario.model import Scenario
from .events import Event

_WORDS = {
    "attach": "{subject} gets on {target}",
    "detach": "{subject} leaves {target}",
    "connect": "{subject} connects to {target}",
    "disconnect": "{subject} parts from {target}",
    "break": "{subject} breaks from {target} at {force:,.0f} N and {torque:,.0f} N·m",
    "grab": "{subject} grabs {target}",
    "drop": "{subject} drops {target}",
    "throw": "{subject} throws {target}",
    "grab_break": "{subject} loses hold of {target}",
    "crush": "{subject} is crushed by {target}, which passes through",
    "destroy": "{subject} is destroyed",
}


def centimetres(metres: float) -> str:
    return f"{metres * 100:.0f} cm" if metres >= 0.1 else f"{metres * 100:.2g} cm"


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self._sockets = {socket.name: socket for socket in scenario.sockets}
        self._seats = {seat.name for seat in scenario.seats}

    def tell(self, event: Event) -> str:
        if event.type == "refused":
            action = event.details["do"].replace("_", " ").capitalize()
            return f'{action} for "{event.subject}" was refused: {event.details["reason"]}'
        if event.type == "near_miss":
            return self._near_miss(event)
        sits = event.type == "attach" and event.target in self._seats
        words = "{subject} sits in {target}" if sits else _WORDS[event.type]
        return words.format(subject=event.subject, target=event.target, **event.details)

    def _near_miss(self, event: Event) -> str:
        ends = [self._sockets[name or ""] for name in (event.subject, event.target)]
        distance = min(end.position_tolerance for end in ends)
        angle = min(end.rotation_tolerance for end in ends)
        came, turned = event.details["distance"], event.details["angle"]
        needs = f"needs {centimetres(distance)} and {angle:.3g}°"
        if came <= distance and turned <= angle:
            needs = "the rest of their group wasn't in place"
        return (
            f'"{event.subject}" missed "{event.target}": came within {centimetres(round(came, 4))} '
            f"and {turned:.0f}°; {needs}"
        )
