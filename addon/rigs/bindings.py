"""Which bones have to be moved to put each segment of a posture in place."""

from __future__ import annotations

from typing import NamedTuple

from bpy.types import KinematicConstraint, Object

from ...core.skeleton.limbs import ARMS, LIMBS, Limb
from .names import is_generated_rigify
from .skeleton import Roles, Skeleton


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
    spine = ["hips", top] if rigify else [*skeleton.between(hips, top), top]
    torso = [
        BoneBinding(name, "chest" if name == top else "torso" if rigify else "spine")
        for name in spine
        if name != hips
    ]
    bindings = {"torso": [BoneBinding(hips, "torso", True), *torso]}
    if head := roles.get("head"):
        neck = ["neck"] if rigify else skeleton.between(top, head)
        bindings["head"] = [BoneBinding(name, _top_segment(roles)) for name in neck]
        bindings["head"].append(BoneBinding(head, "head"))
    for limb in LIMBS:
        if limb.segments[0] not in roles:
            continue
        if rigify:
            bindings[limb.segments[0]] = _controls(skeleton, limb, roles)
        else:
            chain = _chain(skeleton, limb, roles, top if limb in ARMS else hips)
            bindings[limb.segments[0]] = chain + _ik_handles(armature, limb, chain)
    return {
        key: [binding for binding in found if binding.bone in skeleton.parents]
        for key, found in bindings.items()
    }


def _top_segment(roles: Roles) -> str:
    """Returns the segment that carries the head and the arms."""
    return "chest" if roles.get("chest", roles["hips"]) != roles["hips"] else "torso"


def _chain(skeleton: Skeleton, limb: Limb, roles: Roles, start: str) -> list[BoneBinding]:
    """Binds a limb's bones, with the collar bone before it and any twist bones along it."""
    bindings = []
    above, follows = start, _top_segment(roles) if limb in ARMS else "torso"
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
