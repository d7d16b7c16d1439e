"""A character's pose as what each bone of its rig is given. A bake and Play both use this.

A bone whose parent is held is given its turn in its own space, so that at any weight it stays on
that parent. Only the hips and loose controls are put in place in the armature's space.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.clips import BONE
from ...core.skeleton.limbs import JOINED_AT
from ...core.skeleton.pose import pelvis_of
from ..scene.character_metrics import Rig
from ..scene.matrices import decompose

Weights = Mapping[str, Array | float]

_ROUNDING = 2e-5  # The shear that single precision gives a rest matrix at the end of a chain.


class BonePose(NamedTuple):
    """What a bone is given, with a row for each moment, or one for all."""

    segment: str  # Whose weight it has.
    rotation: Array
    location: Array | None
    is_local: bool  # Whether those are in the bone's own space, and not the armature's.
    own_key: str | None = None  # A key of its own, which may hold it more than its segment does.

    def weight(self, weights: Weights) -> Array:
        """Returns how strongly the bone is held, given the weight of each key of the pose."""
        return np.maximum(weights[self.segment], weights[self.own_key or self.segment])


def bone_poses(
    character: CharacterSettings, rig: Rig, local: Mapping[str, Array], weights: Weights
) -> dict[str, BonePose]:
    """Returns the pose of each bone that is held, by its name.

    `local` is a `LocalPose` with rows of a position and a rotation, one for each moment or just
    one for all, and `weights` has the weight of each of its keys.
    """
    if not local:
        return {}
    turns, bones = _turns(local), rig.item.obj.data.bones
    held = {
        binding.bone: (segment, binding)
        for segment, bindings in rig.bindings.items()
        if segment in local
        for binding in bindings
    }
    to_armature, poses = arrays.inverted(rig.to_character), {}
    for name, (segment, binding) in held.items():
        bone, rest = bones[name], rig.rest(name)
        parent = held.get(bone.parent.name) if bone.parent else None
        if parent and bone.use_inherit_rotation and not binding.placed:
            above = arrays.inverse(turns[parent[1].follows])
            turn = _in_axes_of(rest, arrays.multiply(above, turns[binding.follows]))
            # Its own location keys would take it off the joint that the pose was solved for.
            location: Array | None = None if bone.use_connect else np.zeros((len(turn), 3))
            poses[name] = BonePose(segment, turn, location, is_local=True)
        else:
            posed = to_armature @ _move(character, local, binding.follows) @ rest
            location = posed[:, :3, 3] if binding.placed else None
            poses[name] = BonePose(segment, _rotations(posed), location, is_local=False)
    poses |= _finger_poses(rig, local)
    return poses | _own_poses(rig, local, weights, poses)


def _own_poses(
    rig: Rig, local: Mapping[str, Array], weights: Weights, given: Mapping[str, BonePose]
) -> dict[str, BonePose]:
    """Returns the poses of bones that have keys of their own, as a clip's do.

    Such a key takes over from what the bone's segment has `given` it, by its share of the weight.
    """
    poses = {}
    for key, rows in local.items():
        name = key.removeprefix(BONE)
        if name == key:
            continue
        rotation, pose = rows[:, 3:], given.get(name)
        if pose is None:
            location = None if rig.item.obj.data.bones[name].use_connect else rows[:, :3]
            poses[name] = BonePose(key, arrays.continuous(rotation), location, is_local=True)
        elif pose.is_local:
            pose = pose._replace(own_key=key)
            share = weights[key] / np.maximum(pose.weight(weights), 1e-9)
            rotation = arrays.blend(pose.rotation, rotation, np.reshape(share, (-1, 1)))
            poses[name] = pose._replace(rotation=arrays.continuous(rotation))
    return poses


def _finger_poses(rig: Rig, local: Mapping[str, Array]) -> dict[str, BonePose]:
    poses = {}
    for segment in (name for name in rig.hands if name in local):
        closed = 2 * np.arctan2(local[segment][:, 3], local[segment][:, 6])
        for name, axis, share in rig.hands[segment].knuckles:
            rest = rig.rest(name)[:3, :3]
            # In a mirrored rig the same turn goes the other way about its axis.
            own = arrays.normalised(np.linalg.solve(rest, axis)) * np.sign(np.linalg.det(rest))
            half = closed[:, None] * share / 2
            rotation = np.hstack([np.sin(half) * own, np.cos(half)])
            poses[name] = BonePose(segment, rotation, None, is_local=True)
    return poses


def _turns(local: Mapping[str, Array]) -> dict[str, Array]:
    """Returns each segment's rotations from rest, in the character's space."""
    turns = {"torso": local["torso"][:, 3:]}
    for segment, (parent, _) in JOINED_AT.items():
        turns[segment] = turns[parent]
        if segment in local:
            turns[segment] = arrays.multiply(turns[parent], local[segment][:, 3:])
    return turns


def _in_axes_of(rest: Array, turns: Array) -> Array:
    """Returns rotations in the character's space as rotations of a bone with this rest matrix."""
    axes = rest[:3, :3] / np.cbrt(arrays.volumes(rest))  # Signed, since a mirror reverses a turn.
    if np.abs(axes.T @ axes - np.eye(3)).max() > _ROUNDING:
        return _rotations(arrays.inverted(rest)[:3, :3] @ arrays.to_matrix(turns) @ rest[:3, :3])
    own = arrays.normalised(np.hstack([turns[:, :3] @ axes, turns[:, 3:]]))
    return arrays.continuous(-own if own[0, 3] < 0 else own)


def _move(character: CharacterSettings, local: Mapping[str, Array], segment: str) -> Array:
    """Returns a segment's moves from rest, as matrices in the character's space."""
    if segment == "torso":
        return _about(np.array(pelvis_of(character)), local["torso"])
    parent, node = JOINED_AT[segment]
    above = _move(character, local, parent)
    if segment not in local:
        return above
    return np.asarray(above @ _about(np.array(character.node(node)), local[segment]))


def _about(joint: Array, rows: Array) -> Array:
    matrices = np.tile(np.eye(4), (len(rows), 1, 1))
    matrices[:, :3, :3] = arrays.to_matrix(rows[:, 3:])
    matrices[:, :3, 3] = joint + rows[:, :3] - matrices[:, :3, :3] @ joint
    return matrices


def _rotations(matrices: Array) -> Array:
    return arrays.continuous(decompose(matrices, np.ones(3), shear=_ROUNDING)[0])
