"""Recorded poses on a rig: for each bone that is held, a proxy with its pose and its weight."""

from __future__ import annotations

from collections.abc import Container, Iterator

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.recording.model import Recording
from ...core.recording.poses import SegmentTrack
from ..blender.animation import write_curves
from ..reading.scenario import Reading
from ..rigs.bindings import BoneBinding
from ..scene.character_metrics import Rig
from ..scene.matrices import as_array, decompose
from . import links
from .proxies import Bags, new_proxy


def can_pose(rig: Rig) -> bool:
    """Every instance of a collection shows the same pose, and a linked rig takes no constraints."""
    return rig.item.instancer is None and bool(rig.item.obj.is_editable)


def bindings_in(rig: Rig, segments: Container[str]) -> dict[str, tuple[str, BoneBinding]]:
    """Returns each bone that is held along with those segments: whose weight it has, and its binding."""
    held = [segment for segment in rig.bindings if segment in segments]
    return {each.bone: (segment, each) for segment in held for each in rig.bindings[segment]}


def bone_matrices(rig: Rig, bone: str, moves: Array) -> Array:
    """In the armature's space, from a segment's moves: rows of a position and a rotation."""
    moved = np.tile(np.eye(4), (len(moves), 1, 1))
    moved[:, :3, :3], moved[:, :3, 3] = arrays.to_matrix(moves[:, 3:]), moves[:, :3]
    rest = as_array(rig.item.obj.data.bones[bone].matrix_local)
    return np.asarray(np.linalg.inv(rig.to_character) @ moved @ rig.to_character @ rest)


class Poser:
    """Keys a recording's poses on the timeline."""

    def __init__(self, reading: Reading, recording: Recording) -> None:
        timeline = reading.timeline
        self._poses = recording.poses
        self._frames = timeline.frames() * timeline.remap
        self._times = timeline.time_of(timeline.frames())
        self._ticks = recording.ticks_at(self._times)
        self._bags = Bags()

    def links_for(self, name: str, rig: Rig) -> Iterator[links.Link]:
        """Makes a keyed proxy for each of a character's held bones, and yields the links to them."""
        tracks, armature, frames = self._poses.get(name, {}), rig.item.obj, self._frames
        shown = {part for part, track in tracks.items() if track.ticks[0] <= self._ticks[-1]}
        weights = {part: tracks[part].weights_at(self._ticks, self._times) for part in shown}
        for bone, (segment, binding) in bindings_in(rig, shown).items():
            location, rotation = self._bone_path(rig, bone, tracks[binding.follows])
            cuts = tracks[segment].cuts_after(self._ticks)
            proxy = new_proxy(f"{name} {bone}")
            proxy.rotation_mode = "QUATERNION"
            proxy[links.WEIGHT] = 0.0
            proxy[links.HAD_ANIMATION] = links.had_animation(armature)
            bag = self._bags.of(proxy)
            write_curves(bag, f'["{links.WEIGHT}"]', frames, weights[segment][:, None], cuts)
            write_curves(bag, "rotation_quaternion", frames, rotation[:, [3, 0, 1, 2]], cuts)
            yield links.Link(armature.pose.bones[bone], "COPY_ROTATION", proxy)
            if binding.placed:
                write_curves(bag, "location", frames, location, cuts)
                yield links.Link(armature.pose.bones[bone], "COPY_LOCATION", proxy)

    def _bone_path(self, rig: Rig, bone: str, track: SegmentTrack) -> tuple[Array, Array]:
        """Returns a bone's location and rotation in the armature's space, at each frame."""
        keys = track.keys_at(self._ticks)
        # Until it is held it has its first pose, so that there is nothing to blend from.
        used, rows = np.unique(np.maximum(keys, keys[keys >= 0][0]), return_inverse=True)
        posed = bone_matrices(rig, bone, track.moves[used])
        return posed[rows, :3, 3], arrays.continuous(decompose(posed, np.ones(3))[0][rows])
