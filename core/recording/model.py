"""What a simulation leaves behind, and its file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from .. import files
from ..errors import InvalidValueError
from ..math.arrays import Array
from ..math.transform import Pose, quat, vec
from ..scenario.bodies import TIME_SLACK
from ..scenario.problems import Problem
from .events import Event
from .poses import SegmentTrack

FORMAT = "hitchpoint.recording"


@dataclass(frozen=True, eq=False)
class Motion:
    """One entity's track, a row for each tick: `position` (m), `rotation` and `velocity` (m/s).

    Only characters have a `scale`.
    """

    position: Array
    rotation: Array
    velocity: Array
    scale: Array | None = None

    def pose_at(self, tick: int) -> Pose:
        """Returns its position and rotation at a tick."""
        return Pose(vec(self.position[tick]), quat(self.rotation[tick]))

    def scale_at(self, tick: int) -> float:
        """Returns its scale at a tick. A body's is 1."""
        return 1.0 if self.scale is None else float(self.scale[tick])

    def to_dict(self) -> dict[str, Any]:
        """Returns its entry in a file."""
        return {name: values.tolist() for name, values in vars(self).items() if values is not None}


@dataclass(frozen=True, eq=False)
class Ride:
    """A character was attached from tick `first` to tick `last`, both included.

    `targets` has what the seat's filters asked of each node at each of those ticks, from the rider's
    feet and before its scale: a position, followed by a rotation if they turn the node. The last
    `leaving` ticks were spent getting out.
    """

    character: str
    body: str
    seat: str | None
    first: int
    last: int
    ease: float = 0.0
    targets: dict[str, Array] = field(default_factory=dict)
    leaving: int = 0

    def seated(self) -> Ride:
        """Returns the ride without the time spent getting out."""
        return replace(self, last=max(self.last - self.leaving, self.first), leaving=0)

    def to_dict(self) -> dict[str, Any]:
        """Returns its entry in a file."""
        targets = {node: rows.tolist() for node, rows in self.targets.items()}
        return {**vars(self), "targets": targets}


@dataclass(frozen=True, eq=False)
class JointLoad:
    """A connection's load in N and N·m: an entry a tick, from tick `first` until it parted."""

    male: str
    female: str
    first: int
    force: Array
    torque: Array
    max_force: float | None
    max_torque: float | None

    def to_dict(self) -> dict[str, Any]:
        """Returns its entry in a file."""
        keys = "male", "female", "first", "max_force", "max_torque"
        head = {key: getattr(self, key) for key in keys}
        return {**head, "force": self.force.tolist(), "torque": self.torque.tolist()}


@dataclass(frozen=True, eq=False)
class Carry:
    """A body went exactly with a `holder`, a rigid grabber or a socket on a character, from tick `first`.

    `poses` has its position (m) and rotation from the holder, for each tick until it was let go.
    """

    body: str
    holder: str
    first: int
    poses: Array

    @property
    def last(self) -> int:
        """The tick at which it was let go, or the recording's last."""
        return self.first + len(self.poses) - 1

    def to_dict(self) -> dict[str, Any]:
        """Returns its entry in a file."""
        return {**vars(self), "poses": self.poses.tolist()}


@dataclass(frozen=True, eq=False)
class TrainRun:
    """A train's front car's `distance` (m), counting on from lap to lap, and its `speed`, at each tick."""

    distance: Array
    speed: Array

    def to_dict(self) -> dict[str, list[float]]:
        """Returns its entry in a file."""
        return {name: values.tolist() for name, values in vars(self).items()}


@dataclass(frozen=True)
class Approach:
    """Two sockets were each other's candidates from tick `first` to tick `last`, both included."""

    male: str
    female: str
    first: int
    last: int
    attracting: bool


@dataclass(frozen=True, eq=False)
class Recording:
    """Everything that a simulation did, at `rate` ticks a second. docs/reference/files.md has the fields."""

    rate: float
    ticks: int  # How many entries each track has.
    events: list[Event]
    tracks: dict[str, Motion]
    rides: list[Ride] = field(default_factory=list)
    jumps: dict[str, list[int]] = field(default_factory=dict)
    loads: list[JointLoad] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    approaches: list[Approach] = field(default_factory=list)
    # By character, and then by segment. Only those that were ever posed are here.
    poses: dict[str, dict[str, SegmentTrack]] = field(default_factory=dict)
    # For each character that has a track: the first and last tick of each stretch exactly on it.
    on_track: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    carries: list[Carry] = field(default_factory=list)
    trains: dict[str, TrainRun] = field(default_factory=dict)

    @property
    def times(self) -> Array:
        """The time of each tick, in seconds."""
        return np.asarray(np.arange(self.ticks) / self.rate)

    def ticks_at(self, times: Array) -> Array:
        """Returns the tick that each time (s) falls in. Times outside the recording get its ends."""
        ticks = np.floor((times + TIME_SLACK) * self.rate).astype(int)
        return np.asarray(np.clip(ticks, 0, self.ticks - 1))

    def is_on_track(self, name: str, ticks: Array) -> Array:
        """Returns, for each tick, whether a character is exactly where its own track puts it."""
        found = np.zeros(len(ticks), bool)
        for first, last in self.on_track.get(name, ()):
            found |= (first <= ticks) & (ticks <= last)
        return found

    def destroyed_at(self) -> dict[str, int]:
        """Returns the tick at which each destroyed entity went, by its name."""
        ends = (event for event in self.events if event.type == "destroy")
        return {event.subject: round(event.time * self.rate) for event in ends}

    def to_dict(self) -> dict[str, Any]:
        """Returns the contents of its file."""
        return {
            **files.header(FORMAT),
            "rate": self.rate,
            "ticks": self.ticks,
            "events": [event.to_dict() for event in self.events],
            "rides": [ride.to_dict() for ride in self.rides],
            "jumps": self.jumps,
            "on_track": {name: list(map(list, spans)) for name, spans in self.on_track.items()},
            "carries": [carry.to_dict() for carry in self.carries],
            "trains": {name: run.to_dict() for name, run in self.trains.items()},
            "loads": [load.to_dict() for load in self.loads],
            "approaches": [asdict(approach) for approach in self.approaches],
            "problems": [{"subject": subject, "message": text} for subject, text in self.problems],
            "tracks": {name: track.to_dict() for name, track in self.tracks.items()},
            "poses": {
                name: {segment: track.to_dict() for segment, track in tracks.items()}
                for name, tracks in self.poses.items()
            },
        }

    def save(self, path: files.FilePath) -> None:
        """Writes its file, whole or not at all."""
        data = self.to_dict()
        text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        files.write_text(path, text + "\n")

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Recording:
        """Reads the contents of a file. Raises `InvalidValueError` if they are damaged."""
        data = files.contents(data, FORMAT)
        try:
            ticks = int(data["ticks"])
            found = cls(
                float(data["rate"]),
                ticks,
                [Event.from_dict(event) for event in data["events"]],
                {name: _motion(track, ticks) for name, track in data["tracks"].items()},
                [_ride(ride, ticks) for ride in data["rides"]],
                {name: [int(tick) for tick in at] for name, at in data["jumps"].items()},
                [_load(load) for load in data["loads"]],
                [Problem(**problem) for problem in data["problems"]],
                [Approach(**approach) for approach in data.get("approaches", ())],
                {name: _segments(tracks) for name, tracks in data.get("poses", {}).items()},
                on_track={
                    name: [(int(first), int(last)) for first, last in spans]
                    for name, spans in data.get("on_track", {}).items()
                },
                carries=[_carry(carry, ticks) for carry in data.get("carries", ())],
                trains={name: _run(run, ticks) for name, run in data.get("trains", {}).items()},
            )
            # What can't be written again, such as a NaN or half a character, is damage too.
            rest = replace(found, tracks={}).to_dict()
            json.dumps([rest, *found.tracks], ensure_ascii=False, allow_nan=False).encode()
            if not found.rate > 0:
                raise ValueError("its rate isn't above 0")
            return found
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InvalidValueError(
                f"the recording is damaged ({type(error).__name__}: {error}); simulate it again"
            ) from error

    @classmethod
    def load(cls, path: files.FilePath) -> Recording:
        """Reads a file."""
        return cls.from_dict(files.read_json(path))


def _ride(ride: Mapping[str, Any], ticks: int) -> Ride:
    targets = {node: np.array(rows, float) for node, rows in ride["targets"].items()}
    found = Ride(**{**ride, "targets": targets})
    if not 0 <= found.first <= found.last < ticks:
        raise ValueError(f"a ride doesn't fit in the {ticks} ticks")
    return found


def _carry(carry: Mapping[str, Any], ticks: int) -> Carry:
    found = Carry(**{**carry, "poses": np.array(carry["poses"], float)})
    if found.poses.shape[1:] != (7,) or not 0 <= found.first <= found.last < ticks:
        raise ValueError(f"a carry doesn't have a pose for each of some of the {ticks} ticks")
    return found


def _run(run: Mapping[str, list[float]], ticks: int) -> TrainRun:
    found = TrainRun(np.array(run["distance"], float), np.array(run["speed"], float))
    if not found.distance.shape == found.speed.shape == (ticks,):
        raise ValueError(
            f"a train doesn't have a distance and a speed for each of the {ticks} ticks"
        )
    return found


def _segments(tracks: Mapping[str, Any]) -> dict[str, SegmentTrack]:
    return {segment: SegmentTrack.from_dict(track) for segment, track in tracks.items()}


def _load(load: Mapping[str, Any]) -> JointLoad:
    return JointLoad(**{**load, **{key: np.array(load[key], float) for key in ("force", "torque")}})


def _motion(track: Mapping[str, Any], ticks: int) -> Motion:
    def column(name: str, *width: int) -> Array:
        values = np.array(track[name], dtype=float)
        if values.shape != (ticks, *width) or not np.isfinite(values).all():
            raise ValueError(f"{name} doesn't have finite numbers for each of the {ticks} ticks")
        return values

    scale = column("scale") if "scale" in track else None
    return Motion(column("position", 3), column("rotation", 4), column("velocity", 3), scale)
