"""Which bones have to be moved to put each segment of a posture in place."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...core.skeleton.limbs import ARMS, LIMBS, Limb
from .names import is_generated_rigify
from .skeleton import Roles, Skeleton


class BoneBinding(NamedTuple):
    bone: str
    follows: str  # The segment that it moves rigidly with.
    placed: bool = False  # Whether its position is set too, and not left to its parent.


def bindings_for(armature: Any, skeleton: Skeleton, roles: Roles) -> dict[str, list[BoneBinding]]:
    """For each segment, what is held whenever a posture holds that segment."""
    if not roles:
        return {}
    rigify, hips = is_generated_rigify(skeleton), roles["hips"]
    top = roles.get("chest", hips)
    spine = ["hips", top] if rigify else [*skeleton.between(hips, top), top]
    bindings = {
        "torso": [
            BoneBinding(hips, "torso", True),
            *(BoneBinding(n, "torso") for n in spine if n != hips),
        ]
    }
    if head := roles.get("head"):
        neck = ["neck"] if rigify else skeleton.between(top, head)
        bindings["head"] = [
            *(BoneBinding(name, "torso") for name in neck),
            BoneBinding(head, "head"),
        ]
    for limb in LIMBS:
        if limb.segments[0] in roles:
            start = top if limb in ARMS else hips
            chain = (
                _controls(skeleton, limb, roles) if rigify else _chain(skeleton, limb, roles, start)
            )
            bindings[limb.segments[0]] = chain + (
                [] if rigify else _ik_handles(armature, limb, chain)
            )
    return {
        key: [binding for binding in found if binding.bone in skeleton.parents]
        for key, found in bindings.items()
    }


def _chain(skeleton: Skeleton, limb: Limb, roles: Roles, start: str) -> list[BoneBinding]:
    """With the collar bone before it, and any twist bones along it."""
    bindings, above, follows = [], start, "torso"
    for segment in limb.segments:
        if bone := roles.get(segment):
            bindings += [BoneBinding(name, follows) for name in skeleton.between(above, bone)]
            bindings.append(
                BoneBinding(bone, segment, follows == "torso" or not skeleton.is_under(bone, above))
            )
            above, follows = bone, segment
    return bindings


def _ik_handles(armature: Any, limb: Limb, chain: list[BoneBinding]) -> list[BoneBinding]:
    """An IK solver has the last word over a bone, so its target and pole are taken along."""
    solvers = (
        each
        for binding in chain
        for each in armature.pose.bones[binding.bone].constraints
        if each.type == "IK"
    )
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
    """Rigify's FK and IK controls both, so that the pose is the same whichever is switched on."""
    collar = skeleton.parents[roles[limb.segments[0]]] or ""
    bindings = [BoneBinding(collar.removeprefix("ORG-"), "torso")] if limb in ARMS else []
    for segment in limb.segments:
        stem, dot, side = roles.get(segment, "").removeprefix("ORG-").partition(".")
        bindings += [
            BoneBinding(f"{stem}_{kind}{dot}{side}", segment, kind != "fk")
            for kind in ("fk", "ik", "ik_target")
        ]
    return bindings
