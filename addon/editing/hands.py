"""Giving a character its hands: a grabber in each palm."""

from __future__ import annotations

import math
import re

import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ...core.errors import RefusedError
from ...core.math.transform import Pose, vec
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.kinds import Kind
from ...core.skeleton.hands import SIDES
from ...core.skeleton.reaching import usual_palm
from ..properties.objects import is_hand
from ..scene.character_metrics import Rig, character_settings, last_of_arm
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, to_matrix
from ..scene.snapshot import SceneSnapshot
from . import authoring, bones

# A bone that a game rig has for what it holds.
_SLOT = re.compile(r"slot|socket|attach|weapon|prop|item", re.IGNORECASE)
# As factors of the height: how far from the wrist such a bone may be, and what is taken with no grab point.
_IN_THE_HAND, _LARGEST = 0.15, 1.2


def hands_of(character: ObjectInstance) -> dict[str, ObjectInstance]:
    """Returns a character's hands, by "left" and "right"."""
    return {part.settings.hand.lower(): part for part in character.parts() if is_hand(part.obj)}


def add_hands(context: Context, characters: list[Object]) -> list[Object]:
    """Gives characters the hands that they lack, and returns those."""
    snapshot = SceneSnapshot(context.scene, context.view_layer)
    items = [item for obj in characters if (item := snapshot.items.find(obj))]
    lacking = [item for item in items if len(hands_of(item)) < len(SIDES)]
    measured = authoring.measured(context.scene, context.view_layer, [item.obj for item in lacking])
    for item in lacking:
        if (rig := measured[item.obj].rig) and rig.item.instancer:
            raise RefusedError(
                f"the rig of {item.label} is in a collection instance; use Object > Apply > Make "
                "Instances Real, and make that the character"
            )
    made = []
    for item in lacking:
        metrics = measured[item.obj]
        character = character_settings(item, metrics)
        for arm, side in SIDES.items():
            if side not in hands_of(item):
                palm = Pose(character.node(arm.nodes[2])) @ usual_palm(character, arm)
                hand = _empty(context, snapshot, item, character, metrics.rig, side, palm)
                hand.empty_display_size = 0.06 * character.height / snapshot.unit
                hand.hitchpoint.kind = Kind.GRABBER
                settings = hand.hitchpoint.grabber
                settings.hand, settings.hold = side.upper(), "RIGID"
                settings.grab_any_object_with_size = _LARGEST * character.height * character.scale
                made.append(hand)
    context.view_layer.update()
    return made


def _empty(
    context: Context,
    snapshot: SceneSnapshot,
    item: ObjectInstance,
    character: CharacterSettings,
    rig: Rig | None,
    side: str,
    palm: Pose,
) -> Object:
    """Returns a new empty for a palm that is given from the feet, at rest."""
    name = f"{item.name} {side.title()} Hand"
    segment = last_of_arm(rig, side) if rig else None
    if not (rig and segment):
        empty = authoring.new_empty(context, name, item.obj)
        world = to_matrix(character.pose @ palm, snapshot.unit)
        empty.matrix_parent_inverse = Matrix(
            (np.linalg.inv(snapshot.matrix(item)) @ world).tolist()
        )
        return empty
    bone = bones.Bone(rig.item.obj, rig.roles[segment])
    bone.check_scale()
    for slot in rig.skeleton.family(bone.name)[1:]:
        head = vec(rig.rest(slot)[:3, 3])
        if _SLOT.search(slot) and math.dist(head, palm.position) < _IN_THE_HAND * character.height:
            palm = Pose(head, palm.rotation)
            break
    world = as_array(bone.matrix) @ np.linalg.inv(rig.rest(bone.name)) @ to_matrix(palm, 1.0)
    return bones.add_point(context, bone, name, Matrix(world.tolist()), Kind.GRABBER)
