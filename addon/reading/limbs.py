"""What a character's limbs are: which of them can bend, and what each collides as when it is limp."""

from __future__ import annotations

import itertools
from collections import defaultdict
from dataclasses import replace

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.scenario.bodies import Point
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.clips import SEGMENTS
from ...core.scenario.cues import Cue
from ...core.scenario.grabs import GrabberSettings
from ...core.scenario.kinds import Kind
from ...core.scenario.seats import SeatSettings
from ...core.scenario.shapes import Capsule, Hull, Shape, principal_extents
from ...core.skeleton.limbs import TRUNK
from ..rigs.segments import NODE_OF
from ..scene.character_metrics import Rig
from ..scene.instances import ObjectInstance
from ..scene.matrices import world_to_local
from .reader import SceneReader

_DIRECTIONS = arrays.normalised(
    np.array([way for way in itertools.product((-2, -1, 0, 1, 2), repeat=3) if 2 in np.abs(way)])
)
# As factors of the height. A hand's flesh is this near its wrist, unlike a sword that hangs from it.
_HAND, _THINNEST = 0.13, 0.015


def add_limbs(reader: SceneReader, cues: list[Cue]) -> dict[ObjectInstance, set[str]]:
    """Describes the limbs of those who have hands or points, or may go limp.

    Returns those characters, with the bones that their points hang from.
    """
    entities = reader.entities.values()
    limits = {seat.name for seat in entities if isinstance(seat, SeatSettings) and seat.max_g}
    limp = {cue.subject for cue in cues if cue.do == "ragdoll"}
    # Any rider may be carried by one who goes limp, or get into any seat that is near.
    anyone = limits or (
        limp and any(item.character() for item in reader.snapshot.of_kind(Kind.SEAT))
    )
    bones: dict[str | None, set[str]] = {}
    for each in entities:
        if isinstance(each, Point):
            bones.setdefault(each.body, set()).update(filter(None, [each.bone]))
        elif isinstance(each, GrabberSettings) and each.is_hand:
            bones.setdefault(each.parent, set())
    found = {}
    for item, character in reader.characters().items():
        rig, may_go_limp = reader.rigs[item], anyone or item.name in limp
        if may_go_limp or (item.name in bones and rig and rig.roles):
            character = replace(character, unbending=_unbending(rig))
        if may_go_limp:
            character = replace(character, ragdoll_shapes=_ragdoll_shapes(reader, item, character))
        if may_go_limp or item.name in bones:
            reader.entities[item], found[item] = character, bones.get(item.name, set())
    return found


def _unbending(rig: Rig | None) -> tuple[str, ...]:
    """Returns the segments that a rig has no bone for. Hips that are the whole back still bend."""
    if not (rig and rig.roles and rig.can_pose):
        return SEGMENTS[1:]
    return tuple(each for each in SEGMENTS if each not in TRUNK and each not in rig.roles)


def _ragdoll_shapes(
    reader: SceneReader, item: ObjectInstance, character: CharacterSettings
) -> dict[str, Shape]:
    """Returns a hull round the skin of each segment that has enough of it."""
    rig = reader.rigs[item]
    flesh = _flesh(rig, character) if rig and rig.roles else {}
    shapes: dict[str, Shape] = {
        name: hull for name, points in flesh.items() if (hull := _hull(points, character))
    }
    if "spine" in character.unbending:  # It tumbles all in one piece.
        return {"torso": _whole(reader, item, character)}
    if shapes and "torso" not in shapes:
        hips = np.array(character.node("hips")) + _DIRECTIONS * character.flesh_at("belly")
        shapes["torso"] = Hull(points=hips)
    return shapes


def _flesh(rig: Rig, character: CharacterSettings) -> dict[str, Array]:
    """Returns some of each segment's skin at rest, in metres from the feet."""
    hips, found = rig.roles["hips"], defaultdict(list)
    to_feet = rig.rest(hips)[:3, 3] - rig.skeleton.heads[hips]
    for bone, points in rig.skeleton.flesh.items():
        if segment := rig.segment_of(bone):
            found[segment].append(points + to_feet)
    flesh = {segment: np.concatenate(parts) for segment, parts in found.items()}
    for segment in (each for each in flesh if each.endswith("hand")):
        apart = np.linalg.norm(flesh[segment] - character.node(NODE_OF[segment]), axis=1)
        flesh[segment] = flesh[segment][apart < _HAND * character.height]
    return flesh


def _hull(points: Array, character: CharacterSettings) -> Hull | None:
    if len(points) < 4:
        return None
    outermost = points[np.unique((points @ _DIRECTIONS.T).argmax(0))]
    if len(outermost) < 4 or principal_extents(outermost)[1].min() < _THINNEST * character.height:
        return None
    return Hull(points=outermost.round(5))


def _whole(reader: SceneReader, item: ObjectInstance, character: CharacterSettings) -> Shape:
    into = world_to_local(character.pose, reader.unit)
    surfaces = reader.geometry.gather(item, into, everything=True)
    hull = (
        _hull(np.concatenate([each.vertices for each in surfaces]), character) if surfaces else None
    )
    middle = 0.0, 0.0, character.height / 2
    return hull or Capsule(position=middle, radius=character.radius, height=character.height)
