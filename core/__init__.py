"""Hitchpoint without Blender. The names in `__all__` are the public interface; submodules aren't."""

from __future__ import annotations

import importlib
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .errors import (
    EngineError,
    FileError,
    HitchpointError,
    InvalidValueError,
    RefusedError,
    StaleError,
)
from .events import Event
from .recording import Approach, JointLoad, Motion, Recording, Ride
from .scenario.bodies import BodySettings, WorldSettings
from .scenario.characters import AttachSettings, CharacterSettings
from .scenario.cues import Cue
from .scenario.grabs import GrabberSettings, GrabPointSettings
from .scenario.model import Scenario
from .scenario.problems import Problem, find_problems
from .scenario.seats import SeatSettings
from .scenario.sockets import SocketSettings
from .transform import Pose

if TYPE_CHECKING:
    from .bodies import Body
    from .characters.character import Character
    from .grabs.grabber import Grabber, GrabPoint
    from .seats.seat import Seat
    from .sockets.socket import Connection, Group, Socket
    from .world import World

# Loaded on first use, so that authoring and export still work where the engine won't load.
_NEED_ENGINE = {
    "Body": "bodies",
    "Character": "characters.character",
    "Connection": "sockets.socket",
    "GrabPoint": "grabs.grabber",
    "Grabber": "grabs.grabber",
    "Group": "sockets.socket",
    "Seat": "seats.seat",
    "Socket": "sockets.socket",
    "World": "world",
}

__all__ = [
    "Approach",
    "AttachSettings",
    "Body",
    "BodySettings",
    "Character",
    "CharacterSettings",
    "Connection",
    "Cue",
    "EngineError",
    "Event",
    "FileError",
    "GrabPoint",
    "GrabPointSettings",
    "Grabber",
    "GrabberSettings",
    "Group",
    "HitchpointError",
    "InvalidValueError",
    "JointLoad",
    "Motion",
    "Pose",
    "Problem",
    "Recording",
    "RefusedError",
    "Ride",
    "Scenario",
    "Seat",
    "SeatSettings",
    "Socket",
    "SocketSettings",
    "StaleError",
    "World",
    "WorldSettings",
    "find_problems",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name not in _NEED_ENGINE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("." + _NEED_ENGINE[name], __name__), name)


def simulate(scenario: Scenario | Mapping[str, Any] | str | os.PathLike[str]) -> Recording:
    """Runs a scenario, given as an object, as the contents of its file, or as that file's path."""
    from .runner import Run

    if isinstance(scenario, str | os.PathLike):
        scenario = Scenario.load(scenario)
    elif not isinstance(scenario, Scenario):
        scenario = Scenario.from_dict(scenario)
    run = Run(scenario)
    for _ in run:
        pass
    return run.recording
