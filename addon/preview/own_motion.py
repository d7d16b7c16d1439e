"""Showing a character that has animation of its own: when the preview holds it, and where."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.recording.playback import Samples
from ..reading.own_motion import OwnMotion
from ..scene.character_metrics import Rig
from ..scene.matrices import decompose
from .bone_poses import BonePose


def with_exact_track(samples: Samples, motion: OwnMotion, frames: Array, on: Array) -> Samples:
    """Returns samples that are just where its animation is, even between ticks, while it is `on` it."""
    rows = motion.rows_at(frames)
    position = np.where(on[:, None], motion.feet[0][rows], samples.position)
    rotation = np.where(on[:, None], motion.feet[1][rows], samples.rotation)
    return replace(samples, position=position, rotation=arrays.continuous(rotation))


def under_its_rig(samples: Samples, motion: OwnMotion, frames: Array) -> Samples:
    """Returns where a character's object has to be, for its travelling rig's feet to be at `samples`."""
    back = np.linalg.inv(motion.cancelled_at(frames))
    shift = arrays.rotate(samples.rotation, back[:, :3, 3] * samples.scale[:, None])
    rotation = arrays.multiply(samples.rotation, decompose(back, np.ones(3))[0])
    return replace(samples, position=samples.position + shift, rotation=arrays.continuous(rotation))


def on_travelling_rig(
    poses: dict[str, BonePose], rig: Rig, motion: OwnMotion | None, frames: Array
) -> dict[str, BonePose]:
    """Returns the poses, with those in the armature's space moved to where its feet have got to."""
    if motion is None or not motion.has_travel:
        return poses
    moves = np.linalg.inv(motion.rig_at(frames, rig)) @ rig.to_character
    turns = decompose(moves, np.ones(3))[0]

    def moved(pose: BonePose) -> BonePose:
        location = pose.location
        if location is not None:
            location = np.einsum("nij,nj->ni", moves[:, :3, :3], location) + moves[:, :3, 3]
        rotation = arrays.continuous(arrays.multiply(turns, pose.rotation))
        return pose._replace(rotation=rotation, location=location)

    return {bone: pose if pose.is_local else moved(pose) for bone, pose in poses.items()}
