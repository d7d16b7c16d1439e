"""What a target that holds only the frames of points says about the rest."""

from __future__ import annotations

from ..scenario.grabs import GrabPointSettings
from ..scenario.problems import Problem
from ..scenario.seats import SeatSettings
from ..scenario.sockets import SocketSettings
from .attachments import listed
from .model import Attachments


def only_frames(attachments: Attachments, target: str, instead: str) -> list[Problem]:
    """Returns one warning of the settings, joints and grabbers that such a target lacks, if there are any."""
    points = [
        p for body in attachments.bodies for p in body.points if getattr(p, "persistent", True)
    ]
    sockets = [each for each in points if isinstance(each, SocketSettings)]
    lacking = {
        "the types and joint settings of": [each.name for each in sockets],
        "the seat settings of": [each.name for each in points if isinstance(each, SeatSettings)],
        "the hand for": [
            p.name for p in points if isinstance(p, GrabPointSettings) and p.hand != "either"
        ],
        "the starting connections of": [pair.male.socket for pair in attachments.connections],
        "the grabbers": [each.settings.name for each in attachments.grabbers],
    }
    found = {what: sorted(names) for what, names in lacking.items() if names}
    if not found:
        return []
    phrases = ", nor ".join(f"{what} {listed(names)}" for what, names in found.items())
    message = f"{target} has each point's frame, but not {phrases}; {instead}"
    return [Problem(next(iter(found.values()))[0], message)]
