"""Hitchpoint without Blender. The names in `__all__` are the public interface; submodules aren't."""

from __future__ import annotations

import importlib
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .analysis.guides import RideGuides
from .analysis.report import RideReport, analysis, check_match
from .errors import (
    EngineError,
    FileError,
    HitchpointError,
    InvalidValueError,
    RefusedError,
    StaleError,
)
from .jobs import finish
from .math.transform import Pose
from .recording.events import Event
from .recording.model import Approach, Carry, JointLoad, Motion, Recording, Ride, TrainRun
from .scenario.bodies import BodySettings, WorldSettings
from .scenario.characters import AttachSettings, CharacterSettings
from .scenario.cues import Cue
from .scenario.grabs import GrabberSettings, GrabPointSettings
from .scenario.model import Scenario
from .scenario.problems import Problem, find_problems
from .scenario.rails import RailSettings, Section, TrainSettings
from .scenario.seats import SeatSettings
from .scenario.sockets import SocketSettings
from .skeleton.pose import SkeletonPose

if TYPE_CHECKING:
    from .simulation.bodies.body import Body
    from .simulation.characters.character import Character
    from .simulation.grabs.grabber import Grabber
    from .simulation.grabs.grips import GrabPoint
    from .simulation.seats.seat import Seat
    from .simulation.sockets.socket import Connection, Group, Socket
    from .simulation.trains.rail import Rail
    from .simulation.trains.train import Train
    from .simulation.world import World

# Loaded on first use, so that authoring and export still work where the engine won't load.
_NEED_ENGINE = {
    "Body": "bodies.body",
    "Character": "characters.character",
    "Connection": "sockets.socket",
    "GrabPoint": "grabs.grips",
    "Grabber": "grabs.grabber",
    "Group": "sockets.socket",
    "Rail": "trains.rail",
    "Seat": "seats.seat",
    "Socket": "sockets.socket",
    "Train": "trains.train",
    "World": "world",
}

__all__ = [
    "Approach",
    "AttachSettings",
    "Body",
    "BodySettings",
    "Carry",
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
    "Rail",
    "RailSettings",
    "Recording",
    "RefusedError",
    "Ride",
    "RideGuides",
    "RideReport",
    "Scenario",
    "Seat",
    "SeatSettings",
    "Section",
    "SkeletonPose",
    "Socket",
    "SocketSettings",
    "StaleError",
    "Train",
    "TrainRun",
    "TrainSettings",
    "World",
    "WorldSettings",
    "analyze",
    "find_problems",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name not in _NEED_ENGINE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(".simulation." + _NEED_ENGINE[name], __name__), name)


_Given = Scenario | Mapping[str, Any] | str | os.PathLike[str]


def _as_scenario(given: _Given) -> Scenario:
    if isinstance(given, str | os.PathLike):
        return Scenario.load(given)
    return given if isinstance(given, Scenario) else Scenario.from_dict(given)


def analyze(
    scenario: _Given, recording: Recording | None = None, guides: RideGuides | None = None
) -> RideReport:
    """Returns what riders feel and hit, and who fits the seats. With no recording, it simulates first."""
    scenario = _as_scenario(scenario)
    recording = recording or simulate(scenario)
    check_match(scenario, recording)
    return finish(analysis(scenario, recording, guides or RideGuides()))


def simulate(scenario: _Given) -> Recording:
    """Runs a scenario, given as an object, as the contents of its file, or as that file's path."""
    from .simulation.runner import Run

    run = Run(_as_scenario(scenario))
    for _ in run:
        pass
    return run.recording
