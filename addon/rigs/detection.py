"""Which bone is which: guessed by name and by shape, of which the least doubtful guess is taken."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.math import arrays, transform
from ...core.math.arrays import Array
from ...core.skeleton.limbs import ARMS, LEGS, LIMBS, Limb
from . import doubts, names, shape, stance
from .skeleton import Roles, Skeleton

_OTHER_SIDE = {
    role: other
    for left, right in (LEGS, ARMS, LEGS[::-1], ARMS[::-1])
    for role, other in zip(left.segments, right.segments, strict=True)
}


class Guess(NamedTuple):
    """The bone that has each role or, if the rig is no humanoid, why not."""

    roles: Roles
    refusal: str = ""


def detect(skeleton: Skeleton, mirrored: bool) -> Guess:
    """Returns the bone that has each role, as far as they can be found.

    The skeleton is as its object stands in the world, facing -Y as far as that can tell.
    """
    if mirrored:  # Left and right are the model's own, not the mirror's.
        skeleton = skeleton.moved(np.diag([-1.0, 1, 1, 1]))
    roles = _legs(skeleton)
    heads = names.named(skeleton, "head")
    if rigify := names.is_generated_rigify(skeleton):
        heads = [name for name in ("head",) if name in skeleton.parents]
    heads = [
        name for name in heads if not any(doubts.about_flesh(skeleton, "head", {"head": name}))
    ]
    heads.sort(key=lambda name: not _shares_a_trunk(skeleton, name, roles))
    first = {"head": heads[0]} if heads else {}
    if stance.has_legs(roles) and (refusal := stance.unlike_a_humanoid(skeleton, roles | first)):
        return Guess({}, refusal)
    skeleton = stance.seen_along(skeleton, stance.axes(skeleton, roles | first))
    roles |= _arms(skeleton, roles)
    if stance.has_legs(roles):
        heads.append(shape.head(skeleton, roles))
    for name in filter(None, heads):
        if not any(doubts.about_head(skeleton, roles | {"head": name})):
            roles.setdefault("head", name)
    if rigify:
        controls = {"hips": "torso", "chest": "chest"}
        return Guess(roles | {r: name for r, name in controls.items() if name in skeleton.parents})
    roles |= _trunk(skeleton, roles)
    roles |= _loose_ends(skeleton, roles)
    if doubts.has_sides_swapped(skeleton, roles):
        roles = {_OTHER_SIDE.get(role, role): name for role, name in roles.items()}
    return Guess(roles)


def _shares_a_trunk(skeleton: Skeleton, name: str, roles: Roles) -> bool:
    """Returns whether a bone hangs from the body, as a control seldom does."""
    pelvis = stance.has_legs(roles) and skeleton.fork(roles["left_thigh"], roles["right_thigh"])
    return bool(pelvis and skeleton.is_under(name, pelvis))


def _by_name(skeleton: Skeleton, limb: Limb) -> Iterator[Roles]:
    """Yields what names suggest for a limb, the likeliest first."""
    side = limb.segments[0].split("_")[0]
    uppers, lowers, ends = (names.named(skeleton, r.split("_", 1)[1], side) for r in limb.segments)
    pairs = [(a, b) for a in uppers[:4] for b in lowers[:4] if not skeleton.is_under(a, b)]
    pairs.sort(key=lambda pair: not skeleton.is_under(pair[1], pair[0]))
    for upper, lower in pairs:
        if skeleton.is_under(lower, upper) or {upper, lower} <= {*skeleton.working}:
            end = [name for name in ends if skeleton.is_under(name, lower)][:1]
            yield dict(zip(limb.segments, (upper, lower, *end), strict=False))
    for root in names.named(skeleton, "leg" if limb in LEGS else "arm", side)[:1]:
        yield shape.divided(skeleton, limb, root)


def _best(skeleton: Skeleton, limbs: tuple[Limb, ...], guesses: list[list[Roles]]) -> Roles:
    """Returns the left and right limbs, from the guesses for each, that raise the fewest doubts."""
    scored = [
        [(len([*doubts.about_limb(skeleton, limb, each)]), each) for each in found if each]
        or [(0, {})]
        for limb, found in zip(limbs, guesses, strict=True)
    ]
    pairs = [(m + n, left | right) for (m, left), (n, right) in itertools.product(*scored)]

    def rank(pair: tuple[int, Roles]) -> tuple[int, bool]:
        count, roles = pair
        is_uneven = (limbs[0].segments[1] in roles) != (limbs[1].segments[1] in roles)
        return count + len([*doubts.about_pair(skeleton, limbs, roles)]), is_uneven

    return min(pairs, key=rank)[1]


def _is_sound(skeleton: Skeleton, limbs: tuple[Limb, ...], roles: Roles) -> bool:
    return all(
        limb.segments[0] in roles and not any(doubts.about_limb(skeleton, limb, roles))
        for limb in limbs
    ) and not any(doubts.about_pair(skeleton, limbs, roles))


def _legs(skeleton: Skeleton) -> Roles:
    named = _best(skeleton, LEGS, [[*_by_name(skeleton, limb)] for limb in LEGS])
    if _is_sound(skeleton, LEGS, named):
        return named
    doubtful = named if stance.has_legs(named) else {}
    for columns in _ways_to_stand():
        turned = stance.seen_along(skeleton, columns)
        legs = shape.legs(turned)
        if not legs or shape.toes_ahead(turned, legs) < doubts.BACKWARD:
            continue
        # Lying down, much can look like a pair of legs.
        if columns[2, 2] < 0.5 and not (_arms(turned, legs) and shape.head(turned, legs)):
            continue
        if _is_sound(skeleton, LEGS, legs):
            return legs
        doubtful = doubtful or legs
    return doubtful or named


def _ways_to_stand() -> Iterator[Array]:
    """Yields a skeleton's possible left, back and up, as columns: upright first, and then lying."""
    x, y, z = np.eye(3)
    for up in (z, y, -y, x, -x):
        first = y if up[0] else x
        for degrees in (0, 180, 90, 270, 45, 225, 135, 315)[: 8 if up[2] else 4]:
            turn = transform.from_rotation_vector(transform.vec(up * math.radians(degrees)))
            left = np.array(transform.rotate(turn, transform.vec(first)))
            yield np.column_stack([left, arrays.cross(up, left), up])


def _arms(skeleton: Skeleton, legs: Roles) -> Roles:
    guesses = [[*_by_name(skeleton, limb)] for limb in ARMS]
    named = _best(skeleton, ARMS, guesses)
    if _is_sound(skeleton, ARMS, named) or not stance.has_legs(legs):
        return named
    thighs = [legs[limb.segments[0]] for limb in LEGS]
    for limb, found in zip(ARMS, guesses, strict=True):
        found.append(shape.arm(skeleton, limb, thighs))
    return _best(skeleton, ARMS, guesses)


def _trunk(skeleton: Skeleton, roles: Roles) -> Roles:
    """Returns the hips and the chest, given the limbs and the head."""
    above = [roles[role] for role in ("left_upper_arm", "right_upper_arm") if role in roles]
    chest = skeleton.fork(*above) if len(above) == 2 else None
    chest = chest or next(iter(names.named(skeleton, "chest")), None)
    hips = next(iter(names.named(skeleton, "hips")), None)
    if stance.has_legs(roles):
        # It must carry the legs and, if any bone does, the rest of the body too.
        pelvis = skeleton.fork(roles["left_thigh"], roles["right_thigh"])
        top = chest or roles.get("head")
        whole = skeleton.fork(pelvis, top) if pelvis and top else None
        if pelvis and hips not in skeleton.lineage(whole or pelvis):
            hips = whole or pelvis
        hips = hips or _nearest(skeleton, roles)
    return {role: name for role, name in (("hips", hips), ("chest", chest)) if name}


def _nearest(skeleton: Skeleton, roles: Roles) -> str | None:
    """Returns the bone that is nearest the hip joints, for legs that have no bone in common."""
    centre = np.mean([skeleton.heads[roles[limb.segments[0]]] for limb in LEGS], axis=0)
    limbs = {name for bone in roles.values() for name in skeleton.family(bone)}
    others = (name for name in skeleton.working if name not in limbs)
    return min(others, key=lambda name: math.dist(skeleton.heads[name], centre), default=None)


def _loose_ends(skeleton: Skeleton, roles: Roles) -> Roles:
    """Returns the feet and hands that have skin but hang from another bone, as IK controls do."""
    found = {}
    body = {*roles.values(), *(skeleton.family(roles["hips"]) if "hips" in roles else ())}
    for limb in LIMBS:
        upper, lower, end = limb.segments
        if upper not in roles or end in roles:
            continue
        last, (side, part) = roles.get(lower, roles[upper]), end.split("_")
        tip, named = skeleton.tip(last), names.named(skeleton, part, side)
        loose = [name for name in skeleton.flesh if name not in body and not named]
        gaps = {
            name: math.dist(skeleton.heads[name], tip)
            for name in (*named, *loose)
            if name in skeleton.working and not skeleton.is_under(last, name)
        }
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        length = math.dist(skeleton.heads[roles[upper]], tip)
        if nearest and gaps[nearest] < (0.6 if named else 0.4) * length:
            found[end] = nearest
            body.add(nearest)
    return found


def checked(skeleton: Skeleton, roles: Roles) -> tuple[Roles, list[str]]:
    """Returns the roles that can be used, and what is wrong with the others."""
    faults = [
        f'its {role.replace("_", " ")} bone, "{name}", isn\'t in the rig'
        for role, name in roles.items()
        if name not in skeleton.parents
    ]
    lost = {role for role, name in roles.items() if name not in skeleton.parents}
    known = {role: name for role, name in roles.items() if role not in lost}
    roles = dict(known)
    for limb in LIMBS:
        upper, lower, _ = (known.get(role) for role in limb.segments)
        words = [role.replace("_", " ") for role in limb.segments]
        if upper and limb.segments[1] not in lost:
            if _is_chain(skeleton, limb, known):
                continue
            role = 1 if lower else 2
            faults.append(
                f'its {words[role]}, "{known.get(limb.segments[role], upper)}", '
                f'doesn\'t continue from its {words[0]}, "{upper}"'
            )
        elif limb in LEGS or upper or lower:
            faults.append(f"no {words[1 if upper else 0]} bone was found")
        for name in limb.segments:
            roles.pop(name, None)
    if "hips" not in roles:
        return {}, ["no hips bone was found", *faults]
    return roles, faults


def _is_chain(skeleton: Skeleton, limb: Limb, roles: Roles) -> bool:
    """Returns whether a limb's bones follow each other, with some length between their joints."""
    upper = roles[limb.segments[0]]
    lower, end = (roles.get(role) for role in limb.segments[1:])
    root, middle, last = skeleton.joints(limb, roles)
    if math.dist(root, middle) < 1e-4 or end in (upper, lower or upper):
        return False
    if not lower or math.dist(middle, last) < 1e-4:
        return not lower
    # A bone that isn't under the one before it must at least be on that side of the body.
    other = skeleton.heads[roles.get(_OTHER_SIDE[limb.segments[0]], upper)]
    is_beside = math.dist(middle, root) <= math.dist(middle, other)
    return skeleton.is_under(lower, upper) or (is_beside and not skeleton.is_under(upper, lower))
