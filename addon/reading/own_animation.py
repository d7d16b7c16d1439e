"""A character's own pose through the scene, for its hands, its points and its ragdoll to go by."""

from __future__ import annotations

from collections.abc import Generator, Mapping

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.clips import BONE, Channel, Clip
from ...core.skeleton.limbs import JOINED_AT
from ...core.skeleton.pose import pelvis_of
from ..rigs.segments import NODE_OF
from ..scene.character_metrics import Rig
from ..scene.control import may_pose_itself
from ..scene.instances import ObjectInstance
from ..scene.matrices import are_sound
from ..scene.sampler import Followed
from . import paths
from .clip_sampling import channel_rows, rotations_of
from .movement import check_size
from .own_motion import OwnMotion
from .reader import SceneReader

_SEGMENTS = ("torso", *JOINED_AT)


def read_animations(
    reader: SceneReader,
    bones: Mapping[ObjectInstance, set[str]],
    motions: Mapping[ObjectInstance, OwnMotion],
) -> Generator[float, None, dict[ObjectInstance, Clip]]:
    """Returns the `animation` of each character that has a rig, with a channel for each of its `bones`."""
    rigs = {item: rig for item in bones if (rig := reader.rigs[item])}
    if not rigs:  # Rewinding is slow in a large scene.
        return {}
    watched, frames = paths.others_watch_the_frame(), reader.timeline.tick_frames()
    followed: dict[ObjectInstance, list[Followed]] = {}
    for item, rig in rigs.items():
        names = {*bones[item], *filter(None, map(rig.bone_of, _SEGMENTS))}
        followed[item] = [rig.item, *((rig.item, name) for name in sorted(names))]
    lively = [
        item
        for item, rig in rigs.items()
        if watched or item in motions or may_pose_itself(rig.item.obj)
    ]
    reader.rewind()
    first = {each: reader.sampler.matrices([each]) for group in followed.values() for each in group}
    moving = [each for item in lively for each in followed[item]]
    check_size(len(moving), len(frames))
    world = first | (yield from paths.follow(reader.sampler, moving, frames))
    clips = {}
    for item, rig in rigs.items():
        into = motions[item].rig_at(frames, rig) if item in motions else rig.to_character
        into = into @ np.linalg.pinv(np.nan_to_num(world[rig.item]))
        moves = {
            each[1]: into @ world[each] @ np.linalg.inv(rig.rest(each[1]))
            for each in followed[item]
            if isinstance(each, tuple)
        }
        if flat := [name for name, each in moves.items() if not are_sound(each)]:
            reader.warn(
                item,
                f'has the bone "{flat[0]}" scaled to zero, so its hands and points go by its rest '
                "pose; give that bone a scale",
            )
            continue
        character = reader.entities[item]
        assert isinstance(character, CharacterSettings)
        duration = (len(frames) - 1) / reader.timeline.rate if item in lively else 0.0
        clips[item] = _clip(character, rig, moves, bones[item], duration)
    return clips


def _clip(
    character: CharacterSettings,
    rig: Rig,
    moves: Mapping[str, Array],
    bones: set[str],
    duration: float,
) -> Clip:
    """Returns the clip that has these moves from rest, which are by bone and in the character's space."""
    rigid: dict[str | None, Array] = {None: np.eye(4)[None]}
    channels = []
    for segment in _SEGMENTS:
        above, node = JOINED_AT.get(segment, (None, ""))
        joint = np.array(character.node(node) if node else pelvis_of(character))
        bone = rig.bone_of(segment)
        rigid[segment] = _rigid(moves[bone], joint) if bone else rigid[above]
        channels.append(_channel(segment, rigid[above], rigid[segment], joint))
    for bone in sorted(bones):
        carrier = rig.segment_of(bone)
        origin = np.array(character.node(NODE_OF.get(carrier or "", "root")))
        own = _rigid(moves[bone], rig.rest(bone)[:3, 3])
        refines = carrier if bone in rig.posed_bones else None
        channels.append(_channel(BONE + bone, rigid[carrier], own, origin, refines))
    return Clip(duration=duration, channels=tuple(channels))


def _rigid(moves: Array, pivot: Array) -> Array:
    """Returns moves without their scale or shear, which take a point to where they did."""
    rigid = np.tile(np.eye(4), (len(moves), 1, 1))
    rigid[:, :3, :3] = arrays.to_matrix(rotations_of(moves))
    rigid[:, :3, 3] = (moves @ (*pivot, 1))[:, :3] - rigid[:, :3, :3] @ pivot
    return rigid


def _channel(
    key: str, above: Array, own: Array, joint: Array, refines: str | None = None
) -> Channel:
    local = np.linalg.inv(above) @ own
    shifts = (local @ (*joint, 1))[:, :3] - joint
    return Channel(key=key, moves=channel_rows(rotations_of(local), shifts), refines=refines)
