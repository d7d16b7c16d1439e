"""What an animator would notice in a rig's motion, as numbers."""

import math

import bpy
import numpy as np


def posed(rig, frame):
    bpy.context.scene.frame_set(frame)
    return rig.evaluated_get(bpy.context.evaluated_depsgraph_get())


def bone_matrices(rig, frames, names=None):
    """In the world, by each bone's name: an array with a matrix for each frame."""
    rows = {name: [] for name in names or rig.pose.bones.keys()}
    for frame in frames:
        shown = posed(rig, frame)
        for name, found in rows.items():
            found.append(np.array(shown.matrix_world @ shown.pose.bones[name].matrix))
    return {name: np.array(found) for name, found in rows.items()}


def widest_gap(rig, frames, below):
    """How far any bone under the one called `below` strays from its place on its parent."""
    matrices, gaps = bone_matrices(rig, frames), []
    for bone in rig.data.bones[below].children_recursive:
        rest = np.array(bone.parent.matrix_local.inverted() @ bone.matrix_local)
        apart = (matrices[bone.parent.name] @ rest - matrices[bone.name])[:, :3, 3]
        gaps.append(np.linalg.norm(apart, axis=1).max())
    return max(gaps)


def sharpest_turn(rig, frames, names=None):
    """The most degrees that any bone turns in the world, from one frame to the next."""
    cosines = []
    for matrices in bone_matrices(rig, frames, names).values():
        axes = matrices[:, :3, :3] / np.linalg.norm(matrices[:, :3, :3], axis=1, keepdims=True)
        cosines.append(((axes[:-1] * axes[1:]).sum(axis=(1, 2)).min() - 1) / 2)
    return math.degrees(math.acos(min(max(min(cosines), -1), 1)))
