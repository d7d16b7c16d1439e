"""Recorded poses on a rig: for each bone that is held, a proxy with its pose.

Each keyed proxy, curve and driver is evaluated on every frame, so nothing is keyed that stays the same.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from bpy.types import Object, PoseBone

from ...core.math.arrays import Array
from ...core.recording.model import Recording
from ...core.recording.poses import SegmentTrack
from ..blender.animation import all_curves, write_curves
from ..blender.preview_parts import is_ours
from ..reading.paths import others_watch_the_frame
from ..reading.scenario import Reading
from ..scene.character_metrics import Rig
from . import links
from .bone_poses import bone_poses
from .own_motion import on_travelling_rig
from .proxies import Bags, new_proxy

_STILL = 1e-7  # A change that single precision can hardly hold.


class Poser:
    """Keys a recording's poses on the timeline."""

    def __init__(self, reading: Reading, recording: Recording) -> None:
        timeline = reading.timeline
        self._characters = {each.name: each for each in reading.scenario.characters}
        self._poses = recording.poses
        self._motions = {name: actor.motion for name, actor in reading.actors.items()}
        # A travelling rig's object is moved against it at every tick, and its hips have to agree.
        travels = any(motion and motion.has_travel for motion in self._motions.values())
        self._moments = timeline.frames_and_ticks() if travels else timeline.frames()
        self._frames = self._moments * timeline.remap
        self._times = timeline.time_of(self._moments)
        self._ticks = recording.ticks_at(self._times)
        self._factors = np.clip(self._times * recording.rate - self._ticks, 0, 1)
        self._bags = Bags()

    def links_for(self, name: str, rig: Rig) -> Iterator[links.Link]:
        """Makes a keyed proxy for each of a character's held bones, and yields the links to them."""
        armature, ticks = rig.item.obj, self._ticks
        tracks = self._poses.get(name, {})
        tracks = {part: track for part, track in tracks.items() if track.ticks[0] <= ticks[-1]}
        local = {part: self._moves(track) for part, track in tracks.items()}
        weights = {part: track.weights_at(ticks, self._times) for part, track in tracks.items()}
        had_animation = links.had_animation(armature)
        poses = bone_poses(self._characters[name], rig, local, weights)
        cuts = {part: track.cuts_after(ticks) for part, track in tracks.items()}
        holders: dict[bytes, Object | None] = {}
        paths = {curve.data_path for curve in all_curves(armature)}
        for bone, pose in on_travelling_rig(poses, rig, self._motions[name], self._moments).items():
            posed, steps = armature.pose.bones[bone], cuts[pose.segment]
            weight = pose.weight(weights)
            if (key := weight.tobytes() + steps.tobytes()) not in holders:
                holders[key] = self._weight_holder(f"{name} {bone} Weight", weight, steps)
            proxy = new_proxy(f"{name} {bone}")
            proxy.parent, proxy.rotation_mode = holders[key], "QUATERNION"
            proxy[links.HAD_ANIMATION] = had_animation
            proxy[links.SPACE] = "LOCAL" if pose.is_local else "POSE"
            self._write(proxy, "rotation_quaternion", pose.rotation[:, [3, 0, 1, 2]], steps)
            yield links.Link(posed, "COPY_ROTATION", proxy)
            if pose.location is None:
                continue
            if not pose.is_local or pose.location.any() or _may_shift(posed, paths):
                self._write(proxy, "location", pose.location, steps)
                yield links.Link(posed, "COPY_LOCATION", proxy)

    def _moves(self, track: SegmentTrack) -> Array:
        """Returns a segment's move at each moment, or in one row if it has only one."""
        return track.moves if len(track.ticks) == 1 else track.moves_at(self._ticks, self._factors)

    def _weight_holder(self, name: str, weight: Array, steps: Array) -> Object | None:
        if (weight == 1).all():
            return None
        holder = new_proxy(name)
        holder[links.WEIGHT] = 0.0
        path = f'["{links.WEIGHT}"]'
        write_curves(self._bags.of(holder), path, self._frames, weight[:, None], steps)
        return holder

    def _write(self, proxy: Object, path: str, values: Array, steps: Array) -> None:
        setattr(proxy, path, values[0])
        if np.ptp(values, axis=0).max() > _STILL * max(np.abs(values[0]).max(), 1):
            write_curves(self._bags.of(proxy), path, self._frames, values, steps)


def _may_shift(bone: PoseBone, animated: set[str]) -> bool:
    """Returns whether anything of the artist's could take a bone off its joint."""
    return (
        any(bone.location[:])
        or bone.path_from_id("location") in animated
        or not all(map(is_ours, bone.constraints))
        or others_watch_the_frame()
    )
