"""Recorded poses on a rig: for each bone that is held, a proxy with its pose and its weight."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core.recording.model import Recording
from ..blender.animation import write_curves
from ..reading.scenario import Reading
from ..scene.character_metrics import Rig
from . import links
from .bone_poses import bone_poses
from .own_motion import on_travelling_rig
from .proxies import Bags, new_proxy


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
        armature, frames, ticks = rig.item.obj, self._frames, self._ticks
        tracks = self._poses.get(name, {})
        tracks = {part: track for part, track in tracks.items() if track.ticks[0] <= ticks[-1]}
        local = {part: track.moves_at(ticks, self._factors) for part, track in tracks.items()}
        weights = {part: track.weights_at(ticks, self._times) for part, track in tracks.items()}
        had_animation = links.had_animation(armature)
        poses = bone_poses(self._characters[name], rig, local, weights)
        for bone, pose in on_travelling_rig(poses, rig, self._motions[name], self._moments).items():
            cuts = tracks[pose.segment].cuts_after(ticks)
            proxy = new_proxy(f"{name} {bone}")
            proxy.rotation_mode = "QUATERNION"
            proxy[links.WEIGHT] = 0.0
            proxy[links.HAD_ANIMATION] = had_animation
            proxy[links.SPACE] = "LOCAL" if pose.is_local else "POSE"
            bag = self._bags.of(proxy)
            write_curves(bag, f'["{links.WEIGHT}"]', frames, pose.weight(weights)[:, None], cuts)
            write_curves(bag, "rotation_quaternion", frames, pose.rotation[:, [3, 0, 1, 2]], cuts)
            yield links.Link(armature.pose.bones[bone], "COPY_ROTATION", proxy)
            if pose.location is not None:
                if pose.location.any():
                    write_curves(bag, "location", frames, pose.location, cuts)
                yield links.Link(armature.pose.bones[bone], "COPY_LOCATION", proxy)
