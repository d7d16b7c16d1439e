"""The reader of characters, and of the nodes that are animated by hand."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.track import Track
from ...core.skeleton.limbs import LIMBS
from ..scene.character_metrics import Rig, character_settings, measure
from ..scene.instances import ObjectInstance
from ..scene.matrices import check_matrices, decompose, world_to_local
from .clips import actions_of, read_clips
from .own_pose import posed_parts
from .reader import SceneReader

_ROLES = {"hips": "hips", "chest": "chest", "head": "head"}
_ROLES |= {
    node: role for limb in LIMBS for node, role in zip(limb.nodes, limb.segments, strict=True)
}


def read_character(reader: SceneReader, item: ObjectInstance) -> CharacterSettings:
    """Returns a character's settings, with no tracks, and notes its rig."""
    metrics = measure(item, reader.sampler, reader.geometry, reader.unit)
    reader.rigs[item] = metrics.rig
    character = character_settings(item, metrics)
    if metrics.rig:
        character = replace(character, posed=posed_parts(metrics.rig))
    if actions := actions_of(item.settings.clips):
        clips, warnings = read_clips(actions, character, metrics.rig, reader.timeline)
        for warning in warnings:
            reader.warn(item, warning)
        character = character.merged(character, {"clips": clips})
    return character


def tracked_bones(
    character: CharacterSettings, rig: Rig, required: Collection[str]
) -> dict[str, str]:
    """Returns the bone of each node that the character tracks and some seat requires."""
    wanted = (node for node in character.tracked if node in required)
    return {node: rig.roles[_ROLES[node]] for node in wanted if _ROLES[node] in rig.roles}


def node_track(
    reader: SceneReader, character: CharacterSettings, rig: Rig, node: str, bone_matrices: Array
) -> Track:
    """Returns a node's track from its bone's world matrix at each tick, with the character kept still."""
    rest = rig.rest(rig.roles[_ROLES[node]])
    moved = world_to_local(character.pose, reader.unit) @ bone_matrices @ np.linalg.inv(rest)
    check_matrices(rig.item, moved)
    return Track(
        times=np.arange(len(moved)) / reader.timeline.rate,
        positions=(moved @ (*character.node(node), 1))[:, :3],
        rotations=arrays.continuous(decompose(moved, np.ones(3))[0]),
    )
