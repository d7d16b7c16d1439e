"""Which bone is which: by name, then by shape, and then checked."""

from __future__ import annotations

import math

import numpy as np
from bpy.types import Object

from ...core.math import arrays, transform
from ...core.math.arrays import Array
from ...core.skeleton.limbs import LEGS, LIMBS
from . import names, shape
from .skeleton import Roles, Skeleton


def detect(armature: Object, matrix: Array) -> Roles:
    """Returns the bone that has each role, as far as they can be found.

    `matrix` stands the armature up, facing -Y as far as its object can tell.
    """
    skeleton = Skeleton.of(armature, matrix)
    if not skeleton.parents:
        return {}
    named = names.by_name(skeleton)
    roles = {**_by_shape(armature, matrix, named), **named}
    for limb in LIMBS:  # A limb is found wholly one way or the other.
        if limb.segments[0] in named and limb.segments[2] not in named:
            roles.pop(limb.segments[2], None)
    if "left_upper_arm" in roles and "right_upper_arm" in roles and "chest" not in roles:
        roles["chest"] = skeleton.fork(roles["left_upper_arm"], roles["right_upper_arm"]) or ""
    if "left_thigh" in roles and "right_thigh" in roles and not names.is_generated_rigify(skeleton):
        # It must carry the legs and, if any bone does, the rest of the body too.
        pelvis = skeleton.fork(roles["left_thigh"], roles["right_thigh"])
        top = roles.get("chest") or roles.get("head")
        whole = skeleton.fork(pelvis, top) if pelvis and top else None
        if roles.get("hips") not in (skeleton.lineage(whole or pelvis) if pelvis else ()):
            roles["hips"] = whole or pelvis or ""
    return {role: name for role, name in roles.items() if name}


def _rotated(matrix: Array, angle: float) -> Array:
    """Returns a matrix rotated about Z by an angle in radians."""
    rotation = np.eye(4)
    rotation[:3, :3] = arrays.to_matrix(np.array(transform.about_z(angle)))
    return np.asarray(rotation @ matrix)


def _by_shape(armature: Object, matrix: Array, named: Roles) -> Roles:
    if np.linalg.det(matrix) < 0:  # Left and right are the model's own, not the mirror's.
        matrix = np.diag([-1, 1, 1, 1]) @ matrix
    thighs = [named[limb.segments[0]] for limb in LEGS if limb.segments[0] in named]
    if len(thighs) == 2:
        heads = Skeleton.of(armature, matrix).heads
        x, y, _ = heads[thighs[0]] - heads[thighs[1]]
        facing = _rotated(matrix, -math.atan2(y, x))
        return shape.upper_body(Skeleton.of(armature, facing), thighs)
    for degrees in (0, 180, 90, 270):
        skeleton = Skeleton.of(armature, _rotated(matrix, math.radians(degrees)))
        legs = shape.legs(skeleton)
        if legs and not shape.faces_backward(skeleton, legs):
            return legs | shape.upper_body(skeleton, [legs["left_thigh"], legs["right_thigh"]])
    return {}


def checked(skeleton: Skeleton, roles: Roles) -> tuple[Roles, list[str]]:
    """Returns the roles that can be used, and what is wrong with the others."""
    faults = [
        f'its {role.replace("_", " ")} bone, "{name}", isn\'t in the rig'
        for role, name in roles.items()
        if name not in skeleton.parents
    ]
    roles = {role: name for role, name in roles.items() if name in skeleton.parents}
    for limb in LIMBS:
        upper, lower, end = (roles.get(role) for role in limb.segments)
        words = [role.replace("_", " ") for role in limb.segments]
        if upper and lower:
            tip = skeleton.heads[end] if end else skeleton.tails[lower]
            middle = skeleton.heads[lower]
            apart = min(math.dist(middle, skeleton.heads[upper]), math.dist(middle, tip)) > 1e-4
            if apart and skeleton.is_under(lower, upper) and end not in (upper, lower):
                continue
            faults.append(
                f'its {words[1]}, "{lower}", doesn\'t continue from its {words[0]}, "{upper}"'
            )
        elif limb in LEGS or upper or lower:
            faults.append(f"no {words[1 if upper else 0]} bone was found")
        for role in limb.segments:
            roles.pop(role, None)
    if "hips" not in roles:
        return {}, ["no hips bone was found", *faults]
    return roles, faults


def unreadable(character: str, faults: list[str]) -> str:
    """Returns the warning for a character whose rig has these faults."""
    return (
        f'the rig of "{character}" can\'t fully bend to a seat: {"; ".join(faults[:3])}. Pick its '
        "bones in the Physics tab, under Hitchpoint > Bones"
    )
