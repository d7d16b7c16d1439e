"""Seated postures on a rig: for each bone that is held, a proxy with its pose and its weight."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import Pose, quat, vec
from ...core.recording.model import Motion, Recording, Ride
from ...core.scenario.bodies import TIME_SLACK
from ...core.scenario.characters import CharacterSettings
from ...core.skeleton.sitting import SkeletonPose, along_ride
from ..blender.animation import write_curves
from ..reading.scenario import Reading
from ..rigs.bindings import BoneBinding
from ..scene.character_metrics import Rig
from ..scene.matrices import as_array, decompose
from . import links
from .proxies import Bags, new_proxy

STAND_UP_TIME = 0.3


@dataclass(eq=False)
class _Clip:
    """One bone, at each frame."""

    moves: Array  # From rest, in the character's frame: position and rotation.
    weight: Array
    hold: Array
    placed: bool


def can_pose(rig: Rig) -> bool:
    """Every instance of a collection shows the same pose, and a linked rig takes no constraints."""
    return rig.item.instancer is None and bool(rig.item.obj.is_editable)


def bindings_in(rig: Rig, posture: SkeletonPose) -> list[BoneBinding]:
    return [
        hold for part, found in rig.bindings.items() if part in posture.segments for hold in found
    ]


def bone_matrices(rig: Rig, bone: str, moves: Array) -> Array:
    """In the armature's space, from a segment's moves: rows of a position and a rotation."""
    moved = np.tile(np.eye(4), (len(moves), 1, 1))
    moved[:, :3, :3], moved[:, :3, 3] = arrays.to_matrix(moves[:, 3:]), moves[:, :3]
    rest = as_array(rig.item.obj.data.bones[bone].matrix_local)
    return np.asarray(np.linalg.inv(rig.to_character) @ moved @ rig.to_character @ rest)


class Poser:
    def __init__(self, reading: Reading, recording: Recording) -> None:
        self._recording, timeline = recording, reading.timeline
        self._frames = timeline.frames() * timeline.remap
        self._times = timeline.time_of(timeline.frames())
        self._ticks = np.floor((self._times + TIME_SLACK) * recording.rate).astype(int)
        self._seats = {seat.name: seat for seat in reading.scenario.seats}
        self._bags = Bags()
        self._characters = {each.name: each for each in reading.scenario.characters}
        self._rides: dict[str, list[Ride]] = {}
        for ride in recording.rides:
            if ride.seat:
                self._rides.setdefault(ride.character, []).append(ride)

    def links_for(self, name: str, rig: Rig) -> Iterator[links.Link]:
        clips: dict[str, _Clip] = {}
        for ride in self._rides.get(name, ()):
            self._add_ride(clips, ride, rig)
        armature = rig.item.obj
        for bone, clip in clips.items():
            held = np.flatnonzero(clip.moves[:, 3:].any(axis=1))
            # Where it isn't held it keeps its nearest pose, so that there is nothing to blend toward.
            nearest = held[
                np.maximum(np.searchsorted(held, np.arange(len(clip.moves)), "right") - 1, 0)
            ]
            firsts, rows = arrays.runs(clip.moves[nearest])
            moves = clip.moves[nearest[firsts]]
            posed = bone_matrices(rig, bone, moves)
            rotation = arrays.continuous(decompose(posed, np.ones(3))[0][rows])
            proxy = new_proxy(f"{name} {bone}")
            proxy.rotation_mode, proxy[links.WEIGHT] = "QUATERNION", 0.0
            proxy[links.HAD_ANIMATION] = links.had_animation(armature)
            bag = self._bags.of(proxy)
            write_curves(bag, f'["{links.WEIGHT}"]', self._frames, clip.weight[:, None], clip.hold)
            write_curves(
                bag, "rotation_quaternion", self._frames, rotation[:, [3, 0, 1, 2]], clip.hold
            )
            yield links.Link(armature.pose.bones[bone], "COPY_ROTATION", proxy)
            if clip.placed:
                write_curves(bag, "location", self._frames, posed[rows, :3, 3], clip.hold)
                yield links.Link(armature.pose.bones[bone], "COPY_LOCATION", proxy)

    def _add_ride(self, clips: dict[str, _Clip], ride: Ride, rig: Rig) -> None:
        recording, times, ticks = self._recording, self._times, self._ticks
        track, character = recording.tracks[ride.character], self._characters[ride.character]
        start, end = ride.first / recording.rate, (ride.last + 1) / recording.rate
        rows = np.flatnonzero((ticks >= ride.first) & (times < end + STAND_UP_TIME))
        if not len(rows):
            return
        after = ticks[rows] > ride.last
        weight = (
            _smooth((np.minimum(times[rows], end) - start) / ride.ease)
            if ride.ease
            else np.ones(len(rows))
        )
        weight = weight * (1 - _smooth((times[rows] - end) / STAND_UP_TIME))
        scale = 1.0 if track.scale is None else float(track.scale[ride.first])
        moments = np.minimum(ticks[rows], ride.last) - ride.first
        postures, which = along_ride(character, self._seats[ride.seat or ""], scale, ride, moments)
        holds: dict[str, BoneBinding] = {hold.bone: hold for hold in bindings_in(rig, postures[0])}
        lag = _left_behind(track, ride, character, recording.rate) if after.any() else np.zeros(3)
        for bone, hold in holds.items():
            count = len(times)
            clip = clips.setdefault(
                bone,
                _Clip(np.zeros((count, 7)), np.zeros(count), np.zeros(count, bool), hold.placed),
            )
            moves = np.array(
                [
                    (*(pose := each.segments[hold.follows]).position, *pose.rotation)
                    for each in postures
                ]
            )
            clip.moves[rows] = moves[which]
            clip.moves[rows[after], :3] += lag
            # From one seat to another it stays seated.
            carried = clip.weight[rows[0]] if ride.ease else 0.0
            clip.weight[rows] = np.where(after, weight, np.maximum(weight, carried))
            clip.hold[max(rows[0] - 1, 0)] |= not ride.ease and rows[0] > 0
            clip.hold[rows[after][:1] - 1] = True


def _smooth(share: Array) -> Array:
    share = np.clip(share, 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def _left_behind(track: Motion, ride: Ride, character: CharacterSettings, rate: float) -> Array:
    """The capsule is put on its feet at once. Starting the hips from the seat makes that a rise."""
    assert track.scale is not None
    seated, standing = (
        Pose(vec(track.position[i]), quat(track.rotation[i])) for i in (ride.last, ride.last + 1)
    )
    hips = np.array(character.node("hips"))
    was = seated.point(vec(hips * track.scale[ride.last])) + track.velocity[ride.last] / rate
    lag = np.array(standing.inverse().point(vec(was))) / track.scale[ride.last + 1] - hips
    return np.asarray(lag if math.hypot(*lag) < 0.75 * character.height else np.zeros(3))
