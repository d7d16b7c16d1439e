"""Writes a live world's state into a recording, tick by tick."""

from __future__ import annotations

import dataclasses

import numpy as np

from ..physics.rigid_body import RigidBody
from ..recording.model import Approach, Carry, Motion, Recording, Ride, TrainRun
from ..recording.poses import PoseLog
from .characters.attachment import Attachment
from .characters.character import Character
from .entities.entity import Entity
from .joints.load_log import LoadLog
from .sockets.pairing import Pair
from .world import World


class Recorder:
    def __init__(self, world: World, ticks: int) -> None:
        self._world = world
        self._ticks = ticks
        self._bodies = [body for body in world.bodies if body.motion != "static"]
        self._rows = np.array([body.rigid_body.index for body in self._bodies], dtype=int)
        self._characters = world.characters
        self._body_states = np.empty((ticks, len(self._bodies), 10))
        self._character_states = np.empty((ticks, len(self._characters), 11))
        self._trains = world.trains
        self._train_states = np.empty((ticks, len(self._trains), 2))
        self._poses = {character.name: PoseLog() for character in self._characters}
        self._rides: list[Ride] = []
        # For each rider: its attachment, its place in `_rides`, and its nodes' targets so far.
        self._open: dict[str, tuple[Attachment, int, dict[str, list[tuple[float, ...]]]]] = {}
        self._loads = LoadLog(world.joints)
        self._approaches = _ApproachLog()
        self._carries = _CarryLog()
        self._on_track: dict[str, list[tuple[int, int]]] = {
            character.name: [] for character in self._characters if character.settings.track
        }

    def __getstate__(self) -> dict[str, object]:
        """Leaves the tracks out of a checkpoint. `resume` takes them from a run that has ended."""
        return {
            **vars(self),
            **dict.fromkeys(("_body_states", "_character_states", "_train_states")),
        }

    def resume(self, ended: Recorder) -> None:
        """Takes the tracks from a finished run, after this recorder has come from one of its checkpoints."""
        self._body_states = ended._body_states.copy()
        self._character_states = ended._character_states.copy()
        self._train_states = ended._train_states.copy()

    def record(self) -> None:
        """Notes the world's state. Call it once for each tick, after that tick's cues."""
        tick = self._world.tick
        self._loads.record(tick)
        self._approaches.record(tick, self._world.candidate_pairs())
        self._carries.record(tick, self._world.carried())
        if self._bodies:
            self._body_states[tick] = self._world.context.motion_of(self._rows)
        for column, train in enumerate(self._trains):
            self._train_states[tick, column] = train.progress.distance, train.speed
        states: list[float] = []
        for character in self._characters:
            ((position, rotation), velocity, scale), keys = character.end_tick()
            states += *position, *rotation, *velocity, scale
            name = character.name
            self._poses[name].record(tick, keys)
            self._follow_ride(character, name, tick)
            if character.is_on_track and character.is_valid and not character.is_resuming:
                spans = self._on_track[name]
                first = spans.pop()[0] if spans and spans[-1][1] == tick - 1 else tick
                spans.append((first, tick))
        self._character_states[tick].flat = states

    def _follow_ride(self, character: Character, name: str, tick: int) -> None:
        attachment, current = character.attachment, self._open.get(name)
        if current and current[0] is not attachment:
            self._close(name, tick - 1)
        if attachment is None:
            return
        if name not in self._open:
            seat = character.seat
            self._open[name] = attachment, len(self._rides), {}
            names = name, attachment.body.name, seat.name if seat else None
            self._rides.append(Ride(*names, tick, tick, attachment.ease))
        if attachment.passage and attachment.passage.duration < 0:
            index = self._open[name][1]
            ride = self._rides[index]
            self._rides[index] = dataclasses.replace(ride, leaving=ride.leaving + 1)
        if attachment.sitting and attachment.sitting.targets:
            rows = self._open[name][2]
            for node, (position, rotation) in attachment.sitting.targets.items():
                rows.setdefault(node, []).append((*position, *(rotation or ())))

    def _close(self, name: str, last: int) -> None:
        _, index, rows = self._open.pop(name)
        targets = {node: np.array(values) for node, values in rows.items()}
        self._rides[index] = dataclasses.replace(self._rides[index], last=last, targets=targets)

    def finish(self) -> Recording:
        """Returns the recording, once the last tick has been noted."""
        for name in list(self._open):
            self._close(name, self._ticks - 1)
        tracks = {}
        for column, body in enumerate(self._bodies):
            tracks[body.name] = Motion(*np.hsplit(self._body_states[:, column], [3, 7]))
        for column, character in enumerate(self._characters):
            state = self._character_states[:, column]
            position, rotation, velocity = np.hsplit(state[:, :10], [3, 7])
            tracks[character.name] = Motion(position, rotation, velocity, state[:, 10])
        world = self._world
        return Recording(
            world.settings.rate,
            self._ticks,
            world.events,
            tracks,
            self._rides,
            world.context.teleports,
            self._loads.finish(self._ticks),
            world.problems,
            self._approaches.finish(self._ticks),
            {name: found for name, log in self._poses.items() if (found := log.finish())},
            on_track=self._on_track,
            carries=self._carries.finish(),
            trains={
                train.name: TrainRun(*self._train_states[:, column].T)
                for column, train in enumerate(self._trains)
            },
        )


class _CarryLog:
    def __init__(self) -> None:
        self._open: dict[tuple[RigidBody, Entity], list[tuple[float, ...]]] = {}
        self._all: list[tuple[str, str, int, list[tuple[float, ...]]]] = []

    def record(self, tick: int, carried: dict[RigidBody, Entity]) -> None:
        pairs = carried.items()
        for body, holder in pairs:
            if (body, holder) not in self._open:
                self._open[body, holder] = []
                self._all.append((body.name, holder.name, tick, self._open[body, holder]))
        for (body, holder), rows in list(self._open.items()):
            position, rotation = holder.transform.inverse() @ body.pose
            rows.append((*position, *rotation))
            if (body, holder) not in pairs:  # The tick at which it is let go is its last.
                del self._open[body, holder]

    def finish(self) -> list[Carry]:
        return [
            Carry(body, holder, first, np.array(rows)) for body, holder, first, rows in self._all
        ]


class _ApproachLog:
    def __init__(self) -> None:
        self._since: dict[Pair, int] = {}
        self._done: list[Approach] = []

    def record(self, tick: int, taken: dict[Pair, None]) -> None:
        if taken.keys() != self._since.keys():
            self._end([pair for pair in self._since if pair not in taken], tick)
            for pair in taken:
                self._since.setdefault(pair, tick)

    def _end(self, pairs: list[Pair], tick: int) -> None:
        for pair in pairs:
            names = pair.male.name, pair.female.name
            self._done.append(Approach(*names, self._since.pop(pair), tick - 1, pair.attracts))

    def finish(self, ticks: int) -> list[Approach]:
        self._end(list(self._since), ticks)
        return self._done
