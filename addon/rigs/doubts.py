"""Checks a choice of bones against the skeleton and the skin. Each doubt names a bone and a cause."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ...core.skeleton.limbs import ARMS, LEGS, LIMBS, Limb
from . import shape
from .skeleton import Roles, Skeleton
from .stance import has_legs

# Feet that reach this much of the size further back than forward are on a rig that faces backward.
BACKWARD = -0.02


def _its(role: str, roles: Roles) -> str:
    return f'its {role.replace("_", " ")}, "{roles[role]}",'


def about_flesh(skeleton: Skeleton, role: str, roles: Roles) -> Iterator[str]:
    """Yields a doubt if a bone doesn't move the skin where it is."""
    if not skeleton.flesh:
        return
    points = skeleton.carried(roles[role])
    # Its own flesh may be on twist bones, so that what it moves starts at the next joint.
    joints = (skeleton.heads[name] for name in (roles[role], *skeleton.children[roles[role]]))
    if not len(points):
        yield f"{_its(role, roles)} moves none of the skin"
    elif all(np.linalg.norm(points - at, axis=1).min() > 0.2 * skeleton.size for at in joints):
        yield f"{_its(role, roles)} is far from the skin that it moves"


def about_limb(skeleton: Skeleton, limb: Limb, roles: Roles) -> Iterator[str]:
    """Yields the doubts about one limb, whichever way up the skeleton is."""
    upper, lower, _ = limb.segments
    for role in (upper, lower):
        if role in roles:
            yield from about_flesh(skeleton, role, roles)
    root, middle, last = skeleton.joints(limb, roles)
    first, second = math.dist(root, middle), math.dist(middle, last)
    if lower not in roles:
        if bends := shape.divided(skeleton, limb, roles[upper]).get(lower):
            yield f'{_its(upper, roles)} is swung as a whole limb, though "{bends}" continues it'
    elif max(first, second) > 3.5 * min(first, second):
        size = "long" if first > second else "short"
        yield f'{_its(upper, roles)} is too {size} for the bone after it, "{roles[lower]}"'
    elif (middle - root) @ (last - middle) < -0.8 * first * second:
        yield f"{_its(lower, roles)} doubles back along the bone before it"
    if first + second < 0.06 * skeleton.size:
        yield f"{_its(upper, roles)} is too small a part of the body to be a limb"


def about_pair(skeleton: Skeleton, limbs: tuple[Limb, ...], roles: Roles) -> Iterator[str]:
    """Yields a doubt if a left and a right limb don't match."""
    left, right = (limb.segments[0] for limb in limbs)
    if left not in roles or right not in roles:
        return
    if math.dist(*(skeleton.heads[roles[role]] for role in (left, right))) < 0.01 * skeleton.size:
        yield f'{_its(left, roles)} starts in the same place as "{roles[right]}"'
    elif all(limb.segments[1] in roles for limb in limbs):
        a, b = (math.dist(*(skeleton.heads[roles[r]] for r in limb.segments[:2])) for limb in limbs)
        if max(a, b) > 1.33 * min(a, b):
            yield f'{_its(left, roles)} is not the length of "{roles[right]}" on the other side'
        hips, knees = (
            math.dist(*(skeleton.heads[roles[limb.segments[i]]] for limb in limbs)) for i in (0, 1)
        )
        if limbs == LEGS and knees - hips > 0.85 * (a + b):
            yield f"{_its(left, roles)} points sideways"


def about_place(skeleton: Skeleton, role: str, roles: Roles) -> Iterator[str]:
    """Yields a doubt if the head or an arm is out of order on an upright body."""
    if not has_legs(roles):
        return
    pelvis = np.mean([skeleton.heads[roles[limb.segments[0]]] for limb in LEGS], axis=0)
    x, y, z = skeleton.heads[roles[role]] - pelvis
    if z <= 0:
        yield f"{_its(role, roles)} is below its hips"
    elif role == "head" and (abs(x) > 0.1 * skeleton.size or abs(y) > 1.6 * z):
        yield f"{_its(role, roles)} is not over its body"


def about_head(skeleton: Skeleton, roles: Roles) -> Iterator[str]:
    """Yields the doubts about the head of an upright skeleton."""
    yield from about_flesh(skeleton, "head", roles)
    yield from about_place(skeleton, "head", roles)


def has_sides_swapped(skeleton: Skeleton, roles: Roles) -> bool:
    """Returns whether its feet point backward, when it is turned as its left and right say."""
    return has_legs(roles) and shape.toes_ahead(skeleton, roles) < BACKWARD


def about_rig(skeleton: Skeleton, roles: Roles) -> list[str]:
    """Returns every doubt about a skeleton that stands along Z and faces -Y, if its bones are right."""
    found: list[str] = []
    for limb in LIMBS:
        if limb.segments[0] in roles:
            found += about_limb(skeleton, limb, roles)
            found += about_place(skeleton, limb.segments[0], roles) if limb in ARMS else ()
    found += [*about_pair(skeleton, LEGS, roles), *about_pair(skeleton, ARMS, roles)]
    if "head" in roles:
        found += about_head(skeleton, roles)
    if not found and has_sides_swapped(skeleton, roles):
        found.append(f"{_its('left_thigh', roles)} is on its right, going by its toes")
    return found
