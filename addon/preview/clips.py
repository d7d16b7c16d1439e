"""A recording as keyed proxies, for the objects that it moves."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from bpy.types import ActionChannelbag
from mathutils import Matrix

from ...core.math import keyframes
from ...core.math.arrays import Array
from ...core.math.transform import Pose
from ...core.recording.model import Recording
from ...core.recording.playback import Playback, Samples, car_poses
from ...core.scenario.bodies import TIME_SLACK
from ..blender.animation import write_curves
from ..reading.own_motion import OwnMotion
from ..reading.scenario import Actor, Reading
from ..scene.control import is_simulated
from . import crowd
from .links import HAD_ANIMATION, WEIGHT, Link, had_animation
from .own_motion import under_its_rig, with_exact_track
from .proxies import Bags, new_proxy

# How far (m) a free body's keys may stray, so that a resting body's shiver needs none.
_SLACK = 1e-4


class _Channel(NamedTuple):
    """A property's value on each frame, and how far its keys may stray from that."""

    path: str
    values: Array
    tolerance: float

    def changes(self) -> bool:
        return bool((np.abs(self.values - self.values[0]) > self.tolerance).any())


class _Grid(NamedTuple):
    """The frames that get keys, and the recording at those times."""

    frames: Array
    playback: Playback


class _Turning(NamedTuple):
    """The rotations of one of a crowd, which have yet to be put in its own rotation mode."""

    bag: ActionChannelbag
    samples: Samples
    tolerance: float


class Clips:
    """Writes the keys of actors' motion, a batch at a time: `begin`, `link_for` each, then `flush`."""

    def __init__(self, reading: Reading, recording: Recording) -> None:
        timeline = reading.timeline
        self._reading = reading
        self._recording = recording
        # Riders and what they ride get a key at every tick too, so that they agree under motion blur.
        self._fine = {ride.body for ride in recording.rides}
        self._fine |= {body.parent for body in reading.scenario.bodies if body.parent}
        self._fine |= {car for train in reading.scenario.trains for car in train.cars}
        self._fine |= {character.name for character in reading.scenario.characters}
        self._coarse, self._dense = (
            _Grid(frames * timeline.remap, Playback(recording, timeline.time_of(frames)))
            for frames in (timeline.frames(), timeline.frames_and_ticks())
        )
        # Each with its bag and its holds.
        self._waiting: list[tuple[ActionChannelbag, _Channel, Array]] = []
        self._turning: dict[str, list[_Turning]] = {}  # By rotation mode.
        self._sampled: dict[str, Samples] = {}
        self._bags = Bags()
        moving = sum(is_simulated(actor.item) for actor in reading.actors.values())
        frames = self._coarse.frames
        self._crowd = crowd.CrowdActions(frames) if crowd.is_crowd(moving, frames) else None
        self._destroyed = self._dense.playback.destroyed
        # For each body that is handed to the simulation: whether it has been, at each of the dense frames.
        times = timeline.time_of(timeline.frames_and_ticks())
        handed = (event for event in recording.events if event.type == "make_dynamic")
        self._freed = {event.subject: times >= event.time - TIME_SLACK for event in handed}
        self._exact = {**reading.exact, **car_poses(reading.scenario, recording, times)}
        for name in self._freed.keys() & self._exact.keys():
            free, simulated = self._freed[name][:, None], self._dense.playback.sample(name, {})
            position, rotation = self._exact[name]
            self._exact[name] = (
                np.where(free, simulated.position, position),
                np.where(free, simulated.rotation, rotation),
            )
        scenario = reading.scenario
        self._start = {each.name: each for each in (*scenario.bodies, *scenario.characters)}

    def begin(self, actors: Mapping[str, Actor]) -> None:
        """Samples a batch's loose bodies, all at once."""
        simulated = (name for name, actor in actors.items() if is_simulated(actor.item))
        loose = (name for name in simulated if name not in self._fine)
        self._sampled = self._coarse.playback.sample_free(loose)

    def link_for(self, name: str, actor: Actor) -> Link | None:
        """Writes an actor's keys, and returns the constraint that it needs to follow them, if any."""
        item = actor.item
        # Hiding a destroyed parent would hide this too, unless it has keys of its own.
        orphaned = not item.instancer and any(a.name in self._destroyed for a in item.ancestors())
        if name in self._freed:
            return self.link_along(actor, self.dense_samples(name))
        if not (is_simulated(item) or orphaned or name in self._destroyed):
            return None
        if actor.motion:
            return self._animated(actor, actor.motion)
        dense = name in self._fine or not is_simulated(item)
        frames, playback = self._dense if dense else self._coarse
        if is_simulated(item):
            exact = self._exact if name in self._fine else {}
            samples = self._sampled.get(name) or playback.sample(name, exact)
            return self._follower(actor, frames, samples)
        if orphaned:
            samples = self._still(self._start[name].pose, playback, name, len(frames))
            return self._follower(actor, frames, samples)
        proxy = new_proxy(name)
        scale = np.repeat(playback.exists(name)[:, None], 3, axis=1)
        write_curves(self._bags.of(proxy), "scale", frames, scale, playback.holds(name))
        return Link(item.outermost.obj, "COPY_SCALE", proxy)

    def dense_samples(self, name: str) -> Samples:
        """Returns where something is at every frame and tick."""
        return self._dense.playback.sample(name, self._exact)

    def link_along(self, actor: Actor, samples: Samples) -> Link:
        """Returns a link that follows such samples. A keyed body is left alone until it is handed over."""
        link = self._follower(actor, self._dense.frames, samples)
        if (
            (freed := self._freed.get(actor.item.name)) is not None
            and actor.item.may_move()
            and not actor.item.train
        ):
            self._hold_when(link, freed | (samples.scale == 0))
        return link

    def _hold_when(self, link: Link, held: Array) -> None:
        if not held.all():
            link.target[WEIGHT] = float(held[0])
            link.target[HAD_ANIMATION] = had_animation(link.owner.id_data)
            bag, steps = self._bags.of(link.target), np.ones(len(held), bool)
            write_curves(bag, f'["{WEIGHT}"]', self._dense.frames, held[:, None], steps)

    def _animated(self, actor: Actor, motion: OwnMotion) -> Link | None:
        """Returns a link that holds a character only where its own animation doesn't put it right."""
        name, timeline = actor.item.name, self._reading.timeline
        frames, (key_frames, playback) = timeline.frames_and_ticks(), self._dense
        ticks = self._recording.ticks_at(timeline.time_of(frames))
        on_track = self._recording.is_on_track(name, ticks)
        orphaned = any(each.name in self._destroyed for each in actor.item.ancestors())
        held = ~on_track | (orphaned or not motion.is_shown)
        if not held.any():
            return None
        samples = with_exact_track(playback.sample(name, self._exact), motion, frames, on_track)
        link = self._follower(actor, key_frames, under_its_rig(samples, motion, frames))
        self._hold_when(link, held)
        return link

    def _still(self, pose: Pose, playback: Playback, name: str, count: int) -> Samples:
        if name in self._recording.tracks:
            return playback.sample(name, self._exact)
        position, rotation = (np.tile(part, (count, 1)) for part in pose)
        return Samples(position, rotation, playback.exists(name) * 1.0, playback.holds(name))

    def _follower(self, actor: Actor, frames: Array, samples: Samples) -> Link:
        name, owner = actor.item.name, actor.item.outermost.obj
        unit = self._reading.unit
        scale = np.diagonal(actor.offset)[:3]
        # Shear, and the way from a character's feet to its origin, fit only in a parent inverse.
        offset = np.abs(actor.offset - np.diag([*scale, 1])).max() > 1e-6 * np.abs(scale).min()
        size = max(*(side * unit for side in actor.item.obj.dimensions), 1.0)
        # What is ridden keeps every key, or its rider would slip on it.
        slack = _SLACK if frames is self._coarse.frames else 0.0
        place = _Channel("location", samples.position / unit, slack / unit)
        quaternions = samples.rotation[:, [3, 0, 1, 2]]
        rotation = _Channel("rotation_quaternion", quaternions, slack / size)
        stretch = _Channel("scale", samples.scale[:, None] * (np.ones(3) if offset else scale), 0.0)
        channels = place, rotation, stretch
        can_join = slack and not offset and crowd.can_join(owner)
        if self._crowd and can_join and any(each.changes() for each in channels):
            action, bag = self._crowd.new_action(name)
            is_scaled = (stretch.values != 1).any()
            self._write(bag, [place, stretch] if is_scaled else [place], frames, samples.hold)
            turning = _Turning(bag, samples, rotation.tolerance)
            self._turning.setdefault(owner.rotation_mode, []).append(turning)
            return Link(owner, "ACTION", self._crowd.clock, action)
        proxy = target = new_proxy(name)
        proxy.rotation_mode = "QUATERNION"
        if offset:
            target = new_proxy(name + " Offset")
            target.parent, target.matrix_parent_inverse = proxy, Matrix(actor.offset.tolist())
        for channel in channels:
            setattr(proxy, channel.path, channel.values[0])
        if moving := [channel for channel in channels if channel.changes()]:
            self._write(self._bags.of(proxy), moving, frames, samples.hold)
        return Link(owner, "COPY_TRANSFORMS", target)

    def _write(
        self, bag: ActionChannelbag, channels: list[_Channel], frames: Array, hold: Array
    ) -> None:
        for channel in channels:
            if channel.tolerance:
                self._waiting.append((bag, channel, hold))
            else:
                write_curves(bag, channel.path, frames, channel.values, hold)

    def flush(self) -> None:
        """Writes the curves that have been waiting, since many are thinned as fast as one."""
        for mode, bodies in self._turning.items():
            rotations = np.array([each.samples.rotation for each in bodies])
            for path, rows in crowd.rotation_channels(mode, rotations).items():
                for (bag, samples, tolerance), values in zip(bodies, rows, strict=True):
                    self._waiting.append((bag, _Channel(path, values, tolerance), samples.hold))
        waiting, self._waiting, self._turning = self._waiting, [], {}
        frames = self._coarse.frames
        if not waiting:
            return
        _, channels, holds = zip(*waiting, strict=True)
        widths = [each.values.shape[1] for each in channels]
        needed = keyframes.bending(
            frames,
            np.hstack([each.values for each in channels]),
            np.repeat(holds, widths, axis=0).T,
            np.repeat([each.tolerance for each in channels], widths),
        )
        parts = np.split(needed, np.cumsum(widths)[:-1], axis=1)
        for (bag, channel, hold), own in zip(waiting, parts, strict=True):
            write_curves(bag, channel.path, frames, channel.values, hold, own)
