"""Which bones have to be moved to put each segment of a posture in place."""

from __future__ import annotations

from typing import NamedTuple

from bpy.types import KinematicConstraint, Object

from ...core.skeleton.limbs import ARMS, LIMBS, Limb
from .names import is_generated_rigify
from .skeleton import Roles, Skeleton
from .strays import strays


class BoneBinding(NamedTuple):
    """A bone that moves with one of a posture's segments."""

    bone: str
    follows: str  # The segment that it moves rigidly with.
    placed: bool = False  # Whether its position is set too, since no held parent carries it.


def bindings_for(
    armature: Object, skeleton: Skeleton, roles: Roles
) -> dict[str, list[BoneBinding]]:
    """Returns, for each segment, the bones that are posed whenever a posture sets that segment."""
    if not roles:
        return {}
    rigify, hips = is_generated_rigify(skeleton), roles["hips"]
    top = roles.get("chest", hips)
    # With no spine, the hips are the whole back.
    bindings = {"torso": [BoneBinding(hips, "chest" if top == hips else "torso", True)]}
    if rigify:
        bindings["torso"] += _spine_controls(skeleton, top)
    elif top != hips:
        for name in (*spine_of(skeleton, roles), top):
            is_loose = skeleton.parents[name] != bindings["torso"][-1].bone
            bindings["torso"].append(
                BoneBinding(name, "chest" if name == top else "spine", is_loose)
            )
    if head := roles.get("head"):
        neck = ["neck"] if rigify else skeleton.between(top, head)
        bindings["head"] = [BoneBinding(name, "chest") for name in neck]
        bindings["head"].append(
            BoneBinding(head, "head", not (rigify or skeleton.is_under(head, top)))
        )
    for limb in LIMBS:
        if limb.segments[0] not in roles:
            continue
        if rigify:
            bindings[limb.segments[0]] = _controls(skeleton, limb, roles)
        else:
            chain = _chain(skeleton, limb, roles, top if limb in ARMS else hips)
            bindings[limb.segments[0]] = chain + _ik_handles(armature, limb, chain)
    if not rigify:
        held = {binding.bone for found in bindings.values() for binding in found}
        for key, bone, segment in strays(skeleton, roles, held):
            bindings[key].append(BoneBinding(bone, segment, True))
    return {
        key: [binding for binding in found if binding.bone in skeleton.parents]
        for key, found in bindings.items()
    }


def spine_of(skeleton: Skeleton, roles: Roles) -> list[str]:
    """Returns the bones that lead up to the chest, whether or not they start from the hips."""
    hips, chest = roles["hips"], roles["chest"]
    if skeleton.is_under(chest, hips) or is_generated_rigify(skeleton):
        return skeleton.between(hips, chest)
    low = skeleton.heads[hips][2] - 0.1 * skeleton.size  # A root on the floor is no part of it.
    own = (name for name in skeleton.lineage(chest)[:-1] if name not in skeleton.lineage(hips))
    return [name for name in own if skeleton.heads[name][2] > low]


def _spine_controls(skeleton: Skeleton, chest: str) -> list[BoneBinding]:
    """Binds Rigify's spine. Its chest control would spread a bend, so each FK control is held too."""
    controls = [BoneBinding("hips", "torso")]
    for name, parent in skeleton.parents.items():
        if name == chest != "torso" or name.startswith("spine_fk"):
            is_upper = chest in (name, *skeleton.leaders.get(parent or "", ()))
            controls.append(BoneBinding(name, "chest" if is_upper else "torso"))
        elif parent == "MCH-pivot":  # Which would turn only halfway.
            controls.append(BoneBinding(name, "chest"))
    return controls


def _chain(skeleton: Skeleton, limb: Limb, roles: Roles, start: str) -> list[BoneBinding]:
    """Binds a limb's bones, with the collar bone before it and any twist bones along it."""
    bindings = []
    above, follows = start, "chest" if limb in ARMS else "torso"
    for segment in limb.segments:
        if bone := roles.get(segment):
            bindings += [BoneBinding(name, follows) for name in skeleton.between(above, bone)]
            bindings.append(BoneBinding(bone, segment, not skeleton.is_under(bone, above)))
            above, follows = bone, segment
    return bindings


def _ik_handles(armature: Object, limb: Limb, chain: list[BoneBinding]) -> list[BoneBinding]:
    """Binds the target and pole of each IK solver on a limb, since a solver has the last word."""
    bones = [armature.pose.bones[binding.bone] for binding in chain] if armature.pose else []
    constraints = (each for bone in bones for each in bone.constraints)
    solvers = (each for each in constraints if isinstance(each, KinematicConstraint))
    return [
        BoneBinding(bone, segment, True)
        for solver in solvers
        for owner, bone, segment in (
            (solver.target, solver.subtarget, limb.segments[2]),
            (solver.pole_target, solver.pole_subtarget, limb.segments[0]),
        )
        if owner == armature and bone not in (binding.bone for binding in chain)
    ]


def _controls(skeleton: Skeleton, limb: Limb, roles: Roles) -> list[BoneBinding]:
    """Binds both Rigify's FK and IK controls, so that the pose is the same whichever is switched on."""
    collar = skeleton.parents[roles[limb.segments[0]]] or ""
    bindings = [BoneBinding(collar.removeprefix("ORG-"), "chest")] if limb in ARMS else []
    for segment in limb.segments:
        stem, dot, side = roles.get(segment, "").removeprefix("ORG-").partition(".")
        # The first IK control is the limb's root, which has to stay on the body.
        placed = {"fk": False, "ik": segment != limb.segments[0], "ik_target": True}
        bindings += [
            BoneBinding(f"{stem}_{control}{dot}{side}", segment, is_placed)
            for control, is_placed in placed.items()
        ]
    return bindings
